//! A `ui_output` folder of `rocprofv3`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::json::{self, Leading};
use super::rows::{self, Rows};
use super::tally::{self, Execution, Tally};
use super::{Capture, Format, empty, find, occupancy, stats};
use crate::input::{Result, malformed};
use crate::listing::{Line, Listing};
use crate::measured::Measured;
use crate::schedule::{Place, Schedule, Wave};

#[derive(Deserialize)]
struct Code {
    code: Option<Vec<Leading<CodeRow>>>,
}

/// Text, a zero, index, source, code object, address, hits, latency, stall and idle.
type CodeRow = (String, IgnoredAny, u64, Option<String>, u64, u64, u64, u64, u64, u64);

#[derive(Deserialize, Default)]
struct Filenames {
    gfxip: Option<u32>,
    /// By engine, SIMD, slot and turn.
    wave_filenames: Option<By<By<By<By<WaveName>>>>>,
}

type By<T> = BTreeMap<String, T>;
type WaveName = Leading<(String,)>;

#[derive(Deserialize)]
struct WaveFile {
    num_insts: Option<usize>,
    num_stitched: Option<usize>,
    wave: WaveRecord,
}

#[derive(Deserialize)]
struct WaveRecord {
    #[serde(default)]
    cu: u32,
    begin: i64,
    instructions: Option<Vec<Leading<Record>>>,
}

/// Time, category, stall, duration and index.
type Record = (i64, IgnoredAny, u64, u64, u64);

pub(super) fn read(folder: &Path) -> Result<Capture> {
    let (listing, stated) = code(folder)?;
    let mut partial = Vec::new();
    let names: Filenames = optional(&folder.join("filenames.json"), &mut partial);
    let files = find::files_in(folder, |name| coordinates(name).is_some())?;
    partial.extend(missing(&names, &files));
    let (mut waves, measured) = waves(&files, &listing, &mut partial);
    let gfxip = names.gfxip.filter(|&major| major > 0);
    if waves.is_empty() {
        let mut sums = stats::from_sums(folder, listing, stated)?;
        partial.push("no wave could be read, so only the sums of code.json are known".to_owned());
        partial.append(&mut sums.partial);
        return Ok(Capture { format: Format::Folder, gfxip, partial, ..sums });
    }
    let events = optional(&folder.join("occupancy.json"), &mut partial);
    partial.extend(disagreement(&measured, &stated));
    partial.extend(tally::unended(&listing, &waves));
    partial.extend(occupancy::apply(&events, &mut waves));
    Ok(Capture {
        path: folder.to_owned(),
        format: Format::Folder,
        listing,
        measured,
        waves: waves.len(),
        schedule: Schedule { waves },
        gfxip,
        partial,
    })
}

fn code(folder: &Path) -> Result<(Listing, Vec<Measured>)> {
    let path = folder.join("code.json");
    let code = json::read::<Code>(&path)?.code;
    let mut rows = Rows::default();
    for Leading(row) in code.ok_or_else(|| empty(folder, "code.json lists no instruction"))? {
        let (text, _, index, source, code_object, address, hits, latency, stall, idle) = row;
        let (text, source) = (text.trim().to_owned(), source.as_deref().and_then(rows::source));
        let line = Line { index, text, code_object, address: Some(address), kernel: None, source };
        rows.push(line, Measured { hits, median: None, latency, stall, idle });
    }
    let (listing, stated) = rows.finish();
    u32::try_from(stated.len()).map_err(|_| malformed(&path, "it has too many rows"))?;
    Ok((listing, stated))
}

/// The waves can be read without this file, but a broken one shows that writing was cut short.
fn optional<T: DeserializeOwned + Default>(path: &Path, partial: &mut Vec<String>) -> T {
    if !path.exists() {
        return T::default();
    }
    json::read::<Option<T>>(path)
        .map_err(|error| partial.push(error.to_string()))
        .ok()
        .flatten()
        .unwrap_or_default()
}

/// Engine, SIMD, slot and turn, from `se0_sm1_sl2_wv3.json`.
fn coordinates(name: &str) -> Option<[u32; 4]> {
    let mut parts = name.strip_suffix(".json")?.splitn(4, '_');
    let mut next = |prefix| parts.next()?.strip_prefix(prefix)?.parse().ok();
    Some([next("se")?, next("sm")?, next("sl")?, next("wv")?])
}

fn missing(names: &Filenames, files: &[PathBuf]) -> Option<String> {
    let simds = names.wave_filenames.iter().flat_map(By::values).flat_map(By::values);
    let listed = simds.flat_map(By::values).flat_map(By::values).map(|Leading((name,))| &**name);
    let is_absent =
        |name: &&str| files.binary_search_by_key(name, |file| find::name(file)).is_err();
    let absent: Vec<_> = listed.filter(is_absent).collect();
    let (first, count) = (absent.first()?, absent.len());
    Some(format!("{count} of the wave files in filenames.json are missing, such as {first}"))
}

fn waves(
    files: &[PathBuf],
    listing: &Listing,
    partial: &mut Vec<String>,
) -> (Vec<Wave>, Vec<Measured>) {
    let positions: FxHashMap<u64, u32> =
        listing.lines.iter().map(|line| line.index).zip(0..).collect();
    let mut tally = Tally::new(listing.lines.len());
    let (mut waves, mut broken, mut unstitched) = (Vec::new(), Vec::new(), 0);
    for path in files {
        let Some([engine, simd, slot, turn]) = coordinates(find::name(path)) else { continue };
        let file: WaveFile = match json::read(path) {
            Ok(file) => file,
            Err(error) => {
                broken.push(error);
                continue;
            }
        };
        let records = file.wave.instructions.unwrap_or_default();
        // What the decoder could not place in the code has the index 0, which is no instruction's.
        let executions =
            records.iter().filter_map(|&Leading((time, _, stall, duration, index))| {
                Some(Execution { position: *positions.get(&index)?, time, stall, duration })
            });
        let path = tally.add(file.wave.begin, executions);
        let traced = file.num_insts.unwrap_or(0).max(records.len());
        let stitched = file.num_stitched.unwrap_or(usize::MAX).min(path.len());
        unstitched += usize::from(stitched < traced || path.is_empty());
        if !path.is_empty() {
            let place = Place { engine, unit: file.wave.cu, simd, slot };
            waves.push(Wave { place, turn, path, ..Wave::default() });
        }
    }
    let all = files.len();
    if let Some(first) = broken.first() {
        partial
            .push(format!("{} of {all} wave files are unreadable, such as {first}", broken.len()));
    }
    if unstitched > 0 {
        partial.push(format!("{unstitched} of {all} waves were not fully matched to the code"));
    }
    waves.sort_by_key(|wave| (wave.place, wave.turn));
    (waves, tally.finish())
}

fn disagreement(rebuilt: &[Measured], stated: &[Measured]) -> Option<String> {
    let hits = |lines: &[Measured]| lines.iter().map(|line| u128::from(line.hits)).sum::<u128>();
    let (held, counted) = (hits(rebuilt), hits(stated));
    if held != counted {
        return Some(format!(
            "the wave files hold {held} executions, and code.json counts {counted}"
        ));
    }
    let differs = |(own, other): &(&Measured, _)| Measured { median: None, ..**own } != *other;
    let count = rebuilt.iter().zip(stated.iter().copied()).filter(differs).count();
    (count > 0)
        .then(|| format!("the wave files and code.json differ on {count} instructions' sums"))
}
