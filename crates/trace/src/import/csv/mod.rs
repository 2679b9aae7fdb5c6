//! The CSV files that share a prefix, which are those of one process unless they were merged.

mod agents;
mod lines;
mod sheet;
mod sidecar;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use self::lines::Sort;
use self::sheet::{Header, Line, Sheet};
use self::sidecar::Sidecar;
use super::malformed;
use super::stored::{Stored, What};
use crate::Result;
use crate::model::{Agent, Domain};

/// How much of a file is looked at to tell what it is.
pub(super) const HEAD_BYTES: u64 = 64 << 10;

/// Whether a file that starts like this holds events.
pub(super) fn is_trace(head: &[u8]) -> bool {
    Header::find(head).is_some_and(|header| Sort::of(&header).is_ok())
}

pub(super) fn read(
    prefix: &Path,
    files: &BTreeSet<PathBuf>,
    is_whole: bool,
) -> Result<Vec<Stored>> {
    let beside = |ending| {
        let mut path = prefix.to_owned();
        path.as_mut_os_string().push(ending);
        path
    };
    let mut sheets = Vec::new();
    for file in files {
        let sheet = Sheet::open(file)?;
        sheets.push((Sort::of(&sheet.header).map_err(|reason| malformed(file, reason))?, sheet));
    }
    // The files that name processes come first, as they tell whose the other lines are.
    sheets.sort_by_key(|(sort, _)| *sort);

    let agents = agents::read(&beside("agent_info.csv"))?;
    let mut processes = Processes { agents, ..Processes::default() };
    let sidecar = Sidecar::read(&beside("trace_info.toml"))?.map(|(sidecar, mut stored)| {
        if !is_whole {
            stored.metadata.domains.clear();
        }
        processes.add(stored);
        sidecar
    });
    for (sort, mut sheet) in sheets {
        if sort == Sort::Calls && sidecar.is_none() {
            sheet.escape_bare_quotes();
        }
        let mut touched = BTreeSet::new();
        sheet.each(|line| {
            let index = processes.of(line)?;
            if touched.insert(index) {
                sort.note_gaps(&sheet.header, &mut processes.all[index]);
            }
            sort.add(line, &mut processes.all[index])
        })?;
    }
    if let Some(sidecar) = sidecar {
        sidecar.restore(&mut processes.all[0]);
    }
    processes.all.iter_mut().for_each(shape_counters);
    Ok(processes.all)
}

#[derive(Default)]
struct Processes {
    all: Vec<Stored>,
    agents: Vec<Agent>,
    by_pid: FxHashMap<u32, usize>,
    by_thread: FxHashMap<u32, usize>,
    /// Files that were converted from rocpd name each process by a GUID.
    by_guid: FxHashMap<String, usize>,
}

impl Processes {
    fn add(&mut self, mut stored: Stored) -> usize {
        stored.process.agents.clone_from(&self.agents);
        self.by_pid.insert(stored.process.pid, self.all.len());
        self.all.push(stored);
        self.all.len() - 1
    }

    /// The process of a line. Lines that cannot be placed share one whose id is not known.
    fn of(&mut self, line: &Line<'_>) -> Result<usize> {
        let (pid, thread): (u32, _) = (line.number("process_id")?, line.number("thread_id")?);
        let guid = line.text("guid");
        let known = if !guid.is_empty() {
            self.by_guid.get(&*guid)
        } else if pid == 0 {
            let only = (self.all.len() == 1).then_some(&0);
            only.or(self.by_thread.get(&thread)).or(self.by_pid.get(&0))
        } else {
            self.by_pid.get(&pid)
        };
        let index = known.copied().unwrap_or_else(|| {
            if !guid.is_empty() {
                self.by_guid.insert(guid.into(), self.all.len());
            }
            self.add(Stored::new(pid))
        });
        if pid != 0 && thread != 0 {
            self.by_thread.insert(thread, index);
        }
        Ok(index)
    }
}

/// A counter's line lacks the stream and the shape of its dispatch, which a kernel's line has.
fn shape_counters(stored: &mut Stored) {
    let kernels = stored.records.iter().filter_map(|record| match &record.what {
        What::Kernel(kernel) if kernel.id > 0 => Some((kernel.id, **kernel)),
        _ => None,
    });
    let kernels: FxHashMap<_, _> = kernels.collect();
    for record in &mut stored.records {
        if let What::Counter { dispatch, .. } = &mut record.what {
            let Some(kernel) = kernels.get(&dispatch.id) else { return };
            **dispatch = *kernel;
        }
    }
    let unstated = &mut stored.process.unstated;
    let of_kernels = unstated.clone();
    unstated.retain(|&(domain, field)| {
        let is_time = matches!(field, "start" | "end" | "duration");
        domain != Domain::Counter || is_time || of_kernels.contains(&(Domain::Kernel, field))
    });
}
