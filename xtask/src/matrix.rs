//! The jobs of CI, as GitHub's `strategy.matrix` takes them.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use rocspec_devices::{Chip, FAMILIES, Family};
use serde_json::{Value, json};

const HOSTED_RUNNER: &str = "ubuntu-24.04";
/// GitHub's limit for one matrix.
const MAX_JOBS: usize = 256;

#[derive(clap::Args)]
pub struct Matrix {
    /// Into how many jobs the cases of each architecture are split
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
    shards: u16,

    /// Families or architectures of real cards, each on self-hosted runners with its label
    #[arg(long, value_name = "FAMILY", env = "ROCSPEC_CI_CARDS", value_delimiter = ',')]
    cards: Vec<String>,
}

impl Matrix {
    pub fn to_json(&self) -> Result<Value> {
        let named = self.cards.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
        let labels = named.map(label_of).collect::<Result<BTreeSet<_>>>()?;
        let simulated = Chip::names().map(|arch| ("sim", arch, json!([HOSTED_RUNNER])));
        let real = labels.iter().map(|it| ("amd", &**it, json!(["self-hosted", "rocm", it])));
        let targets: Vec<_> = simulated.chain(real).collect();

        let count = targets.len() * usize::from(self.shards);
        ensure!(count <= MAX_JOBS, "that makes {count} jobs, and GitHub runs {MAX_JOBS} at most");
        let jobs = targets.iter().flat_map(|(backend, arch, runner)| {
            (1..=self.shards).map(move |shard| {
                json!({
                    "name": format!("{backend}-{arch}-{shard}"),
                    "backend": backend,
                    "arch": arch,
                    "shard": format!("{shard}/{}", self.shards),
                    "runner": runner,
                })
            })
        });
        Ok(json!({ "include": jobs.collect::<Vec<_>>() }))
    }
}

/// A runner's label, which `--arch` takes too. A job whose label no runner has waits for a day, so
/// what cannot be an architecture is refused here.
fn label_of(name: &str) -> Result<String> {
    let label = name.to_ascii_lowercase();
    let is_number =
        |it: &str| (3..=4).contains(&it.len()) && it.bytes().all(|c| c.is_ascii_hexdigit());
    match Family::named(name) {
        Some(family) => Ok(family.key()),
        None if label.strip_prefix("gfx").is_some_and(is_number) => Ok(label),
        None => {
            let families = FAMILIES.iter().map(|it| it.name).collect::<Vec<_>>().join(", ");
            bail!("`{name}` is neither an architecture such as gfx90a, nor one of {families}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jobs(shards: u16, cards: &[&str]) -> Result<Vec<Value>> {
        let matrix = Matrix { shards, cards: cards.iter().map(|it| it.to_string()).collect() };
        Ok(serde_json::from_value(matrix.to_json()?["include"].take())?)
    }

    #[test]
    fn unasked_each_software_gpu_and_shard_has_a_hosted_job() {
        let jobs = jobs(2, &[""]).unwrap();
        let names: Vec<_> = jobs.iter().map(|job| &job["name"]).collect();
        let archs = ["gfx942", "gfx90a", "gfx1100", "gfx1201"];
        let expected = archs.map(|arch| [1, 2].map(|shard| format!("sim-{arch}-{shard}")));
        assert_eq!(names, Vec::from_iter(expected.as_flattened()));
        assert_eq!(jobs[3]["shard"], "2/2");
        assert!(jobs.iter().all(|job| job["runner"] == json!([HOSTED_RUNNER])));
    }

    #[test]
    fn each_family_of_cards_has_one_label() {
        let mut jobs = jobs(1, &["gfx94X-dcgpu", " gfx94x", "GFX90A"]).unwrap();
        jobs.retain(|job| job["backend"] == "amd");
        let runners: Vec<_> = jobs.iter().map(|job| job["runner"].clone()).collect();
        assert_eq!(runners, ["gfx90a", "gfx94x"].map(|it| json!(["self-hosted", "rocm", it])));
    }

    #[test]
    fn what_could_never_run_is_refused() {
        assert!(jobs(1, &["gfx94"]).unwrap_err().to_string().contains("`gfx94` is neither"));
        assert!(jobs(200, &[]).unwrap_err().to_string().contains("256 at most"));
    }
}
