//! One process as its files describe it, held in memory.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::labels;
use crate::Result;
use crate::export::{Extra, Info};
use crate::model::{
    Allocation, Argument, ArgumentsBuf, Call, Copy, Counter, Detail, Domain, Event, Kernel,
    KernelSymbol, Marker, MarkerKind, Metadata, Process, Sink, Source, Span,
};
use crate::names::KernelName;
use crate::rows::{Symbol, Texts};

/// What every record has.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stamp {
    pub(super) thread: u32,
    pub(super) span: Span,
    pub(super) correlation: u64,
    /// When work on a device was submitted, if that is known.
    pub(super) launch: Option<u64>,
}

impl Stamp {
    pub(super) fn new(thread: u32, correlation: u64, [start, end]: [u64; 2], extra: Extra) -> Self {
        let span = Span { start, end, closed: !extra.open };
        Self { thread, span, correlation, launch: extra.launch }
    }
}

pub(super) struct Record {
    pub(super) stamp: Stamp,
    pub(super) what: What,
}

/// A [`Detail`] that borrows nothing. What is large is boxed, as markers and calls are the many.
pub(super) enum What {
    Marker { text: Symbol, kind: MarkerKind, depth: Option<u32> },
    Call { domain: Domain, name: Symbol, arguments: Option<Box<ArgumentsBuf>> },
    Kernel(Box<Dispatch>),
    Counter { name: Symbol, value: f64, dispatch: Box<Dispatch> },
    Copy(Box<Copy>),
    Allocation(Box<Allocation>),
}

impl What {
    pub(super) fn domain(&self) -> Domain {
        match self {
            Self::Marker { .. } => Domain::Marker,
            Self::Call { domain, .. } => *domain,
            Self::Kernel(_) => Domain::Kernel,
            Self::Counter { .. } => Domain::Counter,
            Self::Copy(_) => Domain::Copy,
            Self::Allocation(allocation) => allocation.operation.domain(),
        }
    }
}

/// A [`Kernel`] whose symbol is an index into [`Process::kernels`].
#[derive(Debug, Clone, Copy)]
pub(super) struct Dispatch {
    pub(super) symbol: usize,
    pub(super) id: u64,
    pub(super) agent: u32,
    pub(super) queue: u64,
    pub(super) stream: u64,
    pub(super) grid: [u32; 3],
    pub(super) workgroup: [u32; 3],
    pub(super) lds: u32,
    pub(super) scratch: u32,
}

/// The node of an agent that the files do not name.
pub(super) const NO_AGENT: u32 = u32::MAX;

/// A process that is being read.
#[derive(Default)]
pub(super) struct Stored {
    /// Without its processes.
    pub(super) metadata: Metadata,
    pub(super) process: Process,
    /// Whether we wrote the files, so that they hold our extras.
    pub(super) is_ours: bool,
    pub(super) texts: Texts,
    pub(super) records: Vec<Record>,
    /// How many records there were of each sort that has no rows.
    pub(super) left_out: BTreeMap<String, u64>,
    symbols: FxHashMap<(u64, Symbol), usize>,
    counters: FxHashMap<(u64, u64, Symbol), usize>,
}

impl Stored {
    pub(super) fn new(pid: u32) -> Self {
        Self { process: Process { pid, ended: true, ..Process::default() }, ..Self::default() }
    }

    /// Takes in what we wrote about the process, which is then known to be ours.
    pub(super) fn adopt(&mut self, info: Info) -> Result<(), String> {
        let (found, known) = (info.schema, Info::SCHEMA);
        if found != known {
            return Err(format!("it has schema {found}, but this rocspec reads {known}"));
        }
        info.apply(&mut self.metadata, &mut self.process);
        self.is_ours = true;
        Ok(())
    }

    pub(super) fn push(&mut self, stamp: Stamp, what: What) {
        self.records.push(Record { stamp, what });
    }

    pub(super) fn leave_out(&mut self, label: &str, count: u64) {
        *self.left_out.entry(label.to_owned()).or_default() += count;
    }

