//! The sdk's callbacks: which dispatches are counted, and what is recorded of them.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::{Mutex, Once, OnceLock};

use rocprofiler_sys::{
    Abi, ConfigId, ContextId, CounterRecord, Dispatch, KERNEL_SYMBOL, KernelSymbol, PAUSE,
    PHASE_ENTER, RESUME, Sdk, TracingKind, TracingRecord, UserData,
};
use rocspec_hooks::lock;
use rocspec_record::{self as record, Counter, Kernel, Launch, Record, boottime};

use crate::queries::{self, Device, check};
use crate::{COLLECTOR, journal, pause};

pub(crate) struct Collector {
    sdk: Sdk,
    names: &'static [String],
    devices: OnceLock<Vec<Device>>,
    /// By process and node; `None` where the counters cannot be had. A forked child has its own
    /// entries, since it has its own log to explain itself in.
    configs: Mutex<BTreeMap<(u32, u32), Option<ConfigId>>>,
}

impl Collector {
    pub(crate) fn new(sdk: Sdk, names: &'static [String]) -> Self {
        Self { sdk, names, devices: OnceLock::new(), configs: Mutex::default() }
    }

    /// Subscribes to kernels' names, to ROCTx's pause and to dispatches.
    pub(crate) fn start(&self) -> Result<(), String> {
        if self.names.is_empty() {
            return Err("no counter was named".into());
        }
        let sdk = &self.sdk;
        let devices = queries::devices(sdk)?;
        self.devices.get_or_init(|| devices);
        self.record_devices();

        let (mut context, none) = (ContextId(0), null_mut());
        // SAFETY: the sdk is initialising this tool, which is when it takes these calls. Each
        // callback has the type of the sdk's family, and needs no data.
        unsafe {
            check(sdk, (sdk.create_context)(&mut context), "make a context")?;
            for kind in [TracingKind::CODE_OBJECT, TracingKind::MARKER_CONTROL] {
                let (old, new) = (
                    sdk.configure_callback_tracing_service_v0,
                    sdk.configure_callback_tracing_service_v1,
                );
                let status = match sdk.abi {
                    Abi::V0 => old(context, kind, null(), 0, on_trace, none),
                    Abi::V1 => new(context, kind, null(), 0, on_trace, none),
                };
                check(sdk, status, "report kernels' names and pauses")?;
            }
            let count = sdk.configure_callback_dispatch_counting_service;
            check(sdk, count(context, on_dispatch, none, on_values, none), "count dispatches")?;
            check(sdk, (sdk.start_context)(context), "start counting")
        }
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        self.devices.get().into_iter().flatten()
    }

    fn record_devices(&self) {
        self.devices().for_each(|device| journal::write(&device.record()));
    }

    /// Made at the first dispatch, so that a GPU which the workload never uses need not have the
    /// counters.
    fn config(&self, device: &Device) -> Option<ConfigId> {
        *lock(&self.configs).entry((std::process::id(), device.node)).or_insert_with(|| {
            self.record_devices();
            let config = queries::config(&self.sdk, device, self.names);
            config.inspect_err(|reason| journal::note(reason)).ok()
        })
    }

    fn begin(&self, dispatch: &Dispatch) -> Option<ConfigId> {
        let is_whole = dispatch.size >= size_of::<Dispatch>() as u64;
        let Some(device) = self.devices().find(|device| is_whole && device.id == dispatch.agent_id)
        else {
            static NOTED: Once = Once::new();
            NOTED.call_once(|| {
                journal::note(
                    "rocprofiler-sdk reports dispatches in a form that rocspec does not know",
                )
            });
            return None;
        };
        let config = self.config(device)?;
        let correlation = dispatch.correlation_id;
        journal::write(&Record::Kernel(Kernel {
            launch: Launch { time: boottime(), thread: journal::thread(), correlation },
            work: dispatch.dispatch_id,
            symbol: dispatch.kernel_id,
            agent: device.node,
            queue: dispatch.queue_id,
            stream: 0,
            dispatch: dispatch.dispatch_id,
            grid: dispatch.grid_size,
            workgroup: dispatch.workgroup_size,
            lds: dispatch.group_segment_size,
            scratch: dispatch.private_segment_size,
        }));
        Some(config)
    }

    fn end(&self, dispatch: &Dispatch, parts: &[CounterRecord]) -> Result<(), String> {
        let Dispatch { dispatch_id: work, start_timestamp: start, end_timestamp: end, .. } =
            *dispatch;
        let sums = queries::sums(&self.sdk, parts.iter().map(|it| (it.id, it.counter_value)))?;
        for (name, sum) in &sums {
            let (name, value_bits) = (name.as_bytes(), sum.to_bits());
            journal::write(&Record::Counter(Counter { work, start, end, name, value_bits }));
        }
        journal::write(&Record::Done { work, start, end });
        match self.names.iter().find(|name| sums.iter().all(|(given, _)| given != *name)) {
            Some(name) => Err(format!("rocprofiler-sdk gave no value of `{name}` for a dispatch")),
            None => Ok(()),
        }
    }
}

unsafe extern "C" fn on_trace<const WORDS: usize>(
    event: TracingRecord<WORDS>,
    _: *mut UserData,
    _: *mut c_void,
) {
    match (event.kind, event.operation, event.phase) {
        (TracingKind::MARKER_CONTROL, PAUSE, PHASE_ENTER) => pause::set(true),
        (TracingKind::MARKER_CONTROL, RESUME, PHASE_ENTER) => pause::set(false),
        (TracingKind::CODE_OBJECT, KERNEL_SYMBOL, PHASE_ENTER) => {
            // SAFETY: this operation's payload is a kernel symbol.
            let Some(symbol) = (unsafe { event.payload.cast::<KernelSymbol>().as_ref() }) else {
                return;
            };
            // SAFETY: the name is null or a C string of the sdk's.
            let name = unsafe { queries::text(symbol.kernel_name) };
            journal::write(&Record::KernelSymbol(record::KernelSymbol {
                id: symbol.kernel_id,
                name: name.as_bytes(),
                vgprs: symbol.arch_vgpr_count,
                accum_vgprs: symbol.accum_vgpr_count,
                sgprs: symbol.sgpr_count,
            }));
        }
        _ => {}
    }
}

unsafe extern "C" fn on_dispatch(
    dispatch: Dispatch,
    chosen: *mut ConfigId,
    _: *mut UserData,
    _: *mut c_void,
) {
    let collector = COLLECTOR.get().filter(|_| !pause::is_paused());
    if let Some(config) = collector.and_then(|collector| collector.begin(&dispatch)) {
        // SAFETY: the sdk passes a place for the answer. Left alone, it counts nothing.
        unsafe { chosen.write(config) };
    }
}

unsafe extern "C" fn on_values(
    dispatch: Dispatch,
    parts: *mut CounterRecord,
    count: usize,
    _: UserData,
    _: *mut c_void,
) {
    // SAFETY: the sdk passes `count` records.
    let parts = unsafe { queries::list(parts, count) };
    if let Some(Err(reason)) = COLLECTOR.get().map(|collector| collector.end(&dispatch, parts)) {
        journal::note(&reason);
    }
}
