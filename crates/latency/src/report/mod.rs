//! A listing with the profiler's cycles and a model's.

mod instruction;
mod summary;
mod tolerances;

pub use instruction::Instruction;
pub(crate) use instruction::difference;
use serde::Serialize;
pub use summary::{Coverage, SourceLine, Totals};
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
}
