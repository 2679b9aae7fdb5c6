//! The counter tool and its runs, against a mock sdk. That shows that our own logic holds, and
//! nothing about a card. Where AMD's headers are at hand, the mock is also built from them.

#![allow(clippy::unwrap_used)]

#[path = "../../../rocprofiler-sys/tests/headers/include_folder.rs"]
mod include_folder;
mod mock;

use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use object::{Object, ObjectSymbol};
use rocspec_profiler::counters::{self, CounterTrace};
use rocspec_trace::Source;
use rocspec_trace::model::{Detail, Span};

use self::mock::{Mock, launcher};

macro_rules! named {
    ($($test:ident),*) => { [$((stringify!($test), $test as _)),*] };
}

type Named<F> = (&'static str, F);

fn main() {
    let with_sdk: [Named<fn(&Mock)>; 7] = named![
        values_are_summed_and_tied_to_their_kernels,
        pausing_is_obeyed,
        a_killed_workload_keeps_its_values,
        a_forked_child_has_its_own_log,
        a_partial_result_says_what_is_missing,
        no_values_is_an_error_with_its_reason,
        an_unknown_sdk_leaves_the_workload_alone
    ];
    let others: [Named<fn()>; 3] = named![
        the_software_gpu_needs_no_sdk,
        a_missing_function_is_named,
        only_the_counter_tool_is_a_client_of_the_sdk
    ];
    let trial = |name: String, test: Box<dyn FnOnce() + Send>| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    };
    let mut trials = Vec::from(others.map(|(name, test)| trial(name.into(), Box::new(test))));
    for (sdk, mock) in [("v0", &mock::V0), ("v1", &mock::V1), ("headers", &mock::FROM_HEADERS)] {
        let ignored = sdk == "headers" && include_folder::find().is_none();
        trials.extend(with_sdk.map(|(name, test)| {
            trial(format!("{sdk}::{name}"), Box::new(move || test(mock))).with_ignored_flag(ignored)
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// Each value of a process, as `dispatch name value`.
fn values(trace: &CounterTrace, process: usize) -> Vec<String> {
    let mut values = Vec::new();
    let streamed = trace.stream(process, &mut |event| {
        let Detail::Counter(counter) = event.detail else { panic!("{event:?} is no counter") };
        values.push(format!("{} {} {}", counter.kernel.dispatch, counter.name, counter.value));
        Ok(())
    });
    streamed.map(|()| values).unwrap()
}

fn problems(trace: &CounterTrace) -> String {
    trace.metadata().problems().iter().map(|problem| format!("{problem}\n")).collect()
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in `{text}`");
}

fn values_are_summed_and_tied_to_their_kernels(mock: &Mock) {
    let run = mock.run("SQ_WAVES TCC_HIT SQ_WAVES", "start launch launch");
    let trace = run.trace();
    let sums = ["1 SQ_WAVES 7.5", "1 TCC_HIT 19.5", "2 SQ_WAVES 13.5", "2 TCC_HIT 37.5"];
    assert_eq!(values(trace, 0), sums);
    assert_eq!(problems(trace), "");

    let process = &trace.metadata().processes[0];
    let gpu = &process.agents[1];
    assert_eq!((gpu.is_gpu, &*gpu.name, gpu.properties["cu_count"]), (true, "gfx942", 304));
    let streamed = trace.stream(0, &mut |event| {
        let Detail::Counter(counter) = event.detail else { unreachable!() };
        let (kernel, symbol) = (counter.kernel, counter.kernel.symbol);
        let start = 1000 * kernel.dispatch;
        assert_eq!(event.span, Span { start, end: start + 70, closed: true });
        assert_eq!((event.thread, event.correlation), (process.pid, 100 + kernel.dispatch));
        assert_eq!(symbol.name.full, "saxpy(float*)");
        assert_eq!((symbol.vgprs, symbol.accum_vgprs, symbol.sgprs), (8, 4, 16));
        assert_eq!((kernel.grid, kernel.workgroup), ([1024, 4, 3], [64, 2, 1]));
        assert_eq!((kernel.agent, kernel.queue, kernel.lds, kernel.scratch), (1, 5, 512, 32));
        Ok(())
    });
    streamed.unwrap();
}

fn pausing_is_obeyed(mock: &Mock) {
    let script = "start pause launch resume launch sdk-pause launch sdk-resume launch";
    assert_eq!(
        values(mock.run("SQ_WAVES", script).trace(), 0),
        ["2 SQ_WAVES 13.5", "4 SQ_WAVES 25.5"]
    );
    let selected = mock.run_with("SQ_WAVES", "start launch resume launch", true);
    assert_eq!(values(selected.trace(), 0), ["2 SQ_WAVES 13.5"]);
}

fn a_killed_workload_keeps_its_values(mock: &Mock) {
    let run = mock.run("SQ_WAVES", "start launch hang kill");
    assert_eq!(values(run.trace(), 0), ["1 SQ_WAVES 7.5"]);
    assert_says(&problems(run.trace()), "signal 9");
    assert_says(&problems(run.trace()), "no counters arrived for 1 of its dispatches");
}

fn a_forked_child_has_its_own_log(mock: &Mock) {
    let run = mock.run("SQ_WAVES", "start launch fork load launch");
    assert_eq!(values(run.trace(), 0), ["1 SQ_WAVES 7.5"]);
    assert_eq!(values(run.trace(), 1), ["2 SQ_WAVES 13.5"]);
    assert_eq!(run.trace().metadata().processes[1].agents.len(), 3);
    assert_eq!(problems(run.trace()), "");
}

fn a_partial_result_says_what_is_missing(mock: &Mock) {
    for (script, problem) in [
        ("start launch launch-other", "gfx90a has no counter `TCC_HIT`"),
        ("start launch-half", "gave no value of `TCC_HIT`"),
    ] {
        let run = mock.run("SQ_WAVES TCC_HIT", script);
        assert_says(&problems(run.trace()), problem);
        assert_eq!(run.trace().metadata().least_missing(), 1);
    }
}

fn no_values_is_an_error_with_its_reason(mock: &Mock) {
    for (names, script, reason) in [
        ("SQ_WAVES NOPE", "start launch", "gfx942 has no counter `NOPE`;"),
        ("sq_waves", "start launch", "`sq_waves` (did you mean `SQ_WAVES`?)"),
        ("SQ_WAVES GRBM_COUNT TCC_HIT", "start launch", "GRBM_COUNT, TCC_HIT in one pass"),
        ("SQ_WAVES", "refuse start launch", "cannot count dispatches: mock failure (status 1)"),
        ("SQ_WAVES", "start hang", "no counters arrived for 1 of"),
        ("SQ_WAVES", "start", "no kernel was launched"),
        ("SQ_WAVES", "launch", "no GPU runtime started"),
        ("", "start launch", "no counter was named"),
    ] {
        assert_says(&mock.run(names, script).error(), reason);
    }
}

fn an_unknown_sdk_leaves_the_workload_alone(mock: &Mock) {
    for (script, reason) in [
        ("start-old launch", "rocprofiler-sdk 0.4.0 is not a version"),
        ("start-new launch", "rocprofiler-sdk 2.1.0 is not a version"),
        ("start launch-short", "in a form that rocspec does not know"),
    ] {
        assert_says(&mock.run("SQ_WAVES", script).error(), reason);
    }
}

fn a_missing_function_is_named() {
    let error = mock::INCOMPLETE.run("SQ_WAVES", "start launch").error();
    assert_says(&error, "undefined symbol: rocprofiler_create_counter_config");
}

fn the_software_gpu_needs_no_sdk() {
    assert_eq!(counters::availability(launcher()), Ok(()));
}

/// With that export, AMD's HSA runtime would skip the main tool. And a tool that imported from
/// ROCm would bring a second runtime into a program that bundles its own, as PyTorch does.
fn only_the_counter_tool_is_a_client_of_the_sdk() {
    let exports_configure = |library: &Path| {
        let bytes = std::fs::read(library).unwrap();
        let file = object::File::parse(&*bytes).unwrap();
        for import in file.dynamic_symbols().filter(ObjectSymbol::is_undefined) {
            let name = import.name().unwrap();
            assert!(!["hsa_", "hip", "roc"].iter().any(|start| name.starts_with(start)), "{name}");
        }
        file.dynamic_symbols().any(|symbol| symbol.name() == Ok("rocprofiler_configure"))
    };
    assert!(exports_configure(&launcher().counter_library()));
    assert!(!exports_configure(&launcher().tool_library()));
}
