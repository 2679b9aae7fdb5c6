//! Captures that have only sums: a stats file, or a `code.json` without its waves.

use std::path::Path;

use super::rows::{self, Rows};
use super::sheet::Sheet;
use super::{Capture, Format, empty};
use crate::flow::{self, Targets};
use crate::input::Result;
use crate::listing::{Line, Listing};
use crate::measured::Measured;

pub(super) fn read(sheet: &Sheet) -> Result<Capture> {
    let [code_object, address, text, hits, latency, stall] =
        sheet.columns(["CodeObj", "Vaddr", "Instruction", "Hitcount", "Latency", "Stall"])?;
    let [idle, source] = ["Idle", "Source"].map(|name| sheet.column(name).ok());
    let (mut rows, mut index) = (Rows::default(), 0);
    sheet.each(|row| {
        let line = Line {
            index,
            text: row.text(text).to_owned(),
            code_object: row.number(code_object)?,
            address: Some(row.number(address)?),
            kernel: None,
            source: source.and_then(|source| rows::source(row.text(source))),
        };
        let sums = Measured {
            hits: row.number(hits)?,
            median: None,
            latency: row.number(latency)?,
            stall: row.number(stall)?,
            idle: idle.map_or(Ok(0), |idle| row.number(idle))?,
        };
        rows.push(line, sums);
        index += 1;
        Ok(())
    })?;
    let (listing, sums) = rows.finish();
    from_sums(&sheet.path, listing, sums)
}

pub(super) fn from_sums(path: &Path, listing: Listing, measured: Vec<Measured>) -> Result<Capture> {
    if listing.lines.is_empty() {
        return Err(empty(path, "it lists no instruction"));
    }
    if measured.iter().all(|sums| sums.hits == 0) {
        return Err(empty(path, "no instruction has a hit"));
    }
    let targets = flow::targets_by_address(&listing);
    Ok(Capture {
        path: path.to_owned(),
        format: Format::Stats,
        schedule: flow::schedule(&listing, &targets, Some(&measured)),
        partial: losses(&listing, &targets, &measured),
        listing,
        measured,
        waves: 0,
        gfxip: None,
    })
}

/// Every wave that enters a kernel must leave it, and every branch must lead to a line.
fn losses(listing: &Listing, targets: &Targets, sums: &[Measured]) -> Vec<String> {
    let lines = &listing.lines;
    let losses = flow::kernels(listing).filter_map(|kernel| {
        let first = kernel.clone().find(|&at| sums[at].hits > 0)?;
        let name = lines[first].kernel.as_deref().unwrap_or("the kernel");
        let leads_out =
            |at| flow::target_address(&lines[at]).is_some() && !targets.contains_key(&at);
        if let Some(at) = kernel.clone().find(|&at| sums[at].hits > 0 && leads_out(at)) {
            let text = &lines[at].text;
            return Some(format!("`{text}` leads out of {name}: its listing is cut off"));
        }
        let ends = || kernel.clone().filter(|&at| flow::ends_wave(&lines[at]));
        if ends().next().is_none() {
            let is_function = lines[kernel].iter().any(|line| line.text.starts_with("s_setpc"));
            return (!is_function)
                .then(|| format!("{name} has no s_endpgm: its listing is cut off"));
        }
        let ended = ends().fold(0, |sum, at| sums[at].hits.saturating_add(sum));
        // A loop's head has more hits than there were waves, and a barrier can have two for each.
        let is_looped = kernel.clone().any(|at| targets.get(&at).is_some_and(|&to| to <= first));
        let began =
            if is_looped || lines[first].text == "s_barrier" { 1 } else { sums[first].hits };
        (ended < began).then(|| {
            format!(
                "only {ended} of the waves that entered {name} reach s_endpgm: the trace is cut off"
            )
        })
    });
    losses.collect()
}
