//! The table of cards: the figures that give their peaks, each with its source.

mod rows;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use rows::{Arch, Card, Provenance};
use serde::Deserialize;
use toml::Spanned;

const VERSION: u32 = 1;
const LARGEST_FILE: u64 = 1 << 20;

/// Words of a name that do not tell one model from another.
const FILLER: [&str; 9] =
    ["amd", "nvidia", "instinct", "radeon", "graphics", "tm", "oam", "gcd", "vf"];

/// A table that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("the device table {}: {cause}", path.display())]
pub struct Error {
    path: PathBuf,
    cause: String,
}

/// Cards and their architectures.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Catalogue {
    archs: Vec<Arch>,
    cards: Vec<Card>,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    arch: Vec<Spanned<Arch>>,
    #[serde(default)]
    card: Vec<Spanned<Card>>,
}

impl Catalogue {
    /// The table that rocspec ships.
    pub fn built_in() -> Self {
        static PARSED: LazyLock<Catalogue> = LazyLock::new(|| {
            Catalogue::default().with(include_str!("../../cards.toml")).expect("a test reads it")
        });
        PARSED.clone()
    }

    /// Adds the rows of a user's file. Each replaces a row of the same name.
    pub fn with_file(self, path: &Path) -> Result<Self, Error> {
        let fail = |cause| Error { path: path.to_owned(), cause };
        let text = File::open(path)
            .and_then(|file| io::read_to_string(file.take(LARGEST_FILE + 1)))
            .map_err(|error| fail(error.to_string()))?;
        if text.len() as u64 > LARGEST_FILE {
            return Err(fail("it is larger than 1 MiB".into()));
        }
        self.with(&text).map_err(fail)
    }

    /// Adds the rows of a table's text, or says where and why it is wrong.
    pub fn with(mut self, text: &str) -> Result<Self, String> {
        let Versioned { version } = toml::from_str(text).map_err(|error| error.to_string())?;
        match version {
            Some(VERSION) => {}
            Some(other) => return Err(format!("it has version {other}; this reads {VERSION}")),
            None => return Err(format!("it must start with `version = {VERSION}`")),
        }
        let table: Table = toml::from_str(text).map_err(|error| error.to_string())?;
        let at = |start: usize, name: &str, cause: String| {
            format!("line {}: `{name}`: {cause}", text[..start].matches('\n').count() + 1)
        };
        let mut seen = BTreeSet::new();
        let mut is_new = |name: &str| match model_of(name) {
            model if model.is_empty() => Err("the name says no model".to_owned()),
            model => seen.insert(model).then_some(()).ok_or("it is listed twice".to_owned()),
        };
        for row in table.arch {
            let (start, arch) = (row.span().start, row.into_inner());
            is_new(&arch.name).and(arch.check()).map_err(|cause| at(start, &arch.name, cause))?;
            self.archs.retain(|old| !old.name.eq_ignore_ascii_case(&arch.name));
            self.archs.push(arch);
        }
        for row in table.card {
            let (start, card) = (row.span().start, row.into_inner());
            let has_arch = self.arch(&card.arch).map(drop).ok_or_else(|| {
                format!("the architecture `{}` is not known; add an [[arch]] for it", card.arch)
            });
            let checked = is_new(&card.name).and(card.check()).and(has_arch);
            checked.map_err(|cause| at(start, &card.name, cause))?;
            let model = model_of(&card.name);
            self.cards.retain(|old| model_of(&old.name) != model);
            self.cards.push(card);
        }
        Ok(self)
    }

    /// Every card.
    pub fn cards(&self) -> &[Card] {
        &self.cards
    }

    /// The architecture called `name`, which may have features, as in `gfx942:xnack-`.
    pub fn arch(&self, name: &str) -> Option<&Arch> {
        let name = model_of(name.split(':').next()?);
        self.archs.iter().find(|arch| model_of(&arch.name) == name)
    }

    /// The cards that `name` means, however it is spelt: one, unless it is like `MI250X/MI250`.
    pub fn named(&self, name: &str) -> Vec<&Card> {
        // The last match is taken, so that a user's row wins over a shipped alias.
        let find = |name: &str| {
            let model = model_of(name);
            self.cards.iter().rfind(|card| {
                card.aliases.iter().chain([&card.name]).any(|known| model_of(known) == model)
            })
        };
        match find(name) {
            Some(card) => vec![card],
            None => name.split('/').map(find).collect::<Option<_>>().unwrap_or_default(),
        }
    }
}

/// What tells the model in a name: `mi300x` for `AMD Instinct MI300X`, and nothing for
/// `AMD Radeon Graphics`.
pub fn model_of(name: &str) -> String {
    let name = name.to_lowercase();
    name.split(|it: char| !it.is_alphanumeric()).filter(|word| !FILLER.contains(word)).collect()
}
