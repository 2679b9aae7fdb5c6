//! `rocspec doctor`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use miette::IntoDiagnostic;
use rocspec_launch::doctor::{self, Health};
use rocspec_report::units::read_time_limit;
use rocspec_runner::checkup;

use crate::exit::{Outcome, WRONG_INPUT};
use crate::target::BackendArgument;

/// Say what was found on this machine, what is missing, and how to mend it
#[derive(clap::Args)]
pub struct Doctor {
    /// Install now whatever the software GPU lacks, and mend what is damaged
    #[arg(long)]
    install: bool,

    /// Remove from the cache what has not been used for so many days [default: 30]
    #[arg(long, value_name = "DAYS", require_equals = true)]
    clean: Option<Option<u32>>,

    /// Try every instrument on the backend, and write a report that you can send
    #[arg(long, value_name = "FILE", conflicts_with_all = ["install", "clean"])]
    report: Option<PathBuf>,

    /// How long each step of the report may take
    #[arg(long, value_name = "SECONDS", default_value = "300", requires = "report")]
    #[arg(visible_alias = "timeout", value_parser = read_time_limit)]
    time_limit: Duration,

    #[command(flatten)]
    backend: BackendArgument,
}

impl Doctor {
    pub fn run(self) -> Outcome {
        if let Some(path) = &self.report {
            let rocspec = std::env::current_exe().into_diagnostic()?;
            return Ok(
                checkup::run(&rocspec, self.backend.choice, self.time_limit, path)?.exit_code()
            );
        }
        if let Some(days) = self.clean {
            let freed = doctor::clean(days.unwrap_or(doctor::STALE_DAYS)).into_diagnostic()?;
            writeln!(io::stdout(), "freed {freed}").into_diagnostic()?;
        }
        let findings = doctor::examine(self.backend.choice, self.install);
        let report: String = findings.iter().map(|finding| format!("{finding}\n")).collect();
        io::stdout().write_all(report.as_bytes()).into_diagnostic()?;
        let broken = findings.iter().any(|finding| finding.health == Health::Broken);
        Ok(if broken { ExitCode::from(WRONG_INPUT) } else { ExitCode::SUCCESS })
    }
}
