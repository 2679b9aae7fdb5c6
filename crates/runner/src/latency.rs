//! The latency report of one program: from a thread trace on a card, or else from its code alone.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;

use miette::{Context, IntoDiagnostic, Result, bail, miette};
use rocspec_latency::launched::{self, Predicted};
use rocspec_latency::record::Recorder;
use rocspec_latency::{Report, Request};
use rocspec_launch::Launcher;
use rocspec_profiler::launched::watch;
use rocspec_profiler::thread_trace::{Unavailable, rocprofv3};

/// Runs `program`, whose standard output goes to standard error, since ours is for the report.
/// A card's captures are kept in a new folder below `parent`.
pub fn report(
    request: &Request,
    launcher: &Launcher,
    program: &OsStr,
    arguments: &[OsString],
    parent: &Path,
) -> Result<Report> {
    if launcher.target().is_simulated() {
        return predict(request, launcher, program, arguments);
    }
    let arch = &launcher.target().arch;
    let trial = tempfile::tempdir().into_diagnostic()?;
    let profiler = rocprofv3(launcher, trial.path()).map_err(|why| {
        miette!(
            help = "for the model's side alone, leave out `--` and name just the program",
            "{why}"
        )
    })?;
    let folder = std::fs::create_dir_all(parent)
        .and_then(|()| tempfile::Builder::new().prefix("thread-trace-").tempdir_in(parent))
        .into_diagnostic()
        .wrap_err_with(|| format!("cannot write to {}", parent.display()))?
        .keep();
    eprintln!("rocspec: the captures go to {}", folder.display());
    let run = |before: Vec<OsString>| {
        let mut command = launcher.command(&before[0]);
        let status = command
            .args(&before[1..])
            .arg(program)
            .args(arguments)
            .stdout(io::stderr())
            .status()?;
        let failure = || io::Error::other(format!("the program ended with {status}"));
        status.success().then_some(true).ok_or_else(failure)
    };
    let recorder = Recorder::new(profiler, arch);
    let recording = recorder.record(&folder, request.kernel.as_deref(), run).into_diagnostic()?;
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
fn predict(
    request: &Request,
    launcher: &Launcher,
    program: &OsStr,
    arguments: &[OsString],
) -> Result<Report> {
    let mut command = launcher.command(program);
    command.args(arguments).stdout(io::stderr());
    let kernels = watch(launcher, &mut command, request.lds_stride.is_none()).into_diagnostic()?;
    let Predicted { report, unread } =
        launched::predict(request, &launcher.target().arch, &kernels).into_diagnostic()?;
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
