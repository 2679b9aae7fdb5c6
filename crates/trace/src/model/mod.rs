//! A trace as every reader and writer sees it: a little metadata, and a stream of events.
//!
//! A format that is read implements [`Source`]; a format that is written takes one. A filter is a
//! source that wraps another. Events are never held all at once, so the length of a trace costs
//! time and no memory.

mod domain;
mod event;
mod metadata;
mod problem;

pub use domain::{Domain, Domains};
pub use event::{
    Allocation, Argument, Arguments, ArgumentsBuf, Call, Copy, Counter, Detail, Direction, Event,
    Kernel, Marker, MarkerKind, Operation, Span,
};
pub use metadata::{Agent, KernelSymbol, Metadata, Note, Process, Thread};
pub use problem::Problem;

use crate::Result;

/// A card's clock is mapped to the host's from samples, so the two can disagree by this much.
pub const CLOCK_SLACK_NS: i64 = 100_000;

/// Takes each event of a stream. An error ends the stream.
pub type Sink<'a> = dyn FnMut(&Event<'_>) -> Result<()> + 'a;

/// A trace that can be read, any number of times.
pub trait Source {
    /// What is known without reading the events.
    fn metadata(&self) -> &Metadata;

    /// Passes every event of one of [`Metadata::processes`] to `sink`, in no promised order.
    fn stream(&self, process: usize, sink: &mut Sink<'_>) -> Result<()>;
}
