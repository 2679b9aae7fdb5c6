//! From a GEMM tuning run to a verdict.
//!
//! [`read`] turns a log into a [`run::Run`], and a [`verdict::Report`] ranks its solutions on a
//! [`device`]. A tuner of your own reports to a [`chain`] instead of writing a log.
//!
//! ```
//! use rocspec_perf::device::{self, DeviceOptions};
//! use rocspec_perf::{model::ModelOptions, read, verdict::Report};
//!
//! let run = read::file("../../bin/gemm/made-up.log".as_ref())?;
//! let options = DeviceOptions { gpu: Some("MI300X".into()), ..DeviceOptions::default() };
//! let device = device::identify(&options.catalogue()?, &run.device, &options);
//! let report = Report::new(run, device, ModelOptions::default(), 0.01);
//!
//! let winner = report.problems().next().and_then(|problem| problem.winner()).ok_or("none won")?;
//! assert!(winner.solution.contains("MT256x256x32"));
//! assert_eq!(winner.efficiency.map(|share| (share * 100.0).round()), Some(44.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod chain;

pub mod device;

pub mod model;

pub mod problem;

pub mod read;

pub mod run;

pub mod solution;

pub mod sweep;

pub mod request;
pub use request::Request;

pub mod verdict;

pub mod compare;

pub mod output;

pub mod session;
