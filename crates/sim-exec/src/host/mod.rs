//! The host processor: its vector instructions, chosen at run time, and its float controls.

mod chain;
mod vector;

use std::arch::asm;

pub use self::chain::{Chain, GANG_LANES, Gang, Routine, Routines, Step, StepFault};
pub use self::vector::{CHUNK, CHUNKS, Vector, chunk_mask, lanes_equal, merge};

/// Which of the host's vector instructions the interpreter uses. Results are the same with all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Level);

/// A [`Simd`] holds only a level that the processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Baseline,
    Avx2,
    Avx512,
}

impl Simd {
    /// Only what every x86-64 processor has.
    pub const BASELINE: Simd = Simd(Level::Baseline);

    /// The best that this processor has.
    pub fn detect() -> Self {
        Self::available().last().unwrap_or(Self::BASELINE)
    }

    /// `baseline`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Baseline => "baseline",
            Level::Avx2 => "avx2",
            Level::Avx512 => "avx512",
        }
    }

    /// All that this processor has, the best last.
    pub fn available() -> impl Iterator<Item = Simd> {
        macro_rules! has {
            ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
        }
        let avx2 = has!("avx2" "fma" "bmi1" "bmi2");
        let avx512 = avx2 && has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
        [(Level::Baseline, true), (Level::Avx2, avx2), (Level::Avx512, avx512)]
            .into_iter()
            .filter_map(|(level, is_there)| is_there.then_some(Simd(level)))
    }
}

/// Tells the compiler that the branch which calls this is seldom taken.
#[cold]
#[inline]
pub fn seldom() {}

/// Gives this thread IEEE arithmetic while it lives. A workload linked with `-ffast-math` flushes
/// denormals on the host, and its threads inherit that.
pub(crate) struct IeeeArithmetic {
    saved: u32,
}

impl IeeeArithmetic {
    /// Round to nearest, keep denormals, mask every exception.
    const DEFAULT_MXCSR: u32 = 0x1f80;

    pub fn enter() -> Self {
        let mut saved = 0;
        // SAFETY: writes four bytes to `saved`, and sets the controls that Rust code assumes.
        unsafe {
            asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut saved, in(reg) &Self::DEFAULT_MXCSR)
        };
        IeeeArithmetic { saved }
    }
}

impl Drop for IeeeArithmetic {
    fn drop(&mut self) {
        // SAFETY: puts back the controls that the caller ran with.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &self.saved) };
    }
}
