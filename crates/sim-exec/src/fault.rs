//! Why a dispatch cannot go on, and where it stopped.

use std::fmt;

/// What went wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The bytes are no instruction of this architecture.
    #[error("unknown instruction")]
    UnknownInstruction,
    /// A valid instruction, or a form of one, that the interpreter lacks.
    #[error("instruction not implemented by the software GPU")]
    Unimplemented,
    /// An access to, or a jump into, memory that is not mapped.
    #[error("access to unmapped address {address:#x}")]
    WildAddress {
        /// The first byte that is not mapped.
        address: u64,
    },
    /// An atomic operation on an address that is no multiple of its size.
    #[error("atomic operation on misaligned address {address:#x}")]
    MisalignedAtomic {
        /// The address operated on.
        address: u64,
    },
    /// An access beyond the work-item's private memory, which holds its stack.
    #[error("access at offset {offset} overruns the work-item's {size} bytes of scratch memory")]
    ScratchOverrun {
        /// Where the access starts.
        offset: u64,
        /// The bytes that each work-item has.
        size: u32,
    },
    /// An access beyond the work-group's shared memory.
    #[error("access at offset {offset} overruns the work-group's {size} bytes of LDS")]
    LdsOverrun {
        /// Where the access starts.
        offset: u64,
        /// The bytes that the work-group has.
        size: u32,
    },
    /// The kernel ran `s_trap`; 2 is a failed `assert` or `abort`.
    #[error("trap {code}")]
    Trap {
        /// The instruction's operand.
        code: u8,
    },
    /// The packet asks for something that no GPU can run.
    #[error("invalid dispatch: {0}")]
    InvalidDispatch(&'static str),
}

/// Where a kernel was when it faulted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// The instruction in assembly syntax, or its bytes where it cannot be decoded.
    pub instruction: String,
    /// The instruction's GPU address.
    pub pc: u64,
    /// The work-group's id in x, y and z.
    pub work_group: [u32; 3],
    /// The wave's number within its work-group.
    pub wave: u32,
    /// The lane at fault; none where the whole wave is.
    pub lane: Option<u32>,
}

/// The end of a dispatch that cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What went wrong.
    pub cause: Cause,
    /// None where the dispatch failed before its first instruction.
    pub site: Option<Site>,
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { cause, site: None }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.cause)?;
        let Some(Site { instruction, pc, work_group: [x, y, z], wave, lane }) = &self.site else {
            return Ok(());
        };
        write!(f, ": `{instruction}` at {pc:#x}, work-group ({x}, {y}, {z}), wave {wave}")?;
        lane.map_or(Ok(()), |lane| write!(f, ", lane {lane}"))
    }
}

impl std::error::Error for Fault {}
