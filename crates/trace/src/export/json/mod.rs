//! rocprofv3's `results.json`.
//!
//! The file has an array for each domain, after tables that are complete only at the end of the
//! stream. So each array waits in a file of its own.

pub(super) mod kinds;
pub(super) mod objects;
mod records;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

use self::kinds::{ARRAYS, Operations, Place};
use self::records::{
    Collection, CounterValue, Dispatch, DispatchData, Handle, Own, Record, Timing, agent_handle,
};
use super::extras::{Extra, Info};
use super::file::{self, Encoder, List};
use super::spelling::{self, Numbering, Symbols};
use crate::model::{Counter, Detail, Domain, Event, Marker, Process};
use crate::stats::Statistics;

/// The summary's name for the markers whose texts there was no room to tell apart.
const OTHER_MARKERS: &str = "(other markers)";

pub(super) struct Json<'a> {
    process: &'a Process,
    info: Info,
    arrays: [List; ARRAYS.len()],
    messages: List,
    operations: Operations,
    symbols: Symbols<'a>,
    statistics: Statistics,
    summarised_texts: Numbering,
    counter_names: Numbering,
    /// Each counter's number, with each agent that it was read on.
    counters: BTreeSet<(u64, u32)>,
    collections: List,
    /// The dispatch whose counters are still arriving.
    collection: Option<Collection>,
}

impl<'a> Json<'a> {
    pub(super) fn new(path: &Path, info: Info, process: &'a Process) -> Self {
        let list = || List::new(path, ",\n");
        Self {
            process,
            info,
            arrays: ARRAYS.map(|_| list()),
            messages: list(),
            operations: Operations::new(),
            symbols: Symbols::new(process),
            statistics: Statistics::default(),
            summarised_texts: Numbering::default(),
            counter_names: Numbering::default(),
            counters: BTreeSet::new(),
            collections: list(),
            collection: None,
        }
    }

    fn summarise(&mut self, event: &Event<'_>) {
        match event.detail {
            Detail::Marker(marker)
                if self.summarised_texts.number_if_room(marker.text).is_none() =>
            {
                let detail = Detail::Marker(Marker { text: OTHER_MARKERS, ..marker });
                self.statistics.add(&Event { detail, ..*event });
            }
            _ => self.statistics.add(event),
        }
    }

    fn count(&mut self, event: &Event<'_>, counter: Counter<'_>) -> io::Result<()> {
        let Counter { name, value, kernel } = counter;
        if let Some(whole) = self.collection.take_if(|last| last.dispatch != kernel.dispatch) {
            self.collections.push(&whole)?;
        }
        let collection = self.collection.get_or_insert_with(|| Collection {
            thread_id: event.thread,
            dispatch_data: DispatchData {
                size: 120,
                timing: Timing::of(event),
                dispatch_info: Dispatch::of(&kernel, self.symbols.id(kernel.symbol)),
            },
            records: Vec::new(),
            stream_id: Handle { handle: kernel.stream },
            rocspec: Extra::of(event),
            dispatch: kernel.dispatch,
        });
        let handle = self.counter_names.number(name);
        self.counters.insert((handle, kernel.agent));
        collection.records.push(CounterValue { counter_id: Handle { handle }, value });
        Ok(())
    }
}

impl Encoder for Json<'_> {
    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        self.summarise(event);
        let (size, own) = match event.detail {
            Detail::Counter(counter) => return self.count(event, counter),
            Detail::Marker(marker) => {
                records::write_message(self.messages.item()?, event.correlation, marker.text)?;
                (64, Own::Marker {})
            }
            Detail::Call(call) => (64, Own::Call { args: spelling::arguments(call).collect() }),
            Detail::Kernel(kernel) => {
                let dispatch_info = Dispatch::of(&kernel, self.symbols.id(kernel.symbol));
                (184, Own::Kernel { dispatch_info, stream_id: Handle { handle: kernel.stream } })
            }
            Detail::Copy(copy) => {
                let own = Own::Copy {
                    dst_agent_id: agent_handle(Some(copy.destination)),
                    src_agent_id: agent_handle(Some(copy.source)),
                    bytes: copy.bytes.unwrap_or(0),
                    stream_id: Handle { handle: copy.stream },
                };
                (104, own)
            }
            Detail::Allocation(memory) => {
                let agent_id = agent_handle(memory.agent);
                let allocation_size = memory.bytes.unwrap_or(0);
                let own = if event.domain() == Domain::Scratch {
                    let queue_id = Handle { handle: memory.queue };
                    Own::Scratch { agent_id, queue_id, flags: 0, allocation_size }
                } else {
                    let address = format!("{:#018x}", memory.address.unwrap_or(0));
                    let stream_id = Handle { handle: 0 };
                    Own::Allocation { agent_id, address, allocation_size, stream_id }
                };
                (88, own)
            }
        };
        let Some(Place { array, kind }) = kinds::place(event.domain()) else { return Ok(()) };
        let operation = self.operations.number(kind, event);
        Record { size, kind, operation, event, own }.write(self.arrays[array].item()?)
    }

    fn finish(mut self, path: &Path) -> io::Result<()> {
        if let Some(last) = self.collection.take() {
            self.collections.push(&last)?;
        }
        let out = &mut file::create(path)?;
        let agents = self.process.agents.iter().map(|agent| objects::agent(self.process, agent));
        let names = self.counter_names.texts();
        let counter =
            |&(id, node): &(u64, u32)| objects::counter(id, names[id as usize - 1].1, node);
        write!(out, r#"{{"rocprofiler-sdk-tool":[{{"metadata":{}"#, objects::metadata(&self.info))?;
        write!(out, ",\n\"agents\":{}", Value::from_iter(agents))?;
        write!(out, ",\n\"counters\":{}", Value::from_iter(self.counters.iter().map(counter)))?;

        write!(out, ",\n\"strings\":{{\"callback_records\":[]")?;
        write!(out, ",\n\"buffer_records\":{},\n\"marker_api\":", self.operations.table())?;
        self.messages.drain(out)?;
        out.write_all(UNUSED_STRINGS.as_bytes())?;

        write!(out, "}},\n\"code_objects\":{}", json!([objects::blank_code_object()]))?;
        write!(out, ",\n\"kernel_symbols\":[")?;
        let symbols = self.symbols.finish();
        for id in 0..=symbols.keys().next_back().copied().unwrap_or(0) {
            let separator = if id == 0 { "" } else { ",\n" };
            write!(out, "{separator}{}", objects::kernel_symbol(id, symbols.get(&id)))?;
        }
        let summary = Value::from_iter(self.statistics.groups().iter().map(objects::summary));
        write!(out, "],\n\"host_functions\":[],\n\"summary\":{summary}")?;

        write!(out, ",\n\"callback_records\":{{\"counter_collection\":")?;
        self.collections.drain(out)?;
        write!(out, "}},\n\"buffer_records\":")?;
        for (index, (key, records)) in ARRAYS.into_iter().zip(self.arrays).enumerate() {
            write!(out, "{}\n\"{key}\":", if index == 0 { '{' } else { ',' })?;
            records.drain(out)?;
        }
        out.write_all(b"}}]}\n")?;
        out.flush()
    }
}

/// The rest of `strings`, which belongs to what we do not record.
const UNUSED_STRINGS: &str = r#",
"correlation_id":{"external":[]},"counters":{"dimension_ids":[]},"pc_sample_instructions":[],
"pc_sample_comments":[],"att_filenames":[],"code_object_snapshot_filenames":[]"#;
