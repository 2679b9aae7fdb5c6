//! What a run can be told, as command-line arguments.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use rocspec_launch::{BackendChoice, Target};
use rocspec_manifest::{Machine, Tier};

use crate::Error;
use crate::reports::Outputs;
use crate::results::Shard;

/// Which manifests to read, and for which GPUs.
#[derive(Debug, Clone, clap::Args)]
pub struct Suite {
    /// A manifest, or a folder that is searched for them; may be repeated [default: manifests]
    #[arg(long = "manifest", value_name = "FILE_OR_DIR")]
    pub manifests: Vec<PathBuf>,

    /// A GPU architecture, a glob, a family such as gfx94X-dcgpu, or all; may be repeated [default:
    /// AMDGPU_TARGETS, AMDGPU_FAMILIES, the card's, or gfx942 on sim]
    #[arg(long = "arch", value_name = "ARCH", value_delimiter = ',')]
    pub archs: Vec<String>,

    /// What runs the kernels: amd (a card), sim (the software GPU), auto (an AMD card if there is one),
    /// or nvidia (benchmarks only)
    #[arg(long, env = "ROCSPEC_BACKEND", default_value = "auto")]
    pub backend: BackendChoice,

    /// How many GPUs there are for the cases [default: all cards of the architecture, or 1 on sim]
    #[arg(long, value_name = "N")]
    pub gpus: Option<NonZeroUsize>,
}

impl Suite {
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        if self.manifests.is_empty() { vec!["manifests".into()] } else { self.manifests.clone() }
    }

    /// The targets, and each as manifests see it. An NVIDIA card is no target of `launch`.
    pub(crate) fn targets(&self) -> Result<(Vec<Target>, Vec<Arc<Machine>>), Error> {
        if self.backend == BackendChoice::Nvidia {
            if let Some(count) = self.gpus.filter(|count| count.get() > 1) {
                let holder = "the backend `nvidia` uses only".to_owned();
                Err(rocspec_launch::Error::TooFewGpus { wanted: count.get(), holder, most: 1 })?;
            }
            return Ok((Vec::new(), vec![Arc::new(crate::nvidia::machine(&self.archs)?)]));
        }
        let archs = if self.archs.is_empty() {
            Target::archs_from_environment()
        } else {
            self.archs.clone()
        };
        let mut targets = Target::resolve(self.backend, &archs)?;
        if let Some(count) = self.gpus {
            targets = targets.iter().map(|it| it.with_gpus(count)).collect::<Result<_, _>>()?;
        }
        let machine = |target: &Target| {
            let Target { backend, arch, gpu, gpus, wave, .. } = target.clone();
            Arc::new(Machine { backend: backend.name().to_owned(), arch, gpu, gpus, wave })
        };
        let machines = targets.iter().map(machine).collect();
        Ok((targets, machines))
    }
}

/// The arguments of `rocspec test`.
#[derive(Debug, Clone, clap::Args)]
pub struct Options {
    /// What to read.
    #[command(flatten)]
    pub suite: Suite,

    /// Only tests that have one of these tags; may be repeated
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    pub tags: Vec<String>,

    /// No test that has this tag; may be repeated
    #[arg(long = "skip-tag", value_name = "TAG", value_delimiter = ',')]
    pub skipped_tags: Vec<String>,

    /// Only tests up to this tier: quick, standard, comprehensive or full [default: TEST_TYPE, or all]
    #[arg(long)]
    pub tier: Option<Tier>,

    /// Only the K-th of N equal parts, from 1 [default: SHARD_INDEX and TOTAL_SHARDS]
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,

    /// How often a case that fails is run again, in place of its test's `retries`
    #[arg(long, value_name = "N")]
    pub retries: Option<u8>,

    /// Fail the checks that are skipped
    #[arg(long)]
    pub strict: bool,

    /// Look for bugs that a card would hide, as if every test had `check = true`
    #[arg(long)]
    pub check: bool,

    /// Store the figures that `baseline` stands for, beside each manifest
    #[arg(long)]
    pub save_baseline: bool,

    /// What starts the workloads of tests that name no `launcher`, such as "srun -n 1"
    #[arg(long, value_name = "COMMAND", value_parser = Words::split)]
    pub launcher: Option<Words>,

    /// A folder that you have built, for `{build}` to stand for; no test's `build` commands run
    #[arg(long, value_name = "DIR", value_parser = existing_folder)]
    pub build_dir: Option<PathBuf>,

    /// The reports to write.
    #[command(flatten)]
    pub outputs: Outputs,

    /// The flags of `cargo test`.
    #[command(flatten, next_help_heading = "As in `cargo test`")]
    pub libtest: libtest_mimic::Arguments,
}

/// Made absolute, since workloads run elsewhere.
fn existing_folder(path: &str) -> std::io::Result<PathBuf> {
    std::fs::read_dir(path)?;
    std::path::absolute(path)
}

/// A command, split as a shell would split it.
#[derive(Debug, Clone)]
pub struct Words(pub Vec<String>);

impl Words {
    fn split(command: &str) -> Result<Self, &'static str> {
        shlex::split(command).map(Self).ok_or("a quote is not closed")
    }
}
