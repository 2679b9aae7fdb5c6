//! What the loaded code objects hold: kernels, by the address that a dispatch packet gives.

use std::ffi::{c_char, c_void};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use hsa_sys::{Executable, LoaderTable, Status, Symbol, info};
use rocspec_hooks::lock;
use rocspec_isa::{KernelDescriptor, Registers};
use rocspec_record::{KernelSymbol, Record};
use rustc_hash::{FxHashMap, FxHashSet};

use super::runtime::Runtime;
use super::session::{self, Session};
use crate::recorder;

/// How the variables begin through which OpenMP's runtime sets a device up.
const OPENMP_VARIABLES: &[u8] = b"__omp_rtl_";

/// The symbols of every executable that was frozen.
#[derive(Default)]
pub struct Symbols {
    kernels: Mutex<FxHashMap<u64, Kernel>>,
    runtime_variables: Mutex<FxHashSet<u64>>,
}

/// A library may load thousands of kernels and launch three, so each is read at its first launch.
enum Kernel {
    Loaded(Symbol),
    Recorded { id: u64 },
}

impl Symbols {
    /// The id under which the log knows the kernel whose descriptor is at `object`.
    pub fn kernel_id(&self, session: &Session, object: u64) -> u64 {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let mut kernels = lock(&self.kernels);
        let symbol = match kernels.get(&object) {
            Some(Kernel::Recorded { id }) => return *id,
            Some(Kernel::Loaded(symbol)) => Some(*symbol),
            None => None,
        };
        let id = NEXT_ID.fetch_add(1, Relaxed);
        let runtime = &session.runtime;
        let name = symbol.map_or_else(
            || format!("<kernel at {object:#x}>").into_bytes(),
            |symbol| name(runtime, symbol),
        );
        let registers = symbol.and_then(|symbol| {
            let device = session.agents.get(runtime.symbol_info(symbol, info::SYMBOL_AGENT))?;
            Some(descriptor(runtime, object)?.registers(&device.name))
        });
        let Registers { vgprs, accum_vgprs, sgprs } = registers.unwrap_or_default();
        let symbol = KernelSymbol { id, name: &name, vgprs, accum_vgprs, sgprs };
        recorder::write(&Record::KernelSymbol(symbol));
        kernels.insert(object, Kernel::Recorded { id });
        id
    }

    /// Whether a runtime keeps its own settings at this device address.
    pub fn is_runtime_variable(&self, address: *const c_void) -> bool {
        lock(&self.runtime_variables).contains(&(address as u64))
    }

    fn add(&self, runtime: &Runtime, symbol: Symbol) {
        if runtime.symbol_info(symbol, info::SYMBOL_TYPE) == info::SYMBOL_KERNEL {
            let object = runtime.symbol_info(symbol, info::SYMBOL_KERNEL_OBJECT);
            // This replaces any kernel of an unloaded executable that had the same address.
            lock(&self.kernels).insert(object, Kernel::Loaded(symbol));
        } else if name(runtime, symbol).starts_with(OPENMP_VARIABLES) {
            let address = runtime.symbol_info(symbol, info::SYMBOL_VARIABLE_ADDRESS);
            lock(&self.runtime_variables).insert(address);
        }
    }
}

pub unsafe extern "C" fn freeze(executable: Executable, options: *const c_char) -> Status {
    unsafe extern "C" fn visit(_: Executable, symbol: Symbol, _: *mut c_void) -> Status {
        if let Some(session) = session::active() {
            session.symbols.add(&session.runtime, symbol);
        }
        Status::SUCCESS
    }
    let runtime = session::runtime();
    // SAFETY: the caller's arguments; `visit` ignores its data.
    unsafe {
        let status = (runtime.executable_freeze)(executable, options);
        if status.is_ok() {
            (runtime.iterate_symbols)(executable, visit, std::ptr::null_mut());
        }
        status
    }
}

fn name(runtime: &Runtime, symbol: Symbol) -> Vec<u8> {
    let length = runtime.symbol_info(symbol, info::SYMBOL_NAME_LENGTH) as usize;
    // Some versions end the name with a NUL that its length leaves out.
    let mut name = vec![0; length + 1];
    // SAFETY: the buffer is longer than the name.
    unsafe { (runtime.symbol_get_info)(symbol, info::SYMBOL_NAME.0, name.as_mut_ptr().cast()) };
    name.truncate(length);
    name
}

/// Reads the loader's copy of a descriptor, since the host may have no access to the device's.
fn descriptor(runtime: &Runtime, object: u64) -> Option<KernelDescriptor> {
    let mut loader = LoaderTable::default();
    let mut host = std::ptr::null();
    // SAFETY: the runtime fills no more of the table than it is told to, and the address that the
    // loader gives for a kernel object is that of its whole descriptor.
    unsafe {
        let (extension, major) = (LoaderTable::EXTENSION, LoaderTable::MAJOR);
        (runtime.get_extension_table)(
            extension,
            major,
            size_of_val(&loader),
            (&raw mut loader).cast(),
        );
        loader.query_host_address?(object as *const c_void, &mut host);
        host.cast::<[u8; KernelDescriptor::SIZE]>().as_ref().map(KernelDescriptor::parse)
    }
}
