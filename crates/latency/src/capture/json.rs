//! The JSON files of a `ui_output` folder.

use std::fmt;
use std::marker::PhantomData;
use std::path::Path;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserialize, DeserializeOwned, Deserializer, IgnoredAny, SeqAccess, Visitor};

use crate::input::{self, Result as Read, malformed};

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Read<T> {
    serde_json::from_str(&input::text(path)?).map_err(|error| match error.is_eof() {
        true => malformed(path, format!("the file is cut off: {error}")),
        false => malformed(path, error),
    })
}

/// The first items of an array, to which newer versions of the format add more.
pub(super) struct Leading<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Leading<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Leading(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Leading<PhantomData<T>> {
    type Value = Leading<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let leading = T::deserialize(SeqAccessDeserializer::new(&mut items))?;
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(Leading(leading))
    }
}
