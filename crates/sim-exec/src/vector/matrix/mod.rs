//! MFMA, WMMA and their sparse forms: `D = A * B + C` on square tiles that are spread over the
//! lanes. EXEC plays no part.

mod element;
mod layout;

use rocspec_isa::{Detail, Instruction, Location, Matrix, Modifiers, Operand, Type};

use self::element::{Element, Place};
use self::layout::Tiles;
use crate::step::{Emitter, Lowered, Unimplemented};
use crate::wave::{LANES, Register, Wave};

/// A matrix in registers.
struct Stored {
    first: Register,
    element: Element,
    /// Block by block and row by row.
    places: Vec<Place>,
    /// The factors of a lane's even and odd items.
    signs: [f64; 2],
}

impl Stored {
    fn read(&self, wave: &Wave) -> Vec<f64> {
        let read = |&place: &Place| {
            self.signs[usize::from(place.item & 1)] * self.element.read(wave, self.first, place)
        };
        self.places.iter().map(read).collect()
    }
}

struct Product {
    tiles: Tiles,
    a: Stored,
    b: Stored,
    /// `Err` holds a constant, which stands for every element.
    c: Result<Register, f64>,
    d: Register,
    outputs: Vec<Place>,
    /// The register and the first bit of the 2-bit positions of a sparse A's elements.
    positions: Option<(Register, u32)>,
    modifiers: Modifiers,
}

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let tiles = Tiles::of(instruction, emitter.variant.lanes()).ok_or(Unimplemented)?;
    let Tiles { size, depth, blocks, .. } = tiles;
    let Detail::Matrix(Matrix { cbsz, abid, blgp }) = instruction.detail else {
        return Err(Unimplemented);
    };
    let sharing = if tiles.is_sparse { 1 } else { 1usize << cbsz };
    if sharing > blocks {
        return Err(Unimplemented);
    }
    let mut modifiers = instruction.modifiers;
    if matches!(tiles.output, Element::Integer { .. }) {
        // There these bits say which inputs are signed.
        (modifiers.neg, modifiers.neg_hi) = (0, 0);
    }
    let mut input = |index: usize, places| -> Lowered<Stored> {
        let signs = [modifiers.neg, modifiers.neg_hi]
            .map(|bits| [1.0, -1.0][usize::from(bits >> index & 1)]);
        let first = emitter.register(instruction.src[index])?;
        Ok(Stored { first, element: tiles.inputs[index], places, signs })
    };
    let stored = if tiles.is_sparse { depth / 2 } else { depth };
    let of_a = |(block, row, k): (usize, usize, usize)| {
        let block = block / sharing * sharing + usize::from(abid) % sharing;
        tiles.input(block + row % tiles.copies(), row, k, stored)
    };
    let of_b = |(group, k, column)| {
        let place = tiles.input(group, column, k, depth);
        Place { lane: b_lane(blgp, place.lane), ..place }
    };
    let a = input(0, indices(blocks, size, stored).map(of_a).collect())?;
    let b = input(1, indices(blocks * tiles.copies(), depth, size).map(of_b).collect())?;

    let (d, third) = (emitter.register(instruction.dst)?, emitter.register(instruction.src[2]));
    let (c, positions) = match third {
        _ if tiles.is_sparse => {
            // The register holds several sets of positions, each for all of a lane's items.
            let set = if cbsz == 0 { abid } else { 0 };
            let items = a.places.iter().map(|place| u32::from(place.item) + 1).max().unwrap_or(0);
            (Ok(d), Some((third?, 2 * items * u32::from(set) % 32)))
        }
        Ok(c) => (Ok(c), None),
        Err(_) => (Err(constant(instruction.src[2], tiles.output).ok_or(Unimplemented)?), None),
    };
    let outputs =
        indices(blocks, size, size).map(|(block, row, n)| tiles.output(block, row, n)).collect();
    let product = Product { tiles, a, b, c, d, outputs, positions, modifiers };
    emitter.effect(move |wave, _| product.run(wave));
    Ok(())
}

