//! Pairs the beginning and the end of OpenMP's regions, on a stack for each thread.

use std::cell::RefCell;
use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard};

use rocspec_record::{Arguments, ArgumentsBuf, Domain, OmpCallback, Record, Value};

use crate::recorder;

/// An `ompt_scope_endpoint_t`, which may be both ends at once.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Endpoint(c_int);

impl Endpoint {
    pub fn begins(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn ends(self) -> bool {
        self.0 & 2 != 0
    }
}

type Named<'a> = &'a [(&'a str, Value<'a>)];

struct Scope {
    callback: OmpCallback,
    /// The number of its parallel region or explicit task, or 0.
    number: u64,
    /// `None` if it began during a pause.
    correlation: Option<u64>,
}

/// The open scopes of a thread, outermost first.
type Stack = Mutex<Vec<Scope>>;

#[derive(Default)]
struct Thread {
    stack: Arc<Stack>,
    arguments: ArgumentsBuf,
}

thread_local! {
    /// Without a destructor, as the runtime still reports after those have run.
    static THREAD: ManuallyDrop<RefCell<Option<Thread>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// The worker threads of the open parallel regions, each with its region's number.
static WORKERS: Mutex<Vec<(u64, Arc<Stack>)>> = Mutex::new(Vec::new());

/// Gives up in the end: in a forked child, the lock may belong to a thread that is gone.
fn lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    (0..100_000).find_map(|_| mutex.try_lock().inspect_err(|_| std::thread::yield_now()).ok())
}

fn with_thread<T>(work: impl FnOnce(&mut Thread) -> Option<T>) -> Option<T> {
    THREAD.with(|thread| work(thread.try_borrow_mut().ok()?.get_or_insert_default()))
}

fn pack<'a>(buffer: &'a mut ArgumentsBuf, named: Named<'_>) -> Arguments<'a> {
    buffer.clear();
    for &(name, value) in named {
        buffer.push(name, value);
    }
    buffer.as_arguments()
}

fn new_correlation() -> Option<u64> {
    recorder::is_recording(Domain::Omp).then(recorder::next_correlation)
}

/// Records something that takes no time.
pub fn instant(callback: OmpCallback, named: Named<'_>) {
    with_thread(|thread| {
        let (name, correlation) = (callback.name().as_bytes(), new_correlation()?);
        let arguments = pack(&mut thread.arguments, named);
        recorder::write(&Record::Event { domain: Domain::Omp, name, correlation, arguments });
        Some(())
    });
}

/// Opens a scope on this thread.
pub fn begin(callback: OmpCallback, number: u64, named: Named<'_>) {
    with_thread(|thread| {
        let mut stack = lock(&thread.stack)?;
        let (name, correlation) = (callback.name().as_bytes(), new_correlation());
        stack.push(Scope { callback, number, correlation });
        let (correlation, arguments) = (correlation?, pack(&mut thread.arguments, named));
        recorder::write(&Record::CallBegin { domain: Domain::Omp, name, correlation, arguments });
        Some(())
    });
}

/// Closes the scope at `position`, and any inside it whose end the runtime has left out.
fn close_from(stack: &mut Vec<Scope>, position: usize) {
    for correlation in stack.drain(position..).rev().filter_map(|scope| scope.correlation) {
        recorder::write(&Record::CallEnd { correlation, results: Arguments::default() });
    }
}

/// Closes the current task's innermost scope of `callback`.
pub fn end(callback: OmpCallback) {
    use OmpCallback::{ImplicitTask, TaskSchedule};
    with_thread(|thread| {
        let mut stack = lock(&thread.stack)?;
        let position = stack.iter().rposition(|scope| {
            scope.callback == callback || matches!(scope.callback, ImplicitTask | TaskSchedule)
        })?;
        (stack.get(position)?.callback == callback).then(|| close_from(&mut stack, position))
    });
}

/// Opens or closes a scope, as `endpoint` says.
pub fn edge(callback: OmpCallback, endpoint: Endpoint, named: Named<'_>) {
    if endpoint.begins() {
        begin(callback, 0, named);
    }
    if endpoint.ends() {
        end(callback);
    }
}

fn position_of(stack: &[Scope], number: u64) -> Option<usize> {
    stack.iter().rposition(|scope| scope.number == number && number != 0)
}

fn close_numbered(stack: &Stack, number: u64) -> Option<()> {
    let mut stack = lock(stack)?;
    position_of(&stack, number).map(|position| close_from(&mut stack, position))
}

/// Whether this thread is running the task, or has set it aside to run another.
pub fn has_task(number: u64) -> bool {
    with_thread(|thread| position_of(&lock(&thread.stack)?, number)).is_some()
}

/// Closes the task's scope, if this thread has it.
pub fn end_task(number: u64) {
    with_thread(|thread| close_numbered(&thread.stack, number));
}

/// The number of the innermost parallel region that this thread began.
pub fn innermost_region() -> Option<u64> {
    let is_region = |scope: &&Scope| scope.callback == OmpCallback::ParallelBegin;
    with_thread(|thread| Some(lock(&thread.stack)?.iter().rfind(is_region)?.number))
}

/// Makes this thread one of those that [`dismiss_workers`] reaches.
pub fn join_as_worker(region: u64) {
    with_thread(|thread| {
        lock(&WORKERS).map(|mut workers| workers.push((region, Arc::clone(&thread.stack))))
    });
}

/// Closes the implicit tasks of a region's workers, with their last barrier. A worker reports
/// these ends only when it next wakes, which would count its sleep as part of the region.
pub fn dismiss_workers(region: u64) {
    let Some(mut workers) = lock(&WORKERS) else { return };
    for (_, stack) in workers.extract_if(.., |(joined, _)| *joined == region) {
        close_numbered(&stack, region);
    }
}

/// The correlation id of this thread's innermost target region, data operation or submit, or 0.
pub fn innermost_target() -> u64 {
    use OmpCallback::{Target, TargetDataOp, TargetSubmit};
    let is_target = |scope: &&Scope| matches!(scope.callback, Target | TargetDataOp | TargetSubmit);
    with_thread(|thread| lock(&thread.stack)?.iter().rfind(is_target)?.correlation).unwrap_or(0)
}

/// Frees this thread's state.
pub fn forget_thread() {
    THREAD.with(|thread| thread.try_borrow_mut().map(|mut thread| *thread = None).ok());
}
