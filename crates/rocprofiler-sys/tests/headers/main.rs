//! Compiles every size, offset, constant and signature against AMD's own headers: those in
//! `ROCPROFILER_SDK_INCLUDE`, else the user's ROCm's. Without any, the tests are ignored.

#![allow(clippy::unwrap_used)]

mod include_folder;

use std::io::Write;
use std::mem::offset_of;
use std::path::Path;
use std::process::{Command, Stdio};

use libtest_mimic::{Arguments, Failed, Trial};
use rocprofiler_sys::*;

const PRELUDE: &str = "
#include <stddef.h>
#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>
#define VERSION (ROCPROFILER_VERSION_MAJOR * 10000 + ROCPROFILER_VERSION_MINOR * 100)
#define MEMBER(type, member) (((type*) 0)->member)
#define IS(value, ...) __builtin_types_compatible_p(__typeof__(value), __VA_ARGS__)
#if ROCPROFILER_VERSION_MAJOR == 0
#define rocprofiler_counter_config_id_t rocprofiler_profile_config_id_t
#define rocprofiler_counter_record_t rocprofiler_record_counter_t
#endif
";

/// Rust's name for a type, and C's.
const TYPES: &[(&str, &str)] = &[
    ("()", "void"),
    ("c_void", "void"),
    ("i8", "char"),
    ("i32", "int32_t"),
    ("u32", "uint32_t"),
    ("u64", "uint64_t"),
    ("usize", "size_t"),
    ("AgentId", "rocprofiler_agent_id_t"),
    ("AgentVersion", "rocprofiler_agent_version_t"),
    ("ConfigId", "rocprofiler_counter_config_id_t"),
    ("ContextId", "rocprofiler_context_id_t"),
    ("CounterId", "rocprofiler_counter_id_t"),
    ("CounterInfoVersion", "rocprofiler_counter_info_version_id_t"),
    ("CounterRecord", "rocprofiler_counter_record_t"),
    ("Dispatch", "rocprofiler_dispatch_counting_service_data_t"),
    ("Status", "rocprofiler_status_t"),
    ("TracingKind", "rocprofiler_callback_tracing_kind_t"),
    ("TracingRecord", "rocprofiler_callback_tracing_record_t"),
    ("UserData", "rocprofiler_user_data_t"),
];

