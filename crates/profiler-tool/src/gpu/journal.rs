//! Turns device work into records.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use hsa_sys::{Packet, Span};
use rocspec_counts::Sheet;
use rocspec_record::{
    Allocation, AllocationKind, Direction, Domain, Kernel, Launch, MemoryCopy, Record, Severity,
};

use super::agents::Device;
use super::allocations::Block;
use super::{completion, counting, hip};
use crate::recorder;

/// Who asked for a kernel, a copy or memory.
#[derive(Clone, Copy)]
pub struct Origin {
    /// Its correlation id is 0 outside a traced call or region.
    launch: Launch,
    stream: u64,
}

impl Origin {
    /// This thread and the present, unless work of `domain` is not being recorded.
    pub fn here(domain: Domain) -> Option<Self> {
        recorder::is_recording(domain).then(|| {
            let (correlation, stream) = (recorder::cause(), hip::current_stream());
            let (time, thread) = (recorder::now(), recorder::thread_id());
            Self { launch: Launch { time, thread, correlation }, stream }
        })
    }

    /// Work outside a call gets an id of its own only now, so that a barrier uses none up.
    fn launch(self) -> Launch {
        match self.launch.correlation {
            0 => Launch { correlation: recorder::next_correlation(), ..self.launch },
            _ => self.launch,
        }
    }
}

/// A kernel or a copy whose launch is in the log.
#[derive(Clone, Copy)]
pub struct Work(u64);

impl Work {
    fn begin() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        completion::start();
        Self(NEXT.fetch_add(1, Relaxed))
    }

    /// Records what the software GPU counted of it. This comes before [`Work::done`].
    pub fn counted(self, sheet: &Sheet, span: Span) {
        counting::record_values(sheet, self.0, span);
    }

    /// Records when it ran, in nanoseconds.
    pub fn done(self, Span { start, end }: Span) {
        recorder::write(&Record::Done { work: self.0, start, end });
    }
}

/// Records the launch of a kernel.
pub fn kernel(origin: Origin, symbol: u64, agent: u32, queue: u64, packet: &Packet) -> Work {
    static NEXT_DISPATCH: AtomicU64 = AtomicU64::new(1);
    let work = Work::begin();
    recorder::write(&Record::Kernel(Kernel {
        launch: origin.launch(),
        work: work.0,
        symbol,
        agent,
        queue,
        stream: origin.stream,
        dispatch: NEXT_DISPATCH.fetch_add(1, Relaxed),
        grid: packet.grid,
        workgroup: packet.workgroup.map(u32::from),
        lds: packet.lds,
        scratch: packet.scratch,
    }));
    work
}

/// Records the launch of a copy between the memories of two agents.
pub fn copy(origin: Origin, [from, to]: [Option<&Device>; 2], bytes: u64, internal: bool) -> Work {
    let direction = match from.zip(to).map(|(from, to)| (from.is_gpu, to.is_gpu)) {
        Some((false, false)) => Direction::HostToHost,
        Some((false, true)) => Direction::HostToDevice,
        Some((true, false)) => Direction::DeviceToHost,
        Some((true, true)) => Direction::DeviceToDevice,
        None => Direction::Unknown,
    };
    let work = Work::begin();
    recorder::write(&Record::Copy(MemoryCopy {
        launch: origin.launch(),
        work: work.0,
        direction,
        bytes,
        source_agent: from.map_or(0, |device| device.node),
        destination_agent: to.map_or(0, |device| device.node),
        stream: origin.stream,
        internal,
    }));
    work
}

/// Records an allocation or a release that has just ended, if it began while recording.
pub fn allocation(origin: Option<Origin>, kind: AllocationKind, address: u64, block: Block) {
    let Some(launch) = origin.map(Origin::launch) else { return };
    let (Block { agent, bytes, queue }, end) = (block, recorder::now());
    let allocation = Allocation { launch, end, kind, agent, address, bytes, queue };
    recorder::write(&Record::Allocation(allocation));
}

/// Something that ran without being traced in full.
#[derive(Clone, Copy)]
pub enum Gap {
    Queue,
    ClusterLaunch,
    KernelTime,
    BatchCopy,
    CopyTime,
}

impl Gap {
    /// Says so in the log, the first time.
    pub fn note(self) {
        use Severity::{Missing, Warning};
        static NOTED: AtomicU32 = AtomicU32::new(0);
        let bit = 1 << self as u32;
        if NOTED.fetch_or(bit, Relaxed) & bit != 0 {
            return;
        }
        let (severity, domain, text) = match self {
            Self::Queue => (Missing, Domain::Kernel, "a queue could not be traced"),
            Self::ClusterLaunch => (Missing, Domain::Kernel, "cluster launches are not traced"),
            Self::KernelTime => (Warning, Domain::Kernel, "the runtime gave no times for a kernel"),
            Self::BatchCopy => (Missing, Domain::Copy, "batches of copies are not traced"),
            Self::CopyTime => (Warning, Domain::Copy, "the runtime gave no times for a copy"),
        };
        recorder::note(severity, domain, text);
    }
}
