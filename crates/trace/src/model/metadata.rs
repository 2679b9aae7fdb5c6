//! What a trace says about its run, apart from the events.

use std::collections::{BTreeMap, BTreeSet};

use super::{Domain, Domains};
use crate::names::KernelName;

/// What a trace says about its run.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Metadata {
    /// What was traced. A domain in this set that has no events had none.
    pub domains: Domains,
    /// Whether the software GPU ran the kernels, so that the times say nothing about a card.
    pub simulated: bool,
    /// The machine that it ran on.
    pub hostname: String,
    /// The signal that ended the workload, if one did.
    pub signal: Option<i32>,
    /// How many records could not be stored.
    pub lost: u64,
    /// The processes that were traced, in the order in which they started.
    pub processes: Vec<Process>,
}

/// One traced process, with every program that it became through `exec`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Process {
    /// Its id, or 0 if its files do not say.
    pub pid: u32,
    /// Its parent's id.
    pub ppid: u32,
    /// The words that it was last started with.
    pub command: Vec<String>,
    /// When it made its first record.
    pub start: u64,
    /// When it made its last.
    pub end: u64,
    /// The names that ROCTx gave its streams, by their numbers.
    pub stream_names: BTreeMap<u64, String>,
    /// Its rank, if MPI or Slurm started it.
    pub rank: Option<u32>,
    /// The threads that recorded something, by the id that `gettid` gives.
    pub threads: BTreeMap<u32, Thread>,
    /// The CPUs and GPUs that it saw, in the order of their nodes. Empty if it used no GPU.
    pub agents: Vec<Agent>,
    /// The kernels that it loaded.
    pub kernels: Vec<KernelSymbol>,
    /// Whether it is known to have ended of its own accord. Even if not, everything that it had
    /// recorded is there.
    pub ended: bool,
    /// What went wrong in recording it.
    pub notes: Vec<Note>,
    /// The fields of rows that its files do not state, for which its events hold stand-ins. Even
    /// so, a mark has a `type`, and work whose call was traced has a `launch`.
    pub unstated: BTreeSet<(Domain, &'static str)>,
}

/// Something that went wrong in recording a process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    /// A sentence for the user.
    pub text: String,
    /// Whether it cost records, and not just detail.
    pub records_missing: bool,
}

impl Process {
    /// The number of an agent among the GPUs, from 0, or `None` if it is not one.
    pub fn gpu_index(&self, node: u32) -> Option<usize> {
        self.agents.iter().filter(|agent| agent.is_gpu).position(|agent| agent.node == node)
    }
}

/// A thread that recorded something.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Thread {
    /// The name that it was given through ROCTx.
    pub name: Option<String>,
}

/// A CPU or a GPU.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Agent {
    /// Its node in the driver's topology, which counts CPUs and GPUs alike.
    pub node: u32,
    /// Whether it is a GPU.
    pub is_gpu: bool,
    /// For a GPU its architecture, such as `gfx942`.
    pub name: String,
    /// Who made it.
    pub vendor: String,
    /// The name that it is sold under.
    pub product: String,
    /// The name that the driver gives it.
    pub model: String,
    /// The name that it was given through ROCTx.
    pub given_name: Option<String>,
    /// What is known of its figures, by the lower-case names of the columns of `agent_info.csv`.
    pub properties: BTreeMap<String, u64>,
}

/// A kernel that was loaded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KernelSymbol {
    /// Unique within its process.
    pub id: u64,
    /// What it is called.
    pub name: KernelName,
    /// The vector registers of each work-item.
    pub vgprs: u32,
    /// The accumulation registers of each work-item.
    pub accum_vgprs: u32,
    /// The scalar registers of each wave.
    pub sgprs: u32,
}
