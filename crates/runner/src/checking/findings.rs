//! Reads the journal that the software GPU keeps (`crates/sim-driver/src/checking/journal.rs`).

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs, io};

use rocspec_launch::Launcher;
use rocspec_report::units::counted;

use super::lines::{Lines, Origin};
use crate::Error;
use crate::error::Doing;

pub(super) const NO_KERNEL: &str = "the program ran no kernel to check";
const NO_LINES: &str = "for source lines, build the program with -g or -gline-tables-only";

/// What the checking mode found in one run.
pub struct Findings {
    /// None if no kernel ran.
    pub(super) reports: Option<Vec<Report>>,
}

/// One bug at one place in the source.
pub(super) struct Report {
    pub headline: String,
    pub details: Vec<String>,
}

/// One line of the journal.
struct Entry<'a> {
    bug: &'a str,
    kernel: &'a str,
    code_object: &'a str,
    /// The instruction that proves the bug, unless it stands for several source lines.
    witness: Option<Vec<u64>>,
    /// The addresses of an instruction and of its calls, and what happened there.
    notes: Vec<(Vec<u64>, &'a str)>,
}

impl<'a> Entry<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let fields: Vec<_> = line.split('\t').collect();
        let (&[bug, kernel, code_object, witness], notes) = fields.split_first_chunk()?;
        let trail = |field: &str| -> Option<Vec<u64>> {
            field.split(',').map(|address| u64::from_str_radix(address, 16).ok()).collect()
        };
        let note = |&[addresses, text]: &[&'a str; 2]| Some((trail(addresses)?, text));
        let notes: Vec<_> = notes.as_chunks().0.iter().map(note).collect::<Option<_>>()?;
        (!notes.is_empty()).then_some(Self {
            bug,
            kernel,
            code_object,
            witness: trail(witness),
            notes,
        })
    }

    fn report(&self, origins: &[Origin]) -> Report {
        let notes = origins.iter().zip(&self.notes);
        let mut details: Vec<_> = notes.map(|(at, (_, text))| format!("{at}: {text}")).collect();
        details.extend(origins.iter().any(Origin::lacks_line_tables).then(|| NO_LINES.to_owned()));
        let headline = format!("{} in kernel `{}` at {}", self.bug, self.kernel, details.remove(0));
        Report { headline, details }
    }
}

impl Findings {
    pub(super) fn read(folder: &Path, launcher: &Launcher) -> Result<Self, Error> {
        let path = folder.join("journal");
        let doing = || format!("read {}", path.display());
        let journal = match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                return Ok(Self { reports: None });
            }
            journal => journal.doing(doing)?,
        };
        let mut by_code_object: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for line in journal.lines() {
            let entry = Entry::parse(line).ok_or_else(|| io::Error::other("a line is damaged"));
            let entry = entry.doing(doing)?;
            by_code_object.entry(entry.code_object).or_default().push(entry);
        }
        // Unrolling, and the two directions of a race, give several findings for one place.
        let mut reports = BTreeMap::new();
        for (name, entries) in by_code_object {
            let path = folder.join(name);
            let file = fs::read(&path).doing(|| format!("read {}", path.display()))?;
            let lines = Lines::of(&file, launcher.toolchain().root());
            for entry in entries {
                if entry.witness.as_ref().is_some_and(|trail| lines.origin(trail).is_merged()) {
                    continue;
                }
                let mut origins: Vec<_> =
                    entry.notes.iter().map(|(trail, _)| lines.origin(trail)).collect();
                let report = entry.report(&origins);
                origins.sort();
                reports.entry((origins, entry.kernel, entry.bug)).or_insert(report);
            }
        }
        Ok(Self { reports: Some(reports.into_values().collect()) })
    }

    /// Whether there is no report.
    pub fn is_clean(&self) -> bool {
        self.reports.as_ref().is_none_or(Vec::is_empty)
    }
}

/// The reports and their number, in whole lines.
impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(reports) = &self.reports else { return writeln!(f, "rocspec: {NO_KERNEL}") };
        for Report { headline, details } in reports {
            writeln!(f, "rocspec: {headline}")?;
            details.iter().try_for_each(|detail| writeln!(f, "    {detail}"))?;
        }
        match reports.len() {
            0 => writeln!(f, "rocspec: checking found no bug"),
            count => writeln!(f, "rocspec: checking found {}", counted(count, "bug")),
        }
    }
}
