//! One kernel in each form that the toolchain gives it, as `rocspec_latency::source` reads them.

use assert_cmd::Command;
use rocspec_latency::source::{self, Source};
use rocspec_toolchain::Toolchain;

use crate::support::{Project, assert_contains, stdout};

const KERNELS: &str = r#"__attribute__((device, always_inline)) static float cube(float x) {
    return x * x * x;
}
extern "C" __attribute__((global)) void sum(float *values, int count) {
    for (int at = 1; at < count; at++)
        values[at] += cube(values[at - 1]);
}
extern "C" __attribute__((global)) void mark(int *value) {
    *value = value[__builtin_amdgcn_workitem_id_x()] > 3;
}
"#;

/// Compiles for the GPU alone, without HIP's headers.
fn compile(project: &Project, flags: &str) {
    let mut clang = Command::new(Toolchain::pinned().unwrap().clang());
    let common = "-x hip -nogpuinc -nogpulib --cuda-device-only -O1 -g k.hip";
    clang.args(common.split(' ')).args(flags.split(' ')).current_dir(project.path("."));
    clang.assert().success();
}

/// Each instruction's mnemonic, kernel and innermost line of source.
fn outline(source: &Source) -> Vec<(&str, Option<&str>, Option<&str>)> {
    let lines = source.listing.lines.iter();
    let outlined = lines.map(|line| {
        let innermost = line.source.as_deref().and_then(|frames| frames.split(" -> ").next());
        let place = innermost.and_then(|place| place.rsplit('/').next());
        (line.text.split(' ').next().unwrap(), line.kernel.as_deref(), place)
    });
    outlined.collect()
}

#[test]
fn text_machine_code_and_disassembly_agree() {
    for (arch, flags) in
        [("gfx942", ""), ("gfx1100", ""), ("gfx1201", ""), ("gfx1100", " -mwavefrontsize64")]
    {
        assert_forms_agree(arch, &format!("--offload-arch={arch}{flags}"));
    }
}

fn assert_forms_agree(arch: &str, flags: &str) {
    let project = Project::new(&[("k.hip", KERNELS)]);
    compile(&project, &format!("{flags} -S -o k.s"));
    compile(&project, &format!("{flags} --no-gpu-bundle-output -o k.co"));
    let mut objdump = Command::new(Toolchain::pinned().unwrap().llvm_tool("llvm-objdump"));
    if flags.ends_with("wavefrontsize64") {
        objdump.arg("--mattr=+wavefrontsize64");
    }
    project
        .write("k.txt", &stdout(&objdump.arg("-d").arg(project.path("k.co")).assert().success()));
    let [text, code, dump] =
        ["k.s", "k.co", "k.txt"].map(|name| source::read(&project.path(name), None).unwrap());

    assert_eq!((text.arch.as_deref(), code.arch.as_deref()), (Some(arch), Some(arch)));
    assert_eq!(outline(&text), outline(&code));
    let texts =
        |source: &Source| Vec::from_iter(source.listing.lines.iter().map(|line| line.text.clone()));
    assert_eq!(texts(&dump), texts(&code));
    assert_eq!((&text.schedule, &dump.schedule), (&code.schedule, &code.schedule));
    assert!(code.schedule.waves[0].path.len() > code.listing.lines.len(), "the loop runs once");
    let mut sources = code.listing.lines.iter().filter_map(|line| line.source.as_deref());
    assert!(sources.any(|frames| frames.contains("k.hip:2 -> ") && frames.ends_with("k.hip:6")));
}

#[test]
fn a_bundle_gives_the_target_that_is_asked_for() {
    let project = Project::new(&[("k.hip", KERNELS)]);
    compile(&project, "--offload-arch=gfx90a,gfx1030 -o k.bundle");
    let read =
        |arch| source::read(&project.path("k.bundle"), arch).map_err(|error| error.to_string());
    assert_eq!(read(Some("gfx90a")).unwrap().schedule.waves.len(), 2);
    assert_contains(&read(None).unwrap_err(), "gfx1030, gfx90a; choose one with --arch");
    assert_contains(&read(Some("gfx1030")).unwrap_err(), "give its assembly text");
}
