//! What a slice says about its event: name, category, flow and arguments.

use super::proto::{Message, annotation, event, interned};
use crate::export::extras::Info;
use crate::export::json::kinds;
use crate::export::spelling::{self, COPY_OPERATIONS, Numbering};
use crate::model::{Argument, Detail, Domain, Event};

/// The arguments that every slice has. They are numbered first, so as never to be looked up.
const COMMON: [&str; 6] = ["begin_ns", "end_ns", "delta_ns", "tid", "corr_id", "kind"];

pub(super) struct Describer {
    fields: Message,
    categories: Numbering,
    names: Numbering,
    argument_names: Numbering,
    /// Added to correlation ids, so that the flows of two processes stay apart.
    first_flow: u64,
}

impl Describer {
    pub(super) fn new(pid: u32) -> Self {
        let (fields, categories, names) = Default::default();
        let mut argument_names = Numbering::default();
        COMMON.iter().for_each(|name| _ = argument_names.number(name));
        Self { fields, categories, names, argument_names, first_flow: u64::from(pid) << 40 }
    }

    /// The fields of the `TrackEvent` that begins an event's slice.
    pub(super) fn event(&mut self, event: &Event<'_>) -> &[u8] {
        let Event { thread, span, correlation, detail } = *event;
        let category = match event.domain() {
            Domain::Kernel => "kernel_dispatch",
            other => other.family(),
        };
        let name = match detail {
            Detail::Copy(copy) => COPY_OPERATIONS[spelling::copy_operation(copy.direction)],
            Detail::Allocation(allocation) => allocation.operation.label(),
            _ => event.name(),
        };
        self.begin(category, name);
        let common = [
            Some(span.start),
            Some(span.end),
            span.duration(),
            Some(thread.into()),
            Some(correlation),
            kinds::place(event.domain()).map(|place| place.kind as u64),
        ];
        for (id, value) in (1..).zip(common) {
            let Some(value) = value else { continue };
            annotate(&mut self.fields, id, |field| unsigned(field, value));
        }
        if !span.closed {
            self.argument("open", |field| field.number(annotation::BOOL, true));
        }
        self.details(detail);
        if correlation != 0
            && matches!(detail, Detail::Call(_) | Detail::Kernel(_) | Detail::Copy(_))
        {
            self.fields.fixed(event::FLOW_ID, self.first_flow ^ correlation);
        }
        &self.fields.0
    }

    fn details(&mut self, detail: Detail<'_>) {
        match detail {
            Detail::Marker(marker) => {
                self.numbers([("operation", spelling::marker_operation(marker.kind) as u64)]);
            }
            Detail::Call(call) => {
                call.arguments.iter().for_each(|(name, value)| self.value(name, value));
            }
            Detail::Kernel(kernel) => {
                let symbol = kernel.symbol;
                self.numbers([("agent", kernel.agent)]);
                self.numbers([("queue", kernel.queue), ("stream_id", kernel.stream)]);
                self.numbers([("kernel_id", symbol.id), ("dispatch_id", kernel.dispatch)]);
                self.numbers([("launch_ns", kernel.launch)]);
                self.numbers(["grid_x", "grid_y", "grid_z"].into_iter().zip(kernel.grid));
                let axes = ["workgroup_x", "workgroup_y", "workgroup_z"];
                self.numbers(axes.into_iter().zip(kernel.workgroup));
                self.numbers([
                    ("group_segment_size", kernel.lds),
                    ("private_segment_size", kernel.scratch),
                    ("vgpr_count", symbol.vgprs),
                    ("accum_vgpr_count", symbol.accum_vgprs),
                    ("sgpr_count", symbol.sgprs),
                ]);
            }
            Detail::Copy(copy) => {
                self.numbers([("src_agent", copy.source), ("dst_agent", copy.destination)]);
                self.numbers([("stream_id", copy.stream), ("launch_ns", copy.launch)]);
                self.numbers(copy.bytes.map(|bytes| ("copy_bytes", bytes)));
                if copy.internal {
                    self.argument("internal", |field| field.number(annotation::BOOL, true));
                }
            }
            Detail::Allocation(memory) => {
                self.numbers(memory.agent.map(|node| ("agent", node)));
                self.numbers(memory.bytes.map(|bytes| ("allocation_size", bytes)));
                if let Some(address) = memory.address {
                    self.value("address", Argument::Address(address));
                }
            }
            Detail::Counter(_) => {}
        }
    }

    /// The fields of the instant that describes the trace.
    pub(super) fn info(&mut self, info: &Info) -> serde_json::Result<&[u8]> {
        self.begin("rocspec", "trace_info");
        self.value("info", Argument::Text(&serde_json::to_vec(info)?));
        Ok(&self.fields.0)
    }

    /// The fields of the `InternedData` that everything described so far refers to.
    pub(super) fn interned(&self) -> Message {
        let mut data = Message::default();
        for (field, table) in [
            (interned::CATEGORIES, &self.categories),
            (interned::EVENT_NAMES, &self.names),
            (interned::ANNOTATION_NAMES, &self.argument_names),
        ] {
            for (id, text) in table.texts() {
                data.nested(field, |entry| {
                    _ = entry.number(interned::ID, id).text(interned::TEXT, text)
                });
            }
        }
        data
    }

    fn begin(&mut self, category: &str, name: &str) {
        self.fields.0.clear();
        self.fields.number(event::CATEGORY_ID, self.categories.number(category));
        match self.names.number_if_room(name) {
            Some(id) => self.fields.number(event::NAME_ID, id),
            None => self.fields.text(event::NAME, name),
        };
    }

    fn numbers<N: Into<u64>>(&mut self, named: impl IntoIterator<Item = (&'static str, N)>) {
        for (name, number) in named {
            self.value(name, Argument::Unsigned(number.into()));
        }
    }

    fn value(&mut self, name: &str, value: Argument<'_>) {
        self.argument(name, |field| match value {
            Argument::Unsigned(number) => unsigned(field, number),
            Argument::Signed(number) => field.number(annotation::SIGNED, number.cast_unsigned()),
            Argument::Address(address) => field.number(annotation::POINTER, address),
            Argument::Text(bytes) => field.text(annotation::TEXT, &String::from_utf8_lossy(bytes)),
        });
    }

    fn argument(&mut self, name: &str, value: impl FnOnce(&mut Message) -> &mut Message) {
        annotate(&mut self.fields, self.argument_names.number(name), value);
    }
}

fn annotate(fields: &mut Message, name: u64, value: impl FnOnce(&mut Message) -> &mut Message) {
    fields.nested(event::ANNOTATION, |field| _ = value(field.number(annotation::NAME_ID, name)));
}

/// Perfetto keeps integers signed, so one that would read as negative becomes a real.
fn unsigned(field: &mut Message, number: u64) -> &mut Message {
    match i64::try_from(number) {
        Ok(_) => field.number(annotation::UNSIGNED, number),
        Err(_) => field.fixed(annotation::REAL, (number as f64).to_bits()),
    }
}
