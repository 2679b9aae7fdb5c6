//! `instruction` rows, and thread traces taken through a mock of `rocprofv3`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Project, assert_contains, stderr, stdout};

const CAPTURE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../manifests/recordings/made-up-capture");

/// Logs its words, runs the program, and leaves what the next word of `$TRACES` says.
const ROCPROFV3: &str = r#"#!/bin/sh
words="$*"
while [ "$1" != -- ]; do [ "$1" = -d ] && out=$2; shift; done; shift
if [ "$TRACES" = no-decoder ]; then echo 'rocprof-trace-decoder library path not found' >&2; exit 1; fi
[ "$1" = true ] && exit
echo "$words" >> "$LOG"
"$@" || exit
first="$out/ui_output_agent_1_dispatch_1" second="$out/ui_output_agent_1_dispatch_2"
case $(echo "$TRACES" | cut -d, -f"$(wc -l < "$LOG")") in
  whole) cp -r "$CAPTURE" "$first" ;;
  two) cp -r "$CAPTURE" "$first"; cp -r "$CAPTURE" "$second"; sed -i s/made_up/_Z5otherv/ "$second/code.json" ;;
  cut) cp -r "$CAPTURE" "$first"; rm "$first"/se2_* ;;
  half) cp -r "$CAPTURE" "$first"; mkdir "$second"; echo '{"code": null}' > "$second/code.json" ;;
  empty) mkdir "$first"; echo '{"code": null}' > "$first/code.json" ;;
esac
"#;

const MEASURED: &str = "expect = [{ instruction = 'ds_*', max = { profiler = 204 } }]";

/// What `rocspec` prints, and the words of each run of `rocprofv3`, on a card that gives `traces`.
#[track_caller]
fn on_card(command: &str, keys: &str, traces: &str, code: i32) -> (String, Vec<String>) {
    let project = Project::new(&[
        ("manifests/m.toml", &format!("[[test]]\nname = 't'\ncommand = ['echo', 'ran']\n{keys}")),
        ("rocm/lib/libamdhip64.so.7", ""),
        ("log", ""),
    ]);
    project.add_card();
    if traces != "no-profiler" {
        project.write("rocm/bin/rocprofv3", ROCPROFV3);
        let may_run = fs::Permissions::from_mode(0o755);
        fs::set_permissions(project.path("rocm/bin/rocprofv3"), may_run).unwrap();
    }
    let mut rocspec = project.rocspec(&Vec::from_iter(command.split(' ')));
    rocspec.env("ROCM_PATH", project.path("rocm")).env("LOG", project.path("log"));
    let finished = rocspec.env("TRACES", traces).env("CAPTURE", CAPTURE).assert().code(code);
    let log = fs::read_to_string(project.path("log")).unwrap();
    (stdout(&finished) + &stderr(&finished), log.lines().map(String::from).collect())
}

#[track_caller]
fn on_sim(command: &str, keys: &str, code: i32) -> String {
    let manifest = format!("[[test]]\nname = 't'\n{}", keys.replace("CAPTURE", CAPTURE));
    let project = Project::new(&[
        ("manifests/m.toml", &manifest),
        ("manifests/k.s", "s_nop 3\ns_endpgm\n"),
        ("manifests/own.csv", "instruction,cycles\nv_nop,4\n"),
    ]);
    let finished = project.rocspec(&Vec::from_iter(command.split(' '))).assert().code(code);
    stdout(&finished) + &stderr(&finished)
}

#[test]
fn a_card_traces_the_workload_and_checks_what_was_measured() {
    let (_, runs) = on_card("test --strict", MEASURED, "whole", 0);
    assert_eq!(runs.len(), 1);
    assert!(runs[0].starts_with("--att ") && runs[0].ends_with(" -- echo ran"), "{runs:?}");
    on_card("test", &MEASURED.replace("204", "200"), "whole", 1);
}

#[test]
fn each_kernel_gives_rows_unless_one_is_chosen() {
    let both = "expect = [{ instruction = '*', per = { kernel = 2 }, count = 9 }]";
    on_card("test --strict", both, "two", 0);
    let one = "latency = ['--kernel', 'oth?r']\n\
               expect = [{ instruction = '*', count = 9, each = { kernel = 'other()' } }]";
    assert_contains(&on_card("test --strict", one, "two", 0).1[0], "--kernel-include-regex=oth.r ");
}

