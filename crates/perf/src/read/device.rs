//! What a log says of its device.

use super::cells::Row;
use super::header::Column;
use super::lines::Line;
use crate::run::DeviceClues;

#[derive(Default)]
pub(super) struct Witness {
    /// The architecture in the first solution's name.
    pub built_for: Option<String>,
    pub is_simulated: bool,
    /// The device that the banner says is used.
    target: Option<f64>,
    /// Whether the banner is now describing another one.
    is_elsewhere: bool,
    name: Claim<String>,
    arch: Claim<String>,
    compute_units: Claim<u32>,
    clock_mhz: Claim<f64>,
    memory_clock_mhz: Claim<f64>,
    memory_bytes: Claim<u64>,
}

/// A value that a log may give many times.
#[derive(Default)]
struct Claim<T> {
    value: Option<T>,
    is_disputed: bool,
}

impl<T: PartialEq> Claim<T> {
    fn hear(&mut self, value: Option<T>) {
        match (&self.value, value) {
            (None, value) => self.value = value,
            (Some(known), Some(value)) => self.is_disputed |= *known != value,
            (Some(_), None) => {}
        }
    }

    fn agreed(self) -> Option<T> {
        self.value.filter(|_| !self.is_disputed)
    }
}

impl Witness {
    pub fn row(&mut self, row: &Row<'_>) {
        self.compute_units.hear(row.reading(Column::ComputeUnits).map(|count| count as u32));
    }

    /// Whether the line was about a device.
    pub fn remark(&mut self, line: Line<'_>) -> bool {
        let text = line.text;
        if !line.is_ended {
            return false;
        } else if text.contains("Query device success") {
            self.target = number_after(text, "Target device ID is");
        } else if let Some(rest) = after(text, "Device ID ") {
            self.is_elsewhere = self.target.is_some() && self.target != number_after(rest, "");
            let described = after(rest, ":").filter(|_| !self.is_elsewhere).unwrap_or("");
            let name = described.split("gfx").next().unwrap_or("");
            let name = name.trim_matches([' ', '\t', '-', ',', ';', '"']);
            self.name.hear((!name.is_empty()).then(|| name.to_owned()));
            self.arch.hear(architecture(described));
        } else if text.contains("max. SCLK") {
            if !self.is_elsewhere {
                self.clock_mhz.hear(number_after(text, "SCLK").filter(|&it| it > 0.0));
                self.memory_clock_mhz.hear(number_after(text, "MCLK").filter(|&it| it > 0.0));
                let gigabytes = number_after(text, "with ").filter(|_| text.contains("GB memory"));
                self.memory_bytes.hear(gigabytes.map(|it| (it * 1e9).round() as u64));
            }
        } else if text.contains("Run on the software GPU") {
            self.is_simulated = true;
        } else if let Some(rest) = after(text, "Detected local GPU with ISA") {
            self.arch.hear(architecture(rest));
        } else {
            return false;
        }
        true
    }

    pub fn into_clues(self, notes: &mut Vec<String>) -> DeviceClues {
        if self.name.is_disputed || self.arch.is_disputed || self.compute_units.is_disputed {
            notes.push("the log names devices that differ, and not which one was used".into());
            return DeviceClues::default();
        }
        DeviceClues {
            name: self.name.agreed(),
            arch: self.arch.agreed().or(self.built_for),
            compute_units: self.compute_units.agreed(),
            clock_mhz: self.clock_mhz.agreed(),
            memory_clock_mhz: self.memory_clock_mhz.agreed(),
            memory_bytes: self.memory_bytes.agreed(),
            ..DeviceClues::default()
        }
    }
}

/// What follows the first `label`.
pub(super) fn after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    // Most lines lack the label, and `contains` is much the faster at finding that out.
    if text.contains(label) { Some(text.split_once(label)?.1) } else { None }
}

pub(super) fn number_after(text: &str, label: &str) -> Option<f64> {
    let rest = after(text, label)?.trim_start();
    rest.split(|it: char| !it.is_ascii_digit() && it != '.').next()?.parse().ok()
}

fn architecture(text: &str) -> Option<String> {
    let number = after(text, "gfx")?.split(|it: char| !it.is_ascii_hexdigit()).next()?;
    (!number.is_empty() && number != "000").then(|| format!("gfx{number}"))
}
