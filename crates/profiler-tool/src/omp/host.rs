//! The callbacks for threads, parallel regions, tasks and work sharing.

use std::ffi::{c_int, c_uint};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rocspec_record::OmpCallback;
use rocspec_record::Value::Unsigned;

use super::scopes::{self, Endpoint};
use super::{Data, Unused, kinds};

/// Gives a parallel region or an explicit task a number that no other has.
fn give_number(data: Data<'_>) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let number = NEXT.fetch_add(1, Relaxed);
    if let Some(data) = data {
        data.store(number, Relaxed);
    }
    number
}

/// 0 for what was given none.
fn number(data: Data<'_>) -> u64 {
    data.map_or(0, |data| data.load(Relaxed))
}

pub extern "C" fn thread_begin(kind: c_int) {
    scopes::instant(OmpCallback::ThreadBegin, &[("thread_type", kinds::thread(kind))]);
}

pub extern "C" fn thread_end() {
    scopes::instant(OmpCallback::ThreadEnd, &[]);
    scopes::forget_thread();
}

pub extern "C" fn parallel_begin(_: Data<'_>, _: Unused, region: Data<'_>, threads: c_uint) {
    let arguments = [("requested_parallelism", Unsigned(threads.into()))];
    scopes::begin(OmpCallback::ParallelBegin, give_number(region), &arguments);
}

pub extern "C" fn parallel_end() {
    // The region's own word may already serve another team, so its number comes from the stack.
    if let Some(region) = scopes::innermost_region() {
        scopes::dismiss_workers(region);
    }
    scopes::end(OmpCallback::ParallelBegin);
    scopes::instant(OmpCallback::ParallelEnd, &[]);
}

pub extern "C" fn implicit_task(
    endpoint: Endpoint,
    region: Data<'_>,
    _: Data<'_>,
    threads: c_uint,
    index: c_uint,
    flags: c_int,
) {
    if endpoint.begins() {
        let arguments = [
            ("kind", kinds::task(flags)),
            ("actual_parallelism", Unsigned(threads.into())),
            ("index", Unsigned(index.into())),
        ];
        let region = number(region);
        scopes::begin(OmpCallback::ImplicitTask, region, &arguments);
        if index != 0 && region != 0 {
            scopes::join_as_worker(region);
        }
    }
    if endpoint.ends() {
        scopes::end(OmpCallback::ImplicitTask);
    }
}

pub extern "C" fn task_create(_: Data<'_>, _: Unused, task: Data<'_>, flags: c_int) {
    let arguments = [("kind", kinds::task(flags)), ("task", Unsigned(give_number(task)))];
    scopes::instant(OmpCallback::TaskCreate, &arguments);
}

/// Opens a scope for as long as the explicit task that a thread turns to stays on that thread.
pub extern "C" fn task_schedule(prior: Data<'_>, status: c_int, next: Data<'_>) {
    const COMPLETE: c_int = 1;
    const YIELD: c_int = 2;
    const CANCEL: c_int = 3;
    const DETACH: c_int = 4;
    const SWITCH: c_int = 7;

    let (prior, next) = (number(prior), number(next));
    match status {
        YIELD | SWITCH if next != 0 && !scopes::has_task(next) => {
            scopes::begin(OmpCallback::TaskSchedule, next, &[("task", Unsigned(next))]);
        }
        // An untied task switches back to the task that was set aside for it.
        COMPLETE | CANCEL | DETACH | YIELD | SWITCH => scopes::end_task(prior),
        _ => {}
    }
}

pub extern "C" fn work(kind: c_int, endpoint: Endpoint, _: Data<'_>, _: Data<'_>, count: u64) {
    let arguments = [("work_type", kinds::work(kind)), ("count", Unsigned(count))];
    scopes::edge(OmpCallback::Work, endpoint, &arguments);
}

pub extern "C" fn masked(endpoint: Endpoint) {
    scopes::edge(OmpCallback::Masked, endpoint, &[]);
}
