//! The functions of libdrm with which the runtime asks about a GPU. Real cards still get real answers.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::os::fd::{AsFd, AsRawFd};
use std::ptr;

use super::real::real;
use super::{driver, files};
use crate::clock;
use crate::kfd::Driver;

const LIBDRM: &CStr = c"libdrm.so.2";
const LIBDRM_AMDGPU: &CStr = c"libdrm_amdgpu.so.1";
const DRM_VERSION: (u32, u32) = (3, 57);

/// An `amdgpu_device_handle`. Ours is the driver's address: all of its GPUs are of one kind.
type Device = *const c_void;

/// An `amdgpu_gpu_info`.
#[repr(C)]
struct GpuInfo {
    asic_id: u32,
    revisions: [u32; 2],
    family_id: u32,
    flags_and_clocks: [u64; 3],
    graphics_pipes: [u32; 8],
    counter_khz: u32,
    graphics_setup: [u32; 81],
}

fn driver_of(device: Device) -> Option<&'static Driver> {
    driver().filter(|&driver| ptr::addr_eq(driver, device))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn drmOpenRender(minor: c_int) -> c_int {
    match driver().filter(|driver| driver.topology().has_render_node(minor as u32)) {
        Some(driver) => files::open_device(driver),
        // SAFETY: the call is passed on as it came.
        None => unsafe {
            real!(c"drmOpenRender" in LIBDRM, unsafe extern "C" fn(c_int) -> c_int)(minor)
        },
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amdgpu_device_initialize(
    fd: c_int,
    major: *mut u32,
    minor: *mut u32,
    device: *mut Device,
) -> c_int {
    type Initialize = unsafe extern "C" fn(c_int, *mut u32, *mut u32, *mut Device) -> c_int;
    let Some(driver) = driver().filter(|driver| driver.device_file().is_behind(fd)) else {
        // SAFETY: the call is passed on as it came.
        return unsafe {
            real!(c"amdgpu_device_initialize" in LIBDRM_AMDGPU, Initialize)(
                fd, major, minor, device,
            )
        };
    };
    // SAFETY: the caller passes places for the three results.
    unsafe { ((*major, *minor), *device) = (DRM_VERSION, ptr::from_ref(driver).cast()) };
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amdgpu_device_deinitialize(device: Device) -> c_int {
    match driver_of(device) {
        Some(_) => 0,
        // SAFETY: the call is passed on as it came.
        None => unsafe {
            real!(c"amdgpu_device_deinitialize" in LIBDRM_AMDGPU, unsafe extern "C" fn(Device) -> c_int)(
                device,
            )
        },
    }
}

/// The caller borrows this descriptor, and closes the one that it opened.
#[unsafe(no_mangle)]
unsafe extern "C" fn amdgpu_device_get_fd(device: Device) -> c_int {
    match driver_of(device) {
        Some(driver) => driver.device_file().as_fd().as_raw_fd(),
        // SAFETY: the call is passed on as it came.
        None => unsafe {
            real!(c"amdgpu_device_get_fd" in LIBDRM_AMDGPU, unsafe extern "C" fn(Device) -> c_int)(
                device,
            )
        },
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amdgpu_get_marketing_name(device: Device) -> *const c_char {
    match driver_of(device) {
        Some(_) => c"rocspec software GPU".as_ptr(),
        // SAFETY: the call is passed on as it came.
        None => unsafe {
            real!(c"amdgpu_get_marketing_name" in LIBDRM_AMDGPU, unsafe extern "C" fn(Device) -> *const c_char)(
                device,
            )
        },
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amdgpu_query_gpu_info(device: Device, info: *mut GpuInfo) -> c_int {
    type Query = unsafe extern "C" fn(Device, *mut GpuInfo) -> c_int;
    let Some(driver) = driver_of(device) else {
        // SAFETY: the call is passed on as it came.
        return unsafe { real!(c"amdgpu_query_gpu_info" in LIBDRM_AMDGPU, Query)(device, info) };
    };
    let chip = driver.topology().chip;
    let answer = GpuInfo {
        asic_id: chip.device_id.into(),
        revisions: [0; _],
        family_id: chip.drm_family,
        flags_and_clocks: [0; _],
        graphics_pipes: [0; _],
        counter_khz: (clock::GPU_HZ / 1000) as u32,
        graphics_setup: [0; _],
    };
    // SAFETY: the caller passes a place for the result.
    unsafe { info.write(answer) };
    0
}
