//! Reading a log, in memory that grows with the number of lanes but not with that of records.
//!
//! A damaged lane gives every record before the damage. The log may still be growing.

mod lane;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::{Path, PathBuf};
use std::{fs, io, ptr};

use self::lane::LaneReader;
use crate::layout::{FORMAT_VERSION, LOST_FILE, LaneName};
use crate::record::Record;

/// Why a log cannot be made or opened.
#[derive(Debug, thiserror::Error)]
pub enum LogError {
    /// The file system refused.
    #[error("cannot use {}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The refusal.
        source: io::Error,
    },
    /// A lane is in a format that this version does not know.
    #[error("{} has log format {version}, but this rocspec reads format {FORMAT_VERSION}", path.display())]
    Version {
        /// The lane.
        path: PathBuf,
        /// Its format.
        version: u32,
    },
}

impl LogError {
    fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

/// A lane that could not be read to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {cause}; its records from byte {offset} on are missing", path.display())]
pub struct Damage {
    /// The lane.
    pub path: PathBuf,
    /// How many bytes of records were good.
    pub offset: u64,
    /// What is wrong with the lane.
    pub cause: String,
}

/// A record with its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    /// The id of the thread that wrote it.
    pub thread: u32,
    /// When it was written, in nanoseconds of `CLOCK_BOOTTIME`.
    pub time: u64,
    /// What it says.
    pub record: Record<'a>,
}

/// The log of one run.
#[derive(Debug)]
pub struct Log {
    processes: Vec<ProcessLog>,
    lost: u64,
}

impl Log {
    /// Makes an empty log at `folder`, ready for a workload.
    pub fn create(folder: &Path) -> Result<(), LogError> {
        fs::create_dir_all(folder).map_err(LogError::at(folder))?;
        // Made now, as it is needed when the disk is too full to make anything.
        let counter = folder.join(LOST_FILE);
        fs::write(&counter, 0u64.to_le_bytes()).map_err(LogError::at(&counter))
    }

    /// Opens the log at `folder`.
    pub fn open(folder: &Path) -> Result<Self, LogError> {
        let mut lanes = Vec::new();
        for entry in fs::read_dir(folder).map_err(LogError::at(folder))? {
            let path = entry.map_err(LogError::at(folder))?.path();
            lanes.extend(LaneName::parse(&path).map(|name| (name, path)));
        }
        lanes.sort();

        let counter = fs::read(folder.join(LOST_FILE)).unwrap_or_default();
        let mut lost = counter.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
        for (_, path) in &lanes {
            // A header that cannot be read is reported as damage when its records are asked for.
            let Ok(header) = lane::Header::read(path) else { continue };
            if header.version != FORMAT_VERSION {
                return Err(LogError::Version { path: path.clone(), version: header.version });
            }
            lost = lost.saturating_add(header.lost);
        }

        let processes = lanes
            .chunk_by(|(a, _), (b, _)| (a.started, a.pid) == (b.started, b.pid))
            .map(|lanes| ProcessLog {
                pid: lanes[0].0.pid,
                lanes: lanes.iter().map(|(_, path)| path.clone()).collect(),
            })
            .collect();
        Ok(Self { processes, lost })
    }

    /// The processes that recorded, oldest first. After `exec`, a pid appears again.
    pub fn processes(&self) -> &[ProcessLog] {
        &self.processes
    }

    /// How many records the workload could not store.
    pub fn lost(&self) -> u64 {
        self.lost
    }
}

/// The part of a log that one process wrote.
#[derive(Debug)]
pub struct ProcessLog {
    pid: u32,
    lanes: Vec<PathBuf>,
}

impl ProcessLog {
    /// The id of the process.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Starts a pass over its records.
    pub fn records(&self) -> Records {
        let mut lanes: Vec<_> = self.lanes.iter().cloned().map(LaneReader::open).collect();
        let first_times = lanes.iter_mut().map(LaneReader::advance);
        let waiting = first_times.zip(0..).filter_map(|(time, lane)| Some(Reverse((time?, lane))));
        Records { waiting: waiting.collect(), lanes, current: None }
    }
}

/// A pass over the records of a process: those of a thread in the order written, and the threads
/// merged by time.
pub struct Records {
    lanes: Vec<LaneReader>,
    /// The lanes that have a record ready, by its time.
    waiting: BinaryHeap<Reverse<(u64, usize)>>,
    /// The lane of the last entry.
    current: Option<usize>,
}

impl Records {
    /// The next record, which borrows from the pass and so cannot come from an `Iterator`.
    #[inline(always)]
    pub fn next_entry(&mut self) -> Option<Entry<'_>> {
        loop {
            let lane = self.next_lane()?;
            // SAFETY: an entry that borrows the lane is returned at once, and without one nothing
            // borrows it. The compiler would hold the borrow on both paths.
            if let Some(entry) = unsafe { &*ptr::from_ref(&self.lanes[lane]) }.entry() {
                self.current = Some(lane);
                return Some(entry);
            }
            self.lanes[lane].reject();
        }
    }

    /// Moves past the last entry, and finds the lane whose record is the earliest.
    #[inline]
    fn next_lane(&mut self) -> Option<usize> {
        let advanced =
            self.current.take().and_then(|lane| Some((self.lanes[lane].advance()?, lane)));
        let (_, lane) = match advanced {
            Some(next) => match self.waiting.peek_mut() {
                Some(mut earliest) if earliest.0 < next => std::mem::replace(&mut earliest.0, next),
                _ => next,
            },
            None => self.waiting.pop()?.0,
        };
        Some(lane)
    }

    /// The damage met so far, which is all of it once the pass has ended.
    pub fn damage(&self) -> Vec<Damage> {
        self.lanes.iter().filter_map(LaneReader::damage).cloned().collect()
    }
}
