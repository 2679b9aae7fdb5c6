//! The objects of `results.json` that describe the run. The database embeds some of them.

use serde_json::{Value, json};

use super::records::agent_handle;
use crate::export::csv::agents::PROPERTIES;
use crate::export::extras::Info;
use crate::model::{Agent, KernelSymbol, Process};
use crate::stats::{Group, Tally};

pub(super) fn metadata(info: &Info) -> Value {
    json!({
        "node": {
            "id": 0, "hash": 0, "machine_id": "", "system_name": "Linux", "hostname": info.hostname,
            "release": "", "version": "", "hardware_name": "", "domain_name": "",
        },
        "pid": info.pid,
        "init_time": info.start,
        "fini_time": info.end,
        "command": info.command,
        "config": {},
        "rocspec": info,
    })
}

/// The number of an agent among those of its type.
pub(in crate::export) fn type_index(process: &Process, agent: &Agent) -> usize {
    let is_earlier = |other: &&Agent| other.is_gpu == agent.is_gpu && other.node < agent.node;
    process.agents.iter().filter(is_earlier).count()
}

pub(in crate::export) fn agent(process: &Process, agent: &Agent) -> Value {
    let index = type_index(process, agent);
    let mut object = json!({
        "size": 312,
        "id": agent_handle(Some(agent.node)),
        "type": if agent.is_gpu { 2 } else { 1 },
        "name": agent.name,
        "vendor_name": agent.vendor,
        "product_name": agent.product,
        "model_name": agent.model,
        "node_id": agent.node,
        "logical_node_id": agent.node,
        "logical_node_type_id": index,
        "gpu_index": if agent.is_gpu { json!(index) } else { json!(-1) },
        "runtime_visibility": { "hsa": 1, "hip": 1, "rccl": 1, "rocdecode": 1 },
        "uuid": { "bytes": Value::from_iter((0..16).map(|byte| (format!("value{byte}"), 0))) },
        "mem_banks_count": 0, "mem_banks": [],
        "caches_count": 0, "caches": [],
        "io_links_count": 0, "io_links": [],
    });
    for key in PROPERTIES.to_lowercase().split_whitespace() {
        let figure = json!(agent.properties.get(key).unwrap_or(&0));
        match (key, key.split_once("_dim_")) {
            (_, Some((limit, axis))) => object[format!("{limit}_dim")][axis] = figure,
            ("fw_version", _) => object[key] = json!({ "uCode": figure }),
            ("sdma_fw_version", _) => object[key] = json!({ "uCodeSDMA": figure }),
            ("capability", _) => object[key] = json!({}),
            _ => object[key] = figure,
        }
    }
    object
}

/// Without a symbol, the blank that fills an unused id.
pub(in crate::export) fn kernel_symbol(id: u64, symbol: Option<&KernelSymbol>) -> Value {
    let figure = |of: fn(&KernelSymbol) -> u32| symbol.map_or(0, of);
    let name = symbol.map(|symbol| &symbol.name);
    let full = name.map_or("", |name| &name.full);
    json!({
        "size": figure(|_| 88),
        "kernel_id": symbol.map_or(0, |_| id),
        "code_object_id": 0,
        "kernel_name": name.map(|name| format!("{}.kd", name.mangled)).unwrap_or_default(),
        "kernel_object": 0,
        "kernarg_segment_size": 0,
        "kernarg_segment_alignment": 0,
        "group_segment_size": 0,
        "private_segment_size": 0,
        "sgpr_count": figure(|symbol| symbol.sgprs),
        "arch_vgpr_count": figure(|symbol| symbol.vgprs),
        "accum_vgpr_count": figure(|symbol| symbol.accum_vgprs),
        "kernel_code_entry_byte_offset": 0,
        "kernel_address": { "handle": 0 },
        "formatted_kernel_name": full,
        "demangled_kernel_name": full,
        "truncated_kernel_name": name.map_or("", |name| &name.short),
    })
}

/// The code object with id 0, which stands for "not known".
pub(super) fn blank_code_object() -> Value {
    json!({
        "size": 0, "code_object_id": 0, "agent_id": { "handle": 0 }, "uri": "",
        "load_base": 0, "load_size": 0, "load_delta": 0, "storage_type": 0,
    })
}

pub(super) fn counter(id: u64, name: &str, node: u32) -> Value {
    json!({
        "agent_id": agent_handle(Some(node)), "id": { "handle": id }, "name": name,
        "is_constant": 0, "is_derived": 0, "description": "", "block": "", "expression": "",
        "dimensions": [],
    })
}

pub(super) fn summary(group: &Group<'_>) -> Value {
    let operation = |(name, tally): &(&str, Tally)| json!({ "key": name, "value": figures(tally) });
    let mut stats = figures(&group.tally);
    stats["operations"] = group.names.iter().map(operation).collect();
    json!({ "domain": group.label, "stats": stats })
}

fn figures(tally: &Tally) -> Value {
    // One range of five seconds already squares to more than 64 bits.
    let squares = u64::try_from(tally.squares).map_or(json!(tally.squares as f64), Value::from);
    json!({
        "cereal_class_version": 0,
        "count": tally.calls, "sum": tally.total, "sqr": squares, "min": tally.min, "max": tally.max,
        "mean": tally.mean(), "stddev": tally.deviation(), "variance": tally.variance(),
    })
}
