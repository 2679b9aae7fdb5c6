//! Typed values under keys.

use std::fmt;

use serde::Serialize;

/// The name of a value. Any name will do; those here are Tensile's, where it has one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Key(pub &'static str);

macro_rules! keys {
    ($($constant:ident = $name:literal: $meaning:literal,)*) => {
        impl Key {
            $(#[doc = $meaning] pub const $constant: Self = Self($name);)*
        }
    };
}

keys! {
    VALIDATION = "validation": "A word such as `PASSED`. Without it, a solution was not checked.",
    TIME_US = "time-us": "The time of one call.",
    UNCERTAINTY = "uncertainty": "Half the width of the time's 95% interval, as a fraction of it.",
    REPORTED_GFLOPS = "reported-gflops": "The speed that a log gave.",
    REPORTED_BANDWIDTH = "reported-bandwidth": "The bandwidth that a log gave, in bytes a second.",
    LINE = "line": "The line of the log.",
    CLOCK_SYS = "clock-sys": "The measured clock of the compute units, in MHz.",
    CLOCK_MEM = "clock-mem": "The measured clock of the memory, in MHz.",
    TEMP_EDGE = "temp-edge": "The temperature, in degrees Celsius.",
    NUM_CUS = "num-cus": "Compute units, as the runtime counts them.",
    BUS_BITS = "memory-bus-bits": "The width of the memory bus.",
    NOTE = "note": "What a reader of the run should know.",
    GFLOPS = "gflops": "The speed, from the sizes and the time.",
    GFLOPS_PER_CU = "gflops-per-cu": "The speed of each compute unit that has a tile.",
    BANDWIDTH_GBS = "bandwidth-gbs": "The least traffic over the time.",
    TOTAL_GRAN = "total-gran": "The product of the four granularities.",
    TILES_PER_CU = "tiles-per-cu": "Tiles for each compute unit.",
    TILE0_GRAN = "tile0-gran": "The share of the tiles' rows that lie within D.",
    TILE1_GRAN = "tile1-gran": "The share of the tiles' columns that lie within D.",
    CU_GRAN = "cu-gran": "The share of the compute units that are busy.",
    WAVE_GRAN = "wave-gran": "The share of a compute unit's SIMD units that get a wave.",
    MEM_READ_BYTES = "mem-read-bytes": "What the tiles read.",
    MEM_WRITE_BYTES = "mem-write-bytes": "What the tiles write.",
    PEAK_GFLOPS = "peak-gflops": "The peak of arithmetic, at the top clock.",
    EFFICIENCY = "efficiency": "The share of the peak that was reached, as a fraction.",
    EFFICIENCY_AT_CLOCK = "efficiency-at-clock": "The same, at the measured clock.",
    BOUND = "bound": "`compute` or `memory`.",
    ROOFLINE_GFLOPS = "roofline-gflops": "The speed at the lower roof.",
    PREDICTED_US = "predicted-us": "The time that the model expects.",
}

/// What is reported under a key.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A whole number.
    Int(i64),
    /// A count.
    Uint(u64),
    /// Any other number.
    Real(f64),
    /// Text, which may be anybody's.
    Text(String),
    /// A tensor's or a problem's sizes.
    Sizes(Vec<u64>),
}

macro_rules! values_from {
    ($($from:ty => $variant:ident),*) => {
        $(impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        })*
    };
}

values_from!(i32 => Int, i64 => Int, u32 => Uint, u64 => Uint, f64 => Real);
values_from!(&str => Text, String => Text, Vec<u64> => Sizes);

impl Value {
    /// The number, of whichever type it is.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Uint(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            Self::Text(_) | Self::Sizes(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(number) => number.fmt(f),
            Self::Uint(number) => number.fmt(f),
            Self::Real(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Sizes(sizes) => {
                write!(f, "({})", sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(","))
            }
        }
    }
}

/// The values in force: the run's, then the problem's, then the solution's.
#[derive(Debug, Clone, Default)]
pub struct Values(pub(super) Vec<(Key, Value)>);

impl Values {
    /// The latest value under `key`.
    pub fn get(&self, key: Key) -> Option<&Value> {
        self.0.iter().rfind(|(known, _)| *known == key).map(|(_, value)| value)
    }

    /// The latest value under `key`, if it is a number.
    pub fn number(&self, key: Key) -> Option<f64> {
        self.get(key)?.number()
    }

    /// All of them, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &(Key, Value)> {
        self.0.iter()
    }
}
