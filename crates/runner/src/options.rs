//! What a run can be told, as command-line arguments.

use std::path::PathBuf;

use rocspec_launch::BackendChoice;

/// The arguments of `rocspec test`.
#[derive(Debug, Clone, clap::Args)]
pub struct Options {
    /// A manifest, or a folder that is searched for them; may be repeated
    #[arg(long = "manifest", value_name = "FILE_OR_DIR", default_value = "manifests")]
    pub manifests: Vec<PathBuf>,

    /// A GPU architecture; may be repeated [default: the card's, or gfx942 on sim]
    #[arg(long = "arch", value_name = "ARCH", value_delimiter = ',')]
    pub archs: Vec<String>,

    /// What runs the kernels: amd (a card), sim (the software GPU), or auto (a card if there is one)
    #[arg(long, env = "ROCSPEC_BACKEND", default_value = "auto")]
    pub backend: BackendChoice,

    /// The flags of `cargo test`.
    #[command(flatten, next_help_heading = "As in `cargo test`")]
    pub libtest: libtest_mimic::Arguments,
}
