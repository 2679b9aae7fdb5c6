//! The texts that a lane has stored, found by content, in a fixed amount of memory.
//!
//! A full table is emptied, after which its slots are given out again. A lookup is part of every
//! push, so it calls nothing: a call into the C library takes longer than comparing a name.

use crate::layout::TEXT_SLOTS;

/// Twice the slots, so that probing is short and always meets an empty bucket.
const BUCKETS: usize = 2 * TEXT_SLOTS;
/// The table is full when its texts take this much. A longer one has the table to itself.
const CONTENT_BYTES: usize = 256 << 10;
/// A text of up to this length is all in its [`Key`].
const KEY_BYTES: usize = 16;
const WORD: usize = size_of::<u64>();

/// A text's length, and its first and last bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Key {
    first: u64,
    last: u64,
    length: usize,
}

impl Key {
    #[inline(always)]
    fn of(text: &[u8]) -> Self {
        let (first, last) = if let (Some(&a), Some(&b)) = (text.first_chunk(), text.last_chunk()) {
            (u64::from_le_bytes(a), u64::from_le_bytes(b))
        } else if let (Some(&a), Some(&b)) = (text.first_chunk(), text.last_chunk()) {
            (u32::from_le_bytes(a).into(), u32::from_le_bytes(b).into())
        } else if let (Some(&a), Some(&b)) = (text.first_chunk(), text.last_chunk()) {
            (u16::from_le_bytes(a).into(), u16::from_le_bytes(b).into())
        } else {
            (text.first().copied().unwrap_or(0).into(), 0)
        };
        Self { first, last, length: text.len() }
    }
}

/// The words of `text` that hold the bytes that its key lacks.
#[inline(always)]
fn middle(text: &[u8]) -> &[[u8; WORD]] {
    if text.len() <= KEY_BYTES { &[] } else { text[WORD..text.len() - 1].as_chunks().0 }
}

#[inline(always)]
fn mix(hash: u64, word: u64) -> u64 {
    // 2^64 over the golden ratio, which spreads every bit of the word over the product's top.
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[derive(Clone, Copy, Default)]
struct Stored {
    key: Key,
    /// Where the text's middle starts in [`Texts::middles`].
    start: usize,
}

pub(super) struct Texts {
    /// Each holds a slot plus one, or 0.
    buckets: Box<[u16; BUCKETS]>,
    slots: Vec<Stored>,
    middles: Vec<[u8; WORD]>,
}

impl Texts {
    pub(super) fn new() -> Self {
        Self {
            buckets: Box::new([0; BUCKETS]),
            slots: Vec::with_capacity(TEXT_SLOTS),
            middles: Vec::with_capacity(CONTENT_BYTES / WORD),
        }
    }

    /// The slot that holds `text`.
    #[inline(always)]
    pub(super) fn find(&self, text: &[u8]) -> Option<u16> {
        self.probe(text).ok()
    }

    /// Makes sure that `text` can be inserted, and returns the slot that it will get.
    pub(super) fn make_room(&mut self, text: &[u8]) -> u16 {
        if self.slots.len() == TEXT_SLOTS || self.middles.len() * WORD + text.len() > CONTENT_BYTES
        {
            self.buckets.fill(0);
            self.slots.clear();
            self.middles.clear();
        }
        self.slots.len() as u16
    }

    /// Inserts the text for which room was just made.
    pub(super) fn insert(&mut self, text: &[u8]) {
        if let Err(bucket) = self.probe(text) {
            self.slots.push(Stored { key: Key::of(text), start: self.middles.len() });
            self.middles.extend_from_slice(middle(text));
            self.buckets[bucket] = self.slots.len() as u16;
        }
    }

    /// The slot that holds `text`, or else the empty bucket where it belongs.
    #[inline(always)]
    fn probe(&self, text: &[u8]) -> Result<u16, usize> {
        // Inlined twice, so that short texts take no part in the loops over a middle.
        match middle(text) {
            [] => self.probe_with(Key::of(text), &[]),
            middle => self.probe_with(Key::of(text), middle),
        }
    }

    #[inline(always)]
    fn probe_with(&self, key: Key, middle: &[[u8; WORD]]) -> Result<u16, usize> {
        let ends = mix(mix(key.length as u64, key.first), key.last);
        let hash = middle.iter().fold(ends, |hash, &word| mix(hash, u64::from_le_bytes(word)));
        let mut bucket = (hash >> (u64::BITS - BUCKETS.ilog2())) as usize;
        loop {
            let slot = self.buckets[bucket].wrapping_sub(1);
            let stored = self.slots.get(usize::from(slot)).ok_or(bucket)?;
            let stored_middle = self.middles.get(stored.start..).unwrap_or_default();
            if stored.key == key && middle.iter().zip(stored_middle).all(|(a, b)| a == b) {
                return Ok(slot);
            }
            bucket = (bucket + 1) % BUCKETS;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_length_or_in_any_one_byte_get_their_own_slots() {
        let all = (0..70).flat_map(|length| {
            (0..=length).map(move |odd| (0..length).map(|i| u8::from(i == odd)).collect::<Vec<_>>())
        });
        let mut texts = Texts::new();
        for (text, slot) in all.clone().zip(0..) {
            assert_eq!((texts.find(&text), texts.make_room(&text)), (None, slot), "{text:?}");
            texts.insert(&text);
        }
        assert!(all.zip(0..).all(|(text, slot)| texts.find(&text) == Some(slot)));
    }
}
