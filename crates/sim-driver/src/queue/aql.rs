//! AQL queues: kernel dispatches and barriers, in packets of 64 bytes that run one after another.

use std::sync::atomic::Ordering;

use rocspec_sim_exec::{Dispatch, Fault, Launch, Progress};

use super::counting::Counting;
use super::notice::{self, Notice};
use super::signal::Signal;
use super::{Halt, PacketError, Ring, Step, Units};
use crate::checking::DispatchCheck;
use crate::clock;
use crate::memory::Pinned;
use crate::symbols::Kernel;

pub const PACKET_BYTES: u64 = 64;

pub const VENDOR: u8 = 0;
pub const INVALID: u8 = 1;
pub const DISPATCH: u8 = 2;
pub const BARRIER_AND: u8 = 3;
pub const BARRIER_OR: u8 = 5;
pub const VENDOR_PM4_LIST: u8 = 1;
pub const VENDOR_BARRIER_VALUE: u8 = 2;
pub const PM4_ACQUIRE_MEM: u32 = 0x58;

/// Where the read pointer is within the runtime's `amd_queue_t`.
pub const QUEUE_READ_POINTER: u64 = 128;
pub const QUEUE_PROPERTIES: u64 = 180;
pub const PROFILING_ENABLED: u32 = 1 << 3;

struct Packet {
    bytes: [u8; PACKET_BYTES as usize],
    index: u64,
    address: u64,
    start_ticks: u64,
}

impl Packet {
    /// The packet's `n`th 64-bit word.
    fn word(&self, n: usize) -> u64 {
        u64::from_le_bytes(self.bytes.as_chunks().0[n])
    }

    /// The packet's `n`th 32-bit word.
    fn half_word(&self, n: usize) -> u32 {
        u32::from_le_bytes(self.bytes.as_chunks().0[n])
    }

    fn kernel_object(&self) -> u64 {
        self.word(4)
    }

    fn completion_signal(&self) -> Option<Signal> {
        Signal::from_handle(self.word(7))
    }
}

pub struct AqlQueue {
    pub ring: Ring,
    /// The first packet, once it has been read.
    current: Option<Packet>,
    dispatch: Option<Box<Dispatch>>,
    counting: Option<Counting>,
    notice: Option<Notice>,
    check: Option<DispatchCheck>,
}

impl AqlQueue {
    pub fn new(ring: Ring) -> Self {
        Self { ring, current: None, dispatch: None, counting: None, notice: None, check: None }
    }

    pub fn step(&mut self, units: &Units) -> Result<Step, Halt> {
        let halt = |cause| Halt::Queue { queue: "a kernel", cause };
        let packet = match self.current.take() {
            Some(packet) => Some(packet),
            None => self.fetch(units.memory).map_err(halt)?,
        };
        let Some(packet) = packet else { return Ok(Step::Idle) };
        let step = if packet.bytes[0] == DISPATCH {
            self.run_kernel(&packet, units)
                .map_err(|fault| kernel_halt(&packet, fault, units.memory))?
        } else if run_control(&packet, units).map_err(halt)? {
            Step::Retired
        } else {
            Step::Idle
        };
        match step {
            Step::Retired => {
                self.notice = None;
                self.retire(&packet, units).map_err(halt)?;
            }
            Step::Busy => {
                self.notice = self.notice.take().or_else(|| notice_if_long(&packet, units));
                self.current = Some(packet);
            }
            Step::Idle => self.current = Some(packet),
        }
        Ok(step)
    }

    pub fn running_kernel(&self, memory: &Pinned) -> Option<String> {
        let packet = self.current.as_ref().filter(|_| self.dispatch.is_some())?;
        Some(Kernel::at(packet.kernel_object(), memory).name)
    }

    fn queue_address(&self) -> u64 {
        self.ring.read_pointer - QUEUE_READ_POINTER
    }

    fn fetch(&self, memory: &Pinned) -> Result<Option<Packet>, PacketError> {
        let Some(index) = self.ring.next(memory)? else { return Ok(None) };
        let address = self.ring.address(index.wrapping_mul(PACKET_BYTES));
        // The runtime takes a slot first, and writes the header when the rest is in place.
        if memory.u32_at(address)?.load(Ordering::Acquire) as u8 == INVALID {
            return Ok(None);
        }
        let mut packet = Packet { bytes: [0; _], index, address, start_ticks: clock::gpu_ticks() };
        memory.read(address, &mut packet.bytes)?;
        Ok(Some(packet))
    }

