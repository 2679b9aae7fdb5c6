//! `rocspec cmake`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use miette::{IntoDiagnostic, bail};

use crate::exit::Outcome;
use crate::target::TargetArguments;

/// Configure a CMake project so that it finds HIP, OpenMP offload and ROCTx, with or without ROCm installed
#[derive(clap::Args)]
pub struct Cmake {
    #[command(flatten)]
    target: TargetArguments,

    /// Print the path of the toolchain file, in place of running cmake
    #[arg(long, conflicts_with = "arguments")]
    print_toolchain: bool,

    /// Arguments for cmake, such as -B build; they follow rocspec's own
    #[arg(
        required_unless_present = "print_toolchain",
        trailing_var_arg = true,
        allow_hyphen_values = true
    )]
    arguments: Vec<OsString>,
}

impl Cmake {
    pub fn run(self) -> Outcome {
        let launcher = self.target.launcher()?;
        let rocspec = std::env::current_exe().into_diagnostic()?;
        if self.print_toolchain {
            let file = launcher.cmake_toolchain_file(&rocspec).into_diagnostic()?;
            let line = [file.as_os_str().as_bytes(), b"\n"].concat();
            io::stdout().write_all(&line).into_diagnostic()?;
            return Ok(ExitCode::SUCCESS);
        }
        let cause = launcher.cmake_command(&rocspec).into_diagnostic()?.args(self.arguments).exec();
        bail!(
            "cannot run cmake: {cause}\nInstall CMake 3.21 or later, as with `pip install cmake`."
        )
    }
}
