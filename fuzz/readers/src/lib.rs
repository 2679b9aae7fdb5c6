//! What `fuzz/run` calls with each input: a reader, and then all that uses its result.
//!
//! An error is a fine answer to an input. A panic, an overflow, a hang or a huge allocation is not.

mod code;
mod folder;
mod manifests;
mod perf;
mod traces;

/// Whether an input got through, or why it was refused.
pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Reads one input.
pub type Reader = fn(&[u8]) -> Outcome;

/// Each reader, under the name that `fuzz/run` takes.
pub const READERS: &[(&str, Reader)] = &[
    ("log", traces::log),
    ("import", traces::import),
    ("code-object", code::file),
    ("instruction", code::instruction),
    ("assembly", code::file),
    ("capture", code::capture),
    ("perf", perf::log),
    ("condition", manifests::condition),
    ("manifest", manifests::manifest),
];

/// One of `choices`, by the input's length, which leaves every byte to the reader.
fn pick<'a, T>(choices: &'a [T], input: &[u8]) -> &'a T {
    &choices[input.len() % choices.len()]
}
