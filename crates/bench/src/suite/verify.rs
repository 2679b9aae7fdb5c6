//! Checks what a benchmark left behind.

use std::fmt::Debug;

use rocspec_gpu::{Buffer, Device, Event, Memory, Pattern, Rows, Stream};

use crate::{Error, Result};

/// Fails with the first difference.
pub fn same<T: PartialEq + Debug>(found: &[T], expected: &[T]) -> Result {
    if found == expected {
        return Ok(());
    }
    let fault = match found.iter().zip(expected).position(|(found, expected)| found != expected) {
        Some(at) => format!("element {at} is {:?}, and should be {:?}", found[at], expected[at]),
        None => format!("there are {} elements, and should be {}", found.len(), expected.len()),
    };
    Err(Error::Failed(format!("wrong data: {fault}")))
}

/// Fails unless `what`, whose work has been waited for, says that it is done.
pub fn done(is_done: bool, what: &str) -> Result {
    is_done.then_some(()).ok_or_else(|| Error::Failed(format!("a finished {what} is not done")))
}

/// Zeroes the gaps between `rows`, which a 2D call must leave alone.
pub fn without_gaps(mut bytes: Vec<u8>, rows: Rows) -> Vec<u8> {
    bytes.chunks_mut(rows.pitch).for_each(|row| row[rows.width..].fill(0));
    bytes
}

/// A little work that shows whether a stream or an event does its job.
pub struct Probe {
    word: Buffer,
    copy: Buffer,
    /// New for each use, so that an earlier use cannot pass for this one.
    value: u32,
}

impl Probe {
    pub fn new(device: &Device) -> Result<Self> {
        let word = device.buffer_from(Memory::Device, &[0_u32])?;
        Ok(Self { word, copy: device.buffer_from(Memory::Pinned, &[0_u32])?, value: 0 })
    }

    /// Queues the writing of a new value.
    pub fn write(&mut self, stream: &Stream) -> Result {
        self.value += 1;
        Ok(stream.fill(&self.word, Pattern::D32(self.value))?)
    }

    /// Fails unless `stream` sees that value.
    pub fn check(&self, stream: &Stream) -> Result {
        stream.copy(&self.copy, &self.word)?;
        same(&self.copy.read()?, &[self.value])
    }

    /// Fails unless a value that `writer` writes is seen by `reader`, which waits for `event`.
    pub fn hand_over(&mut self, writer: &Stream, event: &Event, reader: &Stream) -> Result {
        self.write(writer)?;
        event.record(writer)?;
        reader.wait_for(event)?;
        self.check(reader)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_data_is_named() {
        let fault = |found: &[u8]| same(found, &[1, 2]).unwrap_err().to_string();
        assert!(same(&[1, 2], &[1, 2]).is_ok());
        assert_eq!(fault(&[1, 3]), "wrong data: element 1 is 3, and should be 2");
        assert_eq!(fault(&[1]), "wrong data: there are 1 elements, and should be 2");
        assert!(same(&[f32::NAN], &[1.0]).is_err());
        assert!(done(false, "event").is_err());
    }
}
