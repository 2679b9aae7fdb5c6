//! The flags of `rocprofv3` that say what to trace and where to write it.

use std::path::PathBuf;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args};
use rocspec_trace::export::{Destination, Format};
use rocspec_trace::{Domain, Domains, Result};

/// What to trace. Each flag may be followed by `true` or `false`, and the narrower flag decides.
#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "What to trace (default: --runtime-trace)")]
pub struct DomainFlags {
    /// Markers, HIP runtime calls, kernels and copies
    #[arg(short, long, switch = ())]
    runtime_trace: Option<bool>,
    /// Those, and the HIP calls that the compiler adds
    #[arg(short, long, switch = ())]
    sys_trace: Option<bool>,
    /// ROCTx marks and ranges
    #[arg(long, switch = ())]
    marker_trace: Option<bool>,
    /// Kernel dispatches
    #[arg(long, switch = ())]
    kernel_trace: Option<bool>,
    /// Memory copies
    #[arg(long, switch = ())]
    memory_copy_trace: Option<bool>,
    /// All HIP calls
    #[arg(long, switch = ())]
    hip_trace: Option<bool>,
    /// The HIP calls that a programmer writes
    #[arg(long, switch = ())]
    hip_runtime_trace: Option<bool>,
    /// The HIP calls that the compiler adds
    #[arg(long, switch = ())]
    hip_compiler_trace: Option<bool>,
}

/// Lets `#[arg]` name the settings that every flag of [`DomainFlags`] has.
trait Switch {
    fn switch(self, _: ()) -> Self;
}

impl Switch for Arg {
    fn switch(self, (): ()) -> Self {
        self.num_args(0..=1)
            .value_name("BOOL")
            .value_parser(BoolishValueParser::new())
            .default_missing_value("true")
            .hide_possible_values(true)
    }
}

impl DomainFlags {
    /// The domains that the flags select.
    pub fn domains(&self) -> Domains {
        let narrow = |domain| match domain {
            Domain::Marker => self.marker_trace,
            Domain::Kernel => self.kernel_trace,
            Domain::Copy => self.memory_copy_trace,
            Domain::HipRuntime => self.hip_runtime_trace.or(self.hip_trace),
            Domain::HipCompiler => self.hip_compiler_trace.or(self.hip_trace),
            _ => Some(false),
        };
        let none_chosen = Domain::ALL.into_iter().all(|domain| narrow(domain) != Some(true));
        let system = self.sys_trace == Some(true);
        let runtime = self.runtime_trace.unwrap_or(none_chosen);
        let broad = |domain| system || runtime && domain != Domain::HipCompiler;
        Domain::ALL.into_iter().filter(|&domain| narrow(domain).unwrap_or(broad(domain))).collect()
    }
}

/// Where to write a trace, and in which formats.
#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// The folder for the output [default: the current one]
    #[arg(short = 'd', long, value_name = "DIR")]
    output_directory: Option<PathBuf>,
    /// The start of each file's name [default: %hostname%/%pid%]
    #[arg(short = 'o', long, value_name = "NAME")]
    output_file: Option<PathBuf>,
    /// The formats to write
    #[arg(short = 'f', long, value_name = "FORMAT", num_args = 1.., default_value = "csv")]
    #[arg(ignore_case = true, value_parser = PossibleValuesParser::new(["csv"]).map(|_| Format::Csv))]
    output_format: Vec<Format>,
}

impl OutputFlags {
    /// Where the files go.
    pub fn destination(&self) -> Result<Destination> {
        Destination::new(self.output_directory.as_deref(), self.output_file.as_deref())
    }

    /// The formats, each once.
    pub fn formats(&self) -> Vec<Format> {
        let mut formats = self.output_format.clone();
        formats.sort();
        formats.dedup();
        formats
    }
}

#[cfg(test)]
mod tests {
    use Domain::{Copy, HipCompiler, HipRuntime, Kernel, Marker};
    use clap::{Command, FromArgMatches};

    use super::*;

    #[track_caller]
    fn check(flags: &str, expected: &[Domain]) {
        let command = DomainFlags::augment_args(Command::new("trace").no_binary_name(true));
        let matches = command.try_get_matches_from(flags.split_whitespace()).unwrap();
        let domains = DomainFlags::from_arg_matches(&matches).unwrap().domains();
        assert_eq!(Vec::from_iter(domains), expected);
    }

    #[test]
    fn flags_add_up() {
        check("--marker-trace --memory-copy-trace", &[Marker, Copy]);
        check("--hip-trace --kernel-trace", &[HipRuntime, HipCompiler, Kernel]);
        check("--hip-runtime-trace", &[HipRuntime]);
        check("-r", &[Marker, HipRuntime, Kernel, Copy]);
        check("", &[Marker, HipRuntime, Kernel, Copy]);
        check("-s", &[Marker, HipRuntime, HipCompiler, Kernel, Copy]);
    }

    #[test]
    fn the_narrower_flag_decides() {
        check("-s --hip-trace off --kernel-trace=0", &[Marker, Copy]);
        check("--hip-trace yes --hip-runtime-trace false", &[HipCompiler]);
    }
}
