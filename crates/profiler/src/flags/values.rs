//! What flags were set to, each with where it was said, so that an error can point there.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::path::Path;

use super::{Flag, Shape, State, table};
use crate::Error;

#[derive(Debug, Clone, Default)]
pub(crate) struct Values(BTreeMap<&'static str, Given>);

#[derive(Debug, Clone)]
struct Given {
    origin: String,
    /// Switches and choices are in one spelling, so that they can be compared.
    words: Vec<OsString>,
}

impl Given {
    fn shown(&self) -> String {
        self.words.join(" ".as_ref()).display().to_string()
    }
}

/// The truth of a word, as `rocprofv3` reads it.
pub(super) fn truth(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "y" | "yes" | "t" | "true" | "on" | "1" => Some(true),
        "n" | "no" | "f" | "false" | "off" | "0" => Some(false),
        _ => None,
    }
}

impl Values {
    /// Checks the words against the flag's shape and state, and against what is set already.
    pub(super) fn set(
        &mut self,
        flag: &Flag,
        origin: String,
        words: Vec<OsString>,
    ) -> Result<(), Error> {
        let wrong = |reason| Error::Value { origin: origin.clone(), reason };
        let text = words.join(" ".as_ref()).to_string_lossy().to_ascii_lowercase();
        let words = match flag.shape {
            // Switching off what we lack asks for nothing.
            _ if flag.state == State::Refused
                && !flag.is_numeric()
                && truth(&text) == Some(false) =>
            {
                return Ok(());
            }
            _ if flag.state == State::Refused => {
                return Err(Error::Refused { origin, reason: flag.text });
            }
            Shape::Switch => {
                let on = if words.is_empty() { Some(true) } else { truth(&text) };
                let on = on.ok_or_else(|| wrong(format!("`{text}` is neither true nor false")))?;
                vec![on.to_string().into()]
            }
            Shape::Choice(choices) | Shape::Choices(choices) => {
                let chosen = text.split([' ', ',', ';', ':']).filter(|word| !word.is_empty());
                let mut chosen = Vec::from_iter(chosen);
                if let Some(other) = chosen.iter().find(|word| !choices.contains(word)) {
                    let choices = choices.join(", ");
                    return Err(wrong(format!(
                        "`{other}` is not served; the choices are {choices}"
                    )));
                }
                chosen.sort_unstable();
                chosen.dedup();
                chosen.into_iter().map(OsString::from).collect()
            }
            Shape::Passes(_) => {
                let names = |pass: &OsString| {
                    let pass = pass.to_string_lossy().replace(',', " ");
                    OsString::from(Vec::from_iter(pass.split_whitespace()).join(" "))
                };
                words.iter().map(names).collect()
            }
            Shape::Word(_) | Shape::Words(_) => words,
        };
        if words.is_empty() || words.iter().any(|word| word.is_empty()) {
            return Err(wrong("a value is missing".into()));
        }
        if words.len() > 1 && matches!(flag.shape, Shape::Word(_) | Shape::Choice(_)) {
            return Err(wrong(format!("it takes one value, not {}", words.len())));
        }
        self.insert(flag.name, Given { origin, words })
    }

    fn insert(&mut self, name: &'static str, given: Given) -> Result<(), Error> {
        let first = self.0.entry(name).or_insert_with(|| given.clone());
        if first.words == given.words {
            return Ok(());
        }
        let reason =
            format!("`{}` contradicts `{}` of {}", given.shown(), first.shown(), first.origin);
        Err(Error::Value { origin: given.origin, reason })
    }

    /// Both together, unless they contradict each other.
    pub(crate) fn and(&self, other: Self) -> Result<Self, Error> {
        let mut both = self.clone();
        other.0.into_iter().try_for_each(|(name, given)| both.insert(name, given))?;
        Ok(both)
    }

    /// These, and of `defaults` what these leave open.
    pub(crate) fn or(self, defaults: &Self) -> Self {
        Self(defaults.0.clone().into_iter().chain(self.0).collect())
    }

    fn given(&self, name: &str) -> Option<&Given> {
        debug_assert!(table::flags().any(|flag| flag.name == name), "no flag is called {name}");
        self.0.get(name)
    }

    pub(crate) fn words(&self, name: &str) -> &[OsString] {
        self.given(name).map_or(&[], |given| &given.words)
    }

    pub(crate) fn switch(&self, name: &str) -> Option<bool> {
        self.words(name).first().map(|word| word == "true")
    }

    pub(crate) fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    pub(crate) fn path(&self, name: &str) -> Option<&Path> {
        self.words(name).first().map(Path::new)
    }

    pub(crate) fn choice(&self, name: &str) -> Option<&str> {
        self.words(name).first()?.to_str()
    }

    /// Reads all its words as one text.
    pub(crate) fn read<T, E: Display>(
        &self,
        name: &str,
        read: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Error> {
        let read = self.given(name).map(|given| read(&given.shown()));
        read.transpose().map_err(|reason| self.wrong(name, reason))
    }

    /// Reads each of its words.
    pub(crate) fn read_each<T, E: Display>(
        &self,
        name: &str,
        read: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>, Error> {
        let read = self.words(name).iter().map(|word| read(&word.to_string_lossy()));
        read.collect::<Result<_, _>>().map_err(|reason| self.wrong(name, reason))
    }

    /// An error that points to where a flag was set.
    pub(crate) fn wrong(&self, name: &str, reason: impl Display) -> Error {
        let origin = self.given(name).map_or_else(|| name.into(), |given| given.origin.clone());
        Error::Value { origin, reason: reason.to_string() }
    }

    /// A line for each setting.
    pub(crate) fn lines(&self) -> impl Iterator<Item = String> {
        self.0.values().map(|given| format!("{} = {}", given.origin, given.shown()))
    }
}

impl Flag {
    /// Whether a 0 after this refused flag is a number, and so does not switch it off.
    fn is_numeric(&self) -> bool {
        ["att-", "spm-sample", "pc-sampling-interval", "sdk-", "pid", "attach"]
            .iter()
            .any(|start| self.name.starts_with(start))
    }
}
