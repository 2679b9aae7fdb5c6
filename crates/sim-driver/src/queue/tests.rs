use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::time::Duration;

use rocspec_isa::Arch;

use super::engine::Ports;
use super::*;
use crate::events::Awaited;
use crate::memory::{Memory, Source};

const BASE: u64 = 0x10_0000;
const RING_BYTES: u64 = 256;
const SIGNALS: [u64; 2] = [BASE + 0x4000, BASE + 0x4040];
const DATA: u64 = BASE + 0x5000;
const KERNEL: u64 = BASE + 0x8000;
const UNMAPPED: u64 = 0x7000_0000;
const LONG: Duration = Duration::from_secs(30);

const S_ENDPGM: u32 = 0xbf81_0000;
const S_TRAP_2: u32 = 0xbf92_0002;
const S_BRANCH_TO_ITSELF: u32 = 0xbf82_ffff;

/// A GPU's memory, and the runtime's side of its queues.
struct Bench {
    memory: Memory,
    events: Arc<Events>,
}

fn ring(number: u64) -> Ring {
    let base = BASE + number * 0x1000;
    Ring {
        base,
        bytes: RING_BYTES,
        read_pointer: base + 0x800 + aql::QUEUE_READ_POINTER,
        write_pointer: base + 0x800,
    }
}

fn low(address: u64) -> u32 {
    address.try_into().unwrap()
}

impl Bench {
    fn new() -> Self {
        let memory = Memory::new(1, 0).unwrap();
        // SAFETY: the memory is the driver's own.
        memory
            .map(unsafe { memory.allocate(BASE, 0x1_0000, Source::System) }.unwrap().handle, 0)
            .unwrap();
        let bench = Self { memory, events: Arc::default() };
        SIGNALS.iter().for_each(|signal| bench.set(signal + signal::VALUE, 1));
        bench
    }

    fn pin(&self) -> Pinned<'_> {
        self.memory.space(0).pin()
    }

    fn get(&self, address: u64) -> u64 {
        self.pin().u64_at(address).unwrap().load(Ordering::SeqCst)
    }

    fn set(&self, address: u64, value: u64) {
        self.pin().write(address, &value.to_le_bytes()).unwrap();
    }

    fn submit_aql(&self, ring: Ring, packet: [u64; 8]) {
        let index = self.get(ring.write_pointer);
        (0..).zip(packet).for_each(|(n, word)| self.set(ring.address(index * 64) + 8 * n, word));
        self.set(ring.write_pointer, index + 1);
    }

    fn submit_sdma(&self, words: &[u32]) {
        let start = self.get(ring(0).write_pointer);
        for (n, word) in (0..).zip(words) {
            self.pin().write(ring(0).address(start + 4 * n), &word.to_le_bytes()).unwrap();
        }
        self.set(ring(0).write_pointer, start + 4 * words.len() as u64);
    }

    /// A dispatch of one work-item that runs `instruction`.
    fn kernel(&self, at: u64, instruction: u32, done: u64) -> [u64; 8] {
        self.set(at + 16, 256);
        self.set(at + 256, instruction.into());
        [
            u64::from(aql::DISPATCH) | 1 << 16 | 1 << 32 | 1 << 48,
            1 | 1 << 32,
            1 | 1 << 32,
            0,
            at,
            0,
            0,
            done,
        ]
    }

    /// Gives `signal` an event, and returns what to wait for.
    fn event_for(&self, signal: u64) -> [Awaited; 1] {
        let id = self.events.create(true).unwrap();
        self.set(signal + signal::MAILBOX, DATA);
        self.set(signal + signal::EVENT_ID, id.into());
        [Awaited { id, age: 1 }]
    }

    /// Steps the first ring until it rests, and counts the packets done.
    fn run(&self, format: Format) -> Result<usize, String> {
        self.run_on(Arch::Gfx942, format)
    }

    fn run_on(&self, arch: Arch, format: Format) -> Result<usize, String> {
        let ports =
            Ports { space: Arc::clone(self.memory.space(0)), events: Arc::clone(&self.events) };
        let executor = Executor::new(arch, Arc::new(ports), NonZeroUsize::MIN);
        let units =
            Units { memory: &self.pin(), events: &self.events, executor: &executor, notices: None };
        let (mut queue, mut retired) = (Queue::new(format, ring(0)), 0);
        loop {
            match queue.step(&units).map_err(|halt| halt.to_string())? {
                Step::Idle => return Ok(retired),
                step => retired += usize::from(step == Step::Retired),
            }
        }
    }

    fn engine(&self) -> (Arc<Engine>, mpsc::Receiver<Halt>) {
        let (halted, halts) = mpsc::channel();
        let on_halt = Arc::new(move |halt| halted.send(halt).unwrap());
        (
            Engine::new(
                Arch::Gfx942,
                rocspec_sim_exec::Simd::detect(),
                Arc::clone(self.memory.space(0)),
                Arc::clone(&self.events),
                on_halt,
                None,
            ),
            halts,
        )
    }
}

