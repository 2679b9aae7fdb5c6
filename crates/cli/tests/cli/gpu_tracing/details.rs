//! What CSV files do not show, read from the log itself; and logs that could not be written whole.

use std::fs;
use std::path::Path;

use rocspec_launch::{Launcher, Target};
use rocspec_profiler::Session;
use rocspec_trace::filter::Filtered;
use rocspec_trace::model::{Argument, Detail, Event};
use rocspec_trace::{Domain, Source};

use super::{TRACE, build, scenes, source};
use crate::support::{Project, assert_contains, stderr};
use crate::trace::{column, info, lines};

/// Traces a command, and returns what it printed too.
fn trace(
    log: &Path,
    domains: &[Domain],
    variables: &[(&str, &str)],
    words: &[&str],
) -> (Filtered, String) {
    let launcher = Launcher::new(&Target::simulated("gfx942").unwrap()).unwrap();
    let session = Session::create(&launcher, log, domains.iter().copied().collect()).unwrap();
    let mut command = launcher.command(words[0]);
    session.prepare(command.args(&words[1..]).envs(variables.iter().copied()));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    (session.finish(output.status).unwrap(), String::from_utf8(output.stdout).unwrap())
}

/// Each event that `describe` has a text for.
fn texts(trace: &Filtered, describe: impl Fn(&Event<'_>) -> Option<String>) -> Vec<String> {
    let mut texts = Vec::new();
    let mut sink = |event: &Event<'_>| {
        texts.extend(describe(event));
        Ok(())
    };
    trace.stream(0, &mut sink).unwrap();
    texts
}

#[test]
fn calls_have_their_arguments_memory_its_size_and_things_their_names() {
    let log = tempfile::tempdir().unwrap();
    let domains = [Domain::HipRuntime, Domain::Allocation];
    let (trace, printed) = trace(log.path(), &domains, &[], &[scenes(), "described"]);
    let address = printed.trim();
    let calls = texts(&trace, |event| {
        let Detail::Call(call) = event.detail else { return None };
        let shown = call.arguments.iter().map(|(name, value)| match value {
            Argument::Unsigned(number) => format!(" {name}={number}"),
            Argument::Signed(number) => format!(" {name}={number}"),
            Argument::Text(text) => format!(" {name}={}", str::from_utf8(text).unwrap()),
            Argument::Address(at) if format!("{at:#x}") == address => format!(" {name}=memory"),
            Argument::Address(_) => format!(" {name}"),
        });
        Some(call.name.to_owned() + &shown.collect::<String>())
    });
    assert_eq!(
        calls[2..],
        [
            "hipMalloc size=3145728 ptr=memory",
            "hipMemsetAsync dst=memory value=-1 sizeBytes=12 stream",
            "hipHostMalloc size=4 flags=0 ptr",
            "hipMemcpyAsync dst=memory src sizeBytes=4 kind=hipMemcpyHostToDevice stream",
            "hipLaunchKernel function_address numBlocks.x=2 numBlocks.y=3 numBlocks.z=4 \
             dimBlocks.x=8 dimBlocks.y=2 dimBlocks.z=1 args sharedMemBytes=128 stream",
            "hipFree ptr=memory",
        ]
    );
    let memory = texts(&trace, |event| {
        let Detail::Allocation(done) = event.detail else { return None };
        let text = format!("{} {} on {}", event.name(), done.bytes?, done.agent?);
        (format!("{:#x}", done.address?) == address).then_some(text)
    });
    assert_eq!(memory, ["ALLOCATE 3145728 on 1", "FREE 3145728 on 1"]);

    let process = &trace.metadata().processes[0];
    assert_eq!(process.threads[&process.pid].name.as_deref(), Some("driver"));
    assert_eq!(process.agents[1].given_name.as_deref(), Some("left"));
    assert_eq!(process.stream_names, [(2, "uploads".to_owned())].into());
}

#[test]
fn virtual_and_scratch_memory_are_released_with_their_sizes() {
    let project = Project::new(&[]);
    build(&project, &[&source("rare_memory.cpp"), "-o", "mock"]);
    let (domains, mock) = ([Domain::Allocation, Domain::Scratch], project.path("mock"));
    let (trace, _) = trace(&project.path("log"), &domains, &[], &[mock.to_str().unwrap()]);
    let memory = texts(&trace, |event| {
        let Detail::Allocation(done) = event.detail else { return None };
        Some(format!("{} {} {:x?}", event.name(), done.bytes?, done.address))
    });
    assert_eq!(
        memory,
        [
            "VMEM_ALLOCATE 8192 Some(70)",
            "VMEM_FREE 8192 Some(70)",
            "SCRATCH_ALLOCATE 4096 None",
            "SCRATCH_FREE 4096 None",
        ]
    );
}

#[test]
fn each_launcher_gives_its_rank_and_mpi_wins_over_slurm() {
    let log = tempfile::tempdir().unwrap();
    let rank = |variables: &[(&str, &str)]| {
        let words = ["python3", "-c", "import roctx; roctx.mark('m')"];
        trace(log.path(), &[Domain::Marker], variables, &words).0.metadata().processes[0].rank
    };
    assert_eq!(rank(&[("SLURM_PROCID", "2")]), Some(2));
    for name in ["OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "MV2_COMM_WORLD_RANK"] {
        assert_eq!(rank(&[(name, "5"), ("SLURM_PROCID", "2")]), Some(5), "{name}");
    }
}

#[test]
fn a_full_disk_leaves_the_first_records_and_counts_the_rest() {
    const MARKS: usize = 40_000;
    let program = format!(
        "import resource, roctx\n\
         resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))\n\
         for number in range({MARKS}): roctx.mark(str(number))"
    );
    let project = Project::new(&[]);
    let finished = project.rocspec(&TRACE).args(["python3", "-c", &program]).assert().success();
    let kept = lines(&project, "out/run_marker_api_trace.csv");
    assert!((1..MARKS).contains(&kept.len()));
    assert!(column(&kept, "Function").into_iter().eq((0..kept.len()).map(|n| n.to_string())));
    // The record of the exit is lost too.
    let lost = MARKS - kept.len() + 1;
    assert_contains(&stderr(&finished), &format!("incomplete: {lost} records were lost"));
    assert_contains(&info(&project), "incomplete = true");
}

#[test]
fn a_log_that_is_cut_off_leaves_the_first_records_and_is_named() {
    let program = "import glob, os, roctx\n\
        for number in range(100): roctx.mark(str(number))\n\
        os.truncate(*glob.glob(os.environ['ROCSPEC_LOG_FOLDER'] + '/*.lane'), 2000)\n\
        os._exit(0)";
    let project = Project::new(&[]);
    let finished = project.rocspec(&TRACE).args(["python3", "-c", program]).assert().success();
    let file = fs::read_to_string(project.path("out/run_marker_api_trace.csv")).unwrap();
    assert!((2..100).contains(&file.lines().count()));
    assert_contains(&stderr(&finished), ".lane is cut off");
    assert_contains(&info(&project), "incomplete = true");
}
