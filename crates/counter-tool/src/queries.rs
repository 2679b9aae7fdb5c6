//! The sdk's answers as Rust values. An error is a sentence for the user.

use std::ffi::{CStr, c_char, c_void};

use rocprofiler_sys::{
    AGENT_GPU, Agent, AgentId, AgentVersion, ConfigId, CounterId, CounterInfo, CounterInfoVersion,
    Sdk, Status,
};
use rocspec_record::{AgentKind, ArgumentsBuf, Record, Value};

/// A CPU or a GPU.
pub(crate) struct Device {
    pub id: AgentId,
    pub node: u32,
    kind: AgentKind,
    name: String,
    product: String,
    properties: ArgumentsBuf,
}

impl Device {
    fn new(agent: &Agent) -> Self {
        let texts = [agent.name, agent.product_name, agent.vendor_name, agent.model_name];
        // SAFETY: each is null or a C string of the sdk's.
        let [name, product, vendor, model] = texts.map(|pointer| unsafe { text(pointer) });
        let mut properties = ArgumentsBuf::default();
        properties.push("vendor_name", Value::Text(vendor.as_bytes()));
        properties.push("model_name", Value::Text(model.as_bytes()));
        for (name, figure) in [
            ("cpu_cores_count", agent.cpu_cores_count),
            ("simd_count", agent.simd_count),
            ("max_waves_per_simd", agent.max_waves_per_simd),
            ("wave_front_size", agent.wave_front_size),
            ("num_xcc", agent.num_xcc),
            ("cu_count", agent.cu_count),
        ] {
            properties.push(name, Value::Unsigned(figure.into()));
        }
        let kind = if agent.kind == AGENT_GPU { AgentKind::Gpu } else { AgentKind::Cpu };
        let node = agent.logical_node_id.cast_unsigned();
        Self { id: agent.id, node, kind, name, product, properties }
    }

    pub(crate) fn record(&self) -> Record<'_> {
        Record::Agent(rocspec_record::Agent {
            node: self.node,
            handle: self.id.0,
            kind: self.kind,
            name: self.name.as_bytes(),
            product: self.product.as_bytes(),
            properties: self.properties.as_arguments(),
        })
    }
}

/// # Safety
/// `pointer` must be null or a C string.
pub(crate) unsafe fn text(pointer: *const c_char) -> String {
    // SAFETY: the caller vouches for it.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) });
    text.unwrap_or_default().to_string_lossy().into_owned()
}

/// # Safety
/// Unless it is null, `first` must point to `count` values that outlive the result.
pub(crate) unsafe fn list<'a, T>(first: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller vouches for it.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } }
}

/// `action` completes "rocprofiler-sdk cannot ...".
pub(crate) fn check(sdk: &Sdk, status: Status, action: &str) -> Result<(), String> {
    if status == Status::SUCCESS {
        return Ok(());
    }
    // SAFETY: the sdk answers with null or a static C string.
    let cause = unsafe { text((sdk.get_status_string)(status)) };
    Err(format!("rocprofiler-sdk cannot {action}: {cause} (status {})", status.0))
}

pub(crate) fn devices(sdk: &Sdk) -> Result<Vec<Device>, String> {
    unsafe extern "C" fn take(
        _: AgentVersion,
        agents: *mut *const c_void,
        count: usize,
        found: *mut c_void,
    ) -> Status {
        // SAFETY: `found` is the vector below, and the sdk has accepted the size of an `Agent`.
        unsafe {
            let agents = list(agents.cast::<&Agent>(), count);
            (*found.cast::<Vec<Device>>()).extend(agents.iter().copied().map(Device::new));
        }
        Status::SUCCESS
    }
    let mut found = Vec::<Device>::new();
    let (version, size) = (AgentVersion::DECLARED, size_of::<Agent>());
    // SAFETY: `take` expects this vector.
    let status =
        unsafe { (sdk.query_available_agents)(version, take, size, (&raw mut found).cast()) };
    check(sdk, status, "list the GPUs").map(|()| found)
}

fn counter_name(sdk: &Sdk, counter: CounterId) -> Result<String, String> {
    let (mut info, version) = (CounterInfo::default(), CounterInfoVersion::DECLARED);
    // SAFETY: `info` has the layout of `version`.
    let status = unsafe { (sdk.query_counter_info)(counter, version, (&raw mut info).cast()) };
    // SAFETY: the name is null or a C string of the sdk's.
    check(sdk, status, "name a counter").map(|()| unsafe { text(info.name) })
}

/// The sum of each counter over the parts of the chip, from pairs of a record's id and its value.
pub(crate) fn sums(
    sdk: &Sdk,
    parts: impl Iterator<Item = (u64, f64)>,
) -> Result<Vec<(String, f64)>, String> {
    let mut sums: Vec<(CounterId, f64)> = Vec::new();
    for (part, value) in parts {
        let mut counter = CounterId(0);
        // SAFETY: the sdk only writes `counter`.
        check(sdk, unsafe { (sdk.query_record_counter_id)(part, &mut counter) }, "read a value")?;
        match sums.iter_mut().find(|(known, _)| *known == counter) {
            Some((_, sum)) => *sum += value,
            None => sums.push((counter, value)),
        }
    }
    sums.into_iter().map(|(counter, sum)| Ok((counter_name(sdk, counter)?, sum))).collect()
}

fn counters(sdk: &Sdk, device: &Device) -> Result<Vec<(String, CounterId)>, String> {
    unsafe extern "C" fn take(
        _: AgentId,
        counters: *mut CounterId,
        count: usize,
        found: *mut c_void,
    ) -> Status {
        // SAFETY: `found` is the vector below, and the sdk passes `count` counters.
        unsafe { (*found.cast::<Vec<CounterId>>()).extend(list(counters, count)) };
        Status::SUCCESS
    }
    let mut found = Vec::<CounterId>::new();
    // SAFETY: `take` expects this vector.
    let status =
        unsafe { (sdk.iterate_agent_supported_counters)(device.id, take, (&raw mut found).cast()) };
    check(sdk, status, &format!("list the counters of {}", device.name))?;
    found.into_iter().map(|counter| Ok((counter_name(sdk, counter)?, counter))).collect()
}

/// Sets `device` up for all of `names`, or for none.
pub(crate) fn config(sdk: &Sdk, device: &Device, names: &[String]) -> Result<ConfigId, String> {
    let (offered, arch) = (counters(sdk, device)?, &device.name);
    let (mut chosen, mut unknown) = (Vec::new(), Vec::new());
    for name in names {
        let like = || offered.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        match offered.iter().find(|(known, _)| known == name).or_else(like) {
            Some((known, counter)) if known == name => chosen.push(*counter),
            Some((known, _)) => unknown.push(format!("`{name}` (did you mean `{known}`?)")),
            None => unknown.push(format!("`{name}`")),
        }
    }
    if !unknown.is_empty() {
        let unknown = unknown.join(", ");
        return Err(format!("{arch} has no counter {unknown}; `rocprofv3 -L` lists its counters"));
    }
    let mut config = ConfigId(0);
    // SAFETY: the list has this length, and the sdk only writes `config`.
    let status = unsafe {
        (sdk.create_counter_config)(device.id, chosen.as_mut_ptr(), chosen.len(), &mut config)
    };
    let names = names.join(", ");
    if status == Status::EXCEEDS_HW_LIMIT {
        return Err(format!("{arch} cannot count {names} in one pass; ask for fewer at a time"));
    }
    check(sdk, status, &format!("count {names} on {arch}")).map(|()| config)
}
