//! The C API as it is, forwarded to the profiler. The C libraries, the Python module and the safe
//! API are thin layers on this.

mod object;
mod register;

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::mem;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

pub use self::object::Object;
use self::object::Symbols;

/// The thread id that stands for every thread.
pub const ALL_THREADS: u64 = 0;

/// For code that uses ROCTx. It calls any library in the process's global scope, such as the one
/// that rocprofv3 preloads.
pub type Client = Forwarder<false>;

/// For a library that exports the C API. It calls only rocspec's preloaded tool, or another
/// `librocprofiler-sdk-roctx` that comes first: any other provider may be itself, or call it back.
pub type CLibrary = Forwarder<true>;

/// The provider's functions. The older ROCTx library has only the first five.
#[derive(Debug)]
struct Functions {
    mark: Option<unsafe extern "C" fn(*const c_char)>,
    push: Option<unsafe extern "C" fn(*const c_char) -> c_int>,
    pop: Option<extern "C" fn() -> c_int>,
    start: Option<unsafe extern "C" fn(*const c_char) -> u64>,
    stop: Option<extern "C" fn(u64)>,
    pause: Option<extern "C" fn(u64) -> c_int>,
    resume: Option<extern "C" fn(u64) -> c_int>,
    thread_id: Option<extern "C" fn(&mut u64) -> c_int>,
    name_thread: Option<unsafe extern "C" fn(*const c_char) -> c_int>,
    name_hsa_agent: Option<unsafe extern "C" fn(*const c_char, *const c_void) -> c_int>,
    name_hip_device: Option<unsafe extern "C" fn(*const c_char, c_int) -> c_int>,
    name_hip_stream: Option<unsafe extern "C" fn(*const c_char, *const c_void) -> c_int>,
}

impl Functions {
    // SAFETY: a function pointer of zeroes is `None`.
    const NONE: Self = unsafe { mem::zeroed() };

    fn find(is_c_library: bool) -> Option<Self> {
        let global = Symbols::open(None, 0)?;
        let provider = Object::holding(global.get(c"roctxRangePushA"));
        let may_call = |provider: Object| {
            !is_c_library
                || !global.get(c"ROCSPEC_TOOL_LOG_FORMAT").is_null()
                || provider.is_named("librocprofiler-sdk-roctx") && !provider.is_this_one()
        };
        if provider.is_some_and(may_call) {
            Some(Self::of(&global))
        } else {
            register::functions(&global)
        }
    }

    fn of(scope: &Symbols) -> Self {
        let symbol = |name| scope.get(name);
        #[expect(clippy::missing_transmute_annotations, reason = "the fields give the types")]
        // SAFETY: each field has the signature that the C API gives its symbol, and null is `None`.
        unsafe {
            Self {
                mark: mem::transmute(symbol(c"roctxMarkA")),
                push: mem::transmute(symbol(c"roctxRangePushA")),
                pop: mem::transmute(symbol(c"roctxRangePop")),
                start: mem::transmute(symbol(c"roctxRangeStartA")),
                stop: mem::transmute(symbol(c"roctxRangeStop")),
                pause: mem::transmute(symbol(c"roctxProfilerPause")),
                resume: mem::transmute(symbol(c"roctxProfilerResume")),
                thread_id: mem::transmute(symbol(c"roctxGetThreadId")),
                name_thread: mem::transmute(symbol(c"roctxNameOsThread")),
                name_hsa_agent: mem::transmute(symbol(c"roctxNameHsaAgent")),
                name_hip_device: mem::transmute(symbol(c"roctxNameHipDevice")),
                name_hip_stream: mem::transmute(symbol(c"roctxNameHipStream")),
            }
        }
    }
}

static NEXT_UNTRACED_RANGE: AtomicU64 = AtomicU64::new(1);

thread_local! {
    static IS_LOOKING: Cell<bool> = const { Cell::new(false) };
    static CLIENT_DEPTH: Cell<c_int> = const { Cell::new(0) };
}

crate::static_tls!(fn c_library_depth() -> *mut Cell<c_int>);

/// Forwards each call to a provider, looked for on first use, or else to the tools of
/// rocprofiler-sdk. Without either, it counts levels and ids itself, and
/// the calls that return a status return 0.
#[derive(Debug, Default)]
pub struct Forwarder<const IS_C_LIBRARY: bool> {
    functions: OnceLock<Functions>,
    /// The search found nothing. It spares an untraced push or pop all other tests, and a frame.
    is_alone: AtomicBool,
}

impl<const IS_C_LIBRARY: bool> Forwarder<IS_C_LIBRARY> {
    /// A forwarder that has not looked yet.
    pub const fn new() -> Self {
        Self { functions: OnceLock::new(), is_alone: AtomicBool::new(false) }
    }

    #[inline]
    fn functions(&self) -> &Functions {
        self.functions.get().unwrap_or_else(|| self.look())
    }

    #[cold]
    #[inline(never)]
    fn look(&self) -> &Functions {
        // A tool that is loaded by the search may itself make a call.
        if IS_LOOKING.replace(true) {
            return self.functions.get().unwrap_or(&Functions::NONE);
        }
        let found = self.functions.get_or_init(|| {
            let found = Functions::find(IS_C_LIBRARY);
            self.is_alone.store(found.is_none(), Ordering::Relaxed);
            found.unwrap_or(Functions::NONE)
        });
        IS_LOOKING.set(false);
        found
    }

