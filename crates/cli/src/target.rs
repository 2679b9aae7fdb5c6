//! `--backend` and `--arch`, which mean the same in every command.

use miette::IntoDiagnostic;
use rocspec_launch::{BackendChoice, Launcher, Target};

/// For a command that takes `--arch` in its own way, or not at all.
#[derive(clap::Args)]
pub struct BackendArgument {
    /// What runs the kernels: amd (a card), sim (the software GPU), or auto (a card if there is one)
    #[arg(
        long = "backend",
        value_name = "BACKEND",
        env = "ROCSPEC_BACKEND",
        default_value = "auto"
    )]
    pub choice: BackendChoice,
}

/// For a command that runs on one architecture.
#[derive(clap::Args)]
pub struct TargetArguments {
    /// The GPU architecture, or a glob or family that fits just one [default: the card's, or gfx942 on sim]
    #[arg(long)]
    pub arch: Option<String>,

    #[command(flatten)]
    pub backend: BackendArgument,
}

impl TargetArguments {
    /// Chooses the target and sets it up.
    pub fn launcher(&self) -> miette::Result<Launcher> {
        self.backend.launcher(self.arch.as_deref())
    }
}

impl BackendArgument {
    /// Chooses the target for `arch` and sets it up.
    pub fn launcher(&self, arch: Option<&str>) -> miette::Result<Launcher> {
        Target::resolve_one(self.choice, arch)
            .and_then(|target| Launcher::new(&target))
            .into_diagnostic()
    }
}
