//! The CPUs and GPUs that the runtime sees, and whose memory an address is.

use std::ffi::c_void;
use std::ptr::null_mut;

use hsa_sys::{Agent, PointerInfo, Pool, Status, info};
use rocspec_record::{AgentKind, ArgumentsBuf, Record, Value};

use super::runtime::Runtime;
use crate::recorder;

/// The columns of rocprofv3's table of agents that the runtime answers as they are.
const GPU_PROPERTIES: [(&str, info::Attribute<u32>); 16] = [
    ("wave_front_size", info::AGENT_WAVEFRONT),
    ("workgroup_max_size", info::AGENT_WORKGROUP_MAX),
    ("device_id", info::AGENT_CHIP),
    ("max_engine_clk_fcompute", info::AGENT_CLOCK_MHZ),
    ("max_waves_per_cu", info::AGENT_WAVES_PER_CU),
    ("simd_per_cu", info::AGENT_SIMDS_PER_CU),
    ("num_shader_banks", info::AGENT_SHADER_ENGINES),
    ("simd_arrays_per_engine", info::AGENT_ARRAYS_PER_ENGINE),
    ("location_id", info::AGENT_PCI_LOCATION),
    ("domain", info::AGENT_PCI_DOMAIN),
    ("family_id", info::AGENT_FAMILY),
    ("fw_version", info::AGENT_FIRMWARE),
    ("sdma_fw_version", info::AGENT_SDMA_FIRMWARE),
    ("num_sdma_engines", info::AGENT_SDMA_ENGINES),
    ("num_xcc", info::AGENT_XCCS),
    ("gpu_id", info::AGENT_DRIVER_ID),
];

/// One CPU or GPU.
pub struct Device {
    handle: Agent,
    /// Its node in the driver's topology.
    pub node: u32,
    pub is_gpu: bool,
    /// For a GPU its architecture.
    pub name: String,
    pools: Vec<Pool>,
}

/// Every agent, in the runtime's order.
pub struct Agents(Vec<Device>);

impl Agents {
    /// Asks the runtime.
    pub fn list(runtime: &Runtime) -> Self {
        unsafe extern "C" fn visit<T>(item: T, found: *mut c_void) -> Status {
            // SAFETY: `found` is one of the vectors below, which outlives its iteration.
            unsafe { (*found.cast::<Vec<T>>()).push(item) };
            Status::SUCCESS
        }
        let pools = |agent| {
            let mut found = Vec::<Pool>::new();
            // SAFETY: `visit` expects this vector.
            unsafe { (runtime.iterate_pools)(agent, visit, (&raw mut found).cast()) };
            found
        };
        let mut found = Vec::<Agent>::new();
        // SAFETY: `visit` expects this vector.
        unsafe { (runtime.iterate_agents)(visit, (&raw mut found).cast()) };
        let describe = |handle| Device {
            handle,
            node: runtime.agent_info(handle, info::AGENT_NODE),
            is_gpu: runtime.agent_info(handle, info::AGENT_DEVICE) == info::DEVICE_GPU,
            name: text(runtime.agent_info(handle, info::AGENT_NAME)),
            pools: pools(handle),
        };
        Self(found.into_iter().map(describe).collect())
    }

    /// Writes each to the log.
    pub fn record(&self, runtime: &Runtime) {
        for device in &self.0 {
            let number = |attribute| runtime.agent_info::<u32>(device.handle, attribute);
            let units = u64::from(number(info::AGENT_COMPUTE_UNITS));
            let mut properties = ArgumentsBuf::default();
            let mut add = |name, value| _ = properties.push(name, Value::Unsigned(value));
            add("cu_count", units);
            if device.is_gpu {
                add("simd_count", units * u64::from(number(info::AGENT_SIMDS_PER_CU)));
                let waves = number(info::AGENT_WAVES_PER_CU);
                let per_simd = waves.checked_div(number(info::AGENT_SIMDS_PER_CU));
                add("max_waves_per_simd", per_simd.unwrap_or(0).into());
                for (name, attribute) in GPU_PROPERTIES {
                    add(name, number(attribute).into());
                }
            } else {
                add("cpu_cores_count", units);
                add("max_engine_clk_ccompute", number(info::AGENT_CLOCK_MHZ).into());
            }
            recorder::write(&Record::Agent(rocspec_record::Agent {
                node: device.node,
                handle: device.handle.0,
                kind: match number(info::AGENT_DEVICE) {
                    info::DEVICE_CPU => AgentKind::Cpu,
                    info::DEVICE_GPU => AgentKind::Gpu,
                    _ => AgentKind::Other,
                },
                name: device.name.as_bytes(),
                product: text(runtime.agent_info(device.handle, info::AGENT_PRODUCT)).as_bytes(),
                properties: properties.as_arguments(),
            }));
        }
    }

    /// The agent with this handle.
    pub fn get(&self, handle: Agent) -> Option<&Device> {
        self.0.iter().find(|device| device.handle == handle)
    }

    /// The agent that owns a pool.
    pub fn with_pool(&self, pool: Pool) -> Option<&Device> {
        self.0.iter().find(|device| device.pools.contains(&pool))
    }

    /// The agent in whose memory `address` lies. The agent that a copy `names` cannot be trusted to
    /// be that one: OpenMP names the GPU at both ends.
    pub fn owner(
        &self,
        runtime: &Runtime,
        address: *const c_void,
        names: Agent,
    ) -> Option<&Device> {
        let mut info = PointerInfo { size: size_of::<PointerInfo>() as u32, ..Default::default() };
        // SAFETY: the address is only looked up, and `info` states its own size.
        let status = unsafe {
            (runtime.get_pointer_info)(address, &mut info, null_mut(), null_mut(), null_mut())
        };
        let named = self.get(names);
        match info.kind {
            _ if !status.is_ok() => named,
            PointerInfo::LOCKED => self.host(named),
            // Managed memory and what was mapped by hand, where only the caller knows.
            PointerInfo::UNKNOWN => named,
            _ => self.get(info.owner).or(named),
        }
    }

    fn host<'a>(&'a self, preferred: Option<&'a Device>) -> Option<&'a Device> {
        preferred.into_iter().chain(&self.0).find(|device| !device.is_gpu)
    }

    /// A CPU.
    pub fn any_host(&self) -> Agent {
        self.host(None).map_or(Agent(0), |device| device.handle)
    }
}

fn text(name: info::Name) -> String {
    String::from_utf8_lossy(name.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
