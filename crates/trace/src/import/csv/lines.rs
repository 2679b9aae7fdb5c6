//! What the lines of each sort of CSV file mean.

use super::agents;
use super::sheet::{Header, Line};
use crate::Result;
use crate::export::Extra;
use crate::import::labels;
use crate::import::stored::{Dispatch, NO_AGENT, Stamp, Stored, What};
use crate::model::{Allocation, Copy, Domain, MarkerKind};

/// What a file holds, as told by its columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sort {
    Calls,
    Counters,
    Kernels,
    Copies,
    Allocations,
}

const TIMES: [&str; 2] = ["start_timestamp", "end_timestamp"];
const GRID: [&str; 3] = ["grid_size_x", "grid_size_y", "grid_size_z"];
const WORKGROUP: [&str; 3] = ["workgroup_size_x", "workgroup_size_y", "workgroup_size_z"];
const REGISTERS: [&str; 3] = ["vgpr_count", "accum_vgpr_count", "sgpr_count"];
const LDS: [&str; 2] = ["lds_block_size", "group_segment_size"];
const SCRATCH: [&str; 2] = ["scratch_size", "private_segment_size"];

/// Each field that work on a device may lack, with the spellings of its column.
const OPTIONAL: &[(&str, &[&str])] = &[
    ("start", &[TIMES[0]]),
    ("end", &[TIMES[1]]),
    ("duration", &[TIMES[1]]),
    ("queue", &["queue_id"]),
    ("stream", &["stream_id"]),
    ("grid_x", &[GRID[0]]),
    ("grid_y", &[GRID[1]]),
    ("grid_z", &[GRID[2]]),
    ("workgroup_x", &[WORKGROUP[0]]),
    ("workgroup_y", &[WORKGROUP[1]]),
    ("workgroup_z", &[WORKGROUP[2]]),
    ("lds", &LDS),
    ("scratch", &SCRATCH),
    ("vgprs", &[REGISTERS[0]]),
    ("sgprs", &[REGISTERS[2]]),
];

impl Sort {
    /// Or why the file is no trace.
    pub(super) fn of(header: &Header) -> Result<Self, String> {
        let (sort, needed): (_, &[_]) = match () {
            () if header.has("counter_name") => (Self::Counters, &["kernel_name", "counter_value"]),
            () if header.has("kernel_name") => (Self::Kernels, &TIMES),
            () if header.has("function") => (Self::Calls, &["domain", TIMES[0], TIMES[1]]),
            () if header.has("direction") => (Self::Copies, &TIMES),
            () if header.has("operation") => (Self::Allocations, &TIMES),
            () if header.has("totaldurationns") => {
                return Err("it holds statistics; the events are in the `_trace.csv` files".into());
            }
            () if header.has("agent_type") => {
                return Err("it lists agents; the events are in the `_trace.csv` files".into());
            }
            () if header.has("sample_timestamp") => {
                return Err("it holds samples of the program counter, which have no rows".into());
            }
            () => {
                let columns = "function, kernel_name, direction, operation or counter_name";
                return Err(format!("it has no column {columns}"));
            }
        };
        let has_id = header.has("dispatch_id") || header.has("correlation_id");
        match needed.iter().find(|column| !header.has(column)) {
            Some(column) => Err(format!("it lacks the column {column}")),
            None if sort == Self::Counters && !has_id => {
                Err("it lacks the column dispatch_id".into())
            }
            None => Ok(sort),
        }
    }

    /// Notes what a file of this sort does not say.
    pub(super) fn note_gaps(self, header: &Header, stored: &mut Stored) {
        let domain = match self {
            Self::Counters => Domain::Counter,
            Self::Kernels => Domain::Kernel,
            Self::Copies => Domain::Copy,
            // Nothing tells a pushed range from a started one, and only pushed ones add depth.
            Self::Calls if !stored.is_ours => {
                return stored.lacks(Domain::Marker, &["type", "depth"]);
            }
            Self::Calls | Self::Allocations => return,
        };
        for (field, columns) in OPTIONAL {
            if !columns.iter().any(|column| header.has(column)) {
                stored.lacks(domain, &[field]);
            }
        }
    }

