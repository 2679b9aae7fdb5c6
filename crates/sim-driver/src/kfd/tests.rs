use std::collections::BTreeSet;

use rocspec_devices::{CHIPS, Chip};
use rocspec_sim_exec::Simd;

use super::*;
use crate::memory::PAGE;

const AT: u64 = 0x10_0000;

fn driver() -> Driver {
    let topology = Topology {
        chip: Chip::DEFAULT,
        gpus: 2,
        host_cores: 2,
        host_memory_bytes: 1 << 30,
        host_simd: Simd::BASELINE,
    };
    Driver::new(topology, Arc::new(|halt| panic!("{halt}")), None).unwrap()
}

fn ask<T>(driver: &Driver, request: Request, mut argument: T) -> Result<T, Refusal> {
    let code = Code { number: request as u8, argument_bytes: size_of::<T>() };
    // SAFETY: the argument has that size, and the tests put only null or valid pointers in it.
    unsafe { driver.ioctl(code, (&raw mut argument).cast()) }.map(|()| argument)
}

fn allocate(driver: &Driver, len: u64, flags: u32) -> Result<abi::AllocMemory, Refusal> {
    let request = abi::AllocMemory {
        address: AT,
        len,
        gpu_id: Topology::gpu_id(1),
        flags,
        ..Default::default()
    };
    ask(driver, Request::AllocMemory, request)
}

fn refusal<T>(answer: Result<T, Refusal>) -> (String, i32) {
    answer.err().map(|refusal| (refusal.to_string(), refusal.errno())).unwrap()
}

#[test]
fn a_request_is_known_by_its_letter_and_number() {
    let code = Code::parse(0xc060_4b02).unwrap();
    assert_eq!(
        (Request::numbered(code.number), code.argument_bytes),
        (Some(Request::CreateQueue), 96)
    );
    assert!(Code::parse(libc::TIOCGWINSZ as u32).is_none());
}

#[test]
fn apertures_are_counted_and_then_listed() {
    let (driver, mut entries) = (driver(), [abi::Apertures::default(); 3]);
    let list = |entries, count| {
        ask(&driver, Request::GetProcessApertures, abi::ProcessApertures { entries, count })
    };
    assert_eq!(list(0, 0).unwrap().count, 2);
    assert_eq!(list(entries.as_mut_ptr() as u64, 3).unwrap().count, 2);
    assert_eq!(entries.map(|entry| entry.gpu_id), [Topology::gpu_id(0), Topology::gpu_id(1), 0]);
    assert_eq!(refusal(list(0, 2)), ("0x0 is no valid pointer".into(), libc::EFAULT));
}

#[test]
fn device_memory_runs_out_quietly() {
    let (driver, vram) = (driver(), Chip::DEFAULT.vram_bytes);
    allocate(&driver, vram - PAGE, abi::MEMORY_VRAM).unwrap();
    let available = abi::AvailableMemory { bytes: 0, gpu_id: Topology::gpu_id(1) };
    assert_eq!(ask(&driver, Request::AvailableMemory, available).unwrap().bytes, PAGE);
    let refusal = allocate(&driver, 2 * PAGE, abi::MEMORY_VRAM).unwrap_err();
    assert_eq!((refusal.errno(), refusal.is_routine()), (libc::ENOMEM, true));
}

#[test]
fn a_queue_needs_a_ring_that_its_own_gpu_can_reach() {
    let driver = driver();
    let handle = allocate(&driver, 2 * PAGE, abi::MEMORY_GTT).unwrap().handle;
    let mut ids = [Topology::gpu_id(1)];
    let map = abi::MapMemory { handle, gpu_ids: ids.as_mut_ptr() as u64, count: 1, done: 0 };
    assert_eq!(ask(&driver, Request::MapMemory, map).unwrap().done, 1);
    let queue = abi::CreateQueue {
        ring_base: AT,
        ring_bytes: PAGE as u32,
        read_pointer: AT + PAGE,
        write_pointer: AT + PAGE + 8,
        gpu_id: Topology::gpu_id(1),
        queue_type: abi::QUEUE_SDMA,
        ..Default::default()
    };
    let create = |queue| ask(&driver, Request::CreateQueue, queue);
    for (wrong, reason) in [
        (
            abi::CreateQueue { gpu_id: Topology::gpu_id(0), ..queue },
            "access to unmapped address 0x100000",
        ),
        (abi::CreateQueue { gpu_id: 5, ..queue }, "no GPU has the id 0x5"),
        (
            abi::CreateQueue { ring_bytes: 0, ..queue },
            "a ring of 0 bytes is no power of two of at least 64",
        ),
        (
            abi::CreateQueue { read_pointer: AT + 1, ..queue },
            "access to misaligned address 0x100001",
        ),
        (abi::CreateQueue { queue_type: 0, ..queue }, "a queue of type 0x0 is not supported"),
    ] {
        assert_eq!(refusal(create(wrong)), (reason.into(), libc::EINVAL));
    }
    let (first, second) = (create(queue).unwrap(), create(queue).unwrap());
    assert_eq!(second.doorbell_offset, first.doorbell_offset + 8);
    ask(&driver, Request::DestroyQueue, first.queue_id).unwrap();
    assert!(ask(&driver, Request::DestroyQueue, first.queue_id).is_err());
}

#[test]
fn a_wait_reports_time_outs_and_ages() {
    let driver = driver();
    let create = abi::CreateEvent { auto_reset: 1, ..Default::default() };
    let event_id = ask(&driver, Request::CreateEvent, create).unwrap().event_id;
    let mut entry = abi::WaitEntry { last_age: 1, event_id, ..Default::default() };
    let wait = abi::WaitEvents { entries: &raw mut entry as u64, count: 1, ..Default::default() };
    assert_eq!(ask(&driver, Request::WaitEvents, wait).unwrap().result, abi::WAIT_TIMEOUT);
    ask(&driver, Request::SetEvent, event_id).unwrap();
    assert_eq!(ask(&driver, Request::WaitEvents, wait).unwrap().result, abi::WAIT_COMPLETE);
    assert_eq!((entry.last_age, size_of_val(&entry)), (2, 48));
}

#[test]
fn malformed_requests_are_refused_with_a_reason() {
    let driver = driver();
    assert_eq!(
        refusal(ask(&driver, Request::AllocMemory, 0u64)).0,
        "its argument has 8 bytes, and needs 40"
    );
    assert_eq!(
        refusal(ask(&driver, Request::FreeMemory, 9u64)).0,
        "no allocation has the handle 0x9"
    );
    assert_eq!(refusal(ask(&driver, Request::SetEvent, 0u32)).0, "no event has the id 0");
    assert_eq!(refusal(allocate(&driver, PAGE, 3)).0, "memory of kind 0x3 is not supported");
    assert!(!ask(&driver, Request::IpcExportHandle, 0u64).unwrap_err().is_routine());
}

/// `devices` and `isa` are both leaves, so neither can take its list from the other.
#[test]
fn the_modelled_chips_are_those_of_the_decoder() {
    let modelled = CHIPS.iter().map(|chip| (chip.name, chip.wave_size));
    let decoded = Arch::ALL.map(|arch| (arch.name(), arch.wave_size()));
    assert_eq!(BTreeSet::from_iter(modelled), BTreeSet::from(decoded));
}
