//! Logs written as the tool writes them, and read back as rows and as files.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocspec_record::{AgentKind, Arguments, Launch, MemoryCopy, ProcessWriter, Record, Severity};
use tempfile::TempDir;

use super::*;
use crate::export::{self, Destination, Format};
use crate::rows::{Kind, Rows, Value, kinds};
use crate::to_rows;

const PROFILER: u32 = 1;

/// A log in which each record is written 10 ns after the one before it.
struct Recording {
    folder: TempDir,
    run: Run,
    time: u64,
}

impl Recording {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Log::create(folder.path()).unwrap();
        let domains = Domain::ALL.into();
        let run = Run { domains, profiler_pid: PROFILER, exit_code: Some(0), ..Run::default() };
        Self { folder, run, time: 0 }
    }

    /// Adds a program. Each record comes with its thread.
    fn program(mut self, pid: u32, ppid: u32, records: &[(u32, Record<'_>)]) -> Self {
        let process = record::Process { pid, ppid, ..Default::default() };
        let log = ProcessWriter::new(self.folder.path(), self.time, &process);
        let mut writers = std::collections::BTreeMap::new();
        for (thread, record) in records {
            self.time += 10;
            writers.entry(thread).or_insert_with(|| log.writer(*thread)).write(self.time, record);
        }
        self
    }

    fn of(records: &[(u32, Record<'_>)]) -> Self {
        Self::new().program(7, PROFILER, records)
    }

    fn open(&self) -> LogTrace {
        self.run.save(self.folder.path()).unwrap();
        LogTrace::open(self.folder.path()).unwrap()
    }

    fn rows(&self) -> Rows {
        to_rows(&self.open()).unwrap()
    }

    fn problems(&self) -> Vec<String> {
        self.open().metadata().problems().iter().map(ToString::to_string).collect()
    }

    /// The files that an export makes, by name.
    fn export(&self) -> std::collections::BTreeMap<String, String> {
        let out = TempDir::new().unwrap();
        let to = Destination::new(Some(out.path()), Some(Path::new("o"))).unwrap();
        let files = export::write(&self.open(), &to, &[Format::Csv]).unwrap();
        let name = |path: &Path| path.file_name().unwrap().display().to_string();
        files.iter().map(|path| (name(path), fs::read_to_string(path).unwrap())).collect()
    }
}

/// The named fields of each row, with `-` for a missing one.
fn show(rows: &Rows, kind: &Kind, fields: &str) -> Vec<String> {
    let table = rows.table(kind).unwrap();
    let cell = |row, field| match table.get(row, kind.field(field).unwrap().0) {
        Value::Missing => "-".to_owned(),
        Value::Int(number) => number.to_string(),
        real @ Value::Real(_) => format!("{:?}", real.number()),
        Value::Bool(truth) => truth.to_string(),
        Value::Text(text) => rows.texts.get(text).to_owned(),
    };
    let line = |row| fields.split(' ').map(|field| cell(row, field)).collect::<Vec<_>>().join(" ");
    (0..table.len()).map(line).collect()
}

fn mark(text: &str) -> Record<'_> {
    Record::Mark { text: text.as_bytes() }
}

fn push(text: &str, depth: u32) -> Record<'_> {
    Record::Push { text: text.as_bytes(), depth }
}

fn pop(depth: u32) -> Record<'static> {
    Record::Pop { depth }
}

fn start(text: &str, id: u64) -> Record<'_> {
    Record::Start { text: text.as_bytes(), id }
}

fn enter(name: &str, correlation: u64) -> Record<'_> {
    let (domain, arguments) = (record::Domain::Hip, Arguments::default());
    Record::CallBegin { domain, name: name.as_bytes(), correlation, arguments }
}

fn leave(correlation: u64) -> Record<'static> {
    Record::CallEnd { correlation, results: Arguments::default() }
}

fn agent(node: u32, kind: AgentKind) -> Record<'static> {
    Record::Agent(record::Agent { node, kind, ..Default::default() })
}

