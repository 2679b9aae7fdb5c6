//! Compares the declarations with the real headers, as assertions for the C++ compiler to check.

#![allow(clippy::unwrap_used)]

use std::mem::offset_of;
use std::path::Path;

use hsa_sys::*;
use rocspec_toolchain::{BuildRequest, Error, Language, Toolchain};

const PRELUDE: &str = "
#define AMD_INTERNAL_BUILD
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_api_trace.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <utility>
template <class R, class... A> std::index_sequence<sizeof(A)...> sizes(R (*)(A...));
template <class R, class... A> constexpr size_t words(R (*)(A...)) {
    return (0 + ... + (std::is_floating_point_v<A> ? 1000 : (sizeof(A) + 7) / 8));
}
";

fn compile(name: &str, checks: &[String]) -> Result<(), Error> {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("hsa-{name}.cpp"));
    let asserts: String = checks.iter().map(|check| format!("static_assert({check});\n")).collect();
    std::fs::write(&source, format!("{PRELUDE}{asserts}")).unwrap();
    let request = BuildRequest::new(Language::Cpp, [source]).flags(["-c"]);
    Toolchain::pinned().unwrap().compile(&request, "gfx942").map(drop)
}

fn table(family: Family) -> &'static str {
    match family {
        Family::Core => "CoreApiTable",
        Family::Amd => "AmdExtTable",
        Family::Image => "ImageExtTable",
        Family::Finalizer => "FinalizerExtTable",
        Family::Tools => "ToolsApiTable",
    }
}

fn slot_checks(position: Position, argument_sizes: &[usize]) -> [String; 2] {
    let table = table(position.family);
    let (name, sizes) = (position.name, format!("{argument_sizes:?}").replace(['[', ']'], ""));
    [
        format!("offsetof({table}, {name}_fn) == {}", position.offset()),
        format!(
            "std::is_same_v<decltype(sizes({table}().{name}_fn)), std::index_sequence<{sizes}>>"
        ),
    ]
}

#[test]
fn slots_have_their_places_and_arguments() {
    let slots = slot::SINCE_ROCM_6.iter();
    let mut checks: Vec<_> =
        slots.flat_map(|&(position, sizes)| slot_checks(position, sizes)).collect();
    let listed = || api::functions().filter(|known| !known.newer).map(|known| known.position);
    for position in listed() {
        let (table, name) = (table(position.family), position.name);
        checks.push(format!("offsetof({table}, {name}_fn) == {}", position.offset()));
        checks.push(format!("words({table}().{name}_fn) <= {}", api::MAX_ARGUMENT_WORDS));
    }
    for family in Family::CALLED {
        let count = listed().filter(|position| position.family == family).count();
        checks.push(format!("sizeof({}) == sizeof(ApiTableVersion) + 8 * {count}", table(family)));
    }
    compile("slots", &checks).unwrap();
}

#[test]
fn a_misplaced_slot_is_caught() {
    let (position, sizes) = slot::SINCE_ROCM_6[0];
    let checks = slot_checks(Position { index: position.index + 1, ..position }, sizes);
    let error = compile("misplaced", &checks).unwrap_err();
    assert!(format!("{error:?}").contains("static assertion failed"), "{error:?}");
}

