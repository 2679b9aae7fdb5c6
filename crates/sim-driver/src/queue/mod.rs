//! Queues: rings of packets in GPU memory, which the runtime fills and an [`Engine`] works off.

mod aql;
mod counting;
mod engine;
mod notice;
mod sdma;
mod signal;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rocspec_sim_exec::{Executor, Fault};

pub use engine::{Engine, HaltHandler, QueueError};

use self::aql::AqlQueue;
use self::sdma::SdmaQueue;
use crate::events::Events;
use crate::memory::{BadAccess, Pinned};

/// Why a GPU cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error("kernel `{kernel}` stopped: {fault}{}", in_code_object(*.code_address))]
    Kernel {
        kernel: String,
        fault: Box<Fault>,
        /// The instruction's address as a disassembly of the code object shows it.
        code_address: Option<u64>,
    },
    #[error("{queue} queue stopped: {cause}")]
    Queue { queue: &'static str, cause: PacketError },
}

fn in_code_object(address: Option<u64>) -> String {
    address.map_or_else(String::new, |address| format!(" (at {address:#x} in its code object)"))
}

/// What is wrong with a packet.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PacketError {
    #[error(transparent)]
    Access(#[from] BadAccess),
    #[error("{what} {code:#x} is not supported")]
    Unsupported { what: &'static str, code: u32 },
}

/// What is wrong with a new queue.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RingError {
    #[error("a ring of {0} bytes is no power of two of at least 64")]
    Size(u64),
    #[error(transparent)]
    Access(#[from] BadAccess),
}

/// The format of a queue's packets.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    /// Kernels and barriers.
    Aql,
    /// Copies.
    Sdma,
}

/// Where a queue is in GPU memory.
#[derive(Clone, Copy, Debug)]
pub struct Ring {
    pub base: u64,
    pub bytes: u64,
    /// The address of the count of what the GPU has consumed.
    pub read_pointer: u64,
    /// The address of the count of what the runtime has submitted.
    pub write_pointer: u64,
}

impl Ring {
    fn check(&self, memory: &Pinned) -> Result<(), RingError> {
        if !self.bytes.is_power_of_two() || self.bytes < 64 {
            return Err(RingError::Size(self.bytes));
        }
        memory.check(self.base, self.bytes)?;
        self.next(memory)?;
        Ok(())
    }

    /// The read pointer, if the write pointer is ahead of it.
    fn next(&self, memory: &Pinned) -> Result<Option<u64>, BadAccess> {
        let read = memory.u64_at(self.read_pointer)?.load(Ordering::Relaxed);
        let write = memory.u64_at(self.write_pointer)?.load(Ordering::Acquire);
        Ok((read < write).then_some(read))
    }

    /// The address of the byte at `position`, which counts on past the ring's end.
    fn address(&self, position: u64) -> u64 {
        self.base + position % self.bytes
    }

    fn advance_to(&self, read: u64, memory: &Pinned) -> Result<(), BadAccess> {
        memory.u64_at(self.read_pointer).map(|pointer| pointer.store(read, Ordering::Release))
    }
}

/// The parts of a GPU that packets act on.
struct Units<'a> {
    memory: &'a Pinned<'a>,
    events: &'a Arc<Events>,
    executor: &'a Executor,
    /// The folder in which long kernels are named.
    notices: Option<&'a Path>,
}

/// What came of one step of a queue. No step blocks: a packet that must wait is left in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    /// The queue is empty, or its first packet waits.
    Idle,
    /// A packet is done.
    Retired,
    /// A kernel ran for a slice, and has more to do.
    Busy,
}

enum Queue {
    Aql(AqlQueue),
    Sdma(SdmaQueue),
}

impl Queue {
    fn new(format: Format, ring: Ring) -> Self {
        match format {
            Format::Aql => Self::Aql(AqlQueue::new(ring)),
            Format::Sdma => Self::Sdma(SdmaQueue { ring }),
        }
    }

    fn step(&mut self, units: &Units) -> Result<Step, Halt> {
        match self {
            Self::Aql(queue) => queue.step(units),
            Self::Sdma(queue) => {
                queue.step(units).map_err(|cause| Halt::Queue { queue: "a copy", cause })
            }
        }
    }

    fn ring(&self) -> &Ring {
        match self {
            Self::Aql(queue) => &queue.ring,
            Self::Sdma(queue) => &queue.ring,
        }
    }

    /// The name of the kernel in flight.
    fn running_kernel(&self, memory: &Pinned) -> Option<String> {
        match self {
            Self::Aql(queue) => queue.running_kernel(memory),
            Self::Sdma(_) => None,
        }
    }
}
