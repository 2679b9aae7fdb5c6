//! Matches a case against the conditions of a `skip`, `xfail` or `switch` entry.

use rocspec_trace::rows::Unit;

use crate::error::{Problem, Problems};
use crate::node::{Entry, Node, NodeValue, Table};
use crate::{Condition, Machine};

const BACKENDS: &[&str] = &["sim", "amd", "nvidia"];

/// What the conditions can ask about a case: a name, a value, and whether that is a number.
pub(crate) struct Facts<'a>(Vec<(&'a str, String, bool)>);

impl<'a> Facts<'a> {
    pub(crate) fn new(machine: &Machine, axes: impl Iterator<Item = (&'a str, &'a Node)>) -> Self {
        let of_machine = [
            ("arch", machine.arch.clone(), false),
            ("backend", machine.backend.clone(), false),
            ("gpu", machine.gpu.clone(), false),
            ("gpus", machine.gpus.to_string(), true),
        ];
        let of_axes = axes.map(|(axis, node)| {
            let is_number = matches!(node.value, NodeValue::Number(_));
            (axis, node.word().unwrap_or_default().to_owned(), is_number)
        });
        Self(of_machine.into_iter().chain(of_axes).collect())
    }

    /// Whether every entry of `table` holds, but for the `payload` keys. All are read even after
    /// one fails, so that an error does not depend on the machine.
    pub(crate) fn satisfy(&self, table: &Table, payload: &[&str], problems: &mut Problems) -> bool {
        let mut all_hold = true;
        for entry in table.0.iter().filter(|entry| !payload.contains(&entry.key.as_str())) {
            let holds = if entry.key == "not" {
                let inner = entry.node.some_entries().and(entry.node.table());
                problems.keep(inner).map(|inner| !self.satisfy(inner, &[], problems))
            } else {
                problems.keep(self.satisfy_one(entry, payload))
            };
            all_hold &= holds == Some(true);
        }
        all_hold
    }

    fn satisfy_one(&self, entry: &Entry, payload: &[&str]) -> Result<bool, Problem> {
        let Some((name, value, is_number)) = self.0.iter().find(|fact| fact.0 == entry.key) else {
            let facts = self.0.iter().map(|fact| fact.0);
            let known = facts.chain(["not"]).chain(payload.iter().copied());
            return Err(Problem::unknown(entry.key_span, "key", &entry.key, known));
        };
        let condition =
            Condition::parse(&entry.node, if *is_number { Unit::Count } else { Unit::Text })?;
        if condition.uses_baseline() {
            return Err(Problem::new(entry.node.span, "`baseline` cannot choose cases"));
        }
        if *name == "backend" && !BACKENDS.iter().any(|backend| condition.holds_for_text(backend)) {
            let found = entry.node.items()[0].word()?;
            return Err(Problem::unknown(
                entry.node.span,
                "backend",
                found,
                BACKENDS.iter().copied(),
            ));
        }
        Ok(match &condition {
            Condition::Number(number) => {
                value.parse().is_ok_and(|value| number.holds(value, f64::NAN))
            }
            _ => condition.holds_for_text(value),
        })
    }
}
