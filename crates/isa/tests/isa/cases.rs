//! Variations of the sweep's instructions: random bits, constants, and immediates that have names.

use std::collections::BTreeSet;

use fastrand::Rng;
use rocspec_isa::{Arch, Detail, Encoding, Instruction, Opcode, decode_for_wave};

use crate::layouts::every_opcode;
use crate::llvm::{Target, Words};

/// An opcode in one of its encodings, with one kind of first source.
pub struct Form {
    words: Words,
    decoded: Instruction,
}

pub fn every_form(Target(arch, wave_size): Target) -> Vec<Form> {
    let mut seen = BTreeSet::new();
    // Backwards, to prefer the cases with the most vector registers.
    (every_opcode(arch).into_iter().rev())
        .filter_map(|words| {
            Some(Form { words, decoded: decode_for_wave(arch, wave_size, &words).ok()? })
        })
        .filter(|&Form { words: [first, second, _], decoded }| {
            let is_long = matches!(decoded.encoding, Encoding::Vop3 | Encoding::Vop3p);
            seen.insert((first, if is_long { second & 0x1ff } else { second }))
        })
        .collect()
}

/// Any bits at all. Most encodings reserve some, so the later words have few set.
pub fn noise(rng: &mut Rng) -> Words {
    [0, 1, 2].map(|word| (0..rng.u32(0..=3 * word)).fold(rng.u32(..), |bits, _| bits & rng.u32(..)))
}

impl Form {
    /// Copies with up to four runs of bits replaced, below those that choose the encoding.
    pub fn mutations(&self, rng: &mut Rng) -> Vec<Words> {
        // VOP3P has few opcodes, and hardly two that take the same modifiers.
        let count = if self.decoded.encoding == Encoding::Vop3p { 24 } else { 4 };
        let bits = 8 * u32::from(self.decoded.size);
        let mutation = |_| {
            let mut flips = 0;
            for _ in 0..rng.u32(1..=4) {
                let run = ((1 << rng.u32(1..=9)) - 1) << rng.u32(0..bits);
                flips ^= rng.u128(..) & run & !0xfc00_0000;
            }
            [0, 1, 2].map(|word| self.words[word] ^ (flips >> (32 * word)) as u32)
        };
        (0..count).map(mutation).collect()
    }

    /// Copies with a constant as a source, since its spelling depends on the operand's type.
    pub fn with_constants(&self) -> Vec<Words> {
        use Encoding::*;
        const INVERSE_TWO_PI: u32 = 248;
        const LITERAL: u32 = 255;
        const LITERALS: [u32; 8] =
            [64, 0xfff0, 0x3c00, 0x3f80, 0x1234_3c00, 0x3f80_0000, 0x3ff0_0000, u32::MAX];
        let Form { words: [first, second, _], decoded } = *self;
        if matches!(decoded.detail, Detail::Dpp(_) | Detail::Sdwa(_)) {
            return Vec::new();
        }
        let mut cases = Vec::new();
        for (code, bits) in
            LITERALS.map(|bits| (LITERAL, bits)).into_iter().chain([(INVERSE_TWO_PI, 0)])
        {
            let with = |word: u32, at: u32| word & !(0x1ff << at) | code << at;
            match decoded.encoding {
                Sop1 | Sop2 | Sopc => cases.push([first & !0xff | code, bits, 0]),
                Sopk if decoded.size == 8 => cases.push([first, bits, 0]),
                Vop1 | Vop2 | Vopc => cases.push([with(first, 0), bits, 0]),
                Vop3 | Vop3p => {
                    let sources = 0..decoded.sources().count().min(3) as u32;
                    cases.extend(sources.map(|n| [first, with(second, 9 * n), bits]));
                }
                Vopd => cases.push([with(first, 0), with(second, 0), bits]),
                _ => {}
            }
        }
        cases
    }

    /// Copies with each value of a field that is printed by name. Of 16 bits, only each `step`th.
    pub fn with_named_immediates(&self, step: usize) -> Vec<Words> {
        use Opcode::*;
        let Form { words: [first, second, third], decoded } = *self;
        let with = |mask: u32, value: u32| [first & !mask | value & mask, second, third];
        match (decoded.opcode, decoded.arch) {
            (SGetregB32, _) => (0..64).map(|id| with(0xffff, 0xf800 | id)).collect(),
            (SSendmsgRtnB32 | SBarrierSignal | SBarrierInit, _) => {
                (0..256).map(|id| with(0xff, id)).collect()
            }
            (SSendmsg | SDelayAlu | SWaitcnt | SWaitcntDepctr | SVersion | DsSwizzleB32, _) => {
                let values = (0..0x1_0000).step_by(step).chain(0..256).chain([0xff9f, 0x6006]);
                values.map(|bits| with(0xffff, bits)).collect()
            }
            (TbufferLoadFormatX, Arch::Gfx1201) => (0..128)
                .map(|format| [first, second & !(0x7f << 23) | format << 23, third])
                .collect(),
            (TbufferLoadFormatX, _) => {
                (0..128).map(|format| with(0x7f << 19, format << 19)).collect()
            }
            _ => Vec::new(),
        }
    }
}
