//! Why a program cannot be built or started. Each message gives the cure.

use std::path::PathBuf;

/// A fault of the request or of the set-up.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum Error {
    #[error(transparent)]
    Toolchain(#[from] rocspec_toolchain::Error),

    #[error(
        "the backend `nvidia` is only for benchmarks: it cannot build, run or trace a ROCm program\nUse --backend amd or --backend sim."
    )]
    Nvidia,

    #[error(
        "the backend `amd` needs an AMD card, and there is none\nUse --backend sim for the software GPU."
    )]
    NoCard,

    #[error(
        "an AMD card is present but unusable: {fault}\n{cure} Or use --backend sim for the software GPU."
    )]
    UnusableCard { fault: String, cure: &'static str },

    #[error(
        "no card here fits `{arch}`; there is {present}\nName that with --arch, or use --backend sim."
    )]
    ArchNotPresent { arch: String, present: String },

    #[error("the software GPU does not model `{arch}`; it models {modelled}")]
    ArchNotModelled { arch: String, modelled: String },

    #[error(
        "the software GPU does not model gfx950, since the pinned ROCm 6.3.3 and LLVM 19 do not know it\n\
         Use --arch gfx942, its nearest relative, or --backend amd with a card and a newer ROCm."
    )]
    Gfx950NotModelled,

    #[error("{wanted} GPUs are needed, but {holder} {most}")]
    TooFewGpus { wanted: usize, holder: String, most: usize },

    #[error(
        "`{pattern}` fits {fitting}, but this command runs on one architecture\nName one of them with --arch."
    )]
    SeveralArchs { pattern: String, fitting: String },

    #[error("only the software GPU has the checking mode\nUse --backend sim.")]
    CheckOnCard,

    #[error("{0} is a source of this build, so it cannot also be the output")]
    OutputIsSource(PathBuf),
}
