//! The opcodes of all architectures as one enum, generated from `tables/`.

use std::fmt;

macro_rules! opcodes {
    ($($variant:ident = $mnemonic:literal)*) => {
        /// What an instruction does, whatever its encoding: the mnemonic in camel case, without
        /// `_e32`, `_e64`, `_dpp` or `_sdwa`. An underscore between two digits stays, as in
        /// `VMfmaF32_16x16x4F32`.
        ///
        /// An instruction that was only renamed keeps its first name: RDNA's `global_load_b32` is
        /// `GlobalLoadDword`. [`Instruction::mnemonic`](crate::Instruction::mnemonic) has the other.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u16)]
        pub enum Opcode {
            $(#[doc = concat!("`", $mnemonic, "`")] $variant,)*
        }

        impl Opcode {
            /// Every opcode, in the order of their mnemonics.
            pub const ALL: &[Opcode] = &[$(Opcode::$variant),*];

            /// The name in assembly, without the suffix of an encoding.
            pub const fn mnemonic(self) -> &'static str {
                const MNEMONICS: &[&str] = &[$($mnemonic),*];
                MNEMONICS[self as usize]
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.mnemonic())
    }
}
