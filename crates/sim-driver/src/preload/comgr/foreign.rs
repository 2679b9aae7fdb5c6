//! Ends a HIP program when it first uses code that was built for another GPU.
//!
//! HIP looks through every fat binary of the process when it starts, used or not. If one has nothing
//! for the GPU, its launches fail later with an error that most programs never read. So we answer that
//! look-up with another GPU's code. HIP keeps it until a kernel or a variable of it is needed, and then
//! asks for its target, as it does for a module that the program loads: that is the moment to stop.

use std::sync::Mutex;

use rocspec_hooks::lock;

use super::api::{self, CodeObjectQuery, Data, SUCCESS, Status};
use crate::preload::{device_target, refuse_foreign_code};
use crate::target::{Target, bundle_entries};

/// As much of a fat binary as HIP shows to comgr.
const HEADER_BYTES: usize = 4096;

/// A code object that stands in for a missing one.
struct StandIn {
    len: u64,
    /// All targets of its fat binary, its own first.
    targets: Vec<Target>,
}

static STAND_INS: Mutex<Vec<StandIn>> = Mutex::new(Vec::new());

/// HIP is linked against this one function, and does not ask `dlsym` for it.
#[unsafe(no_mangle)]
unsafe extern "C" fn amd_comgr_lookup_code_object(
    bundle: Data,
    queries: *mut CodeObjectQuery,
    count: usize,
) -> Status {
    // SAFETY: the call is passed on as it came.
    let status = unsafe { api::lookup_code_object(bundle, queries, count) };
    // HIP asks once for each kind of GPU, and we have one kind.
    // SAFETY: the caller passes `count` queries.
    let unanswered = (status == SUCCESS && count == 1)
        .then(|| unsafe { &mut *queries })
        .filter(|query| query.len == 0);
    if let Some(query) = unanswered {
        let entries = bundle_entries(&bundle.first_bytes(HEADER_BYTES).unwrap_or_default());
        if let Some(first) = entries.first() {
            (query.offset, query.len) = (first.offset, first.len);
            let targets = entries.into_iter().map(|entry| entry.target).collect();
            lock(&STAND_INS).push(StandIn { len: query.len, targets });
        }
    }
    status
}

pub unsafe extern "C" fn get_data_isa_name(code: Data, len: *mut usize, name: *mut u8) -> Status {
    let target = code.isa_name().and_then(|name| Target::find_in(&name));
    if let Some(target) = target.filter(|target| !target.runs_on(&device_target())) {
        let code_len = code.len().map(|len| len as u64);
        let is_this =
            |stand_in: &&StandIn| Some(stand_in.len) == code_len && stand_in.targets[0] == target;
        let targets =
            lock(&STAND_INS).iter().find(is_this).map(|stand_in| stand_in.targets.clone());
        refuse_foreign_code(targets.unwrap_or_else(|| vec![target]));
    }
    // SAFETY: the call is passed on as it came.
    unsafe { api::get_data_isa_name(code, len, name) }
}
