//! Follows HIP's API calls through its tracer hook.

mod arguments;
mod devices;
mod proof;
mod streams;

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};
use std::sync::OnceLock;

use hip_sys::parameters::{self, Parameter};
use hip_sys::tracer::{self, ApiName, CallData, Register};
use rocspec_record::{Arguments, Domain, Record, Severity};

pub use self::devices::gpu_of_device;
use self::streams::Role;
pub use self::streams::number as stream_number;
use super::loaded::{self, Library};
use super::{audit, completion, note_each, session};
use crate::recorder;

/// Well above the 430 or so that HIP has.
const MAX_OPERATIONS: usize = 2048;

struct Tracer {
    api_name: ApiName,
    /// Whether this library's calls are laid out as [`CallData`], so that we may write there.
    proved: bool,
    operations: Box<[OnceLock<Operation>]>,
}

/// What is known of one function of the API.
struct Operation {
    name: Box<[u8]>,
    domain: Domain,
    stream: Role,
    parameters: Vec<Parameter>,
    /// Whether it may tell its caller that a kernel has finished.
    shows_progress: bool,
}

static TRACER: OnceLock<Tracer> = OnceLock::new();

thread_local! {
    /// The handle of the stream of this thread's innermost HIP call, or 0.
    static STREAM: Cell<u64> = const { Cell::new(0) };
}

/// The number of the stream of the call that this thread is in, or 0.
pub fn current_stream() -> u64 {
    streams::number(STREAM.get())
}

/// Starts following HIP, if the process has loaded it. HIP starts the HSA runtime before it
/// reports its first call, so calling this from `OnLoad` misses none.
pub fn attach() {
    let Some(path) = loaded::find("libamdhip64") else { return };
    // SAFETY: these are the types of the hook.
    let hook = Library::open(&path).and_then(|library| unsafe {
        library.function::<Register>(tracer::REGISTER).zip(library.function(tracer::API_NAME))
    });
    let Some((register, api_name)) = hook else {
        let text =
            format!("{} has no tracer hook, so its calls and streams are unknown", path.display());
        note_each(&[Domain::Hip, Domain::HipCompiler], Severity::Missing, &text);
        return note_each(&[Domain::Kernel, Domain::Copy], Severity::Warning, &text);
    };
    TRACER.get_or_init(|| {
        let proved = proof::holds_for(&path);
        if !proved {
            let text = format!(
                "{} reports its calls in an unknown form: calls have no duration or arguments, and \
                 kernels and copies no stream",
                path.display()
            );
            let concerned = [Domain::Kernel, Domain::Copy, Domain::Hip, Domain::HipCompiler];
            note_each(&concerned, Severity::Warning, &text);
        }
        let operations = (0..MAX_OPERATIONS).map(|_| OnceLock::new()).collect();
        Tracer { api_name, proved, operations }
    });
    // SAFETY: `report` keeps to the hook's contract, and this library stays loaded.
    unsafe { register(report) };
}

fn operation(number: u32) -> Option<&'static Operation> {
    let tracer = TRACER.get()?;
    Some(tracer.operations.get(number as usize)?.get_or_init(|| {
        // SAFETY: HIP answers every number with a static C string.
        let name = unsafe { CStr::from_ptr((tracer.api_name)(number)) }.to_string_lossy();
        let known = hip_sys::api::function(&name);
        if name.contains("Launch") && name.ends_with("Kernel") {
            audit::LAUNCH.set();
        }
        Operation {
            name: name.as_bytes().into(),
            domain: if name.starts_with("__") { Domain::HipCompiler } else { Domain::Hip },
            stream: known.map_or(Role::None, Role::of),
            parameters: parameters::of(&name),
            shows_progress: known.is_none_or(|known| known.blocking) || name.ends_with("Query"),
        }
    }))
}

unsafe extern "C" fn report(domain: u32, number: u32, data: *mut c_void) -> c_int {
    if domain != tracer::API_DOMAIN || session::is_forked() {
        return tracer::IGNORE;
    }
    let Some((tracer, operation)) = TRACER.get().zip(operation(number)) else {
        return tracer::IGNORE;
    };
    let recording = recorder::is_recording(operation.domain);
    // What the compiler calls launches nothing, so it needs no id unless it is recorded.
    if !recording && operation.domain == Domain::HipCompiler {
        return tracer::IGNORE;
    }
    let (Operation { name, domain, .. }, arguments) = (operation, Arguments::default());
    let (domain, correlation) = (*domain, recorder::next_correlation());
    let outer = [recorder::replace_cause(correlation), STREAM.replace(0)];
    if !tracer.proved {
        if recording {
            recorder::write_unordered(&Record::Event { domain, name, correlation, arguments });
        }
        return tracer::IGNORE;
    }
    let data = data.cast::<CallData>();
    // SAFETY: this library was proved to pass a `CallData`.
    unsafe {
        (*data).correlation_id = correlation;
        (*data).user = outer;
        // HIP copies a call's arguments only for a tracer that wants to see its entry.
        (*data).enter = match (recording, operation.stream) {
            (true, _) => Some(enter::<true>),
            (false, Role::None) => None,
            (false, _) => Some(enter::<false>),
        };
        (*data).exit = Some(if recording { exit::<true> } else { exit::<false> });
    }
    tracer::FOLLOW
}

unsafe extern "C" fn enter<const RECORDED: bool>(number: u32, data: *mut CallData) {
    let Some(Operation { name, domain, stream, parameters, .. }) = operation(number) else {
        return;
    };
    // SAFETY: HIP has just stored this operation's arguments.
    STREAM.set(unsafe { stream.enter(data) });
    if RECORDED {
        // SAFETY: likewise, and `report` wrote the id.
        let (passed, correlation) =
            unsafe { (arguments::passed(parameters, data), (*data).correlation_id) };
        let (domain, arguments) = (*domain, passed.as_arguments());
        recorder::write_unordered(&Record::CallBegin { domain, name, correlation, arguments });
    }
}

unsafe extern "C" fn exit<const RECORDED: bool>(number: u32, data: *mut CallData) {
    // SAFETY: these are the fields that `report` wrote.
    let (correlation, [outer, stream_handle]) = unsafe { ((*data).correlation_id, (*data).user) };
    recorder::replace_cause(outer);
    STREAM.set(stream_handle);
    if let Some(operation) = operation(number) {
        if RECORDED {
            // SAFETY: the arguments are still those that HIP stored before `enter`.
            let written = unsafe { arguments::written(&operation.parameters, data) };
            let results = written.as_arguments();
            recorder::write_unordered(&Record::CallEnd { correlation, results });
        }
        // SAFETY: the arguments are still those that HIP stored before `enter`.
        unsafe { operation.stream.exit(data) };
        if operation.shows_progress {
            completion::collect();
        }
    }
}
