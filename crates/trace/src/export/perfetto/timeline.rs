//! Lays slices out on tracks, and writes the packets.
//!
//! An end names no slice: it closes the last one that began on its track. So slices that overlap
//! without nesting cannot share a track, and the later one moves to a spare lane beside it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Write};

use super::proto::{Message, Type, event, packet, track};
use crate::export::file::Output;

/// Some versions of Perfetto refuse a trace whose slices nest 255 deep.
const DEEPEST: usize = 250;

const STATE_IS_NEW: u32 = 1;
const NEEDS_STATE: u32 = 2;

/// The packets of one process.
pub(super) struct Packets {
    out: Output,
    buffer: Message,
    pid: u32,
    tracks: u64,
}

impl Packets {
    /// Starts with the fields of an `InternedData`, which has every text that is named by number.
    pub(super) fn new(out: Output, pid: u32, interned: &[u8]) -> io::Result<Self> {
        let mut packets = Self { out, buffer: Message::default(), pid, tracks: 0 };
        packets.write(STATE_IS_NEW, |packet| {
            packet.nested(packet::INTERNED_DATA, |data| _ = data.fields(interned));
        })?;
        Ok(packets)
    }

    /// Declares a track and returns its id. The first is the process's, and the parent of the rest.
    pub(super) fn declare(&mut self, describe: impl FnOnce(&mut Message)) -> io::Result<u64> {
        // With the pid in every id, the files of several processes can be joined with `cat`.
        let first = u64::from(self.pid) << 32 | 1;
        let uuid = first + self.tracks;
        self.tracks += 1;
        self.write(0, |packet| {
            packet.nested(packet::TRACK_DESCRIPTOR, |descriptor| {
                descriptor.number(track::UUID, uuid);
                if uuid != first {
                    descriptor.number(track::PARENT, first);
                }
                describe(descriptor);
            });
        })?;
        Ok(uuid)
    }

    #[inline]
    pub(super) fn event(&mut self, time: u64, kind: Type, on: u64, rest: &[u8]) -> io::Result<()> {
        self.write(NEEDS_STATE, |packet| {
            packet.number(packet::TIMESTAMP, time).nested(packet::TRACK_EVENT, |fields| {
                fields.number(event::TYPE, kind as u8).number(event::TRACK, on).fields(rest);
            });
        })
    }

    #[inline]
    fn write(&mut self, flags: u32, fill: impl FnOnce(&mut Message)) -> io::Result<()> {
        // Sequence 0 is not valid, and 1 is that of Perfetto's own service.
        let sequence = self.pid.saturating_add(2);
        self.buffer.0.clear();
        self.buffer.nested(packet::FIELD, |packet| {
            fill(packet.number(packet::SEQUENCE, sequence).number(packet::SEQUENCE_FLAGS, flags));
        });
        self.out.write_all(&self.buffer.0)
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// A track of slices, with its spare lanes.
pub(super) struct Lanes {
    uuid: u64,
    name: String,
    deepest: usize,
    /// The ends of the slices that are open on the track itself, innermost last.
    open: Vec<u64>,
    /// When each spare lane is free again, and its id.
    spares: BinaryHeap<Reverse<(u64, u64)>>,
}

impl Lanes {
    /// Unless the track `nests`, a slice within another is an overlap like any other.
    pub(super) fn new(uuid: u64, name: String, nests: bool) -> Self {
        let deepest = if nests { DEEPEST } else { 1 };
        Self { uuid, name, deepest, open: Vec::new(), spares: BinaryHeap::new() }
    }

    /// Slices must come in the order of their starts, the longer first.
    pub(super) fn place(
        &mut self,
        [start, end]: [u64; 2],
        fields: &[u8],
        packets: &mut Packets,
    ) -> io::Result<()> {
        self.close_until(start, packets)?;
        if start == end {
            return packets.event(start, Type::Instant, self.uuid, fields);
        }
        if self.open.len() < self.deepest && self.open.last().is_none_or(|&outer| end <= outer) {
            self.open.push(end);
            return packets.event(start, Type::Begin, self.uuid, fields);
        }
        let spare = match self.spares.peek() {
            Some(&Reverse((free, spare))) if free <= start => {
                self.spares.pop();
                spare
            }
            _ => packets.declare(|spare| _ = spare.text(track::NAME, &self.name))?,
        };
        self.spares.push(Reverse((end, spare)));
        packets.event(start, Type::Begin, spare, fields)?;
        packets.event(end, Type::End, spare, &[])
    }

    pub(super) fn close_until(&mut self, time: u64, packets: &mut Packets) -> io::Result<()> {
        while let Some(end) = self.open.pop_if(|end| *end <= time) {
            packets.event(end, Type::End, self.uuid, &[])?;
        }
        Ok(())
    }
}
