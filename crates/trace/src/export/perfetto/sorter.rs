//! Sorts more records than fit in memory: sorted runs go to a file, and are merged from there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use crate::export::file::Output;

pub(super) type Key = [u64; 4];

/// Each run costs this much memory while the runs are merged.
const READ_BYTES: usize = 16 << 10;

pub(super) struct Sorter {
    run_bytes: usize,
    /// The current run: each key, and where its record is in `records`.
    keys: Vec<(Key, Range<usize>)>,
    records: Vec<u8>,
    spool: Output,
    /// Where each finished run starts, and how many records it has.
    runs: Vec<(u64, usize)>,
}

impl Sorter {
    pub(super) fn new(spool: Output, run_bytes: usize) -> Self {
        Self { run_bytes, keys: Vec::new(), records: Vec::new(), spool, runs: Vec::new() }
    }

    pub(super) fn push(&mut self, key: Key, record: &[u8]) -> io::Result<()> {
        self.keys.push((key, self.records.len()..self.records.len() + record.len()));
        self.records.extend_from_slice(record);
        let is_full = self.records.len() + size_of_val(&*self.keys) >= self.run_bytes;
        if is_full { self.end_run() } else { Ok(()) }
    }

    fn end_run(&mut self) -> io::Result<()> {
        self.runs.push((self.spool.stream_position()?, self.keys.len()));
        self.keys.sort_by_key(|(key, _)| *key);
        for ([a, b, c, d], record) in self.keys.drain(..) {
            let head = [a, b, c, d, record.len() as u64].map(u64::to_le_bytes);
            self.spool.write_all(head.as_flattened())?;
            self.spool.write_all(&self.records[record])?;
        }
        self.records.clear();
        Ok(())
    }

    /// Passes on every record, in the order of the keys and then of arrival.
    pub(super) fn drain(
        mut self,
        mut sink: impl FnMut(Key, &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        self.end_run()?;
        let file = &self.spool.into_inner()?;
        let mut runs = Vec::from_iter(self.runs.iter().map(|&(offset, left)| Run {
            reader: BufReader::with_capacity(READ_BYTES, Tail { file, offset }),
            left,
            record: Vec::new(),
        }));
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            heads.extend(run.advance()?.map(|key| Reverse((key, index))));
        }
        while let Some(mut head) = heads.peek_mut() {
            let Reverse((key, index)) = *head;
            sink(key, &runs[index].record)?;
            match runs[index].advance()? {
                Some(key) => *head = Reverse((key, index)),
                None => drop(PeekMut::pop(head)),
            }
        }
        Ok(())
    }
}

struct Run<'a> {
    reader: BufReader<Tail<'a>>,
    left: usize,
    record: Vec<u8>,
}

impl Run<'_> {
    fn advance(&mut self) -> io::Result<Option<Key>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        let mut head = [[0; 8]; 5];
        self.reader.read_exact(head.as_flattened_mut())?;
        let [key @ .., length] = head.map(u64::from_le_bytes);
        self.record.resize(length as usize, 0);
        self.reader.read_exact(&mut self.record)?;
        Ok(Some(key))
    }
}

/// A file from some offset on, read without moving the cursor that all runs share.
struct Tail<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for Tail<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_of_many_runs_come_back_in_order() {
        let record = |n: u64| ([n * 7919 % 101, 0, 0, 0], vec![n as u8; n as usize % 40]);
        let mut records = Vec::from_iter((0..1000).map(record));
        let mut sorter = Sorter::new(Output::new(tempfile::tempfile().unwrap()), 2000);
        records.iter().for_each(|(key, record)| sorter.push(*key, record).unwrap());
        assert!(sorter.runs.len() > 20);

        let mut sorted = Vec::new();
        let sink = |key, record: &[u8]| {
            sorted.push((key, record.to_vec()));
            Ok(())
        };
        sorter.drain(sink).unwrap();
        records.sort_by_key(|(key, _)| *key);
        assert_eq!(sorted, records);
    }
}
