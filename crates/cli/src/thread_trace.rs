//! `rocspec latency -- PROGRAM`.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use miette::{Context, IntoDiagnostic, bail, miette};
use rocspec_latency::launched::{Predicted, predict};
use rocspec_latency::record::Recorder;
use rocspec_latency::{Report, Request};
use rocspec_launch::Launcher;
use rocspec_profiler::launched::watch;
use rocspec_profiler::thread_trace::{Unavailable, rocprofv3};

use crate::target::BackendArgument;

/// For a thread trace in place of an input.
#[derive(clap::Args)]
pub struct ThreadTraceArguments {
    /// Keep the captures of PROGRAM in a new folder below this one
    #[arg(short = 'd', long, value_name = "FOLDER", default_value = ".", requires = "program")]
    output_directory: PathBuf,

    /// In place of INPUT: a program to run under a thread trace on a card, or to predict on the software GPU
    #[arg(last = true, index = 3, value_name = "PROGRAM", conflicts_with_all = ["input", "new"])]
    program: Vec<OsString>,
}

impl ThreadTraceArguments {
    pub fn is_given(&self) -> bool {
        !self.program.is_empty()
    }

    pub fn report(&self, request: &Request, backend: &BackendArgument) -> miette::Result<Report> {
        let launcher = backend.launcher(request.arch.as_deref())?;
        let arch = &launcher.target().arch;
        if launcher.target().is_simulated() {
            return self.predict(request, &launcher);
        }
        let trial = tempfile::tempdir().into_diagnostic()?;
        let profiler = rocprofv3(&launcher, trial.path()).map_err(|why| {
            miette!(
                help = "for the model's side alone, leave out `--` and name just the program",
                "{why}"
            )
        })?;
        let parent = &self.output_directory;
        let folder = std::fs::create_dir_all(parent)
            .and_then(|()| tempfile::Builder::new().prefix("thread-trace-").tempdir_in(parent))
            .into_diagnostic()
            .wrap_err_with(|| format!("cannot write to {}", parent.display()))?
            .keep();
        eprintln!("rocspec: the captures go to {}", folder.display());
        let run = |before: Vec<OsString>| {
            let mut command = launcher.command(&before[0]);
            // Standard output is for the report.
            let status =
                command.args(&before[1..]).args(&self.program).stdout(io::stderr()).status()?;
            let failure = || io::Error::other(format!("the program ended with {status}"));
            status.success().then_some(true).ok_or_else(failure)
        };
        let recorder = Recorder::new(profiler, arch);
        let recording =
            recorder.record(&folder, request.kernel.as_deref(), run).into_diagnostic()?;
        let request = Request { arch: Some(arch.clone()), ..request.clone() };
        match recording.judge(&request).into_diagnostic()? {
            Some(report) => Ok(report),
            None => bail!(
                help = "one compute unit is traced, so a small grid may give nothing",
                "{}",
                recording.gaps[0]
            ),
        }
    }

    /// The model's side of the kernels that the program launches, with the LDS addresses that occur.
    fn predict(&self, request: &Request, launcher: &Launcher) -> miette::Result<Report> {
        let mut command = launcher.command(&self.program[0]);
        command.args(&self.program[1..]).stdout(io::stderr());
        let kernels =
            watch(launcher, &mut command, request.lds_stride.is_none()).into_diagnostic()?;
        let Predicted { report, unread } =
            predict(request, &launcher.target().arch, &kernels).into_diagnostic()?;
        let why = Unavailable::Simulated;
        let Some(mut report) = report else {
            bail!(
                "{why}, and {}",
                unread.first().map_or("the program launched no kernel", String::as_str)
            );
        };
        report.notes.push(format!("{why}, so this is the model's side alone"));
        report.notes.extend(unread);
        Ok(report)
    }
}
