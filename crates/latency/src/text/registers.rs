//! The registers that an instruction reads and writes.

use super::Class;

/// A register file, or a register of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum File {
    /// `v0` and on.
    Vector,
    /// `a0` and on.
    Accumulator,
    /// `s0` and on.
    Scalar,
    /// Two halves.
    Vcc,
    /// Two halves.
    Exec,
    /// The scalar condition code.
    Scc,
    /// The memory descriptor.
    M0,
}

/// Neighbouring registers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Registers {
    /// Where they are.
    pub file: File,
    /// The number of the first.
    pub first: u16,
    /// How many.
    pub count: u16,
}

impl Registers {
    /// How many different values [`Self::slots`] can give.
    pub const SLOTS: usize = 7 * Self::PER_FILE as usize;
    const PER_FILE: u16 = 256;
    const VCC: Self = Self { file: File::Vcc, first: 0, count: 2 };
    const EXEC: Self = Self { file: File::Exec, first: 0, count: 2 };
    const SCC: Self = Self { file: File::Scc, first: 0, count: 1 };

    /// Whether the two share a register.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.slots(), other.slots());
        ours.start < theirs.end && theirs.start < ours.end
    }

    /// Their places in one table of all registers.
    pub fn slots(&self) -> std::ops::Range<usize> {
        let start = self.file as usize * usize::from(Self::PER_FILE) + usize::from(self.first);
        start..start + usize::from(self.count)
    }

    /// The registers of an operand such as `-|v3|`, `v2.l`, `sext(s1)` or `a[0:3] cbsz:4`.
    fn parse(operand: &str) -> Option<Self> {
        let mut text = operand.trim_start_matches(['-', '|', ' ', '\t']);
        for wrapper in ["neg(", "abs(", "sext("] {
            text = text.strip_prefix(wrapper).unwrap_or(text);
        }
        let end = text.find(|it: char| !it.is_ascii_alphabetic() && it != '_');
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        let half = |file, first| Some(Self { file, first, count: 1 });
        let file = match name {
            "v" => File::Vector,
            "a" | "acc" => File::Accumulator,
            "s" => File::Scalar,
            "vcc" => return Some(Self::VCC),
            "exec" => return Some(Self::EXEC),
            "scc" | "src_scc" => return Some(Self::SCC),
            "vcc_lo" | "vcc_hi" => return half(File::Vcc, u16::from(name == "vcc_hi")),
            "exec_lo" | "exec_hi" => return half(File::Exec, u16::from(name == "exec_hi")),
            "m" => return half(File::M0, 0),
            _ => return None,
        };
        let (first, last) = match rest.strip_prefix('[') {
            Some(range) => {
                let range = range.split(']').next()?;
                range.split_once(':').unwrap_or((range, range))
            }
            None => (rest, rest),
        };
        let [first, last] = [first, last].map(|it| super::leading_number(it.trim()));
        let (first, last) = (u16::try_from(first?).ok()?, u16::try_from(last?).ok()?);
        (first <= last && last < Self::PER_FILE).then(|| Self {
            file,
            first,
            count: last - first + 1,
        })
    }
}

/// What is read, and what is written.
pub(super) fn used(name: &str, class: Class, text: &str) -> (Vec<Registers>, Vec<Registers>) {
    let operands: Vec<_> = text.split(',').map(Registers::parse).collect();
    let (results, sources) = operands.split_at(result_count(name, class, text).min(operands.len()));
    let mut reads: Vec<_> = sources.iter().flatten().copied().collect();
    let mut writes: Vec<_> = results.iter().flatten().copied().collect();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    if has(&["mac_", "c_f32_", "c_i32_", "_swap_", "smfmac", "swmmac", "addk", "mulk", "bitset"])
        && !has(&["src_", "trunc_"])
    {
        reads.extend(&writes);
    }
    if has(&["saveexec", "wrexec", "v_cmpx"]) {
        writes.push(Registers::EXEC);
    }
    if has(&["saveexec", "wrexec", "cbranch_exec"]) {
        reads.push(Registers::EXEC);
    }
    if has(&["cbranch_vcc", "v_div_fmas", "v_dual_cndmask"]) {
        reads.push(Registers::VCC);
    }
    if has(&[
        "cbranch_scc",
        "s_cselect",
        "s_cmov",
        "s_addc",
        "s_subb",
        "s_add_co_ci",
        "s_sub_co_ci",
    ]) {
        reads.push(Registers::SCC);
    }
    let keeps_scc = ["mov", "s_mul", "cselect", "_get", "_set", "pack", "sext", "bfm", "brev"];
    if class == Class::Scalar && (has(&["s_cmp"]) || !has(&keeps_scc) && !has(&["_f32", "_f16"])) {
        writes.push(Registers::SCC);
    }
    (reads, writes)
}

/// How many of the first operands are results.
fn result_count(name: &str, class: Class, text: &str) -> usize {
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let flag = |flags: &[&str]| text.split([' ', ',']).any(|word| flags.contains(&word));
    let one_if = usize::from;
    match class {
        Class::Scalar => one_if(!has(&["s_cmp", "s_bitcmp", "s_set"])),
        Class::ScalarMemory => one_if(has(&["load", "time"])),
        Class::Branch => one_if(has(&["swappc", "call"])),
        Class::LdsRead | Class::LdsPermute => 1,
        Class::LdsAtomic | Class::Message => one_if(has(&["_rtn", "append", "consume"])),
        Class::Load => one_if(!has(&["_lds_"]) && !flag(&["lds"])),
        Class::Atomic => one_if(flag(&["glc", "sc0"]) || text.contains("return")),
        _ if !class.is_vector_alu() => 0,
        // Since gfx10 `v_cmpx` names no result.
        _ if has(&["v_cmpx"]) => one_if(text.split(',').count() > 2),
        _ if has(&["_co_", "div_scale", "mad_u64", "mad_i64", "_swap_"]) => 2,
        _ => 1,
    }
}
