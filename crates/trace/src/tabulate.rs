//! Turns the events of a trace into [`Rows`], and works out how they relate.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::Result;
use crate::model::{
    Allocation, Argument, Arguments, Counter, Detail, Domain, Event, Kernel, MarkerKind, Process,
    Source, Span,
};
use crate::rows::{Rows, Symbol, Texts, Value, kinds};

/// Every event of a trace as a row, with a table for each domain that was traced.
pub fn to_rows(source: &dyn Source) -> Result<Rows> {
    let metadata = source.metadata();
    let mut rows = Rows::default();
    rows.simulated = metadata.simulated;
    rows.lost = metadata.least_missing();
    for domain in &metadata.domains {
        rows.table_mut(domain.kind());
    }

    let mut drafts = Drafts::default();
    for (index, process) in metadata.processes.iter().enumerate() {
        source.stream(index, &mut |event| {
            drafts.add(index as u32, process, event, &mut rows.texts);
            Ok(())
        })?;
    }
    drafts.rows.sort_unstable_by_key(Draft::launch_order);

    let mut relations = Relations::default();
    for (id, draft) in (1..).zip(&drafts.rows) {
        let process = &metadata.processes[draft.process as usize];
        let shared = [
            Value::Text(draft.name),
            Value::Int(id),
            id_if_known(process.pid),
            process.rank.map_or(Value::Missing, int),
            id_if_known(draft.thread),
            int(draft.span.start),
            if draft.span.closed { int(draft.span.end) } else { Value::Missing },
            draft.span.duration().map_or(Value::Missing, int),
            Value::Bool(draft.span.closed),
            relations.parent(id, draft),
            Value::Bool(draft.internal),
        ];
        let own = &mut drafts.own[draft.own.start as usize..draft.own.end as usize];
        relations.link(id, draft, own);
        let kind = draft.domain.kind();
        let values = shared.into_iter().chain(own.iter().copied()).zip(kind.fields());
        rows.table_mut(kind).push(values.map(|(value, field)| {
            if draft.knows(field.name, own, process) { value } else { Value::Missing }
        }));
    }
    Ok(rows)
}

fn int(number: impl TryInto<i64>) -> Value {
    number.try_into().map_or(Value::Missing, Value::Int)
}

/// The own fields of [`kinds::OMP`]. Each of OMPT's callbacks has its own word for its type.
fn omp_fields(arguments: Arguments<'_>, texts: &mut Texts) -> [Value; 2] {
    let [mut kind, mut bytes] = [Value::Missing; 2];
    for argument in arguments.iter() {
        match argument {
            ("kind" | "optype" | "work_type" | "thread_type", Argument::Text(text)) => {
                kind = Value::Text(texts.intern(&String::from_utf8_lossy(text)));
            }
            ("bytes", Argument::Unsigned(count)) => bytes = int(count),
            _ => {}
        }
    }
    [kind, bytes]
}

fn id_if_known(id: u32) -> Value {
    if id == 0 { Value::Missing } else { int(id) }
}

/// A row that lacks the fields that depend on other rows.
struct Draft {
    launch: u64,
    correlation: u64,
    span: Span,
    process: u32,
    thread: u32,
    name: Symbol,
    /// Where the fields of its own kind are in [`Drafts::own`].
    own: Range<u32>,
    domain: Domain,
    is_range: bool,
    internal: bool,
}

impl Draft {
    /// Whether a field holds a fact, and not a stand-in for what the files do not say.
    fn knows(&self, field: &'static str, own: &[Value], process: &Process) -> bool {
        if process.unstated.is_empty() && self.thread != 0 {
            return true;
        }
        let is_stated = |field| !process.unstated.contains(&(self.domain, field));
        match field {
            "parent" | "depth" if self.thread == 0 => false,
            "parent" | "launch" => is_stated("launch") || own[CALL] != Value::Missing,
            "type" => is_stated(field) || !self.is_range,
            _ => is_stated(field),
        }
    }

    /// On a tie, domains put a range before its calls, and a call before what it launches.
    fn launch_order(&self) -> impl Ord + use<> {
        (self.launch, self.process, self.domain, self.correlation, self.span.start)
    }
}

/// Where `call` and `iteration` are among the own fields of a kernel or copy.
const CALL: usize = 1;
const ITERATION: usize = 6;
const KERNEL_OF_COUNTER: usize = kinds::KERNEL.own.len();

#[derive(Default)]
struct Drafts {
    rows: Vec<Draft>,
    own: Vec<Value>,
    blocking: FxHashMap<Symbol, Value>,
}

