//! Shows a run as it goes: a line for each case and, on a terminal, a progress line below them.

use std::io::{self, Write};
use std::time::Duration;

use console::style;
use indicatif::{ProgressBar, ProgressStyle};
use libtest_mimic::ColorSetting;
use rocspec_report::units::counted;

use crate::results::{CaseResult, Event, Reporter, Status};
use crate::text::Summary;

pub(crate) struct Terminal {
    /// It draws on standard error, and only if that is a terminal.
    progress: ProgressBar,
    running: Vec<String>,
    name_width: usize,
}

impl Terminal {
    pub(crate) fn new(color: Option<ColorSetting>, name_width: usize) -> Self {
        if let Some(forced @ (ColorSetting::Always | ColorSetting::Never)) = color {
            console::set_colors_enabled(forced == ColorSetting::Always);
        }
        let look = ProgressStyle::with_template("[{elapsed}] {bar:24} {pos}/{len} {wide_msg}");
        let progress = ProgressBar::no_length().with_style(look.expect("the template is valid"));
        Self { progress, running: Vec::new(), name_width }
    }

    fn print(&self, text: &str) -> io::Result<()> {
        match self.progress.suspend(|| io::stdout().write_all(text.as_bytes())) {
            // A reader that has seen enough, such as `head`, does not change the verdict.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written,
        }
    }
}

impl Reporter for Terminal {
    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        match *event {
            Event::RunStarted(run) => {
                let count = run.case_count;
                self.print(&format!("\nrunning {}\n", counted(count, "test")))?;
                self.progress.set_length(count as u64);
                self.progress.enable_steady_tick(Duration::from_millis(500));
            }
            Event::CaseStarted(name) => self.running.push(name.to_owned()),
            Event::CaseFinished(case) => {
                self.running.retain(|name| *name != case.name);
                self.progress.inc(1);
                if case.status != Status::Interrupted {
                    self.print(&format!(
                        "test {:1$} ... {2}\n",
                        case.name,
                        self.name_width,
                        verdict(case)
                    ))?;
                }
            }
            Event::RunFinished(results) => {
                self.progress.finish_and_clear();
                return self.print(&Summary(results).to_string());
            }
        }
        self.progress.set_message(self.running.join(", "));
        Ok(())
    }
}

fn verdict(case: &CaseResult) -> String {
    let (word, remark) = match case.status {
        Status::Passed => (style("ok").green(), ""),
        Status::Partial => (style("ok").yellow(), " (partial)"),
        Status::Flaky => (style("ok").yellow(), " (flaky)"),
        Status::FailedAsExpected => (style("ok").green(), " (failed as expected)"),
        Status::Ignored | Status::Interrupted => (style("ignored").yellow(), ""),
        Status::Failed => (style("FAILED").red(), ""),
        Status::Error => (style("FAILED").red(), " (error)"),
    };
    match &case.reason {
        Some(reason) if case.status == Status::Ignored => format!("{word}, {reason}"),
        _ => format!("{word}{remark}"),
    }
}
