//! The thread that serves one GPU's queues, each in turn.
//!
//! A kernel runs for one slice a turn, so kernels and copies on different queues may wait for each
//! other. A doorbell is a plain store that wakes nobody: an idle engine looks at its queues after ever
//! longer naps, which [`Engine::wake`] cuts short.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use rocspec_hooks::{lock, without_signals};
use rocspec_isa::Arch;
use rocspec_sim_exec::{Buffer, Device, Executor, Simd};

use super::{Format, Halt, Queue, Ring, RingError, Step, Units};
use crate::checking::Checking;
use crate::clock;
use crate::events::Events;
use crate::fair_mutex::FairMutex;
use crate::memory::AddressSpace;

/// As many as the doorbell page has room for.
const MAX_QUEUES: u32 = 1024;
const PACKETS_PER_TURN: usize = 16;
const SHORTEST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(2);
const STACK_BYTES: usize = 8 << 20;

/// Is told why a GPU stopped. The GPU does nothing more after that.
pub type HaltHandler = Arc<dyn Fn(Halt) + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum QueueError {
    #[error(transparent)]
    Ring(#[from] RingError),
    #[error("all queues are in use")]
    Exhausted,
    #[error("no queue has the id {0}")]
    Unknown(u32),
    #[error("the GPU's thread cannot start: {0}")]
    Thread(io::Error),
}

/// What kernels see of the GPU.
pub struct Ports {
    pub space: Arc<AddressSpace>,
    pub events: Arc<Events>,
}

// SAFETY: the interpreter is only called with `Units`, whose pin keeps every translation alive.
// Mappings start on a page, both for the GPU and on the host.
unsafe impl Device for Ports {
    fn translate(&self, address: u64) -> Option<Buffer> {
        self.space.translate(address)
    }

    fn interrupt(&self, event_id: u32) {
        self.events.interrupt(event_id);
    }

    fn clock(&self) -> u64 {
        clock::gpu_ticks()
    }
}

pub struct Engine {
    arch: Arch,
    simd: Simd,
    ports: Arc<Ports>,
    queues: FairMutex<BTreeMap<u32, Queue>>,
    on_halt: HaltHandler,
    notices: Option<PathBuf>,
    /// Started with the first queue.
    thread: OnceLock<Thread>,
    starting: Mutex<()>,
}

impl Engine {
    pub fn new(
        arch: Arch,
        simd: Simd,
        space: Arc<AddressSpace>,
        events: Arc<Events>,
        on_halt: HaltHandler,
        notices: Option<PathBuf>,
    ) -> Arc<Self> {
        let ports = Arc::new(Ports { space, events });
        Arc::new(Self {
            arch,
            simd,
            ports,
            queues: FairMutex::default(),
            on_halt,
            notices,
            thread: OnceLock::new(),
            starting: Mutex::new(()),
        })
    }

    /// Starts to serve a ring, and returns its number on this GPU.
    pub fn create_queue(self: &Arc<Self>, format: Format, ring: Ring) -> Result<u32, QueueError> {
        ring.check(&self.ports.space.pin())?;
        self.start().map_err(QueueError::Thread)?;
        let mut queues = self.queues.lock();
        let id =
            (0..MAX_QUEUES).find(|id| !queues.contains_key(id)).ok_or(QueueError::Exhausted)?;
        queues.insert(id, Queue::new(format, ring));
        Ok(id)
    }

    /// Abandons what the queue still holds. Its memory is not touched once this has returned.
    pub fn destroy_queue(&self, id: u32) -> Result<(), QueueError> {
        self.queues.lock().remove(&id).map(drop).ok_or(QueueError::Unknown(id))
    }

    pub fn check_queue(&self, id: u32) -> Result<(), QueueError> {
        self.queues.lock().contains_key(&id).then_some(()).ok_or(QueueError::Unknown(id))
    }

    /// Makes the engine look at its queues now.
    pub fn wake(&self) {
        if let Some(thread) = self.thread.get() {
            thread.unpark();
        }
    }

    /// Says what keeps the GPU from being idle, if anything does.
    pub fn unfinished(&self) -> Option<String> {
        let queues = self.queues.lock();
        let memory = self.ports.space.pin();
        if let Some(kernel) = queues.values().find_map(|queue| queue.running_kernel(&memory)) {
            return Some(format!("kernel `{kernel}` is still running"));
        }
        let holds_packets = |queue: &Queue| matches!(queue.ring().next(&memory), Ok(Some(_)));
        queues.values().any(holds_packets).then(|| "work is still queued".into())
    }

    fn start(self: &Arc<Self>) -> io::Result<()> {
        let _starting = lock(&self.starting);
        if self.thread.get().is_none() {
            let (engine, ports) = (Arc::downgrade(self), Arc::clone(&self.ports));
            let (arch, simd) = (self.arch, self.simd);
            let builder = thread::Builder::new().name("rocspec-gpu".into()).stack_size(STACK_BYTES);
            let started =
                without_signals(|| builder.spawn(move || serve(&engine, arch, simd, ports)))?;
            self.thread.get_or_init(|| started.thread().clone());
        }
        Ok(())
    }

    /// Gives each queue a turn. False means that none had anything to do.
    fn round(&self, executor: &Executor) -> Result<bool, Halt> {
        let mut worked = false;
        for queue in self.queues.lock().values_mut() {
            let units = Units {
                memory: &self.ports.space.pin(),
                events: &self.ports.events,
                executor,
                notices: self.notices.as_deref(),
            };
            for _ in 0..PACKETS_PER_TURN {
                let step = queue.step(&units)?;
                worked |= step != Step::Idle;
                if step != Step::Retired {
                    break;
                }
            }
        }
        Ok(worked)
    }
}

fn serve(engine: &Weak<Engine>, arch: Arch, simd: Simd, ports: Arc<Ports>) {
    reset_thread_state();
    // Checked work-groups run in order, so that the same work-item meets a bug in every run.
    let cores = thread::available_parallelism().ok().filter(|_| Checking::active().is_none());
    let executor = Executor::with_simd(arch, ports, cores.unwrap_or(NonZeroUsize::MIN), simd);
    let mut last_work = Instant::now();
    while let Some(engine) = engine.upgrade() {
        match engine.round(&executor) {
            Ok(true) => last_work = Instant::now(),
            // Never `sched_yield`: beside a spinning host thread, each would cost a time slice.
            Ok(false) => {
                thread::park_timeout((SHORTEST_NAP + last_work.elapsed() / 8).min(LONGEST_NAP))
            }
            Err(halt) => return (engine.on_halt)(halt),
        }
    }
}

/// Undoes what the thread inherited from the program, for it and for the interpreter's workers.
fn reset_thread_state() {
    const TIMER_SLACK_NS: libc::c_ulong = 1000;
    /// Round to nearest and keep denormals. A program linked with `-ffast-math` flushes them.
    static DEFAULT_MXCSR: u32 = 0x1f80;
    // SAFETY: both settings concern this thread alone, and the second is the one that Rust assumes.
    unsafe {
        libc::prctl(libc::PR_SET_TIMERSLACK, TIMER_SLACK_NS);
        std::arch::asm!("ldmxcsr [{}]", in(reg) &DEFAULT_MXCSR, options(nostack, readonly));
    }
}
