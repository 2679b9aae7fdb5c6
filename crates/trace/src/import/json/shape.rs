//! The parts of `results.json` that are read. The rest is skipped as it streams past.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{IgnoredAny, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::export::{Extra, Info};

#[derive(Deserialize)]
#[serde(expecting = "an object with the key `rocprofiler-sdk-tool`")]
pub(super) struct File {
    #[serde(rename = "rocprofiler-sdk-tool")]
    pub(super) processes: Vec<Process>,
}

#[derive(Deserialize)]
pub(super) struct Process {
    pub(super) metadata: Metadata,
    #[serde(default)]
    pub(super) agents: Vec<Value>,
    #[serde(default)]
    pub(super) counters: Vec<CounterName>,
    pub(super) strings: Strings,
    #[serde(default)]
    pub(super) kernel_symbols: Vec<KernelSymbol>,
    #[serde(default)]
    pub(super) callback_records: CallbackRecords,
    pub(super) buffer_records: BufferRecords,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Metadata {
    pub(super) node: Node,
    pub(super) pid: u32,
    pub(super) init_time: u64,
    pub(super) fini_time: u64,
    pub(super) command: Vec<Text>,
    pub(super) rocspec: Option<Info>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) hostname: String,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Handle {
    pub(super) handle: u64,
}

#[derive(Deserialize)]
pub(super) struct CounterName {
    pub(super) id: Handle,
    pub(super) name: String,
}

#[derive(Deserialize)]
pub(super) struct Strings {
    pub(super) buffer_records: Vec<KindNames>,
    #[serde(default)]
    pub(super) marker_api: Vec<Message>,
}

#[derive(Deserialize)]
pub(super) struct KindNames {
    pub(super) kind: String,
    pub(super) operations: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Message {
    pub(super) key: u64,
    pub(super) value: Text,
}

#[derive(Deserialize)]
pub(super) struct KernelSymbol {
    pub(super) kernel_id: u64,
    pub(super) kernel_name: String,
    #[serde(default)]
    pub(super) formatted_kernel_name: String,
    pub(super) arch_vgpr_count: Option<u32>,
    pub(super) accum_vgpr_count: Option<u32>,
    pub(super) sgpr_count: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct CallbackRecords {
    pub(super) counter_collection: Vec<Counted>,
}

#[derive(Deserialize)]
pub(super) struct Counted {
    pub(super) dispatch_data: CountedDispatch,
    pub(super) records: Vec<CounterValue>,
    #[serde(default)]
    pub(super) thread_id: u32,
    pub(super) stream_id: Option<Handle>,
    #[serde(default)]
    pub(super) rocspec: Extra,
}

#[derive(Deserialize)]
pub(super) struct CountedDispatch {
    pub(super) correlation_id: Correlation,
    pub(super) start_timestamp: Option<u64>,
    pub(super) end_timestamp: Option<u64>,
    pub(super) dispatch_info: DispatchInfo,
}

#[derive(Deserialize)]
pub(super) struct CounterValue {
    pub(super) counter_id: Handle,
    pub(super) value: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct BufferRecords {
    pub(super) marker_api: Vec<Call>,
    pub(super) hip_api: Vec<Call>,
    pub(super) hsa_api: Vec<Call>,
    pub(super) ompt: Vec<Call<Vec<Argument>>>,
    pub(super) kernel_dispatch: Vec<Work>,
    pub(super) memory_copy: Vec<Work>,
    pub(super) memory_allocation: Vec<Work>,
    pub(super) scratch_memory: Vec<Work>,
    pub(super) rccl_api: Vec<IgnoredAny>,
    pub(super) rocdecode_api: Vec<IgnoredAny>,
    pub(super) rocjpeg_api: Vec<IgnoredAny>,
}

impl BufferRecords {
    /// How many records there are of each API that has no rows.
    pub(super) fn others(&self) -> BTreeMap<&'static str, usize> {
        BTreeMap::from([
            ("RCCL_API", self.rccl_api.len()),
            ("ROCDECODE_API", self.rocdecode_api.len()),
            ("ROCJPEG_API", self.rocjpeg_api.len()),
        ])
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Correlation {
    pub(super) internal: u64,
}

#[derive(Deserialize)]
pub(super) struct Argument {
    #[serde(rename = "type")]
    pub(super) c_type: String,
    pub(super) name: String,
    pub(super) value: Text,
}

/// A marker or a call.
#[derive(Deserialize)]
pub(super) struct Call<Arguments = IgnoredAny> {
    #[serde(default)]
    pub(super) args: Arguments,
    pub(super) kind: u32,
    pub(super) operation: u32,
    pub(super) thread_id: u32,
    pub(super) correlation_id: Correlation,
    pub(super) start_timestamp: u64,
    pub(super) end_timestamp: u64,
    #[serde(default)]
    pub(super) rocspec: Extra,
}

/// A kernel, a copy or an allocation.
#[derive(Deserialize)]
pub(super) struct Work {
    pub(super) kind: u32,
    pub(super) operation: u32,
    #[serde(default)]
    pub(super) thread_id: u32,
    pub(super) correlation_id: Correlation,
    pub(super) start_timestamp: u64,
    pub(super) end_timestamp: u64,
    pub(super) stream_id: Option<Handle>,
    pub(super) queue_id: Option<Handle>,
    pub(super) dispatch_info: Option<DispatchInfo>,
    #[serde(alias = "dst_agent_id")]
    pub(super) agent_id: Option<Handle>,
    pub(super) src_agent_id: Option<Handle>,
    #[serde(alias = "allocation_size")]
    pub(super) bytes: Option<u64>,
    #[serde(default)]
    pub(super) address: Value,
    #[serde(default)]
    pub(super) rocspec: Extra,
}

#[derive(Deserialize)]
pub(super) struct DispatchInfo {
    pub(super) agent_id: Handle,
    pub(super) queue_id: Handle,
    pub(super) kernel_id: u64,
    pub(super) dispatch_id: u64,
    pub(super) private_segment_size: u32,
    pub(super) group_segment_size: u32,
    pub(super) workgroup_size: Extent,
    pub(super) grid_size: Extent,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Extent {
    x: u32,
    y: u32,
    z: u32,
}

impl From<Extent> for [u32; 3] {
    fn from(Extent { x, y, z }: Extent) -> Self {
        [x, y, z]
    }
}

/// A program's own text, which `rocprofv3` writes as it is, even where it is not UTF-8.
pub(super) struct Text(pub(super) String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lossy;
        impl Visitor<'_> for Lossy {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned()))
            }
        }
        deserializer.deserialize_bytes(Lossy)
    }
}
