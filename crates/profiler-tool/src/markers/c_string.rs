//! The bytes of a C string.

use std::ffi::c_char;

/// # Safety
/// `text` must be null, which counts as empty, or a C string that outlives `'a`.
#[inline(always)]
pub(super) unsafe fn bytes<'a>(text: *const c_char) -> &'a [u8] {
    if text.is_null() {
        return &[];
    }
    // SAFETY: the caller vouches for the string, and `length` stops at its end.
    unsafe { std::slice::from_raw_parts(text.cast(), length(text)) }
}

/// `strlen`, without the call into the C library, which takes longer than measuring a name.
///
/// # Safety
/// `text` must be a C string.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn length(text: *const c_char) -> usize {
    const BLOCK: usize = 16;
    let zeroes_in = |block: *const c_char| {
        let mask: u32;
        // SAFETY: each block holds a byte of the string and, being aligned, lies within that
        // byte's page. Assembly may read the bytes around the string, which Rust may not.
        unsafe {
            std::arch::asm!(
                "pxor {zeroes}, {zeroes}",
                "pcmpeqb {zeroes}, xmmword ptr [{block}]",
                "pmovmskb {mask:e}, {zeroes}",
                zeroes = out(xmm_reg) _,
                block = in(reg) block,
                mask = lateout(reg) mask,
                options(nostack, pure, readonly, preserves_flags),
            );
        }
        mask
    };
    let before = text.addr() % BLOCK;
    let (mut passed, mut next) = (0, BLOCK - before);
    let mut zeroes = zeroes_in(text.wrapping_sub(before)) >> before;
    while zeroes == 0 {
        zeroes = zeroes_in(text.wrapping_add(next));
        (passed, next) = (next, next + BLOCK);
    }
    passed + zeroes.trailing_zeros() as usize
}

#[cfg(not(target_arch = "x86_64"))]
use libc::strlen as length;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_is_found_at_every_alignment() {
        for start in 0..32 {
            for length in 0..70 {
                let mut memory = [0u8; 128];
                memory[start..start + length].fill(b'x');
                // SAFETY: a zero follows the string, within the array.
                assert_eq!(unsafe { bytes(memory[start..].as_ptr().cast()) }, vec![b'x'; length]);
            }
        }
    }
}
