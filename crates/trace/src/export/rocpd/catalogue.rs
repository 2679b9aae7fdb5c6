//! The tables that events refer to. They are small, so they are gathered and written last.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Result, params};
use serde_json::json;

use super::database::{Database, hash, quantity};
use crate::export::extras::Info;
use crate::export::json::objects;
use crate::export::spelling::{self, Numbering, Symbols};
use crate::model::{Agent, Domain, Process};

pub(super) struct Catalogue<'a> {
    process: &'a Process,
    pub(super) strings: Numbering,
    pub(super) symbols: Symbols<'a>,
    threads: BTreeSet<u32>,
    /// The threads that made marks. Each has a track with its own id.
    pub(super) tracks: BTreeSet<u32>,
    agents: BTreeSet<u32>,
    queues: BTreeSet<u64>,
    streams: BTreeSet<u64>,
    counters: BTreeMap<(u32, String), usize>,
}

impl<'a> Catalogue<'a> {
    pub(super) fn new(process: &'a Process) -> Self {
        Self {
            process,
            strings: Numbering::default(),
            symbols: Symbols::new(process),
            threads: process.threads.keys().copied().collect(),
            tracks: BTreeSet::new(),
            agents: process.agents.iter().map(|agent| agent.node).collect(),
            queues: [0].into(),
            streams: process.stream_names.keys().copied().chain([0]).collect(),
            counters: BTreeMap::new(),
        }
    }

    pub(super) fn thread(&mut self, tid: u32) -> u32 {
        self.threads.insert(tid);
        tid
    }

    pub(super) fn agent(&mut self, node: u32) -> u32 {
        self.agents.insert(node);
        node
    }

    pub(super) fn queue(&mut self, queue: u64) -> i64 {
        self.queues.insert(queue);
        queue.cast_signed()
    }

    pub(super) fn stream(&mut self, stream: u64) -> i64 {
        self.streams.insert(stream);
        stream.cast_signed()
    }

    pub(super) fn counter(&mut self, node: u32, name: &str) -> usize {
        let next = self.counters.len() + 1;
        *self.counters.entry((node, name.to_owned())).or_insert(next)
    }

    pub(super) fn write(mut self, database: &Database, info: &Info) -> Result<()> {
        self.write_process(database, info)?;
        self.write_devices(database)?;
        for (id, text) in self.strings.texts() {
            database.insert("INSERT INTO rocpd_string (id, string) VALUES (?, ?)", (id, text))?;
        }
        database.insert("INSERT INTO rocpd_info_code_object (id) VALUES (0)", [])?;
        for (id, symbol) in self.symbols.finish() {
            database.insert(
                "INSERT INTO rocpd_info_kernel_symbol (id, code_object_id, kernel_name, display_name,
                    kernel_object, kernarg_segment_size, kernarg_segment_alignment, group_segment_size,
                    private_segment_size, sgpr_count, arch_vgpr_count, accum_vgpr_count, extdata)
                VALUES (?, 0, ? || '.kd', ?, 0, 0, 0, 0, 0, ?, ?, ?, ?)",
                params![
                    id,
                    symbol.name.mangled,
                    symbol.name.full,
                    symbol.sgprs,
                    symbol.vgprs,
                    symbol.accum_vgprs,
                    objects::kernel_symbol(id, Some(&symbol)).to_string(),
                ],
            )?;
        }
        Ok(())
    }

    fn write_process(&mut self, database: &Database, info: &Info) -> Result<()> {
        let (node, Info { pid, ppid, hostname, .. }) = (database.node, info);
        database.insert(
            "INSERT INTO rocpd_info_node (id, hash, machine_id, hostname, system_name)
            VALUES (?1, ?2, ?3, ?3, 'Linux')",
            (node, hash(hostname) >> 1, hostname),
        )?;
        let (start, end) = (quantity(info.start), quantity(info.end));
        let extdata = json!({ "rocspec": info }).to_string();
        database.insert(
            "INSERT INTO rocpd_info_process (id, pid, nid, ppid, init, start, fini, end, command, extdata)
            VALUES (?1, ?1, ?2, ?3, ?4, ?4, ?5, ?5, ?6, ?7)",
            (pid, node, ppid, start, end, info.command.join(" "), extdata),
        )?;
        for tid in &self.threads {
            let name = self.process.threads.get(tid).and_then(|thread| thread.name.as_ref());
            database.insert(
                "INSERT INTO rocpd_info_thread (id, tid, nid, ppid, pid, name)
                VALUES (?1, ?1, ?2, ?3, ?4, ?5)",
                (tid, node, ppid, pid, name),
            )?;
        }
        for tid in &self.tracks {
            database.insert(
                "INSERT INTO rocpd_track (id, tid, nid, pid, name_id) VALUES (?1, ?1, ?2, ?3, ?4)",
                (tid, node, pid, self.strings.number(Domain::Marker.label())),
            )?;
        }
        Ok(())
    }

    fn write_devices(&self, database: &Database) -> Result<()> {
        for &node in &self.agents {
            match self.process.agents.iter().find(|agent| agent.node == node) {
                Some(agent) => self.write_agent(database, agent)?,
                None => database.insert(
                    "INSERT INTO rocpd_info_agent (id, absolute_index, logical_index)
                    VALUES (?1, ?1, ?1)",
                    [node],
                )?,
            };
        }
        for &queue in &self.queues {
            let name = if queue == 0 { "Default Queue".into() } else { format!("Queue {queue}") };
            let row = (queue.cast_signed(), name);
            database.insert("INSERT INTO rocpd_info_queue (id, name) VALUES (?, ?)", row)?;
        }
        for &stream in &self.streams {
            let row = (stream.cast_signed(), spelling::stream_name(self.process, stream));
            database.insert("INSERT INTO rocpd_info_stream (id, name) VALUES (?, ?)", row)?;
        }
        for ((node, name), id) in &self.counters {
            database.insert(
                "INSERT INTO rocpd_info_pmc (id, agent_id, name, symbol, target_arch, component, value_type)
                VALUES (?1, ?2, ?3, ?3, 'GPU', 'rocm', 'ABS')",
                (id, node, name),
            )?;
        }
        Ok(())
    }

    fn write_agent(&self, database: &Database, agent: &Agent) -> Result<i64> {
        database.insert(
            "INSERT INTO rocpd_info_agent (id, absolute_index, logical_index, type, type_index, name,
                model_name, vendor_name, product_name, user_name, extdata)
            VALUES (?1, ?1, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![
                agent.node,
                if agent.is_gpu { "GPU" } else { "CPU" },
                objects::type_index(self.process, agent),
                agent.name,
                agent.model,
                agent.vendor,
                agent.product,
                agent.given_name.as_ref().unwrap_or(&agent.product),
                objects::agent(self.process, agent).to_string(),
            ],
        )
    }
}