    fn run_kernel(&mut self, packet: &Packet, units: &Units) -> Result<Step, Box<Fault>> {
        let mut dispatch = match self.dispatch.take() {
            Some(dispatch) => dispatch,
            None => {
                let launch = Launch {
                    packet: packet.bytes,
                    packet_address: packet.address,
                    queue_address: self.queue_address(),
                    dispatch_id: packet.index,
                };
                self.counting = Counting::of(packet.word(6));
                self.check =
                    DispatchCheck::start(units.executor, packet.kernel_object(), packet.word(5));
                let counter = self.counting.iter().map(Counting::observer);
                let checker = self.check.iter().map(DispatchCheck::observer);
                let observers = counter.chain(checker).collect();
                Box::new(units.executor.dispatch_observed(&launch, observers)?)
            }
        };
        let progress = dispatch.run_slice();
        self.check.iter().for_each(|check| check.record(units.memory));
        match progress {
            Progress::Running => {
                self.dispatch = Some(dispatch);
                Ok(Step::Busy)
            }
            Progress::Finished => {
                if let Some(counting) = self.counting.take() {
                    counting.deliver();
                }
                Ok(Step::Retired)
            }
            Progress::Fault(fault) => Err(fault),
        }
    }

    fn retire(&self, packet: &Packet, units: &Units) -> Result<(), PacketError> {
        let memory = units.memory;
        let properties =
            memory.u32_at(self.queue_address() + QUEUE_PROPERTIES)?.load(Ordering::Relaxed);
        memory.u32_at(packet.address)?.store(INVALID.into(), Ordering::Release);
        self.ring.advance_to(packet.index + 1, memory)?;
        if let Some(signal) = packet.completion_signal() {
            if properties & PROFILING_ENABLED != 0 {
                signal.stamp(packet.start_ticks, memory)?;
            }
            signal.complete(units)?;
        }
        Ok(())
    }
}

fn notice_if_long(packet: &Packet, units: &Units) -> Option<Notice> {
    let folder = units.notices.filter(|_| clock::since(packet.start_ticks) >= notice::LONG)?;
    let kernel = Kernel::at(packet.kernel_object(), units.memory);
    Some(Notice::post(folder, packet.address, &kernel.name))
}

fn kernel_halt(packet: &Packet, fault: Box<Fault>, memory: &Pinned) -> Halt {
    let kernel = Kernel::at(packet.kernel_object(), memory);
    let code_address = fault.site.as_ref().and_then(|site| kernel.code_address(site.pc));
    Halt::Kernel { kernel: kernel.name, fault, code_address }
}

/// Runs a packet that is no dispatch. False means that it must wait.
fn run_control(packet: &Packet, units: &Units) -> Result<bool, PacketError> {
    let unsupported = |what, code: u8| Err(PacketError::Unsupported { what, code: code.into() });
    match (packet.bytes[0], packet.bytes[2]) {
        (kind @ (BARRIER_AND | BARRIER_OR), _) => {
            let (mut named, mut zero) = (0, 0);
            for signal in (1..=5).filter_map(|n| Signal::from_handle(packet.word(n))) {
                named += 1;
                zero += u32::from(signal.value(units.memory)? == 0);
            }
            Ok(zero == named || (kind == BARRIER_OR && zero > 0))
        }
        (VENDOR, VENDOR_BARRIER_VALUE) => barrier_value_holds(packet, units.memory),
        (VENDOR, VENDOR_PM4_LIST) => run_pm4_list(packet, units).map(|()| true),
        (VENDOR, format) => unsupported("vendor packet format", format),
        (kind, _) => unsupported("packet type", kind),
    }
}

fn barrier_value_holds(packet: &Packet, memory: &Pinned) -> Result<bool, PacketError> {
    let Some(signal) = Signal::from_handle(packet.word(1)) else { return Ok(true) };
    let (found, reference) = (signal.value(memory)? & packet.word(3) as i64, packet.word(2) as i64);
    match packet.half_word(8) {
        0 => Ok(found == reference),
        1 => Ok(found != reference),
        2 => Ok(found < reference),
        3 => Ok(found >= reference),
        code => Err(PacketError::Unsupported { what: "barrier condition", code }),
    }
}

/// The runtime sends one list of raw commands: it empties the caches when it has loaded code.
fn run_pm4_list(packet: &Packet, units: &Units) -> Result<(), PacketError> {
    let list = packet.word(1) & 0xffff_ffff_fffc;
    let words = u64::from(packet.half_word(4) & 0xf_ffff);
    let mut at = 0;
    while at < words {
        let header = units.memory.u32_at(list + 4 * at)?.load(Ordering::Relaxed);
        match header >> 8 & 0xff {
            PM4_ACQUIRE_MEM => units.executor.invalidate_code(),
            code => return Err(PacketError::Unsupported { what: "PM4 command", code }),
        }
        at += u64::from(header >> 16 & 0x3fff) + 2;
    }
    Ok(())
}
