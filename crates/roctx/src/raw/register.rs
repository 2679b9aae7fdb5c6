//! Shows the calls to tools that are built on AMD's rocprofiler-sdk.
//!
//! Such a tool does not replace symbols. A ROCTx library hands three tables of functions to
//! rocprofiler-register and calls through them, and the tool overwrites their entries, at once or
//! when it attaches.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::object::{Object, Symbols};
use super::{Client, Functions};

const LIBRARY: &CStr = c"librocprofiler-register.so.0";
/// Each makes that library load a tool, as does a symbol `rocprofiler_configure`.
const TOOL_VARIABLES: [&str; 3] =
    ["ROCP_TOOL_LIBRARIES", "ROCPROFILER_REGISTER_LIBRARY", "ROCPROFILER_REGISTER_FORCE_LOAD"];
/// 1.0.0, the release of AMD's library whose tables these are.
const VERSION: u32 = 10_000;

type Register = unsafe extern "C" fn(
    name: *const c_char,
    version_function: extern "C" fn() -> u32,
    version: u32,
    tables: *mut *const c_void,
    table_count: u64,
    id: &mut u64,
) -> c_int;

#[repr(C)]
struct Table<const N: usize> {
    bytes: u64,
    entries: [AtomicPtr<()>; N],
}

/// What the calls do before a tool wraps them.
static UNTRACED: Client = Client::new();

/// Defines each table, with its entries in AMD's order, and the functions that call through them.
macro_rules! tables {
    ($($table:ident[$count:literal] {$(
        $index:literal $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? = $body:expr;
    )*})*) => {$(
        #[allow(unused_unsafe, reason = "only some of the calls take pointers")]
        static $table: Table<$count> = Table {
            bytes: size_of::<Table<$count>>() as u64,
            entries: [$({
                extern "C" fn untraced($($argument: $type),*) $(-> $result)? {
                    // SAFETY: without a provider, no pointer is read.
                    unsafe { $body }
                }
                AtomicPtr::new(untraced as *mut ())
            }),*],
        };
        $(extern "C" fn $name($($argument: $type),*) $(-> $result)? {
            type Entry = extern "C" fn($($type),*) $(-> $result)?;
            let entry = $table.entries[$index].load(Ordering::Acquire);
            // SAFETY: a tool replaces an entry only by a function of the same type.
            let entry = unsafe { mem::transmute::<*mut (), Entry>(entry) };
            entry($($argument),*)
        })*
    )*};
}

tables! {
    CORE[6] {
        0 mark(text: *const c_char) = UNTRACED.mark(text);
        1 push(text: *const c_char) -> c_int = UNTRACED.push(text);
        2 pop() -> c_int = UNTRACED.pop();
        3 start(text: *const c_char) -> u64 = UNTRACED.start(text);
        4 stop(id: u64) = UNTRACED.stop(id);
        5 thread_id(id: &mut u64) -> c_int = { *id = UNTRACED.thread_id(); 0 };
    }
    CONTROL[2] {
        0 pause(thread: u64) -> c_int = UNTRACED.pause(thread);
        1 resume(thread: u64) -> c_int = UNTRACED.resume(thread);
    }
    NAME[4] {
        0 name_thread(name: *const c_char) -> c_int = UNTRACED.name_thread(name);
        1 name_hsa_agent(name: *const c_char, agent: *const c_void) -> c_int =
            UNTRACED.name_hsa_agent(name, agent);
        2 name_hip_device(name: *const c_char, device: c_int) -> c_int =
            UNTRACED.name_hip_device(name, device);
        3 name_hip_stream(name: *const c_char, stream: *const c_void) -> c_int =
            UNTRACED.name_hip_stream(name, stream);
    }
}

/// Hands the tables over, if the library is in the process or a tool is asked for.
pub(super) fn functions(global: &Symbols) -> Option<Functions> {
    extern "C" fn version() -> u32 {
        VERSION
    }

    let wants_tool = !global.get(c"rocprofiler_configure").is_null()
        || TOOL_VARIABLES.iter().any(|name| std::env::var_os(name).is_some());
    let flags = if wants_tool { libc::RTLD_GLOBAL } else { libc::RTLD_NOLOAD };
    let register =
        Symbols::open(Some(LIBRARY), flags)?.get(c"rocprofiler_register_library_api_table");
    // SAFETY: this is the function's type, and null is `None`.
    let register = unsafe { mem::transmute::<*mut c_void, Option<Register>>(register) }?;

    UNTRACED.functions.get_or_init(|| Functions::NONE);
    Object::pin_this_one();
    let mut tables =
        [(&raw const CORE).cast(), (&raw const CONTROL).cast(), (&raw const NAME).cast()];
    // SAFETY: the tables have AMD's layout, and last as long as the process. They work whatever
    // the answer is, and a tool may come later.
    unsafe { register(c"roctx".as_ptr(), version, VERSION, tables.as_mut_ptr(), 3, &mut 0) };
    Some(Functions {
        mark: Some(mark),
        push: Some(push),
        pop: Some(pop),
        start: Some(start),
        stop: Some(stop),
        pause: Some(pause),
        resume: Some(resume),
        thread_id: Some(thread_id),
        name_thread: Some(name_thread),
        name_hsa_agent: Some(name_hsa_agent),
        name_hip_device: Some(name_hip_device),
        name_hip_stream: Some(name_hip_stream),
    })
}
