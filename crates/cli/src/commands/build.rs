//! `rocspec build`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use miette::{IntoDiagnostic, bail};
use rocspec_launch::{BuildRequest, Error, Language, ToolchainError, is_arch_pattern};

use crate::exit::Outcome;
use crate::target::TargetArguments;

/// Compile a HIP, OpenMP, C or C++ program against ROCTx; it finds its libraries by itself
#[derive(clap::Args)]
pub struct Build {
    /// Source files. They are HIP if one ends in .hip or .cu, or includes hip/hip_runtime.h or hip-tests' headers
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,

    /// Where to write the program
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Compile as HIP, whatever the sources look like
    #[arg(long, conflicts_with = "openmp")]
    hip: bool,

    /// Compile as OpenMP, and offload its target regions
    #[arg(long)]
    openmp: bool,

    #[command(flatten)]
    target: TargetArguments,

    /// Flags for the compiler and the linker
    #[arg(last = true)]
    flags: Vec<OsString>,
}

impl Build {
    pub fn run(self) -> Outcome {
        let seen = Language::of(&self.sources).into_diagnostic()?;
        let language = match (self.hip, self.openmp) {
            (true, _) => Language::Hip,
            (_, true) => Language::OpenMp,
            _ => seen,
        };
        let request = BuildRequest::new(language, self.sources).flags(self.flags);
        // Building for an architecture does not take a GPU of that kind.
        let asked = self.target.arch.as_deref();
        let launcher = self.target.backend.launcher(asked.filter(|arch| is_arch_pattern(arch)))?;
        let arch = asked.filter(|arch| !is_arch_pattern(arch)).unwrap_or(&launcher.target().arch);
        match launcher.compile_to(&request, arch, &self.output) {
            Err(Error::Toolchain(ToolchainError::Compile { sources, output })) => {
                // Unadorned, so that an editor can follow it to the line.
                eprintln!("{output}");
                bail!("cannot compile {sources}");
            }
            result => eprint!("{}", result.into_diagnostic()?),
        }
        Ok(ExitCode::SUCCESS)
    }
}
