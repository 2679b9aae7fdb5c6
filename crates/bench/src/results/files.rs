//! Files of measurements: a whole [`Report`], or the lines that a child publishes to its parent.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Measurement;

/// Names the file to which a benchmark's process appends its results.
pub const RESULTS_VARIABLE: &str = "ROCSPEC_BENCH_RESULTS";

const SCHEMA: u64 = 1;
/// Room for about ten million samples.
const LARGEST_FILE_MIB: u64 = 256;

/// Why a file of results cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// It cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// It cannot be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// It holds something else.
    #[error("{} does not hold benchmark results: {cause}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        cause: String,
    },
}

/// The results of a run, as `--format json` prints them and as a baseline stores them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an object with `schema` and `benchmarks`")]
pub struct Report {
    schema: Schema,
    /// The results, in the order of running.
    pub benchmarks: Vec<Measurement>,
}

impl Report {
    /// A report in the current schema.
    pub fn new(benchmarks: Vec<Measurement>) -> Self {
        Self { schema: Schema, benchmarks }
    }

    /// Reads a stored report.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        parse(path, &read_text(path)?)
    }
}

/// The version of the format, which refuses to be read from any other.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Schema;

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SCHEMA.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u64::deserialize(deserializer)? {
            SCHEMA => Ok(Self),
            other => Err(D::Error::custom(format!(
                "this rocspec reads schema {SCHEMA}, but found schema {other}"
            ))),
        }
    }
}

/// Appends a line to the file that [`RESULTS_VARIABLE`] names, if it is set.
pub fn publish(measurement: &Measurement) -> Result<(), FileError> {
    let Some(path) = std::env::var_os(RESULTS_VARIABLE).filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    append(path.as_ref(), measurement)
        .map_err(|cause| FileError::Write { path: path.into(), cause })
}

fn append(path: &Path, measurement: &Measurement) -> io::Result<()> {
    let mut line = serde_json::to_vec(&Report::new(vec![measurement.clone()]))?;
    line.push(b'\n');
    // One write, so that the lines of several processes do not mingle.
    OpenOptions::new().create(true).append(true).open(path)?.write_all(&line)
}

/// Reads what was [`publish`]ed to a file: nothing, if there is no such file.
pub fn read_published(path: &Path) -> Result<Vec<Measurement>, FileError> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let mut measurements = Vec::new();
    for report in serde_json::Deserializer::from_str(&read_text(path)?).into_iter::<Report>() {
        measurements.extend(report.map_err(|cause| invalid(path, &cause))?.benchmarks);
    }
    Ok(measurements)
}

pub(crate) fn read_text(path: &Path) -> Result<String, FileError> {
    let read = || {
        let limit = LARGEST_FILE_MIB << 20;
        let mut bytes = Vec::new();
        File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit {
            return Err(io::Error::other(format!("it is larger than {LARGEST_FILE_MIB} MiB")));
        }
        let not_text = |cause| io::Error::other(format!("it must be saved as UTF-8: {cause}"));
        String::from_utf8(bytes).map_err(not_text)
    };
    read().map_err(|cause| FileError::Read { path: path.into(), cause })
}

pub(crate) fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, FileError> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| invalid(path, &cause))
}

fn invalid(path: &Path, cause: &serde_json::Error) -> FileError {
    FileError::Invalid { path: path.into(), cause: cause.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::{Clocks, Device, Sample};

    const SCHEMA_1: &str = include_str!("schema-1.json");

    fn sample_of_schema_1() -> Measurement {
        let samples = [9.0, 2.0, 7.0, 4.0, 4.0, 4.0, 5.0, 5.0];
        Measurement {
            name: "memset/4KiB".into(),
            simulated: false,
            method: "gated batch".into(),
            batch: Some(16),
            cold: false,
            floor_us: Some(1.25),
            samples: samples.map(|time_us| Sample { time_us, throttled: time_us == 7.0 }).into(),
            bytes: Some(4500),
            flops: None,
            device: Device { name: "Example".into(), arch: "gfx942".into() },
            clocks: Clocks { peak_mhz: Some(2100), core_mhz: Some(1900), memory_mhz: None },
            versions: [("runtime".into(), "7.0".into())].into(),
            notes: vec!["made up".into()],
        }
    }

    #[test]
    fn schema_1_is_read_and_written() {
        let report = Report::new(vec![sample_of_schema_1()]);
        let path = Path::new("schema-1.json");
        assert_eq!(parse::<Report>(path, SCHEMA_1).expect("it is valid"), report);
        let written = serde_json::to_value(&report).expect("it has samples");
        assert_eq!(written, parse::<serde_json::Value>(path, SCHEMA_1).expect("it is JSON"));
    }

    #[test]
    fn faults_are_named_with_their_place() {
        for (right, wrong, cause) in [
            ("\"schema\": 1", "\"schema\": 2", "but found schema 2 at line"),
            ("[9.0, 2.0, 7.0, 4.0, 4.0, 4.0, 5.0, 5.0]", "[]", "has no samples at line"),
            ("[2]", "[8]", "calls sample 8 throttled"),
            ("1.25", "\"soon\"", "expected f64 at line"),
            ("\"simulated\": false,", "", "missing field `simulated`"),
        ] {
            let error = parse::<Report>(Path::new("a.json"), &SCHEMA_1.replace(right, wrong));
            let message = error.expect_err(cause).to_string();
            assert!(message.starts_with("a.json") && message.contains(cause), "{message}");
        }
    }

    #[test]
    fn published_lines_add_up() {
        let folder = tempfile::tempdir().expect("there is room");
        let path = folder.path().join("results");
        assert_eq!(read_published(&path).expect("nothing is fine"), []);
        let measurement = sample_of_schema_1();
        append(&path, &measurement).expect("there is room");
        append(&path, &Measurement::default()).expect_err("it has no samples");
        append(&path, &measurement).expect("there is room");
        assert_eq!(read_published(&path).expect("they are valid"), vec![measurement; 2]);
    }
}
