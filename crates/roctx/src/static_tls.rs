//! Thread-local storage that is reached without a call.

/// Declares a function that returns the address of the calling thread's own, zeroed `$type`.
///
/// In a shared library `thread_local!` calls the dynamic loader on each use, which costs as much
/// as the rest of an untraced range. This takes the initial-exec model, which stable Rust lacks.
/// A library that calls the function needs room in the loader's small reserve when it is opened
/// with `dlopen`, so this is only for our own libraries, which have little thread-local data.
#[doc(hidden)]
#[macro_export]
macro_rules! static_tls {
    ($(#[$doc:meta])* fn $name:ident() -> *mut $type:ty) => {
        #[cfg(target_arch = "x86_64")]
        ::std::arch::global_asm!(
            ".pushsection .tbss,\"awT\",@nobits",
            ".balign {align}",
            concat!(".weak rocspec_tls_", stringify!($name)),
            concat!(".hidden rocspec_tls_", stringify!($name)),
            concat!("rocspec_tls_", stringify!($name), ": .zero {size}"),
            ".popsection",
            align = const align_of::<$type>(),
            size = const size_of::<$type>(),
        );

        $(#[$doc])*
        #[cfg(target_arch = "x86_64")]
        #[inline(always)]
        fn $name() -> *mut $type {
            let address;
            // SAFETY: this is the ABI's own sequence: the thread pointer plus the offset that the
            // loader has stored for the symbol.
            unsafe {
                ::std::arch::asm!(
                    "mov {0}, qword ptr fs:[0]",
                    concat!("add {0}, qword ptr [rip + rocspec_tls_", stringify!($name), "@GOTTPOFF]"),
                    out(reg) address,
                    options(nostack, pure, readonly),
                );
            }
            address
        }

        $(#[$doc])*
        #[cfg(not(target_arch = "x86_64"))]
        fn $name() -> *mut $type {
            use ::std::{cell::UnsafeCell, mem::MaybeUninit};
            thread_local! {
                static VALUE: UnsafeCell<MaybeUninit<$type>> =
                    const { UnsafeCell::new(MaybeUninit::zeroed()) };
            }
            VALUE.with(|value| value.get().cast())
        }
    };
}
