//! The handling of tables and queues, on a mock of runtimes that are not to be had. It shows that
//! we keep to what is written about them, not that they do.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Mutex;

use hsa_sys::*;
use rocspec_hooks::{Unsupported, lock};
use rocspec_record::Domain::{self, Allocation, Copy, Hsa, Kernel};

use super::install;

const GPU: Agent = Agent(7);
const SLOTS: usize = 130;
/// The slots of AMD's table in ROCm 6.3, and in the first version with `hsa_amd_queue_create`.
const OLD: usize = 71;
const NEW: usize = 87;
const EVERYTHING: &[Domain] = &super::TABLE_DOMAINS;

/// The hooks share one session, so tests take turns.
static TURN: Mutex<()> = Mutex::new(());
static CALLS: Mutex<Vec<String>> = Mutex::new(Vec::new());
static HANDLER: Mutex<Option<(PacketHandler, usize)>> = Mutex::new(None);
static WRITTEN: Mutex<Vec<Packet>> = Mutex::new(Vec::new());

/// A table with room past its stated size, so that a stray write shows.
#[repr(C)]
struct Table(TableVersion, [usize; SLOTS]);

struct Mock {
    root: TableVersion,
    core: Table,
    amd: Table,
    image: Table,
}

fn version(major: u32, slots: usize) -> TableVersion {
    TableVersion { major, bytes: (16 + 8 * slots) as u32, step: 0, reserved: 0 }
}

fn called(call: String) -> Status {
    lock(&CALLS).push(call);
    Status::SUCCESS
}

extern "C" fn succeed() -> Status {
    Status::SUCCESS
}

unsafe extern "C" fn iterate_agents(visit: AgentVisitor, data: *mut c_void) -> Status {
    // SAFETY: the visitor is given its own data.
    unsafe { visit(GPU, data) }
}

unsafe extern "C" fn agent_get_info(_: Agent, attribute: u32, value: *mut c_void) -> Status {
    if attribute == info::AGENT_DEVICE.0 {
        // SAFETY: this attribute is a `u32`.
        unsafe { value.cast::<u32>().write(info::DEVICE_GPU) };
    }
    Status::SUCCESS
}

unsafe extern "C" fn intercept_create(
    _: Agent,
    packets: u32,
    _: u32,
    _: Option<QueueErrorHandler>,
    _: *mut c_void,
    scratch: u32,
    _: u32,
    queue: *mut *mut Queue,
) -> Status {
    // SAFETY: the caller passes a place for the queue.
    unsafe { queue.write(std::ptr::dangling_mut()) };
    called(format!("intercept {packets} packets, scratch {scratch}"))
}

extern "C" fn register(_: *mut Queue, handler: PacketHandler, data: *mut c_void) -> Status {
    *lock(&HANDLER) = Some((handler, data as usize));
    Status::SUCCESS
}

extern "C" fn set_priority(_: *mut Queue, priority: u32) -> Status {
    called(format!("priority {priority}"))
}

extern "C" fn set_cu_mask(_: *const Queue, bits: u32, _: *const u32) -> Status {
    called(format!("mask of {bits}"))
}

extern "C" fn create_many(_: Agent, _: *mut QueueDescriptor, count: u32) -> Status {
    called(format!("plain {count}"))
}

unsafe extern "C" fn write(packets: *const Packet, count: u64) {
    // SAFETY: the handler passes that many packets.
    lock(&WRITTEN).extend(unsafe { std::slice::from_raw_parts(packets, count as usize) });
}

impl Mock {
    fn new(amd_slots: usize) -> Self {
        let table = |slots| Table(version(2, slots), [succeed as *const () as usize; SLOTS]);
        let (core, amd, image) = (table(125), table(amd_slots), table(13));
        let mut mock = Self { root: version(3, 6), core, amd, image };
        *mock.slot(slot::IterateAgents) = Some(iterate_agents);
        *mock.slot(slot::AgentGetInfo) = Some(agent_get_info);
        *mock.slot(slot::InterceptCreate) = Some(intercept_create);
        *mock.slot(slot::InterceptRegister) = Some(register);
        *mock.slot(slot::QueueSetPriority) = Some(set_priority);
        *mock.slot(slot::QueueSetCuMask) = Some(set_cu_mask);
        *mock.slot(slot::QueueCreateMany) = Some(create_many);
        mock
    }

