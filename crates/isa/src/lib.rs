//! Decodes AMD GPU machine code, prints it in LLVM's syntax, and reads kernel descriptors.
//!
//! ```
//! use rocspec_isa::{Arch, Location, Opcode, decode};
//!
//! let add = decode(Arch::Gfx942, &[0x0200_02f2])?;
//! assert_eq!((add.opcode, add.size), (Opcode::VAddF32, 4));
//! assert_eq!(add.src[0].and_then(|source| source.constant()), Some(1f32.to_bits().into()));
//! assert_eq!(add.src[1].map(|source| source.location), Some(Location::Vgpr(1)));
//! assert_eq!(add.to_string(), "v_add_f32_e32 v0, 1.0, v1");
//! # Ok::<(), rocspec_isa::DecodeError>(())
//! ```
//!
//! An opcode is a line in `tables/`, and an encoding is a function in `decode`. Neither shows in an
//! [`Instruction`], so its users state each opcode's meaning once for all architectures. LLVM is
//! needed only by the tests, which compare every opcode with `llvm-mc`.

mod arch;
mod decode;
mod descriptor;
mod instruction;
mod opcode;
mod operand;
mod print;
mod table;
mod vector;

pub use arch::{Arch, UnknownArch};
pub use decode::{DecodeError, decode, decode_for_wave};
pub use descriptor::{KernelDescriptor, Registers, UserSgpr};
pub use instruction::{CachePolicy, Detail, Encoding, Instruction, Memory, Modifiers, OutputScale};
pub use opcode::Opcode;
pub use operand::{InlineFloat, Location, Operand, Special, Type};
pub use vector::{Dpp, DppControl, Dual, Matrix, Sdwa, Select, Unused};
