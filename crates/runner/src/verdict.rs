//! The rules that turn the checks of a case into its status.

use rocspec_check::{Check, Failure, Outcome};
use rocspec_manifest::ExpectedFailure;

use crate::results::Status;

/// The status, with its reason where it has one. A surprise pass is added to `checks` as a failure,
/// and under `strict` the skipped ones become failures.
pub(crate) fn judge(
    checks: &mut Vec<Check>,
    xfail: Option<&ExpectedFailure>,
    strict: bool,
) -> (Status, Option<String>) {
    let reasons = checks.iter().filter_map(|check| check.outcome.skip_reason());
    let reasons: Vec<_> = reasons.map(str::to_owned).collect();
    if strict && !reasons.is_empty() {
        for check in checks {
            if let Outcome::Skipped(reason) = &check.outcome {
                let found = format!("that it was skipped, which `--strict` forbids: {reason}");
                check.outcome = Outcome::Failed(Failure::new(found));
            }
        }
        return (Status::Failed, None);
    }
    let has_failed = failures(checks).next().is_some();
    let all_skipped = reasons.len() == checks.len();
    match (has_failed, xfail, reasons.into_iter().next()) {
        (true, Some(xfail), _) if fails_as(checks, xfail) => {
            (Status::FailedAsExpected, Some(xfail.reason.clone()))
        }
        (true, ..) => (Status::Failed, None),
        (false, _, reason @ Some(_)) if xfail.is_some() || all_skipped => (Status::Ignored, reason),
        (false, _, Some(_)) => (Status::Partial, None),
        (false, None, None) => (Status::Passed, None),
        (false, Some(xfail), None) => {
            checks.push(Check {
                span: Some(xfail.span),
                expected: format!("a failure ({})", xfail.reason),
                outcome: Outcome::Failed(Failure::new(
                    "that the case passed; remove this `xfail` entry",
                )),
            });
            (Status::Failed, None)
        }
    }
}

fn failures(checks: &[Check]) -> impl Iterator<Item = (&Check, &Failure)> {
    checks.iter().filter_map(|check| Some((check, check.outcome.failure()?)))
}

fn fails_as(checks: &[Check], xfail: &ExpectedFailure) -> bool {
    failures(checks).all(|(check, failure)| {
        let text = format!("expected {}, found {}", check.expected, failure.found);
        xfail
            .message
            .as_ref()
            .is_none_or(|glob| glob.matches(&text) || glob.matches(&failure.found))
    })
}

#[cfg(test)]
mod tests {
    use rocspec_manifest::Glob;

    use super::Status::{Failed, FailedAsExpected, Ignored, Partial, Passed};
    use super::*;

    /// A letter for each check: held, skipped, or failed with that letter as what was found.
    fn status(letters: &str, xfail: Option<&str>, strict: bool) -> Status {
        let outcome = |letter| match letter {
            'h' => Outcome::Held,
            's' => Outcome::Skipped("why".into()),
            found => Outcome::Failed(Failure::new(found)),
        };
        let check = |letter| Check { span: None, expected: "it".into(), outcome: outcome(letter) };
        let xfail = xfail.map(|glob| ExpectedFailure {
            reason: "known".into(),
            message: Some(Glob::new(glob)),
            span: (0..0).into(),
        });
        judge(&mut letters.chars().map(check).collect(), xfail.as_ref(), strict).0
    }

    #[test]
    fn a_skip_is_never_a_pass() {
        let letters = ["", "h", "hs", "ss", "sx"];
        assert_eq!(
            letters.map(|checks| status(checks, None, false)),
            [Passed, Passed, Partial, Ignored, Failed]
        );
        assert_eq!(
            letters.map(|checks| status(checks, None, true)),
            [Passed, Passed, Failed, Failed, Failed]
        );
    }

    #[test]
    fn an_expected_failure_must_happen_and_must_fit() {
        let statuses =
            ["hx", "xy", "h", "hs"].map(|checks| status(checks, Some("*found x"), false));
        assert_eq!(statuses, [FailedAsExpected, Failed, Failed, Ignored]);
    }
}
