//! MFMA: `D = A * B + C` on square tiles that are spread over the lanes. EXEC plays no part.

use rocspec_isa::{Detail, Instruction, Matrix, Operand, Type};

use super::dataflow::Value;
use super::number::{bf16_to_f32, f16_to_f32};
use crate::step::{Emitter, Lowered, Unimplemented};
use crate::wave::{LANES, Register, Wave};

/// The most elements that a lane holds of A or of B.
const MAX_ITEMS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    I8,
    F16,
    Bf16,
    I32,
    F32,
    F64,
}

impl Element {
    /// Element `item` of those that a lane holds from `first` on. An f64 holds each type exactly.
    fn read(self, wave: &Wave, first: Register, lane: usize, item: usize) -> f64 {
        let dword = |index: usize| wave.row(first.plus(index))[lane];
        let half = || (dword(item / 2) >> (item % 2 * 16)) as u16;
        match self {
            Element::I8 => ((dword(item / 4) >> (item % 4 * 8)) as i8).into(),
            Element::F16 => f16_to_f32(half()).into(),
            Element::Bf16 => bf16_to_f32(half()).into(),
            Element::I32 => (dword(item) as i32).into(),
            Element::F32 => f32::from_bits(dword(item)).into(),
            Element::F64 => {
                f64::from_bits(u64::from(dword(2 * item + 1)) << 32 | u64::from(dword(2 * item)))
            }
        }
    }
}

/// `blocks` independent products of a `size` x `depth` and a `depth` x `size` matrix.
#[derive(Clone, Copy)]
struct Tiles {
    size: usize,
    depth: usize,
    blocks: usize,
    input: Element,
    output: Element,
}

impl Tiles {
    /// From a mnemonic such as `v_mfma_f32_16x16x4_4b_f16`, or gfx90a's `v_mfma_f32_16x16x4f16`.
    fn of(mnemonic: &str, dst: Operand) -> Option<Self> {
        let (_, shape) = mnemonic.strip_prefix("v_mfma_")?.split_once('_')?;
        let mut factors = shape.splitn(3, 'x');
        let (size, rest): (usize, _) = (factors.next()?.parse().ok()?, factors.nth(1)?);
        let (depth, suffix) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let input = match suffix.trim_end_matches("_1k").rsplit('_').next()? {
            "i8" => Element::I8,
            "f16" => Element::F16,
            "bf16" => Element::Bf16,
            "f32" => Element::F32,
            "f64" => Element::F64,
            _ => return None,
        };
        let (output, results) = match dst.ty {
            Type::F64 => (Element::F64, dst.dwords / 2),
            Type::F32 => (Element::F32, dst.dwords),
            _ => (Element::I32, dst.dwords),
        };
        let blocks = usize::from(results) * LANES / (size * size);
        Some(Tiles { size, depth: depth.parse().ok()?, blocks, input, output })
    }

    /// How many elements of A, and of B, each lane holds.
    fn items(self) -> usize {
        self.size * self.depth * self.blocks / LANES
    }

    /// The first lane that holds a row of A or a column of B. Later parts of it follow at a
    /// distance of `size * blocks` lanes.
    fn input_lane(self, block: usize, line: usize) -> usize {
        block * self.size + line
    }

    /// The lane that holds an element of C and D, and its number among that lane's.
    fn output_place(self, block: usize, row: usize, column: usize) -> (usize, usize) {
        // A lane holds four 32-bit results of neighbouring rows, or one f64.
        let height = if self.output == Element::F64 { 1 } else { 4 };
        let strip = match (self.output, self.size) {
            (Element::F64, 4) => row * self.blocks + block,
            _ => (block * self.size + row) / height,
        };
        let at = strip * self.size + column;
        (at % LANES, at / LANES * height + row % height)
    }

