//! Takes the samples. `sampler` decides what each iteration is for and knows no GPU; `stopwatch`
//! times one section on a GPU and knows no iterations; `run` joins the two.

mod bench;
mod gate;
mod options;
mod run;
mod sampler;
mod stopwatch;

pub use bench::Bench;
pub use options::{Method, Options, Timer};
pub use run::Run;
