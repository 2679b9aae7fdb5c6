//! A model's numbers, each with where it comes from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ModelError;

/// The file of one architecture: a line such as
/// `lds_latency = { value = 44, basis = "fitted", note = "..." }` for each number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Parameters(pub BTreeMap<String, Parameter>);

/// One number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// In cycles, unless it counts something else.
    pub value: u32,
    /// How far to trust it.
    pub basis: Basis,
    /// How to look for a fitted value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<Search>,
    /// What it means, or its source.
    #[serde(default)]
    pub note: String,
}

/// Where a number comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// From thread traces.
    Fitted,
    /// From AMD's manuals or sources.
    Documented,
    /// A guess, or another architecture's value.
    Assumed,
}

/// The values that fitting tries, beginning with the first.
pub type Search = Vec<u32>;

impl Parameters {
    /// Reads a file's text.
    pub fn parse(text: &str) -> Result<Self, ModelError> {
        toml::from_str(text).map_err(|error| ModelError::Parameters(error.to_string()))
    }

    /// The value called `name`.
    pub fn get(&self, name: &str) -> Result<u32, ModelError> {
        let missing = || ModelError::Parameters(format!("`{name}` is missing"));
        Ok(self.0.get(name).ok_or_else(missing)?.value)
    }
}