#[test]
fn ranges_nest_within_their_thread() {
    let log = Recording::of(&[
        (7, push("outer", 0)),
        (8, push("other", 0)),
        (7, push("inner", 1)),
        (7, mark("tick")),
        (7, pop(1)),
        (8, pop(0)),
        (7, push("next", 1)),
        (7, pop(1)),
        (7, pop(0)),
        (7, mark("after")),
    ]);
    assert_eq!(
        show(&log.rows(), &kinds::MARKER, "id name type thread start end duration depth parent"),
        [
            "1 outer push 7 10 90 80 0 -",
            "2 other push 8 20 60 40 0 -",
            "3 inner push 7 30 50 20 1 1",
            "4 tick mark 7 40 40 0 2 3",
            "5 next push 7 70 80 10 1 1",
            "6 after mark 7 100 100 0 0 -",
        ]
    );
}

#[test]
fn another_thread_may_stop_a_range_and_one_that_never_ends_is_kept() {
    let log = Recording::of(&[
        (7, start("main", 1)),
        (7, start("job", 2)),
        (7, mark("during")),
        (8, Record::Stop { id: 2 }),
        (8, Record::Stop { id: 2 }),
        (8, pop(0)),
        (7, push("left", 0)),
        (7, Record::Exit),
    ]);
    assert_eq!(
        show(&log.rows(), &kinds::MARKER, "name thread end duration closed parent"),
        ["main 7 - - false -", "job 7 40 20 true 1", "during 7 30 0 true 2", "left 7 - - false 1"]
    );
    let files = log.export();
    assert!(files["o_marker_api_trace.csv"].contains("\"main\",7,7,1,10,80\n"));
    assert!(files["o_trace_info.toml"].ends_with("[open]\nmarker = [4, 1]\n"));
}

#[test]
fn device_work_is_placed_at_its_launch_and_joined_to_its_call() {
    let launch = |time, correlation| Launch { time, thread: 7, correlation };
    let kernel = |launch, dispatch| {
        let (grid, workgroup) = ([64, 2, 3], [32, 4, 5]);
        let shape = record::Kernel { grid, workgroup, lds: 6, scratch: 7, ..Default::default() };
        let place = record::Kernel { symbol: 5, agent: 2, queue: 3, stream: 4, ..shape };
        Record::Kernel(record::Kernel { launch, dispatch, work: dispatch, ..place })
    };
    let symbol =
        record::KernelSymbol { id: 5, name: b"_Z1kPf", vgprs: 8, accum_vgprs: 0, sgprs: 9 };
    let copy = MemoryCopy {
        launch: launch(95, 3),
        source_agent: 1,
        bytes: 48,
        work: 4,
        internal: true,
        ..Default::default()
    };
    let log = Recording::of(&[
        (7, agent(0, AgentKind::Cpu)),
        (7, agent(1, AgentKind::Gpu)),
        (7, agent(2, AgentKind::Gpu)),
        (7, Record::KernelSymbol(symbol)),
        (7, push("step", 0)),
        (7, enter("hipGraphLaunch", 1)),
        (7, leave(1)),
        (7, pop(0)),
        (7, enter("hipMemcpy", 3)),
        (8, kernel(launch(60, 1), 1)),
        (8, kernel(launch(65, 1), 2)),
        (8, kernel(launch(85, 2), 3)),
        (7, Record::Copy(copy)),
        (9, Record::Done { work: 2, start: 99, end: 98 }),
        (9, Record::Done { work: 1, start: 91, end: 97 }),
        (9, Record::Done { work: 4, start: 96, end: 98 }),
    ]);
    let rows = log.rows();
    assert_eq!(
        show(&rows, &kinds::HIP, "id name parent blocking closed"),
        ["2 hipGraphLaunch 1 false true", "6 hipMemcpy - true false"]
    );
    assert_eq!(
        show(&rows, &kinds::KERNEL, "id thread launch start duration closed parent call iteration"),
        ["3 7 60 91 6 true 1 2 1", "4 7 65 99 - true 1 2 2", "5 7 85 85 - false - - 3"]
    );
    let shape = "name short_name device queue stream grid_x grid_y grid_z \
        workgroup_x workgroup_y workgroup_z lds scratch vgprs sgprs";
    assert_eq!(show(&rows, &kinds::KERNEL, shape)[0], "k(float*) k 1 3 4 64 2 3 32 4 5 6 7 8 9");
    assert_eq!(
        show(&rows, &kinds::COPY, "id name launch call device bytes duration internal"),
        ["7 DEVICE_TO_HOST 95 6 0 48 2 true"]
    );
    assert_eq!(log.problems(), [""; 0]);
}

