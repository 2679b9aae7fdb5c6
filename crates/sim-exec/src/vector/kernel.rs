//! Kernels: a function of one lane, made into a loop over whole rows.
//!
//! This is the only code that is compiled once for each operation. Fetching operands, modifiers and
//! masking are shared, in `dataflow`.

use std::marker::PhantomData;

use super::operands::{HALF, Halves, Operands};
use crate::host::{Routine, Routines, Vector};
use crate::step::{Context, Stop};
use crate::wave::Wave;

/// What lowering needs to know of a parameter's or a result's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub rows: usize,
    /// An f16 operand is converted to or from such a value.
    pub is_f32: bool,
}

/// A value of one lane.
pub trait Lane: Copy + 'static {
    const SHAPE: Shape;
    fn from_raw(bits: u64) -> Self;
    fn to_raw(self) -> u64;
}

macro_rules! lane {
    ($($ty:ty: $rows:literal, $is_f32:literal, |$bits:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Lane for $ty {
            const SHAPE: Shape = Shape { rows: $rows, is_f32: $is_f32 };

            #[inline(always)]
            fn from_raw($bits: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn to_raw(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

lane! {
    // A lane mask is spread over a row, as all ones or all zeros.
    bool: 1, false, |bits| (bits as i32) < 0, |value| u64::from(value).wrapping_neg();
    u16: 1, false, |bits| bits as u16, |value| value.into();
    i16: 1, false, |bits| bits as i16, |value| (value as u16).into();
    u32: 1, false, |bits| bits as u32, |value| value.into();
    i32: 1, false, |bits| bits as i32, |value| (value as u32).into();
    f32: 1, true, |bits| f32::from_bits(bits as u32), |value| value.to_bits().into();
    u64: 2, false, |bits| bits, |value| value;
    i64: 2, false, |bits| bits as i64, |value| value as u64;
    f64: 2, false, |bits| f64::from_bits(bits), |value| value.to_bits();
}

/// A kernel's result: a value, and perhaps a flag such as a carry.
pub trait Output {
    const SHAPE: Shape;
    const HAS_FLAG: bool;
    fn split(self) -> (u64, bool);
}

impl<T: Lane> Output for T {
    const SHAPE: Shape = <T as Lane>::SHAPE;
    const HAS_FLAG: bool = false;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.to_raw(), false)
    }
}

impl<T: Lane> Output for (T, bool) {
    const SHAPE: Shape = <T as Lane>::SHAPE;
    const HAS_FLAG: bool = true;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.0.to_raw(), self.1)
    }
}

/// A function of one to four [`Lane`] values.
pub trait LaneFn<Parameters>: Copy + 'static {
    type Result: Output;
    const PARAMETERS: &'static [Shape];
    fn at(self, inputs: &Halves, lane: usize) -> (u64, bool);
}

#[inline(always)]
fn next_argument<T: Lane>(inputs: &Halves, next: &mut usize, lane: usize) -> T {
    let low = u64::from(inputs.input(*next)[lane]);
    let high = if T::SHAPE.rows == 2 { u64::from(inputs.input(*next + 1)[lane]) } else { 0 };
    *next += T::SHAPE.rows;
    T::from_raw(high << 32 | low)
}

macro_rules! lane_fn {
    ($(($($ty:ident),*))*) => {$(
        impl<F, R: Output, $($ty: Lane),*> LaneFn<($($ty,)*)> for F
        where
            F: Fn($($ty),*) -> R + Copy + 'static,
        {
            type Result = R;
            const PARAMETERS: &'static [Shape] = &[$(<$ty as Lane>::SHAPE),*];

            #[inline(always)]
            fn at(self, inputs: &Halves, lane: usize) -> (u64, bool) {
                let mut next = 0;
                self($(next_argument::<$ty>(inputs, &mut next, lane)),*).split()
            }
        }
    )*};
}

lane_fn!((A)(A, B)(A, B, C)(A, B, C, D));

pub struct Kernel {
    pub parameters: &'static [Shape],
    pub result: Shape,
    pub has_flag: bool,
    /// Reads the rows of the parameters, in order. Writes those of the result, then that of its flag.
    pub routines: Routines<Operands>,
}

/// The kernel of a function or of a closure that captures nothing. It runs on inactive lanes too,
/// so it must not panic on any input.
pub fn kernel<P, F: LaneFn<P>>(_: F) -> &'static Kernel {
    const {
        assert!(size_of::<F>() == 0, "a kernel cannot capture anything");
        &Kernel {
            parameters: F::PARAMETERS,
            result: F::Result::SHAPE,
            has_flag: F::Result::HAS_FLAG,
            routines: Routines::of::<Loop<P, F>>(),
        }
    }
}

#[inline(always)]
fn lane_of<P, F: LaneFn<P>>(inputs: &Halves, lane: usize) -> (u64, bool) {
    // SAFETY: this is instantiated only through `kernel`, which was given a value of `F` and has
    // checked that it has no bytes. As `F` is `Copy`, this is a copy of that value.
    let function: F = unsafe { std::mem::zeroed() };
    function.at(inputs, lane)
}

struct Loop<P, F>(PhantomData<(P, F)>);

impl<P, F: LaneFn<P>> Routine<Operands> for Loop<P, F> {
    #[inline(always)]
    fn run<V: Vector>(operands: &Operands, wave: &mut Wave, _: &mut Context) -> Result<(), Stop> {
        let result = (F::Result::SHAPE.rows, F::Result::HAS_FLAG);
        if V::IS_PORTABLE {
            shared_loop::<V>(operands, wave, result, lane_of::<P, F>);
        } else {
            each_lane::<V>(operands, wave, result, lane_of::<P, F>);
        }
        Ok(())
    }
}

/// Hosts without AVX2 are rare, so their kernels share one loop, which keeps the build short.
#[inline(never)]
fn shared_loop<V: Vector>(
    operands: &Operands,
    wave: &mut Wave,
    result: (usize, bool),
    function: fn(&Halves, usize) -> (u64, bool),
) {
    each_lane::<V>(operands, wave, result, function);
}

/// Works on half a row at a time, since a wave of 32 has no more. A half is computed whole before it
/// is written, so a destination may also be a source.
#[inline(always)]
fn each_lane<V: Vector>(
    operands: &Operands,
    wave: &mut Wave,
    (rows, has_flag): (usize, bool),
    function: fn(&Halves, usize) -> (u64, bool),
) {
    let mut halves = operands.bind(wave);
    loop {
        let [mut low, mut high, mut flags] = [[0; HALF]; 3];
        let mut lane = 0;
        while lane < HALF {
            let (value, flag) = function(&halves, lane);
            (low[lane], high[lane]) = (value as u32, (value >> 32) as u32);
            flags[lane] = flag.to_raw() as u32;
            lane += 1;
        }
        let enabled = halves.enabled();
        halves.put::<V>(0, &low, enabled);
        if rows == 2 {
            halves.put::<V>(1, &high, enabled);
        }
        if has_flag {
            halves.put::<V>(rows, &flags, enabled);
        }
        let Some(next) = halves.next() else { break };
        halves = next;
    }
}
