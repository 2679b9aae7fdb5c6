//! Kernels: a function of one lane, made into a loop over whole rows.
//!
//! This is the only code that is compiled once for each operation. Fetching operands, modifiers and
//! masking are shared, in `dataflow`.

use crate::Simd;
use crate::wave::{LANES, Row};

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
    const INPUT_ROWS: usize;
    fn at(self, inputs: &[&Row], lane: usize) -> (u64, bool);
}

#[inline(always)]
fn next_argument<T: Lane>(inputs: &[&Row], next: &mut usize, lane: usize) -> T {
    let low = u64::from(inputs[*next].0[lane]);
    let high = if T::SHAPE.rows == 2 { u64::from(inputs[*next + 1].0[lane]) } else { 0 };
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
            const INPUT_ROWS: usize = 0 $(+ <$ty as Lane>::SHAPE.rows)*;

            #[inline(always)]
            fn at(self, inputs: &[&Row], lane: usize) -> (u64, bool) {
                let mut next = 0;
                self($(next_argument::<$ty>(inputs, &mut next, lane)),*).split()
            }
        }
    )*};
}

lane_fn!((A)(A, B)(A, B, C)(A, B, C, D));

/// Reads the rows of the parameters, in order. Writes the rows of the result, then that of its flag.
type Loop = unsafe fn(&mut Row, &mut Row, &mut Row, &[&Row]);

pub struct Kernel {
    pub parameters: &'static [Shape],
    pub result: Shape,
    pub has_flag: bool,
    avx2: Loop,
    baseline: Loop,
}

/// A kernel's loop for this host.
#[derive(Clone, Copy)]
pub struct Body(Loop);

impl Kernel {
    pub fn body(&self, simd: Simd) -> Body {
        Body(if simd.has_avx2() { self.avx2 } else { self.baseline })
    }
}

impl Body {
    #[inline(always)]
    pub fn run(self, [first, second, third, _]: &mut [Box<Row>; 4], inputs: &[&Row]) {
        // SAFETY: `Kernel::body` picks the AVX2 loop only where the host has those instructions.
        unsafe { (self.0)(first, second, third, inputs) }
    }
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
            avx2: avx2_loop::<P, F>,
            baseline: baseline_loop::<P, F>,
        }
    }
}

#[inline(always)]
fn lane_of<P, F: LaneFn<P>>(inputs: &[&Row], lane: usize) -> (u64, bool) {
    // SAFETY: this is instantiated only through `kernel`, which was given a value of `F` and has
    // checked that it has no bytes. As `F` is `Copy`, this is a copy of that value.
    let function: F = unsafe { std::mem::zeroed() };
    function.at(inputs, lane)
}

#[inline(always)]
fn store(outputs: [&mut Row; 3], rows: usize, has_flag: bool, lane: usize, result: (u64, bool)) {
    let [first, second, third] = outputs;
    first.0[lane] = result.0 as u32;
    if rows == 2 {
        second.0[lane] = (result.0 >> 32) as u32;
    }
    if has_flag {
        (if rows == 2 { third } else { second }).0[lane] = result.1.to_raw() as u32;
    }
}

#[target_feature(enable = "avx2,fma")]
fn avx2_loop<P, F: LaneFn<P>>(first: &mut Row, second: &mut Row, third: &mut Row, inputs: &[&Row]) {
    let inputs = &inputs[..F::INPUT_ROWS];
    for lane in 0..LANES {
        let result = lane_of::<P, F>(inputs, lane);
        store([first, second, third], F::Result::SHAPE.rows, F::Result::HAS_FLAG, lane, result);
    }
}

/// Hosts without AVX2 are rare, so they share one loop, which keeps the build short.
fn baseline_loop<P, F: LaneFn<P>>(
    first: &mut Row,
    second: &mut Row,
    third: &mut Row,
    inputs: &[&Row],
) {
    #[inline(never)]
    fn shared(
        [first, second, third]: [&mut Row; 3],
        (rows, has_flag): (usize, bool),
        inputs: &[&Row],
        function: fn(&[&Row], usize) -> (u64, bool),
    ) {
        for lane in 0..LANES {
            store([first, second, third], rows, has_flag, lane, function(inputs, lane));
        }
    }
    let result = (F::Result::SHAPE.rows, F::Result::HAS_FLAG);
    shared([first, second, third], result, inputs, lane_of::<P, F>);
}
