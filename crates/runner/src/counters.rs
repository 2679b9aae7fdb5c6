//! Which of the counters that a case names its backend collects.

use rocspec_manifest::{Plan, Span};
use rocspec_profiler::counters::{NameError, check_name, expand};
use rocspec_trace::rows::{Rows, kinds};

use crate::error::CaseError;

#[derive(Default)]
pub(crate) struct Wanted {
    pub names: Vec<String>,
    /// The names and globs that only the other backend serves, each with the reason.
    lacking: Vec<(String, String)>,
    /// Whether a query reads the counters, and so may depend on any of them.
    is_queried: bool,
}

impl Wanted {
    /// `stated` are the names after `--pmc`, if the test has `trace` flags.
    pub(crate) fn of(
        plan: &Plan,
        stated: &[String],
        is_simulated: bool,
    ) -> Result<Self, CaseError> {
        let mut wanted = Self::default();
        for selection in plan.selections() {
            if *selection.kind == kinds::COUNTER {
                for glob in &selection.names {
                    wanted.add(glob.as_str(), selection.span, is_simulated)?;
                }
            } else if let Some(query) = selection.query
                && selection.sources().contains(&&kinds::COUNTER)
            {
                wanted.add_query(query.text(), is_simulated);
            }
        }
        if let Some(flags) = &plan.trace {
            wanted.names.clear();
            for name in stated {
                wanted.add(name, flags.span, is_simulated)?;
            }
        } else if wanted.is_queried && is_simulated {
            wanted.names = expand("*").into_iter().map(String::from).collect();
        }
        Ok(wanted)
    }

    fn add(&mut self, glob: &str, span: Span, is_simulated: bool) -> Result<(), CaseError> {
        let mut names = expand(glob);
        // A card cannot expand a glob, but one that fits only our own counters is skipped like them.
        if !is_simulated && names.iter().any(|it| check_name(it, false).is_ok()) {
            names = vec![glob];
        }
        for name in names {
            match check_name(name, is_simulated) {
                Ok(()) => self.names.push(name.to_owned()),
                Err(error @ NameError::Unknown(..)) => {
                    return Err(CaseError::at(span, error.to_string()));
                }
                Err(reason) => self.lacking.push((glob.to_owned(), reason.to_string())),
            }
        }
        Ok(())
    }

    /// A query that names the other backend's counter would find no row of it, and so might pass.
    fn add_query(&mut self, sql: &str, is_simulated: bool) {
        self.is_queried = true;
        let is_name = |text: &&str| text.chars().all(|it| it == '_' || it.is_ascii_alphanumeric());
        for name in sql.split('\'').skip(1).step_by(2).filter(is_name) {
            match check_name(name, is_simulated) {
                Ok(()) | Err(NameError::Unknown(..)) => {}
                Err(reason) => self.lacking.push((name.to_owned(), reason.to_string())),
            }
        }
    }

    /// Whether all that is named is lacking, so that there is nothing to collect.
    pub(crate) fn is_all_lacking(&self) -> bool {
        self.names.is_empty() && !self.lacking.is_empty()
    }

    /// Makes the checks that need a lacking counter skip.
    pub(crate) fn mark_lacking(self, rows: &mut Rows) {
        for (name, reason) in self.lacking {
            if self.is_queried {
                rows.mark_unavailable(&kinds::COUNTER, reason.clone());
            }
            rows.mark_name_unavailable(&kinds::COUNTER, name, reason);
        }
    }
}