fn main() {
    let folder = include_folder::find();
    let trial = |name, test: fn(&Path) -> Result<(), Failed>| {
        let include = folder.clone().unwrap_or_default();
        Trial::test(name, move || test(&include)).with_ignored_flag(folder.is_none())
    };
    let trials = vec![trial("declarations_agree", agree), trial("wrong_ones_do_not", disagree)];
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn agree(include: &Path) -> Result<(), Failed> {
    let abi = abi_of(include)?;
    let functions = Sdk::signatures(abi).into_iter();
    let mut checks = Vec::from_iter(functions.map(|(name, ours)| is(&format!("&{name}"), ours)));
    checks.extend(constants());
    checks.extend(layouts());
    checks.extend(match abi {
        Abi::V0 => tracing_record::<WORDS_V0>(),
        Abi::V1 => tracing_record::<WORDS_V1>(),
    });
    compile(include, &checks)
}

fn disagree(include: &Path) -> Result<(), Failed> {
    let (wrong_pointer, wrong_record) = (
        std::any::type_name::<unsafe extern "C" fn(*mut AgentId) -> Status>(),
        match abi_of(include)? {
            Abi::V0 => tracing_record::<WORDS_V1>(),
            Abi::V1 => tracing_record::<WORDS_V0>(),
        },
    );
    for checks in [vec![is("&rocprofiler_create_context", wrong_pointer)], wrong_record] {
        let failure = compile(include, &checks).unwrap_err();
        assert!(failure.message().unwrap().contains("static assertion"), "{failure:?}");
    }
    Ok(())
}

fn abi_of(include: &Path) -> Result<Abi, Failed> {
    let text = run_cc(include, &["-E", "-P"], "VERSION")?;
    let factors = text.lines().last().unwrap().split(|it: char| !it.is_ascii_digit());
    let factors: Vec<u32> = factors.filter_map(|factor| factor.parse().ok()).collect();
    let version = Version(factors.chunks(2).map(|pair| pair[0] * pair[1]).sum());
    Ok(version.abi().ok_or(format!("these are the headers of the unknown version {version}"))?)
}

fn constants() -> Vec<String> {
    let constants: [(&str, i64); 11] = [
        ("STATUS_SUCCESS", Status::SUCCESS.0.into()),
        ("STATUS_ERROR_EXCEEDS_HW_LIMIT", Status::EXCEEDS_HW_LIMIT.0.into()),
        ("CALLBACK_TRACING_MARKER_CONTROL_API", TracingKind::MARKER_CONTROL.0.into()),
        ("CALLBACK_TRACING_CODE_OBJECT", TracingKind::CODE_OBJECT.0.into()),
        ("AGENT_INFO_VERSION_0", AgentVersion::DECLARED.0.into()),
        ("COUNTER_INFO_VERSION_0", CounterInfoVersion::DECLARED.0.into()),
        ("MARKER_CONTROL_API_ID_roctxProfilerPause", PAUSE.into()),
        ("MARKER_CONTROL_API_ID_roctxProfilerResume", RESUME.into()),
        ("CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER", KERNEL_SYMBOL.into()),
        ("CALLBACK_PHASE_ENTER", PHASE_ENTER.into()),
        ("AGENT_TYPE_GPU", AGENT_GPU.into()),
    ];
    constants.map(|(theirs, ours)| format!("ROCPROFILER_{theirs} == {ours}")).into()
}

/// Checks the offset and the size of each member, and the struct's size by the given operator.
macro_rules! layout {
    ($ours:ty, $size:tt $theirs:expr; $($member:ident $(as $c:literal)?),*) => {{
        fn size<T, M>(_: fn(&T) -> &M) -> usize {
            size_of::<M>()
        }
        let theirs = $theirs;
        vec![
            format!("{} {} sizeof({theirs})", size_of::<$ours>(), stringify!($size)),
            $({
                let member = *[stringify!($member) $(, $c)?].last().unwrap();
                format!(
                    "offsetof({theirs}, {member}) == {} && sizeof MEMBER({theirs}, {member}) == {}",
                    offset_of!($ours, $member),
                    size(|it: &$ours| &it.$member),
                )
            }),*
        ]
    }};
}

fn layouts() -> Vec<String> {
    macro_rules! sizes {
        ($($name:ident),*) => {
            vec![$(format!("sizeof({}) == {}", c_type(stringify!($name)), size_of::<$name>())),*]
        };
    }
    [
        sizes!(AgentId, AgentVersion, ConfigId, ContextId, CounterId, CounterInfoVersion),
        sizes!(Status, TracingKind, UserData),
        layout!(ConfigureResult, == "rocprofiler_tool_configure_result_t";
            size, initialize, finalize, tool_data),
        layout!(Agent, <= "rocprofiler_agent_v0_t"; size, id, kind as "type", cpu_cores_count,
            simd_count, max_waves_per_simd, wave_front_size, num_xcc, cu_count, name, vendor_name,
            product_name, model_name, node_id, logical_node_id),
        layout!(CounterInfo, == "rocprofiler_counter_info_v0_t"; id, name),
        layout!(CounterRecord, == c_type("CounterRecord"); id, counter_value),
        layout!(Dispatch, == c_type("Dispatch"); size, start_timestamp, end_timestamp,
            correlation_id as "correlation_id.internal",
            agent_id as "dispatch_info.agent_id",
            queue_id as "dispatch_info.queue_id",
            kernel_id as "dispatch_info.kernel_id",
            dispatch_id as "dispatch_info.dispatch_id",
            private_segment_size as "dispatch_info.private_segment_size",
            group_segment_size as "dispatch_info.group_segment_size",
            workgroup_size as "dispatch_info.workgroup_size",
            grid_size as "dispatch_info.grid_size"),
        layout!(KernelSymbol,
            <= "rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t";
            size, kernel_id, kernel_name, sgpr_count, arch_vgpr_count, accum_vgpr_count),
        vec![
            "IS(MEMBER(rocprofiler_counter_record_t, counter_value), double)".into(),
            "IS((rocprofiler_tool_initialize_t) 0, int (*)(rocprofiler_client_finalize_t, void*))"
                .into(),
            "IS((rocprofiler_tool_finalize_t) 0, void (*)(void*))".into(),
            "IS(&rocprofiler_configure, rocprofiler_tool_configure_result_t* (*)\
                (uint32_t, const char*, uint32_t, rocprofiler_client_id_t*))"
                .into(),
        ],
    ]
    .concat()
}

fn tracing_record<const WORDS: usize>() -> Vec<String> {
    layout!(TracingRecord<WORDS>, == c_type("TracingRecord"); kind, operation, phase, payload)
}

fn is(value: &str, rust_type: &str) -> String {
    format!("IS({value}, {})", c_type(rust_type))
}

/// Translates what `type_name` gives.
fn c_type(rust: &str) -> String {
    if let Some(rest) = rust.strip_prefix("unsafe extern \"C\" fn(") {
        let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
        for (at, character) in rest.char_indices() {
            depth += i32::from(character == '(') - i32::from(character == ')');
            if depth < 0 || depth == 0 && character == ',' {
                arguments.push(c_type(rest[start..at].trim()));
                start = at + 1;
            }
            if depth < 0 {
                break;
            }
        }
        let result = c_type(rest[start..].strip_prefix(" -> ").unwrap_or("()"));
        return format!("__typeof__({result} (*)({}))", arguments.join(", "));
    }
    match rust.split_once(' ') {
        Some(("*mut", target)) => format!("{}*", c_type(target)),
        Some(("*const", target)) => format!("{} const*", c_type(target)),
        _ => {
            let name = rust.split('<').next().unwrap().rsplit("::").next().unwrap();
            let known = TYPES.iter().find(|(ours, _)| *ours == name);
            known.unwrap_or_else(|| panic!("`{rust}` has no type in C")).1.into()
        }
    }
}

fn compile(include: &Path, checks: &[String]) -> Result<(), Failed> {
    let asserts = checks.iter().map(|check| format!("_Static_assert({check}, {check:?});\n"));
    run_cc(include, &["-fsyntax-only"], &asserts.collect::<String>()).map(drop)
}

fn run_cc(include: &Path, flags: &[&str], text: &str) -> Result<String, Failed> {
    let mut cc = Command::new("cc");
    cc.args(flags).args(["-w", "-D__HIP_PLATFORM_AMD__", "-xc", "-", "-I"]).arg(include);
    let mut cc = cc.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    cc.stdin.take().unwrap().write_all(format!("{PRELUDE}{text}\n").as_bytes())?;
    let output = cc.wait_with_output()?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}
