//! A file of earlier results, which may hold those of several devices.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io, process};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Comparison, Error, Pair, Timing, nvbench};
use crate::results::{Device, FileError, Measurement, Report, parse, read_text};

/// Measured times to compare with.
#[derive(Debug, Clone)]
pub struct Baseline {
    path: PathBuf,
    timings: Vec<Timing>,
}

/// Enough of a file to tell who wrote it.
#[derive(Deserialize)]
#[serde(expecting = "the JSON of `rocspec bench` or of nvbench")]
struct Outline {
    schema: Option<IgnoredAny>,
    devices: Option<IgnoredAny>,
}

impl Baseline {
    /// Reads a saved baseline, the output of `--format json`, or nvbench's JSON.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let invalid = |cause: String| FileError::Invalid { path: path.into(), cause };
        let text = read_text(path)?;
        let timings = match parse(path, &text)? {
            Outline { schema: None, devices: Some(_) } => {
                parse::<nvbench::File>(path, &text)?.timings().map_err(invalid)?
            }
            _ => stored_timings(path, &parse(path, &text)?)?,
        };
        if timings.is_empty() {
            return Err(invalid("no benchmark in it has a time".into()).into());
        }
        refuse_repeats(&timings).map_err(|error| invalid(error.to_string()))?;
        Ok(Self { path: path.into(), timings })
    }

    /// Puts `measurements` into the file, in place of the same benchmarks on the same device.
    /// All else in it stays, and a file that is no baseline is left as it is.
    pub fn save(path: &Path, measurements: &[Measurement]) -> Result<(), Error> {
        let timings = Timing::of_all(measurements)?;
        refuse_repeats(&timings)?;
        let replaced: HashSet<_> = timings.iter().map(Timing::key).collect();
        let mut report = Self::read_to_add_to(path)?;
        report.benchmarks.retain(|old| !replaced.contains(&(&old.device, &*old.name, old.cold)));
        report.benchmarks.extend_from_slice(measurements);
        Ok(replace(path, &report).map_err(|cause| FileError::Write { path: path.into(), cause })?)
    }

    /// What [`Self::save`] would add to.
    pub(crate) fn read_to_add_to(path: &Path) -> Result<Report, Error> {
        if !fs::metadata(path).is_ok_and(|file| file.len() > 0) {
            return Ok(Report::default());
        }
        let report = Report::read(path)?;
        stored_timings(path, &report)?;
        Ok(report)
    }

    /// Compares one measurement with its namesake.
    pub fn judge(&self, measurement: &Measurement) -> Result<Pair, Error> {
        Ok(self.compare(std::slice::from_ref(measurement))?.pairs.remove(0))
    }

    /// Compares each measurement with its namesake. At least one must have one.
    pub fn compare(&self, measurements: &[Measurement]) -> Result<Comparison, Error> {
        let timings = Timing::of_all(measurements)?;
        timings.iter().try_for_each(|timing| self.require_device(&timing.device))?;
        self.pair_with(&timings)
    }

    /// Compares a later file with this one. They must have a device and a benchmark in common.
    pub fn compare_file(&self, later: &Self) -> Result<Comparison, Error> {
        if !later.timings.iter().any(|timing| self.has_device(&timing.device)) {
            return Err(self.other_device(later.devices()));
        }
        let mut comparison = self.pair_with(&later.timings)?;
        comparison.only_old = self.names_not_in(&later.timings);
        Ok(comparison)
    }

    /// Fails unless some of the results were measured on `device`.
    pub fn require_device(&self, device: &Device) -> Result<(), Error> {
        if self.has_device(device) { Ok(()) } else { Err(self.other_device(device.to_string())) }
    }

    fn pair_with(&self, timings: &[Timing]) -> Result<Comparison, Error> {
        let old: HashMap<_, _> = self.timings.iter().map(|old| (old.key(), old)).collect();
        let mut comparison = Comparison::default();
        for new in timings {
            match old.get(&new.key()) {
                Some(old) => comparison.pairs.push(Pair::of(old, new)),
                None => comparison.only_new.push(new.name.clone()),
            }
        }
        if comparison.pairs.is_empty() {
            return Err(Error::NothingInCommon {
                path: self.path.clone(),
                wanted: listed(timings),
            });
        }
        Ok(comparison)
    }

    fn names_not_in(&self, timings: &[Timing]) -> Vec<String> {
        let present: HashSet<_> = timings.iter().map(Timing::key).collect();
        let absent = self.timings.iter().filter(|timing| !present.contains(&timing.key()));
        absent.map(|timing| timing.name.clone()).collect()
    }

    fn has_device(&self, device: &Device) -> bool {
        self.timings.iter().any(|timing| timing.device == *device)
    }

    fn devices(&self) -> String {
        let names: BTreeSet<_> = self.timings.iter().map(|old| old.device.to_string()).collect();
        Vec::from_iter(names).join(" and ")
    }

    fn other_device(&self, wanted: String) -> Error {
        let baseline = self.path.display().to_string();
        Error::OtherDevice { baseline, has: self.devices(), wanted }
    }
}

fn stored_timings(path: &Path, report: &Report) -> Result<Vec<Timing>, Error> {
    Timing::of_all(&report.benchmarks).map_err(|error| match error {
        Error::Simulated(name) => Error::Simulated(format!("{name} in {}", path.display())),
        other => other,
    })
}

fn refuse_repeats(timings: &[Timing]) -> Result<(), Error> {
    let mut seen = HashSet::new();
    let repeat = timings.iter().find(|timing| !seen.insert(timing.key()));
    repeat.map_or(Ok(()), |timing| Err(Error::Repeated(timing.name.clone())))
}

fn listed(timings: &[Timing]) -> String {
    let Some((first, rest)) = timings.split_first() else { return "an empty run".into() };
    let cache = if first.cold { "cold" } else { "warm" };
    let others = if rest.is_empty() { String::new() } else { format!(" or {} more", rest.len()) };
    format!("{:?} ({cache} cache){others}", first.name)
}

/// Writes beside the file and renames, so that a full disk does not cost the old results.
fn replace(path: &Path, report: &Report) -> io::Result<()> {
    // A link keeps pointing at the baseline.
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let draft = path.with_extension(format!("{}.tmp", process::id()));
    let text = serde_json::to_string_pretty(report)? + "\n";
    let written = fs::write(&draft, text).and_then(|()| fs::rename(&draft, &path));
    written.inspect_err(|_| _ = fs::remove_file(&draft))
}
