//! The output of `hipblaslt-bench` and `rocblas-bench`: a header and a row for each result.

use std::mem::take;
use std::sync::Arc;

use super::blas::{self, Command};
use super::cells::Row;
use super::device::{after, number_after};
use super::findings::{self, Fault, Findings};
use super::header::{Column, HIPBLASLT};
use super::lines::Line;
use crate::problem::{Element, Problem};
use crate::run::{Trial, Validation};

const GIB: f64 = (1u64 << 30) as f64;

#[derive(Default)]
pub(super) struct Reader {
    /// The 7 of `[7]:` before the header, until a row takes it.
    index: Option<u64>,
    is_after_winner: bool,
    /// Whether lines such as `--Solution name:` are about the last trial.
    is_open: bool,
    is_named: bool,
    /// The command lines since the last row.
    commands: Vec<Command>,
    last: Option<Current>,
}

struct Current {
    problem: Problem,
    place: usize,
    index: Option<u64>,
    library_index: Option<u64>,
}

impl Reader {
    pub fn start_table(&mut self, line: Line<'_>) {
        // A time stamp in brackets may come first, but a space or a comma follows that.
        self.index = line.text.rsplit_once(']').and_then(|(before, rest)| {
            let is_attached = rest.starts_with(|it: char| it == ':' || it.is_ascii_alphabetic());
            before.rsplit_once('[').filter(|_| is_attached)?.1.parse().ok()
        });
        self.is_open = false;
    }

    pub fn row(&mut self, row: &Row<'_>, found: &mut Findings) -> Result<bool, Fault> {
        let size = row.text(if row.header.has(Column::N) { Column::N } else { Column::M });
        let is_size = |it: char| it.is_ascii_digit() || "(),.eE+ ".contains(it);
        if !size.contains(|it: char| it.is_ascii_digit()) || !size.chars().all(is_size) {
            return Ok(false);
        }
        self.is_open = false;
        let (index, is_winner) = (self.index.take(), take(&mut self.is_after_winner));
        let commands = take(&mut self.commands);
        row.check_width()?;
        let problem = blas::problem(row, commands.first().filter(|_| commands.len() == 1))?;
        let (time_us, gflops) = (row.number(Column::Time)?, row.number(Column::Gflops)?);
        let unit = if row.header.program == HIPBLASLT { GIB } else { 1e9 };
        let bandwidth = row.number(Column::Bandwidth)?.map(|figure| figure * unit);
        let derived_us = findings::time_us(problem.flops(), gflops);
        if row.may_be_cut(row.header.names.len() - 1) && !is_whole(row, derived_us) {
            return Err(Fault::cut());
        }
        let time_us = if row.header.has(Column::Time) { time_us } else { derived_us };
        let library_index = row.library_index();
        let validation = validation(row, &problem);

        let last = self.last.take().filter(|last| last.problem == problem);
        let is_it = |it: &Trial| it.solution.index == index || it.time_us == time_us;
        if is_winner && last.as_ref().is_some_and(|it| found.trials(it.place).iter().any(is_it)) {
            self.last = last;
            return Ok(true);
        }
        let goes_on = |last: &Current| match index {
            Some(_) => is_winner || index > last.index,
            None => library_index != last.library_index,
        };
        let place = match last.filter(goes_on) {
            Some(last) => last.place,
            None => found.add_problem(problem.clone()),
        };
        let number = library_index.or(index).unwrap_or(0);
        let position = index.unwrap_or(found.trials(place).len() as u64);
        let solution = found.solution(&number.to_string(), Some(position), library_index);
        let trial = Trial {
            time_us,
            reported_gflops: gflops,
            reported_bandwidth: bandwidth,
            sensors: findings::sensors(row),
            ..findings::trial(solution, validation, row.line)
        };
        found.device.row(row);
        found.add_trial(place, trial);
        self.last = Some(Current { problem, place, index, library_index });
        (self.is_open, self.is_named) = (true, false);
        Ok(true)
    }