    fn slot<F>(&mut self, slot: Slot<F>) -> &mut Option<F> {
        let Position { family, index, .. } = slot.position();
        let table = if family == Family::Core { &mut self.core } else { &mut self.amd };
        // SAFETY: an optional function pointer is a word, in which zero is `None`.
        unsafe { &mut *(&raw mut table.1[index]).cast() }
    }

    fn install(&mut self, wanted: &[Domain]) -> Result<(), Unsupported> {
        let (core, amd) = ((&raw mut self.core).cast(), (&raw mut self.amd).cast());
        let (image, finalizer, tools) = ((&raw mut self.image).cast(), null_mut(), null_mut());
        let mut root = ApiTable { version: self.root, core, amd, finalizer, image, tools };
        // SAFETY: the tables are at least as large as they say.
        unsafe { install(&mut root, wanted.iter().copied().collect()) }
    }

    fn slots(&self) -> [[usize; SLOTS]; 2] {
        [self.core.1, self.amd.1]
    }

    /// Passes requests to the hook of `hsa_amd_queue_create`, and returns what the runtime saw.
    fn create(requests: &mut [QueueDescriptor]) -> Vec<String> {
        let mut mock = Self::new(NEW);
        mock.install(EVERYTHING).unwrap();
        lock(&CALLS).clear();
        let hook = mock.slot(slot::QueueCreateMany).unwrap();
        // SAFETY: there are that many requests.
        assert!(unsafe { hook(GPU, requests.as_mut_ptr(), requests.len() as u32) }.is_ok());
        lock(&CALLS).clone()
    }
}

fn compute_request() -> QueueDescriptor {
    QueueDescriptor { version: 1, ring_bytes: 4096, priority: 2, scratch: 16, ..Default::default() }
}

#[test]
fn a_runtime_that_is_not_understood_is_left_untouched() {
    let _turn = lock(&TURN);
    let refusal = |spoil: fn(&mut Mock)| {
        let mut mock = Mock::new(OLD);
        spoil(&mut mock);
        let before = mock.slots();
        let reason = mock.install(EVERYTHING).unwrap_err();
        assert_eq!(mock.slots(), before);
        reason.to_string()
    };
    assert_eq!(
        refusal(|mock| mock.root.major = 4),
        "its root table has version 4, and only 3 is known"
    );
    assert_eq!(
        refusal(|mock| mock.core.0.major = 1),
        "its core table has version 1, and only 2 is known"
    );
    assert_eq!(
        refusal(|mock| mock.amd.0.major = 3),
        "its AMD table has version 3, and only 2 is known"
    );
    assert_eq!(refusal(|mock| mock.root.bytes = 24), "it has no root table");
    assert_eq!(
        refusal(|mock| mock.amd.0 = version(2, 40)),
        "it has no hsa_amd_memory_async_copy_rect"
    );
    assert_eq!(
        refusal(|mock| *mock.slot(slot::InterceptCreate) = None),
        "it has no hsa_amd_queue_intercept_create"
    );
    // SAFETY: a null root is allowed.
    let refused = unsafe { install(null_mut(), Default::default()) };
    assert_eq!(refused, Err(Unsupported::Missing("root table")));
}

#[test]
fn only_slots_that_exist_and_are_needed_change() {
    let _turn = lock(&TURN);
    let changed = |amd_slots, wanted: &[Domain]| {
        let mut mock = Mock::new(amd_slots);
        let before = mock.amd.1;
        mock.install(wanted).unwrap();
        (0..SLOTS).filter(|&index| mock.amd.1[index] != before[index]).collect::<Vec<_>>()
    };
    assert_eq!(changed(OLD, &[Kernel, Copy]), [2, 3, 4, 5, 15, 16, 40]);
    assert_eq!(changed(NEW - 1, &[Kernel, Copy]), [2, 3, 4, 5, 15, 16, 40, 76, 78]);
    assert_eq!(changed(NEW, &[Kernel]), [2, 4, 76, 86]);
    assert_eq!(changed(NEW, &[]), []);
    assert_eq!(changed(NEW, &[Allocation]), [13, 14, 57, 58]);
    assert_eq!(changed(OLD, &[Hsa]), Vec::from_iter(0..OLD));
    assert_eq!(changed(SLOTS, &[Hsa]), Vec::from_iter(0..NEW));
}

