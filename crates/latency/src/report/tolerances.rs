//! How far a model may be from the profiler.

use super::Report;

/// Limits on a report's [`super::Totals`]. By default there is none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::Args)]
#[command(about = None, long_about = None, group(clap::ArgGroup::new("limit").multiple(true)))]
pub struct Tolerances {
    /// Exit with 1 if more than N instructions have a delta
    #[arg(long, value_name = "N", group = "limit")]
    pub max_wrong: Option<u64>,

    /// Exit with 1 if the sum of the deltas is further than this from 0
    #[arg(long, value_name = "CYCLES", group = "limit")]
    pub max_sum: Option<u64>,

    /// Exit with 1 if the sum of the deltas' sizes is above this
    #[arg(long, value_name = "CYCLES", group = "limit")]
    pub max_abs_sum: Option<u64>,

    /// Exit with 1 if more than N instructions are outside the model's range
    #[arg(long, value_name = "N", group = "limit")]
    pub max_surprises: Option<u64>,

    /// It is enough that one of these limits holds
    #[arg(long, requires = "limit")]
    pub any: bool,
}

impl Tolerances {
    /// Whether there is a limit.
    pub fn is_set(self) -> bool {
        self != Self { any: self.any, ..Self::default() }
    }

    /// Each reason why `report` does not hold. Lists that differ never do, and no limit holds on a
    /// partial capture, or where nothing was compared.
    pub fn failures(self, report: &Report) -> Vec<String> {
        let totals = report.totals();
        let limits = [
            ("the wrong count", totals.wrong, self.max_wrong),
            ("the size of the sum", totals.sum.unsigned_abs(), self.max_sum),
            ("the absolute sum", totals.abs_sum, self.max_abs_sum),
            ("the count of surprises", totals.surprises, self.max_surprises),
        ];
        let limits =
            limits.into_iter().filter_map(|(name, found, most)| Some((name, found, most?)));
        let broken = limits.clone().filter(|(_, found, most)| found > most);
        let mut failures: Vec<_> =
            broken.map(|(name, found, most)| format!("{name} is {found}, above {most}")).collect();
        if self.any && failures.len() < limits.count() {
            failures.clear();
        }
        if let count @ 1.. = report.mismatch.iter().filter(|row| row.differs()).count() {
            failures.push(format!(
                "the two lists differ in {count} of {} lines",
                report.mismatch.len()
            ));
        }
        if self.is_set() && !report.partial.is_empty() {
            failures
                .push("the capture is partial, so it cannot show that a limit holds".to_owned());
        } else if self.is_set() && totals.compared == 0 {
            failures.push("no instruction has both a measurement and a model's figure".to_owned());
        }
        failures
    }
}
