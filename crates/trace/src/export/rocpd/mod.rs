//! rocprofv3's `results.db`: a SQLite database in rocpd's schema 3.

mod catalogue;
mod database;

use std::io;
use std::path::Path;

use rusqlite::{OptionalExtension, Result, params};
use serde::Serialize;

use self::catalogue::Catalogue;
use self::database::{Database, failure, quantity};
use super::extras::{Extra, Info};
use super::file::Encoder;
use super::spelling::{self, COPY_OPERATIONS, MARKER_OPERATIONS};
use crate::model::{
    Allocation, Call, Copy, Counter, Detail, Domain, Event, Kernel, Marker, MarkerKind, Operation,
    Process,
};

pub(super) struct Rocpd<'a> {
    database: Database,
    catalogue: Catalogue<'a>,
    info: Info,
}

/// The `extdata` of a marker's event.
#[derive(Serialize)]
struct Message<'a> {
    message: &'a str,
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

impl<'a> Rocpd<'a> {
    pub(super) fn new(path: &Path, info: Info, process: &'a Process) -> io::Result<Self> {
        Ok(Self {
            database: Database::create(path, &info)?,
            catalogue: Catalogue::new(process),
            info,
        })
    }

    /// Adds the row of `rocpd_event`, which every other row of an event points at.
    fn begin(&mut self, event: &Event<'_>, extdata: &str) -> Result<i64> {
        let domain = match event.domain() {
            Domain::Counter => Domain::Kernel,
            other => other,
        };
        let id = event.correlation.cast_signed();
        // Work on a device has its call's id, and also names that as its parent.
        let parent = if matches!(domain, Domain::Kernel | Domain::Copy) { id } else { 0 };
        self.database.insert(
            "INSERT INTO rocpd_event (category_id, stack_id, parent_stack_id, correlation_id, extdata)
            VALUES (?, ?, ?, 0, ?)",
            (self.catalogue.strings.number(domain.label()), id, parent, extdata),
        )
    }

    fn region(&mut self, event: &Event<'_>, name: &str, id: i64) -> Result<i64> {
        self.database.insert(
            "INSERT INTO rocpd_region (tid, start, end, name_id, event_id, extdata)
            VALUES (?, ?, ?, ?, ?, ?)",
            (
                self.catalogue.thread(event.thread),
                quantity(event.span.start),
                quantity(event.span.end),
                self.catalogue.strings.number(name),
                id,
                to_json(&Extra::of(event))?,
            ),
        )
    }

    fn marker(&mut self, event: &Event<'_>, marker: Marker<'_>) -> Result<i64> {
        let id = self.begin(event, &to_json(&Message { message: marker.text })?)?;
        if marker.kind != MarkerKind::Mark {
            return self.region(
                event,
                MARKER_OPERATIONS[spelling::marker_operation(marker.kind)],
                id,
            );
        }
        let track = self.catalogue.thread(event.thread);
        self.catalogue.tracks.insert(track);
        self.database.insert(
            "INSERT INTO rocpd_sample (track_id, timestamp, event_id, extdata) VALUES (?, ?, ?, ?)",
            (track, quantity(event.span.start), id, to_json(&Extra::of(event))?),
        )
    }

