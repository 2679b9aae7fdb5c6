//! A listing with the profiler's cycles and a model's, and what follows from the two.

mod instruction;
mod tolerances;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use instruction::Instruction;
pub(crate) use instruction::difference;
use serde::Serialize;
pub use tolerances::Tolerances;

use crate::listing::Listing;
use crate::measured::Measured;
use crate::own::OwnModel;
use crate::prediction::Prediction;
use crate::request::Error;

/// What is known of each instruction of a capture or a listing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    /// What was read.
    pub origin: String,
    /// The architecture of our model, unless that had no part.
    pub arch: Option<String>,
    /// The name of the user's model, if it stands in for ours.
    pub own_model: Option<String>,
    /// What [`Instruction::profiler`] is. `None` for a prediction, where nothing was measured.
    pub statistic: Option<Statistic>,
    /// How many waves were traced, if the capture says.
    pub waves: Option<usize>,
    /// Each way in which the capture is incomplete.
    pub partial: Vec<String>,
    /// What else a reader should know.
    pub notes: Vec<String>,
    /// In the order of their addresses, whether they ran or not.
    pub instructions: Vec<Instruction>,
    /// The user's list beside the capture's, if the two really differ. Otherwise it is empty.
    pub mismatch: Vec<SideBySide>,
    predictions: Vec<Option<Prediction>>,
}

/// How an instruction's many latencies become one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Statistic {
    /// The lower middle value.
    Median,
    /// The sum over the hits, rounded down.
    Mean,
}

impl Statistic {
    /// As reports spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Median => "median",
            Self::Mean => "mean",
        }
    }
}

/// A row of two lists. Where one side is missing, they differ.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SideBySide {
    /// The user's instruction.
    pub model: Option<String>,
    /// The capture's instruction.
    pub profiler: Option<String>,
    /// Its number in the capture.
    pub index: Option<u64>,
}

impl SideBySide {
    /// Whether just one list has it.
    pub fn differs(&self) -> bool {
        self.model.is_none() || self.profiler.is_none()
    }
}

/// Sums over the instructions that have both figures, without `s_endpgm`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    /// How many they are.
    pub compared: u64,
    /// How many have a delta other than 0.
    pub wrong: u64,
    /// The sum of the deltas.
    pub sum: i64,
    /// The sum of their sizes.
    pub abs_sum: u64,
    /// How many are outside the model's range.
    pub surprises: u64,
}

/// How much of the kernels that ran was seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// Their instructions.
    pub instructions: usize,
    /// Those that a wave ran.
    pub executed: usize,
    /// Those of them that have a figure from the model.
    pub modelled: usize,
}

/// A line of the source, with the instructions that were compiled from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct SourceLine<'a> {
    /// As [`Instruction::source`].
    pub source: &'a str,
    /// How many of them ran.
    pub instructions: usize,
    /// The sum of their [`Instruction::cost`].
    pub cycles: u64,
}

impl Report {
    /// Joins what is known of each line of `listing`. Without `measured` it is a prediction.
    pub fn new(
        listing: &Listing,
        measured: Option<&[Measured]>,
        predictions: Vec<Option<Prediction>>,
    ) -> Self {
        let instruction = |(at, line)| {
            let mut instruction = Instruction::new(line, measured.and_then(|all| all.get(at)));
            predictions.get(at).into_iter().flatten().for_each(|it| instruction.predict(it));
            instruction
        };
        let statistic = measured.map(|all| {
            let has_medians = all.iter().any(|it| it.median.is_some());
            if has_medians { Statistic::Median } else { Statistic::Mean }
        });
        let instructions = listing.lines.iter().enumerate().map(instruction).collect();
        Self { statistic, instructions, predictions, ..Self::default() }
    }

    /// The reports of several captures or programs as one, if there is any. `--kernel` need fit
    /// in only one of them.
    pub fn join(
        reports: impl IntoIterator<Item = Result<Self, Error>>,
    ) -> Result<Option<Self>, Error> {
        let (mut joined, mut unfit) = (None::<Self>, None::<(String, Vec<String>)>);
        for report in reports {
            match (report, &mut joined) {
                (Ok(report), Some(all)) => all.append(report),
                (Ok(report), None) => joined = Some(report),
                (Err(Error::NoKernel(asked, names)), _) => {
                    unfit.get_or_insert((asked, Vec::new())).1.extend(names);
                }
                (Err(error), _) => return Err(error),
            }
        }
        match (joined, unfit) {
            (None, Some((asked, names))) => Err(Error::NoKernel(asked, names)),
            (joined, _) => Ok(joined),
        }
    }