    /// Whether the line was one that these programs print between rows.
    pub fn remark(&mut self, line: Line<'_>, found: &mut Findings) -> bool {
        // The labels come early, and a name can be long.
        let start = (0..=160).rev().find_map(|end| line.text.get(..end)).unwrap_or("");
        let value = |label| {
            let rest = &line.text[start.len() - after(start, label)?.len()..];
            Some(rest.trim_matches([' ', '\t', ',', ';', '"']))
        };
        if let Some(index) = value("Solution index:") {
            self.describe(line, None, index.parse().ok(), found);
        } else if let Some(name) = value("Solution name:") {
            self.describe(line, Some(name), None, found);
        } else if let Some(name) = value("kernel name:") {
            if !self.is_named {
                self.describe(line, Some(name), None, found);
            }
        } else if value("Winner:").is_some() {
            (self.is_after_winner, self.is_open) = (true, false);
        } else if let Some(index) = number_after(start, "Skip solution:") {
            if let Some(last) = self.last.as_ref().filter(|_| line.is_ended) {
                let solution = found.solution(&index.to_string(), Some(index as u64), None);
                found.add_trial(last.place, findings::trial(solution, Validation::Skipped, line));
            }
            self.is_open = false;
        } else if let Some(command) = Command::parse(line.text) {
            self.commands.truncate(1);
            self.commands.push(command);
        } else {
            return false;
        }
        true
    }

    fn describe(
        &mut self,
        line: Line<'_>,
        name: Option<&str>,
        library_index: Option<u64>,
        found: &mut Findings,
    ) {
        let Some(last) = self.last.as_ref().filter(|_| self.is_open) else { return };
        if !line.is_ended {
            return found.leave_out(line, "the solution's name or number may be incomplete");
        }
        let Some(old) = found.trials(last.place).last().map(|it| Arc::clone(&it.solution)) else {
            return;
        };
        let number = library_index.filter(|_| !self.is_named).map(|index| index.to_string());
        self.is_named |= name.is_some();
        let name = name.or(number.as_deref()).unwrap_or(&old.name);
        let solution = found.solution(name, old.index, library_index.or(old.library_index));
        if let Some(trial) = found.trials(last.place).last_mut() {
            trial.solution = solution;
        }
    }
}

/// Whether a row that ends the log without a line break is known to be complete: its last value
/// is one that no result depends on, or a time that the speed confirms in all six digits.
fn is_whole(row: &Row<'_>, derived_us: Option<f64>) -> bool {
    let last = row.at(row.len() - 1);
    if !row.ends_in(Column::Time) {
        let is_tolerance = row.ends_in(Column::Rtol) && row.header.has(Column::Atol);
        let name = &row.header.names[row.len() - 1];
        return is_tolerance || name.starts_with("CPU") || name.eq_ignore_ascii_case("us");
    }
    let figure = |column| row.number(column).ok().flatten();
    let (Some(time), Some(gflops), Some(derived)) =
        (figure(Column::Time), figure(Column::Gflops), derived_us)
    else {
        return false;
    };
    let rounding = |value: f64| 0.5e-5 * 10f64.powf(value.log10().floor()) / value;
    !last.ends_with('.') && (time / derived - 1.0).abs() <= rounding(time) + rounding(gflops)
}

/// The programs print an error's norm and no verdict, so the limits here are generous.
fn validation(row: &Row<'_>, problem: &Problem) -> Validation {
    let result = match problem {
        Problem::Gemm(gemm) => gemm.types.map(|types| types.d),
        Problem::Other(routine) => routine.element,
    };
    let limit = match result {
        Some(Element::F8 | Element::F6 | Element::F4) | None => 0.25,
        Some(Element::Bf16) => 0.1,
        Some(_) => 0.01,
    };
    let norms = [Column::NormError, Column::SecondNormError].map(|it| row.number(it).ok()?);
    let tolerances = [Column::Atol, Column::Rtol].map(|column| row.text(column));
    if norms.iter().flatten().any(|norm| norm.is_nan() || norm.abs() > limit)
        || tolerances.iter().any(|word| word.eq_ignore_ascii_case("failed"))
    {
        Validation::Failed("FAILED".into())
    } else if norms.iter().any(Option::is_some) || tolerances != ["", ""] {
        Validation::Passed
    } else {
        Validation::NoCheck
    }
}
