//! What the name of an architecture says of its generation.

/// The major version in a name such as `gfx90a`, `gfx1201` or `gfx11`.
pub(crate) fn major(arch: &str) -> Option<u32> {
    let digits = arch.strip_prefix("gfx")?;
    digits.get(..if digits.starts_with('1') { 2 } else { 1 })?.parse().ok()
}

pub(crate) fn is_rdna(arch: &str) -> bool {
    major(arch).is_some_and(|major| major >= 10)
}
