//! Reads a sweep's TOML file, and the sources that it names.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Spanned, Value};

use super::plan::{Candidate, OWN_DEFINES, Precision, Product, Transposes};
use super::{Error, Sweep};

const VERSION: i64 = 1;
const MOST_BYTES: u64 = 16 << 20;
/// Kernels index a matrix with `int`.
const MOST_ELEMENTS: u64 = i32::MAX as u64;
/// Keeps every sum exact in `f32`.
const MOST_TERMS: i64 = 1 << 20;

#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    #[serde(rename = "version")]
    _version: i64,
    timeout: Option<Spanned<i64>>,
    #[serde(default)]
    problem: Vec<ListedProblem>,
    #[serde(default)]
    solution: Vec<ListedSolution>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table `[[problem]]`")]
struct ListedProblem {
    m: Spanned<i64>,
    n: Spanned<i64>,
    k: Spanned<i64>,
    batch: Option<Spanned<i64>>,
    #[serde(default, rename = "type")]
    precision: Precision,
    #[serde(default)]
    transposes: Transposes,
    alpha: Option<Spanned<f64>>,
    beta: Option<Spanned<f64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table `[[solution]]`")]
struct ListedSolution {
    name: Spanned<String>,
    source: Spanned<String>,
    kernel: Option<String>,
    macro_tile: Spanned<Vec<Spanned<i64>>>,
    workgroup: Spanned<Vec<Spanned<i64>>>,
    #[serde(default)]
    defines: BTreeMap<String, Spanned<Value>>,
}

pub fn load(path: &Path) -> Result<Sweep, Error> {
    let text = read(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
    Document { path, text: &text }.sweep()
}

fn read(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?.take(MOST_BYTES + 1);
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    if file.limit() == 0 {
        return Err(io::Error::other("it is larger than 16 MiB"));
    }
    Ok(text.trim_start_matches('\u{feff}').into())
}

struct Document<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Document<'_> {
    fn wrong(&self, span: Range<usize>, cause: impl Into<String>) -> Error {
        let before = self.text.get(..span.start).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
        Error::Invalid { path: self.path.into(), line, column, cause: cause.into() }
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(self.text).map_err(|it| self.wrong(it.span().unwrap_or(0..0), it.message()))
    }

    fn sweep(&self) -> Result<Sweep, Error> {
        let Some(version) = self.parse::<Versioned>()?.version else {
            return Err(self.wrong(0..0, format!("a sweep starts with `version = {VERSION}`")));
        };
        if *version.get_ref() != VERSION {
            let cause = format!("this rocspec reads sweeps of version {VERSION}, not {version}");
            return Err(self.wrong(version.span(), cause));
        }
        let listed: Listed = self.parse()?;
        if listed.problem.is_empty() || listed.solution.is_empty() {
            return Err(self.wrong(0..0, "a sweep needs a `[[problem]]` and a `[[solution]]`"));
        }
        let seconds = listed.timeout.map_or(Ok(120), |it| self.count("timeout", &it, 86_400))?;
        let products =
            listed.problem.iter().map(|it| self.product(it)).collect::<Result<_, _>>()?;
        let mut candidates: Vec<Candidate> = Vec::new();
        for solution in &listed.solution {
            let name = &solution.name;
            if candidates.iter().any(|earlier| earlier.name == *name.get_ref()) {
                return Err(self.wrong(name.span(), format!("two solutions are named `{name}`")));
            }
            candidates.push(self.candidate(solution)?);
        }
        Ok(Sweep { products, candidates, timeout: Duration::from_secs(seconds.into()) })
    }

    fn count(&self, key: &str, value: &Spanned<i64>, most: i64) -> Result<u32, Error> {
        let count = u32::try_from(*value.get_ref()).ok();
        count.filter(|&count| (1..=most).contains(&count.into())).ok_or_else(|| {
            self.wrong(value.span(), format!("`{key}` must be from 1 to {most}, not {value}"))
        })
    }

    /// Beyond these sizes, a wrong term could hide in the rounding of the result.
    fn scale(
        &self,
        key: &str,
        value: &Spanned<f64>,
        sizes: RangeInclusive<f64>,
    ) -> Result<f64, Error> {
        Some(*value.get_ref()).filter(|scale| sizes.contains(&scale.abs())).ok_or_else(|| {
            let (least, most) = sizes.into_inner();
            self.wrong(
                value.span(),
                format!("`{key}` must be from {least} to {most}, of either sign"),
            )
        })
    }

    fn product(&self, listed: &ListedProblem) -> Result<Product, Error> {
        let product = Product {
            m: self.count("m", &listed.m, 1 << 30)?,
            n: self.count("n", &listed.n, 1 << 30)?,
            k: self.count("k", &listed.k, MOST_TERMS)?,
            batch: listed.batch.as_ref().map_or(Ok(1), |it| self.count("batch", it, 65_535))?,
            precision: listed.precision,
            transposes: listed.transposes,
            alpha: listed
                .alpha
                .as_ref()
                .map_or(Ok(1.0), |it| self.scale("alpha", it, 0.01..=100.0))?,
            beta: listed.beta.as_ref().map_or(Ok(0.0), |it| self.scale("beta", it, 0.0..=100.0))?,
        };
        let [m, n, k, batch] = [product.m, product.n, product.k, product.batch].map(u64::from);
        if (m * n).max(m * k).max(n * k).saturating_mul(batch) > MOST_ELEMENTS {
            let cause = format!("an operand of this problem has over {MOST_ELEMENTS} elements");
            return Err(self.wrong(listed.m.span(), cause));
        }
        Ok(product)
    }

    fn pair(&self, key: &str, pair: &Spanned<Vec<Spanned<i64>>>) -> Result<[u32; 2], Error> {
        match &pair.get_ref()[..] {
            [x, y] => Ok([self.count(key, x, 65_536)?, self.count(key, y, 65_536)?]),
            _ => Err(self.wrong(pair.span(), format!("`{key}` takes two numbers, as in [16, 16]"))),
        }
    }

    fn candidate(&self, listed: &ListedSolution) -> Result<Candidate, Error> {
        let name = listed.name.get_ref().clone();
        if name.trim().is_empty() || name.contains(char::is_control) {
            return Err(self.wrong(listed.name.span(), "a solution's name is one line of text"));
        }
        let path = self.path.with_file_name("").join(listed.source.get_ref());
        let source = read(&path).map_err(|cause| {
            self.wrong(listed.source.span(), format!("cannot read {}: {cause}", path.display()))
        })?;
        let defines = listed.defines.iter().map(|(name, value)| self.define(name, value));
        Ok(Candidate {
            name,
            file: listed.source.get_ref().clone(),
            source,
            kernel: listed.kernel.clone().unwrap_or_else(|| "gemm".into()),
            macro_tile: self.pair("macro_tile", &listed.macro_tile)?,
            workgroup: self.pair("workgroup", &listed.workgroup)?,
            defines: defines.collect::<Result<_, _>>()?,
        })
    }

    fn define(&self, name: &str, value: &Spanned<Value>) -> Result<(String, String), Error> {
        let wrong = |cause: &str| Err(self.wrong(value.span(), format!("`{name}` {cause}")));
        let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        let text = match value.get_ref() {
            _ if !is_name => return wrong("cannot be the name of a macro"),
            _ if OWN_DEFINES.contains(&name) => return wrong("is defined by the sweep itself"),
            Value::String(text) if !text.contains(char::is_control) => text.clone(),
            Value::Boolean(is_set) => u8::from(*is_set).to_string(),
            number @ (Value::Integer(_) | Value::Float(_)) => number.to_string(),
            _ => return wrong("must be a number, true, false or one line of text"),
        };
        Ok((name.into(), text))
    }
}
