//! The input files of `-i`: jobs in JSON or YAML, or lines of counters in a text file.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;

use super::{Shape, Values, table};
use crate::Error;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map that holds `jobs`")]
struct Jobs {
    jobs: Vec<Job>,
}

/// Pairs, as a map would hide a key that is given twice.
struct Job(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Job {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Job(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Job {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a job, which maps the names of flags to their values")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}

impl Values {
    /// The jobs of an input file, and how the names of their folders start.
    pub(crate) fn of_input(path: &Path) -> Result<(Vec<Self>, &'static str), Error> {
        let wrong = |reason| Error::Value { origin: path.display().to_string(), reason };
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| wrong(format!("cannot read it: {cause}")))?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(wrong(format!("an input file may hold at most {MAX_BYTES} bytes")));
        }
        let text =
            str::from_utf8(&bytes).map_err(|cause| wrong(format!("save it as UTF-8: {cause}")))?;
        let text = text.trim_start_matches('\u{feff}');

        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let (jobs, folder) = match ending.to_str() {
            Some("txt") => (counter_lines(text), "pmc_"),
            Some("json") => (serde_json::from_str(text).map_err(|it| it.to_string()), "pass_"),
            Some("yaml" | "yml") => (yaml(text), "pass_"),
            _ => return Err(wrong("its name must end in .json, .yaml, .yml or .txt".into())),
        };
        let Jobs { jobs } = jobs.map_err(wrong)?;
        if jobs.is_empty() {
            return Err(wrong("it holds no job".into()));
        }
        let values = (1..).zip(jobs).map(|(number, job)| job.values(path, number));
        Ok((values.collect::<Result<_, _>>()?, folder))
    }
}

fn yaml(text: &str) -> Result<Jobs, String> {
    // Otherwise a folder called `n` would read as false. A switch takes such words anyway.
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| error.to_string())
}

fn counter_lines(text: &str) -> Result<Jobs, String> {
    let lines = text
        .lines()
        .flat_map(|line| line.split('\r'))
        .map(|line| line.split('#').next().unwrap_or_default().trim());
    let job = |(number, line): (usize, &str)| match line.split_once(':') {
        Some((key, names)) if key.trim().eq_ignore_ascii_case("pmc") && !names.contains(':') => {
            Ok(Job(vec![("pmc".into(), names.into())]))
        }
        _ => Err(format!("line {number} is neither `pmc: COUNTER...` nor a `#` comment")),
    };
    let jobs = (1..).zip(lines).filter(|(_, line)| !line.is_empty()).map(job);
    Ok(Jobs { jobs: jobs.collect::<Result<_, _>>()? })
}

impl Job {
    fn values(self, path: &Path, number: usize) -> Result<Values, Error> {
        let mut values = Values::default();
        for (key, value) in self.0 {
            let origin = format!("`{key}` in job {number} of {}", path.display());
            let wrong =
                |reason: &str| Error::Value { origin: origin.clone(), reason: reason.into() };
            let name = key.trim().to_ascii_lowercase().replace('_', "-");
            let flag = table::flags().find(|flag| flag.name == name);
            let flag = flag.filter(|flag| !["input", "version"].contains(&flag.name));
            let flag = flag.ok_or_else(|| wrong("no flag of that name can be set by a job"))?;
            let mut words = Vec::new();
            flatten(&value, &mut words).map_err(wrong)?;
            if words.is_empty() {
                continue;
            }
            if matches!(flag.shape, Shape::Passes(_)) {
                words = vec![words.join(" ".as_ref())];
            }
            values.set(flag, origin, words)?;
        }
        Ok(values)
    }
}

fn flatten(value: &Value, words: &mut Vec<OsString>) -> Result<(), &'static str> {
    match value {
        Value::Null => {}
        Value::String(text) => words.push(text.into()),
        Value::Array(items) => items.iter().try_for_each(|item| flatten(item, words))?,
        Value::Object(_) => return Err("it must be a value or a list, not a map"),
        Value::Number(number) if number.is_f64() => return Err("put it in quotes"),
        Value::Bool(_) | Value::Number(_) => words.push(value.to_string().into()),
    }
    Ok(())
}
