//! `rocspec trace`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitStatus;

use miette::{IntoDiagnostic, WrapErr};
use rocspec_profiler::{DomainFlags, OutputFlags, Session, foreground};
use rocspec_trace::model::Metadata;
use rocspec_trace::{Source, export};

use crate::exit::Outcome;
use crate::target::TargetArguments;

/// Run a program under the profiler, and write its trace in rocprofv3's files
#[derive(clap::Args)]
pub struct Trace {
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, last = true)]
    words: Vec<OsString>,

    #[command(flatten)]
    target: TargetArguments,

    #[command(flatten)]
    domains: DomainFlags,

    #[command(flatten)]
    output: OutputFlags,
}

impl Trace {
    pub fn run(self) -> Outcome {
        foreground::exit_like(self.trace()?)
    }

    fn trace(self) -> miette::Result<ExitStatus> {
        let destination = self.output.destination().into_diagnostic()?;
        let launcher = self.target.launcher()?;
        destination.create_folder().into_diagnostic()?;
        let log = tempfile::TempDir::with_prefix("rocspec-log-")
            .into_diagnostic()
            .wrap_err("cannot make a folder for the log; set TMPDIR to one that can be written")?;
        let session =
            Session::create(&launcher, log.path(), self.domains.domains()).into_diagnostic()?;

        let (program, arguments) = (&self.words[0], &self.words[1..]);
        let mut command = launcher.command(program);
        session.prepare(command.args(arguments));
        let status = foreground::run(&mut command)
            .into_diagnostic()
            .wrap_err_with(|| format!("cannot run {}", program.display()))?;

        let written = session.finish(status).and_then(|trace| {
            let files = export::write(&trace, &destination, &self.output.formats())?;
            report(trace.metadata(), &files);
            Ok(status)
        });
        written.into_diagnostic().wrap_err_with(|| {
            format!("the trace was not written; its log is kept in {}", log.keep().display())
        })
    }
}

fn report(metadata: &Metadata, files: &[PathBuf]) {
    let mut lines: Vec<_> = files.iter().map(|file| format!("wrote {}", file.display())).collect();
    if files.is_empty() {
        lines.push("nothing was recorded, so no file was written".into());
    } else if metadata.simulated {
        lines.push("this trace is simulated: its times say nothing about a real GPU".into());
    }
    lines.extend(metadata.problems().iter().map(|problem| format!("warning: {problem}")));
    for line in lines {
        // Ctrl-C may have ended the reader of a pipe, which is no reason to change our status.
        let _ = writeln!(std::io::stderr(), "rocspec: {line}");
    }
}
