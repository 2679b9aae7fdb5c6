//! Decodes AMD GPU machine code, prints it in LLVM's syntax, and reads kernel descriptors.

mod arch;
mod decode;
mod descriptor;
mod instruction;
mod opcode;
mod operand;
mod print;
mod table;

pub use arch::{Arch, UnknownArch};
pub use decode::{DecodeError, decode};
pub use descriptor::{KernelDescriptor, UserSgpr};
pub use instruction::{
    CachePolicy, Detail, Dpp, DppControl, Encoding, Instruction, Matrix, Memory, Modifiers,
    OutputScale, Sdwa, Select, Unused,
};
pub use opcode::Opcode;
pub use operand::{InlineFloat, Location, Operand, Special, Type};
