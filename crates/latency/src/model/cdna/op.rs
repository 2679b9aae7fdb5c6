//! An instruction reduced to what the simulation needs.

use super::timing::{SLOT, Timing};
use crate::listing::Listing;
use crate::model::lds::Service;
use crate::prediction::Hints;
use crate::text::{Class, File, Instruction, Registers};

#[derive(Debug, Clone, Copy)]
pub(super) struct Op {
    pub kind: Kind,
    /// Its cycles when nothing holds it up.
    pub issue: u64,
    /// Where its code begins and ends. Without addresses, fetching is never late but after a jump.
    pub code: Option<(u64, u64)>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    Scalar,
    Branch,
    /// `line` tells apart the lines of the scalar cache that loads touch.
    ScalarMemory {
        line: (u16, i64),
    },
    /// An `exclusive` one needs the multipliers that the matrix pipeline uses.
    Vector {
        exclusive: bool,
        writes_scalar: bool,
    },
    /// A `shared` one runs on the vector unit.
    Matrix {
        cycles: u64,
        long_operands: bool,
        shared: bool,
    },
    /// `sent` counts the dwords of data that go with each lane's address.
    Lds {
        service: Service,
        long_return: bool,
        sent: u64,
    },
    Memory {
        bytes: u64,
        sent: u64,
    },
    Wait {
        vm: Option<u32>,
        lgkm: Option<u32>,
    },
    Nop,
    Barrier,
    End,
}

impl Kind {
    /// The sequencer retires these itself, and a trace charges them with any delay before them.
    pub fn is_immediate(self) -> bool {
        matches!(self, Self::Wait { .. } | Self::Nop | Self::Barrier)
    }
}

/// `instructions` are the lines of `listing`, parsed.
pub(super) fn decode(
    listing: &Listing,
    instructions: &[Instruction],
    hints: &Hints,
    timing: &Timing,
) -> Vec<Op> {
    let op = |(position, instruction)| {
        let (kind, issue) = classify(instruction, position as u32, hints, timing);
        Op { kind, issue, code: code(listing, position) }
    };
    instructions.iter().enumerate().map(op).collect()
}

fn code(listing: &Listing, position: usize) -> Option<(u64, u64)> {
    // Far beyond any real code, and low enough that no sum overflows.
    let start = listing.lines[position].address? % (1 << 48);
    let next = listing.lines.get(position + 1).and_then(|line| line.address);
    let size = next.and_then(|next| next.checked_sub(start)).filter(|size| (4..=16).contains(size));
    Some((start, start + size.unwrap_or(4)))
}

fn classify(it: &Instruction, position: u32, hints: &Hints, timing: &Timing) -> (Kind, u64) {
    let dwords = u64::from(it.dwords());
    match it.class {
        Class::Matrix => {
            // Its scales take a slot of their own first.
            let scaled = it.mnemonic.contains("_scale_");
            (matrix(it, timing), if scaled { 2 * SLOT } else { SLOT })
        }
        class if class.is_vector_alu() => vector(it, timing),
        class if class.is_lds() => {
            let reads = class == Class::LdsRead || it.mnemonic.contains("swizzle");
            let sent = if reads { 0 } else { dwords };
            let service = timing.banks.service(it, position, 64, hints);
            let long_return = reads && (it.access_bytes > 8 || it.mnemonic.contains("_tr_"));
            (Kind::Lds { service, sent, long_return }, SLOT * (1 + sent))
        }
        class if class.is_vector_memory() => {
            let sent = if class == Class::Load { 0 } else { dwords };
            (Kind::Memory { bytes: 64 * 4 * dwords.max(1), sent }, SLOT)
        }
        Class::ScalarMemory => (Kind::ScalarMemory { line: scalar_line(it) }, SLOT),
        Class::Branch => (Kind::Branch, SLOT),
        Class::Wait => (Kind::Wait { vm: it.waits.vm, lgkm: it.waits.lgkm }, SLOT),
        Class::Nop => {
            let count = it.immediate.unwrap_or(0).unsigned_abs();
            let sleeps = it.mnemonic == "s_sleep";
            (Kind::Nop, SLOT + if sleeps { 64 * (count % 128) } else { SLOT * (count % 16) })
        }
        Class::Hint => (Kind::Nop, SLOT),
        Class::Barrier => (Kind::Barrier, SLOT),
        Class::End => (Kind::End, SLOT),
        _ => (Kind::Scalar, SLOT),
    }
}

fn vector(it: &Instruction, timing: &Timing) -> (Kind, u64) {
    let name = it.mnemonic.as_str();
    let issue = match it.class {
        Class::Transcendental if name.ends_with("f64") => timing.double_transcendental_issue,
        Class::Transcendental => timing.transcendental_issue,
        _ if name.contains("swap") => timing.swap_issue,
        Class::Vector if keeps_half_a_register(name) => timing.half_register_issue,
        _ => SLOT,
    };
    let scalar = |it: &Registers| !matches!(it.file, File::Vector | File::Accumulator);
    let kind = Kind::Vector {
        exclusive: matches!(it.class, Class::Packed | Class::Double),
        writes_scalar: it.writes.iter().any(scalar),
    };
    (kind, issue.max(SLOT))
}

/// Three operands and a 16-bit result, which is merged into what the register held.
fn keeps_half_a_register(name: &str) -> bool {
    let operation = name.split('_').nth(1).unwrap_or_default();
    let three = operation.ends_with('3') || matches!(operation, "fma" | "mad" | "div");
    three && name.ends_with("16") && !name.contains("32") && !name.contains("legacy")
}

fn matrix(it: &Instruction, timing: &Timing) -> Kind {
    let name = it.mnemonic.as_str();
    let double = name.ends_with("f64");
    let single = name.ends_with("f32") && !name.ends_with("xf32");
    let [rows, _, depth] = it.matrix_shape().unwrap_or([16; 3]);
    // Several blocks at once, each of them shallow.
    let blocks = !name.ends_with("xf32") && rows.saturating_mul(depth) <= 128;
    // Formats 0 and 1 have eight bits; the others have six or four.
    let eight_bits = |operand| it.modifier(operand).unwrap_or(0) < 2;
    let long_operands = name.contains("f8f6f4") && (eight_bits("cbsz") || eight_bits("blgp"));
    let passes = match () {
        () if double => timing.matrix_passes_double,
        () if single || blocks || long_operands => timing.matrix_passes_wide,
        () => timing.matrix_passes,
    };
    let passes = match rows {
        32 => passes * 2,
        4 if double => timing.matrix_passes_wide / 2,
        4 => passes / 4,
        _ => passes,
    };
    Kind::Matrix { cycles: passes * SLOT, long_operands, shared: double || single }
}

fn scalar_line(it: &Instruction) -> (u16, i64) {
    let offset = it.operands.rsplit(' ').next().and_then(|last| last.strip_prefix("0x"));
    let offset = offset.and_then(|hex| i64::from_str_radix(hex, 16).ok());
    (it.reads.first().map_or(0, |base| base.first), offset.unwrap_or(0) / 64)
}
