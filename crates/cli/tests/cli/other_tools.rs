//! Living beside AMD's libraries and tools, and a user's OMPT tool. All of them are mocks.

use crate::roctx::{TRACE, markers};
use crate::support::{Project, assert_contains, stderr};

/// Runs a shell script with rocspec's libraries on the library path, and `$ours` naming their folder.
fn shell(project: &Project, command: &[&str], script: &str) -> assert_cmd::assert::Assert {
    let script = format!("set -e; ours=${{LD_LIBRARY_PATH%%:*}}; {script}");
    project.rocspec(command).args(["sh", "-c", &script]).assert()
}

const RUN: [&str; 2] = ["run", "--"];

#[test]
fn amds_library_is_traced_however_it_is_loaded() {
    let linked = r#"void roctxMarkA(const char*); int main(void) { roctxMarkA("rpath"); }"#;
    let opened = r#"
import ctypes
by_path = ctypes.CDLL("./bundled/libroctx64.so")
by_path.roctxMarkA(b"path")
ctypes.CDLL("libroctx64.so.4").roctxMarkA(b"soname")
ctypes.CDLL("./libuser.so").main()
assert not hasattr(by_path, "roctxProfilerPause")"#;
    let project = Project::new(&[
        ("bundled/roctx.c", include_str!("mocks/roctx.c")),
        ("versions", "ROCTX_4.1 { global: roctx*; };"),
        ("linked.c", linked),
        ("opened.py", opened),
    ]);
    let build = "cd bundled
        cc -shared -fPIC roctx.c -o libroctx64.so -Wl,-soname,libroctx64.so.4,--version-script=../versions
        ln -s libroctx64.so libroctx64.so.4; cd ..
        link='-Lbundled -lroctx64 -Wl,--disable-new-dtags,-rpath,$ORIGIN/bundled'
        cc linked.c -o linked $link; cc -shared -fPIC linked.c -o libuser.so $link";
    shell(&project, &RUN, build).success();

    let both = "./linked; python3 opened.py";
    let untraced = "theirs(rpath) theirs(path) theirs(soname) theirs(rpath) ";
    shell(&project, &RUN, both).success().stdout(untraced);
    for (program, expected) in [
        (&["./linked"][..], &["rpath"][..]),
        (&["python3", "opened.py"], &["path", "rpath", "soname"]),
    ] {
        project.rocspec(&TRACE).args(program).assert().success().stdout("");
        assert_eq!(markers(&project), expected);
    }
}

#[test]
fn our_libraries_give_way_to_amds_preloaded_one() {
    let program = r#"
import ctypes, roctx, sys
roctx.mark("python")
ctypes.CDLL(sys.argv[1] + "/librocprofiler-sdk-roctx.so.1").roctxMarkA(b"sdk")
ctypes.CDLL(sys.argv[1] + "/libroctx64.so.4").roctxMarkA(b"legacy")"#;
    let project = Project::new(&[("roctx.c", include_str!("mocks/roctx.c")), ("app.py", program)]);
    let script = r#"cc -shared -fPIC roctx.c -o librocprofiler-sdk-roctx.so.1
        LD_PRELOAD=./librocprofiler-sdk-roctx.so.1 python3 app.py "$ours""#;
    shell(&project, &RUN, script).success().stdout("theirs(python) theirs(sdk) theirs(legacy) ");
}

#[test]
fn our_libraries_hand_their_tables_to_rocprofiler_register() {
    let program = r#"
        #include <rocprofiler-sdk-roctx/roctx.h>
        int main(void) {
            int outer = roctxRangePush("a"), inner = roctxRangePush("b");
            roctxProfilerResume(5);
            roctxNameHipDevice("d", 2);
            return outer != 0 || inner != 1 || roctxRangePop() != 1 || roctxRangeStart("s") != 1;
        }"#;
    let project =
        Project::new(&[("register.c", include_str!("mocks/register.c")), ("app.c", program)]);
    let build = r#"cc -shared -fPIC register.c -o librocprofiler-register.so.0 -Wl,-soname,librocprofiler-register.so.0
        cc app.c -o app -I"$ours/../include" -L"$ours" -lrocprofiler-sdk-roctx"#;
    shell(&project, &RUN, build).success();

    let told = "roctx:fits push(a) push(b) resume(5) device(d,2) ";
    let python = r#"python3 -c 'import roctx; roctx.rangePush("p")'"#;
    for (script, expected) in [
        ("./app", ""),
        ("ROCP_TOOL_LIBRARIES=tool.so ./app", told),
        ("LD_PRELOAD=librocprofiler-register.so.0 ./app", told),
        (&format!("ROCP_TOOL_LIBRARIES=tool.so {python}"), "roctx:fits push(p) "),
    ] {
        let script = format!("export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:.; {script}");
        shell(&project, &RUN, &script).success().stdout(expected.to_owned());
    }
}

#[test]
fn an_ompt_tool_keeps_its_place_unless_openmp_is_traced() {
    let program =
        "int omp_get_max_threads(void); int main(void) { return !omp_get_max_threads(); }";
    let project =
        Project::new(&[("tool.c", include_str!("mocks/ompt_tool.c")), ("app.c", program)]);
    let build = r#"cc -shared -fPIC tool.c -o tool.so
        link="-L$(echo "$LD_LIBRARY_PATH" | cut -d: -f2) -l:libomp.so.5"
        cc app.c -o app $link; cc -rdynamic app.c tool.c -o with-tool $link"#;
    shell(&project, &RUN, build).success();

    let openmp = ["trace", "--ompt-trace", "-d", "out", "-f", "csv", "--"];
    for named in ["OMP_TOOL_LIBRARIES=./tool.so ./app", "LD_PRELOAD=$LD_PRELOAD:./tool.so ./app"] {
        shell(&project, &TRACE, named).success().stdout("asked ");
        shell(&project, &openmp, named).success().stdout("");
    }
    assert_contains(&stderr(&shell(&project, &openmp, "./with-tool")), "an OMPT tool of its own");
    assert_contains(&stderr(&shell(&project, &openmp, "OMP_TOOL=disabled ./app")), "OMP_TOOL=");
}
