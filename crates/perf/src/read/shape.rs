//! Problems from their sizes.

use super::names;
use crate::problem::{Gemm, Problem, Routine};

/// More are given as a factor, or each short row of a log could take megabytes.
const MOST_COPIES_LISTED: usize = 64;

/// The whole numbers in a list such as `(64,128)`.
pub(super) fn list(text: &str) -> Option<Vec<u64>> {
    let parts = text.trim_matches(['(', ')', ' ']).split([',', ';']);
    parts.map(|part| part.trim().parse().ok()).collect()
}

/// A problem of Tensile's. `operation` and `solution` are names, and either may say nothing.
pub(super) fn contraction(
    sizes: &[u64],
    operation: &str,
    solution: &str,
    variant: String,
) -> Problem {
    let (types, uses_beta) = names::types(solution).or_else(|| names::types(operation)).unzip();
    let (m, n, batch, k) = match *sizes {
        [m, n, k] => (m, n, 1, k),
        // Old versions list the four leading dimensions as sizes.
        [m, n, batch, k] | [m, n, batch, k, _, _, _, _] => (m, n, batch, k),
        _ => {
            let per_term = if types.is_some_and(|it| it.a.is_complex()) { 8.0 } else { 2.0 };
            let words: Vec<_> = sizes.iter().map(u64::to_string).collect();
            return Problem::Other(Routine {
                name: Some("contraction".into()),
                element: types.map(|it| it.a),
                arguments: vec![("sizes".into(), words.join("x"))],
                flops: Some(sizes.iter().fold(per_term, |flops, &size| flops * size as f64)),
                bytes: None,
            });
        }
    };
    let transposes = names::transposes(operation).or_else(|| names::transposes(solution));
    let uses_beta = uses_beta.unwrap_or(false);
    Problem::Gemm(Gemm { m, n, batch, k, transposes, types, uses_beta, variant })
}

/// Several products in one call. Its work is the sum of theirs.
/// The last member is there `copies` more times.
pub(super) fn group(mut members: Vec<Problem>, mut copies: usize) -> Problem {
    if let Some(last) = members.last().filter(|_| copies <= MOST_COPIES_LISTED).cloned() {
        members.resize(members.len() + std::mem::take(&mut copies), last);
    }
    if members.len() == 1 && copies == 0 {
        return members.remove(0);
    }
    let gemms = || {
        members.iter().filter_map(|member| match member {
            Problem::Gemm(gemm) => Some(gemm),
            Problem::Other(_) => None,
        })
    };
    let sizes: Vec<_> =
        gemms().map(|it| format!("({},{},{},{})", it.m, it.n, it.batch, it.k)).collect();
    let factor = if copies > 0 { format!("*{}", copies + 1) } else { String::new() };
    let total = |of: fn(&Problem) -> Option<f64>| {
        Some(members.iter().map(of).sum::<Option<f64>>()? + copies as f64 * of(members.last()?)?)
    };
    Problem::Other(Routine {
        name: Some("grouped_gemm".into()),
        element: gemms().find_map(|gemm| Some(gemm.types?.a)),
        arguments: vec![("sizes".into(), sizes.join("+") + &factor)],
        flops: total(Problem::flops),
        bytes: total(Problem::least_bytes),
    })
}

/// The settings that are not at their defaults, as in `bias Float, activation Relu`.
pub(super) fn variant(settings: &[(&str, &str)]) -> String {
    let is_set = |value: &str| !["", "0", "none"].iter().any(|it| it.eq_ignore_ascii_case(value));
    let set = settings.iter().filter(|(_, value)| is_set(value));
    set.map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join(", ")
}
