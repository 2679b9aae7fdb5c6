//! Reads the JSON files that the runner stores, each of which states the version of its format.

use std::io;

use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The version is read first, so that a later format is not reported as a damaged one.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, known: u32) -> io::Result<T> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object that `rocspec test` wrote")]
    struct Versioned {
        schema: u32,
    }

    let text = text.trim_start_matches('\u{feff}');
    let Versioned { schema } = serde_json::from_str(text)?;
    if schema != known {
        let cause = format!("it has schema {schema}, but this rocspec reads {known}");
        return Err(io::Error::other(cause));
    }
    Ok(serde_json::from_str(text)?)
}
