//! How a benchmark is timed.

use std::time::Duration;

/// The clock that times a section.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Timer {
    /// Two events on the stream: what the GPU did between them.
    Event,
    /// The host's steady clock. The stream is synchronised before it stops.
    Cpu,
}

/// How samples are taken, and how many.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    /// [`Method::Gated`] on a card, and a few plain iterations on the software GPU.
    #[default]
    Auto,
    /// Events queued behind a gate, in batches if the work is short, from when the times have
    /// settled until their median is known well enough.
    Gated,
    /// As hip-tests does it: plain timers and fixed counts.
    Plain {
        /// Iterations that are measured.
        iterations: usize,
        /// Iterations before those.
        warmups: usize,
    },
}

/// The settings of a benchmark. The last three concern [`Method::Gated`] alone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    /// How samples are taken.
    pub method: Method,
    /// Empty the L2 cache before each section. Nothing is batched then.
    pub cold: bool,
    /// Whether a short section may be repeated between one pair of events.
    pub batches: bool,
    /// Stop when the median's confidence interval reaches no further from it than this share.
    pub precision: f64,
    /// Stop after this long at the latest, warm-up included, once there are a few samples.
    pub time_limit: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            cold: false,
            batches: true,
            precision: 0.002,
            time_limit: Duration::from_secs(2),
        }
    }
}

impl Method {
    /// What [`Method::Auto`] stands for on a device.
    pub(crate) fn on(self, simulated: bool) -> Self {
        match self {
            Self::Auto if simulated => Self::Plain { iterations: 3, warmups: 1 },
            Self::Auto => Self::Gated,
            chosen => chosen,
        }
    }
}
