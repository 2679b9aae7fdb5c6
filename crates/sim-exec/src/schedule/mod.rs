//! Runs dispatches: slices of time, shared between the caller's thread and a pool of helpers.

mod backlog;
mod core;
mod pool;

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rocspec_isa::Arch;

use self::backlog::{Backlog, Work};
use self::core::{Core, Turn};
use self::pool::Pool;
use crate::code::Code;
use crate::host::IeeeArithmetic;
use crate::launch::Grid;
use crate::memory::{GlobalMemory, GlobalSync};
use crate::{Device, Fault, Launch, Observer, Simd};

/// How long one dispatch keeps the other queues waiting.
const SLICE: Duration = Duration::from_millis(3);
/// A dispatch that ends sooner than this is not worth waking a helper for.
const SOLO: Duration = Duration::from_micros(100);

/// Every lock here guards data that is whole between any two statements.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How a slice of a dispatch ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// There is more to do.
    Running,
    /// Every wave has ended.
    Finished,
    /// A wave faulted, and the dispatch is over.
    Fault(Box<Fault>),
}

/// The compute units of one device: its decoded code and its worker threads.
pub struct Executor {
    machine: Arc<Machine>,
}

struct Machine {
    device: Arc<dyn Device>,
    global_sync: Arc<GlobalSync>,
    code: Code,
    threads: NonZeroUsize,
    pool: Pool,
    idle_cores: Mutex<Vec<Core>>,
}

impl Executor {
    /// An executor that spreads work-groups over `threads` threads, the caller's among them.
    /// The others start when a dispatch first needs them.
    pub fn new(arch: Arch, device: Arc<dyn Device>, threads: NonZeroUsize) -> Self {
        Self::with_simd(arch, device, threads, Simd::detect())
    }

    /// The same, with a choice of the host's vector instructions.
    pub fn with_simd(
        arch: Arch,
        device: Arc<dyn Device>,
        threads: NonZeroUsize,
        simd: Simd,
    ) -> Self {
        let (code, pool) = (Code::new(arch, simd), Pool::new(threads.get() - 1));
        let machine = Machine {
            device,
            global_sync: Arc::default(),
            code,
            threads,
            pool,
            idle_cores: Mutex::default(),
        };
        Executor { machine: Arc::new(machine) }
    }

    /// The instruction set that it runs.
    pub fn arch(&self) -> Arch {
        self.machine.code.arch
    }

    /// The GPU around it.
    pub fn device(&self) -> Arc<dyn Device> {
        Arc::clone(&self.machine.device)
    }

    /// Forgets decoded instructions. Call it whenever code may have been loaded.
    pub fn invalidate_code(&self) {
        self.machine.code.invalidate();
    }

    /// Prepares a dispatch; nothing runs yet.
    pub fn dispatch(&self, launch: &Launch) -> Result<Dispatch, Box<Fault>> {
        self.dispatch_observed(launch, Vec::new())
    }

    /// The same, for a dispatch that `observers` watch. With any, it runs more slowly.
    pub fn dispatch_observed(
        &self,
        launch: &Launch,
        observers: Vec<Arc<dyn Observer>>,
    ) -> Result<Dispatch, Box<Fault>> {
        let machine = Arc::clone(&self.machine);
        let mut memory = GlobalMemory::new(Arc::clone(&machine.device));
        let mut grid = Grid::new(machine.code.arch, launch, &mut memory).map_err(Fault::from)?;
        grid.observers = observers;
        let backlog = Mutex::new(Backlog::new(&grid, machine.threads));
        Ok(Dispatch { job: Arc::new(Job { machine, grid, backlog }), is_long: false })
    }
}

/// A kernel in flight. Dropping it abandons the kernel.
pub struct Dispatch {
    job: Arc<Job>,
    is_long: bool,
}

impl Dispatch {
    /// Runs for a few milliseconds at most. No thread touches GPU memory once this has returned.
    pub fn run_slice(&mut self) -> Progress {
        let start = Instant::now();
        if !std::mem::replace(&mut self.is_long, true) {
            self.job.work_until(start + SOLO);
        }
        let deadline = start + SLICE;
        let available = lock(&self.job.backlog).available_groups();
        match available {
            0 => {}
            1 => self.job.work_until(deadline),
            groups => {
                let job = Arc::clone(&self.job);
                self.job.machine.pool.run(groups - 1, Arc::new(move || job.work_until(deadline)));
            }
        }
        lock(&self.job.backlog).progress()
    }
}

struct Job {
    machine: Arc<Machine>,
    grid: Grid,
    backlog: Mutex<Backlog>,
}

impl Job {
    /// Runs work-groups on this thread, until the deadline or until there are none to take.
    fn work_until(&self, deadline: Instant) {
        let Machine { device, global_sync, code, idle_cores, .. } = &*self.machine;
        let _arithmetic = IeeeArithmetic::enter();
        let idle = lock(idle_cores).pop();
        let mut core =
            idle.unwrap_or_else(|| Core::new(Arc::clone(device), Arc::clone(global_sync)));
        core.begin_slice(code, deadline);
        loop {
            let Some(work) = lock(&self.backlog).take() else { break };
            self.run(&mut core, work);
            if core.is_out_of_time() {
                break;
            }
        }
        lock(idle_cores).push(core);
    }

    /// Runs `work` until one of its groups does not finish, and hands back what is left.
    fn run(&self, core: &mut Core, Work { mut parked, mut unstarted }: Work) {
        let mut finished = 0;
        let stopped = loop {
            let fresh = || Some(core.start_group(&self.grid, unstarted.next()?));
            let Some(mut group) = parked.take().or_else(fresh) else { break None };
            match core.run(&self.machine.code, &mut group) {
                Turn::Finished => core.recycle(group),
                turn => break Some((group, turn)),
            }
            finished += 1;
            if core.is_out_of_time() {
                break None;
            }
        };
        lock(&self.backlog).hand_back(finished, stopped, unstarted);
    }
}
