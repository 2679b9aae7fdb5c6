//! Files with a row for each execution, beside an `isa.csv`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::sheet::Sheet;
use super::tally::{self, Execution, Tally};
use super::{Capture, Format, empty, find};
use crate::input::Result;
use crate::listing::{Line, Listing};
use crate::schedule::{Place, Schedule, Wave};

struct Recorded {
    slot: u32,
    begin: i64,
    executions: Vec<Execution>,
}

/// Several runs count as one capture, whose later waves take later turns in their slots.
pub(super) fn read(path: &Path, folder: &Path, runs: &[PathBuf]) -> Result<Capture> {
    let listing = listing(&folder.join("isa.csv"))?;
    let positions = listing.lines.iter().filter_map(|line| line.address).zip(0..).collect();
    let mut tally = Tally::new(listing.lines.len());
    let (mut waves, mut partial) = (Vec::new(), Vec::new());
    let mut turns = FxHashMap::<Place, u32>::default();
    for run in runs {
        let recorded = recorded(run, &positions)?;
        if recorded.is_empty() {
            partial.push(format!("{} holds no wave", find::name(run)));
        }
        // One SIMD of each engine is traced, and a wave takes the first slot that is free.
        let mut slots = BTreeMap::<u32, BTreeSet<u32>>::new();
        for (&(engine, _), wave) in &recorded {
            slots.entry(engine).or_default().insert(wave.slot);
        }
        for ((engine, _), wave) in recorded {
            let place = Place { engine, slot: wave.slot, ..Place::default() };
            let turn = *turns.entry(place).and_modify(|turn| *turn += 1).or_default();
            let path = tally.add(wave.begin, wave.executions.into_iter());
            let waves_on_simd = Some(slots[&engine].len() as u32);
            waves.push(Wave { place, turn, waves_on_simd, path, ..Wave::default() });
        }
    }
    if waves.is_empty() {
        return Err(empty(path, "it lists no execution"));
    }
    waves.sort_by_key(|wave| (wave.place, wave.turn));
    partial.extend(tally::unended(&listing, &waves));
    Ok(Capture {
        path: path.to_owned(),
        format: Format::Executions,
        listing,
        measured: tally.finish(),
        waves: waves.len(),
        schedule: Schedule { waves },
        gfxip: None,
        partial,
    })
}

fn listing(path: &Path) -> Result<Listing> {
    let sheet = Sheet::open(path)?;
    let [address, text] = sheet.columns(["address", "instruction"])?;
    let mut lines = Vec::new();
    sheet.each(|row| {
        let (text, address) = (row.text(text).to_owned(), Some(row.number(address)?));
        lines.push(Line { index: lines.len() as u64, text, address, ..Line::default() });
        Ok(())
    })?;
    lines.sort_by_key(|line| line.address);
    Ok(Listing { lines })
}

/// By engine, and number in it.
fn recorded(run: &Path, positions: &FxHashMap<u64, u32>) -> Result<BTreeMap<(u32, u64), Recorded>> {
    let sheet = Sheet::open(run)?;
    let [engine, wave, slot, begin, address, time, stall, duration] = sheet.columns([
        "se",
        "wave",
        "slot",
        "wave_begin",
        "address",
        "time",
        "stall",
        "duration",
    ])?;
    let mut waves = BTreeMap::new();
    sheet.each(|row| {
        let address = row.number(address)?;
        let lost = || row.wrong(format!("isa.csv has no instruction at address {address}"));
        let execution = Execution {
            position: *positions.get(&address).ok_or_else(lost)?,
            time: row.number(time)?,
            stall: row.number(stall)?,
            duration: row.number(duration)?,
        };
        let new =
            Recorded { slot: row.number(slot)?, begin: row.number(begin)?, executions: vec![] };
        let key = (row.number(engine)?, row.number(wave)?);
        waves.entry(key).or_insert(new).executions.push(execution);
        Ok(())
    })?;
    Ok(waves)
}
