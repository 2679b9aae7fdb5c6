//! The first pass over a log, which gathers the metadata.

use std::collections::BTreeMap;
use std::ops::Range;

use rocspec_record::{self as record, AgentKind, Entry, Log, Record, Severity, Value};
use rustc_hash::FxHashMap;

use super::names::Names;
use super::{Run, lossy};
use crate::model::{Agent, KernelSymbol, Note, Process};
use crate::names::KernelName;

/// One program of a process. Each counts its ids from 1, so after an `exec` they are shifted past
/// those of the programs before it.
#[derive(Debug, Default)]
pub(super) struct Program {
    /// Its place in [`Log::processes`].
    pub(super) index: usize,
    /// From its shift to its highest shifted id.
    pub(super) correlations: Range<u64>,
    /// From its shift to its highest shifted id.
    pub(super) dispatches: Range<u64>,
    /// The place in [`Process::kernels`] of each symbol id.
    pub(super) symbols: FxHashMap<u64, usize>,
    /// The time of its last record.
    pub(super) end: u64,
    names: Names,
    parent_pid: u32,
    exited: bool,
}

pub(super) fn processes(log: &Log, run: &Run) -> Vec<(Process, Vec<Program>)> {
    let mut processes: Vec<(Process, Vec<Program>)> = Vec::new();
    // A pid that comes again without having exited has called `exec`.
    let mut running = FxHashMap::default();
    for (index, part) in log.processes().iter().enumerate() {
        let place = running.remove(&part.pid()).unwrap_or_else(|| {
            processes.push((Process { pid: part.pid(), ..Process::default() }, Vec::new()));
            processes.len() - 1
        });
        let (process, programs) = &mut processes[place];
        let mut program = Program::after(programs.last(), index);

        let mut records = part.records();
        let mut thread = None;
        while let Some(entry) = records.next_entry() {
            if thread.replace(entry.thread) != Some(entry.thread) {
                process.threads.entry(entry.thread).or_default();
            }
            program.learn(entry, process, run);
        }
        std::mem::take(&mut program.names).finish(process);
        let damage = records.damage().into_iter().map(|damage| damage.to_string());
        process.notes.extend(damage.map(|text| Note { text, records_missing: true }));

        process.end = program.end;
        let is_workload = program.parent_pid == run.profiler_pid;
        process.ended = program.exited || is_workload && run.exit_code.is_some();
        if !program.exited {
            running.insert(part.pid(), place);
        }
        programs.push(program);
    }
    processes
}

impl Program {
    /// What a recorded correlation id is within the whole process.
    pub(super) fn correlation(&self, recorded: u64) -> u64 {
        self.correlations.start.saturating_add(recorded)
    }

    fn after(previous: Option<&Self>, index: usize) -> Self {
        let (correlation, dispatch) = previous
            .map_or((0, 0), |previous| (previous.correlations.end, previous.dispatches.end));
        Self {
            index,
            correlations: correlation..correlation,
            dispatches: dispatch..dispatch,
            ..Self::default()
        }
    }

    #[inline]
    fn learn(&mut self, entry: Entry<'_>, process: &mut Process, run: &Run) {
        self.end = self.end.max(entry.time);
        match entry.record {
            Record::CallBegin { correlation, .. } | Record::Event { correlation, .. } => {
                include(&mut self.correlations, correlation);
            }
            Record::Kernel(kernel) => {
                include(&mut self.correlations, kernel.launch.correlation);
                include(&mut self.dispatches, kernel.dispatch);
                if !self.symbols.contains_key(&kernel.symbol) {
                    let (id, name) = (kernel.symbol, b"unknown_kernel");
                    self.add_symbol(
                        record::KernelSymbol { id, name, ..Default::default() },
                        process,
                    );
                }
            }
            Record::Copy(copy) => include(&mut self.correlations, copy.launch.correlation),
            Record::Allocation(done) => include(&mut self.correlations, done.launch.correlation),
            Record::KernelSymbol(symbol) => self.add_symbol(symbol, process),
            Record::Agent(agent) => {
                self.names.add_agent(agent.handle, agent.node);
                add_agent(agent, process);
            }
            Record::Process(started) => {
                self.parent_pid = started.ppid;
                if process.command.is_empty() {
                    (process.ppid, process.start) = (started.ppid, entry.time);
                }
                let words = started.command.strip_suffix(&[0]).unwrap_or(started.command);
                process.command = words.split(|&byte| byte == 0).map(lossy).collect();
                process.rank = process.rank.or(started.rank);
            }
            Record::Name { target, id, name } => self.names.give(target, id, lossy(name), process),
            Record::Note { severity, domain, text } => {
                let wanted = run.domains.iter().any(|&wanted| domain == wanted.into());
                let note =
                    Note { text: lossy(text), records_missing: severity == Severity::Missing };
                if wanted && !process.notes.contains(&note) {
                    process.notes.push(note);
                }
            }
            Record::Exit => self.exited = true,
            _ => {}
        }
    }

    fn add_symbol(&mut self, symbol: record::KernelSymbol<'_>, process: &mut Process) {
        self.symbols.insert(symbol.id, process.kernels.len());
        process.kernels.push(KernelSymbol {
            id: process.kernels.len() as u64 + 1,
            name: KernelName::new(&lossy(symbol.name)),
            vgprs: symbol.vgprs,
            accum_vgprs: symbol.accum_vgprs,
            sgprs: symbol.sgprs,
        });
    }
}

fn include(ids: &mut Range<u64>, id: u64) {
    ids.end = ids.end.max(ids.start.saturating_add(id));
}

fn add_agent(agent: record::Agent<'_>, process: &mut Process) {
    let (mut properties, mut texts) = (BTreeMap::new(), BTreeMap::new());
    for (name, value) in agent.properties.iter() {
        match value {
            Value::Unsigned(number) => _ = properties.insert(name.to_lowercase(), number),
            Value::Text(text) => _ = texts.insert(name.to_lowercase(), lossy(text)),
            Value::Signed(_) | Value::Address(_) => {}
        }
    }
    let agent = Agent {
        node: agent.node,
        is_gpu: agent.kind == AgentKind::Gpu,
        name: lossy(agent.name),
        vendor: texts.remove("vendor_name").unwrap_or_default(),
        product: lossy(agent.product),
        model: texts.remove("model_name").unwrap_or_default(),
        given_name: None,
        properties,
    };
    if let Err(place) = process.agents.binary_search_by_key(&agent.node, |known| known.node) {
        process.agents.insert(place, agent);
    }
}
