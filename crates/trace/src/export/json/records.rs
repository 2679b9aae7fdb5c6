//! The shapes that events have in `results.json`.

use serde::Serialize;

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

#[derive(Serialize)]
pub(super) struct Record<'a> {
    /// That of AMD's C structure, by which readers tell its versions apart.
    pub(super) size: u32,
    pub(super) kind: usize,
    pub(super) operation: usize,
    #[serde(flatten)]
    pub(super) timing: Timing,
    pub(super) thread_id: u32,
    #[serde(flatten)]
    pub(super) own: Own<'a>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) rocspec: Extra,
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

/// An entry of `strings.marker_api`.
#[derive(Serialize)]
pub(super) struct Message<'a> {
    pub(super) key: u64,
    pub(super) value: &'a str,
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
