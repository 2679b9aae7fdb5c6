//! The statistics of each process: the `*_stats.csv` files of `rocprofv3`, and its summary.

use std::path::{Path, PathBuf};

use super::file::CsvFile;
use crate::export::Destination;
use crate::model::Source;
use crate::stats::{Statistics, Summary, Tally, scientific};
use crate::{Error, Result};

const COLUMNS: &str = "Name Calls TotalDurationNs AverageNs Percentage MinNs MaxNs StdDev";

/// The statistics to write beside a trace.
#[derive(Debug, Clone, Default)]
pub struct StatisticsFiles {
    /// Whether to write a CSV file for each domain, and one of the domains.
    pub csv: bool,
    /// The tables of the summary.
    pub summary: Summary,
    /// What follows the prefix in the name of the summary's file, if it is to have one.
    pub summary_file: Option<Destination>,
}

impl StatisticsFiles {
    /// Writes them under the prefixes that [`write`](crate::export::write) gives to the same trace. Returns
    /// the files, and the summaries that went to none.
    pub fn write(&self, source: &dyn Source, to: &Destination) -> Result<(Vec<PathBuf>, String)> {
        let (mut files, mut unfiled) = (Vec::new(), String::new());
        if !self.csv && self.summary.is_empty() {
            return Ok((files, unfiled));
        }
        let metadata = source.metadata();
        let mut prefixes = to.prefixes(metadata);
        for (index, process) in metadata.processes.iter().enumerate() {
            let (mut statistics, mut has_events) = (Statistics::default(), false);
            source.stream(index, &mut |event| {
                statistics.add(event);
                has_events = true;
                Ok(())
            })?;
            if !has_events {
                continue;
            }
            let prefix = prefixes.claim(process);
            prefix.create_folder()?;
            let groups = statistics.groups();
            if self.csv && !groups.is_empty() {
                for group in &groups {
                    let path = prefix.file(&format!("{}_stats.csv", group.domain.family()));
                    files.push(write_csv(path, &group.names)?);
                }
                let domains = Vec::from_iter(groups.iter().map(|group| (group.label, group.tally)));
                files.push(write_csv(prefix.file("domain_stats.csv"), &domains)?);
            }
            if self.summary.is_empty() {
                continue;
            }
            let text = self.summary.render(&statistics, metadata.simulated);
            if let Some(name) = &self.summary_file {
                let name = name.expand(metadata, process);
                let name = name.to_string_lossy();
                let path = prefix.file(&format!("{}.txt", name.trim_end_matches(".txt")));
                std::fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
                    .and_then(|()| std::fs::write(&path, text))
                    .map_err(Error::writing(&path))?;
                files.push(path);
            } else if metadata.processes.len() > 1 {
                unfiled += &format!("\nProcess {}:\n{text}", process.pid);
            } else {
                unfiled += &text;
            }
        }
        Ok((files, unfiled))
    }
}

fn write_csv(path: PathBuf, rows: &[(&str, Tally)]) -> Result<PathBuf> {
    let whole: Tally = rows.iter().map(|(_, tally)| tally).collect();
    let mut file = CsvFile::create(path, COLUMNS)?;
    for (name, tally) in rows {
        let percentage = match tally.percent_of(&whole) {
            percent if percent >= 1.0 => format!("{percent:.2}"),
            percent if percent > 0.01 => format!("{percent:.4}"),
            percent => scientific(percent, 3),
        };
        file.text(name).numbers([tally.calls, tally.total]).real(tally.mean()).bare(&percentage);
        file.numbers([tally.min, tally.max]).real(tally.deviation()).end_line()?;
    }
    file.finish()
}
