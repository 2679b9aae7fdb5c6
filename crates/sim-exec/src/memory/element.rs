//! What one lane loads or stores: 1, 2, 4, 8, 12 or 16 bytes, held in up to four dwords.

pub type Element = [u32; 4];

/// The registers that an element of `bytes` bytes takes.
pub const fn dwords(bytes: usize) -> usize {
    bytes.div_ceil(4)
}

/// # Safety
/// `BYTES` bytes at `host` must be readable.
#[inline(always)]
pub unsafe fn read<const BYTES: usize>(host: *const u8) -> Element {
    let mut element = [0; 4];
    // SAFETY: the caller vouches for every byte that is read.
    unsafe {
        match BYTES {
            1 => element[0] = host.read().into(),
            2 => element[0] = host.cast::<u16>().read_unaligned().into(),
            _ => {
                for (index, dword) in element[..dwords(BYTES)].iter_mut().enumerate() {
                    *dword = host.cast::<u32>().add(index).read_unaligned();
                }
            }
        }
    }
    element
}

/// # Safety
/// `BYTES` bytes at `host` must be writable.
#[inline(always)]
pub unsafe fn write<const BYTES: usize>(host: *mut u8, element: Element) {
    // SAFETY: the caller vouches for every byte that is written.
    unsafe {
        match BYTES {
            1 => host.write(element[0] as u8),
            2 => host.cast::<u16>().write_unaligned(element[0] as u16),
            _ => {
                for (index, &dword) in element[..dwords(BYTES)].iter().enumerate() {
                    host.cast::<u32>().add(index).write_unaligned(dword);
                }
            }
        }
    }
}

/// Like [`read`], but an aligned 64-bit value is never torn: that is how kernels load atomically.
///
/// # Safety
/// As for [`read`].
#[inline(always)]
pub unsafe fn read_whole<const BYTES: usize>(host: *const u8) -> Element {
    let wide = host.cast::<u64>();
    if BYTES == 8 && wide.is_aligned() {
        // SAFETY: readable by the caller's word, and aligned.
        let value = unsafe { wide.read_volatile() };
        return [value as u32, (value >> 32) as u32, 0, 0];
    }
    // SAFETY: the caller's promise is passed on.
    unsafe { read::<BYTES>(host) }
}

/// Like [`write`], but an aligned 64-bit value is never torn.
///
/// # Safety
/// As for [`write`].
#[inline(always)]
pub unsafe fn write_whole<const BYTES: usize>(host: *mut u8, element: Element) {
    let wide = host.cast::<u64>();
    if BYTES == 8 && wide.is_aligned() {
        // SAFETY: writable by the caller's word, and aligned.
        unsafe { wide.write_volatile(u64::from(element[1]) << 32 | u64::from(element[0])) };
    } else {
        // SAFETY: the caller's promise is passed on.
        unsafe { write::<BYTES>(host, element) }
    }
}

pub fn to_bytes(element: Element) -> [u8; 16] {
    element.iter().rfold(0, |all, &dword| all << 32 | u128::from(dword)).to_le_bytes()
}

pub fn from_bytes(bytes: [u8; 16]) -> Element {
    [0, 32, 64, 96].map(|shift| (u128::from_le_bytes(bytes) >> shift) as u32)
}
