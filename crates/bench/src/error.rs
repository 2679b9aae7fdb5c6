//! Why a benchmark has no result.

/// A value, or why a benchmark has no result.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a benchmark has no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A call into HIP or CUDA failed.
    #[error(transparent)]
    Gpu(#[from] rocspec_gpu::Error),
    /// The count of iterations is zero.
    #[error("there is nothing to measure in 0 iterations; ask for at least 1")]
    NoIterations,
    /// An iteration timed nothing.
    #[error("the benchmark's body has no timed section, so there is nothing to report")]
    NoTimedSection,
    /// Sections overlap, or one does not end, or one ends that did not begin.
    #[error("{0}")]
    Sections(&'static str),
    /// The run was finished early, or went on after an error.
    #[error("the benchmark stopped before it had its samples")]
    Unfinished,
    /// A modifier gave what cannot be a time.
    #[error("the modifier turned {measured} us into {modified}, which is not a time")]
    NotATime {
        /// The sum of the sections.
        measured: f64,
        /// What the modifier made of it.
        modified: f64,
    },
    /// The body found a fault of its own, such as wrong data.
    #[error("{0}")]
    Failed(String),
    /// The result could not be passed on.
    #[error(transparent)]
    Results(#[from] crate::results::FileError),
}