#[test]
fn only_the_wanted_parts_of_what_is_recorded_together_are_read() {
    let event = |domain, name: &'static str| {
        let arguments = Arguments::default();
        (7, Record::Event { domain, name: name.as_bytes(), correlation: 1, arguments })
    };
    let memory = |kind| (7, Record::Allocation(record::Allocation { kind, ..Default::default() }));
    let mut log = Recording::of(&[
        event(record::Domain::Hsa, "hsa_extension_get_name"),
        event(record::Domain::Hsa, "hsa_amd_image_create"),
        event(record::Domain::Hsa, "hsa_ext_sampler_create"),
        event(record::Domain::Hsa, "hsa_ext_program_create"),
        event(record::Domain::Omp, "omp_flush"),
        memory(record::AllocationKind::Free),
        memory(record::AllocationKind::ScratchFree),
    ]);
    for (domain, expected) in [
        (Domain::HsaCore, "hsa_extension_get_name false"),
        (Domain::HsaAmd, "hsa_amd_image_create false"),
        (Domain::HsaImage, "hsa_ext_sampler_create false"),
        (Domain::HsaFinalizer, "hsa_ext_program_create false"),
        (Domain::Omp, "omp_flush true"),
        (Domain::Allocation, "FREE true"),
        (Domain::Scratch, "SCRATCH_FREE true"),
    ] {
        log.run.domains = [domain].into();
        assert_eq!(show(&log.rows(), domain.kind(), "name closed"), [expected]);
    }
}

#[test]
fn an_agent_keeps_its_last_name_even_if_that_came_before_the_runtime() {
    use record::Named::{HipDevice, HsaAgent};
    let name =
        |target, id, name: &'static str| (7, Record::Name { target, id, name: name.as_bytes() });
    let cpu = record::Agent { handle: 0xa0, ..Default::default() };
    let log = Recording::of(&[
        name(HipDevice, 1, "first"),
        name(HipDevice, 1, "right"),
        name(HipDevice, 2, "absent"),
        (7, Record::Agent(cpu)),
        (7, Record::Agent(record::Agent { node: 1, handle: 1, kind: AgentKind::Gpu, ..cpu })),
        (7, agent(2, AgentKind::Gpu)),
        name(HsaAgent, 0xa0, "host"),
    ]);
    let trace = log.open();
    let names =
        trace.metadata().processes[0].agents.iter().map(|agent| agent.given_name.as_deref());
    assert!(names.eq([Some("host"), None, Some("right")]));
}

#[test]
fn a_pop_after_a_gap_closes_nothing_from_before_it() {
    let log = Recording::of(&[(7, push("a", 0)), (7, Record::Gap), (7, pop(0))]);
    assert_eq!(show(&log.rows(), &kinds::MARKER, "name closed"), ["a false"]);
}

#[test]
fn only_domains_that_were_traced_have_tables_and_only_those_with_events_files() {
    let mut log = Recording::of(&[(7, mark("m"))]);
    log.run.domains = [Domain::Marker, Domain::Kernel].into();
    log.run.simulated = true;
    let rows = log.rows();
    assert!(rows.simulated && rows.table(&kinds::KERNEL).unwrap().is_empty());
    assert!(rows.table(&kinds::HIP).is_none());
    let files = log.export();
    assert!(files.keys().eq(["o_marker_api_trace.csv", "o_trace_info.toml"]));
    assert!(files["o_trace_info.toml"].contains("simulated = true"));
}

#[test]
fn a_process_keeps_its_records_across_exec_and_ids_stay_unique() {
    let call = [(7, enter("hipMalloc", 1)), (7, leave(1)), (7, mark("m"))];
    let child = [(9, mark("child")), (9, Record::Exit)];
    let log = Recording::of(&call).program(9, 7, &child).program(7, PROFILER, &call);
    let rows = log.rows();
    assert_eq!(show(&rows, &kinds::MARKER, "id name process"), ["2 m 7", "3 child 9", "5 m 7"]);
    assert_eq!(show(&rows, &kinds::HIP, "id blocking"), ["1 false", "4 false"]);

    let files = log.export();
    let ids = |name: &str| -> Vec<_> {
        files[name].lines().skip(1).map(|line| line.split(',').nth(4).unwrap()).collect()
    };
    assert_eq!(ids("o_hip_api_trace.csv"), ["1", "2"]);
    assert_eq!(ids("o_marker_api_trace.csv"), ["3", "4"]);
    assert_eq!(ids("o_9_marker_api_trace.csv"), ["1"]);
}

