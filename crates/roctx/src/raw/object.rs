//! Asks the dynamic loader about symbols and the files that hold them.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ptr;

/// A loaded program or library.
#[derive(Debug, Clone, Copy)]
pub struct Object(libc::Dl_info);

impl Object {
    /// The one in which `address` lies.
    #[expect(clippy::not_unsafe_ptr_arg_deref, reason = "the address is only compared")]
    pub fn holding(address: *const c_void) -> Option<Self> {
        let mut info = MaybeUninit::uninit();
        // SAFETY: `dladdr` takes any address, and fills `info` when it finds it.
        unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| Self(info.assume_init())) }
    }

    fn this_one() -> Option<Self> {
        Self::holding(c"a constant of this very file".as_ptr().cast())
    }

    /// Whether it is the one into which the calling code was linked.
    pub fn is_this_one(self) -> bool {
        Self::this_one().is_some_and(|this| this.0.dli_fbase == self.0.dli_fbase)
    }

    /// Whether its file name starts with `prefix`.
    pub(super) fn is_named(self, prefix: &str) -> bool {
        // SAFETY: the loader's name for an object is a C string.
        let path = unsafe { CStr::from_ptr(self.0.dli_fname) }.to_bytes();
        path.rsplit(|&byte| byte == b'/').next().is_some_and(|n| n.starts_with(prefix.as_bytes()))
    }

    /// Keeps the calling code loaded for good.
    pub(super) fn pin_this_one() {
        if let Some(this) = Self::this_one() {
            // SAFETY: the loader's name for an object is a C string.
            let path = unsafe { CStr::from_ptr(this.0.dli_fname) };
            Symbols::open(Some(path), libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
}

/// The symbols of a library or of the global scope. A failed search takes back the loader's
/// message, which the program would take for its own.
pub(super) struct Symbols(*mut c_void);

impl Symbols {
    /// `dlopen`; no name gives the global scope.
    pub(super) fn open(name: Option<&CStr>, flags: i32) -> Option<Self> {
        // SAFETY: the name is null or a C string.
        unsafe {
            let handle =
                libc::dlopen(name.map_or(ptr::null(), CStr::as_ptr), libc::RTLD_LAZY | flags);
            libc::dlerror();
            (!handle.is_null()).then_some(Self(handle))
        }
    }

    /// The symbol's address, or null.
    pub(super) fn get(&self, name: &CStr) -> *mut c_void {
        // SAFETY: the handle is never closed, and the name is a C string.
        unsafe {
            let address = libc::dlsym(self.0, name.as_ptr());
            libc::dlerror();
            address
        }
    }
}
