//! `results.json`, whose records name their kinds, kernels and agents by number.

mod shape;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde_json::Value;

use self::shape::{Call, Counted, DispatchInfo, Handle, KernelSymbol, KindNames, Work};
use super::stored::{Dispatch, NO_AGENT, Named, Stamp, Stored, What, argument};
use super::{BYTE_ORDER_MARK, labels, malformed};
use crate::model::{Agent, Allocation, ArgumentsBuf, Copy, Domain};
use crate::{Error, Result};

pub(super) fn read(path: &Path) -> Result<Vec<Stored>> {
    let mut text = BufReader::new(File::open(path).map_err(Error::reading(path))?);
    if text.fill_buf().map_err(Error::reading(path))?.starts_with(BYTE_ORDER_MARK) {
        text.consume(BYTE_ORDER_MARK.len());
    }
    let file: shape::File = serde_json::from_reader(text).map_err(|error| {
        malformed(
            path,
            if error.is_eof() { format!("it is cut off: {error}") } else { error.to_string() },
        )
    })?;
    let processes = file.processes.into_iter().map(convert);
    processes.collect::<Result<_, _>>().map_err(|reason| malformed(path, reason))
}

/// An agent from its JSON object, which rocpd holds too.
pub(super) fn agent(object: &Value) -> Agent {
    let text = |key| object[key].as_str().unwrap_or_default().to_owned();
    let entries = object.as_object().into_iter().flatten();
    Agent {
        node: object["node_id"].as_u64().and_then(|node| node.try_into().ok()).unwrap_or(NO_AGENT),
        is_gpu: object["type"] == 2,
        name: text("name"),
        vendor: text("vendor_name"),
        product: text("product_name"),
        model: text("model_name"),
        properties: entries.filter_map(|(key, it)| Some((key.clone(), it.as_u64()?))).collect(),
        ..Agent::default()
    }
}

fn convert(process: shape::Process) -> Result<Stored, String> {
    let shape::Process { metadata, agents, strings, buffer_records: records, .. } = process;
    let mut stored = Stored::new(metadata.pid);
    stored.metadata.hostname = metadata.node.hostname;
    stored.process.command = metadata.command.into_iter().map(|word| word.0).collect();
    (stored.process.start, stored.process.end) = (metadata.init_time, metadata.fini_time);
    stored.process.agents = agents.iter().map(agent).collect();
    let nodes = agents.iter().zip(&stored.process.agents);
    let nodes =
        nodes.filter_map(|(json, agent)| Some((json["id"]["handle"].as_u64()?, agent.node)));
    let nodes = nodes.collect();
    stored.process.agents.sort_by_key(|agent| agent.node);
    if let Some(info) = metadata.rocspec {
        stored.adopt(info)?;
    }
    for (label, count) in records.others().into_iter().filter(|&(_, count)| count > 0) {
        stored.leave_out(label, count as u64);
    }

    let mut reader = Reader {
        stored,
        kinds: strings.buffer_records,
        messages: strings.marker_api.into_iter().map(|entry| (entry.key, entry.value.0)).collect(),
        symbols: process.kernel_symbols.into_iter().map(|it| (it.kernel_id, it)).rev().collect(),
        counters: process.counters.into_iter().map(|it| (it.id.handle, it.name)).collect(),
        nodes,
    };
    reader.each("marker_api", records.marker_api, Reader::call)?;
    reader.each("ompt", records.ompt, Reader::callback)?;
    reader.each("hip_api", records.hip_api, Reader::call)?;
    reader.each("hsa_api", records.hsa_api, Reader::call)?;
    reader.each("kernel_dispatch", records.kernel_dispatch, Reader::kernel)?;
    reader.each("memory_copy", records.memory_copy, Reader::copy)?;
    reader.each("memory_allocation", records.memory_allocation, Reader::allocation)?;
    reader.each("scratch_memory", records.scratch_memory, Reader::allocation)?;
    reader.each(
        "counter_collection",
        process.callback_records.counter_collection,
        Reader::count,
    )?;
    Ok(reader.stored)
}

struct Reader {
    stored: Stored,
    kinds: Vec<KindNames>,
    messages: FxHashMap<u64, String>,
    symbols: FxHashMap<u64, KernelSymbol>,
    counters: FxHashMap<u64, String>,
    nodes: FxHashMap<u64, u32>,
}

/// The names of a kind and of one of its operations.
fn names(kinds: &[KindNames], kind: u32, operation: u32) -> Result<(&str, &str), String> {
    let names = kinds.get(kind as usize);
    let names = names.and_then(|it| Some((&*it.kind, &**it.operations.get(operation as usize)?)));
    names.ok_or_else(|| format!("`strings` has no name for operation {operation} of kind {kind}"))
}

fn stamp(work: &Work) -> Stamp {
    let times = [work.start_timestamp, work.end_timestamp];
    Stamp::new(work.thread_id, work.correlation_id.internal, times, work.rocspec)
}

impl Reader {
    fn each<T>(
        &mut self,
        key: &str,
        records: Vec<T>,
        add: fn(&mut Self, T) -> Result<(), String>,
    ) -> Result<(), String> {
        records.into_iter().enumerate().try_for_each(|(index, record)| {
            add(self, record).map_err(|cause| format!("{key}[{index}]: {cause}"))
        })
    }

