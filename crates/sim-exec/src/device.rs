//! What the interpreter needs from the driver: memory, interrupts and a clock.

/// One mapping of the GPU's address space, contiguous on the host too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer {
    /// The GPU address of the first byte.
    pub base: u64,
    /// The length in bytes.
    pub len: u64,
    /// Where the first byte is in this process.
    pub host: *mut u8,
}

/// The GPU around the interpreter. It is called from several threads at once.
///
/// # Safety
/// A [`Buffer`] that [`translate`](Device::translate) returns must be readable and writable over its
/// whole length until the interpreter call that asked for it returns; no translation is kept beyond
/// that. `host` and `base` must be equal modulo 8, so that aligned atomics stay aligned.
pub unsafe trait Device: Send + Sync {
    /// The mapping that holds `address`, if there is one.
    fn translate(&self, address: u64) -> Option<Buffer>;

    /// Raises the event that a kernel named with `s_sendmsg`.
    fn interrupt(&self, event_id: u32);

    /// The GPU's counter, in ticks.
    fn clock(&self) -> u64;
}
