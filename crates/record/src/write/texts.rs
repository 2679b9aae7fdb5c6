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
            let stored = self.content.get(start..start + length as usize);
            if number == 0 || stored.is_some_and(|stored| same(stored, text)) {
                return index;
            }
            index = (index + 1) % BUCKETS;
        }
    }
}

/// `a == b`, without the call into the C library, which takes longer than comparing a name.
#[inline(always)]
fn same(a: &[u8], b: &[u8]) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            0 => true,
            1 => a[0] == b[0],
            2..4 => same_ends::<2>(a, b),
            4..8 => same_ends::<4>(a, b),
            8..16 => same_ends::<8>(a, b),
            16..32 => same_ends::<16>(a, b),
            32..64 => same_ends::<32>(a, b),
            _ => a == b,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_any_one_byte_are_told_apart() {
        for length in 0..70 {
            let text = vec![b'a'; length];
            assert!(same(&text, &text.clone()) && !same(&text, &vec![b'a'; length + 1]));
            for place in 0..length {
                let mut other = text.clone();
                other[place] = b'b';
                assert!(!same(&text, &other), "byte {place} of {length}");
            }
        }
    }
}
