//! What is kept and counted when the file system refuses.

use std::fs;

use rocspec_record::{Log, LogError, Record};

use crate::{lanes, new_log, read};

#[test]
fn a_failed_flush_is_counted_and_leaves_a_marked_gap() {
    const EACH: u64 = 20_000;
    let (folder, process) = new_log();
    let mut writer = process.writer(1);
    writer.write(1, &Record::Pause);
    let (lane, away) = (lanes(folder.path()).remove(0), folder.path().join("away"));

    fs::rename(&lane, &away).unwrap();
    (0..EACH).for_each(|id| writer.write(2, &Record::Start { text: b"early", id }));
    drop(writer);
    let mut writer = process.writer(2);
    writer.write(3, &Record::Start { text: b"late", id: EACH });
    fs::rename(&away, &lane).unwrap();
    (EACH + 1..2 * EACH).for_each(|id| writer.write(3, &Record::Start { text: b"late", id }));

    let (mut ids, mut gaps) = (Vec::new(), Vec::new());
    let damage = read(folder.path(), |entry| match entry.record {
        Record::Start { text, id } => {
            assert_eq!(
                (entry.thread, text),
                if id < EACH { (1, &b"early"[..]) } else { (2, &b"late"[..]) }
            );
            ids.push(id);
        }
        Record::Gap => gaps.push(ids.len() as u64),
        _ => {}
    });
    let lost = Log::open(folder.path()).unwrap().lost();
    assert!(damage.is_empty() && lost > 0 && gaps.len() == 1);
    assert!(ids.into_iter().eq((0..gaps[0]).chain(gaps[0] + lost..2 * EACH)));
}

#[test]
fn records_without_a_lane_are_counted() {
    let (folder, process) = new_log();
    let elsewhere = tempfile::tempdir().unwrap();
    let moved = elsewhere.path().join("log");
    fs::rename(folder.path(), &moved).unwrap();
    let mut writer = process.writer(1);
    (0..3).for_each(|time| writer.write(time, &Record::Pause));
    let log = Log::open(&moved).unwrap();
    assert_eq!((log.lost(), log.processes().len()), (3, 0));
}

#[test]
fn a_later_format_is_refused_by_number() {
    let (folder, process) = new_log();
    process.writer(1).write(1, &Record::Pause);
    drop(process);
    let lane = lanes(folder.path()).remove(0);
    let mut bytes = fs::read(&lane).unwrap();
    bytes[8] = 2;
    fs::write(lane, bytes).unwrap();
    assert!(matches!(Log::open(folder.path()), Err(LogError::Version { version: 2, .. })));
}
