//! From the addresses of a finding to the lines that its user wrote.

use std::fmt;
use std::path::{Path, PathBuf};

use rocspec_latency::source::debug_lines::{DebugLines, Frame};

/// How far back a line is sought for an instruction that the compiler merged from several.
const NEARBY_BYTES: u64 = 256;

/// Where an instruction comes from.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// Its file and line, and then those of its callers.
    Lines { frames: Vec<(PathBuf, u32)>, is_exact: bool },
    /// Its address in a code object that has no line for it.
    Address(u64),
}

impl Origin {
    pub(super) fn is_merged(&self) -> bool {
        matches!(self, Self::Lines { is_exact: false, .. })
    }

    pub(super) fn lacks_line_tables(&self) -> bool {
        matches!(self, Self::Address(_))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (frames, is_exact) = match self {
            Self::Address(address) => return write!(f, "{address:#x} in its code object"),
            Self::Lines { frames, is_exact } => (frames, is_exact),
        };
        for (depth, (file, line)) in frames.iter().enumerate() {
            let before = if depth == 0 { "" } else { ", called from " };
            let after = if depth == 0 && !is_exact { " or soon after" } else { "" };
            write!(f, "{before}{}:{line}{after}", file.display())?;
        }
        Ok(())
    }
}

pub(super) struct Lines<'a> {
    debug: Option<DebugLines<'a>>,
    toolchain: &'a Path,
    here: PathBuf,
}

impl<'a> Lines<'a> {
    pub(super) fn of(code_object: &'a [u8], toolchain: &'a Path) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        Self { debug: DebugLines::of(code_object), toolchain, here }
    }

    /// `trail` holds the address of an instruction, and then those of its calls.
    pub(super) fn origin(&self, trail: &[u64]) -> Origin {
        let own_lines = |address| self.own_lines(address);
        let mut frames: Vec<_> = trail.iter().copied().flat_map(own_lines).collect();
        let (is_exact, outermost) = (!frames.is_empty(), trail[trail.len() - 1]);
        if !is_exact {
            let before = (outermost.saturating_sub(NEARBY_BYTES)..=outermost).rev().step_by(4);
            frames = before.map(own_lines).find(|frames| !frames.is_empty()).unwrap_or_default();
        }
        frames.dedup();
        if frames.is_empty() {
            Origin::Address(trail[0])
        } else {
            Origin::Lines { frames, is_exact }
        }
    }

    /// Without those in the headers of HIP and of the compiler, such as that of `atomicAdd`.
    fn own_lines(&self, address: u64) -> Vec<(PathBuf, u32)> {
        let is_own = |frame: &Frame| {
            !Path::new(frame.file).starts_with(self.toolchain)
                && !frame.file.contains("/amd_detail/")
        };
        let shortened = |frame: Frame| {
            let file = std::fs::canonicalize(frame.file).unwrap_or_else(|_| frame.file.into());
            (file.strip_prefix(&self.here).unwrap_or(&file).to_owned(), frame.line)
        };
        let frames = self.debug.iter().flat_map(|debug| debug.frames(address));
        frames.filter(is_own).map(shortened).collect()
    }
}
