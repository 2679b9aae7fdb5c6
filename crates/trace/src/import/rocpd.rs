//! The rocpd database, read through the `rocpd_*` views, which span every process in it.

use std::borrow::Cow;
use std::error::Error;
use std::path::Path;

use rusqlite::{Connection, OpenFlags, Row, named_params};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::stored::{Dispatch, NO_AGENT, Named, Stamp, Stored, What, argument};
use super::{json, labels, malformed};
use crate::export::{Extra, Info};
use crate::model::{Agent, Allocation, ArgumentsBuf, Copy, Operation};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const SCHEMA: &str = "3";

pub(super) fn read(path: &Path) -> crate::Result<Vec<Stored>> {
    processes(path).map_err(|cause| malformed(path, cause))
}

fn processes(path: &Path) -> Outcome<Vec<Stored>> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let views = "SELECT count(*) FROM sqlite_schema WHERE name = 'rocpd_info_process'";
    let views: u32 = (database.query_row(views, [], |row| row.get(0)))
        .map_err(|error| format!("it is cut off or damaged: {error}"))?;
    if views == 0 {
        return Err("it has no `rocpd_info_process`, so it is no rocpd of rocprofv3".into());
    }
    let version = "SELECT value FROM rocpd_metadata WHERE tag = 'schema_version'";
    let version: String = database.query_row(version, [], |row| row.get(0))?;
    if version.split('.').next() != Some(SCHEMA) {
        return Err(
            format!("it has rocpd schema {version}, but this rocspec reads {SCHEMA}").into()
        );
    }
    let mut listing = database.prepare(
        "SELECT p.guid, p.id, p.pid, p.ppid, p.start, p.end, p.command, p.extdata, n.hostname
         FROM rocpd_info_process p LEFT JOIN rocpd_info_node n ON n.id = p.nid AND n.guid = p.guid",
    )?;
    let (mut rows, mut processes) = (listing.query([])?, Vec::new());
    while let Some(row) = rows.next()? {
        let reader = Reader { database: &database, guid: row.get(0)?, process: row.get(1)? };
        processes.push(reader.read(row)?);
    }
    Ok(processes)
}

fn text<'r>(row: &'r Row<'_>, column: usize) -> Outcome<Cow<'r, str>> {
    Ok(String::from_utf8_lossy(row.get_ref(column)?.as_bytes_or_null()?.unwrap_or_default()))
}

/// SQLite has no unsigned numbers, so a large one is stored as its bits.
fn optional(row: &Row<'_>, column: usize) -> Outcome<Option<u64>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(i64::cast_unsigned))
}

fn number<N: TryFrom<u64>>(row: &Row<'_>, column: usize) -> Outcome<N> {
    let number = optional(row, column)?.unwrap_or(0);
    number.try_into().map_err(|_| format!("{} is out of range", number.cast_signed()).into())
}

fn object<T: DeserializeOwned + Default>(row: &Row<'_>, column: usize) -> Outcome<T> {
    match &*text(row, column)? {
        "" | "{}" => Ok(T::default()),
        json => Ok(serde_json::from_str(json).map_err(|error| format!("its extdata: {error}"))?),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attached {
    rocspec: Option<Info>,
    message: String,
}

/// The columns that every query of records starts with, for its table `r`, and the joins they need.
const STAMP: &str = "r.id, t.tid, e.stack_id, r.start, r.end, r.extdata";
const JOINS: &str = "LEFT JOIN rocpd_event e ON e.id = r.event_id AND e.guid = r.guid
    LEFT JOIN rocpd_info_thread t ON t.id = r.tid AND t.guid = r.guid";
/// The first column after [`STAMP`].
const OWN: usize = 6;

/// A sample, in the shape of a region.
const SAMPLES: &str = "(
    SELECT s.id, s.guid, k.pid, k.tid, k.name_id, s.event_id, s.extdata,
        s.timestamp AS start, s.timestamp AS end
    FROM rocpd_sample s JOIN rocpd_track k ON k.id = s.track_id AND k.guid = s.guid)";

fn string(id: &str) -> String {
    format!("(SELECT string FROM rocpd_string WHERE id = {id} AND guid = r.guid)")
}

fn node(id: &str) -> String {
    format!("(SELECT absolute_index FROM rocpd_info_agent WHERE id = {id} AND guid = r.guid)")
}

fn node_in(row: &Row<'_>, column: usize) -> Outcome<u32> {
    Ok(row.get::<_, Option<u32>>(column)?.unwrap_or(NO_AGENT))
}

struct Reader<'a> {
    database: &'a Connection,
    guid: String,
    process: i64,
}

