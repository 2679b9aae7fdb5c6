//! What an instruction's text says about its timing, for CDNA and RDNA in LLVM's syntax.

mod class;
mod registers;
#[cfg(test)]
mod tests;
mod waits;

pub use self::class::Class;
pub use self::registers::{File, Registers};
pub use self::waits::Waits;

/// One instruction. Any text gives one: what is not understood has [`Class::Unknown`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Instruction {
    /// In lower case, without an encoding's suffix such as `_e32`.
    pub mnemonic: String,
    /// The unit that runs it.
    pub class: Class,
    /// The registers that it reads: those that it names, and `vcc` and `scc`. Never `exec` unnamed.
    pub reads: Vec<Registers>,
    /// The registers that it writes, `vcc`, `scc` and `exec` among them.
    pub writes: Vec<Registers>,
    /// The bytes of one access by one lane to the LDS or to memory; otherwise 0.
    pub access_bytes: u32,
    /// In bytes, one for each access to the LDS or to memory: `ds_read2` and its kin have two.
    pub offsets: Vec<i64>,
    /// What it waits for.
    pub waits: Waits,
    /// The first operand if it is a number, as in `s_nop 3`.
    pub immediate: Option<i64>,
    /// What follows the mnemonic, in lower case.
    pub operands: String,
}

impl Instruction {
    /// Reads one line, which may end in a comment.
    pub fn parse(text: &str) -> Self {
        let code = text.split(';').next().and_then(|code| code.split("//").next());
        let code = code.unwrap_or_default().trim().to_ascii_lowercase();
        let mut halves = code.split("::").map(Self::parse_one);
        let mut instruction = halves.next().unwrap_or_default();
        for other in halves {
            instruction.reads.extend(other.reads);
            instruction.writes.extend(other.writes);
        }
        instruction
    }

    fn parse_one(code: &str) -> Self {
        let code = code.trim();
        let (name, operands) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
        let mnemonic = ["_dpp", "_sdwa", "_e32", "_e64"]
            .iter()
            .fold(name, |name, suffix| name.strip_suffix(suffix).unwrap_or(name));
        let operands = operands.trim();
        let class = Class::of(mnemonic);
        let (reads, writes) = registers::used(mnemonic, class, operands);
        let mut instruction = Self {
            mnemonic: mnemonic.to_owned(),
            class,
            reads,
            writes,
            waits: Waits::parse(mnemonic, operands),
            immediate: operands.split([',', ' ']).next().and_then(number),
            operands: operands.to_owned(),
            ..Self::default()
        };
        if class.is_lds() || class.is_vector_memory() || class == Class::ScalarMemory {
            instruction.access_bytes = access_bytes(mnemonic);
            instruction.offsets = instruction.access_offsets();
        }
        instruction
    }

    /// The dwords that one lane moves in all its accesses. A byte takes a whole one.
    pub fn dwords(&self) -> u32 {
        self.access_bytes.div_ceil(4) * self.offsets.len() as u32
    }

    /// The number of a modifier such as `offset:16` or `cbsz:4`.
    pub fn modifier(&self, name: &str) -> Option<i64> {
        self.words().find_map(|word| number(word.strip_prefix(name)?.strip_prefix(':')?))
    }

    /// Whether it has a bare modifier such as `lds` or `glc`.
    pub fn has_flag(&self, name: &str) -> bool {
        self.words().any(|word| word == name)
    }

    /// A matrix instruction's M, N and K.
    pub fn matrix_shape(&self) -> Option<[u32; 3]> {
        self.mnemonic.split('_').find_map(|part| {
            let mut sizes = part.splitn(3, 'x').map(leading_number);
            Some([sizes.next()??, sizes.next()??, sizes.next()??])
        })
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.operands.split([',', ' ', '\t'])
    }

    fn access_offsets(&self) -> Vec<i64> {
        let name = &self.mnemonic;
        let paired = ["read2", "write2", "wrxchg2", "_2addr"].iter().any(|it| name.contains(it));
        if !paired {
            return vec![self.modifier("offset").unwrap_or(0)];
        }
        let step = i64::from(self.access_bytes)
            * if name.contains("st64") || name.contains("stride64") { 64 } else { 1 };
        ["offset0", "offset1"].map(|it| self.modifier(it).unwrap_or(0).saturating_mul(step)).into()
    }
}

/// The first part of the name that gives a size decides: `ds_read_b64_tr_b16` moves 8 bytes.
fn access_bytes(mnemonic: &str) -> u32 {
    let size = |part: &str| match part {
        "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => Some(1),
        "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => Some(2),
        "dword" | "x" | "b32" => Some(4),
        "dwordx2" | "x2" | "xy" | "b64" | "u64" | "i64" | "f64" => Some(8),
        "dwordx3" | "xyz" | "b96" => Some(12),
        "dwordx4" | "xyzw" | "b128" => Some(16),
        "dwordx8" | "b256" => Some(32),
        "dwordx16" | "b512" => Some(64),
        _ => None,
    };
    mnemonic.split('_').find_map(size).unwrap_or(4)
}

fn number(text: &str) -> Option<i64> {
    match text.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => text.parse().ok(),
    }
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}
