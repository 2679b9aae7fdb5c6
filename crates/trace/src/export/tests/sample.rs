//! A trace with every kind of event, and with text and numbers that are hard to write.

use crate::model::*;
use crate::samples::{kernel, marker, symbol};
use crate::{Domain, Result};

pub(super) struct Sample {
    metadata: Metadata,
    /// If there are any, the trace has only these pushed ranges.
    ranges: Vec<(String, [u64; 2])>,
}

const AWKWARD: &str = "a \"b\", 'c'); DROP TABLE x; --\\\n\0\u{fffd}é";

impl Sample {
    pub(super) fn new(ranges: Vec<(String, [u64; 2])>) -> Self {
        let agent = |node, is_gpu, name: &str| Agent {
            node,
            is_gpu,
            name: name.into(),
            properties: [("grid_max_dim_y".into(), 65535), ("hive_id".into(), u64::MAX)].into(),
            ..Agent::default()
        };
        let process = Process {
            pid: 7,
            rank: Some(0),
            command: vec!["app".into(), AWKWARD.into()],
            threads: [(7, Thread::default()), (8, Thread { name: Some("worker".into()) })].into(),
            stream_names: [(2, "upload".into())].into(),
            agents: vec![agent(0, false, "cpu"), agent(1, true, "gfx942")],
            kernels: vec![symbol("_Z5saxpyPf")],
            notes: vec![Note { text: AWKWARD.into(), records_missing: true }],
            ..Process::default()
        };
        let (domains, processes) = (Domain::ALL.into(), vec![process]);
        let metadata =
            Metadata { domains, simulated: true, lost: 5, processes, ..Metadata::default() };
        Self { metadata, ranges }
    }
}

impl Source for Sample {
    fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    fn stream(&self, _: usize, sink: &mut Sink<'_>) -> Result<()> {
        for (correlation, &(ref text, [start, end])) in (1..).zip(&self.ranges) {
            let (span, detail) =
                (Span { start, end, closed: true }, marker(text, MarkerKind::Push, 0));
            sink(&Event { thread: 7, span, correlation, detail })?;
        }
        if !self.ranges.is_empty() {
            return Ok(());
        }

        let mut arguments = ArgumentsBuf::default();
        arguments
            .push("size", Argument::Unsigned(u64::MAX))
            .push("device", Argument::Signed(-1))
            .push("ptr", Argument::Address(0xff00))
            .push("name", Argument::Text(b"\xff\""));
        let call = |domain, name, arguments| Detail::Call(Call { domain, name, arguments });
        let renamed = &symbol("renamed");
        let symbol = &self.metadata.processes[0].kernels[0];
        let counter = |name, value, kernel| Detail::Counter(Counter { name, value, kernel });
        let copy = Detail::Copy(Copy {
            direction: Direction::HostToDevice,
            launch: 131,
            source: 0,
            destination: 1,
            stream: 0,
            bytes: Some(4096),
            internal: true,
        });
        let memory = |operation, agent, bytes| {
            Detail::Allocation(Allocation {
                operation,
                agent,
                queue: 1,
                address: Some(0xff00),
                bytes,
            })
        };
        let events = [
            (7, 100, 100, 21, marker(AWKWARD, MarkerKind::Mark, 1)),
            (
                7,
                112,
                114,
                2,
                call(Domain::HsaCore, "hsa_signal_store_screlease", Arguments::default()),
            ),
            (7, 110, 120, 1, call(Domain::HipRuntime, "hipLaunchKernel", arguments.as_arguments())),
            (7, 110, 125, 22, marker("inner", MarkerKind::Push, 1)),
            (8, 130, 140, 3, call(Domain::Omp, "omp_target_emi", Arguments::default())),
            (7, 200, 300, 1, counter("SQ_WAVES", 32.0, kernel(1, symbol))),
            (7, 200, 300, 1, counter("GRBM_COUNT", 0.5, kernel(1, symbol))),
            (7, 200, 300, 1, Detail::Kernel(kernel(1, symbol))),
            (7, 299, 350, 1, Detail::Kernel(kernel(2, renamed))),
            (7, 400, 390, 1, Detail::Kernel(kernel(3, symbol))),
            (8, 135, 150, 3, copy),
            (8, 160, 170, 4, memory(Operation::Allocate, Some(1), Some(64))),
            (8, 180, 190, 5, memory(Operation::Free, None, None)),
            (8, 191, 192, 6, memory(Operation::ScratchAllocate, Some(1), Some(u64::MAX))),
            (7, 111, 500, 23, marker("first", MarkerKind::Start, 2)),
            (7, 450, 600, 24, marker("second", MarkerKind::Start, 1)),
            (7, 100, 700, 20, marker("never popped", MarkerKind::Push, 0)),
        ];
        events.into_iter().try_for_each(|(thread, start, end, correlation, detail)| {
            let span = Span { start, end, closed: correlation != 20 };
            sink(&Event { thread, span, correlation, detail })
        })
    }
}
