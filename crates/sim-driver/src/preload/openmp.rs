//! Ends an OpenMP program that enters a target region for which the GPU has no code.
//!
//! libomptarget would run the region on the host, or fail without naming the GPU.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::slice;
use std::sync::Mutex;

use rocspec_hooks::lock;

use super::real::real;
use super::{device_target, refuse_foreign_code};
use crate::target::Target;

const LIBOMPTARGET: &CStr = c"libomptarget.so.19.1";

type Pointer = *const c_void;

/// The start of a `__tgt_bin_desc`: the device code of one program or library.
#[repr(C)]
struct Images {
    count: i32,
    images: *const Image,
}

/// A `__tgt_device_image`.
#[repr(C)]
struct Image {
    start: *const u8,
    end: *const u8,
    entries: [Pointer; 2],
}

/// The programs and libraries, by load address, whose code for AMD GPUs is all for other ones.
static FOREIGN: Mutex<Vec<(usize, Vec<Target>)>> = Mutex::new(Vec::new());

/// The load address of the program or library that holds `address`.
fn owner(address: Pointer) -> Option<usize> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` takes any address, and fills `info` when it finds it.
    unsafe {
        (libc::dladdr(address, info.as_mut_ptr()) != 0)
            .then(|| info.assume_init().dli_fbase as usize)
    }
}

/// `location` describes a region's source line, and lies in the same file as its code.
fn check_region(location: Pointer) {
    let foreign = lock(&FOREIGN).clone();
    if let Some((_, targets)) = foreign.into_iter().find(|&(base, _)| owner(location) == Some(base))
    {
        refuse_foreign_code(targets);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __tgt_register_lib(images: *const Images) {
    // SAFETY: the compiler wrote this description, and each image lies between its two ends.
    let targets: Vec<Target> = unsafe {
        let code = |image: &Image| {
            slice::from_raw_parts(image.start, image.end.offset_from_unsigned(image.start))
        };
        let all = (0..(*images).count as usize).map(|index| &*(*images).images.add(index));
        all.filter_map(|image| Target::find_in(code(image))).collect()
    };
    if let Some(base) = owner(images.cast()) {
        let device = device_target();
        let mut foreign = lock(&FOREIGN);
        foreign.retain(|&(unloaded, _)| unloaded != base);
        if !targets.is_empty() && !targets.iter().any(|target| target.runs_on(&device)) {
            foreign.push((base, targets));
        }
    }
    // SAFETY: the call is passed on as it came.
    unsafe {
        real!(c"__tgt_register_lib" in LIBOMPTARGET, unsafe extern "C" fn(*const Images))(images)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __tgt_target_kernel(
    location: Pointer,
    device: i64,
    teams: i32,
    threads: i32,
    region: Pointer,
    arguments: Pointer,
) -> i32 {
    type Launch = unsafe extern "C" fn(Pointer, i64, i32, i32, Pointer, Pointer) -> i32;
    check_region(location);
    // SAFETY: the call is passed on as it came.
    unsafe {
        real!(c"__tgt_target_kernel" in LIBOMPTARGET, Launch)(
            location, device, teams, threads, region, arguments,
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __tgt_target_data_begin_mapper(
    location: Pointer,
    device: i64,
    count: i32,
    bases: Pointer,
    starts: Pointer,
    sizes: Pointer,
    kinds: Pointer,
    names: Pointer,
    mappers: Pointer,
) {
    type Begin = unsafe extern "C" fn(
        Pointer,
        i64,
        i32,
        Pointer,
        Pointer,
        Pointer,
        Pointer,
        Pointer,
        Pointer,
    );
    check_region(location);
    // SAFETY: the call is passed on as it came.
    unsafe {
        let begin = real!(c"__tgt_target_data_begin_mapper" in LIBOMPTARGET, Begin);
        begin(location, device, count, bases, starts, sizes, kinds, names, mappers);
    }
}
