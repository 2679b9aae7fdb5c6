//! The stream of records in one file, and what happens to it when the file takes no more.

use std::io;
use std::path::PathBuf;

use super::file::{CAPACITY, LaneFile};
use super::texts::Texts;
use crate::codec::within_limit;
use crate::layout::{Head, tag};

/// After a failure the file system is tried again once in this many records.
pub(super) const RETRY_INTERVAL: u64 = 1024;

pub(super) struct Lane {
    file: LaneFile,
    texts: Texts,
    /// The time of the last stored record.
    time: u64,
    thread: u32,
    /// How many records have been refused since the last stored one.
    refused: u64,
}

impl Lane {
    pub(super) fn create(path: PathBuf) -> io::Result<Self> {
        let file = LaneFile::create(path)?;
        Ok(Self { file, texts: Texts::new(), time: 0, thread: 0, refused: 0 })
    }

    /// Gives the records from here on to `thread`.
    pub(super) fn switch_thread(&mut self, thread: u32, time: u64) {
        self.thread = thread;
        // If this is refused, the end of the gap names the thread.
        self.append(self.thread_head(time), &[]);
    }

    /// Stores a push or a pop if it needs no new text, no flush and no long head.
    #[inline(always)]
    pub(super) fn write_short(
        &mut self,
        tag: u8,
        text: Option<&[u8]>,
        depth: u32,
        time: u64,
    ) -> bool {
        let Some(slot) = text.map_or(Some(0), |text| self.texts.find(text)) else { return false };
        let head = Head { tag, slot, value: depth.into(), time };
        let Some(bytes) = head.to_short_bytes(self.time) else { return false };
        let stored = self.file.try_buffer(&bytes, &[]);
        if stored {
            self.time = time;
        }
        stored
    }

    /// Stores a record, with the slot of `text` in its head, or counts it as lost.
    pub(super) fn write(&mut self, head: Head, text: Option<&[u8]>, payload: &[u8]) {
        let slot = text.map_or(Some(0), |text| self.slot_of(within_limit(text), head.time));
        if !slot.is_some_and(|slot| self.append(Head { slot, ..head }, payload)) {
            self.file.count_lost();
        }
    }

    fn slot_of(&mut self, text: &[u8], time: u64) -> Option<u16> {
        self.texts.find(text).or_else(|| {
            let slot = self.texts.make_room(text);
            let head = Head { tag: tag::TEXT, slot, value: text.len() as u64, time };
            self.append(head, text).then(|| self.texts.insert(text)).map(|()| slot)
        })
    }

    fn append(&mut self, head: Head, payload: &[u8]) -> bool {
        let bytes = head.to_bytes();
        let stored =
            self.file.try_buffer(&bytes, payload) || self.flush_with(&bytes, payload, head.time);
        if stored {
            self.time = head.time;
        }
        stored
    }

    /// Flushes the buffer together with a record that did not fit into it.
    #[cold]
    fn flush_with(&mut self, head: &[u8], payload: &[u8], time: u64) -> bool {
        let mut before = Vec::new();
        let stored = self.refused.is_multiple_of(RETRY_INTERVAL) && {
            if self.refused > 0 {
                before.extend(self.thread_head(time).to_bytes());
                before.extend(Head { tag: tag::GAP, time, ..Head::default() }.to_bytes());
            }
            if before.is_empty() && head.len() + payload.len() <= CAPACITY {
                self.file.flush(&[]).is_ok() && self.file.try_buffer(head, payload)
            } else {
                self.file.flush(&[&before, head, payload]).is_ok()
            }
        };
        self.refused = if stored { 0 } else { self.refused + 1 };
        stored
    }

    fn thread_head(&self, time: u64) -> Head {
        Head { tag: tag::THREAD, slot: 0, value: self.thread.into(), time }
    }
}
