//! Follows kernels through one intercept queue.
//!
//! A traced dispatch completes a polled signal of ours. If it had a signal of its own, a barrier
//! packet behind it completes that one, so the device alone keeps the workload's order and no host
//! thread stands between a kernel and whoever waits for it. Ends are collected later, in passing.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use hsa_sys::{Agent, Packet, PacketWriter, Signal, Span};
use rocspec_counts::Sheet;
use rocspec_hooks::lock;
use rocspec_record::Domain;

use super::counting;
use super::journal::{self, Gap, Origin, Work};
use super::session::{self, Session};
use super::signals::Lease;

/// Launches collect ends only this often: to look at a signal that the device is about to write
/// slows both sides down.
const BATCH: usize = 64;

/// Our side of an intercept queue.
pub struct TracedQueue {
    agent: Agent,
    node: u32,
    /// From 1, in the order of creation.
    pub number: u64,
    reservations: Mutex<VecDeque<Reservation>>,
    running: Mutex<VecDeque<Running>>,
}

/// Slots that a thread has claimed. The runtime passes their packets on from whichever thread next
/// rings the doorbell, or much later from its own if the device's queue is full, so who launched
/// a packet, and whether recording was paused, must be noted here.
struct Reservation {
    slots: Range<u64>,
    origin: Option<Origin>,
}

struct Running {
    work: Work,
    lease: Arc<Lease>,
    /// The software GPU writes to it until the kernel has finished.
    sheet: Option<Box<Sheet>>,
}

impl TracedQueue {
    pub fn new(agent: Agent, node: u32) -> Self {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
        let number = NEXT_NUMBER.fetch_add(1, Relaxed);
        Self { agent, node, number, reservations: Mutex::default(), running: Mutex::default() }
    }

    /// Claims `count` slots through `claim`, which returns the first.
    pub fn reserve(&self, count: u64, claim: impl FnOnce() -> u64) -> u64 {
        let origin = Origin::here(Domain::Kernel);
        let mut reservations = lock(&self.reservations);
        let first = claim();
        if count > 0 {
            reservations
                .push_back(Reservation { slots: first..first.saturating_add(count), origin });
        }
        first
    }

    /// Who launched the packet in this slot, if it is to be recorded.
    fn origin(&self, slot: u64) -> Option<Origin> {
        let mut reservations = lock(&self.reservations);
        while reservations.front().is_some_and(|oldest| oldest.slots.end <= slot) {
            reservations.pop_front();
        }
        match reservations.front() {
            Some(oldest) if oldest.slots.contains(&slot) => oldest.origin,
            // The write index was moved in some other way.
            _ => Origin::here(Domain::Kernel),
        }
    }

    /// Records the ends of finished kernels, oldest first, and counts the kernels that are left.
    pub fn collect(&self, session: &Session) -> usize {
        let mut running = lock(&self.running);
        // Looking at all the signals first lets their cache misses overlap.
        let done = running.iter().take_while(|kernel| kernel.lease.is_done()).count();
        running.drain(..done).for_each(|kernel| self.record_end(session, &kernel));
        running.len()
    }

    /// Gives up on the kernels that have not finished. Their signals are never used again.
    pub fn retire(&self, session: &Session) {
        for kernel in lock(&self.running).drain(..) {
            if kernel.lease.is_done() {
                self.record_end(session, &kernel);
            } else {
                std::mem::forget(kernel);
            }
        }
    }

    fn record_end(&self, session: &Session, kernel: &Running) {
        let mut span = Span::default();
        let get_time = session.runtime.get_dispatch_time;
        // SAFETY: the signal is ours, and `span` is writable.
        if unsafe { get_time(self.agent, kernel.lease.signal, &mut span) }.is_ok() {
            let span = session.clock.nanoseconds(span);
            if let Some(sheet) = &kernel.sheet {
                kernel.work.counted(sheet, span);
            }
            kernel.work.done(span);
        } else {
            Gap::KernelTime.note();
        }
    }

    /// Records a launch, and returns the signal that its packet must complete. If the launch is to be
    /// counted, the packet gets a ticket.
    fn launch(
        &self,
        session: &'static Session,
        packet: &mut Packet,
        origin: Origin,
    ) -> Option<Arc<Lease>> {
        let symbol = session.symbols.kernel_id(session, packet.kernel_object);
        let work = journal::kernel(origin, symbol, self.node, self.number, packet);
        let Some(lease) = session.kernel_signals.lend(&session.runtime).map(Arc::new) else {
            Gap::KernelTime.note();
            return None;
        };
        let sheet = counting::sheet_for(symbol);
        if let Some(sheet) = &sheet {
            packet.reserved1 = sheet.ticket();
        }
        let mut running = lock(&self.running);
        running.push_back(Running { work, lease: lease.clone(), sheet });
        if running.len().is_multiple_of(BATCH) {
            drop(running);
            self.collect(session);
        }
        Some(lease)
    }

    /// Passes one packet on, as one packet or two.
    fn forward(
        &self,
        session: &'static Session,
        packet: &Packet,
        slot: u64,
        write: impl Fn(&[Packet]),
    ) {
        let (origin, packet) = (self.origin(slot), &mut { *packet });
        let lease = match (packet.header & Packet::TYPE_MASK, origin) {
            (Packet::DISPATCH, Some(origin)) => self.launch(session, packet, origin),
            (Packet::VENDOR, Some(_)) if packet.setup as u8 == Packet::CLUSTER_FORMAT => {
                Gap::ClusterLaunch.note();
                None
            }
            _ => None,
        };
        let ours = lease.as_ref().map(|lease| lease.signal);
        // In a packet that keeps something else there, this merely fails to find a signal.
        session.stand_ins.set(packet.completion, lease);
        match ours {
            None => write(std::slice::from_ref(packet)),
            Some(completion) if packet.completion == Signal::NONE => {
                write(&[Packet { completion, ..*packet }]);
            }
            Some(completion) => write(&[Packet { completion, ..*packet }, relay(packet)]),
        }
    }
}

/// The packet that completes a dispatch's own signal once the dispatch is done.
fn relay(dispatch: &Packet) -> Packet {
    let release = dispatch.header & Packet::RELEASE_FENCE_MASK;
    let header = Packet::BARRIER_AND | Packet::BARRIER_BIT | release;
    Packet { header, completion: dispatch.completion, ..Packet::default() }
}

/// The handler of every intercept queue; `queue` is its [`TracedQueue`].
pub unsafe extern "C" fn rewrite(
    packets: *const Packet,
    count: u64,
    first_slot: u64,
    queue: *mut c_void,
    write: PacketWriter,
) {
    // SAFETY: the runtime passes `count` packets and the data that was registered, which outlives
    // its queue; `write` copies what it is given.
    unsafe {
        let Some(session) = session::active() else { return write(packets, count) };
        let queue = &*queue.cast::<TracedQueue>();
        let write = |packets: &[Packet]| write(packets.as_ptr(), packets.len() as u64);
        match std::slice::from_raw_parts(packets, count as usize) {
            [packet] => queue.forward(session, packet, first_slot, write),
            // When the device's queue is full the runtime can set aside one write, but not two.
            several => {
                let all = std::cell::RefCell::new(Vec::new());
                for (packet, slot) in several.iter().zip(first_slot..) {
                    queue.forward(session, packet, slot, |some| all.borrow_mut().extend(some));
                }
                write(&all.borrow());
            }
        }
    }
}
