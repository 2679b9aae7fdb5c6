//! What a model must beat: a constant, and rules that look at one instruction alone.

use crate::text::{Class, Instruction};

/// Architectures that count cycles alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// gfx9, where a wave issues at most every fourth cycle.
    Cdna,
    /// gfx11 and gfx12.
    Rdna,
}

impl Family {
    /// The commonest latency.
    pub fn constant(self) -> u64 {
        match self {
            Self::Cdna => 4,
            Self::Rdna => 1,
        }
    }

    /// The commonest latency of the instruction's kind in the reference captures.
    pub fn rule(self, instruction: &Instruction) -> u64 {
        let is = |names: &[&str]| names.iter().any(|name| instruction.mnemonic.starts_with(name));
        let count = instruction.immediate.and_then(|it| u16::try_from(it).ok()).unwrap_or(0);
        match (self, instruction.class) {
            (Self::Cdna, Class::Nop) if is(&["s_nop"]) => 4 * (u64::from(count) + 1),
            (Self::Cdna, Class::Transcendental | Class::Permute) => 8,
            (Self::Cdna, _) if is(&["v_mfma_scale", "ds_bpermute", "ds_permute"]) => 8,
            (Self::Cdna, Class::LdsWrite) => 4 + 4 * u64::from(instruction.dwords()),
            (Self::Rdna, Class::Matrix) if instruction.mnemonic.ends_with("iu8") => 8,
            (Self::Rdna, Class::Matrix) => 16,
            (Self::Rdna, Class::Transcendental) if !is(&["v_s_"]) => 4,
            (Self::Rdna, _) if is(&["v_mad_u64", "v_mad_co_u64"]) => 4,
            (Self::Rdna, _) if is(&["global_load", "global_store", "ds_store"]) => 2,
            (Self::Rdna, _) if is(&["v_lshlrev_b64", "s_mul_i32", "s_clause"]) => 2,
            _ => self.constant(),
        }
    }
}
