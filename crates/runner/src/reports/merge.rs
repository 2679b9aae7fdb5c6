//! Joins the stored results of shards, and of runs on several machines, into those of one run.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use super::json;
use crate::results::{CaseResult, Results, Run, Shard};

/// How many missing shards of one run are named.
const MAX_NAMED: usize = 8;

/// Why stored results do not make a whole.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum MergeError {
    /// A file or folder cannot be read, or does not hold results.
    #[error("cannot read results from {}: {cause}", path.display())]
    Unreadable {
        /// Which.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// A shard or a case is missing, repeated or foreign; a line for each.
    #[error("{}", .0.join("\n"))]
    Mismatched(Vec<String>),
    /// There is nothing to report on.
    #[error("the results hold no case")]
    NoCase,
}

struct Part {
    path: PathBuf,
    results: Results,
}

impl Part {
    fn shard(&self) -> Shard {
        self.results.run.shard.unwrap_or(Shard { index: 1, total: 1 })
    }

    fn devices(&self) -> BTreeSet<(&str, &str)> {
        self.results.cases.iter().filter_map(device).collect()
    }
}

/// Names hold the architecture, but neither of these.
fn device(case: &CaseResult) -> Option<(&str, &str)> {
    case.device.as_ref().map(|device| (&*device.backend, &*device.gpu))
}

/// Reads `paths`, which are files or folders of them. A folder's `output` is passed over, so that
/// a merge can be repeated.
pub fn merge(paths: &[PathBuf], output: Option<&Path>) -> Result<Results, MergeError> {
    let output = output.and_then(|path| path.canonicalize().ok());
    let unreadable = |path: &Path, cause| MergeError::Unreadable { path: path.to_owned(), cause };
    let mut parts = Vec::new();
    for path in paths {
        for path in files(path, output.as_deref()).map_err(|cause| unreadable(path, cause))? {
            let results = json::read(&path).map_err(|cause| unreadable(&path, cause))?;
            parts.push(Part { path, results });
        }
    }
    let problems = shard_problems(&parts);
    if !problems.is_empty() {
        return Err(MergeError::Mismatched(problems));
    }
    let cases = distinct_cases(&parts)?;
    if cases.is_empty() {
        return Err(MergeError::NoCase);
    }
    let all = |field: fn(&Run) -> &str| {
        let distinct: BTreeSet<_> = parts.iter().map(|part| field(&part.results.run)).collect();
        Vec::from_iter(distinct).join(" + ")
    };
    let run = Run {
        version: all(|run| &run.version),
        selection: all(|run| &run.selection),
        shard: None,
        case_count: cases.len(),
    };
    let seconds = parts.iter().map(|part| part.results.seconds).fold(0.0, f64::max);
    Ok(Results { schema: Results::SCHEMA, run, seconds, cases })
}

fn files(path: &Path, output: Option<&Path>) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let file = entry?.into_path();
        let is_json = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        if is_json && file.is_file() && Some(&*file.canonicalize()?) != output {
            files.push(file);
        }
    }
    if files.is_empty() { Err(io::Error::other("it holds no .json file")) } else { Ok(files) }
}

fn shard_problems(parts: &[Part]) -> Vec<String> {
    let mut splits = BTreeMap::<_, Vec<&Part>>::new();
    for part in parts {
        let run = &part.results.run;
        splits.entry((&run.selection, &run.version, part.shard().total)).or_default().push(part);
    }
    let mut problems = Vec::new();
    let mut incomplete = Vec::new();
    for split in splits.values() {
        if let Some(repeated) = repeated_shard(split) {
            problems.push(repeated);
        } else if let Some(missing) = missing_shards(split) {
            problems.push(missing);
            incomplete.push(split[0]);
        }
    }
    for pair in incomplete.windows(2) {
        let [one, other] = [pair[0], pair[1]].map(|part| (part.path.display(), &part.results.run));
        let difference = if one.1.selection != other.1.selection {
            "they selected different cases"
        } else if one.1.version != other.1.version {
            "different versions of rocspec wrote them"
        } else {
            "they are split into different numbers of shards"
        };
        problems.push(format!("{} and {} are not of one run: {difference}", one.0, other.0));
    }
    problems
}

/// One split may have been run on several kinds of device, each of which gives every shard once.
fn repeated_shard(split: &[&Part]) -> Option<String> {
    let uses_devices = split.iter().any(|part| !part.devices().is_empty());
    let mut seen = HashMap::new();
    let mut telling = split.iter().filter(|part| !uses_devices || !part.devices().is_empty());
    telling.find_map(|part| {
        let shard = part.shard();
        let earlier = seen.insert((shard.index, part.devices()), &part.path)?;
        let what = if shard.total == 1 { "a run".to_owned() } else { format!("shard {shard}") };
        Some(format!("{what} is repeated: in {} and {}", earlier.display(), part.path.display()))
    })
}

fn missing_shards(split: &[&Part]) -> Option<String> {
    let total = split[0].shard().total;
    let mut copies = HashMap::<usize, usize>::new();
    split.iter().for_each(|part| *copies.entry(part.shard().index).or_default() += 1);
    let backends: BTreeSet<_> =
        split.iter().flat_map(|part| part.devices()).map(|(backend, _)| backend).collect();
    let wanted = copies.values().copied().fold(backends.len(), usize::max);
    let mut missing = (1..=total)
        .filter(|index| total > 1 && copies.get(index).is_none_or(|&found| found < wanted))
        .map(|index| Shard { index, total }.to_string());
    let named: Vec<_> = missing.by_ref().take(MAX_NAMED).collect();
    let more = if missing.next().is_some() { " and more" } else { "" };
    let what = match named.as_slice() {
        [] => return None,
        [one] => format!("shard {one} is"),
        _ => format!("shards {}{more} are", named.join(", ")),
    };
    let runs = if wanted > 1 {
        format!("one of the {wanted} runs like that")
    } else {
        "the run".to_owned()
    };
    Some(format!("{what} missing from {runs} of {}", split[0].path.display()))
}

fn distinct_cases(parts: &[Part]) -> Result<Vec<CaseResult>, MergeError> {
    let mut found = HashMap::<_, (&Path, &CaseResult)>::new();
    for Part { path, results } in parts {
        for case in &results.cases {
            match found.entry((&case.name, device(case))) {
                Entry::Vacant(entry) => _ = entry.insert((path, case)),
                // A case that needs no GPU is part of each architecture's run. The worst counts.
                Entry::Occupied(mut entry) if case.device.is_none() => {
                    if case.status > entry.get().1.status {
                        entry.insert((path, case));
                    }
                }
                Entry::Occupied(entry) => {
                    let [one, other] = [entry.get().0, path].map(Path::display);
                    let problem = format!("{} is repeated: in {one} and {other}", case.name);
                    return Err(MergeError::Mismatched(vec![problem]));
                }
            }
        }
    }
    let mut uses = HashMap::<&String, usize>::new();
    found.keys().for_each(|(name, _)| *uses.entry(name).or_default() += 1);
    let uniquely_named = |(_, case): (_, &CaseResult)| match device(case) {
        Some((backend, gpu)) if uses[&case.name] > 1 => {
            CaseResult { name: format!("{} on {backend} {gpu}", case.name), ..case.clone() }
        }
        _ => case.clone(),
    };
    let mut cases: Vec<_> = found.into_values().map(uniquely_named).collect();
    cases.sort_by(|a, b| order(a).cmp(&order(b)));
    Ok(cases)
}

fn order(case: &CaseResult) -> (&Path, usize, &str) {
    (&case.manifest, case.place.line, &case.name)
}