#[test]
fn a_barrier_waits_then_completes_its_signal_and_frees_its_slot() {
    let (bench, [first, done]) = (Bench::new(), SIGNALS);
    let mut event = bench.event_for(done);
    bench
        .pin()
        .write(ring(0).write_pointer + aql::QUEUE_PROPERTIES, &aql::PROFILING_ENABLED.to_le_bytes())
        .unwrap();
    bench.submit_aql(ring(0), [aql::BARRIER_AND.into(), 0, first, 0, 0, 0, 0, done]);
    assert_eq!(bench.run(Format::Aql), Ok(0));
    assert_eq!(bench.events.wait(&mut event, true, Duration::ZERO), Ok(false));

    bench.set(first + signal::VALUE, 0);
    assert_eq!(bench.run(Format::Aql), Ok(1));
    assert_eq!(bench.events.wait(&mut event, true, Duration::ZERO), Ok(true));
    assert_eq!([done + signal::VALUE, ring(0).read_pointer].map(|at| bench.get(at)), [0, 1]);
    assert_eq!(bench.get(ring(0).base), aql::INVALID.into());
    assert!(
        (1..=bench.get(done + signal::END_TICKS)).contains(&bench.get(done + signal::START_TICKS))
    );
}

#[test]
fn each_kind_of_barrier_has_its_own_condition() {
    let [one, zero] = SIGNALS;
    let value = u64::from(aql::VENDOR_BARRIER_VALUE) << 16;
    for (packet, passes) in [
        ([aql::INVALID.into(), 0, 0, 0, 0], false),
        ([aql::BARRIER_AND.into(), one, zero, 0, 0], false),
        ([aql::BARRIER_OR.into(), one, zero, 0, 0], true),
        ([aql::BARRIER_OR.into(), one, 0, 0, 0], false),
        ([value, one, 1, !0, 0], true),
        ([value, one, 1, !1, 0], false),
        ([value, one, 1, !0, 1], false),
        ([value, one, 1, !0, 2], false),
        ([value, one, 2, !0, 2], true),
        ([value, one, !0, !0, 3], true),
    ] {
        let bench = Bench::new();
        bench.set(zero + signal::VALUE, 0);
        bench.submit_aql(ring(0), std::array::from_fn(|n| packet.get(n).copied().unwrap_or(0)));
        assert_eq!(bench.run(Format::Aql), Ok(passes.into()), "{packet:x?}");
    }
}

#[test]
fn what_a_queue_cannot_do_is_named() {
    let aql = |packet| {
        let bench = Bench::new();
        bench.set(DATA, 0xc000_3700);
        bench.submit_aql(ring(0), packet);
        bench.run(Format::Aql).unwrap_err()
    };
    assert_eq!(
        aql([4, 0, 0, 0, 0, 0, 0, 0]),
        "a kernel queue stopped: packet type 0x4 is not supported"
    );
    let list = u64::from(aql::VENDOR_PM4_LIST) << 16;
    assert_eq!(
        aql([list, DATA, 2, 0, 0, 0, 0, 0]),
        "a kernel queue stopped: PM4 command 0x37 is not supported"
    );
    assert_eq!(
        aql([3, UNMAPPED, 0, 0, 0, 0, 0, 0]),
        "a kernel queue stopped: access to unmapped address 0x70000008"
    );

    let sdma = |words: &[u32]| {
        let bench = Bench::new();
        bench.submit_sdma(words);
        bench.run(Format::Sdma).unwrap_err()
    };
    assert_eq!(sdma(&[0x63]), "a copy queue stopped: the packet with header 0x63 is not supported");
    let wild_copy = [sdma::COPY, 7, 0, low(DATA), 0, low(UNMAPPED), 0];
    assert_eq!(sdma(&wild_copy), "a copy queue stopped: access to unmapped address 0x70000000");
}

