//! The subcommands, a file each.

mod bench;
mod build;
mod check;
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

#[derive(clap::Subcommand)]
pub enum Command {
    Bench(Box<bench::Bench>),
    Build(build::Build),
    Check(check::Check),
    Diff(diff::Diff),
    Doctor(doctor::Doctor),
    Init(init::Init),
    Latency(Box<latency::Latency>),
    Perf(Box<perf::Perf>),
    Query(query::Query),
    Report(report::Report),
    Run(run::Run),
    Schema(schema::Schema),
    Summary(summary::Summary),
    #[command(name = rocspec_perf::sweep::WORKER_COMMAND, hide = true)]
    SweepWorker(rocspec_perf::sweep::Settings),
    Test(Box<test::Test>),
    Trace(trace::Trace),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Bench(command) => command.run(),
            Self::Build(command) => command.run(),
            Self::Check(command) => command.run(),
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