    fn call(&mut self, event: &Event<'_>, call: Call<'_>) -> Result<i64> {
        let id = self.begin(event, "{}")?;
        for (position, argument) in spelling::arguments(call).enumerate() {
            self.database.insert(
                "INSERT INTO rocpd_arg (event_id, position, type, name, value) VALUES (?, ?, ?, ?, ?)",
                (id, position, argument.r#type, argument.name, &*argument.value),
            )?;
        }
        self.region(event, call.name, id)
    }

    /// Returns the id of a dispatch's event. The kernel and its counters share one row, which
    /// whichever comes first makes.
    fn dispatch(&mut self, event: &Event<'_>, kernel: Kernel<'_>) -> Result<i64> {
        let counted = event.domain() == Domain::Counter;
        let number = kernel.dispatch.cast_signed();
        let known = self
            .database
            .connection()
            .prepare_cached(
                "SELECT event_id, json_extract(extdata, '$.counted') IS NOT NULL
                FROM rocpd_kernel_dispatch WHERE id = ?",
            )?
            .query_row([number], |row| Ok((row.get(0)?, row.get(1)?)))
            .optional()?;
        let (row, id) = match known {
            Some((id, _)) if counted => return Ok(id),
            Some((id, true)) => (number, id),
            // A second kernel with the same number must not replace the first.
            Some((_, false)) => self.begin(event, "{}").map(|id| (-id, id))?,
            None => (number, self.begin(event, "{}")?),
        };
        let catalogue = &mut self.catalogue;
        self.database.insert(
            "REPLACE INTO rocpd_kernel_dispatch (id, tid, agent_id, kernel_id, dispatch_id, queue_id,
                stream_id, start, end, private_segment_size, group_segment_size, workgroup_size_x,
                workgroup_size_y, workgroup_size_z, grid_size_x, grid_size_y, grid_size_z,
                region_name_id, event_id, extdata)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                row,
                catalogue.thread(event.thread),
                catalogue.agent(kernel.agent),
                catalogue.symbols.id(kernel.symbol),
                number,
                catalogue.queue(kernel.queue),
                catalogue.stream(kernel.stream),
                quantity(event.span.start),
                quantity(event.span.end),
                kernel.scratch,
                kernel.lds,
                kernel.workgroup[0],
                kernel.workgroup[1],
                kernel.workgroup[2],
                kernel.grid[0],
                kernel.grid[1],
                kernel.grid[2],
                catalogue.strings.number(""),
                id,
                to_json(&Extra { counted, ..Extra::of(event) })?,
            ],
        )?;
        Ok(id)
    }

    fn counter(&mut self, event: &Event<'_>, counter: Counter<'_>) -> Result<i64> {
        let id = self.dispatch(event, counter.kernel)?;
        self.database.insert(
            "INSERT INTO rocpd_pmc_event (event_id, pmc_id, value) VALUES (?, ?, ?)",
            (id, self.catalogue.counter(counter.kernel.agent, counter.name), counter.value),
        )
    }

    fn copy(&mut self, event: &Event<'_>, copy: Copy) -> Result<i64> {
        let id = self.begin(event, "{}")?;
        let catalogue = &mut self.catalogue;
        self.database.insert(
            "INSERT INTO rocpd_memory_copy (tid, start, end, name_id, dst_agent_id, src_agent_id, size,
                stream_id, event_id, extdata)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                catalogue.thread(event.thread),
                quantity(event.span.start),
                quantity(event.span.end),
                catalogue.strings.number(COPY_OPERATIONS[spelling::copy_operation(copy.direction)]),
                catalogue.agent(copy.destination),
                catalogue.agent(copy.source),
                quantity(copy.bytes.unwrap_or(0)),
                catalogue.stream(copy.stream),
                id,
                to_json(&Extra::of(event))?,
            ),
        )
    }

    fn allocation(&mut self, event: &Event<'_>, memory: Allocation) -> Result<i64> {
        let (action, level) = match memory.operation {
            Operation::Allocate => ("ALLOC", "REAL"),
            Operation::Free => ("FREE", "REAL"),
            Operation::VmemAllocate => ("ALLOC", "VIRTUAL"),
            Operation::VmemFree => ("FREE", "VIRTUAL"),
            Operation::ScratchAllocate => ("ALLOC", "SCRATCH"),
            Operation::ScratchFree => ("FREE", "SCRATCH"),
        };
        let id = self.begin(event, "{}")?;
        let catalogue = &mut self.catalogue;
        self.database.insert(
            "INSERT INTO rocpd_memory_allocate (tid, agent_id, type, level, start, end, address, size,
                queue_id, stream_id, event_id, extdata)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?)",
            (
                catalogue.thread(event.thread),
                memory.agent.map(|node| catalogue.agent(node)),
                action,
                level,
                quantity(event.span.start),
                quantity(event.span.end),
                memory.address.map(u64::cast_signed),
                quantity(memory.bytes.unwrap_or(0)),
                catalogue.queue(memory.queue),
                id,
                to_json(&Extra::of(event))?,
            ),
        )
    }
}

impl Encoder for Rocpd<'_> {
    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        let row = match event.detail {
            Detail::Marker(marker) => self.marker(event, marker),
            Detail::Call(call) => self.call(event, call),
            Detail::Kernel(kernel) => self.dispatch(event, kernel),
            Detail::Copy(copy) => self.copy(event, copy),
            Detail::Allocation(memory) => self.allocation(event, memory),
            Detail::Counter(counter) => self.counter(event, counter),
        };
        row.map(drop).map_err(failure)
    }

    fn finish(self, _: &Path) -> io::Result<()> {
        self.catalogue.write(&self.database, &self.info).map_err(failure)?;
        self.database.finish().map_err(failure)
    }
}
