//! The library that is preloaded into a traced process, and the only holder of recording state.
//!
//! It exports the ROCTx C API, to which every other ROCTx library of ours forwards, and hooks the
//! GPU runtimes. It links to no ROCm library, and must never panic or block in its host.

mod gpu;
mod markers;
mod omp;
mod process;
mod recorder;
mod thread;
