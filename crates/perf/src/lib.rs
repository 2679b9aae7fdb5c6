//! From a GEMM tuning run to a verdict.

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
