//! What can go wrong on a device.

/// The result of a call that reaches the device.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A library is missing, too old or incomplete.
    #[error("{0}")]
    Load(String),
    /// The platform refused a call.
    #[error("{call} failed: {cause} (error {code})")]
    Call {
        /// The function's name in C.
        call: &'static str,
        /// The platform's number for the cause.
        code: i32,
        /// The platform's words for it.
        cause: String,
    },
    /// The source has errors.
    #[error("{call} failed:\n{log}")]
    Compile {
        /// The function's name in C.
        call: &'static str,
        /// What the compiler said.
        log: String,
    },
    /// The installed hipRTC is older than the device.
    #[error("this hipRTC cannot compile for {0}: install a ROCm that supports the card")]
    UnknownArch(String),
    /// A module lacks the kernel.
    #[error("the module has no kernel `{0}`: is it declared `extern \"C\" __global__`?")]
    NoKernel(String),
    /// Source text cannot be handed to C.
    #[error("the kernel's source holds a NUL byte, at offset {0}")]
    Nul(usize),
    /// A call would reach past the end of a buffer.
    #[error("{call} needs {needed} bytes, but the buffer has {bytes}")]
    OutOfBounds {
        /// What was asked for.
        call: &'static str,
        /// How far it would reach.
        needed: usize,
        /// The buffer's size.
        bytes: usize,
    },
    /// The arguments make no sense together.
    #[error("{call}: {cause}")]
    Invalid {
        /// What was asked for.
        call: &'static str,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The host has too little memory.
    #[error("cannot allocate {0} bytes of pageable host memory")]
    HostMemory(usize),
}

impl From<hip_sys::LoadError> for Error {
    fn from(error: hip_sys::LoadError) -> Self {
        Self::Load(error.to_string())
    }
}
