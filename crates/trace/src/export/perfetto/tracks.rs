//! The tracks of a process, and what they are called.

use std::io;

use super::proto::{Message, Type, event, track};
use super::timeline::{Lanes, Packets};
use crate::export::extras::Info;
use crate::model::Process;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Track {
    Thread(u32),
    /// The ranges that a thread began with `roctxRangeStart`, which need not nest with its own.
    Started(u32),
    Stream(u64),
    Queue {
        agent: u32,
        queue: u64,
    },
    CopiesTo(u32),
    /// A counter whose records are its values.
    Gauge(String),
    /// A counter whose records are its changes.
    Total(String),
}

/// A track that is being written.
pub(super) enum Drawing {
    Slices(Lanes),
    Counter { uuid: u64, total: Option<f64> },
}

/// Declares the track of the process itself, whose name carries what nobody may overlook.
pub(super) fn declare_process(info: &Info, packets: &mut Packets) -> io::Result<u64> {
    let mut name = info.command.first().cloned().unwrap_or_else(|| "process".to_owned());
    name.extend(info.rank.map(|rank| format!(" (rank {rank})")));
    name.extend(info.simulated.then_some(" (simulated)"));
    name.extend(info.incomplete.then_some(" (incomplete)"));
    packets.declare(|descriptor| {
        descriptor.nested(track::PROCESS, |process| {
            process.number(track::PID, info.pid).text(track::PROCESS_NAME, &name);
            info.command.iter().for_each(|word| _ = process.text(track::COMMAND, word));
        });
    })
}

impl Track {
    pub(super) fn declare(&self, process: &Process, packets: &mut Packets) -> io::Result<Drawing> {
        let name = self.name(process);
        let uuid = packets.declare(|descriptor| {
            descriptor.text(track::NAME, &name);
            match *self {
                Self::Thread(tid) => {
                    descriptor.nested(track::THREAD, |thread| {
                        thread.number(track::PID, process.pid).number(track::TID, tid);
                        thread.text(track::THREAD_NAME, &name);
                    });
                }
                Self::Gauge(_) | Self::Total(_) => _ = descriptor.nested(track::COUNTER, |_| ()),
                _ => {}
            }
        })?;
        Ok(match self {
            Self::Gauge(_) => Drawing::Counter { uuid, total: None },
            Self::Total(_) => Drawing::Counter { uuid, total: Some(0.0) },
            Self::Thread(_) | Self::Started(_) => Drawing::Slices(Lanes::new(uuid, name, true)),
            _ => Drawing::Slices(Lanes::new(uuid, name, false)),
        })
    }

    fn name(&self, process: &Process) -> String {
        match self {
            Self::Thread(tid) => {
                let given = process.threads.get(tid).and_then(|thread| thread.name.clone());
                let others = process.threads.range(..=tid).filter(|(id, _)| **id != process.pid);
                given.unwrap_or_else(|| {
                    let number = if *tid == process.pid { 0 } else { others.count() };
                    format!("THREAD {number} ({tid})")
                })
            }
            Self::Started(tid) => format!("RANGES of {}", Self::Thread(*tid).name(process)),
            Self::Stream(stream) => match process.stream_names.get(stream) {
                Some(given) => format!("STREAM [{stream}] {given}"),
                None => format!("STREAM [{stream}]"),
            },
            Self::Queue { agent, queue } => format!("COMPUTE Agent [{agent}] QUEUE [{queue}]"),
            Self::CopiesTo(agent) => format!("COPY to Agent [{agent}]"),
            Self::Gauge(name) | Self::Total(name) => name.clone(),
        }
    }
}

impl Drawing {
    /// A slice's record holds the fields of its `TrackEvent`, and a counter's an `f64`.
    pub(super) fn draw(
        &mut self,
        span: [u64; 2],
        record: &[u8],
        packets: &mut Packets,
    ) -> io::Result<()> {
        match self {
            Self::Slices(lanes) => lanes.place(span, record, packets),
            Self::Counter { uuid, total } => {
                let mut value = f64::from_le_bytes(record.try_into().map_err(io::Error::other)?);
                if let Some(total) = total {
                    *total += value;
                    value = *total;
                }
                let mut fields = Message::default();
                fields.fixed(event::COUNTER_VALUE, value.to_bits());
                packets.event(span[0], Type::Counter, *uuid, &fields.0)
            }
        }
    }

    pub(super) fn finish(self, packets: &mut Packets) -> io::Result<()> {
        match self {
            Self::Slices(mut lanes) => lanes.close_until(u64::MAX, packets),
            Self::Counter { .. } => Ok(()),
        }
    }
}
