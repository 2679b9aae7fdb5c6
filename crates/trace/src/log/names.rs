//! The names that ROCTx gave to a program's threads, devices and streams.

use rocspec_record::Named;
use rustc_hash::FxHashMap;

use crate::model::Process;

/// The names of agents wait for the end of the program, as the runtime may not have started yet.
#[derive(Debug, Default)]
pub(super) struct Names {
    /// The node of each agent, by its handle.
    nodes: FxHashMap<u64, u32>,
    /// The latest name of each agent, oldest first.
    of_agents: Vec<(Named, u64, String)>,
}

impl Names {
    pub(super) fn add_agent(&mut self, handle: u64, node: u32) {
        self.nodes.insert(handle, node);
    }

    pub(super) fn give(&mut self, target: Named, id: u64, name: String, process: &mut Process) {
        match target {
            Named::Thread => process.threads.entry(id as u32).or_default().name = Some(name),
            Named::HipStream => _ = process.stream_names.insert(id, name),
            Named::HsaAgent | Named::HipDevice => {
                self.of_agents.retain(|given| (given.0, given.1) != (target, id));
                self.of_agents.push((target, id, name));
            }
        }
    }

    pub(super) fn finish(self, process: &mut Process) {
        for (target, id, name) in self.of_agents {
            let mut agents = process.agents.iter_mut();
            let agent = match target {
                Named::HipDevice => agents.filter(|agent| agent.is_gpu).nth(id as usize),
                _ => agents.find(|agent| self.nodes.get(&id) == Some(&agent.node)),
            };
            if let Some(agent) = agent {
                agent.given_name = Some(name);
            }
        }
    }
}
