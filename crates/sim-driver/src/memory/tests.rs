use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::sync::mpsc;
use std::time::Duration;

use super::*;

const AT: u64 = 0x10_0000;

fn memory() -> Memory {
    Memory::new(2, 16 * PAGE).unwrap()
}

fn allocate(
    memory: &Memory,
    address: u64,
    len: u64,
    source: Source,
) -> Result<Allocated, MemoryError> {
    // SAFETY: each test keeps the memory of its own that it passes.
    unsafe { memory.allocate(address, len, source) }
}

fn mapped(memory: &Memory, address: u64, len: u64) -> Allocated {
    let allocated = allocate(memory, address, len, Source::Vram(0)).unwrap();
    memory.map(allocated.handle, 0).unwrap();
    allocated
}

#[test]
fn vram_is_counted_for_each_gpu_and_comes_back() {
    let memory = memory();
    let first = allocate(&memory, AT, 9 * PAGE + 1, Source::Vram(0)).unwrap();
    assert_eq!((memory.free_vram(0), memory.free_vram(1)), (6 * PAGE, 16 * PAGE));
    assert_eq!(allocate(&memory, 2 * AT, 7 * PAGE, Source::Vram(0)), Err(MemoryError::Exhausted));
    allocate(&memory, 2 * AT, 100 * PAGE, Source::System).unwrap();
    memory.free(first.handle).unwrap();
    assert_eq!(memory.free_vram(0), 16 * PAGE);
    assert_eq!(memory.free(first.handle), Err(MemoryError::UnknownHandle(first.handle)));
}

#[test]
fn only_a_gpu_that_maps_an_allocation_reaches_it() {
    let memory = memory();
    let Allocated { handle, .. } = mapped(&memory, AT, PAGE);
    assert_eq!(memory.space(0).pin().check(AT, PAGE), Ok(()));
    assert_eq!(memory.space(0).pin().check(AT, PAGE + 1), Err(BadAccess::Unmapped(AT + PAGE)));
    assert_eq!(memory.space(0).pin().u64_at(AT + 4).err(), Some(BadAccess::Misaligned(AT + 4)));
    assert_eq!(memory.space(1).translate(AT), None);
    memory.unmap(handle, 0).unwrap();
    assert_eq!(memory.space(0).translate(AT), None);
}

#[test]
fn the_runtime_sees_the_same_bytes_through_the_device_file() {
    let memory = memory();
    mapped(&memory, AT, PAGE);
    let offset = mapped(&memory, 2 * AT, PAGE).file_offset.unwrap();
    memory.space(0).pin().write(2 * AT + 5, b"gpu").unwrap();
    let mut seen = [0; 3];
    let file = std::fs::File::from(memory.backing().as_fd().try_clone_to_owned().unwrap());
    file.read_exact_at(&mut seen, offset + 5).unwrap();
    assert_eq!(&seen, b"gpu");
}

#[test]
fn user_memory_has_a_gpu_address_of_its_own() {
    #[repr(align(4096))]
    struct Page([u8; PAGE as usize]);
    let (memory, mut page) = (memory(), Box::new(Page([0; _])));
    let allocated = allocate(&memory, AT, PAGE, Source::User(page.0.as_mut_ptr() as u64)).unwrap();
    memory.map(allocated.handle, 0).unwrap();
    memory.space(0).pin().write(AT + 7, &[42]).unwrap();
    assert_eq!(page.0[7], 42);
    assert_eq!(
        allocate(&memory, AT, PAGE, Source::User(PAGE)),
        Err(MemoryError::BadHostMemory(PAGE))
    );
}

#[test]
fn a_copy_crosses_from_one_allocation_into_its_neighbour() {
    let memory = memory();
    for page in 0..3 {
        mapped(&memory, AT + page * PAGE, PAGE);
    }
    let (pinned, mut seen) = (memory.space(0).pin(), [0; 6]);
    pinned.write(AT + PAGE - 2, b"across").unwrap();
    pinned.copy(AT + PAGE - 2, AT + 2 * PAGE - 5, 6).unwrap();
    pinned.read(AT + 2 * PAGE - 5, &mut seen).unwrap();
    assert_eq!(&seen, b"across");
}

#[test]
fn bad_ranges_and_overlaps_are_refused() {
    let memory = memory();
    for (address, len) in
        [(0, PAGE), (AT + 8, PAGE), (AT, 0), (AT, u64::MAX), (ADDRESSES.end - PAGE, 2 * PAGE)]
    {
        assert_eq!(
            allocate(&memory, address, len, Source::System),
            Err(MemoryError::BadRange { address, len })
        );
    }
    let first = mapped(&memory, AT, 2 * PAGE);
    assert_eq!(memory.map(first.handle, 0), Ok(()));
    let second = allocate(&memory, AT + PAGE, PAGE, Source::System).unwrap();
    assert_eq!(
        memory.map(second.handle, 0),
        Err(MemoryError::Overlap { address: AT + PAGE, other: AT })
    );
}

#[test]
fn freeing_waits_until_the_gpu_lets_go() {
    let memory = &memory();
    let handle = mapped(memory, AT, PAGE).handle;
    let (freed, hears_freed) = mpsc::channel();
    std::thread::scope(|scope| {
        let pinned = memory.space(0).pin();
        scope.spawn(move || freed.send(memory.free(handle)));
        assert!(hears_freed.recv_timeout(Duration::from_millis(50)).is_err());
        drop(pinned);
        assert_eq!(hears_freed.recv(), Ok(Ok(())));
    });
}