    pub(super) fn add(self, line: &Line<'_>, stored: &mut Stored) -> Result<()> {
        let stamp = stamp(line)?;
        let what = match self {
            Self::Calls => call(line, stamp, stored),
            Self::Kernels => Some(What::Kernel(dispatch(line, stored)?.into())),
            Self::Copies => Some(copy(line, stored)?),
            Self::Allocations => allocation(line, stored)?,
            Self::Counters => {
                let value = line.text("counter_value").trim().parse();
                let value = value.map_err(|_| line.wrong("counter_value", "a number like 1.5"))?;
                let dispatch = dispatch(line, stored)?;
                stored.count(stamp, dispatch, &line.text("counter_name"), value);
                None
            }
        };
        what.into_iter().for_each(|what| stored.push(stamp, what));
        Ok(())
    }
}

fn stamp(line: &Line<'_>) -> Result<Stamp> {
    let times @ [start, end] = [line.number(TIMES[0])?, line.number(TIMES[1])?];
    if line.is_unended && end < start {
        return Err(line.error("it ends before it starts, and the file ends in it: it is cut off"));
    }
    let (thread, correlation) = (line.number("thread_id")?, line.number("correlation_id")?);
    Ok(Stamp::new(thread, correlation, times, Extra::default()))
}

fn call(line: &Line<'_>, Stamp { thread, span, .. }: Stamp, stored: &mut Stored) -> Option<What> {
    let (label, name) = (line.text("domain"), line.text("function"));
    match labels::host_domain(label.trim()) {
        None => stored.leave_out(&label, 1),
        // The one call that `rocprofv3` lists among the markers.
        Some(Domain::Marker) if name == "roctxGetThreadId" && !stored.is_ours => {
            stored.leave_out(&name, 1);
        }
        Some(Domain::Marker) => {
            let kind = match thread {
                _ if span.start == span.end => MarkerKind::Mark,
                0 => MarkerKind::Start,
                _ => MarkerKind::Push,
            };
            return Some(What::Marker { text: stored.texts.intern(&name), kind, depth: None });
        }
        Some(domain) => {
            return Some(What::Call {
                domain,
                name: stored.texts.intern(name.trim()),
                arguments: None,
            });
        }
    }
    None
}

fn dispatch(line: &Line<'_>, stored: &mut Stored) -> Result<Dispatch> {
    let three = |[x, y, z]: [&str; 3]| -> Result<[u32; 3]> {
        Ok([line.number(x)?, line.number(y)?, line.number(z)?])
    };
    let either = |[newer, older]: [&str; 2]| -> Result<u32> {
        Ok(line.number::<u32>(newer)?.max(line.number(older)?))
    };
    let name = line.text("kernel_name");
    Ok(Dispatch {
        symbol: stored.symbol(line.number("kernel_id")?, [name.trim(), ""], three(REGISTERS)?),
        id: line.number("dispatch_id")?,
        agent: agents::node(line, "agent_id", &stored.process.agents)?.unwrap_or(NO_AGENT),
        queue: line.number("queue_id")?,
        stream: line.number("stream_id")?,
        grid: three(GRID)?,
        workgroup: three(WORKGROUP)?,
        lds: either(LDS)?,
        scratch: either(SCRATCH)?,
    })
}

fn copy(line: &Line<'_>, stored: &Stored) -> Result<What> {
    let direction = labels::direction(line.text("direction").trim());
    let node = |column| agents::node(line, column, &stored.process.agents);
    Ok(What::Copy(Box::new(Copy {
        direction: direction.ok_or_else(|| line.wrong("direction", "one like HOST_TO_DEVICE"))?,
        launch: 0,
        source: node("source_agent_id")?.unwrap_or(NO_AGENT),
        destination: node("destination_agent_id")?.unwrap_or(NO_AGENT),
        stream: line.number("stream_id")?,
        bytes: None,
        internal: false,
    })))
}

fn allocation(line: &Line<'_>, stored: &mut Stored) -> Result<Option<What>> {
    let label = line.text("operation");
    let Some(operation) = labels::operation(label.trim()) else {
        stored.leave_out(&label, 1);
        return Ok(None);
    };
    let address = match line.text("address").trim() {
        "" => 0,
        text => labels::address(text).ok_or_else(|| line.wrong("address", "one like 0x7f00"))?,
    };
    Ok(Some(What::Allocation(Box::new(Allocation {
        operation,
        agent: agents::node(line, "agent_id", &stored.process.agents)?,
        queue: line.number("queue_id")?,
        address: Some(address).filter(|&address| address > 0),
        bytes: Some(line.number("allocation_size")?).filter(|&bytes| bytes > 0),
    }))))
}
