//! Statistics for people, as the tables of `rocprofv3`, and for programs, as JSON.

use std::cmp::Reverse;

use regex::Regex;
use rocspec_report::markup::on_one_line;
use serde_json::{Value, json};

use super::{Group, Statistics, Tally, scientific};
use crate::model::Metadata;

/// The order in which rocprofv3 prints domains. Any other comes first.
const ORDER: [&str; 8] = [
    "HSA_API",
    "HIP_API",
    "MARKER_API",
    "KERNEL_DISPATCH",
    "MEMORY_COPY",
    "SCRATCH_MEMORY",
    "MEMORY_ALLOCATION",
    "OMPT",
];

/// A unit of time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Unit {
    /// What rocprofv3 calls it.
    pub name: &'static str,
    /// Its length.
    pub nanoseconds: u64,
}

impl Unit {
    /// The units of a summary, by rocprofv3's names.
    pub const NAMES: [&str; 4] = ["sec", "msec", "usec", "nsec"];

    /// One of [`Self::NAMES`], `min` or `hour`.
    pub fn named(name: &str) -> Option<Self> {
        const SECOND: u64 = 1_000_000_000;
        let short = Self::NAMES.into_iter().zip([SECOND, 1_000_000, 1_000, 1]);
        let mut units = short.chain([("min", 60 * SECOND), ("hour", 3600 * SECOND)]);
        units.find(|unit| unit.0 == name).map(|(name, nanoseconds)| Self { name, nanoseconds })
    }
}

impl Default for Unit {
    fn default() -> Self {
        Self { name: "nsec", nanoseconds: 1 }
    }
}

/// The domains whose whole label, such as `HIP_API`, matches a regular expression.
#[derive(Debug, Clone)]
pub struct DomainPattern {
    written: String,
    whole: Regex,
}

impl std::str::FromStr for DomainPattern {
    type Err = regex::Error;

    fn from_str(written: &str) -> Result<Self, regex::Error> {
        // First as it was written, so that an error quotes the user's own text.
        Regex::new(written)?;
        Ok(Self { written: written.to_owned(), whole: Regex::new(&format!("^(?:{written})$"))? })
    }
}

/// Which tables to print.
#[derive(Debug, Clone, Default)]
pub struct Summary {
    /// One for each domain.
    pub per_domain: bool,
    /// One for each of these sets of domains.
    pub groups: Vec<DomainPattern>,
    /// One of all domains.
    pub overall: bool,
    /// The unit of their times.
    pub unit: Unit,
}

impl Summary {
    /// Whether no table is asked for.
    pub fn is_empty(&self) -> bool {
        !self.per_domain && !self.overall && self.groups.is_empty()
    }

    /// The tables, followed by what their reader must know.
    pub fn render(&self, statistics: &Statistics, simulated: bool) -> String {
        let mut all = statistics.groups();
        all.sort_by_key(|group| ORDER.iter().position(|&label| label == group.label));
        let titled = |groups: &[&Group<'_>]| {
            let labels = Vec::from_iter(groups.iter().map(|group| group.label));
            table(&format!("{} SUMMARY", labels.join(" + ")), groups, self.unit)
        };
        let mut text = String::new();
        if self.per_domain {
            text.extend(all.iter().map(|group| titled(&[group])));
        }
        for DomainPattern { written, whole } in &self.groups {
            let chosen = Vec::from_iter(all.iter().filter(|group| whole.is_match(group.label)));
            text += &match chosen.as_slice() {
                [] => format!("The summary group `{written}` matches no domain that has events.\n"),
                chosen => titled(chosen),
            };
        }
        if all.is_empty() {
            text += "No event has a duration, so there is nothing to summarise.\n";
        } else if self.overall {
            text += &table("SUMMARY", &Vec::from_iter(&all), self.unit);
        }
        if statistics.left_out > 0 {
            let count = statistics.left_out;
            text += &format!("Not counted, as unfinished or ending before their start: {count}.\n");
        }
        if simulated {
            text += "SIMULATED: these times say nothing about a real GPU.\n";
        }
        text
    }
}

fn table(title: &str, groups: &[&Group<'_>], unit: Unit) -> String {
    let whole: Tally = groups.iter().map(|group| &group.tally).collect();
    let mut rows = Vec::from_iter(groups.iter().flat_map(|group| {
        group.names.iter().map(|(name, tally)| (on_one_line(name), group.label, tally))
    }));
    rows.sort_by_key(|(.., tally)| Reverse(tally.total));
    let names = rows.iter().map(|(name, ..)| name.chars().count()).fold(40, usize::max);
    let domains = groups.iter().map(|group| group.label.len()).fold(12, usize::max);
    // One endless name should not pad every other row to its length.
    let widths = [names.min(4096), domains, 15, 15, 15, 13, 15, 15, 15];

    let timed = |column| format!("{column} ({})", unit.name);
    let [duration, average, min, max] = ["DURATION", "AVERAGE", "MIN", "MAX"].map(timed);
    let header =
        ["NAME", "DOMAIN", "CALLS", &duration, &average, "PERCENT (INC)", &min, &max, "STDDEV"];
    let mut text = format!("\nROCPROFV3 {title}:\n\n");
    text.extend(header.iter().zip(widths).map(|(name, width)| format!("| {name:^width$} ")));
    text += "|\n";
    text.extend(widths.map(|width| format!("|{}", "-".repeat(width + 2))));
    text += "|\n";

    let exact = |time: u64| shortest(time as f64 / unit.nanoseconds as f64);
    let rounded = |time: f64| scientific(time / unit.nanoseconds as f64, 3);
    for (name, label, tally) in rows {
        text += &format!("| {name:<0$} | {label:<domains$} ", widths[0]);
        let figures = [
            tally.calls.to_string(),
            exact(tally.total),
            rounded(tally.mean()),
            format!("{:.6}", tally.percent_of(&whole)),
            exact(tally.min),
            exact(tally.max),
            rounded(tally.deviation()),
        ];
        let cells = figures.iter().zip(&widths[2..]);
        text.extend(cells.map(|(figure, &width)| format!("| {figure:>width$} ")));
        text += "|\n";
    }
    text + "\n"
}

/// The fewest digits that give the number back, with an exponent if it is small.
fn shortest(number: f64) -> String {
    if number == 0.0 || number >= 1e-4 {
        return number.to_string();
    }
    let digits = format!("{number:e}").find('e').unwrap_or(0);
    scientific(number, digits.saturating_sub("1.".len()))
}

impl Statistics {
    /// The statistics of the trace that `metadata` describes, with times in nanoseconds.
    pub fn to_json(&self, metadata: &Metadata) -> Value {
        let entry = |name: &str, tally: &Tally| {
            json!({
                "name": name, "calls": tally.calls, "total_ns": tally.total,
                "mean_ns": tally.mean(), "min_ns": tally.min, "max_ns": tally.max,
                "stddev_ns": tally.deviation(),
            })
        };
        let domain = |group: &Group<'_>| {
            let mut domain = entry(group.label, &group.tally);
            domain["names"] = group.names.iter().map(|(name, tally)| entry(name, tally)).collect();
            domain
        };
        json!({
            "schema": 1,
            "simulated": metadata.simulated,
            "problems": Vec::from_iter(metadata.problems().iter().map(ToString::to_string)),
            "left_out": self.left_out,
            "domains": Vec::from_iter(self.groups().iter().map(domain)),
        })
    }
}
