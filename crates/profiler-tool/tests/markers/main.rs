//! The tool's ROCTx functions in a C program, judged by the log that they leave.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use rocspec_record::{Domain, Log, Record, Settings, boottime};

/// As in `scenes.c`.
const MANY: usize = 50_000;

static SCENES: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("marker-scenes");
    let tool = std::env::current_exe().expect("a path").with_file_name("librocspec_tool.so");
    let status = Command::new("cc")
        .args(["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-pthread"])
        .args(["-I../roctx/include", "tests/markers/scenes.c", "-o"])
        .args([&program, &tool])
        .status();
    assert!(status.expect("a C compiler").success());
    program
});

struct Run {
    output: Output,
    /// The records of each process, as text, after the one that describes it.
    processes: Vec<Vec<String>>,
    lanes: usize,
    lost: usize,
}

impl Run {
    fn of(scene: &str) -> Self {
        let run = Self::with(scene, Domain::Marker, false);
        assert!(run.output.status.success(), "{:?}", run.output);
        run
    }

    fn with(scene: &str, domain: Domain, start_paused: bool) -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        Log::create(folder.path()).expect("a log");
        let domains = [domain].into_iter().collect();
        let settings = Settings { folder: folder.path().into(), domains, start_paused };
        let mut command = Command::new(&*SCENES);
        command.arg(scene).envs(settings.variables()).env("OMPI_COMM_WORLD_RANK", "3");
        let (began, output, ended) = (boottime(), command.output().expect("a run"), boottime());

        let log = Log::open(folder.path()).expect("a log");
        let processes = log.processes().iter().map(|process| {
            let (mut records, mut lines, mut previous) = (process.records(), Vec::new(), began);
            while let Some(entry) = records.next_entry() {
                assert!((previous..ended).contains(&entry.time), "{entry:?} after {previous}");
                previous = entry.time;
                match entry.record {
                    Record::Process(about) => {
                        assert_eq!(
                            (about.pid, about.rank, lines.len()),
                            (process.pid(), Some(3), 0)
                        );
                    }
                    record => lines.push(describe(record)),
                }
            }
            assert_eq!(records.damage(), []);
            lines
        });
        let lanes = folder.path().read_dir().expect("a folder").count() - 1;
        Self { output, processes: processes.collect(), lanes, lost: log.lost() as usize }
    }

    fn counts(&self, process: usize) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        self.processes[process].iter().for_each(|line| *counts.entry(&**line).or_default() += 1);
        counts
    }
}

fn describe(record: Record<'_>) -> String {
    match record {
        Record::Mark { text } => format!("mark {}", text.escape_ascii()),
        Record::Push { text, depth } => format!("push {depth} {}", text.escape_ascii()),
        Record::Pop { depth } => format!("pop {depth}"),
        Record::Start { text, id } => format!("start {id} {}", text.escape_ascii()),
        Record::Stop { id } => format!("stop {id}"),
        Record::Name { target, id, name } => format!("{target:?} {id} {}", name.escape_ascii()),
        other => format!("{other:?}"),
    }
}

#[test]
fn each_call_is_recorded() {
    let expected = [
        "push 0 one",
        "push 1 two",
        "mark ",
        "pop 1",
        "start 1 across",
        "stop 1",
        "HipDevice 3 left",
        "Exit",
    ];
    assert_eq!(Run::of("api").processes, [expected]);
}

#[test]
fn ranges_stay_paired_across_a_pause() {
    let expected = [
        "push 0 ends in the pause",
        "Pause",
        "Pause",
        "pop 0",
        "Resume",
        "push 1 seen",
        "pop 1",
        "Exit",
    ];
    assert_eq!(Run::of("pauses").processes, [expected]);
}

#[test]
fn a_process_may_start_paused() {
    let expected = ["Pause", "Pause", "Resume", "push 1 seen", "pop 1", "Exit"];
    assert_eq!(Run::with("pauses", Domain::Marker, true).processes, [expected]);
}

#[test]
fn a_process_that_records_nothing_leaves_nothing() {
    assert_eq!(Run::of("nothing").lanes, 0);
    let without_markers = Run::with("pauses", Domain::Kernel, false);
    assert!(without_markers.output.status.success() && without_markers.lanes == 0);
}

#[test]
fn names_are_kept_without_markers() {
    assert_eq!(Run::with("api", Domain::Kernel, false).processes, [["HipDevice 3 left", "Exit"]]);
}

#[test]
fn no_way_of_ending_loses_or_repeats_a_record() {
    let ranges = BTreeMap::from([("push 0 many", MANY), ("pop 0", MANY)]);
    assert_eq!(Run::of("_exit").counts(0), ranges);

    let killed = Run::with("kill", Domain::Marker, false);
    assert_eq!((killed.output.status.signal(), &killed.counts(0)), (Some(libc::SIGKILL), &ranges));

    let replaced = Run::of("exec");
    assert_eq!(replaced.counts(0), ranges);
    assert_eq!(replaced.counts(1), ranges.into_iter().chain([("Exit", 1)]).collect());
}

#[test]
fn a_forked_child_has_only_its_own_records() {
    let expected = [vec!["push 0 parent", "pop 0", "Exit"], vec!["mark child", "Exit"]];
    assert_eq!(Run::of("forks").processes, expected);
}

#[test]
fn threads_lose_nothing_and_pass_their_lanes_on() {
    let run = Run::of("threads");
    let expected = [
        ("push 0 many", 2 * MANY),
        ("pop 0", 2 * MANY),
        ("mark main", 1),
        ("mark short", 1000),
        ("mark late", 1000),
        ("Exit", 1),
    ];
    assert_eq!((run.counts(0), run.lanes, run.lost), (expected.into(), 2, 0));
}

#[test]
fn closing_unknown_descriptors_does_no_harm() {
    assert_eq!(Run::of("descriptors").counts(0)["pop 0"], MANY);
}

#[test]
fn what_does_not_fit_on_disk_is_counted() {
    let run = Run::of("full");
    assert!(run.lost > 0);
    assert_eq!(run.processes[0].len() + run.lost, 2 * MANY + 1);
}

#[test]
fn marks_from_a_signal_handler_are_recorded_or_counted() {
    let run = Run::of("signals");
    let interruptions: usize = String::from_utf8_lossy(&run.output.stdout).parse().unwrap();
    let counts = run.counts(0);
    assert_eq!((counts["push 0 many"], counts["pop 0"]), (MANY, MANY));
    assert_eq!(counts.get("mark interruption").unwrap_or(&0) + run.lost, interruptions);
}
