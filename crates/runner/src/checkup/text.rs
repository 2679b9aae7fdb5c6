//! The text of the report. It is a stored format: raise the number in its first line if a part moves
//! or changes its meaning.

use std::time::Duration;

use rocspec_launch::Backend;

const FORMAT: &str = "rocspec doctor report, format 1";

/// What came of a step, and why if it did not pass.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Passed,
    Skipped(String),
    Failed(String),
}

impl Outcome {
    pub(super) fn map_reason(self, change: impl Fn(&str) -> String) -> Self {
        match self {
            Self::Passed => Self::Passed,
            Self::Skipped(reason) => Self::Skipped(change(&reason)),
            Self::Failed(reason) => Self::Failed(change(&reason)),
        }
    }

    fn line(&self) -> String {
        match self {
            Self::Passed => "passed".into(),
            Self::Skipped(reason) => format!("skipped: {}", one_line(reason)),
            Self::Failed(reason) => format!("FAILED: {}", one_line(reason)),
        }
    }
}

pub(super) fn head(backend: Backend, facts: &[(&str, String)]) -> String {
    let warning = match backend {
        Backend::Sim => "SIMULATED: this ran on the software GPU, and says nothing about a card.\n",
        Backend::Amd => "",
    };
    let facts: String =
        facts.iter().map(|(name, value)| format!("{name:13} {}\n", one_line(value))).collect();
    format!("{FORMAT}\n{warning}\n{facts}")
}

pub(super) fn beginning(name: &str, words: &[&str]) -> String {
    let words = shlex::try_join(words.iter().copied()).unwrap_or_default();
    format!("\n== {name}\n$ rocspec {words}\n")
}

/// Output is indented, so that none of it can pass for a line of the report.
pub(super) fn end(output: &[String], outcome: &Outcome, took: Duration) -> String {
    let indented = |line: &String| format!("    {}", one_line(line)).trim_end().to_owned() + "\n";
    let output: String = output.iter().map(indented).collect();
    format!("{output}{} ({:.1} s)\n", outcome.line(), took.as_secs_f64())
}

pub(super) fn row(name: &str, outcome: &Outcome) -> String {
    format!("{name:13} {}\n", outcome.line())
}

pub(super) fn summary(outcomes: &[(&str, Outcome)]) -> String {
    let rows: String = outcomes.iter().map(|(name, outcome)| row(name, outcome)).collect();
    format!("\n== summary\n{rows}")
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_1_keeps_its_shape() {
        let outcome = Outcome::Failed("exit\ncode 1".into());
        let parts = [
            head(Backend::Amd, &[("backend", "amd".into())]),
            beginning("bench", &["bench", "a b"]),
            end(&["== summary".into(), String::new()], &outcome, Duration::from_millis(1500)),
            summary(&[("bench", outcome)]),
        ];
        let sample = "rocspec doctor report, format 1\n\nbackend       amd\n\n\
            == bench\n$ rocspec bench 'a b'\n    == summary\n\nFAILED: exit code 1 (1.5 s)\n\n\
            == summary\nbench         FAILED: exit code 1\n";
        assert_eq!(parts.concat(), sample);
    }
}
