//! Writing a log, inside the workload: nothing here fails or panics. What cannot be stored is
//! counted.

mod file;
mod lane;
mod texts;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::{env, fs};

use self::file::{LostCounter, Undisturbed};
use self::lane::{Lane, RETRY_INTERVAL};
use crate::layout::{Head, LaneName, Parts, tag};
use crate::record::{Process, Record};

/// Where launchers put a process's rank. Slurm is last, as `mpirun` may run inside one of its tasks.
pub const RANK_VARIABLES: [&str; 5] =
    ["OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"];

/// The part of a log that one process writes. It leaves no file until a record is written.
///
/// A forked child must forget its parent's `ProcessWriter` and [`Writer`]s without dropping them,
/// and make its own.
pub struct ProcessWriter {
    folder: PathBuf,
    pid: u32,
    started: u64,
    next_lane: AtomicU32,
    /// The payload of the [`Record::Process`], until a lane has taken it.
    introduction: Mutex<Option<Vec<u8>>>,
    /// Lanes of threads that have ended.
    idle: Mutex<Vec<Lane>>,
    lost: Option<LostCounter>,
    complaint: Once,
}

impl ProcessWriter {
    /// The log of the calling process, which starts now.
    pub fn for_this_process(folder: &Path) -> Arc<Self> {
        let command = fs::read("/proc/self/cmdline").unwrap_or_default();
        let process = Process {
            pid: std::process::id(),
            ppid: std::os::unix::process::parent_id(),
            rank: RANK_VARIABLES.iter().find_map(|name| env::var(name).ok()?.parse().ok()),
            command: &command,
        };
        Self::new(folder, crate::boottime(), &process)
    }

    /// Prepares to record `process` in the log at `folder`. No record is earlier than `started`.
    pub fn new(folder: &Path, started: u64, process: &Process<'_>) -> Arc<Self> {
        let _undisturbed = Undisturbed::begin();
        let mut introduction = Vec::new();
        Record::Process(*process).encode(&mut introduction);
        Arc::new(Self {
            folder: folder.to_owned(),
            pid: process.pid,
            started,
            next_lane: AtomicU32::new(0),
            introduction: Mutex::new(Some(introduction)),
            idle: Mutex::default(),
            lost: LostCounter::open(folder).ok(),
            complaint: Once::new(),
        })
    }

    /// A writer for the thread with the id `thread`.
    pub fn writer(self: &Arc<Self>, thread: u32) -> Writer {
        Writer { lane: None, process: Arc::clone(self), thread, attempts: 0, payload: Vec::new() }
    }

    /// Whether any thread has tried to write a record.
    pub fn has_recorded(&self) -> bool {
        self.next_lane.load(Ordering::Relaxed) > 0
    }

    /// Counts a record that no writer could take.
    pub fn count_lost(&self) {
        match &self.lost {
            Some(counter) => counter.increment(),
            None => self.complaint.call_once(|| {
                let _undisturbed = Undisturbed::begin();
                // If standard error is closed too, there is nobody left to tell.
                let _ = writeln!(
                    std::io::stderr(),
                    "rocspec: process {} cannot write to {}; its records are lost",
                    self.pid,
                    self.folder.display()
                );
            }),
        }
    }

    fn take_lane(&self, thread: u32, time: u64) -> Option<Lane> {
        let idle = lock(&self.idle).pop();
        if let Some(mut lane) = idle {
            lane.switch_thread(thread, time);
            return Some(lane);
        }
        let index = self.next_lane.fetch_add(1, Ordering::Relaxed);
        let name = LaneName { started: self.started, pid: self.pid, index };
        let mut lane = Lane::create(self.folder.join(name.file_name())).ok()?;
        lane.switch_thread(thread, self.started);
        let introduction = lock(&self.introduction).take();
        if let Some(payload) = introduction {
            let value = payload.len() as u64;
            lane.write(
                Head { tag: tag::PROCESS, slot: 0, value, time: self.started },
                None,
                &payload,
            );
        }
        Some(lane)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes the records of one thread. Dropping it passes its lane on to a later thread.
pub struct Writer {
    lane: Option<Lane>,
    process: Arc<ProcessWriter>,
    thread: u32,
    /// How many records have found this writer without a lane.
    attempts: u64,
    payload: Vec<u8>,
}

impl Writer {
    /// Stores `record`. Readers merge threads by `time`, so it should be the present.
    pub fn write(&mut self, time: u64, record: &Record<'_>) {
        if self.try_write_short(time, record) {
            return;
        }
        if self.lane.is_none() {
            if self.attempts.is_multiple_of(RETRY_INTERVAL) {
                self.lane = self.process.take_lane(self.thread, time);
            }
            self.attempts += 1;
        }
        let Some(lane) = &mut self.lane else { return self.process.count_lost() };
        self.payload.clear();
        let Parts { tag, text, value } = record.encode(&mut self.payload);
        lane.write(Head { tag, slot: 0, value, time }, text, &self.payload);
    }

    /// The quick part of [`Self::write`], to be inlined: stores a push or a pop that closely
    /// follows the last record, if its text is known. Does nothing if it returns false.
    #[inline(always)]
    pub fn try_write_short(&mut self, time: u64, record: &Record<'_>) -> bool {
        let Some(lane) = &mut self.lane else { return false };
        match *record {
            Record::Push { text, depth } => lane.write_short(tag::PUSH, Some(text), depth, time),
            Record::Pop { depth } => lane.write_short(tag::POP, None, depth, time),
            _ => false,
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        lock(&self.process.idle).extend(self.lane.take());
    }
}