impl Reader<'_> {
    fn read(&self, row: &Row<'_>) -> Outcome<Stored> {
        let mut stored = Stored::new(number(row, 2)?);
        let process = &mut stored.process;
        (process.ppid, process.start, process.end) =
            (number(row, 3)?, number(row, 4)?, number(row, 5)?);
        process.command = text(row, 6)?.split_whitespace().map(str::to_owned).collect();
        process.agents = self.agents()?;
        stored.metadata.hostname = text(row, 8)?.into();
        if let Some(info) = object::<Attached>(row, 7)?.rocspec {
            stored.adopt(info)?;
        }
        self.regions(&mut stored)?;
        self.dispatches(&mut stored)?;
        self.copies(&mut stored)?;
        self.allocations(&mut stored)?;
        Ok(stored)
    }

    /// Passes on this process's rows of a query that reads a table as `r` and starts with its id.
    fn each(&self, what: &str, query: &str, mut take: impl FnMut(&Row<'_>) -> Outcome) -> Outcome {
        let query = format!("{query} WHERE r.guid = :guid AND r.pid = :process");
        let mut statement = self.database.prepare(&query).map_err(|error| match error {
            rusqlite::Error::SqlInputError { msg, .. } => format!("{what}: {msg}"),
            other => format!("{what}: {other}"),
        })?;
        let mut rows =
            statement.query(named_params! {":guid": self.guid, ":process": self.process})?;
        while let Some(row) = rows.next()? {
            let id: i64 = row.get(0)?;
            take(row).map_err(|cause| format!("{what} {id}: {cause}"))?;
        }
        Ok(())
    }

    fn records(
        &self,
        what: &str,
        [columns, table, joins]: [&str; 3],
        mut take: impl FnMut(Stamp, Extra, &Row<'_>) -> Outcome,
    ) -> Outcome {
        self.each(
            what,
            &format!("SELECT {STAMP}, {columns} FROM {table} r {JOINS} {joins}"),
            |row| {
                let (times, extra) = ([number(row, 3)?, number(row, 4)?], object(row, 5)?);
                take(Stamp::new(number(row, 1)?, number(row, 2)?, times, extra), extra, row)
            },
        )
    }

    fn agents(&self) -> Outcome<Vec<Agent>> {
        let query = "SELECT r.id, absolute_index, type, name, extdata FROM rocpd_info_agent r";
        let mut agents = Vec::new();
        self.each("agent", query, |row| {
            let (node, is_gpu) = (number(row, 1)?, text(row, 2)? == "GPU");
            let described = json::agent(&object::<Value>(row, 4)?);
            agents.push(Agent { node, is_gpu, name: text(row, 3)?.into(), ..described });
            Ok(())
        })?;
        agents.sort_by_key(|agent| agent.node);
        Ok(agents)
    }

    /// The arguments of OpenMP's callbacks, by the ids of their events.
    fn arguments(&self) -> Outcome<FxHashMap<u64, Box<ArgumentsBuf>>> {
        let mut statement = self.database.prepare(&format!(
            "SELECT e.id, r.name, r.type, r.value
             FROM rocpd_arg r JOIN rocpd_event e ON e.id = r.event_id AND e.guid = r.guid
             WHERE r.guid = ?1 AND {} = 'OMPT'",
            string("e.category_id")
        ))?;
        let mut rows = statement.query([&self.guid])?;
        let mut events = FxHashMap::<_, Box<ArgumentsBuf>>::default();
        while let Some(row) = rows.next()? {
            let (name, c_type, value) = (text(row, 1)?, text(row, 2)?, text(row, 3)?);
            events.entry(number(row, 0)?).or_default().push(&name, argument(&c_type, &value));
        }
        Ok(events)
    }

    fn regions(&self, stored: &mut Stored) -> Outcome {
        let mut arguments = self.arguments()?;
        let columns =
            format!("{}, {}, e.extdata, e.id", string("e.category_id"), string("r.name_id"));
        for (what, table) in [("region", "rocpd_region"), ("sample", SAMPLES)] {
            self.records(what, [&columns, table, ""], |stamp, extra, row| {
                let (label, name) = (&*text(row, OWN)?, &*text(row, OWN + 1)?);
                let is_marker = label.starts_with("MARKER_CORE");
                let Attached { message, .. } =
                    if is_marker { object(row, OWN + 2)? } else { Attached::default() };
                let operation = if is_marker && table == SAMPLES { "roctxMarkA" } else { name };
                let arguments = arguments.remove(&number(row, OWN + 3)?);
                let named = Named { label, operation, message: &message, arguments };
                stored.push_host(stamp, named, extra);
                Ok(())
            })?;
        }
        Ok(())
    }

    fn dispatches(&self, stored: &mut Stored) -> Outcome {
        let columns = format!(
            "s.id, s.display_name, s.kernel_name, s.arch_vgpr_count, s.accum_vgpr_count,
             s.sgpr_count, r.dispatch_id, {}, r.queue_id, r.stream_id,
             r.grid_size_x, r.grid_size_y, r.grid_size_z,
             r.workgroup_size_x, r.workgroup_size_y, r.workgroup_size_z,
             r.group_segment_size, r.private_segment_size",
            node("r.agent_id")
        );
        let symbol =
            "LEFT JOIN rocpd_info_kernel_symbol s ON s.id = r.kernel_id AND s.guid = r.guid";
        let table = "rocpd_kernel_dispatch";
        self.records("dispatch", [&columns, table, symbol], |stamp, extra, row| {
            if !extra.counted {
                let dispatch = dispatch(row, stored)?;
                stored.push(stamp, What::Kernel(dispatch.into()));
            }
            Ok(())
        })?;

        let columns = format!("{columns}, c.name, v.value");
        let joins = format!(
            "{symbol} JOIN rocpd_pmc_event v ON v.event_id = r.event_id AND v.guid = r.guid
             JOIN rocpd_info_pmc c ON c.id = v.pmc_id AND c.guid = v.guid"
        );
        self.records("counter of dispatch", [&columns, table, &joins], |stamp, _, row| {
            let (dispatch, value) = (dispatch(row, stored)?, row.get::<_, Option<f64>>(OWN + 19)?);
            stored.count(stamp, dispatch, &text(row, OWN + 18)?, value.unwrap_or(f64::NAN));
            Ok(())
        })
    }

    fn copies(&self, stored: &mut Stored) -> Outcome {
        let [source, destination] = ["r.src_agent_id", "r.dst_agent_id"].map(node);
        let columns =
            format!("{}, {source}, {destination}, r.stream_id, r.size", string("r.name_id"));
        self.records("copy", [&columns, "rocpd_memory_copy", ""], |stamp, extra, row| {
            let name = text(row, OWN)?;
            let copy = Copy {
                direction: labels::direction(&name)
                    .ok_or_else(|| format!("{name:?} is no direction"))?,
                launch: 0,
                source: node_in(row, OWN + 1)?,
                destination: node_in(row, OWN + 2)?,
                stream: number(row, OWN + 3)?,
                bytes: stored.size(optional(row, OWN + 4)?, extra),
                internal: extra.internal,
            };
            stored.push(stamp, What::Copy(copy.into()));
            Ok(())
        })
    }

    fn allocations(&self, stored: &mut Stored) -> Outcome {
        let agent = node("r.agent_id");
        let columns = format!("r.level || ' ' || r.type, {agent}, r.queue_id, r.address, r.size");
        self.records("allocation", [&columns, "rocpd_memory_allocate", ""], |stamp, extra, row| {
            let operation = match &*text(row, OWN)? {
                "REAL ALLOC" => Operation::Allocate,
                "REAL FREE" => Operation::Free,
                "VIRTUAL ALLOC" => Operation::VmemAllocate,
                "VIRTUAL FREE" => Operation::VmemFree,
                "SCRATCH ALLOC" => Operation::ScratchAllocate,
                "SCRATCH FREE" | "SCRATCH RECLAIM" => Operation::ScratchFree,
                other => {
                    stored.leave_out(other, 1);
                    return Ok(());
                }
            };
            let allocation = Allocation {
                operation,
                agent: row.get(OWN + 1)?,
                queue: number(row, OWN + 2)?,
                address: optional(row, OWN + 3)?.filter(|&address| address > 0),
                bytes: stored.size(optional(row, OWN + 4)?, extra),
            };
            stored.push(stamp, What::Allocation(allocation.into()));
            Ok(())
        })
    }
}

fn dispatch(row: &Row<'_>, stored: &mut Stored) -> Outcome<Dispatch> {
    let three = |first: usize| -> Outcome<[u32; 3]> {
        Ok([number(row, first)?, number(row, first + 1)?, number(row, first + 2)?])
    };
    let id = optional(row, OWN)?.ok_or("its kernel is not among the symbols")?;
    let (shown, mangled) = (text(row, OWN + 1)?, text(row, OWN + 2)?);
    Ok(Dispatch {
        symbol: stored.symbol(id, [&shown, &mangled], three(OWN + 3)?),
        id: number(row, OWN + 6)?,
        agent: node_in(row, OWN + 7)?,
        queue: number(row, OWN + 8)?,
        stream: number(row, OWN + 9)?,
        grid: three(OWN + 10)?,
        workgroup: three(OWN + 13)?,
        lds: number(row, OWN + 16)?,
        scratch: number(row, OWN + 17)?,
    })
}