#[test]
fn a_copy_waits_for_its_dependency_and_then_signals() {
    let (bench, [first, done]) = (Bench::new(), SIGNALS.map(|signal| signal + signal::VALUE));
    let mut event = bench.event_for(SIGNALS[1]);
    bench.set(ring(0).read_pointer, 3 * RING_BYTES - 8);
    bench.set(ring(0).write_pointer, 3 * RING_BYTES - 8);
    bench.submit_sdma(&[sdma::NOP, sdma::NOP]);
    bench.submit_sdma(&[
        sdma::POLL | sdma::POLL_MEMORY | sdma::POLL_EQUAL << 28,
        low(first),
        0,
        0,
        !0,
        0,
    ]);
    bench.submit_sdma(&[sdma::FILL | 2 << 30, low(DATA), 0, 0x0403_0201, 4]);
    bench.submit_sdma(&[sdma::COPY, 5, 0, low(DATA), 0, low(DATA + 8), 0]);
    bench.submit_sdma(&[sdma::FENCE, low(DATA + 16), 0, 77]);
    bench.submit_sdma(&[sdma::TIMESTAMP, low(DATA + 24), 0]);
    bench.submit_sdma(&[sdma::ATOMIC | sdma::ATOMIC_ADD_64 << 25, low(done), 0, !0, !0, 0, 0, 0]);
    bench.submit_sdma(&[sdma::TRAP, event[0].id]);
    assert_eq!((bench.run(Format::Sdma), bench.get(DATA)), (Ok(2), 0));

    bench.set(first, 0);
    assert_eq!(bench.run(Format::Sdma), Ok(7));
    assert_eq!([DATA + 8, DATA + 16, done].map(|at| bench.get(at)), [0x0201_0403_0201, 77, 0]);
    assert_ne!(bench.get(DATA + 24), 0);
    assert_eq!(bench.events.wait(&mut event, true, Duration::ZERO), Ok(true));
}

#[test]
fn a_rectangle_is_copied_between_different_pitches() {
    for (arch, pitch_at) in [(Arch::Gfx942, 13), (Arch::Gfx1100, 13), (Arch::Gfx1201, 16)] {
        let bench = Bench::new();
        bench.pin().write(DATA, &std::array::from_fn::<u8, 64, _>(|n| n as u8)).unwrap();
        // Two slices of two rows of one 2-byte element, from (1, 1) of rows of 4 in slices of 16.
        bench.submit_sdma(&[sdma::COPY | sdma::COPY_RECTANGLE << 8 | 1 << 29]);
        bench.submit_sdma(&[low(DATA), 0, 1 | 1 << 16, 3 << pitch_at, 15]);
        bench.submit_sdma(&[low(DATA + 64), 0, 0, 0, 1]);
        bench.submit_sdma(&[1 << 16, 1]);
        assert_eq!(bench.run_on(arch, Format::Sdma), Ok(1));
        assert_eq!(bench.get(DATA + 64).to_le_bytes(), [10, 11, 18, 19, 42, 43, 50, 51]);
    }
}

#[test]
fn a_kernel_that_never_ends_holds_up_no_other_queue() {
    let bench = Bench::new();
    let (engine, _halts) = bench.engine();
    let mut event = bench.event_for(SIGNALS[1]);
    bench.submit_aql(ring(0), bench.kernel(KERNEL, S_BRANCH_TO_ITSELF, SIGNALS[0]));
    bench.submit_aql(ring(1), bench.kernel(KERNEL + 0x1000, S_ENDPGM, SIGNALS[1]));
    let [endless, _] = [0, 1].map(|number| engine.create_queue(Format::Aql, ring(number)).unwrap());

    assert_eq!(bench.events.wait(&mut event, true, LONG), Ok(true));
    assert_eq!(SIGNALS.map(|signal| bench.get(signal + signal::VALUE)), [1, 0]);
    assert_eq!(engine.unfinished().as_deref(), Some("kernel `0x108000` is still running"));
    engine.destroy_queue(endless).unwrap();
    assert_eq!(engine.unfinished(), None);
}

#[test]
fn a_trap_halts_the_gpu_and_completes_nothing() {
    let bench = Bench::new();
    let (engine, halts) = bench.engine();
    bench.submit_aql(ring(0), bench.kernel(KERNEL, S_TRAP_2, SIGNALS[0]));
    engine.create_queue(Format::Aql, ring(0)).unwrap();
    let message = halts.recv_timeout(LONG).unwrap().to_string();
    assert!(message.contains("`s_trap 2` at 0x108100"), "{message}");
    assert_eq!(bench.get(SIGNALS[0] + signal::VALUE), 1);
}
