//! Reads the records of one lane. The file is opened anew for each block, so a process may have
//! more lanes than we may have descriptors.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Damage, Entry};
use crate::layout::{Head, MAX_PAYLOAD_BYTES, TEXT_SLOTS, header, tag};
use crate::record::Record;

const BLOCK_BYTES: u64 = 64 << 10;

/// Why a lane ends early. The text follows the file's name.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("is cut off")]
    CutOff,
    #[error("is not a rocspec log")]
    Foreign,
    #[error("holds an invalid record")]
    Invalid,
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
}

pub(super) struct Header {
    pub(super) version: u32,
    pub(super) lost: u64,
    capacity: u64,
    flushed: u64,
    written: u64,
}

impl Header {
    pub(super) fn read(path: &Path) -> Result<Self, Fault> {
        let mut bytes = Vec::new();
        if read_at(path, 0, header::BYTES as u64, &mut bytes)? < header::BYTES as u64 {
            return Err(Fault::CutOff);
        }
        if !bytes.starts_with(header::MAGIC) {
            return Err(Fault::Foreign);
        }
        let word = |offset: usize| u64::from_le_bytes(std::array::from_fn(|i| bytes[offset + i]));
        Ok(Self {
            version: word(header::VERSION) as u32,
            capacity: (word(header::CAPACITY) as u32).into(),
            flushed: word(header::FLUSHED),
            written: word(header::WRITTEN),
            lost: word(header::LOST),
        })
    }
}

/// Appends up to `length` bytes from `offset` to `out`, and says how many there were.
fn read_at(path: &Path, offset: u64, length: u64, out: &mut Vec<u8>) -> io::Result<u64> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    out.reserve(length.min(BLOCK_BYTES) as usize);
    Ok(file.take(length).read_to_end(out)? as u64)
}

/// A lane's bytes: the flushed ones, then those that were still in its buffer.
#[derive(Default)]
struct Source {
    /// The unread part of the flushed bytes, as offsets in the file.
    flushed: Range<u64>,
    tail: Vec<u8>,
    /// Whether the file ends within its buffer.
    cut_off: bool,
}

impl Source {
    fn open(path: &Path) -> Result<Self, Fault> {
        let before = Header::read(path)?;
        let buffered = before.written.saturating_sub(before.flushed);
        if buffered > before.capacity {
            return Err(Fault::Invalid);
        }
        let mut tail = Vec::new();
        let cut_off = read_at(path, header::BYTES as u64, buffered, &mut tail)? < buffered;
        // A writer that is still alive may have flushed and reused the buffer meanwhile.
        let flushed = Header::read(path)?.flushed;
        if flushed != before.flushed {
            tail.clear();
        }
        let start = header::BYTES as u64 + before.capacity;
        Ok(Self { flushed: start..start.saturating_add(flushed), tail, cut_off })
    }

    /// Appends more bytes to `out`; false at the end.
    fn read(&mut self, path: &Path, out: &mut Vec<u8>) -> Result<bool, Fault> {
        if !self.flushed.is_empty() {
            let wanted = BLOCK_BYTES.min(self.flushed.end - self.flushed.start);
            let length = read_at(path, self.flushed.start, wanted, out)?;
            self.flushed.start += length;
            return if length == 0 { Err(Fault::CutOff) } else { Ok(true) };
        }
        if self.tail.is_empty() {
            return if self.cut_off { Err(Fault::CutOff) } else { Ok(false) };
        }
        out.extend(std::mem::take(&mut self.tail));
        Ok(true)
    }
}

#[derive(Default)]
pub(super) struct LaneReader {
    path: PathBuf,
    source: Source,
    window: Vec<u8>,
    /// How many bytes of records came before the window.
    passed: u64,
    /// The current record, with its payload's place in the window. The next one follows that.
    head: Head,
    payload: Range<usize>,
    /// Where the current record starts in the window.
    start: usize,
    thread: u32,
    texts: Vec<Vec<u8>>,
    damage: Option<Damage>,
}

impl LaneReader {
    pub(super) fn open(path: PathBuf) -> Self {
        let mut lane = Self { path, ..Self::default() };
        match Source::open(&lane.path) {
            Ok(source) => lane.source = source,
            Err(fault) => lane.note_damage(&fault),
        }
        lane
    }

    pub(super) fn damage(&self) -> Option<&Damage> {
        self.damage.as_ref()
    }

    /// Moves to the next record, and returns its time. Must not be called again after `None`.
    #[inline]
    pub(super) fn advance(&mut self) -> Option<u64> {
        self.try_advance().unwrap_or_else(|fault| {
            self.note_damage(&fault);
            None
        })
    }

    /// The record that `advance` has moved to, unless it is invalid.
    #[inline(always)]
    pub(super) fn entry(&self) -> Option<Entry<'_>> {
        let text = self.texts.get(usize::from(self.head.slot)).map(Vec::as_slice);
        let record = Record::decode(self.head, text, &self.window[self.payload.clone()])?;
        Some(Entry { thread: self.thread, time: self.head.time, record })
    }

    /// Ends the lane before the current record.
    #[cold]
    pub(super) fn reject(&mut self) {
        self.payload = self.start..self.start;
        self.note_damage(&Fault::Invalid);
    }

    #[inline]
    fn try_advance(&mut self) -> Result<Option<u64>, Fault> {
        while let Some((head, payload)) = self.next_frame()? {
            let mut is_entry = false;
            match head.tag {
                tag::THREAD => self.thread = head.value as u32,
                tag::TEXT => self.define_text(head.slot.into(), payload.clone())?,
                later if later > tag::LAST => {}
                _ => is_entry = true,
            }
            (self.start, self.head, self.payload) = (self.payload.end, head, payload);
            if is_entry {
                return Ok(Some(head.time));
            }
        }
        Ok(None)
    }

    /// Gets all of the next record into the window.
    #[inline]
    fn next_frame(&mut self) -> Result<Option<(Head, Range<usize>)>, Fault> {
        loop {
            let position = self.payload.end;
            if let Some((head, head_bytes)) = Head::parse(&self.window[position..], self.head.time)
            {
                let length = if head.tag >= tag::FIRST_WITH_PAYLOAD { head.value } else { 0 };
                if length > MAX_PAYLOAD_BYTES as u64 {
                    return Err(Fault::Invalid);
                }
                let payload = position + head_bytes..position + head_bytes + length as usize;
                if payload.end <= self.window.len() {
                    return Ok(Some((head, payload)));
                }
            }
            self.window.drain(..position);
            self.passed += position as u64;
            self.payload = 0..0;
            if !self.source.read(&self.path, &mut self.window)? {
                return if self.window.is_empty() { Ok(None) } else { Err(Fault::CutOff) };
            }
        }
    }

    /// Slots are given out in order, starting again from 0 when the writer has forgotten them.
    fn define_text(&mut self, slot: usize, payload: Range<usize>) -> Result<(), Fault> {
        if slot > self.texts.len() || slot >= TEXT_SLOTS {
            return Err(Fault::Invalid);
        }
        self.texts.truncate(slot);
        self.texts.push(self.window[payload].to_vec());
        Ok(())
    }

    fn note_damage(&mut self, fault: &Fault) {
        let offset = self.passed + self.payload.end as u64;
        self.damage = Some(Damage { path: self.path.clone(), offset, cause: fault.to_string() });
    }
}
