//! SDMA queues: the copy engines. A packet is a run of 32-bit words, the first of which names it.

use std::sync::atomic::Ordering;

use rocspec_isa::Arch;

use super::{PacketError, Ring, Step, Units};
use crate::clock;
use crate::memory::{BadAccess, Pinned};

pub const NOP: u32 = 0;
pub const COPY: u32 = 1;
pub const FENCE: u32 = 5;
pub const TRAP: u32 = 6;
pub const POLL: u32 = 8;
pub const ATOMIC: u32 = 10;
pub const FILL: u32 = 11;
pub const TIMESTAMP: u32 = 13;
pub const CACHE_CONTROL: u32 = 17;

pub const COPY_LINEAR: u32 = 0;
pub const COPY_RECTANGLE: u32 = 4;
pub const ATOMIC_ADD_64: u32 = 47;
pub const POLL_EQUAL: u32 = 3;
/// Without this bit a poll is of a register, to flush a cache that we do not have.
pub const POLL_MEMORY: u32 = 1 << 31;

/// The `width` bits of `word` from bit `low` up.
fn bits(word: u32, low: u32, width: u32) -> u32 {
    word >> low & u32::MAX >> (32 - width)
}

fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

pub struct SdmaQueue {
    pub ring: Ring,
}

/// Reads the words of one packet in turn.
struct Reader<'a> {
    ring: &'a Ring,
    memory: &'a Pinned<'a>,
    position: u64,
}

impl Reader<'_> {
    fn words<const N: usize>(&mut self) -> Result<[u32; N], BadAccess> {
        let mut words = [0; N];
        for word in &mut words {
            *word = self.memory.u32_at(self.ring.address(self.position))?.load(Ordering::Relaxed);
            self.position += 4;
        }
        Ok(words)
    }
}

impl SdmaQueue {
    pub fn step(
        &self,
        Units { memory, events, executor, .. }: &Units,
    ) -> Result<Step, PacketError> {
        let Some(position) = self.ring.next(memory)? else { return Ok(Step::Idle) };
        let mut packet = Reader { ring: &self.ring, memory, position };
        let [header] = packet.words()?;
        match (bits(header, 0, 8), bits(header, 8, 8)) {
            (NOP, _) => packet.position += 4 * u64::from(bits(header, 16, 14)),
            (COPY, COPY_LINEAR) => {
                let [last, _, from_low, from_high, to_low, to_high] = packet.words()?;
                memory.copy(
                    join(from_low, from_high),
                    join(to_low, to_high),
                    u64::from(bits(last, 0, 30)) + 1,
                )?;
            }
            (COPY, COPY_RECTANGLE) => {
                copy_rectangle(Widths::of(executor.arch()), bits(header, 29, 3), &mut packet)?
            }
            (FENCE, _) => {
                let [low, high, value] = packet.words()?;
                memory.u32_at(join(low, high))?.store(value, Ordering::Release);
            }
            (TRAP, _) => {
                let [event] = packet.words()?;
                events.interrupt(bits(event, 0, 28));
            }
            (POLL, _) if header & POLL_MEMORY == 0 => packet.position += 4 * 5,
            (POLL, _) if bits(header, 28, 3) == POLL_EQUAL => {
                let [low, high, value, mask, _] = packet.words()?;
                if memory.u32_at(join(low, high))?.load(Ordering::Acquire) & mask != value {
                    return Ok(Step::Idle);
                }
            }
            (ATOMIC, _) if bits(header, 25, 7) == ATOMIC_ADD_64 => {
                let [low, high, add_low, add_high, _, _, _] = packet.words()?;
                memory
                    .u64_at(join(low, high))?
                    .fetch_add(join(add_low, add_high), Ordering::SeqCst);
            }
            (FILL, _) if bits(header, 30, 2) == 2 => {
                let [low, high, value, last] = packet.words()?;
                let words = bits(last, 0, 22) as usize / 4 + 1;
                memory.write(join(low, high), &value.to_le_bytes().repeat(words))?;
            }
            (TIMESTAMP, _) => {
                let [low, high] = packet.words()?;
                memory.u64_at(join(low, high))?.store(clock::gpu_ticks(), Ordering::Relaxed);
            }
            (CACHE_CONTROL, _) => packet.position += 4 * 4,
            _ => {
                return Err(PacketError::Unsupported {
                    what: "the packet with header",
                    code: header,
                });
            }
        }
        self.ring.advance_to(packet.position, memory)?;
        Ok(Step::Retired)
    }
}

/// The bits in the fields of a rectangle copy.
#[derive(Clone, Copy)]
struct Widths {
    xy: u32,
    z: u32,
    /// These are the top bits of their word.
    row_pitch: u32,
    slice_pitch: u32,
}

impl Widths {
    fn of(arch: Arch) -> Self {
        match arch {
            Arch::Gfx1201 => Self { xy: 16, z: 14, row_pitch: 16, slice_pitch: 32 },
            _ => Self { xy: 14, z: 11, row_pitch: 19, slice_pitch: 28 },
        }
    }
}

/// One side of a rectangle copy, in bytes.
struct Surface {
    corner: u64,
    row_pitch: u64,
    slice_pitch: u64,
}

impl Surface {
    /// The packet counts in elements of `1 << element_shift` bytes.
    fn new(words: [u32; 5], widths: Widths, element_shift: u32) -> Self {
        let [low, high, xy, z_and_pitch, slice] = words;
        let bytes = |elements: u32| u64::from(elements) << element_shift;
        let origin = Self {
            corner: join(low, high).wrapping_add(bytes(bits(xy, 0, widths.xy))),
            row_pitch: bytes(z_and_pitch >> (32 - widths.row_pitch)) + bytes(1),
            slice_pitch: bytes(bits(slice, 0, widths.slice_pitch)) + bytes(1),
        };
        let corner = origin.row(bits(xy, 16, widths.xy), bits(z_and_pitch, 0, widths.z));
        Self { corner, ..origin }
    }

    fn row(&self, y: u32, z: u32) -> u64 {
        self.corner.wrapping_add(u64::from(y) * self.row_pitch + u64::from(z) * self.slice_pitch)
    }
}

fn copy_rectangle(
    widths: Widths,
    element_shift: u32,
    packet: &mut Reader,
) -> Result<(), BadAccess> {
    let from = Surface::new(packet.words()?, widths, element_shift);
    let to = Surface::new(packet.words()?, widths, element_shift);
    let [last_xy, last_z] = packet.words()?;
    let row_bytes = u64::from(bits(last_xy, 0, widths.xy) + 1) << element_shift;
    for z in 0..=bits(last_z, 0, widths.z) {
        for y in 0..=bits(last_xy, 16, widths.xy) {
            packet.memory.copy(from.row(y, z), to.row(y, z), row_bytes)?;
        }
    }
    Ok(())
}
