//! The texts that a lane has stored, found by content, in a fixed amount of memory.
//!
//! A full table is emptied, after which its slots are given out again.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use crate::layout::TEXT_SLOTS;

/// Twice the slots, so that probing is short and always meets an empty bucket.
const BUCKETS: usize = 2 * TEXT_SLOTS;
/// The table is full when its texts take this much. A longer one has the table to itself.
const CONTENT_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Default)]
struct Bucket {
    start: u32,
    length: u32,
    /// The slot plus one; 0 in an empty bucket.
    number: u16,
}

pub(super) struct Texts {
    buckets: Box<[Bucket; BUCKETS]>,
    content: Vec<u8>,
    count: u16,
}

impl Texts {
    pub(super) fn new() -> Self {
        // Built on the heap, as the workload's thread may have little stack.
        let Ok(buckets) = vec![Bucket::default(); BUCKETS].try_into() else {
            unreachable!("the vector has the array's length")
        };
        Self { buckets, content: Vec::with_capacity(CONTENT_BYTES), count: 0 }
    }

    /// The slot that holds `text`.
    #[inline(always)]
    pub(super) fn find(&self, text: &[u8]) -> Option<u16> {
        self.buckets[self.probe(text) % BUCKETS].number.checked_sub(1)
    }

    /// Makes sure that `text` can be inserted, and returns the slot that it will get.
    pub(super) fn make_room(&mut self, text: &[u8]) -> u16 {
        if usize::from(self.count) == TEXT_SLOTS || self.content.len() + text.len() > CONTENT_BYTES
        {
            self.buckets.fill(Bucket::default());
            self.content.clear();
            self.count = 0;
        }
        self.count
    }

    /// Inserts the text for which room was just made.
    pub(super) fn insert(&mut self, text: &[u8]) {
        self.count += 1;
        let (start, length) = (self.content.len() as u32, text.len() as u32);
        let index = self.probe(text);
        self.buckets[index] = Bucket { start, length, number: self.count };
        self.content.extend_from_slice(text);
    }

    /// The bucket that holds `text`, or the empty one where it belongs.
    #[inline(always)]
    fn probe(&self, text: &[u8]) -> usize {
        let mut hasher = FxHasher::default();
        hasher.write(text);
        let mut index = hasher.finish() as usize % BUCKETS;
        loop {
            let Bucket { start, length, number } = self.buckets[index];
            let start = start as usize;
            if number == 0 || self.content.get(start..start + length as usize) == Some(text) {
                return index;
            }
            index = (index + 1) % BUCKETS;
        }
    }
}
