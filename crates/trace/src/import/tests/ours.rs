//! What we write reads back as the same rows.

use std::fs;
use std::path::{Path, PathBuf};

use super::{lines, read};
use crate::export::{self, Destination, Format};
use crate::model::{
    Agent, Allocation, Argument, Arguments, ArgumentsBuf, Call, Copy, Counter, Detail, Direction,
    Domain, Event, Kernel, MarkerKind, Metadata, Note, Operation, Process, Sink, Source, Span,
};
use crate::samples::{self, marker};
use crate::{Result, open, to_rows};

const FORMATS: [Format; 3] = [Format::Csv, Format::Json, Format::Rocpd];

/// A simulated run that lost records, with one of everything that AMD's formats cannot say.
struct Scene(Metadata);

impl Scene {
    fn new(processes: u32) -> Self {
        let agent = |node| Agent { node, is_gpu: node > 0, ..Agent::default() };
        let process = |rank| Process {
            pid: 70 + rank,
            rank: Some(rank),
            start: 100,
            end: 900,
            threads: [7, 8].map(|thread| (thread, Default::default())).into(),
            agents: [0, 1, 2].map(agent).into(),
            kernels: vec![samples::symbol("_Z4fillPfi.kd")],
            notes: vec![Note { text: "the log is cut off".into(), records_missing: true }],
            ..Process::default()
        };
        Self(Metadata {
            domains: Domain::ALL.into(),
            simulated: true,
            hostname: "host".into(),
            signal: Some(9),
            lost: 5,
            processes: (0..processes).map(process).collect(),
        })
    }

    #[track_caller]
    fn assert_is_in(&self, path: &Path) {
        let source = open(&[path]).unwrap();
        let (written, found) = (to_rows(self).unwrap(), to_rows(&*source).unwrap());
        assert_eq!(lines(&found, |_, _| true), lines(&written, |_, _| true), "{path:?}");
        assert_eq!((found.simulated, found.lost), (true, written.lost));
        assert_eq!(source.metadata().problems(), self.0.problems());
        assert_eq!(source.metadata().domains, self.0.domains);
    }
}

fn write(source: &dyn Source, folder: &Path, formats: &[Format]) -> Vec<PathBuf> {
    let to = Destination::new(Some(folder), Some(Path::new("%pid%"))).unwrap();
    export::write(source, &to, formats).unwrap()
}

impl Source for Scene {
    fn metadata(&self) -> &Metadata {
        &self.0
    }

    fn stream(&self, process: usize, sink: &mut Sink<'_>) -> Result<()> {
        let late = process as u64 * 1000;
        let call =
            |domain, name| Detail::Call(Call { domain, name, arguments: Arguments::default() });
        let kernel = |dispatch, launch: u64| Kernel {
            launch: launch + late,
            agent: 2,
            stream: 4,
            grid: [128, 2, 3],
            workgroup: [64, 2, 1],
            scratch: 16,
            ..samples::kernel(dispatch, &self.0.processes[process].kernels[0])
        };
        let (direction, launch) = (Direction::DeviceToHost, 300 + late);
        let (source, destination, bytes) = (1, 0, Some(4096));
        let copy =
            Copy { direction, launch, source, destination, stream: 4, bytes, internal: true };
        let memory = |operation, agent, address, bytes| {
            Detail::Allocation(Allocation { operation, agent, queue: 0, address, bytes })
        };
        let counter = Counter { name: "SQ_WAVES", value: 12.5, kernel: kernel(1, 205) };
        let events = [
            (7, 1, 100, None, marker("never \"closed\",\nat all", MarkerKind::Push, 0)),
            (7, 2, 110, Some(400), marker("started", MarkerKind::Start, 1)),
            (7, 3, 120, Some(120), marker("", MarkerKind::Mark, 1)),
            (7, 4, 130, Some(130), marker("instant", MarkerKind::Push, 1)),
            (7, 5, 200, Some(210), call(Domain::HipRuntime, "hipGraphLaunch")),
            (7, 5, 500, Some(550), Detail::Kernel(kernel(1, 205))),
            (7, 5, 206, None, Detail::Kernel(kernel(2, 206))),
            (7, 5, 500, Some(550), Detail::Counter(counter)),
            (8, 6, 600, Some(650), Detail::Copy(copy)),
            (8, 7, 660, Some(670), Detail::Copy(Copy { bytes: None, ..copy })),
            (8, 8, 700, Some(710), call(Domain::HsaAmd, "hsa_amd_memory_pool_allocate")),
            (8, 8, 701, Some(709), memory(Operation::Allocate, Some(1), Some(0x7f00), Some(64))),
            (8, 9, 720, Some(730), memory(Operation::Free, None, Some(0x7f00), None)),
            (8, 10, 740, Some(750), memory(Operation::ScratchAllocate, Some(2), None, Some(32))),
            (8, 11, 800, Some(800), call(Domain::Omp, "omp_thread_begin")),
            (8, 12, 810, None, call(Domain::HipRuntime, "hipDeviceSynchronize")),
        ];
        events.into_iter().try_for_each(|(thread, correlation, start, end, detail)| {
            let (closed, end) = (end.is_some(), end.unwrap_or(900) + late);
            let span = Span { start: start + late, end, closed };
            sink(&Event { thread, span, correlation, detail })
        })
    }
}