#[test]
fn every_shortfall_is_told() {
    let note = |severity, domain, text: &'static str| {
        (7, Record::Note { severity, domain, text: text.as_bytes() })
    };
    let mut log = Recording::of(&[
        note(Severity::Warning, record::Domain::Hip, "no streams"),
        note(Severity::Missing, record::Domain::Kernel, "no hook"),
        note(Severity::Missing, record::Domain::Copy, "not asked for"),
    ])
    .program(9, 7, &[(9, mark("m"))]);
    log.run.domains.remove(&Domain::Copy);
    assert_eq!(
        log.problems(),
        [
            "the trace may be incomplete: process 9 still runs, or ended without its exit handlers",
            "no GPU work was traced: no GPU runtime started, or it did not load the profiler",
            "process 7: no streams",
            "the trace is incomplete: process 7: no hook",
        ]
    );
    assert_eq!(log.rows().lost, 1);

    (log.run.exit_code, log.run.signal) = (None, Some(9));
    assert_eq!(log.problems()[0], "the trace is incomplete: signal 9 ended the workload");
    assert!(log.export()["o_trace_info.toml"].contains("incomplete = true\nsignal = 9"));
}

#[test]
fn a_cut_off_log_gives_what_is_left_and_says_so() {
    let log = Recording::of(&[(7, mark("m")); 20]);
    let files = fs::read_dir(log.folder.path()).unwrap().map(|entry| entry.unwrap().path());
    let lane = files.into_iter().find(|path| path.extension().is_some()).unwrap();
    fs::OpenOptions::new().write(true).open(lane).unwrap().set_len(300).unwrap();
    let rows = log.rows();
    assert!((1..20).contains(&rows.table(&kinds::MARKER).unwrap().len()));
    assert_eq!(rows.lost, 1);
    assert!(log.problems().concat().contains("is cut off"));
}

#[test]
fn what_is_recorded_after_opening_is_left_out() {
    let log = Recording::new();
    let process = record::Process { pid: 7, ..Default::default() };
    let mut writer = ProcessWriter::new(log.folder.path(), 0, &process).writer(7);
    writer.write(10, &mark("early"));
    let trace = log.open();
    writer.write(20, &mark("late"));
    assert_eq!(show(&to_rows(&trace).unwrap(), &kinds::MARKER, "name"), ["early"]);
}

#[test]
fn a_new_run_replaces_the_log_in_its_folder() {
    let log = Recording::of(&[(7, mark("stale"))]);
    log.run.begin(log.folder.path()).unwrap();
    assert_eq!(log.open().metadata().processes, []);
}

#[test]
fn the_first_schema_of_run_files_still_reads_and_a_later_one_is_refused() {
    let folder = TempDir::new().unwrap();
    let open = |text: &str| {
        fs::write(folder.path().join("run.toml"), text).unwrap();
        LogTrace::open(folder.path())
    };
    let first = "schema = 1\nsimulated = true\nhostname = \"node\"\nprofiler_pid = 5\nsignal = 6\n\
        domains = [\"marker\", \"hip-runtime\", \"hip-compiler\", \"kernel\", \"copy\"]\n";
    let trace = open(first).unwrap();
    let Metadata { simulated, signal, domains, .. } = trace.metadata();
    assert_eq!((*simulated, *signal, domains.len()), (true, Some(6), 5));
    assert!(open("schema = 2").unwrap_err().to_string().ends_with("but this rocspec reads 1"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_csv_reader_gets_any_text_back(
        texts in prop::collection::vec(
            prop::collection::vec(prop::sample::select(&b"\",\\\n\r 1a\xc3\xa9\xff"[..]), 0..8),
            1..8,
        )
    ) {
        let records: Vec<_> = texts.iter().map(|text| (7, Record::Mark { text })).collect();
        let file = &Recording::of(&records).export()["o_marker_api_trace.csv"];
        let lines = csv::Reader::from_reader(file.as_bytes()).into_records();
        let read: Vec<_> = lines.map(|line| line.unwrap()[1].to_owned()).collect();
        prop_assert_eq!(read, texts.iter().map(|text| lossy(text)).collect::<Vec<_>>());
    }
}
