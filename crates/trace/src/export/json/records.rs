//! The shapes that events have in `results.json`.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::export::extras::{Extra, is_default};
use crate::export::spelling::SpeltArgument;
use crate::model::{Event, Kernel};

#[derive(Serialize)]
pub(super) struct Handle {
    pub(super) handle: u64,
}

/// Handle 0 means no agent.
pub(super) fn agent_handle(node: Option<u32>) -> Handle {
    Handle { handle: node.map_or(0, |node| u64::from(node) + 1) }
}

/// An item of `buffer_records`. There may be millions, and serde spends most of its time on
/// escaping their keys, so the fields that all of them have are written directly.
pub(super) struct Record<'a> {
    /// That of AMD's C structure, by which readers tell its versions apart.
    pub(super) size: u32,
    pub(super) kind: usize,
    pub(super) operation: usize,
    pub(super) event: &'a Event<'a>,
    pub(super) own: Own<'a>,
}

impl Record<'_> {
    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { size, kind, operation, event, own } = self;
        number(out, r#"{"size":"#, *size)?;
        number(out, r#","kind":"#, *kind)?;
        number(out, r#","operation":"#, *operation)?;
        number(out, r#","correlation_id":{"internal":"#, event.correlation)?;
        number(out, r#","external":0,"ancestor":0},"start_timestamp":"#, event.span.start)?;
        number(out, r#","end_timestamp":"#, event.span.end)?;
        number(out, r#","thread_id":"#, event.thread)?;
        if !matches!(own, Own::Marker {}) {
            own.serialize(&mut Serializer::with_formatter(&mut *out, MoreFields { depth: 0 }))?;
        }
        let extra = Extra::of(event);
        if !is_default(&extra) {
            out.write_all(br#","rocspec":"#)?;
            serde_json::to_writer(&mut *out, &extra)?;
        }
        out.write_all(b"}")
    }
}

/// Writes an entry of `strings.marker_api`.
pub(super) fn write_message(out: &mut impl Write, key: u64, text: &str) -> io::Result<()> {
    number(out, r#"{"key":"#, key)?;
    out.write_all(br#","value":"#)?;
    serde_json::to_writer(&mut *out, text)?;
    out.write_all(b"}")
}

#[inline(always)]
fn number(out: &mut impl Write, before: &str, value: impl itoa::Integer) -> io::Result<()> {
    out.write_all(before.as_bytes())?;
    out.write_all(itoa::Buffer::new().format(value).as_bytes())
}

/// Writes the fields of an object, which must have some, into the one that is already open.
struct MoreFields {
    depth: usize,
}

impl Formatter for MoreFields {
    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(if self.depth == 1 { b"," } else { b"{" })
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        if self.depth == 0 { Ok(()) } else { out.write_all(b"}") }
    }
}

#[derive(Serialize)]
pub(super) struct Timing {
    correlation_id: Correlation,
    start_timestamp: u64,
    end_timestamp: u64,
}

impl Timing {
    pub(super) fn of(event: &Event<'_>) -> Self {
        Self {
            correlation_id: Correlation { internal: event.correlation, external: 0, ancestor: 0 },
            start_timestamp: event.span.start,
            end_timestamp: event.span.end,
        }
    }
}

#[derive(Serialize)]
struct Correlation {
    internal: u64,
    external: u64,
    ancestor: u64,
}

/// The fields of one kind of record.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Own<'a> {
    Marker {},
    Call { args: Vec<SpeltArgument<'a>> },
    Kernel { dispatch_info: Dispatch, stream_id: Handle },
    Copy { dst_agent_id: Handle, src_agent_id: Handle, bytes: u64, stream_id: Handle },
    Allocation { agent_id: Handle, address: String, allocation_size: u64, stream_id: Handle },
    Scratch { agent_id: Handle, queue_id: Handle, flags: u32, allocation_size: u64 },
}

#[derive(Serialize)]
pub(super) struct Dispatch {
    size: u32,
    agent_id: Handle,
    queue_id: Handle,
    kernel_id: u64,
    dispatch_id: u64,
    private_segment_size: u32,
    group_segment_size: u32,
    workgroup_size: Sizes,
    grid_size: Sizes,
}

impl Dispatch {
    pub(super) fn of(kernel: &Kernel<'_>, kernel_id: u64) -> Self {
        let sizes = |[x, y, z]: [u32; 3]| Sizes { x, y, z };
        Self {
            size: 72,
            agent_id: agent_handle(Some(kernel.agent)),
            queue_id: Handle { handle: kernel.queue },
            kernel_id,
            dispatch_id: kernel.dispatch,
            private_segment_size: kernel.scratch,
            group_segment_size: kernel.lds,
            workgroup_size: sizes(kernel.workgroup),
            grid_size: sizes(kernel.grid),
        }
    }
}

#[derive(Serialize)]
struct Sizes {
    x: u32,
    y: u32,
    z: u32,
}

/// The counters of one dispatch.
#[derive(Serialize)]
pub(super) struct Collection {
    pub(super) thread_id: u32,
    pub(super) dispatch_data: DispatchData,
    pub(super) records: Vec<CounterValue>,
    pub(super) stream_id: Handle,
    pub(super) rocspec: Extra,
    #[serde(skip)]
    pub(super) dispatch: u64,
}

#[derive(Serialize)]
pub(super) struct DispatchData {
    pub(super) size: u32,
    #[serde(flatten)]
    pub(super) timing: Timing,
    pub(super) dispatch_info: Dispatch,
}

#[derive(Serialize)]
pub(super) struct CounterValue {
    pub(super) counter_id: Handle,
    pub(super) value: f64,
}
