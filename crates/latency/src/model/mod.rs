//! Predicts each instruction's cycles from the instructions and the waves alone.

mod cdna;
pub mod fit;
pub mod lds;
mod parameters;
mod rdna;

pub use parameters::{Basis, Parameter, Parameters};

use crate::arch::is_rdna;
use crate::listing::Listing;
use crate::prediction::{Hints, Prediction};
use crate::schedule::Schedule;

/// Each architecture's parameters.
const DATA: &[(&str, &str)] = &[
    ("gfx90a", include_str!("../../data/gfx90a.toml")),
    ("gfx942", include_str!("../../data/gfx942.toml")),
    ("gfx950", include_str!("../../data/gfx950.toml")),
    ("gfx11", include_str!("../../data/gfx11.toml")),
    ("gfx12", include_str!("../../data/gfx12.toml")),
];

/// Why there is no model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// No data for it.
    #[error("there is no latency model of `{0}`; there are models of {known}", known = Model::architectures().join(", "))]
    Architecture(String),
    /// Its data is wrong.
    #[error("the model's parameters are wrong: {0}")]
    Parameters(String),
}

/// The model of one architecture.
#[derive(Debug, Clone)]
pub struct Model {
    arch: String,
    parameters: Parameters,
    family: Family,
}

#[derive(Debug, Clone)]
enum Family {
    Cdna(Box<cdna::Timing>),
    Rdna(Box<rdna::Rdna>),
}

impl Model {
    /// The architectures that have a model. `gfx11` and `gfx12` stand for their families.
    pub fn architectures() -> Vec<&'static str> {
        DATA.iter().map(|(name, _)| *name).collect()
    }

    /// The model of a target such as `gfx942`, `gfx942:xnack-` or `gfx1201`.
    pub fn for_arch(arch: &str) -> Result<Self, ModelError> {
        let target = arch.split(':').next().unwrap_or(arch).to_lowercase();
        let (_, data) = DATA
            .iter()
            .find(|(name, _)| target.starts_with(name))
            .ok_or_else(|| ModelError::Architecture(arch.to_owned()))?;
        Self::new(&target, Parameters::parse(data)?)
    }

    /// The model of `arch` with other parameters.
    pub fn new(arch: &str, parameters: Parameters) -> Result<Self, ModelError> {
        let family = match is_rdna(arch) {
            true => Family::Rdna(rdna::Rdna::new(&parameters)?.into()),
            false => Family::Cdna(cdna::Timing::new(&parameters)?.into()),
        };
        Ok(Self { arch: arch.to_owned(), parameters, family })
    }

    /// The target that it models.
    pub fn arch(&self) -> &str {
        &self.arch
    }

    /// Its numbers.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// One prediction for each line of `listing`, or `None` where no wave ran it.
    pub fn predict(
        &self,
        listing: &Listing,
        schedule: &Schedule,
        hints: &Hints,
    ) -> Vec<Option<Prediction>> {
        match &self.family {
            Family::Cdna(timing) => cdna::Dispatch::new(listing, schedule).predict(hints, timing),
            Family::Rdna(rdna) => rdna.predict(listing, schedule, hints),
        }
    }
}
