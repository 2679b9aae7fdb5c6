//! Looks over the set-up: what is there, what is missing, and what mends it.

mod cache;
mod versions;

use std::fmt;
use std::path::Path;
use std::process::Command;

use rocspec_devices::Chip;
use rocspec_toolchain::{Cache, Toolchain};

pub use self::cache::{STALE_DAYS, clean};
pub use self::versions::versions;
use crate::card::{Card, Machine};
use crate::{BackendChoice, Error, embedded, python_interpreter};

/// How one part of the set-up stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    /// In working order.
    Found,
    /// Absent, but most workloads run all the same.
    Missing,
    /// Nothing runs until it is mended.
    Broken,
}

/// One line of the report.
#[derive(Debug)]
pub struct Finding {
    /// The part that was looked at.
    pub part: &'static str,
    /// How it stands.
    pub health: Health,
    /// What was found, and on further lines the cure.
    pub text: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let health = match self.health {
            Health::Found => "ok",
            Health::Missing => "missing",
            Health::Broken => "BROKEN",
        };
        let lead = format!("{health:8} {:12} ", self.part);
        write!(f, "{lead}{}", self.text.replace('\n', &format!("\n{:1$}", "", lead.len())))
    }
}

/// Examines the backend that `choice` leads to. Only `install` makes it change anything: it then
/// fetches whatever the software GPU lacks, and mends what is damaged.
pub fn examine(choice: BackendChoice, install: bool) -> Vec<Finding> {
    let cards = match choice {
        BackendChoice::Nvidia => Err(Error::Nvidia),
        BackendChoice::Sim => Ok(Vec::new()),
        BackendChoice::Auto | BackendChoice::Amd => Machine::from_env().cards(),
    };
    let mut findings = Vec::new();
    match cards {
        Err(error) => findings.push(broken("backend", error)),
        Ok(cards) if !cards.is_empty() => findings.extend(amd(&cards)),
        Ok(_) if choice == BackendChoice::Amd => findings.push(broken("backend", Error::NoCard)),
        Ok(_) => findings.extend(sim(choice, install)),
    }
    // Last, so that its size counts what was just installed.
    findings.insert(0, cache::examine());
    findings.push(python());
    findings
}

fn found(part: &'static str, text: impl ToString) -> Finding {
    Finding { part, health: Health::Found, text: text.to_string() }
}

fn missing(part: &'static str, text: impl ToString) -> Finding {
    Finding { part, health: Health::Missing, text: text.to_string() }
}

fn broken(part: &'static str, text: impl ToString) -> Finding {
    Finding { part, health: Health::Broken, text: text.to_string() }
}

fn amd(cards: &[Card]) -> Vec<Finding> {
    let mut findings = vec![found("backend", "amd")];
    findings.extend(
        cards
            .iter()
            .map(|card| found("card", format!("{}: {} ({})", card.index, card.model, card.arch))),
    );
    match Toolchain::system() {
        Ok(toolchain) => {
            findings.extend([found("ROCm", toolchain.root().display()), compiler(&toolchain)])
        }
        Err(error) => findings.push(broken("ROCm", error)),
    }
    findings
}

fn sim(choice: BackendChoice, install: bool) -> Vec<Finding> {
    let why = if choice == BackendChoice::Auto { ", since there is no AMD card" } else { "" };
    let chips = Chip::names().collect::<Vec<_>>().join(", ");
    let mut findings = vec![found("backend", format!("sim, the software GPU ({chips}){why}"))];
    match if install { install_all().map(Some) } else { Toolchain::pinned_if_installed() } {
        Ok(Some(toolchain)) => findings.extend(pinned(&toolchain)),
        Ok(None) => findings.push(not_installed()),
        Err(error) => findings.push(broken("ROCm", error)),
    }
    findings
}

/// Leaves a cache that a run need not add to, as an image wants it.
fn install_all() -> Result<Toolchain, rocspec_toolchain::Error> {
    let toolchain = Toolchain::pinned_in_full()?;
    embedded::PRELOADS.unpack(toolchain.cache())?;
    embedded::ROCTX.unpack(toolchain.cache())?;
    Ok(toolchain)
}

fn pinned(toolchain: &Toolchain) -> Vec<Finding> {
    if let Err(error) = toolchain.check_files() {
        return vec![broken("ROCm", error)];
    }
    let mut findings = vec![found("ROCm", toolchain.root().display()), compiler(toolchain)];
    if let Some(receipt) = toolchain.receipt() {
        findings.push(found("HIP headers", &receipt.hip_headers));
        findings.push(match &receipt.openmp_missing {
            None => found("OpenMP", "offload runtime installed, for all but gfx1201"),
            Some(reason) => {
                missing("OpenMP", format!("{reason}\n`rocspec doctor --install` tries again."))
            }
        });
    }
    findings
}

fn not_installed() -> Finding {
    if !Cache::from_env().is_ok_and(|cache| cache.is_writable()) {
        broken(
            "ROCm",
            "not installed, and the cache cannot take it\n\
             Set ROCSPEC_CACHE_DIR to a folder that you can write to, with 3 GB free.",
        )
    } else if which::which("micromamba").is_ok()
        || first_line("python3", &["-m", "pip", "--version"]).is_some()
    {
        missing(
            "ROCm",
            "not installed yet\nThe first run installs it, or `rocspec doctor --install` does so now.",
        )
    } else {
        broken(
            "ROCm",
            "not installed, and nothing here can fetch it\nInstall Python 3.10 or later with pip.",
        )
    }
}

fn compiler(toolchain: &Toolchain) -> Finding {
    let path = toolchain.clangxx();
    let cure = match toolchain.receipt() {
        Some(_) => {
            format!("Delete {}; the next run installs it again.", toolchain.root().display())
        }
        None => "Install ROCm's HIP development packages to build workloads.".into(),
    };
    match first_line(&path, &["--version"]) {
        // The rest of the line names the repository that it was built from.
        Some(version) => found("compiler", version.split(" (").next().unwrap_or_default()),
        None => missing("compiler", format!("{} does not run\n{cure}", path.display())),
    }
}

fn python() -> Finding {
    let interpreter = python_interpreter();
    match first_line(&interpreter, &["--version"]) {
        Some(version) => found("Python", version),
        None => missing(
            "Python",
            format!(
                "{} does not run\nTo test Python workloads, install it or name another in ROCSPEC_PYTHON.",
                interpreter.display()
            ),
        ),
    }
}

fn first_line(program: impl AsRef<Path>, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program.as_ref()).args(arguments).output().ok()?;
    let line = String::from_utf8_lossy(&output.stdout).lines().next().map(String::from);
    line.filter(|_| output.status.success())
}