    #[inline]
    fn with_untraced_depth(change: impl FnOnce(&Cell<c_int>) -> c_int) -> c_int {
        if IS_C_LIBRARY {
            // SAFETY: the cell is this thread's, and zero is a valid value.
            change(unsafe { &*c_library_depth() })
        } else {
            CLIENT_DEPTH.with(change)
        }
    }

    /// Whether the calls go anywhere. If not, their strings are never read.
    #[inline]
    pub fn has_provider(&self) -> bool {
        self.functions().push.is_some()
    }

    /// `roctxMarkA`.
    ///
    /// # Safety
    /// `text` must be null or a C string.
    #[inline]
    pub unsafe fn mark(&self, text: *const c_char) {
        if let Some(mark) = self.functions().mark {
            // SAFETY: the caller vouches for `text`.
            unsafe { mark(text) }
        }
    }

    /// `roctxRangePushA`.
    ///
    /// # Safety
    /// `text` must be null or a C string.
    #[inline]
    pub unsafe fn push(&self, text: *const c_char) -> c_int {
        if self.is_alone.load(Ordering::Relaxed) {
            return Self::push_untraced();
        }
        // SAFETY: the caller vouches for `text`.
        unsafe { self.forward_push(text) }
    }

    /// # Safety
    /// `text` must be null or a C string.
    #[cold]
    #[inline(never)]
    unsafe fn forward_push(&self, text: *const c_char) -> c_int {
        // SAFETY: the caller vouches for `text`.
        self.functions().push.map_or_else(Self::push_untraced, |push| unsafe { push(text) })
    }

    #[inline]
    fn push_untraced() -> c_int {
        Self::with_untraced_depth(|depth| depth.replace(depth.get().wrapping_add(1)))
    }

    /// `roctxRangePop`.
    #[inline]
    pub fn pop(&self) -> c_int {
        if self.is_alone.load(Ordering::Relaxed) {
            Self::pop_untraced()
        } else {
            self.forward_pop()
        }
    }

    #[cold]
    #[inline(never)]
    fn forward_pop(&self) -> c_int {
        self.functions().pop.map_or_else(Self::pop_untraced, |pop| pop())
    }

    #[inline]
    fn pop_untraced() -> c_int {
        Self::with_untraced_depth(|depth| {
            let level = depth.get().wrapping_sub(1);
            depth.set(level.max(0));
            level
        })
    }

    /// `roctxRangeStartA`.
    ///
    /// # Safety
    /// `text` must be null or a C string.
    #[inline]
    pub unsafe fn start(&self, text: *const c_char) -> u64 {
        match self.functions().start {
            // SAFETY: the caller vouches for `text`.
            Some(start) => unsafe { start(text) },
            None => NEXT_UNTRACED_RANGE.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// `roctxRangeStop`.
    #[inline]
    pub fn stop(&self, id: u64) {
        if let Some(stop) = self.functions().stop {
            stop(id);
        }
    }

    /// `roctxProfilerPause`.
    pub fn pause(&self, thread: u64) -> c_int {
        self.functions().pause.map_or(0, |pause| pause(thread))
    }

    /// `roctxProfilerResume`.
    pub fn resume(&self, thread: u64) -> c_int {
        self.functions().resume.map_or(0, |resume| resume(thread))
    }

    /// The result of `roctxGetThreadId`.
    pub fn thread_id(&self) -> u64 {
        // SAFETY: the call takes no arguments and cannot fail.
        let mut id = unsafe { libc::syscall(libc::SYS_gettid) } as u64;
        if let Some(thread_id) = self.functions().thread_id {
            thread_id(&mut id);
        }
        id
    }

    /// `roctxNameOsThread`.
    ///
    /// # Safety
    /// `name` must be null or a C string.
    pub unsafe fn name_thread(&self, name: *const c_char) -> c_int {
        // SAFETY: the caller vouches for `name`.
        self.functions().name_thread.map_or(0, |call| unsafe { call(name) })
    }

    /// `roctxNameHsaAgent`.
    ///
    /// # Safety
    /// `name` must be null or a C string, and `agent` null or the address of an `hsa_agent_t`.
    pub unsafe fn name_hsa_agent(&self, name: *const c_char, agent: *const c_void) -> c_int {
        // SAFETY: the caller vouches for both.
        self.functions().name_hsa_agent.map_or(0, |call| unsafe { call(name, agent) })
    }

    /// `roctxNameHipDevice`.
    ///
    /// # Safety
    /// `name` must be null or a C string.
    pub unsafe fn name_hip_device(&self, name: *const c_char, device: c_int) -> c_int {
        // SAFETY: the caller vouches for `name`.
        self.functions().name_hip_device.map_or(0, |call| unsafe { call(name, device) })
    }

    /// `roctxNameHipStream`.
    ///
    /// # Safety
    /// `name` must be null or a C string.
    pub unsafe fn name_hip_stream(&self, name: *const c_char, stream: *const c_void) -> c_int {
        // SAFETY: the caller vouches for `name`, and the stream serves only as an id.
        self.functions().name_hip_stream.map_or(0, |call| unsafe { call(name, stream) })
    }
}
