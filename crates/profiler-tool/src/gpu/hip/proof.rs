//! Proves that a HIP library lays its calls out as [`CallData`], by following one in a throwaway
//! process: with any other layout, the attempt would crash the workload.
//!
//! That process is a shell with this library preloaded, whose constructor makes the attempt and
//! exits before the shell begins. On success it creates a file, which is also the proof for every
//! later process that loads the same library.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, fs};

use hip_sys::tracer::{self, CallData};
use rocspec_record::HIP_PROOFS_VAR;

use crate::gpu::loaded::Library;
use crate::recorder;

/// Tells the throwaway process which library to try.
const LIBRARY_VAR: &str = "ROCSPEC_PROVE_LIBRARY";
/// Tells it which file to create.
const PROOF_VAR: &str = "ROCSPEC_PROVE_INTO";
/// An attempt that hangs is ended after this many seconds.
const PATIENCE: u32 = 20;

/// Whether the library at `path` is proved, now or earlier.
pub fn holds_for(path: &Path) -> bool {
    proof_file(path).is_some_and(|proof| {
        proof.exists() || {
            attempt_in_child(path, &proof);
            proof.exists()
        }
    })
}

/// The name changes whenever the library's file is replaced or rewritten.
fn proof_file(library: &Path) -> Option<PathBuf> {
    let folder = env::var_os(HIP_PROOFS_VAR).map(PathBuf::from);
    let folder = folder
        .filter(|folder| fs::create_dir_all(folder).is_ok())
        .or_else(|| Some(recorder::settings()?.folder.clone()))?;
    let file = fs::metadata(library).ok()?;
    let (inode, bytes, seconds, nanoseconds) =
        (file.ino(), file.len(), file.mtime(), file.mtime_nsec());
    let layout = tracer::API_DATA_BYTES;
    Some(folder.join(format!("hip-{layout}-{inode}-{bytes}-{seconds}.{nanoseconds}")))
}

fn attempt_in_child(library: &Path, proof: &Path) {
    let Some(tool) = own_path() else { return };
    // The file tells the outcome: a workload that ignores SIGCHLD would never learn the status.
    let _ = Command::new("/bin/sh")
        .args(["-c", ":"])
        .env_clear()
        .envs(env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path)))
        .env("LD_PRELOAD", tool)
        // The call that is tried needs no GPU, so none is disturbed.
        .env("ROCR_VISIBLE_DEVICES", "")
        .env(LIBRARY_VAR, library)
        .env(PROOF_VAR, proof)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
}

fn own_path() -> Option<&'static OsStr> {
    // SAFETY: all zeros are a valid `Dl_info`. The name that `dladdr` gives is a C string, which
    // lasts as long as this library.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(own_path as *const c_void, &mut info) != 0)
            .then(|| OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()))
    }
}

#[used]
#[unsafe(link_section = ".init_array")]
static ATTEMPT_IF_ASKED: extern "C" fn() = attempt_if_asked;

extern "C" fn attempt_if_asked() {
    let Some((library, proof)) = env::var_os(LIBRARY_VAR).zip(env::var_os(PROOF_VAR)) else {
        return;
    };
    // SAFETY: these only set a timer and forbid a core dump of this process, which is ours alone.
    unsafe {
        libc::alarm(PATIENCE);
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
    }
    let proved = attempt(library.as_ref()) == Some(true) && fs::write(proof, "").is_ok();
    // SAFETY: nothing in this process needs cleaning up.
    unsafe { libc::_exit((!proved).into()) }
}

/// Whether HIP calls both phases, in order, and stores the argument where we would look for it.
fn attempt(library: &Path) -> Option<bool> {
    static PHASES: AtomicU32 = AtomicU32::new(0);
    static VERSION: AtomicU32 = AtomicU32::new(0);

    unsafe extern "C" fn report(domain: u32, _: u32, data: *mut c_void) -> c_int {
        if domain != tracer::API_DOMAIN {
            return tracer::IGNORE;
        }
        let data = data.cast::<CallData>();
        // SAFETY: this is what is being tried, and only the throwaway process is at stake.
        unsafe {
            (*data).enter = Some(enter);
            (*data).exit = Some(exit);
        }
        tracer::FOLLOW
    }
    unsafe extern "C" fn enter(_: u32, data: *mut CallData) {
        // SAFETY: as in `report`.
        let argument: u64 = unsafe { super::arguments::at(data, tracer::FIRST_ARGUMENT) };
        if argument == VERSION.as_ptr() as u64 {
            let _ = PHASES.compare_exchange(0, 1, Relaxed, Relaxed);
        }
    }
    unsafe extern "C" fn exit(_: u32, _: *mut CallData) {
        let _ = PHASES.compare_exchange(1, 2, Relaxed, Relaxed);
    }

    let library = Library::open(library)?;
    // SAFETY: the functions have these types in every version, and the answer has a place.
    unsafe {
        let get_version: unsafe extern "C" fn(*mut u32) -> c_int =
            library.function(c"hipRuntimeGetVersion")?;
        library.function::<tracer::Register>(tracer::REGISTER)?(report);
        get_version(VERSION.as_ptr());
    }
    Some(PHASES.load(Relaxed) == 2)
}
