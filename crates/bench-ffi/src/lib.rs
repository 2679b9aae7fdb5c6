//! The benchmark engine for C++. `include/rocspec/engine.h` declares what is exported here, and the
//! other headers build hip-tests' interface on it.

use std::ffi::{CStr, c_char, c_void};

use rocspec_bench::gpu::{Device, Platform, Stream, on_software_gpu};
use rocspec_bench::results::{self, Measurement};
use rocspec_bench::{Bench, Error, Result, Run, Timer};

/// A benchmark to run. No callback may unwind.
#[repr(C)]
pub struct Request {
    name: *const c_char,
    iterations: usize,
    warmups: usize,
    /// 0 if they are not known.
    bytes: u64,
    context: *mut c_void,
    /// Runs one iteration, whose number is -1 in warm-up. False ends the run with no result.
    body: unsafe extern "C" fn(*mut c_void, *mut Iteration<'_, '_>, i64) -> bool,
    modify: unsafe extern "C" fn(*mut c_void, f64) -> f64,
    /// Is given the bytes of the reason why there is no result.
    fail: unsafe extern "C" fn(*mut c_void, *const u8, usize),
}

/// The figures of hip-tests' result line.
#[repr(C)]
pub struct Figures {
    mean_us: f64,
    deviation_us: f64,
    min_us: f64,
    max_us: f64,
}

/// One call of a benchmark's body.
pub struct Iteration<'run, 'device> {
    device: &'device Device,
    run: &'run mut Run<'device>,
    /// A section ends in a destructor, which cannot throw, so its error waits for the body's end.
    outcome: Result,
}

impl Iteration<'_, '_> {
    /// # Safety
    /// `stream` is null or a live HIP stream.
    unsafe fn step(
        &mut self,
        stream: *mut c_void,
        step: impl FnOnce(&mut Run<'_>, &Stream) -> Result,
    ) {
        if self.outcome.is_ok() {
            // SAFETY: the caller vouches for the handle, which is used only within this call.
            self.outcome = step(self.run, &unsafe { Stream::from_raw(self.device, stream) });
        }
    }
}

/// Whether this process was started on the software GPU. It does not start HIP.
#[unsafe(no_mangle)]
pub extern "C" fn rocspec_bench_is_simulated() -> bool {
    on_software_gpu()
}

/// Runs a benchmark on this thread's device, and publishes its result. Either it fills `figures`
/// and returns true, or it calls `fail`.
///
/// # Safety
/// The request's name is a C string, and its callbacks accept its context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocspec_bench_run(request: &Request, figures: &mut Figures) -> bool {
    // SAFETY: this function asks the same of its caller.
    let measured = unsafe { measure(request) }.and_then(|measurement| {
        results::publish(&measurement)?;
        let summary = measurement.summary().ok_or(Error::Unfinished)?;
        *figures = Figures {
            mean_us: summary.mean(),
            deviation_us: summary.deviation(),
            min_us: summary.min(),
            max_us: summary.max(),
        };
        Ok(())
    });
    if let Err(error) = &measured {
        let message = error.to_string();
        // SAFETY: the callback accepts the context, and the bytes outlive the call.
        unsafe { (request.fail)(request.context, message.as_ptr(), message.len()) };
    }
    measured.is_ok()
}

/// # Safety
/// As for [`rocspec_bench_run`].
unsafe fn measure(request: &Request) -> Result<Measurement> {
    let device = &Device::open(Platform::Hip)?;
    // SAFETY: the name is a C string.
    let name = unsafe { CStr::from_ptr(request.name) }.to_string_lossy();
    // SAFETY: the callback accepts the context.
    let modify = |time_us| unsafe { (request.modify)(request.context, time_us) };
    let mut bench =
        Bench::new(device, name).configure(request.iterations, request.warmups).modifier(modify);
    if request.bytes > 0 {
        bench = bench.bytes(request.bytes);
    }
    bench.run(|run| {
        let current = run.current().map_or(-1, |number| number as i64);
        let mut iteration = Iteration { device, run, outcome: Ok(()) };
        // SAFETY: the callback accepts the context, and the iteration outlives the call.
        let went_well = unsafe { (request.body)(request.context, &mut iteration, current) };
        if went_well { iteration.outcome } else { Err(Error::Unfinished) }
    })
}

/// Begins a timed section.
///
/// # Safety
/// `stream` is null or a live HIP stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocspec_bench_begin(
    iteration: &mut Iteration<'_, '_>,
    uses_events: bool,
    stream: *mut c_void,
) {
    let timer = if uses_events { Timer::Event } else { Timer::Cpu };
    // SAFETY: this function asks the same of its caller.
    unsafe { iteration.step(stream, |run, stream| run.begin(timer, stream)) }
}

/// Ends the section that began on `stream`.
///
/// # Safety
/// `stream` is null or a live HIP stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocspec_bench_end(iteration: &mut Iteration<'_, '_>, stream: *mut c_void) {
    // SAFETY: this function asks the same of its caller.
    unsafe { iteration.step(stream, |run, stream| run.end(stream)) }
}

/// The sum of the iteration's sections so far.
#[unsafe(no_mangle)]
pub extern "C" fn rocspec_bench_time_us(iteration: &Iteration<'_, '_>) -> f64 {
    iteration.run.time_us()
}