#[test]
fn a_wrapped_call_keeps_its_longest_arguments_and_its_result_even_after_a_restart() {
    /// Like `hsa_ext_program_finalize`, which takes a large structure by value.
    type Long = extern "C" fn(u64, u64, u32, Large, u64, u32, u64) -> u64;
    #[repr(C)]
    struct Large([u64; 18]);
    extern "C" fn long(a: u64, b: u64, c: u32, large: Large, d: u64, e: u32, f: u64) -> u64 {
        called(format!("{a} {b} {c} {} {} {d} {e} {f}", large.0[0], large.0[17]));
        u64::MAX - 1
    }
    let _turn = lock(&TURN);
    let mut mock = Mock::new(OLD);
    mock.image.1[12] = long as *const () as usize;
    mock.install(&[Hsa]).unwrap();
    let mut restarted = Mock { image: mock.image, ..Mock::new(OLD) };
    restarted.install(&[Hsa]).unwrap();
    assert_ne!(restarted.image.1[12], long as *const () as usize);
    // SAFETY: the wrapper stands for the function that it replaced.
    let wrapper = unsafe { std::mem::transmute::<usize, Long>(restarted.image.1[12]) };
    let large = Large(std::array::from_fn(|index| 100 + index as u64));
    assert_eq!(wrapper(1, 2, 3, large, 4, 5, 6), u64::MAX - 1);
    assert_eq!(lock(&CALLS).pop().unwrap(), "1 2 3 100 117 4 5 6");
}

#[test]
fn an_extension_of_an_unknown_version_is_left_untouched() {
    let _turn = lock(&TURN);
    let mut mock = Mock::new(OLD);
    mock.image.0.major = 3;
    let (image, core) = (mock.image.1, mock.core.1);
    mock.install(&[Hsa]).unwrap();
    assert!(mock.image.1 == image && mock.core.1 != core);
}

#[test]
fn compute_queues_made_from_descriptors_are_intercepted_and_others_are_not() {
    let _turn = lock(&TURN);
    let masked = QueueDescriptor { cu_mask: &0xff, cu_mask_bits: 32, ..compute_request() };
    let copy_engine = QueueDescriptor { engine: 1, ..compute_request() };
    let unknown = QueueDescriptor { version: 2, ..compute_request() };
    let mut requests = [masked, copy_engine, unknown, unknown];
    assert_eq!(
        Mock::create(&mut requests),
        ["intercept 64 packets, scratch 16", "priority 2", "mask of 32", "plain 1", "plain 2"]
    );
    assert_eq!(requests.map(|request| request.queue.is_null()), [false, true, true, true]);
}

#[test]
fn packets_of_every_other_type_pass_intact_and_in_order() {
    let _turn = lock(&TURN);
    Mock::create(&mut [compute_request()]);
    let (handler, data) = lock(&HANDLER).unwrap();
    let packet = |kind| Packet {
        header: Packet::BARRIER_BIT | kind,
        setup: Packet::CLUSTER_FORMAT.into(),
        grid: [1, 2, 3],
        reserved1: u64::MAX,
        completion: Signal(0xbad),
        ..Packet::default()
    };
    let packets = [Packet::VENDOR, Packet::BARRIER_AND, 5, 0xfe].map(packet);
    // SAFETY: the handler is given its own data, and as many packets as it is told.
    unsafe {
        handler(packets.as_ptr(), 1, 0, data as *mut c_void, write);
        handler(packets[1..].as_ptr(), 3, 1, data as *mut c_void, write);
    }
    assert_eq!(*lock(&WRITTEN), packets);
}