    fn accumulate(self, a: f64, b: f64, sum: f64) -> f64 {
        match self.input {
            Element::F64 => a.mul_add(b, sum),
            Element::F32 => (a as f32).mul_add(b as f32, sum as f32).into(),
            _ => a * b + sum,
        }
    }
}

/// The lane whose part of B `lane` uses.
fn b_lane(pattern: u8, lane: usize) -> usize {
    match pattern {
        0 => lane,
        1 => lane % 32,
        2 => lane % 32 + 32,
        3 => (lane + 16) % LANES,
        _ => lane % 16 + 16 * usize::from(pattern - 4),
    }
}

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let (Some(dst), Some(addend), Detail::Matrix(Matrix { cbsz, abid, blgp })) =
        (instruction.dst, instruction.src[2], instruction.detail)
    else {
        return Err(Unimplemented);
    };
    let tiles = Tiles::of(instruction.opcode.mnemonic(), dst).ok_or(Unimplemented)?;
    let sharing = 1usize << cbsz;
    if sharing > tiles.blocks {
        return Err(Unimplemented);
    }
    let (a, b) = (emitter.register(instruction.src[0])?, emitter.register(instruction.src[1])?);
    let d = emitter.register(Some(dst))?;
    // A constant C is one element, which stands for all of them.
    let (c, c_stride) = match emitter.register(Some(addend)) {
        Ok(c) => (c, 1),
        Err(Unimplemented) => {
            let (bits, c) = (addend.constant().ok_or(Unimplemented)?, emitter.temporaries(2));
            for dword in 0..2 {
                let value = Value::Constant((bits >> (32 * dword)) as u32);
                emitter.copy(value, c.plus(dword), crate::scalar::Scalar::ALL_LANES);
            }
            (c, 0)
        }
    };
    let signs = [0, 1, 2].map(|n| if instruction.modifiers.neg >> n & 1 != 0 { -1.0 } else { 1.0 });

    emitter.effect(move |wave, _| {
        let (mut of_a, mut of_b) = ([[0.0; MAX_ITEMS]; LANES], [[0.0; MAX_ITEMS]; LANES]);
        for (lane, item) in
            (0..LANES).flat_map(|lane| (0..tiles.items()).map(move |item| (lane, item)))
        {
            of_a[lane][item] = signs[0] * tiles.input.read(wave, a, lane, item);
            of_b[lane][item] = signs[1] * tiles.input.read(wave, b, b_lane(blgp, lane), item);
        }
        // C and D may overlap in any way, so nothing is written until all is read.
        let mut results = Vec::with_capacity(tiles.blocks * tiles.size * tiles.size);
        for block in 0..tiles.blocks {
            let a_block = block / sharing * sharing + usize::from(abid) % sharing;
            for (row, column) in
                (0..tiles.size).flat_map(|row| (0..tiles.size).map(move |n| (row, n)))
            {
                let (lane, item) = tiles.output_place(block, row, column);
                let mut sum = signs[2] * tiles.output.read(wave, c, lane, item * c_stride);
                for part in (0..LANES).step_by(tiles.size * tiles.blocks) {
                    let left = &of_a[part + tiles.input_lane(a_block, row)][..tiles.items()];
                    let right = &of_b[part + tiles.input_lane(block, column)];
                    sum = left
                        .iter()
                        .zip(right)
                        .fold(sum, |sum, (&a, &b)| tiles.accumulate(a, b, sum));
                }
                results.push((lane, item, sum));
            }
        }
        for (lane, item, sum) in results {
            match tiles.output {
                Element::F64 => {
                    wave.row_mut(d.plus(2 * item))[lane] = sum.to_bits() as u32;
                    wave.row_mut(d.plus(2 * item + 1))[lane] = (sum.to_bits() >> 32) as u32;
                }
                Element::F32 => wave.row_mut(d.plus(item))[lane] = (sum as f32).to_bits(),
                _ => wave.row_mut(d.plus(item))[lane] = sum as i64 as u32,
            }
        }
    });
    Ok(())
}