    /// Notes that the files do not state these fields.
    pub(super) fn lacks(&mut self, domain: Domain, fields: &[&'static str]) {
        self.process.unstated.extend(fields.iter().map(|&field| (domain, field)));
    }

    /// Adds a marker or a call, as JSON and rocpd describe them.
    pub(super) fn push_host(&mut self, stamp: Stamp, named: Named<'_>, extra: Extra) {
        let Named { label, operation, message, arguments } = named;
        let what = match (labels::host_domain(label), labels::marker_kind(operation)) {
            (None, _) => return self.leave_out(label, 1),
            (Some(Domain::Marker), None) => return self.leave_out(operation, 1),
            (Some(Domain::Marker), Some(kind)) => {
                let depth = self.is_ours.then_some(extra.depth);
                What::Marker { text: self.texts.intern(message), kind, depth }
            }
            (Some(domain), _) => {
                What::Call { domain, name: self.texts.intern(operation), arguments }
            }
        };
        self.push(stamp, what);
    }

    /// Adds to a counter's value for one dispatch, which comes in a part for each unit of the chip.
    pub(super) fn count(&mut self, stamp: Stamp, dispatch: Dispatch, name: &str, part: f64) {
        let name = self.texts.intern(name);
        match self.counters.entry((dispatch.id, stamp.correlation, name)) {
            Entry::Occupied(known) => {
                if let What::Counter { value, .. } = &mut self.records[*known.get()].what {
                    *value += part;
                }
            }
            Entry::Vacant(new) => {
                new.insert(self.records.len());
                self.push(stamp, What::Counter { name, value: part, dispatch: dispatch.into() });
            }
        }
    }

    /// The index of a kernel, which is added if it is new. Either of its names may be empty.
    pub(super) fn symbol(
        &mut self,
        id: u64,
        [shown, mangled]: [&str; 2],
        [vgprs, accum_vgprs, sgprs]: [u32; 3],
    ) -> usize {
        let shown = if shown.is_empty() { mangled } else { shown };
        *self.symbols.entry((id, self.texts.intern(shown))).or_insert_with(|| {
            let mut name = KernelName::new(shown);
            if !mangled.is_empty() {
                let KernelName { mangled, internal, .. } = KernelName::new(mangled);
                name = KernelName { mangled, internal, ..name };
            }
            self.process.kernels.push(KernelSymbol { id, name, vgprs, accum_vgprs, sgprs });
            self.process.kernels.len() - 1
        })
    }

    /// A size, where `rocprofv3` writes 0 for one that it does not know.
    pub(super) fn size(&self, bytes: Option<u64>, extra: Extra) -> Option<u64> {
        bytes.filter(|&bytes| !extra.size_unknown && (self.is_ours || bytes > 0))
    }

    /// For each domain, its count and the sum of its times: the same in every format of one run,
    /// and in no other run.
    pub(super) fn fingerprints(&self) -> Vec<(Domain, (u64, u64))> {
        let mut prints = BTreeMap::<Domain, (u64, u64)>::new();
        for Record { stamp: Stamp { span, .. }, what } in &self.records {
            let (count, sum) = prints.entry(what.domain()).or_default();
            *count += 1;
            *sum = sum.wrapping_add(span.start).wrapping_add(span.end);
        }
        // Early counter files have no times to tell runs apart by.
        prints.into_iter().filter(|&(_, (_, sum))| sum > 0).collect()
    }
}

/// The texts of a marker or a call.
pub(super) struct Named<'a> {
    pub(super) label: &'a str,
    pub(super) operation: &'a str,
    pub(super) message: &'a str,
    /// Kept only for OpenMP, whose rows have fields that come from them.
    pub(super) arguments: Option<Box<ArgumentsBuf>>,
}

/// An argument, from the name of its C type and its value in words.
pub(super) fn argument<'a>(c_type: &str, value: &'a str) -> Argument<'a> {
    let number = value.parse().ok().filter(|_| !c_type.contains("char"));
    number.map_or(Argument::Text(value.as_bytes()), Argument::Unsigned)
}

/// A process that has been read, as a trace of its own.
pub(super) struct Finished {
    pub(super) metadata: Metadata,
    pub(super) texts: Texts,
    pub(super) records: Vec<Record>,
}

impl Source for Finished {
    fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    fn stream(&self, process: usize, sink: &mut Sink<'_>) -> Result<()> {
        let symbols = &self.metadata.processes[process].kernels;
        self.records.iter().try_for_each(|Record { stamp, what }| {
            let &Stamp { thread, span, correlation, launch } = stamp;
            let launch = launch.unwrap_or(span.start);
            let kernel = |dispatch: &Dispatch| {
                let &Dispatch { symbol, id, agent, queue, stream, grid, workgroup, lds, scratch } =
                    dispatch;
                let (symbol, dispatch) = (&symbols[symbol], id);
                Kernel {
                    iteration: None,
                    symbol,
                    launch,
                    dispatch,
                    agent,
                    queue,
                    stream,
                    grid,
                    workgroup,
                    lds,
                    scratch,
                }
            };
            let detail = match *what {
                What::Marker { text, kind, depth } => {
                    let (text, depth) = (self.texts.get(text), depth.unwrap_or(0));
                    Detail::Marker(Marker { text, kind, depth })
                }
                What::Call { domain, name, ref arguments } => {
                    let arguments = arguments.as_deref().map(ArgumentsBuf::as_arguments);
                    let (name, arguments) = (self.texts.get(name), arguments.unwrap_or_default());
                    Detail::Call(Call { domain, name, arguments })
                }
                What::Kernel(ref dispatch) => Detail::Kernel(kernel(dispatch)),
                What::Counter { name, value, ref dispatch } => {
                    let (name, kernel) = (self.texts.get(name), kernel(dispatch));
                    Detail::Counter(Counter { name, value, kernel })
                }
                What::Copy(ref copy) => Detail::Copy(Copy { launch, ..**copy }),
                What::Allocation(ref allocation) => Detail::Allocation(**allocation),
            };
            sink(&Event { thread, span, correlation, detail })
        })
    }
}
