//! How the cache stands, and cleaning it.

use std::time::Duration;

use rocspec_toolchain::{Cache, Size, Stale};

use super::{Finding, broken, found};
use crate::{Error, embedded};

/// After so many days without use, an entry of the cache is stale.
pub const STALE_DAYS: u32 = 30;

/// Removes what has not been used for `days`, but never this version's toolchain and libraries.
/// Returns the size of what was removed.
pub fn clean(days: u32) -> Result<Size, Error> {
    Ok(stale(&Cache::from_env()?.or_stand_in(), days).remove()?)
}

fn stale(cache: &Cache, days: u32) -> Stale {
    let ours = [embedded::PRELOADS.place(), embedded::ROCTX.place()];
    cache.stale(Duration::from_secs(u64::from(days) * 24 * 60 * 60), &ours)
}

pub(super) fn examine() -> Finding {
    let cache = match Cache::from_env() {
        Ok(cache) => cache,
        Err(error) => return broken("cache", error),
    };
    let mut text = format!("{} ({})", cache.root().display(), cache.size());
    let written = cache.clone().or_stand_in();
    let cure = "Set ROCSPEC_CACHE_DIR to a folder that you can write to.";
    if !written.is_writable() {
        return broken("cache", format!("cannot write to {}\n{cure}", cache.root().display()));
    }
    if written.original().is_some() {
        let (root, size) = (written.root().display(), written.size());
        text += &format!("\nIt is read-only, so what is new goes to {root} ({size}).");
    }
    let unused = stale(&written, STALE_DAYS).size();
    if unused != Size(0) {
        text +=
            &format!("\n`rocspec doctor --clean` frees {unused}, unused for {STALE_DAYS} days.");
    }
    found("cache", text)
}
