//! Every format, read by Python's own libraries. The expectations are in `readers.py`.

mod sample;

use std::error::Error as _;
use std::path::Path;
use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use tempfile::TempDir;

use self::sample::Sample;
use super::*;

fn write_into(folder: &Path, sample: &Sample, format: Format) -> Result<Vec<PathBuf>> {
    write(sample, &Destination::new(Some(folder), Some(Path::new("o")))?, &[format])
}

/// Writes a sample twice, so that each file replaces an older one, and runs a function on it.
fn check(function: &str, format: Format, ranges: Vec<(String, [u64; 2])>) {
    let (folder, count) = (TempDir::new().unwrap(), ranges.len());
    write_into(folder.path(), &Sample::new(Vec::new()), format).unwrap();
    let files = write_into(folder.path(), &Sample::new(ranges), format).unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), files.len(), "a stray file is left");

    let program = format!("{}\nCOUNT = {count}\n{function}()", include_str!("readers.py"));
    let mut python = Command::new("python3");
    let output = python.args(["-c", &program]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn csv_has_every_kind_of_event() {
    check("check_csv", Format::Csv, Vec::new());
}

#[test]
fn json_has_every_kind_of_event() {
    check("check_json", Format::Json, Vec::new());
}

#[test]
fn rocpd_has_every_kind_of_event() {
    check("check_rocpd", Format::Rocpd, Vec::new());
}

#[test]
fn perfetto_has_every_kind_of_event() {
    check("check_perfetto", Format::Perfetto, Vec::new());
    check("check_queues", Format::PerfettoByQueue, Vec::new());
}

#[test]
fn slices_keep_their_own_ends_however_they_overlap_or_tie() {
    let spans = prop::collection::vec((0..400u64, 0..30u64), 1000);
    let spans = spans.new_tree(&mut TestRunner::deterministic()).unwrap().current();
    let random = spans.into_iter().map(|(start, length)| [start, start + length]);
    let deep = (0..300).map(|level| [1000 + level, 2000 - level]);
    let ranges = random.chain(deep).map(|span| (format!("{span:?}"), span));
    check("check_spans", Format::Perfetto, ranges.collect());
}

#[test]
fn texts_beyond_those_remembered_are_still_written() {
    let spans = (0..17_000).map(|start| [start, start + 1]);
    let ranges = Vec::from_iter(spans.map(|span| (format!("{span:?}"), span)));
    check("check_spans", Format::Perfetto, ranges.clone());
    check("check_summary", Format::Json, ranges);
}

#[test]
fn a_full_disk_is_an_error_that_names_the_file() {
    for (format, name) in [
        (Format::Csv, "o_kernel_trace.csv"),
        (Format::Csv, "o_trace_info.toml"),
        (Format::Json, "o_results.json"),
        (Format::Perfetto, "o_results.pftrace"),
        (Format::Rocpd, "o_results.db"),
    ] {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join(name);
        std::os::unix::fs::symlink("/dev/full", &path).unwrap();
        let error = write_into(folder.path(), &Sample::new(Vec::new()), format).unwrap_err();
        assert_eq!(error.to_string(), format!("cannot write {}", path.display()));
        let cause = error.source().unwrap().to_string();
        assert!(cause.contains("No space left") || cause.contains("disk is full"), "{cause}");
    }
}
