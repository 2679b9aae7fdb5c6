//! The stored values that `baseline` stands for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Failure;

/// One stored figure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Stored {
    /// A count, an aggregate or a field, in nanoseconds or bytes where it has a unit.
    Number(f64),
    /// The names of a selection, in launch order.
    Names(Vec<String>),
}

/// The figures of one case, each under a description of its selection, group and function.
pub type Figures = BTreeMap<String, Stored>;

/// What a run does with its figures.
#[derive(Debug)]
pub enum Baseline<'a> {
    /// Compares them with these.
    Compare(&'a Figures),
    /// Stores them here, so that each is its own baseline.
    Save(&'a mut Figures),
}

impl Baseline<'_> {
    pub(crate) fn number(&mut self, key: String, found: f64) -> Result<f64, Failure> {
        match self.exchange(&key, Stored::Number(found)) {
            Some(Stored::Number(stored)) => Ok(stored),
            _ => Err(missing(&key)),
        }
    }

    pub(crate) fn names(
        &mut self,
        key: String,
        found: Vec<String>,
    ) -> Result<Vec<String>, Failure> {
        match self.exchange(&key, Stored::Names(found)) {
            Some(Stored::Names(stored)) => Ok(stored),
            _ => Err(missing(&key)),
        }
    }

    fn exchange(&mut self, key: &str, found: Stored) -> Option<Stored> {
        match self {
            Self::Compare(figures) => figures.get(key).cloned(),
            Self::Save(figures) => {
                figures.insert(key.to_owned(), found.clone());
                Some(found)
            }
        }
    }
}

fn missing(key: &str) -> Failure {
    let advice = "store one with `rocspec test --save-baseline`".to_owned();
    Failure::with_details(format!("no baseline is stored for {key}"), vec![advice])
}
