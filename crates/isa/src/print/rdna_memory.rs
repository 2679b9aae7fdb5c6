//! RDNA's cache controls and buffer formats.

use std::fmt;

use super::Line;
use crate::table::Row;
use crate::{Arch, CachePolicy};

pub(super) fn cache_policy(
    line: &mut Line,
    arch: Arch,
    row: &Row,
    cache: CachePolicy,
) -> fmt::Result {
    if arch == Arch::Gfx1100 {
        line.flag("glc", cache.sc0)?;
        line.flag("slc", cache.nt)?;
        return line.flag("dlc", cache.dlc);
    }
    let scope = usize::from(cache.sc0) + 2 * usize::from(cache.sc1);
    if cache.hint != 0 {
        line.option(format_args!("th:{}", temporal_hint(row, cache.hint, scope)))?;
    }
    match scope {
        0 => Ok(()),
        _ => line.option(format_args!("scope:SCOPE_{}", ["SE", "DEV", "SYS"][scope - 1])),
    }
}

fn temporal_hint(row: &Row, hint: u8, scope: usize) -> String {
    let stores = !row.sources.is_empty();
    if stores && !row.results.is_empty() {
        return match (hint, scope) {
            (1, _) => "TH_ATOMIC_RETURN".into(),
            (2, _) => "TH_ATOMIC_NT".into(),
            (3, _) => "TH_ATOMIC_NT_RETURN".into(),
            (4 | 5, 2..) => "TH_ATOMIC_CASCADE_RT".into(),
            (_, 2..) => "TH_ATOMIC_CASCADE_NT".into(),
            _ => format!("TH_ATOMIC_{hint:#x}"),
        };
    }
    let name = match hint {
        1 => "NT",
        2 => "HT",
        3 if scope == 3 => "BYPASS",
        3 if stores => "RT_WB",
        3 => "LU",
        4 => "NT_RT",
        5 => "RT_NT",
        6 => "NT_HT",
        _ if stores => "NT_WB",
        _ => return format!("{hint:#x}"),
    };
    format!("TH_{}_{name}", if stores { "STORE" } else { "LOAD" })
}

/// One number names both the fields' widths and their kind. The default is 8 bits, UNORM.
pub(super) fn format(line: &mut Line, format: u8) -> fmt::Result {
    const ALL: &[&str] = &["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "FLOAT"];
    let (integers, unscaled, float) = (&ALL[..6], &ALL[4..], &ALL[6..]);
    let layouts = [
        ("8", integers),
        ("16", ALL),
        ("8_8", integers),
        ("32", unscaled),
        ("16_16", ALL),
        ("10_11_11", float),
        ("11_11_10", float),
        ("10_10_10_2", &["UNORM", "SNORM", "UINT", "SINT"]),
        ("2_10_10_10", integers),
        ("8_8_8_8", integers),
        ("32_32", unscaled),
        ("16_16_16_16", ALL),
        ("32_32_32", unscaled),
        ("32_32_32_32", unscaled),
    ];
    let mut names =
        layouts.iter().flat_map(|(widths, kinds)| kinds.iter().map(move |kind| (widths, kind)));
    match format {
        0 => line.option("format:[BUF_FMT_INVALID]"),
        1 => Ok(()),
        _ => match names.nth(usize::from(format) - 1) {
            Some((widths, kind)) => line.option(format_args!("format:[BUF_FMT_{widths}_{kind}]")),
            None => line.number("format", format),
        },
    }
}