#[test]
fn each_format_reads_back() {
    for format in FORMATS {
        let (scene, folder) = (Scene::new(2), tempfile::tempdir().unwrap());
        let path = folder.path().join(format!("{format:?}"));
        write(&scene, &path, &[format]);
        scene.assert_is_in(&path);
    }
}

#[test]
fn json_and_rocpd_keep_the_fields_of_openmp() {
    struct Transfer(Scene);
    impl Source for Transfer {
        fn metadata(&self) -> &Metadata {
            self.0.metadata()
        }

        fn stream(&self, _process: usize, sink: &mut Sink<'_>) -> Result<()> {
            let mut arguments = ArgumentsBuf::default();
            arguments
                .push("optype", Argument::Text(b"alloc"))
                .push("bytes", Argument::Unsigned(64));
            let (name, arguments) = ("omp_target_data_op_emi", arguments.as_arguments());
            let detail = Detail::Call(Call { domain: Domain::Omp, name, arguments });
            let span = Span { start: 1, end: 2, closed: true };
            sink(&Event { thread: 7, span, correlation: 1, detail })
        }
    }
    for format in [Format::Json, Format::Rocpd] {
        let folder = tempfile::tempdir().unwrap();
        write(&Transfer(Scene::new(1)), folder.path(), &[format]);
        let rows = read(folder.path()).unwrap();
        assert_eq!(lines(&rows, |_, field| ["type", "bytes"].contains(&field)), ["alloc 64"]);
    }
}

#[test]
fn version_1_of_each_format_still_reads() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/exports-v1");
    for sample in ["csv", "70_results.json", "70_results.db"] {
        Scene::new(1).assert_is_in(&samples.join(sample));
    }
}

#[test]
fn a_run_counts_once_however_often_it_is_there() {
    let (scene, folder) = (Scene::new(2), tempfile::tempdir().unwrap());
    write(&scene, folder.path(), &FORMATS);
    write(&scene, &folder.path().join("converted"), &[Format::Csv]);
    scene.assert_is_in(folder.path());
    Scene::new(1).assert_is_in(&folder.path().join("70"));
}

#[test]
fn one_file_of_a_run_is_still_simulated() {
    let folder = tempfile::tempdir().unwrap();
    write(&Scene::new(1), folder.path(), &[Format::Csv]);
    let rows = read(folder.path().join("70_kernel_trace.csv")).unwrap();
    assert!(rows.simulated);
    assert_eq!(rows.tables().len(), 1);
}

#[test]
fn a_cut_off_file_reads_or_is_named() {
    for format in FORMATS {
        let folder = tempfile::tempdir().unwrap();
        for file in write(&Scene::new(1), folder.path(), &[format]) {
            let whole = fs::read(&file).unwrap();
            for length in (0..whole.len() - 2).step_by(whole.len() / 23 + 1) {
                fs::write(&file, &whole[..length]).unwrap();
                match read(folder.path()) {
                    Ok(_) => assert!(format == Format::Csv || file.extension().unwrap() == "toml"),
                    Err(error) => assert!(error.to_string().contains(file.to_str().unwrap())),
                }
            }
            fs::write(&file, whole).unwrap();
        }
    }
}
