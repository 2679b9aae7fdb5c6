//! Keeps the copy and fill kernels that HIP compiles in every process.
//!
//! They are OpenCL source, built in four actions whose results follow from their inputs alone. What a
//! program compiles through hipRTC may include files that we cannot see, and is never kept.

use std::cell::Cell;
use std::ffi::{CStr, OsStr};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use super::api::{self, ActionInfo, DataSet, SUCCESS, Status};
use super::store::{Key, Store};
use crate::preload::ending;

const FOLDER_VARIABLE: &str = "ROCSPEC_SIM_CACHE";

const COMPILE: u32 = 0xf;
const LINK_BITCODE: u32 = 0x4;
const GENERATE_CODE: u32 = 0x6;
const LINK_EXECUTABLE: u32 = 0x9;

thread_local! {
    /// Whether this thread has begun to build HIP's kernels, and not yet linked them.
    static BUILDING: Cell<bool> = const { Cell::new(false) };
}

fn builds_hip_kernels(action: u32, info: ActionInfo) -> bool {
    let building = match action {
        COMPILE => info.is_opencl(),
        LINK_BITCODE | GENERATE_CODE | LINK_EXECUTABLE => BUILDING.get(),
        _ => false,
    };
    BUILDING.set(building && action != LINK_EXECUTABLE);
    building
}

pub unsafe extern "C" fn do_action(
    action: u32,
    info: ActionInfo,
    input: DataSet,
    output: DataSet,
) -> Status {
    // SAFETY: the call is passed on as it came.
    let run = || unsafe { api::do_action(action, info, input, output) };
    if !builds_hip_kernels(action, info) {
        return run();
    }
    let store =
        std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(Store::new);
    let place = store.and_then(|store| Some((store, key(action, info, input)?)));
    let built = if let Some(members) = place.as_ref().and_then(|(store, key)| store.load(key)) {
        members.iter().all(|member| output.add(member).is_some())
    } else {
        let built = run() == SUCCESS;
        if built && let Some(((store, key), members)) = place.zip(output.members()) {
            // A cache that cannot be written costs time, and nothing else.
            let _ = store.save(&key, &members);
        }
        built
    };
    if !built {
        // HIP would go on without them, and crash.
        let folder = std::env::temp_dir();
        ending::refuse(format_args!(
            "HIP cannot compile its own kernels; is {} a writable folder?",
            folder.display()
        ));
    }
    SUCCESS
}

fn key(action: u32, info: ActionInfo, input: DataSet) -> Option<Key> {
    let mut key = Key::default();
    key.add(&comgr_identity()?);
    key.add(&action.to_le_bytes());
    info.settings()?.iter().for_each(|setting| key.add(setting));
    for member in input.members()? {
        // Not the name: that of an intermediate file changes from run to run.
        key.add(&member.kind.to_le_bytes());
        key.add(&member.bytes);
    }
    Some(key)
}

/// Changes when the compiler is replaced.
fn comgr_identity() -> Option<Vec<u8>> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills `info` when it finds the address, with a name that lives as long as comgr.
    let path = unsafe {
        (libc::dladdr(api::address(), info.as_mut_ptr()) != 0)
            .then(|| CStr::from_ptr(info.assume_init().dli_fname))?
    };
    let file = std::fs::metadata(OsStr::from_bytes(path.to_bytes())).ok()?;
    Some(format!("{} {} {}", file.size(), file.mtime(), file.mtime_nsec()).into_bytes())
}
