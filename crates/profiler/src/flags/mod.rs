//! The flags of `rocprofv3`, from a command line, an input file or `ROCPROF_*` variables. One table
//! drives all three, so a flag is served or refused alike wherever it is given.

mod environment;
mod input;
mod table;
#[cfg(test)]
mod tests;
mod values;

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
pub(crate) use values::Values;

use crate::Error;

/// A heading, and the flags under it.
struct Section {
    title: &'static str,
    flags: &'static [Flag],
}

#[derive(Debug, Clone, Copy)]
struct Flag {
    name: &'static str,
    short: Option<char>,
    /// The variable that sets it, without `ROCPROF_`.
    variable: Option<&'static str>,
    shape: Shape,
    state: State,
    /// What it does, or why it does not.
    text: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Served,
    /// What it asks for always holds.
    Needless,
    Refused,
}

/// What follows a flag.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// Nothing, or a word for true or false.
    Switch,
    Word(&'static str),
    Words(&'static str),
    Choice(&'static [&'static str]),
    Choices(&'static [&'static str]),
    /// Words, and the flag may be repeated. Each time becomes one value, with blanks between them.
    Passes(&'static str),
}

const fn served(name: &'static str, shape: Shape, text: &'static str) -> Flag {
    Flag { name, short: None, variable: None, shape, state: State::Served, text }
}

const fn needless(name: &'static str, shape: Shape, reason: &'static str) -> Flag {
    Flag { state: State::Needless, ..served(name, shape, reason) }
}

const fn refused(name: &'static str, reason: &'static str) -> Flag {
    Flag { state: State::Refused, ..served(name, Shape::Words("VALUE"), reason) }
}

impl Flag {
    const fn short(self, short: char) -> Self {
        Self { short: Some(short), ..self }
    }

    const fn variable(self, variable: &'static str) -> Self {
        Self { variable: Some(variable), ..self }
    }

    /// Takes any words, which [`Values`] checks for every origin alike.
    fn argument(&self) -> Arg {
        let argument = Arg::new(self.name).long(self.name).short(self.short).help(self.text);
        let argument =
            argument.hide(self.state != State::Served).value_parser(value_parser!(OsString));
        let with_choices = |argument: Arg, choices: &[&str]| {
            argument.value_name("CHOICE").help(format!("{} [{}]", self.text, choices.join(", ")))
        };
        match self.shape {
            _ if self.state == State::Refused => argument.num_args(0..),
            Shape::Switch => argument.value_name("BOOL").num_args(0..=1),
            Shape::Word(name) => argument.value_name(name),
            Shape::Words(name) => argument.value_name(name).num_args(1..),
            Shape::Passes(name) => {
                argument.value_name(name).num_args(1..).action(ArgAction::Append)
            }
            Shape::Choice(choices) => with_choices(argument, choices),
            Shape::Choices(choices) => with_choices(argument.num_args(1..), choices),
        }
    }
}

/// The flags of `rocprofv3` on a command line, as yet unchecked.
#[derive(Debug, Clone, Default)]
pub struct Flags(Vec<(&'static Flag, Vec<OsString>)>);

impl Flags {
    /// Reads words that only say what to record, and refuses those about output and running.
    pub(crate) fn of_recording(words: &[impl AsRef<str>]) -> Result<Values, Error> {
        use clap::{Args, FromArgMatches};
        let command = Command::new("trace").no_binary_name(true).disable_help_flag(true);
        let matches =
            Self::augment_args(command).try_get_matches_from(words.iter().map(AsRef::as_ref));
        let flags =
            matches.and_then(|matches| Self::from_arg_matches(&matches)).map_err(|error| {
                let message = error.to_string();
                Error::Words(message.lines().next().unwrap_or_default().replacen("error: ", "", 1))
            })?;
        let values = flags.values()?;
        let allowed = || table::TRACING.flags.iter().chain(table::FILTERS.flags);
        match flags
            .0
            .iter()
            .find(|(flag, _)| flag.name != "pmc" && !allowed().any(|it| it.name == flag.name))
        {
            Some((flag, _)) => Err(Error::Words(format!(
                "`--{}` belongs to `rocspec trace`: here flags only say what to record",
                flag.name
            ))),
            None => Ok(values),
        }
    }

    pub(crate) fn values(&self) -> Result<Values, Error> {
        let mut values = Values::default();
        for (flag, words) in &self.0 {
            values.set(flag, format!("`--{}`", flag.name), words.clone())?;
        }
        Ok(values)
    }
}

impl clap::Args for Flags {
    fn augment_args(command: Command) -> Command {
        let arguments = table::SECTIONS.into_iter().flat_map(|Section { title, flags }| {
            flags.iter().map(move |flag| flag.argument().help_heading(title))
        });
        command.args_override_self(true).args(arguments)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |flag: &'static Flag| {
            let times = matches.get_occurrences::<OsString>(flag.name)?;
            let times = times.map(|words| Vec::from_iter(words.cloned()));
            Some(match flag.shape {
                Shape::Passes(_) => (flag, times.map(|words| words.join(" ".as_ref())).collect()),
                _ => (flag, times.flatten().collect()),
            })
        };
        Ok(Self(table::flags().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
