//! The `ROCPROF_*` variables.

use std::ffi::OsString;

use super::values::truth;
use super::{Values, table};
use crate::Error;

impl Values {
    /// What the variables set, and the names of those that mean nothing to us.
    pub(crate) fn of_variables(
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Result<(Self, Vec<String>), Error> {
        let (mut values, mut unknown) = (Self::default(), Vec::new());
        for (variable, value) in variables.into_iter().filter(|(_, value)| !value.is_empty()) {
            let variable = variable.to_string_lossy();
            let Some(name) = variable.strip_prefix("ROCPROF_") else { continue };
            let origin = format!("`{variable}`");
            if let Some(&(_, reason)) = table::REFUSED_VARIABLES.iter().find(|it| it.0 == name) {
                return Err(Error::Refused { origin, reason });
            }
            let text = value.to_string_lossy();
            let split = |separator| {
                let words = text.split(separator).map(str::trim).filter(|word| !word.is_empty());
                words.map(OsString::from).collect()
            };
            let words = match name {
                "DEMANGLE_KERNELS" => {
                    vec![truth(&text).map_or(value.clone(), |on| (!on).to_string().into())]
                }
                "PRELOAD" => split(":"),
                "COUNTERS" => split("pmc:"),
                "STATS_SUMMARY_GROUPS" => split("##@@##"),
                _ => vec![value.clone()],
            };
            let flag = table::flags().find(|flag| match name {
                "DEMANGLE_KERNELS" => flag.name == "mangled-kernels",
                _ => flag.variable == Some(name),
            });
            match flag {
                Some(flag) => values.set(flag, origin, words)?,
                None if table::OTHER_VARIABLES.contains(&name) => {}
                None => unknown.push(variable.into_owned()),
            }
        }
        Ok((values, unknown))
    }
}