#[test]
fn an_empty_or_cut_trace_is_taken_again_with_other_settings() {
    let (_, runs) = on_card("test --strict", MEASURED, "empty,cut,whole", 0);
    let have = |flag| Vec::from_iter(runs.iter().map(|words| words.contains(flag)));
    assert_eq!(have("--att-shader-engine-mask=0xFFFFFFFF"), [false, true, true]);
    assert_eq!(have("--att-buffer-size=402653184"), [false, false, true]);
}

#[test]
fn a_trace_that_stays_empty_or_cut_fails_after_three_runs() {
    for (traces, found) in [
        ("nothing", "no instruction rows at all"),
        ("empty", "no instruction rows at all"),
        ("cut,empty,empty", "a partial one"),
        ("half", "the capture is empty"),
    ] {
        let keys = "expect = [{ instruction = '*', count = '>= 0' }]";
        let (report, runs) = on_card("test", keys, traces, 1);
        assert_contains(&report, found);
        assert_eq!(runs.len(), 3, "{traces}");
    }
}

#[test]
fn the_command_traces_a_program() {
    let (report, runs) = on_card("latency --all -- echo ran", "", "empty,whole", 0);
    assert_contains(&report, "ds_read_b32 v3, v0 offset:512");
    assert_eq!(runs.len(), 2);
    on_card("latency --max-wrong 0 -- echo", "", "whole", 1);
    for (program, traces, cause) in [
        ("echo", "empty", "empty"),
        ("false", "whole", "the program ended with"),
        ("echo", "no-decoder", "rocprof-trace-decoder"),
        ("echo", "no-profiler", "needs rocprofv3"),
    ] {
        assert_contains(&on_card(&format!("latency -- {program}"), "", traces, 2).0, cause);
    }
    assert_contains(&on_sim("latency -- echo", "", 2), "gives no thread trace");
}

#[test]
fn without_a_thread_trace_what_reads_the_measured_side_is_skipped() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bin/lds/timing.hip");
    let test = |expect: &str, code| {
        on_sim("test", &format!("hip = '{source}'\nargs = ['banks']\nexpect = [{expect}]"), code)
    };
    let measured = [
        "{ instruction = '*', where = { delta = '!= 0' }, count = 0 }",
        "{ instruction = '*', each = { surprise = false } }",
        "{ instruction = '*', sum = { hits = '>= 0' } }",
        "{ sql = 'SELECT name FROM instruction WHERE abs_delta > 0', count = 0 }",
    ];
    let report = test(&measured.join(", "), 0);
    assert_contains(&report, "1 ignored");
    assert_contains(&report, "the software GPU gives no thread trace");
    test("{ instruction = 'ds_read_b32 *', each = { model = 1 } }", 1);
    test("{ instruction = 'ds_raed*', each = { delta = 0 } }", 1);
}

#[test]
fn what_is_absent_partial_or_of_other_instructions_fails() {
    let cut = "command = ['sh', '-c', 'cp -r CAPTURE {out}/c && rm {out}/c/se1_*']";
    for (keys, found) in [
        ("command = ['true']\nlatency = []", "no instruction rows at all"),
        ("command = ['true']\nlatency = ['{out}/absent']", "no instruction rows at all"),
        (&format!("{cut}\nlatency = ['{{out}}']"), "a partial one"),
        ("latency = ['CAPTURE', '--arch=gfx942', '--model=own.csv']", "the two lists differ"),
        (
            "latency = ['k.s', '--arch=gfx942']\nexpect = [{ instruction = '*', max = { delta = 0 } }]",
            "k.s is no capture",
        ),
    ] {
        assert_contains(&on_sim("test", keys, 1), found);
    }
}

#[test]
fn wrong_uses_are_errors() {
    let timed = "{ instruction = '*' }, { kernel = '*', max = { duration = '< 1s' } }";
    for (keys, cause) in [
        ("latency = []", "must name a file"),
        ("latency = ['absent']", "cannot read manifests/absent"),
        ("latency = ['k.s', '--lds-strid=2']", "'--lds-strid'"),
        ("latency = ['k.s']\ncommand = ['true']", "beside a workload"),
        ("latency = ['k.s']\nexpect = [{ kernel = '*' }]", "has no kernel rows"),
        (&format!("command = ['true']\nexpect = [{timed}]"), "has no times to check"),
    ] {
        assert_contains(&on_sim("check manifests", keys, 2), cause);
    }
    assert_contains(&on_sim("test", "latency = ['CAPTURE']", 2), "--arch");
}
