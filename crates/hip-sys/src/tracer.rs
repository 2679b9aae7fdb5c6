//! The hook through which HIP reports its API calls. It is exported, but has no public header.

use std::ffi::{CStr, c_char, c_int, c_void};

/// The name of the [`Register`] function.
pub const REGISTER: &CStr = c"hipRegisterTracerCallback";
/// The name of the [`ApiName`] function.
pub const API_NAME: &CStr = c"hipApiName";

/// Installs the process's one [`Callback`], in place of any earlier one.
pub type Register = unsafe extern "C" fn(Callback);
/// Names an operation. The numbers differ from one version of HIP to the next.
pub type ApiName = unsafe extern "C" fn(operation: u32) -> *const c_char;
/// Called as something begins. In [`API_DOMAIN`], `data` is an uninitialised [`CallData`]; in other
/// domains it need not be a pointer at all.
pub type Callback = unsafe extern "C" fn(domain: u32, operation: u32, data: *mut c_void) -> c_int;
/// Called on the way into or out of a traced call.
pub type Phase = unsafe extern "C" fn(operation: u32, data: *mut CallData);

/// The domain of API calls.
pub const API_DOMAIN: u32 = 3;
/// A callback's answer when it has filled in the [`CallData`].
pub const FOLLOW: c_int = 0;
/// A callback's answer when it has written nothing. This is safe with every version of HIP.
pub const IGNORE: c_int = -1;

/// The size of `hip_api_data_t` from HIP 6.2 to 7.1. No version promises it, and a library with
/// another size jumps to a wild address: prove it before answering [`FOLLOW`].
pub const API_DATA_BYTES: usize = 1520;

/// Where the first argument of every call lies in a [`CallData`].
pub const FIRST_ARGUMENT: usize = 16;

/// One call, on the stack of the thread that makes it.
#[repr(C)]
pub struct CallData {
    /// The tracer's number for the call.
    pub correlation_id: u64,
    /// The rest of `hip_api_data_t`. HIP stores the arguments here just before it calls `enter`.
    pub arguments: [u8; API_DATA_BYTES - size_of::<u64>()],
    /// The tracer's own.
    pub user: [u64; 2],
    /// Called before the function's body.
    pub enter: Option<Phase>,
    /// Called as the function returns.
    pub exit: Option<Phase>,
}
