//! A model of each GPU instruction's cycles, held against thread traces.
//!
//! A [`Request`] reads a [`capture`] or code, and gives a [`Report`] with the measured and the
//! predicted cycles of each instruction. `examples/own_model.rs` does so, and then puts a kernel
//! generator's [`own`] cycles in the model's place.

pub mod align;
mod arch;

pub mod capture;

pub mod compare;

mod flow;

mod input;

pub mod launched;

pub mod listing;

pub mod measured;

pub mod model;

pub mod output;

pub mod own;

pub mod prediction;

pub mod record;

pub mod report;

pub mod request;
pub use report::Report;
pub use request::Request;

pub mod schedule;

pub mod score;

pub mod session;
pub mod source;

pub mod text;
