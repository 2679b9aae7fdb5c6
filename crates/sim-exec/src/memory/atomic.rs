//! Atomic updates. Device memory is shared with other threads and with the workload itself, so
//! there they are the host's own atomics.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

use super::address::{Address, Piecewise, Space};
use super::space::Window;
use super::transfer::locate;
use crate::Cause;
use crate::observe::AccessKind;
use crate::step::{Emitter, Stop};
use crate::vector::{Float, bf16_to_f32, f16_to_f32, f32_to_bf16, f32_to_f16};
use crate::wave::{Register, Wave, lanes_of};

/// Takes the value in memory and two operands, all extended with zeros, and gives the new value.
pub type Update = fn(u64, u64, u64) -> u64;

/// The update that an opcode names, in the words of either DS or the other encodings.
pub fn update_of(operation: &str, ty: &str) -> Option<Update> {
    Some(match (operation, ty) {
        ("add", "f32") => |old, a, _| (single(old) + single(a)).to_bits().into(),
        ("min", "f32") => |old, a, _| single(old).least(single(a)).to_bits().into(),
        ("max", "f32") => |old, a, _| single(old).greatest(single(a)).to_bits().into(),
        ("cmpst", "f32") => {
            |old, expected, new| if single(old) == single(expected) { new } else { old }
        }
        ("cmpstore" | "cmpswap", "f32") => {
            |old, new, expected| if single(old) == single(expected) { new } else { old }
        }
        ("cmpstore", "f64") => {
            |old, new, expected| if double(old) == double(expected) { new } else { old }
        }
        ("add", "f64") => |old, a, _| (double(old) + double(a)).to_bits(),
        ("min", "f64") => |old, a, _| double(old).least(double(a)).to_bits(),
        ("max", "f64") => |old, a, _| double(old).greatest(double(a)).to_bits(),
        ("cmpst", "f64") => {
            |old, expected, new| if double(old) == double(expected) { new } else { old }
        }
        ("pk_add", "f16") => |old, a, _| add_halves(old, a, f16_to_f32, f32_to_f16),
        ("pk_add", "bf16") => |old, a, _| add_halves(old, a, bf16_to_f32, f32_to_bf16),
        ("min", "i32") | ("smin", "") => |old, a, _| (old as i32).min(a as i32) as u64,
        ("max", "i32") | ("smax", "") => |old, a, _| (old as i32).max(a as i32) as u64,
        ("min", "i64") | ("smin", "x2") => |old, a, _| (old as i64).min(a as i64) as u64,
        ("max", "i64") | ("smax", "x2") => |old, a, _| (old as i64).max(a as i64) as u64,
        ("min" | "umin", _) => |old, a, _| old.min(a),
        ("max" | "umax", _) => |old, a, _| old.max(a),
        ("swap" | "storexchg", _) => |_, a, _| a,
        // RDNA's `ds_cmpstore` takes its operands in the other order than gfx9's `ds_cmpst`.
        ("cmpswap" | "cmpstore", _) => |old, new, expected| if old == expected { new } else { old },
        ("cmpst", _) => |old, expected, new| if old == expected { new } else { old },
        ("add", _) => |old, a, _| old.wrapping_add(a),
        ("sub", _) => |old, a, _| old.wrapping_sub(a),
        ("csub" | "sub_clamp", _) => |old, a, _| old.saturating_sub(a),
        ("cond_sub", _) => |old, a, _| old.checked_sub(a).unwrap_or(old),
        ("rsub", _) => |old, a, _| a.wrapping_sub(old),
        ("inc", _) => |old, limit, _| if old >= limit { 0 } else { old + 1 },
        ("dec", _) => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
        ("wrap", _) => |old, a, b| if old >= a { old - a } else { old + b },
        ("and", _) => |old, a, _| old & a,
        ("or", _) => |old, a, _| old | a,
        ("xor", _) => |old, a, _| old ^ a,
        ("mskor", _) => |old, cleared, set| old & !cleared | set,
        _ => return None,
    })
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

fn double(bits: u64) -> f64 {
    f64::from_bits(bits)
}

fn add_halves(a: u64, b: u64, widen: fn(u16) -> f32, narrow: fn(f32) -> u16) -> u64 {
    let sum = |at: u32| u64::from(narrow(widen((a >> at) as u16) + widen((b >> at) as u16))) << at;
    sum(0) | sum(16)
}

pub struct Atomic {
    pub address: Address,
    pub update: Update,
    /// 1 or 2.
    pub dwords: usize,
    pub operands: [Option<Register>; 2],
    /// Where the old value goes.
    pub result: Option<Register>,
}

impl Emitter {
    pub fn atomic(&mut self, atomic: Atomic) {
        let Atomic { address: Address { space, .. }, dwords, .. } = atomic;
        let bytes = 4 * dwords;
        self.observe_access(AccessKind::Atomic, atomic.address, 0, bytes);
        self.step(move |wave, context| {
            let lanes = atomic.address.lanes.read(wave);
            let (mut window, mut is_poll) = (Window::EMPTY, false);
            for lane in lanes_of(lanes) {
                let address = atomic.address.of_lane(wave, lane);
                let [a, b] = atomic
                    .operands
                    .map(|first| first.map_or(0, |r| value_of(wave, r, dwords, lane)));
                let update = |old| (atomic.update)(old, a, b);
                let is_shared = space.at(address) == Space::Global;
                is_poll |= is_shared && atomic.result.is_some();
                let old = match locate(&mut window, space, context, address, bytes) {
                    _ if !address.is_multiple_of(bytes as u64) => {
                        Err(Cause::MisalignedAtomic { address })
                    }
                    // SAFETY: a window's memory is usable for the length of the slice, and is
                    // aligned on the host as it is on the device.
                    Some(host) => Ok(unsafe { update_at(host, dwords, is_shared, update) }),
                    None => {
                        let access =
                            Piecewise { context, scratch: &mut wave.scratch, space, address, lane };
                        update_piecewise(access, bytes, update)
                    }
                };
                let old = old.map_err(|cause| Stop::fault(cause, Some(lane)))?;
                (context.spare[0][lane], context.spare[1][lane]) = (old as u32, (old >> 32) as u32);
            }
            if let Some(first) = atomic.result {
                context.commit(wave, &[first, first.plus(1)][..dwords], lanes);
            }
            context.polls += u32::from(is_poll);
            Ok(())
        });
    }
}

fn value_of(wave: &Wave, first: Register, dwords: usize, lane: usize) -> u64 {
    let high = if dwords == 2 { wave.row(first.plus(1))[lane] } else { 0 };
    u64::from(high) << 32 | u64::from(wave.row(first)[lane])
}

/// Returns the old value. Memory that is not shared needs no locked instruction.
///
/// # Safety
/// `dwords` dwords at `host` must be readable, writable and aligned to their size.
#[inline(always)]
unsafe fn update_at(
    host: *mut u8,
    dwords: usize,
    is_shared: bool,
    update: impl Fn(u64) -> u64,
) -> u64 {
    let narrow = |old: u32| update(old.into()) as u32;
    // SAFETY: the caller's promise covers each of these accesses.
    unsafe {
        match (dwords, is_shared) {
            (1, false) => host.cast::<u32>().replace(narrow(host.cast::<u32>().read())).into(),
            (_, false) => host.cast::<u64>().replace(update(host.cast::<u64>().read())),
            (1, true) => {
                let cell = AtomicU32::from_ptr(host.cast());
                let (Ok(old) | Err(old)) =
                    cell.fetch_update(SeqCst, SeqCst, |old| Some(narrow(old)));
                old.into()
            }
            (_, true) => {
                let cell = AtomicU64::from_ptr(host.cast());
                let (Ok(old) | Err(old)) =
                    cell.fetch_update(SeqCst, SeqCst, |old| Some(update(old)));
                old
            }
        }
    }
}

fn update_piecewise(
    mut access: Piecewise,
    bytes: usize,
    update: impl Fn(u64) -> u64,
) -> Result<u64, Cause> {
    let mut old = [0; 8];
    access.read(&mut old[..bytes])?;
    let old = u64::from_le_bytes(old);
    access.write(&update(old).to_le_bytes()[..bytes])?;
    Ok(old)
}
