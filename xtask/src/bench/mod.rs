//! `cargo xtask bench`: how fast rocspec itself is.
//!
//! A shared machine's speed drifts, so each figure is a ratio to a floor or a peer that was measured
//! right beside it, and is the median over several such pairs. A missed goal is shown, not an error.

mod bed;
mod export;
mod latency;
mod latency_read;
mod launches;
mod markers;
mod perf;
mod runner;
mod software_gpu;

use anyhow::{Result, ensure};
use rocspec_report::units;

use self::bed::Bed;

type Group = (&'static str, fn(&Bed) -> Result<()>);

const GROUPS: &[Group] = &[
    ("markers", markers::run),
    ("launches", launches::run),
    ("export", export::run),
    ("software-gpu", software_gpu::run),
    ("runner", runner::run),
    ("perf", perf::run),
    ("latency-read", latency_read::run),
];

/// This group times nothing, so it needs no build of `rocspec`.
const SCORES: &str = "latency";

/// Runs the group called `filter`, or else all whose names hold it.
pub fn run(filter: &str) -> Result<()> {
    let names: Vec<_> = GROUPS.iter().map(|(name, _)| *name).chain([SCORES]).collect();
    let is_chosen =
        |name: &str| if names.contains(&filter) { name == filter } else { name.contains(filter) };
    let any = names.iter().any(|name| is_chosen(name));
    ensure!(any, "no group matches `{filter}`; there are: {}", names.join(", "));
    let timed: Vec<_> = GROUPS.iter().filter(|(name, _)| is_chosen(name)).collect();
    if !timed.is_empty() {
        let bed = Bed::new()?;
        for (name, run) in timed {
            println!("{name}");
            run(&bed)?;
        }
    }
    if is_chosen(SCORES) {
        println!("{SCORES}");
        latency::run()?;
    }
    Ok(())
}

/// What is measured, against what, and the most that their ratio should be.
struct Comparison<'a> {
    subject: &'a str,
    reference: &'a str,
    goal: f64,
}

impl Comparison<'_> {
    /// Takes `rounds` pairs of the subject's and the reference's seconds, and prints the median one.
    fn measure(&self, rounds: usize, mut pair: impl FnMut() -> Result<(f64, f64)>) -> Result<()> {
        let mut pairs = (0..rounds).map(|_| pair()).collect::<Result<Vec<_>>>()?;
        pairs.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let (subject, reference) = pairs[pairs.len() / 2];
        let ratio = subject / reference;
        println!(
            "  {ratio:>7.2} x  goal {:<5} {:<6}  {}: {}; {}: {}",
            self.goal,
            if ratio <= self.goal { "met" } else { "MISSED" },
            self.subject,
            units::time(subject * 1e9),
            self.reference,
            units::time(reference * 1e9),
        );
        Ok(())
    }
}
