//! Turns the records of one program into events.

use rocspec_record::{self as record, Entry, Launch, MemoryCopy, Record, Records};
use rustc_hash::FxHashMap;

use super::calls::{Calls, Entered};
use super::lossy;
use super::ranges::{At, Ranges};
use super::survey::Program;
use crate::Result;
use crate::model::{
    Allocation, Copy, Detail, Direction, Domains, Event, Kernel, Operation, Process, Sink, Span,
};

/// The log gives markers no correlation ids, so they take those that follow `last_marker`.
pub(super) fn replay(
    mut records: Records,
    process: &Process,
    program: &Program,
    wanted: &Domains,
    last_marker: &mut u64,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let mut ranges = Ranges::new(program.end, last_marker);
    let mut gpu =
        Gpu { process, program, wanted, calls: Calls::default(), submitted: FxHashMap::default() };
    while let Some(Entry { thread, time, record }) = records.next_entry() {
        // A process that lives on has recorded more since the survey.
        if time > program.end {
            break;
        }
        let at = At { thread, time };
        match record {
            Record::Mark { text } => ranges.mark(at, text, sink)?,
            Record::Push { text, depth } => ranges.push(at, text, depth, sink)?,
            Record::Pop { depth } => ranges.pop(at, depth, sink)?,
            Record::Start { text, id } => ranges.start(at, text, id),
            Record::Stop { id } => ranges.stop(at, id, sink)?,
            // The next pop may belong to a push that was lost.
            Record::Gap => ranges.abandon(thread, 0, sink)?,
            other => gpu.record(at, other, sink)?,
        }
    }
    gpu.finish(sink)?;
    ranges.finish(sink)
}

/// The API calls and the device work of one program.
struct Gpu<'a> {
    process: &'a Process,
    program: &'a Program,
    /// The tool records some domains only together.
    wanted: &'a Domains,
    calls: Calls,
    /// The work that the device has not finished yet.
    submitted: FxHashMap<u64, (Launch, Detail<'a>)>,
}

impl<'a> Gpu<'a> {
    fn record(&mut self, at: At, record: Record<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (program, wanted) = (self.program, self.wanted);
        let entered = |function, correlation, arguments| {
            Entered::new(at, function, program.correlation(correlation), arguments, wanted)
        };
        match record {
            Record::CallBegin { domain, name, correlation, arguments } => {
                if let Some(call) = entered((domain, name), correlation, arguments) {
                    self.calls.enter(call);
                }
            }
            Record::CallEnd { correlation, results } => {
                self.calls.leave(program.correlation(correlation), at.time, results, sink)?;
            }
            Record::Event { domain, name, correlation, arguments } => {
                if let Some(call) = entered((domain, name), correlation, arguments) {
                    call.emit_alone(sink)?;
                }
            }
            Record::Allocation(done) => {
                let span = Span { start: done.launch.time, end: done.end, closed: true };
                let event = self.event(done.launch, span, Detail::Allocation(allocation(done)));
                if wanted.contains(&event.domain()) {
                    sink(&event)?;
                }
            }
            Record::Kernel(kernel) => {
                let submitted = self.kernel(kernel).map(|detail| (kernel.launch, detail));
                self.submitted.extend(submitted.map(|submitted| (kernel.work, submitted)));
            }
            Record::Copy(copy) => {
                self.submitted.insert(copy.work, (copy.launch, self.copy(copy)));
            }
            Record::Counter(record::Counter { work, start, end, name, value_bits }) => {
                if let Some(&(launch, Detail::Kernel(kernel))) = self.submitted.get(&work) {
                    let (name, value) = (&lossy(name), f64::from_bits(value_bits));
                    let detail = Detail::Counter(crate::model::Counter { name, value, kernel });
                    sink(&self.event(launch, Span { start, end, closed: true }, detail))?;
                }
            }
            Record::Done { work, start, end } => {
                if let Some((launch, detail)) = self.submitted.remove(&work) {
                    sink(&self.event(launch, Span { start, end, closed: true }, detail))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Emits what never ended.
    fn finish(self, sink: &mut Sink<'_>) -> Result<()> {
        let end = self.program.end;
        let mut unfinished = Vec::from_iter(&self.submitted);
        unfinished.sort_unstable_by_key(|&(work, _)| work);
        for (_, &(launch, detail)) in unfinished {
            let span = Span { start: launch.time, end: end.max(launch.time), closed: false };
            sink(&self.event(launch, span, detail))?;
        }
        self.calls.finish(end, sink)
    }

    fn kernel(&self, kernel: record::Kernel) -> Option<Detail<'a>> {
        Some(Detail::Kernel(Kernel {
            iteration: None,
            symbol: &self.process.kernels[*self.program.symbols.get(&kernel.symbol)?],
            launch: kernel.launch.time,
            dispatch: self.program.dispatches.start.saturating_add(kernel.dispatch),
            agent: kernel.agent,
            queue: kernel.queue,
            stream: kernel.stream,
            grid: kernel.grid,
            workgroup: kernel.workgroup,
            lds: kernel.lds,
            scratch: kernel.scratch,
        }))
    }

    fn copy(&self, copy: MemoryCopy) -> Detail<'a> {
        let ends = [copy.source_agent, copy.destination_agent];
        let on_gpu = ends.map(|node| self.process.gpu_index(node).is_some());
        use record::Direction as Recorded;
        let direction = match (copy.direction, on_gpu) {
            (Recorded::HostToHost, _) | (Recorded::Unknown, [false, false]) => {
                Direction::HostToHost
            }
            (Recorded::HostToDevice, _) | (Recorded::Unknown, [false, true]) => {
                Direction::HostToDevice
            }
            (Recorded::DeviceToHost, _) | (Recorded::Unknown, [true, false]) => {
                Direction::DeviceToHost
            }
            (Recorded::DeviceToDevice, _) | (Recorded::Unknown, [true, true]) => {
                Direction::DeviceToDevice
            }
        };
        Detail::Copy(Copy {
            direction,
            launch: copy.launch.time,
            source: copy.source_agent,
            destination: copy.destination_agent,
            stream: copy.stream,
            bytes: Some(copy.bytes),
            internal: copy.internal,
        })
    }

    fn event<'e>(&self, launch: Launch, span: Span, detail: Detail<'e>) -> Event<'e> {
        let correlation = self.program.correlation(launch.correlation);
        Event { thread: launch.thread, span, correlation, detail }
    }
}

fn allocation(recorded: record::Allocation) -> Allocation {
    use record::AllocationKind as Recorded;
    let record::Allocation { kind, agent, address, bytes, queue, .. } = recorded;
    let operation = match kind {
        Recorded::Allocate => Operation::Allocate,
        Recorded::Free => Operation::Free,
        Recorded::VmemAllocate => Operation::VmemAllocate,
        Recorded::VmemFree => Operation::VmemFree,
        Recorded::ScratchAllocate => Operation::ScratchAllocate,
        Recorded::ScratchFree => Operation::ScratchFree,
    };
    let known = |number| Some(number).filter(|&number| number != 0);
    Allocation { operation, agent, queue, address: known(address), bytes: known(bytes) }
}
