//! What one run records, and what is kept of it.

use regex::Regex;
use rocspec_trace::filter::{Filter, KernelFilter, Naming, Period};
use rocspec_trace::stats::Unit;
use rocspec_trace::{Domain, Domains};

use crate::Error;
use crate::flags::{Flags, Values};

/// The flag of each domain, and then the wider flags that also decide on it, narrowest first.
const DOMAIN_FLAGS: [(Domain, &[&str]); 12] = [
    (Domain::Marker, &["marker-trace"]),
    (Domain::Omp, &["ompt-trace"]),
    (Domain::HipRuntime, &["hip-runtime-trace", "hip-trace"]),
    (Domain::HipCompiler, &["hip-compiler-trace", "hip-trace"]),
    (Domain::HsaCore, &["hsa-core-trace", "hsa-trace"]),
    (Domain::HsaAmd, &["hsa-amd-trace", "hsa-trace"]),
    (Domain::HsaImage, &["hsa-image-trace", "hsa-trace"]),
    (Domain::HsaFinalizer, &["hsa-finalizer-trace", "hsa-trace"]),
    (Domain::Allocation, &["memory-allocation-trace"]),
    (Domain::Scratch, &["scratch-memory-trace"]),
    (Domain::Kernel, &["kernel-trace"]),
    (Domain::Copy, &["memory-copy-trace"]),
];

/// What one run records, and what is kept of it. The default asks for nothing and filters nothing.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// What to trace. Only what a flag asks for, so it may be empty.
    pub domains: Domains,
    /// Whether each process records nothing until it calls `roctxProfilerResume`.
    pub start_paused: bool,
    /// The counters that `--pmc` names, in all of its passes. A [`Session`](crate::Session) on the
    /// software GPU collects them if `domains` has [`Domain::Counter`].
    pub counters: Vec<String>,
    /// Whether to record the addresses of LDS instructions, which only the software GPU tells.
    pub lds_addresses: bool,
    /// What to keep of the trace.
    pub filter: Filter,
}

impl Options {
    /// Reads the flags of `rocprofv3` that say what to trace, count, filter and rename. Any other is an
    /// error, and no variable is read.
    pub fn parse(words: &[impl AsRef<str>]) -> Result<Self, Error> {
        Self::of(&Flags::of_recording(words)?)
    }

    pub(crate) fn of(values: &Values) -> Result<Self, Error> {
        let naming = match (values.is_on("truncate-kernels"), values.is_on("mangled-kernels")) {
            (true, _) => Naming::Truncated,
            (false, true) => Naming::Mangled,
            (false, false) => Naming::Full,
        };
        let kernels = KernelFilter {
            naming,
            include: values.read("kernel-include-regex", Regex::new)?,
            exclude: values.read("kernel-exclude-regex", Regex::new)?,
            iterations: values.read("kernel-iteration-range", str::parse)?,
            rename: values.is_on("kernel-rename"),
        };
        let unit = Unit::named(values.choice("collection-period-unit").unwrap_or("sec"));
        let period = |text: &str| Period::parse(text, unit.unwrap_or_default());
        let filter = Filter {
            kernels,
            periods: values.read_each("collection-period", period)?,
            ranks: values.read("profile-mpi-ranks", str::parse)?,
            ..Filter::default()
        };
        let domains = domains(values, values.is_on("runtime-trace"));
        let passes = values.words("pmc").iter().map(|pass| pass.to_string_lossy());
        let counters =
            passes.flat_map(|pass| Vec::from_iter(pass.split(' ').map(String::from))).collect();
        let start_paused = values.is_on("selected-regions");
        Ok(Self { domains, counters, start_paused, lds_addresses: false, filter })
    }
}

/// The domains that the flags select, with or without `--runtime-trace`.
pub(crate) fn domains(values: &Values, runtime: bool) -> Domains {
    let is_selected = |&(domain, flags): &(Domain, &[&str])| {
        let below_runtime = domain == Domain::HipCompiler || flags.contains(&"hsa-trace");
        let wide = values.is_on("sys-trace") || runtime && !below_runtime;
        flags.iter().find_map(|flag| values.switch(flag)).unwrap_or(wide)
    };
    DOMAIN_FLAGS.into_iter().filter(is_selected).map(|(domain, _)| domain).collect()
}
