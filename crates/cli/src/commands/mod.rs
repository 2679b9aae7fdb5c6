//! The subcommands, a file each.

mod bench;
mod build;
mod check;
mod cmake;
mod completions;
mod diff;
mod doctor;
mod init;
mod latency;
mod perf;
mod query;
mod report;
mod run;
mod schema;
mod summary;
mod sweep_worker;
mod test;
mod trace;

use crate::exit::Outcome;

// In the order of `--help`: manifests, traces, the other instruments, programs, and the machine.
#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Init),
    Check(check::Check),
    Test(Box<test::Test>),
    Report(report::Report),
    Schema(schema::Schema),

    Trace(trace::Trace),
    Summary(summary::Summary),
    Query(query::Query),
    Diff(diff::Diff),

    Bench(Box<bench::Bench>),
    Perf(Box<perf::Perf>),
    Latency(Box<latency::Latency>),

    Build(build::Build),
    Cmake(cmake::Cmake),
    Run(run::Run),

    Doctor(doctor::Doctor),
    Completions(completions::Completions),

    #[command(name = rocspec_perf::sweep::WORKER_COMMAND, hide = true)]
    SweepWorker(rocspec_perf::sweep::Settings),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Bench(command) => command.run(),
            Self::Build(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Cmake(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Doctor(command) => command.run(),
            Self::Init(command) => command.run(),
            Self::Latency(command) => command.run(),
            Self::Perf(command) => command.run(),
            Self::Query(command) => command.run(),
            Self::Report(command) => command.run(),
            Self::Run(command) => command.run(),
            Self::Schema(command) => command.run(),
            Self::Summary(command) => command.run(),
            Self::SweepWorker(settings) => sweep_worker::run(&settings),
            Self::Test(command) => command.run(),
            Self::Trace(command) => command.run(),
        }
    }
}
