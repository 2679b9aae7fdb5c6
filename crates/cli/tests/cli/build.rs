//! `rocspec build`.

use std::fs;

use assert_cmd::Command;

use crate::support::{Project, assert_contains, stderr};

#[test]
fn a_program_finds_roctx_and_its_own_library_with_no_environment() {
    let library =
        "#include <roctracer/roctx.h>\nint value(void) { roctxMarkA(\"value\"); return VALUE; }";
    let main = r#"
        #include <iostream>
        #include <rocprofiler-sdk-roctx/roctx.h>
        extern "C" int value();
        int main() { roctxMarkA("main"); std::cout << value(); }"#;
    let project = Project::new(&[("value.c", library), ("main.cpp", main)]);
    let shared = [
        "build",
        "value.c",
        "-o",
        "libvalue.so",
        "--",
        "-shared",
        "-fPIC",
        "-DVALUE=42",
        "-Werror",
    ];
    project.rocspec(&shared).env("PATH", "").assert().success();
    let program = ["build", "main.cpp", "-o", "main", "--", "-L.", "-lvalue", "-Wl,-rpath,$ORIGIN"];
    project.rocspec(&program).env("PATH", "").assert().success().stdout("");
    Command::new(project.path("main")).env_clear().assert().success().stdout("42");
}

#[test]
fn the_compilers_words_are_shown_as_they_are() {
    let project = Project::new(&[
        ("bad.c", "int main(void) { return nothing; }"),
        ("odd.c", "#warning odd\nint main(void) {}"),
    ]);
    let failed = project.rocspec(&["build", "bad.c", "-o", "bad"]).assert().code(2);
    assert_contains(
        &stderr(&failed),
        "\nbad.c:1:25: error: use of undeclared identifier 'nothing'\n",
    );
    assert!(!project.path("bad").exists());
    for _cold_then_cached in 0..2 {
        let warned = project.rocspec(&["build", "odd.c", "-o", "odd"]).assert().success();
        assert_contains(&stderr(&warned), "\nodd.c:1:2: warning: odd");
    }
}

#[test]
fn wrong_requests_are_refused_by_name() {
    let project = Project::new(&[("main.hip", "int main() {}")]);
    let refusal = |arguments| stderr(&project.rocspec(arguments).assert().code(2));
    assert_contains(&refusal(&["build", "lost.hip", "-o", "main"]), "cannot read lost.hip");
    assert_contains(&refusal(&["build", "main.hip", "--arch", "gfx9999", "-o", "main"]), "gfx9999");
    assert_contains(
        &refusal(&["build", "main.hip", "-o", "./main.hip"]),
        "cannot also be the output",
    );
    assert_eq!(fs::read_to_string(project.path("main.hip")).unwrap(), "int main() {}");
}

#[test]
fn hip_and_c_make_one_program_that_runs_from_a_path_with_a_blank() {
    let main = r#"
        #include <hip/hip_runtime.h>
        #include <cstdio>
        extern "C" int factor();
        __global__ void scale(int *value, int factor) { *value *= factor; }
        int main() {
            int *value;
            if (hipHostMalloc(&value, sizeof *value)) return 1;
            *value = 6;
            scale<<<1, 1>>>(value, factor());
            if (hipDeviceSynchronize()) return 1;
            std::printf("%d", *value);
        }"#;
    let factor = "int factor(void) { int class = 7; return class; }";
    let project = Project::new(&[("main.cpp", main), ("factor.c", factor)]);
    let build = ["build", "main.cpp", "factor.c", "-o", "main", "--", "-Werror"];
    project.rocspec(&build).env("PATH", "").assert().success();
    project.rocspec(&["run", "--", "./main"]).assert().success().stdout("42");
}