impl Drafts {
    fn add(&mut self, index: u32, process: &Process, event: &Event<'_>, texts: &mut Texts) {
        let first = self.own.len() as u32;
        let device = |node| process.gpu_index(node).map_or(Value::Missing, int);
        let name = texts.intern(event.name());
        let internal = match event.detail {
            Detail::Marker(marker) => {
                self.own.extend([Value::Text(texts.intern(marker.kind.name())), int(marker.depth)]);
                false
            }
            Detail::Call(call) if *call.domain.kind() == kinds::HIP => {
                // Of a function that is newer than our list, nothing is known.
                let blocking = self.blocking.entry(name).or_insert_with(|| {
                    let function = hip_sys::api::function(call.name);
                    function.map_or(Value::Missing, |function| Value::Bool(function.blocking))
                });
                self.own.push(*blocking);
                call.domain == Domain::HipCompiler
            }
            Detail::Call(call) if call.domain == Domain::Omp => {
                self.own.extend(omp_fields(call.arguments, texts));
                false
            }
            Detail::Call(_) => false,
            Detail::Kernel(kernel) => self.add_dispatch(&kernel, device(kernel.agent), texts),
            Detail::Counter(Counter { kernel, value, .. }) => {
                let internal = self.add_dispatch(&kernel, device(kernel.agent), texts);
                let full_name = Value::Text(texts.intern(&kernel.symbol.name.full));
                self.own.extend([full_name, Value::real(value)]);
                internal
            }
            Detail::Copy(copy) => {
                let on_gpu = process.gpu_index(copy.source).is_some();
                let device = device(if on_gpu { copy.source } else { copy.destination });
                self.own.extend([int(copy.launch), Value::Missing, device, int(copy.stream)]);
                self.own.push(copy.bytes.map_or(Value::Missing, int));
                copy.internal
            }
            Detail::Allocation(Allocation { agent, bytes, address, .. }) => {
                self.own.push(agent.map_or(Value::Missing, device));
                self.own.extend([bytes, address].map(|known| known.map_or(Value::Missing, int)));
                false
            }
        };
        self.rows.push(Draft {
            launch: event.launch(),
            correlation: event.correlation,
            span: event.span,
            process: index,
            thread: event.thread,
            name,
            own: first..self.own.len() as u32,
            domain: event.domain(),
            is_range: matches!(event.detail, Detail::Marker(m) if m.kind != MarkerKind::Mark),
            internal,
        });
    }

    /// Returns whether the kernel is a runtime's own.
    fn add_dispatch(&mut self, kernel: &Kernel<'_>, device: Value, texts: &mut Texts) -> bool {
        let symbol = kernel.symbol;
        let short_name = Value::Text(texts.intern(&symbol.name.short));
        self.own.extend([int(kernel.launch), Value::Missing, short_name]);
        self.own.extend([device, int(kernel.queue), int(kernel.stream)]);
        self.own.push(kernel.iteration.map_or(Value::Missing, int));
        self.own.extend(kernel.grid.into_iter().chain(kernel.workgroup).map(int));
        self.own.extend([kernel.lds, kernel.scratch, symbol.vgprs, symbol.sgprs].map(int));
        symbol.name.internal
    }
}

/// What the rows so far, in launch order, mean for the next. Every key starts with the process.
#[derive(Default)]
struct Relations {
    /// The id and the end of the ranges that each thread began, oldest first. One that has ended
    /// is dropped once none that is younger hides it.
    ranges: FxHashMap<(u32, u32), Vec<(i64, u64)>>,
    calls: FxHashMap<(u32, u64), i64>,
    iterations: FxHashMap<(u32, Symbol, Option<Value>), i64>,
}

impl Relations {
    fn parent(&mut self, id: i64, row: &Draft) -> Value {
        let ranges = self.ranges.entry((row.process, row.thread)).or_default();
        while ranges.pop_if(|&mut (_, end)| end <= row.launch).is_some() {}
        let parent = ranges.last().map_or(Value::Missing, |&(id, _)| Value::Int(id));
        if row.is_range {
            ranges.push((id, if row.span.closed { row.span.end } else { u64::MAX }));
        }
        parent
    }

    fn link(&mut self, id: i64, row: &Draft, own: &mut [Value]) {
        let call = (row.process, row.correlation);
        match row.domain {
            Domain::Marker | Domain::Allocation | Domain::Scratch => {}
            Domain::Kernel | Domain::Copy | Domain::Counter => {
                own[CALL] = self.calls.get(&call).map_or(Value::Missing, |&id| Value::Int(id));
            }
            _ => _ = self.calls.insert(call, id),
        }
        if matches!(row.domain, Domain::Kernel | Domain::Counter) {
            let kernel = own.get(KERNEL_OF_COUNTER).copied();
            let launches = self.iterations.entry((row.process, row.name, kernel)).or_default();
            *launches += 1;
            own[ITERATION] = Value::Int(own[ITERATION].int().unwrap_or(*launches));
        }
    }
}
