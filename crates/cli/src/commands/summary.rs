//! `rocspec summary`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use miette::IntoDiagnostic;
use rocspec_report::Format;
use rocspec_trace::stats::{DomainPattern, Statistics, Unit};

use crate::exit::Outcome;
use crate::output::{self, Output};

/// Show how often each name occurs in a trace, and for how long
#[derive(clap::Args)]
#[command(mut_arg("format", output::offer(&[Format::Table, Format::Json])))]
pub struct Summary {
    /// The files or folders of one trace, from rocspec or rocprofv3
    #[arg(value_name = "TRACE", required = true)]
    paths: Vec<PathBuf>,

    /// A table for each domain, in place of one of all
    #[arg(short = 'D', long)]
    summary_per_domain: bool,

    /// A table of the domains that this matches, in place of one of all; may be repeated
    #[arg(long, value_name = "REGEX")]
    summary_groups: Vec<DomainPattern>,

    /// The unit of the tables. JSON has every domain, and is in nanoseconds
    #[arg(short = 'u', long, value_name = "UNIT", default_value = "nsec")]
    #[arg(value_parser = PossibleValuesParser::new(Unit::NAMES).map(|name| Unit::named(&name).unwrap_or_default()))]
    summary_units: Unit,

    #[command(flatten)]
    output: Output,
}

impl Summary {
    pub fn run(self) -> Outcome {
        self.output.check(&self.paths, [])?;
        let trace = rocspec_trace::open(&self.paths).into_diagnostic()?;
        let statistics = Statistics::of(&*trace).into_diagnostic()?;
        let tables = rocspec_trace::stats::Summary {
            overall: !self.summary_per_domain && self.summary_groups.is_empty(),
            per_domain: self.summary_per_domain,
            groups: self.summary_groups,
            unit: self.summary_units,
        };
        trace.metadata().problems().into_iter().for_each(output::warn);
        self.output.write(|out, format| match format {
            Format::Json => writeln!(out, "{:#}", statistics.to_json(trace.metadata())),
            _ => write!(out, "{}", tables.render(&statistics, trace.metadata().simulated)),
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