#[test]
fn layouts_and_numbers_agree() {
    let mut checks = Vec::new();
    macro_rules! fields {
        ($($ours:ty = $theirs:ident { $($field:ident: $member:ident),* })*) => {$($(
            let (theirs, member) = (stringify!($theirs), stringify!($member));
            checks.push(format!("offsetof({theirs}, {member}) == {}", offset_of!($ours, $field)));
        )*)*};
    }
    macro_rules! numbers {
        ($($theirs:literal: $ours:expr,)*) => {$(checks.push(format!("({}) == {}", $theirs, $ours));)*};
    }
    fields! {
        TableVersion = ApiTableVersion { major: major_id, bytes: minor_id, step: step_id }
        ApiTable = HsaApiTable {
            core: core_, amd: amd_ext_, finalizer: finalizer_ext_, image: image_ext_, tools: tools_
        }
        ScratchEvent = hsa_amd_event_scratch_free_end_t { queue: queue, flags: flags }
        ScratchEvent = hsa_amd_event_scratch_alloc_end_t { queue: queue, flags: flags }
        ScratchTakenEvent = hsa_amd_event_scratch_alloc_end_t { bytes: size }
        Packet = hsa_kernel_dispatch_packet_t {
            header: header, setup: setup, workgroup: workgroup_size_x, grid: grid_size_x,
            scratch: private_segment_size, lds: group_segment_size, kernel_object: kernel_object,
            arguments: kernarg_address, completion: completion_signal
        }
        Packet = hsa_barrier_and_packet_t { completion: completion_signal }
        Packet = hsa_amd_barrier_value_packet_t { completion: completion_signal }
        Queue = hsa_queue_t {
            kind: type, features: features, packets: base_address, doorbell: doorbell_signal,
            size: size, id: id
        }
        SignalBlock = amd_signal_t { kind: kind, value: value, start: start_ts, end: end_ts }
        Span = hsa_amd_profiling_dispatch_time_t { start: start, end: end }
        Span = hsa_amd_profiling_async_copy_time_t { start: start, end: end }
        PitchedPointer = hsa_pitched_ptr_t { base: base, pitch: pitch, slice: slice }
        PointerInfo = hsa_amd_pointer_info_t { size: size, kind: type, owner: agentOwner }
        CodeObjectTable = hsa_ven_amd_loader_1_01_pfn_t {
            iterate: hsa_ven_amd_loader_executable_iterate_loaded_code_objects,
            get_info: hsa_ven_amd_loader_loaded_code_object_get_info
        }
        LoaderTable = hsa_ven_amd_loader_1_00_pfn_t {
            query_host_address: hsa_ven_amd_loader_query_host_address
        }
    }
    numbers! {
        "sizeof(ApiTableVersion)": size_of::<TableVersion>(),
        "sizeof(hsa_kernel_dispatch_packet_t)": size_of::<Packet>(),
        "sizeof(hsa_queue_t)": size_of::<Queue>(),
        "sizeof(amd_signal_t)": size_of::<SignalBlock>(),
        "sizeof(hsa_dim3_t)": size_of::<Dim3>(),
        "HSA_API_TABLE_MAJOR_VERSION": ApiTable::MAJOR,
        "HSA_CORE_API_TABLE_MAJOR_VERSION": Family::MAJOR,
        "HSA_AMD_EXT_API_TABLE_MAJOR_VERSION": Family::MAJOR,
        "HSA_IMAGE_API_TABLE_MAJOR_VERSION": Family::MAJOR,
        "HSA_FINALIZER_API_TABLE_MAJOR_VERSION": Family::MAJOR,
        "HSA_TOOLS_API_TABLE_MAJOR_VERSION": Family::TOOLS_MAJOR,
        "HSA_AMD_EVENT_SCRATCH_ALLOC_FLAG_ALT": ScratchEvent::ALTERNATE,
        "HSA_STATUS_SUCCESS": Status::SUCCESS.0,
        "HSA_STATUS_ERROR": Status::ERROR.0,
        "HSA_STATUS_CU_MASK_REDUCED": Status::CU_MASK_REDUCED.0,
        "HSA_PACKET_TYPE_VENDOR_SPECIFIC": Packet::VENDOR,
        "HSA_PACKET_TYPE_KERNEL_DISPATCH": Packet::DISPATCH,
        "HSA_PACKET_TYPE_BARRIER_AND": Packet::BARRIER_AND,
        "(1 << HSA_PACKET_HEADER_WIDTH_TYPE) - 1": Packet::TYPE_MASK,
        "1 << HSA_PACKET_HEADER_BARRIER": Packet::BARRIER_BIT,
        "3 << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE": Packet::RELEASE_FENCE_MASK,
        "HSA_QUEUE_TYPE_COOPERATIVE": Queue::COOPERATIVE,
        "HSA_SIGNAL_CONDITION_LT": Signal::LESS_THAN,
        "HSA_AMD_SIGNAL_AMD_GPU_ONLY": Signal::GPU_ONLY,
        "HSA_EXT_POINTER_TYPE_UNKNOWN": PointerInfo::UNKNOWN,
        "HSA_EXT_POINTER_TYPE_LOCKED": PointerInfo::LOCKED,
        "HSA_EXTENSION_AMD_LOADER": LoaderTable::EXTENSION,
        "hsaHostToDevice": COPY_TO_DEVICE,
        "hsaDeviceToHost": COPY_FROM_DEVICE,
        "hsaDeviceToDevice": COPY_TO_DEVICE | COPY_FROM_DEVICE,
        "HSA_DEVICE_TYPE_CPU": info::DEVICE_CPU,
        "HSA_DEVICE_TYPE_GPU": info::DEVICE_GPU,
        "HSA_SYMBOL_KIND_KERNEL": info::SYMBOL_KERNEL,
    }
    checks.extend(info::ALL.iter().map(|(name, number)| format!("{name} == {number}")));
    compile("layouts", &checks).unwrap();
}
