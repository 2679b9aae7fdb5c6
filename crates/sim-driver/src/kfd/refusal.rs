//! Why the driver turns a request down, and what the runtime and the user learn of it.

use crate::events::EventError;
use crate::memory::MemoryError;
use crate::queue::QueueError;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// The runtime asks in order to find out, and does without.
    #[error("the feature is not offered")]
    NotOffered,
    #[error("it is not supported")]
    Unsupported,
    #[error("{what} {code:#x} is not supported")]
    UnsupportedKind { what: &'static str, code: u32 },
    #[error("its argument has {found} bytes, and needs {needed}")]
    ShortArgument { found: usize, needed: usize },
    #[error("{0:#x} is no valid pointer")]
    BadPointer(u64),
    #[error("no GPU has the id {0:#x}")]
    UnknownGpu(u32),
    #[error(transparent)]
    Memory(#[from] MemoryError),
    #[error(transparent)]
    Event(#[from] EventError),
    #[error(transparent)]
    Queue(#[from] QueueError),
}

impl Refusal {
    pub fn errno(&self) -> i32 {
        match self {
            Self::Memory(MemoryError::Exhausted)
            | Self::Event(EventError::Exhausted)
            | Self::Queue(QueueError::Exhausted | QueueError::Thread(_)) => libc::ENOMEM,
            Self::BadPointer(_) | Self::Memory(MemoryError::BadHostMemory(_)) => libc::EFAULT,
            Self::Event(EventError::Destroyed(_)) => libc::EIO,
            _ => libc::EINVAL,
        }
    }

    /// Whether a real driver answers so in ordinary use, so that the user need not be told.
    pub fn is_routine(&self) -> bool {
        matches!(
            self,
            Self::NotOffered
                | Self::Memory(MemoryError::Exhausted | MemoryError::BadHostMemory(_))
                | Self::Event(EventError::Exhausted | EventError::Destroyed(_))
        )
    }
}
