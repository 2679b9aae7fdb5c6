//! The ROCTx libraries and the Python module, as a user's program meets them.

use std::path::Path;

use crate::support::{Project, assert_contains, stderr};

pub const TRACE: [&str; 9] =
    ["trace", "--marker-trace", "-d", "out", "-o", "run", "-f", "csv", "--"];

/// The names in the trace that [`TRACE`] wrote, sorted.
pub fn markers(project: &Project) -> Vec<String> {
    let reader = csv::Reader::from_path(project.path("out/run_marker_api_trace.csv")).unwrap();
    let mut names: Vec<_> = reader.into_records().map(|line| line.unwrap()[1].to_owned()).collect();
    names.sort();
    names
}

#[test]
fn the_python_module_behaves_alike_traced_and_untraced() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../python/tests/test_roctx.py");
    let project = Project::new(&[]);
    for command in [&["run", "--"][..], &TRACE] {
        let finished = project.rocspec(command).arg("python3").arg(&tests).assert().success();
        assert_contains(&stderr(&finished), "\nOK\n");
    }
    assert!(markers(&project).iter().any(|name| name.starts_with(char::REPLACEMENT_CHARACTER)));
}

#[test]
fn libraries_opened_by_hand_nest_with_python_and_obey_its_pause() {
    let program = r#"
import ctypes, roctx
from roctx.context_decorators import RoctxProfiler
sdk, legacy = ctypes.CDLL("librocprofiler-sdk-roctx.so.1"), ctypes.CDLL("libroctx64.so.4")
print(roctx.rangePush("python"), sdk.roctxRangePushA(b"sdk"), legacy.roctxRangePushA(b"legacy"))
print(roctx.rangePop(), legacy.roctxRangePop(), sdk.roctxRangePop())
with RoctxProfiler(): sdk.roctxMarkA(b"seen")
legacy.roctxMarkA(b"hidden")"#;
    let project = Project::new(&[]);
    project.rocspec(&TRACE).args(["python3", "-c", program]).assert().stdout("0 1 2\n2 1 0\n");
    assert_eq!(markers(&project), ["legacy", "python", "sdk", "seen"]);
}

#[test]
fn python_ranges_cover_the_work_of_tasks_and_generators() {
    let program = r#"
import asyncio, roctx
from roctx.context_decorators import RoctxRange

@RoctxRange("task")
async def task(name, turns):
    with RoctxRange(name):
        for _ in range(turns): await asyncio.sleep(0)
        roctx.mark(f"{name} ends")

@RoctxRange("step")
def steps():
    roctx.mark("work")
    yield

async def main():
    tasks, generator = [task("short", 1), task("long", 3)], steps()
    roctx.mark("created")
    await asyncio.gather(*tasks)
    for _ in generator: roctx.mark("use")

asyncio.run(main())"#;
    let manifest = r#"
[[test]]
name = "tasks"
python = "tasks.py"
expect = [
  { marker = ["task", "step"], count = 4, after = "created", closed = true },
  { marker = "long ends", inside = "long", after = "short" },
  { marker = "short ends", inside = "short" },
  { marker = "long", inside = "task" },
  { marker = "work", parent = "step" },
  { marker = "use", where = { inside = "step" }, count = 0 },
]"#;
    let project = Project::new(&[("tasks.py", program), ("tasks.toml", manifest)]);
    project.rocspec(&["test", "--manifest", "tasks.toml"]).assert().success();
}

#[test]
fn the_older_library_is_versioned_and_tells_a_registered_tracer() {
    let program = r#"
        #include <dlfcn.h>
        #include <roctracer/roctx.h>
        #include <stdio.h>
        struct call { const char* message; roctx_range_id_t id; };
        static int tracer(uint32_t domain, uint32_t operation, struct call* call) {
            return printf("%u:%u:%s:%d ", domain, operation, call->message ?: "", (int)call->id);
        }
        int main(void) {
            printf("%u.%u ", roctx_version_major(), roctx_version_minor());
            auto listen = (void (*)(decltype(&tracer)))
                dlvsym(RTLD_DEFAULT, "roctxRegisterTracerCallback", "ROCTX_4.1");
            listen(tracer);
            roctxMark("m");
            roctxRangeStop(roctxRangeStart("s"));
            int pushed = roctxRangePush("p"), popped = roctxRangePop();
            listen(NULL);
            return pushed != 0 || popped != 0 || roctxRangePop() != -1;
        }"#;
    let project = Project::new(&[("old.cpp", program)]);
    project.rocspec(&["build", "old.cpp", "-o", "old", "--", "-lroctx64"]).assert().success();
    let told = "4.1 6:0:m:0 6:3:s:1 6:4::1 6:1:p:0 6:2::0 ";
    project.rocspec(&["run", "--", "./old"]).assert().success().stdout(told);
    project.rocspec(&TRACE).arg("./old").assert().success();
    assert_eq!(markers(&project), ["m", "p", "s"]);
}
