//! What the profiler tells the preloaded tool, through environment variables.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use crate::codec::coded_enum;

/// Variables that a traced workload needs. Without them, AMD's builds of the runtime silently skip
/// the tool as soon as they find another profiler in the process, such as PyTorch's.
pub const RUNTIME_ENVIRONMENT: [(&str, &str); 2] =
    [("HSA_TOOLS_DISABLE_REGISTER", "1"), ("ROCPROFILER_REGISTER_ENABLED", "0")];

/// Names a folder in which the tool remembers the HIP libraries whose tracer hook it has tried in
/// a throwaway process. Without it the log's folder serves, and so every run tries anew.
pub const HIP_PROOFS_VAR: &str = "ROCSPEC_HIP_PROOFS";

coded_enum! {
    /// A family of records that is traced or left out as a whole.
    pub enum Domain {
        /// ROCTx marks, ranges and names.
        #[default]
        Marker = 0,
        /// Kernel dispatches.
        Kernel = 1,
        /// Memory copies.
        Copy = 2,
        /// Allocations and their release.
        Allocation = 3,
        /// HIP runtime calls.
        Hip = 4,
        /// The `__hip*` calls that the compiler generates.
        HipCompiler = 5,
        /// HSA calls.
        Hsa = 6,
        /// OpenMP events.
        Omp = 7,
        /// Counters: a card's by the counter tool, the software GPU's by the main one.
        Counter = 8,
        /// The addresses of LDS instructions, which only the software GPU tells.
        LdsAddresses = 9,
    }
}

impl Domain {
    /// The domain's name in [`Settings::DOMAINS_VARIABLE`].
    pub fn name(self) -> &'static str {
        match self {
            Self::Marker => "marker",
            Self::Kernel => "kernel",
            Self::Copy => "copy",
            Self::Allocation => "alloc",
            Self::Hip => "hip",
            Self::HipCompiler => "hip-compiler",
            Self::Hsa => "hsa",
            Self::Omp => "omp",
            Self::Counter => "counter",
            Self::LdsAddresses => "lds-addresses",
        }
    }
}

/// A name that belongs to no [`Domain`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{variable} names the unknown domain `{0}`", variable = Settings::DOMAINS_VARIABLE)]
pub struct UnknownDomain(String);

impl FromStr for Domain {
    type Err = UnknownDomain;

    fn from_str(name: &str) -> Result<Self, UnknownDomain> {
        let known = Self::ALL.iter().copied().find(|domain| domain.name() == name);
        known.ok_or_else(|| UnknownDomain(name.to_owned()))
    }
}

/// A set of [`Domain`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Domains(u32);

impl Domains {
    /// Adds `domain`.
    pub fn insert(&mut self, domain: Domain) {
        self.0 |= 1 << domain as u32;
    }

    /// Whether `domain` is in the set.
    #[inline]
    pub fn contains(self, domain: Domain) -> bool {
        self.0 & (1 << domain as u32) != 0
    }

    /// The members, in the order of [`Domain::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Domain> {
        Domain::ALL.iter().copied().filter(move |&domain| self.contains(domain))
    }
}

impl FromIterator<Domain> for Domains {
    fn from_iter<I: IntoIterator<Item = Domain>>(domains: I) -> Self {
        let mut set = Self::default();
        domains.into_iter().for_each(|domain| set.insert(domain));
        set
    }
}

/// The settings of the preloaded tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The log, made by [`Log::create`](crate::Log::create). Absolute, as a workload may `chdir`.
    pub folder: PathBuf,
    /// What to record.
    pub domains: Domains,
    /// Whether each process records nothing until it calls `roctxProfilerResume`.
    pub start_paused: bool,
}

impl Settings {
    /// Holds [`Self::folder`]. Without it the tool records nothing.
    pub const FOLDER_VARIABLE: &str = "ROCSPEC_LOG_FOLDER";
    /// Holds the names of [`Self::domains`], separated by commas.
    pub const DOMAINS_VARIABLE: &str = "ROCSPEC_LOG_DOMAINS";
    /// Holds `1` for [`Self::start_paused`].
    pub const PAUSED_VARIABLE: &str = "ROCSPEC_LOG_START_PAUSED";

    /// The variables to give to the workload.
    pub fn variables(&self) -> [(&'static str, OsString); 3] {
        let domains: Vec<_> = self.domains.iter().map(Domain::name).collect();
        [
            (Self::FOLDER_VARIABLE, self.folder.clone().into()),
            (Self::DOMAINS_VARIABLE, domains.join(",").into()),
            (Self::PAUSED_VARIABLE, if self.start_paused { "1" } else { "0" }.into()),
        ]
    }

    /// The settings that this process was given, if any.
    pub fn from_environment() -> Result<Option<Self>, UnknownDomain> {
        let Some(folder) = env::var_os(Self::FOLDER_VARIABLE) else { return Ok(None) };
        let names = env::var_os(Self::DOMAINS_VARIABLE).unwrap_or_default();
        let domains = names
            .to_string_lossy()
            .split_terminator(',')
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        let start_paused = env::var_os(Self::PAUSED_VARIABLE).is_some_and(|value| value == "1");
        Ok(Some(Self { folder: folder.into(), domains, start_paused }))
    }
}
