//! What a memory instruction does at its address. Every architecture's mnemonics are made of the
//! same few kinds of word, such as a verb and a width, which is how they are told apart here.

use rocspec_isa::{Instruction, Select};

use super::atomic::{Update, update_of};
use crate::scalar::Scalar;
use crate::step::{Emitter, Lowered};
use crate::vector::{Value, extract, identity, insert, kernel};
use crate::wave::Register;

#[derive(Clone, Copy)]
pub enum Action {
    Load(Width),
    Store(Width),
    Atomic { update: Update, dwords: usize },
}

/// A mnemonic, taken apart.
#[derive(Clone, Copy)]
pub struct Operation {
    pub action: Action,
    /// The action is done at two addresses, whose offsets count in this many bytes.
    pub pair_stride: Option<u32>,
    /// The address has four times the lane's number in place of a register.
    pub adds_lane: bool,
    /// The data goes through a buffer's format.
    pub is_typed: bool,
}

impl Operation {
    pub fn of(mnemonic: &str) -> Option<Self> {
        // The first word names the encoding, and these say nothing that the operands do not.
        let is_telling =
            |word: &&str| !matches!(*word, "atomic" | "rtn" | "num" | "lds" | "buffer");
        let words = mnemonic.split('_').skip(1).flat_map(in_rdna_words).filter(is_telling);
        let mut words: Vec<&str> = words.collect();
        let mut take = |word: &str| {
            words.iter().position(|found| *found == word).map(|at| words.remove(at)).is_some()
        };
        let [is_pair, is_far, adds_lane, is_typed, is_d16, is_high] =
            ["2addr", "stride64", "addtid", "format", "d16", "hi"].map(&mut take);
        let half = is_d16.then_some(u8::from(is_high));
        let action = match words[..] {
            _ if is_typed && is_d16 => return None,
            ["load", size] => Action::Load(Width::of(size, half)?),
            ["store", size] => Action::Store(Width::of(size, half)?),
            [name] => Action::Atomic { update: update_of(name, "")?, dwords: 1 },
            [ref name @ .., ty] => Action::Atomic {
                update: update_of(&name.join("_"), ty)?,
                dwords: if ty == "x2" || ty.ends_with("64") { 2 } else { 1 },
            },
            [] => return None,
        };
        let pair_stride = is_pair.then_some(action.bytes() as u32 * if is_far { 64 } else { 1 });
        Some(Operation { action, pair_stride, adds_lane, is_typed })
    }
}

fn in_rdna_words(word: &str) -> Vec<&str> {
    let (verb, pair): (_, &[_]) = match word.split_once('2') {
        Some((verb @ ("read" | "write" | "wrxchg"), "")) => (verb, &["2addr"]),
        Some((verb @ ("read" | "write" | "wrxchg"), "st64")) => (verb, &["2addr", "stride64"]),
        _ => (word, &[]),
    };
    let verb = match verb {
        "read" => "load",
        "write" => "store",
        "wrxchg" => "storexchg",
        other => other,
    };
    [&[verb], pair].concat()
}

impl Action {
    /// How much each lane touches.
    pub fn bytes(self) -> usize {
        match self {
            Action::Load(width) | Action::Store(width) => width.bytes,
            Action::Atomic { dwords, .. } => 4 * dwords,
        }
    }
}

/// How much each lane moves, and how that sits in its register.
#[derive(Clone, Copy)]
pub struct Width {
    pub bytes: usize,
    pub is_signed: bool,
    /// The one half of the register that a `d16` form uses.
    half: Option<u8>,
}

impl Width {
    fn of(size: &str, half: Option<u8>) -> Option<Self> {
        let bytes = match size {
            "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => 1,
            "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => 2,
            "dword" | "b32" | "x" => 4,
            "dwordx2" | "b64" | "xy" => 8,
            "dwordx3" | "b96" | "xyz" => 12,
            "dwordx4" | "b128" | "xyzw" => 16,
            "dwordx8" | "b256" => 32,
            "dwordx16" | "b512" => 64,
            _ => return None,
        };
        Some(Width { bytes, is_signed: matches!(size, "sbyte" | "sshort" | "i8" | "i16"), half })
    }

    /// Whether the loaded bytes, extended with zeros, are the register's new value.
    pub fn is_plain(self) -> bool {
        !self.is_signed && self.half.is_none()
    }

    /// Moves a dword, extended with zeros from what was loaded, into the active lanes of `dst`.
    pub fn widen(self, emitter: &mut Emitter, loaded: Register, dst: Register) {
        let extend = match (self.is_signed, self.bytes) {
            (true, 1) => kernel(|byte: u32| i32::from(byte as i8)),
            (true, _) => kernel(|half: i16| i32::from(half)),
            (false, _) => identity(),
        };
        let mut result = emitter.pending(extend, &[Value::Register(loaded)]);
        if let Some(half) = self.half {
            result = insert(emitter, result, Select::Word(half), Value::Register(dst));
        }
        emitter.write(result, dst, Scalar::EXEC);
    }

    /// The register whose low bytes a store takes.
    pub fn stored(self, emitter: &mut Emitter, instruction: &Instruction) -> Lowered<Register> {
        let data = Value::Register(emitter.register(instruction.src[0])?);
        let data = extract(emitter, data, self.half.map_or(Select::Dword, Select::Word), false);
        Ok(emitter.in_register(data))
    }
}
