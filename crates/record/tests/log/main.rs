//! The writer and the reader, tested together through files.

mod failures;
mod properties;
mod sample;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rocspec_record::{Damage, Entry, Log, Process, ProcessWriter, Record};
use tempfile::TempDir;

const PROCESS: Process<'_> = Process { pid: 7, ppid: 1, rank: Some(0), command: b"solve\0-n\0" };

/// An empty log, and a writer for [`PROCESS`], started at time 0.
fn new_log() -> (TempDir, Arc<ProcessWriter>) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    Log::create(folder.path()).expect("a log");
    let process = ProcessWriter::new(folder.path(), 0, &PROCESS);
    (folder, process)
}

fn lanes(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).expect("a folder").map(|entry| entry.expect("a file").path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "lane")).collect()
}

/// Shows each entry of the log to `visit`, and returns the damage.
fn read(folder: &Path, mut visit: impl FnMut(Entry<'_>)) -> Vec<Damage> {
    let mut damage = Vec::new();
    for process in Log::open(folder).expect("a log").processes() {
        let mut records = process.records();
        while let Some(entry) = records.next_entry() {
            visit(entry);
        }
        damage.extend(records.damage());
    }
    damage
}

/// Asserts that the log holds the process's own record, then `expected`, and no more.
fn assert_holds<'a>(folder: &Path, expected: impl IntoIterator<Item = Entry<'a>>) {
    let mut expected = expected.into_iter();
    let mut introduced = false;
    let damage = read(folder, |entry| {
        if std::mem::replace(&mut introduced, true) {
            assert_eq!(Some(entry), expected.next());
        } else {
            assert_eq!(entry.record, Record::Process(PROCESS));
        }
    });
    assert_eq!((expected.next(), damage), (None, Vec::new()));
}

#[test]
fn a_process_that_records_nothing_leaves_nothing() {
    let (folder, process) = new_log();
    drop(process.writer(1));
    assert!(!process.has_recorded() && lanes(folder.path()).is_empty());
}

#[test]
fn short_threads_share_one_lane() {
    let (folder, process) = new_log();
    let entries = (1..=10_000).map(|n| Entry {
        thread: n,
        time: n.into(),
        record: Record::Mark { text: b"m" },
    });
    entries.clone().for_each(|entry| process.writer(entry.thread).write(entry.time, &entry.record));
    assert_eq!(lanes(folder.path()).len(), 1);
    assert_holds(folder.path(), entries);
}

#[test]
fn an_invalid_record_ends_its_own_lane_alone() {
    const SPOILT: u64 = 0x1122_3344;
    let (folder, process) = new_log();
    let mut writers = [process.writer(1), process.writer(2)];
    for (writer, time) in [(0, 1), (1, 2), (0, SPOILT), (0, SPOILT + 1), (1, SPOILT + 2)] {
        writers[writer].write(time, &Record::Mark { text: b"m" });
    }
    let spoil = |lane: PathBuf| {
        let mut bytes = fs::read(&lane).unwrap();
        // The time is the second word of a record, and the records follow a header of 64 bytes.
        let start = bytes.windows(8).position(|word| word == SPOILT.to_le_bytes())? - 8;
        // The slot of a text that was never defined.
        bytes[start + 1] = 0xff;
        fs::write(&lane, bytes).unwrap();
        Some(Damage {
            path: lane,
            offset: start as u64 - 64,
            cause: "holds an invalid record".into(),
        })
    };
    let expected = Vec::from_iter(lanes(folder.path()).into_iter().filter_map(spoil));
    let mut times = Vec::new();
    assert_eq!(read(folder.path(), |entry| times.push(entry.time)), expected);
    assert_eq!(times, [0, 1, 2, SPOILT + 2]);
}

#[test]
fn a_dense_range_takes_eight_bytes() {
    let (folder, process) = new_log();
    let mut writer = process.writer(1);
    for n in 0..100_000 {
        writer.write(2 * n, &Record::Push { text: b"a name that is stored once", depth: 0 });
        writer.write(2 * n + 1, &Record::Pop { depth: 0 });
    }
    let bytes = fs::metadata(&lanes(folder.path())[0]).unwrap().len();
    assert!(bytes < 8 * 100_000 + (128 << 10), "{bytes} bytes");
}

#[test]
fn more_texts_than_a_lane_remembers_read_back() {
    let (folder, process) = new_log();
    let texts: Vec<_> = (0..30_000).map(|n| format!("step {}", n * n % 9_973)).collect();
    let entries = texts.iter().zip(1..).map(|(text, time)| Entry {
        thread: 1,
        time,
        record: Record::Push { text: text.as_bytes(), depth: 3 },
    });
    let mut writer = process.writer(1);
    entries.clone().for_each(|entry| writer.write(entry.time, &entry.record));
    assert_holds(folder.path(), entries);
}

#[test]
fn text_past_the_limit_is_cut() {
    let (folder, process) = new_log();
    let text = vec![b'x'; rocspec_record::MAX_TEXT_BYTES + 1];
    process.writer(1).write(5, &Record::Mark { text: &text });
    let record = Record::Mark { text: &text[1..] };
    assert_holds(folder.path(), [Entry { thread: 1, time: 5, record }]);
}
