//! What the reporters of Tensile's three files share.

use std::io;
use std::sync::Arc;

use super::{Key, Outcome};
use crate::problem::{Element, Gemm, Problem, Types};
use crate::solution::Solution;

/// The product, or an error that says why `file` cannot hold another routine.
pub(super) fn gemm<'a>(problem: &'a Problem, file: &str) -> io::Result<&'a Gemm> {
    match problem {
        Problem::Gemm(gemm) => Ok(gemm),
        Problem::Other(routine) => {
            let name = routine.name.as_deref().unwrap_or("another routine");
            let cause = format!("{file} holds only plain GEMMs, and the run has {name}");
            Err(io::Error::new(io::ErrorKind::InvalidInput, cause))
        }
    }
}

/// In Tensile's order.
pub(super) fn sizes(gemm: &Gemm) -> [u64; 4] {
    [gemm.m, gemm.n, gemm.batch, gemm.k]
}

/// Tensile's name for the kind of problem, as in `Cijk_Ailk_Bljk_HHS_B`.
pub(super) fn problem_type(gemm: &Gemm) -> String {
    let transposes = gemm.transposes.as_deref().unwrap_or("").as_bytes();
    let indices = |at: usize, plain: &str, transposed: &str| match transposes.get(at) {
        Some(b'N') => plain.to_owned(),
        Some(b'C') => format!("{transposed}C"),
        Some(_) => transposed.to_owned(),
        None => String::new(),
    };
    let mut name = format!("Cijk_A{}_B{}", indices(0, "ilk", "lik"), indices(1, "ljk", "jlk"));
    if let Some(Types { a, b, d, .. }) = gemm.types {
        let sums = match a {
            Element::I8 | Element::I32 => Element::I32,
            Element::F64 | Element::C32 | Element::C64 => a,
            _ => Element::F32,
        };
        name.push('_');
        name.extend(
            [Some(a), (a != b).then_some(b), Some(d), Some(sums)].into_iter().flatten().map(code),
        );
        name.push_str(if gemm.uses_beta { "_B" } else { "" });
    }
    name
}

fn code(element: Element) -> &'static str {
    match element {
        Element::F64 => "D",
        Element::F32 => "S",
        Element::Tf32 => "X",
        Element::F16 => "H",
        Element::Bf16 => "B",
        Element::F8 => "F8",
        Element::F6 => "F6",
        Element::F4 => "F4",
        Element::I32 => "I",
        Element::I8 => "I8",
        Element::C32 => "C",
        Element::C64 => "Z",
    }
}

/// The speed of a solution that may win: it did not fail, and is not above the peak.
pub(super) fn valid_gflops(outcome: &Outcome<'_>) -> Option<f64> {
    let is_possible = outcome.values.number(Key::EFFICIENCY).is_none_or(|share| share <= 1.0);
    let gflops = outcome.values.number(Key::GFLOPS).filter(|it| it.is_finite() && *it > 0.0);
    gflops.filter(|_| is_possible && outcome.validation().may_win())
}

/// The fastest valid solution of a problem. Of equals, it is the first.
#[derive(Debug)]
pub(super) struct Winner {
    pub solution: Arc<Solution>,
    /// Its place among the problem's solutions, or its column.
    pub place: usize,
    pub gflops: f64,
    pub time_us: Option<f64>,
    pub tiles_per_cu: Option<f64>,
    pub granularity: Option<f64>,
}

impl Winner {
    pub fn challenge(best: &mut Option<Self>, outcome: &Outcome<'_>, place: usize) {
        let is_faster = |gflops: &f64| best.as_ref().is_none_or(|best| *gflops > best.gflops);
        if let Some(gflops) = valid_gflops(outcome).filter(is_faster) {
            *best = Some(Self {
                solution: outcome.solution.clone(),
                place,
                gflops,
                time_us: outcome.values.number(Key::TIME_US),
                tiles_per_cu: outcome.values.number(Key::TILES_PER_CU),
                granularity: outcome.values.number(Key::TOTAL_GRAN),
            });
        }
    }
}