fn indices(
    outer: usize,
    middle: usize,
    inner: usize,
) -> impl Iterator<Item = (usize, usize, usize)> {
    (0..outer * middle * inner).map(move |n| (n / inner / middle, n / inner % middle, n % inner))
}

/// The lane whose part of B `lane` uses.
fn b_lane(pattern: u8, lane: u8) -> u8 {
    match pattern {
        0 => lane,
        1 => lane % 32,
        2 => lane % 32 + 32,
        3 => (lane + 16) % LANES as u8,
        _ => lane % 16 + 16 * (pattern - 4),
    }
}

fn constant(operand: Option<Operand>, element: Element) -> Option<f64> {
    let operand = operand?;
    let (ty, element) = match operand.location {
        Location::InlineFloat(_) if element.bits() == 16 => (Type::F32, Element::F32),
        _ => (operand.ty, element),
    };
    Some(element.value(Operand { ty, ..operand }.constant()?))
}

impl Product {
    /// The matrices may overlap in any way, so nothing is written until all is read.
    #[inline(never)]
    fn run(&self, wave: &mut Wave) {
        let Tiles { size, depth, output, .. } = self.tiles;
        let (mut a, mut b) = (self.a.read(wave), self.b.read(wave));
        let mut sums: Vec<f64> =
            self.outputs.iter().map(|&place| self.addend(wave, place)).collect();
        self.flush(self.a.element, &mut a);
        self.flush(self.b.element, &mut b);
        self.flush(output, &mut sums);
        let stored = a.len() * size / sums.len();
        let rows = a.chunks(stored).zip(self.a.places.chunks(stored));
        for (row, (sums, (factors, places))) in sums.chunks_mut(size).zip(rows).enumerate() {
            let b = &b[(row / size + row % self.tiles.copies()) * depth * size..];
            for (n, (&factor, place)) in factors.iter().zip(places).enumerate() {
                let k = self.positions.map_or(n, |(register, first_bit)| {
                    let bits = wave.row(register)[usize::from(place.lane)] >> first_bit;
                    n / 2 * 4 + (bits >> (2 * place.item) & 3) as usize
                });
                accumulate(self.a.element, factor, &b[k * size..][..size], sums);
            }
        }
        self.flush(output, &mut sums);
        let saturates = self.modifiers.clamp && matches!(output, Element::Integer { .. });
        for (&place, sum) in self.outputs.iter().zip(sums) {
            let sum = if saturates { sum.clamp(i32::MIN.into(), i32::MAX.into()) } else { sum };
            output.write(wave, self.d, place, sum);
        }
    }

    fn flush(&self, element: Element, values: &mut [f64]) {
        if self.tiles.flushes() {
            values.iter_mut().for_each(|value| *value = element.flushed(*value));
        }
    }

    fn addend(&self, wave: &Wave, place: Place) -> f64 {
        let value = match self.c {
            Ok(first) => self.tiles.output.read(wave, first, place),
            Err(constant) => constant,
        };
        // For C, the bit of `neg_hi` takes the magnitude.
        let value = if self.modifiers.neg_hi & 4 != 0 { value.abs() } else { value };
        if self.modifiers.neg & 4 != 0 { -value } else { value }
    }
}

/// f32 and f64 round after each fused step. The narrower types round once, at the end.
fn accumulate(input: Element, factor: f64, row: &[f64], sums: &mut [f64]) {
    let pairs = sums.iter_mut().zip(row);
    match input {
        Element::F64 => pairs.for_each(|(sum, &b)| *sum = factor.mul_add(b, *sum)),
        Element::F32 => {
            pairs
                .for_each(|(sum, &b)| *sum = (factor as f32).mul_add(b as f32, *sum as f32).into());
        }
        _ => pairs.for_each(|(sum, &b)| *sum += factor * b),
    }
}