    fn append(&mut self, other: Self) {
        self.origin = format!("{}, {}", self.origin, other.origin);
        self.waves = self.waves.zip(other.waves).map(|(own, more)| own + more);
        self.partial.extend(other.partial);
        self.notes.extend(other.notes);
        self.notes.dedup();
        self.instructions.extend(other.instructions);
        self.mismatch.extend(other.mismatch);
        self.predictions.extend(other.predictions);
    }

    /// Keeps only the instructions for which `keep` is true.
    pub fn retain(&mut self, keep: impl Fn(&Instruction) -> bool) {
        let mut kept = self.instructions.iter().map(&keep);
        self.predictions.retain(|_| kept.next().unwrap_or(false));
        self.instructions.retain(keep);
    }

    /// Puts the user's cycles in place of our model's. See [`Self::mismatch`] afterwards.
    pub fn use_model(&mut self, model: &OwnModel) {
        let pairs = model.align(&self.instructions);
        for instruction in &mut self.instructions {
            instruction.expect(None);
            (instruction.cause, instruction.likely_cause) = (None, None);
        }
        for (left, right) in pairs.iter().filter_map(|pair| pair.both()) {
            let (line, instruction) = (&model.lines[left], &mut self.instructions[right]);
            let with_range = |best| [best, line.min.unwrap_or(best), line.max.unwrap_or(best)];
            instruction.expect(line.cycles.map(with_range));
            instruction.explain(self.predictions.get(right).and_then(Option::as_ref));
        }
        let rows = pairs.iter().map(|pair| SideBySide {
            model: pair.left.map(|at| &model.lines[at]).map(|line| match line.address {
                Some(address) => format!("{address:#x} {}", line.text),
                None => line.text.clone(),
            }),
            profiler: pair.right.map(|at| self.instructions[at].text.clone()),
            index: pair.right.map(|at| self.instructions[at].index),
        });
        let differ = pairs.iter().any(|pair| pair.both().is_none());
        self.mismatch = if differ { rows.collect() } else { Vec::new() };
        self.own_model = Some(model.name.clone());
    }

    /// The instructions that ran.
    pub fn executed(&self) -> impl Iterator<Item = &Instruction> + Clone {
        self.instructions.iter().filter(|it| it.executed)
    }

    /// All the instructions of the kernels that ran. A capture also lists others.
    pub fn listed(&self) -> impl Iterator<Item = &Instruction> {
        let kernels = self.instructions.chunk_by(|a, b| a.kernel == b.kernel);
        kernels.filter(|kernel| kernel.iter().any(|it| it.executed)).flatten()
    }

    /// rocRoller's totals.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for instruction in self.instructions.iter().filter(|it| !it.is_end()) {
            let Some(delta) = instruction.delta else { continue };
            totals.compared += 1;
            totals.wrong += u64::from(delta != 0);
            totals.sum = totals.sum.saturating_add(delta);
            totals.abs_sum = totals.abs_sum.saturating_add(delta.unsigned_abs());
            totals.surprises += u64::from(instruction.surprise);
        }
        totals
    }

    /// How much was seen.
    pub fn coverage(&self) -> Coverage {
        Coverage {
            instructions: self.listed().count(),
            executed: self.executed().count(),
            modelled: self.executed().filter(|it| it.model.is_some()).count(),
        }
    }

    /// The sum of every [`Instruction::cost`].
    pub fn cycles(&self) -> u64 {
        self.executed().map(Instruction::cost).fold(0, u64::saturating_add)
    }

    /// The instructions that ran, the costliest first.
    pub fn costliest(&self) -> Vec<&Instruction> {
        let mut all: Vec<_> = self.executed().collect();
        all.sort_by_key(|it| Reverse(it.cost()));
        all
    }

    /// The instructions outside the model's range, first those whose deltas add up to most.
    pub fn surprises(&self) -> Vec<&Instruction> {
        let mut all: Vec<_> = self.executed().filter(|it| it.surprise).collect();
        all.sort_by_key(|it| {
            Reverse(it.abs_delta().zip(it.hits).map(|(a, b)| a.saturating_mul(b)))
        });
        all
    }

    /// The lines of source that ran, the costliest first.
    pub fn sources(&self) -> Vec<SourceLine<'_>> {
        let mut lines = BTreeMap::new();
        for instruction in self.executed() {
            let Some(source) = instruction.source.as_deref() else { continue };
            let line =
                lines.entry(source).or_insert(SourceLine { source, instructions: 0, cycles: 0 });
            line.instructions += 1;
            line.cycles = line.cycles.saturating_add(instruction.cost());
        }
        let mut lines: Vec<_> = lines.into_values().collect();
        lines.sort_by_key(|line| Reverse(line.cycles));
        lines
    }
}