    fn node(&self, agent: Option<Handle>) -> Option<u32> {
        self.nodes.get(&agent?.handle).copied()
    }

    fn stream(&mut self, domain: Domain, stream: Option<Handle>) -> u64 {
        if stream.is_none() {
            self.stored.lacks(domain, &["stream"]);
        }
        stream.map_or(0, |stream| stream.handle)
    }

    fn call(&mut self, call: Call) -> Result<(), String> {
        self.host(&call, None)
    }

    fn callback(&mut self, call: Call<Vec<shape::Argument>>) -> Result<(), String> {
        let mut arguments = ArgumentsBuf::default();
        for shape::Argument { c_type, name, value } in &call.args {
            arguments.push(name, argument(c_type, &value.0));
        }
        self.host(&call, Some(arguments.into()))
    }

    fn host<A>(
        &mut self,
        call: &Call<A>,
        arguments: Option<Box<ArgumentsBuf>>,
    ) -> Result<(), String> {
        let (label, operation) = names(&self.kinds, call.kind, call.operation)?;
        let (id, times) =
            (call.correlation_id.internal, [call.start_timestamp, call.end_timestamp]);
        let message = self.messages.get(&id).map_or("", String::as_str);
        let stamp = Stamp::new(call.thread_id, id, times, call.rocspec);
        self.stored.push_host(stamp, Named { label, operation, message, arguments }, call.rocspec);
        Ok(())
    }

    fn dispatch(
        &mut self,
        domain: Domain,
        info: &DispatchInfo,
        stream: Option<Handle>,
    ) -> Result<Dispatch, String> {
        let id = info.kernel_id;
        let symbol =
            self.symbols.get(&id).ok_or_else(|| format!("`kernel_symbols` has no kernel {id}"))?;
        let registers = [symbol.arch_vgpr_count, symbol.accum_vgpr_count, symbol.sgpr_count];
        if registers.contains(&None) {
            self.stored.lacks(domain, &["vgprs", "sgprs"]);
        }
        let names = [&*symbol.formatted_kernel_name, &symbol.kernel_name];
        Ok(Dispatch {
            symbol: self.stored.symbol(id, names, registers.map(Option::unwrap_or_default)),
            id: info.dispatch_id,
            agent: self.node(Some(info.agent_id)).unwrap_or(NO_AGENT),
            queue: info.queue_id.handle,
            stream: self.stream(domain, stream),
            grid: info.grid_size.into(),
            workgroup: info.workgroup_size.into(),
            lds: info.group_segment_size,
            scratch: info.private_segment_size,
        })
    }

    fn kernel(&mut self, work: Work) -> Result<(), String> {
        let info = work.dispatch_info.as_ref().ok_or("it has no `dispatch_info`")?;
        let dispatch = self.dispatch(Domain::Kernel, info, work.stream_id)?;
        self.stored.push(stamp(&work), What::Kernel(dispatch.into()));
        Ok(())
    }

    fn copy(&mut self, work: Work) -> Result<(), String> {
        let (_, name) = names(&self.kinds, work.kind, work.operation)?;
        let copy = Copy {
            direction: labels::direction(name)
                .ok_or_else(|| format!("{name:?} is no direction"))?,
            launch: 0,
            source: self.node(work.src_agent_id).unwrap_or(NO_AGENT),
            destination: self.node(work.agent_id).unwrap_or(NO_AGENT),
            stream: self.stream(Domain::Copy, work.stream_id),
            bytes: self.stored.size(work.bytes, work.rocspec),
            internal: work.rocspec.internal,
        };
        self.stored.push(stamp(&work), What::Copy(copy.into()));
        Ok(())
    }

    fn allocation(&mut self, work: Work) -> Result<(), String> {
        let (_, name) = names(&self.kinds, work.kind, work.operation)?;
        let Some(operation) = labels::operation(name) else {
            self.stored.leave_out(name, 1);
            return Ok(());
        };
        let address = work.address.as_str().and_then(labels::address).or(work.address.as_u64());
        let allocation = Allocation {
            operation,
            agent: self.node(work.agent_id),
            queue: work.queue_id.map_or(0, |queue| queue.handle),
            address: address.filter(|&address| address > 0),
            bytes: self.stored.size(work.bytes, work.rocspec),
        };
        self.stored.push(stamp(&work), What::Allocation(allocation.into()));
        Ok(())
    }

    fn count(&mut self, counted: Counted) -> Result<(), String> {
        let data = &counted.dispatch_data;
        let times = [data.start_timestamp, data.end_timestamp];
        if times.contains(&None) {
            self.stored.lacks(Domain::Counter, &["start", "end", "duration"]);
        }
        let times = times.map(Option::unwrap_or_default);
        let stamp =
            Stamp::new(counted.thread_id, data.correlation_id.internal, times, counted.rocspec);
        let dispatch = self.dispatch(Domain::Counter, &data.dispatch_info, counted.stream_id)?;
        for part in counted.records {
            let id = part.counter_id.handle;
            let name =
                self.counters.get(&id).ok_or_else(|| format!("`counters` has no counter {id}"))?;
            self.stored.count(stamp, dispatch, name, part.value.unwrap_or(f64::NAN));
        }
        Ok(())
    }
}
