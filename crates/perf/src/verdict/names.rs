//! What problems and solutions are called in a report.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::problem::{Element, Problem};
use crate::run::Trial;

/// Such as `(8192,4864,1,2944) TN f16`: the sizes are M, N, batch and K, as Tensile prints them.
pub(super) fn of_problem(problem: &Problem) -> String {
    let parts = match problem {
        Problem::Gemm(gemm) => {
            let types = gemm.types.map(|it| match (it.a == it.b, it.a == it.d) {
                (true, true) => of_element(it.a),
                (true, false) => format!("{} to {}", of_element(it.a), of_element(it.d)),
                _ => format!("{}*{} to {}", of_element(it.a), of_element(it.b), of_element(it.d)),
            });
            let sizes = format!("({},{},{},{})", gemm.m, gemm.n, gemm.batch, gemm.k);
            vec![Some(sizes), gemm.transposes.clone(), types, Some(gemm.variant.clone())]
        }
        Problem::Other(routine) => {
            let arguments = routine.arguments.iter().map(|(name, it)| Some(format!("{name}={it}")));
            let head = [routine.name.clone(), routine.element.map(of_element)];
            head.into_iter().chain(arguments).collect()
        }
    };
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn of_element(element: Element) -> String {
    format!("{element:?}").to_ascii_lowercase()
}

/// A name of its own for each trial whose solution's name is shared, by the trial's position.
pub(super) fn aliases(trials: &[Trial]) -> BTreeMap<usize, String> {
    let mut aliases = BTreeMap::new();
    if trials.len() < 2 {
        return aliases;
    }
    let mut uses = FxHashMap::<&str, u32>::default();
    for trial in trials {
        *uses.entry(&trial.solution.name).or_default() += 1;
    }
    if uses.len() == trials.len() {
        return aliases;
    }
    let mut taken = FxHashMap::<String, u32>::default();
    for (at, trial) in trials.iter().enumerate() {
        let name = trial.solution.name.as_str();
        if uses[name] > 1 {
            let numbered = format!("{name} #{}", trial.solution.index.unwrap_or(at as u64));
            let repeats = taken.entry(numbered.clone()).or_default();
            let alias = loop {
                *repeats += 1;
                let alias =
                    if *repeats == 1 { numbered.clone() } else { format!("{numbered}.{repeats}") };
                if !uses.contains_key(alias.as_str()) {
                    break alias;
                }
            };
            aliases.insert(at, alias);
        }
    }
    aliases
}
