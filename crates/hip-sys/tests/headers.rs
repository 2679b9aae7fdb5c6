//! Compares the declarations with the real headers and the real library.

#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::fs;
use std::mem::offset_of;
use std::path::{Path, PathBuf};

use hip_sys::rtc::Rtc;
use hip_sys::tracer::{API_DATA_BYTES, CallData, FIRST_ARGUMENT};
use hip_sys::{CopyKind, DeviceProperties, Hip, LoadError, SONAMES, Status, api, parameters};
use rocspec_toolchain::{BuildRequest, Language, Toolchain};

const PRELUDE: &str = "
#include <hip/hip_runtime.h>
#include <hip/amd_detail/hip_prof_str.h>
#include <hip/hiprtc.h>
#include <utility>
template <class R, class... A> std::index_sequence<sizeof(A)...> sizes(R (*)(A...));
template <class T> constexpr auto stream(int) -> decltype(T::stream, 0ul) { return offsetof(T, stream); }
template <class T> constexpr size_t stream(long) { return offsetof(T, hStream); }
";

fn build(name: &str, text: &str, flags: &[&str]) -> PathBuf {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&source, text).unwrap();
    let request = BuildRequest::new(Language::Cpp, [source]).flags(flags);
    Toolchain::pinned().unwrap().compile(&request, "gfx942").unwrap().path
}

/// The functions that the tracer's header gives a number.
fn names_in_header() -> BTreeSet<String> {
    let header = Toolchain::pinned().unwrap().include_dir().join("hip/amd_detail/hip_prof_str.h");
    let name = |line: &str| {
        let (name, number) = line.trim().strip_prefix("HIP_API_ID_")?.split_once(" = ")?;
        (name.contains("hip") && number.starts_with(char::is_numeric)).then(|| name.to_owned())
    };
    fs::read_to_string(header).unwrap().lines().filter_map(name).collect()
}

#[test]
fn every_function_of_the_header_is_listed() {
    let mut names = names_in_header();
    assert!(names.contains("hipLaunchKernel"));
    names.retain(|name| api::function(name).is_none());
    assert_eq!(names, BTreeSet::new());
}

#[test]
fn layouts_numbers_and_arguments_agree() {
    let properties = |member| format!("offsetof(hipDeviceProp_tR0600, {member})");
    let numbers: [(String, usize); 29] = [
        ("sizeof(hip_api_data_t)".into(), API_DATA_BYTES),
        ("sizeof(hip_api_data_t)".into(), offset_of!(CallData, user)),
        ("offsetof(hip_api_data_t, correlation_id)".into(), offset_of!(CallData, correlation_id)),
        ("offsetof(hip_api_data_t, args)".into(), FIRST_ARGUMENT),
        ("sizeof(hipDeviceProp_tR0600)".into(), size_of::<DeviceProperties>()),
        (properties("totalGlobalMem"), offset_of!(DeviceProperties, total_memory)),
        (properties("sharedMemPerBlock"), offset_of!(DeviceProperties, shared_memory_per_block)),
        (properties("warpSize"), offset_of!(DeviceProperties, warp_size)),
        (properties("maxThreadsPerBlock"), offset_of!(DeviceProperties, max_threads_per_block)),
        (properties("clockRate"), offset_of!(DeviceProperties, clock_rate)),
        (properties("multiProcessorCount"), offset_of!(DeviceProperties, multiprocessors)),
        (properties("gcnArchName"), offset_of!(DeviceProperties, arch_name)),
        (properties("memoryClockRate"), offset_of!(DeviceProperties, memory_clock_rate)),
        (properties("pciBusID"), offset_of!(DeviceProperties, pci_bus)),
        (properties("pciDeviceID"), offset_of!(DeviceProperties, pci_device)),
        (properties("pciDomainID"), offset_of!(DeviceProperties, pci_domain)),
        (properties("memoryBusWidth"), offset_of!(DeviceProperties, memory_bus_bits)),
        (properties("l2CacheSize"), offset_of!(DeviceProperties, l2_bytes)),
        ("hipHostMallocMapped".into(), hip_sys::HOST_MAPPED as usize),
        ("hipHostMallocCoherent".into(), hip_sys::HOST_COHERENT as usize),
        ("hipErrorNotFound".into(), Status::NOT_FOUND.0 as usize),
        ("hipErrorOutOfMemory".into(), Status::OUT_OF_MEMORY.0 as usize),
        ("hipErrorNoDevice".into(), Status::NO_DEVICE.0 as usize),
        ("hipErrorNotReady".into(), Status::NOT_READY.0 as usize),
        ("hipMemcpyHostToHost".into(), CopyKind::HostToHost as usize),
        ("hipMemcpyHostToDevice".into(), CopyKind::HostToDevice as usize),
        ("hipMemcpyDeviceToHost".into(), CopyKind::DeviceToHost as usize),
        ("hipMemcpyDeviceToDevice".into(), CopyKind::DeviceToDevice as usize),
        ("hipMemcpyDefault".into(), CopyKind::Default as usize),
    ];
    let mut checks = Vec::from(numbers.map(|(theirs, ours)| format!("{theirs} == {ours}")));

    for (name, sizes) in Hip::SIGNATURES.iter().chain(Rtc::SIGNATURES) {
        let sizes = format!("{sizes:?}").replace(['[', ']'], "");
        checks
            .push(format!("std::is_same_v<decltype(sizes({name})), std::index_sequence<{sizes}>>"));
    }
    checks.extend(parameters::COPY_KINDS.map(|(number, name)| format!("{name} == {number}")));
    assert_eq!(parameters::of("hipMemcpy").len(), 4);
    // The list may be newer than the header.
    let in_header = names_in_header();
    for function in api::functions().filter(|function| in_header.contains(function.name)) {
        let arguments = format!("decltype(hip_api_data_t::args.{})", function.name);
        for parameters::Parameter { name, stored, offset } in parameters::of(function.name) {
            checks.push(format!("{FIRST_ARGUMENT} + offsetof({arguments}, {name}) == {offset}"));
            checks.push(format!("sizeof({arguments}::{name}) == {}", stored.bytes()));
        }
        if let Some(offset) = function.stream_offset {
            checks.push(format!("{FIRST_ARGUMENT} + stream<{arguments}>(0) == {offset}"));
        }
    }
    let asserts: String = checks.iter().map(|check| format!("static_assert({check});\n")).collect();
    let flags = ["-c", "-D__HIP_DISABLE_CPP_FUNCTIONS__"];
    build("hip-layouts.cpp", &format!("{PRELUDE}{asserts}"), &flags);
}

#[test]
fn the_real_library_has_every_function() {
    let hip = Hip::load(Toolchain::pinned().unwrap().library_dir()).unwrap();
    // SAFETY: HIP answers with a static C string.
    let text = unsafe { std::ffi::CStr::from_ptr((hip.hipGetErrorString)(Status::OUT_OF_MEMORY)) };
    assert_eq!(text, c"out of memory");
}

#[test]
fn a_missing_old_or_incomplete_library_is_refused() {
    let empty = build("empty.c", "", &["-shared"]);
    let load = |names: &[&str]| {
        let folder = tempfile::tempdir().unwrap();
        names.iter().for_each(|name| _ = fs::copy(&empty, folder.path().join(name)).unwrap());
        Hip::load(folder.path()).err().unwrap()
    };
    assert!(matches!(load(&[]), LoadError::Missing { .. }));
    assert!(matches!(load(&["libamdhip64.so.5"]), LoadError::TooOld(_)));
    assert!(load(&SONAMES).to_string().contains("so.7: undefined symbol: hip"));
}
