use regex::Regex;

use super::*;
use crate::model::{Kernel, KernelSymbol, MarkerKind, Process, Span};
use crate::names::KernelName;
use crate::samples;
use crate::stats::{Statistics, Summary, Unit};

const TILE: &str = "void ns::tile<float, 2>(float*)";
const FILL: &str = "fill(float*)";

/// Two ranks, in each of which thread 1 pushes `outer` and within it `inner`.
struct Sample(Metadata);

impl Source for Sample {
    fn metadata(&self) -> &Metadata {
        &self.0
    }

    fn stream(&self, process: usize, sink: &mut Sink<'_>) -> Result<()> {
        let mut emit = |thread, start, end, detail| {
            let span = Span { start, end, closed: end > 0 };
            sink(&Event { thread, span, correlation: start, detail })
        };
        let range = |text, depth| samples::marker(text, MarkerKind::Push, depth);
        emit(1, 20, 40, range("inner", 1))?;
        emit(1, 10, 0, range("outer", 0))?;
        for (dispatch, kernel, thread, launch) in
            [(4, 0, 1, 45), (1, 0, 1, 5), (2, 0, 1, 25), (3, 1, 2, 30)]
        {
            let symbol = &self.0.processes[process].kernels[kernel];
            let kernel = Kernel { launch, ..samples::kernel(dispatch, symbol) };
            emit(thread, launch + 100, launch + 101, Detail::Kernel(kernel))?;
            emit(thread, 0, 1, Detail::Counter(Counter { name: "C", value: 1.0, kernel }))?;
        }
        Ok(())
    }
}

fn apply(filter: Filter) -> Filtered {
    let symbol = |id, name| KernelSymbol {
        id,
        name: KernelName::new(name),
        vgprs: 0,
        accum_vgprs: 0,
        sgprs: 0,
    };
    let kernels = vec![symbol(1, "_ZN2ns4tileIfLi2EEEvPT_.kd"), symbol(2, "_Z4fillPf.kd")];
    let process = |rank| Process { rank, kernels: kernels.clone(), ..Process::default() };
    let processes = vec![process(None), process(Some(3))];
    filter.apply(Box::new(Sample(Metadata { processes, ..Metadata::default() }))).unwrap()
}

/// Checks the dispatches that are kept, and that their counters and symbols go with them.
#[track_caller]
fn check(filter: Filter, expected: &[(u64, &str)], unmatched: &[&str]) {
    let filtered = apply(filter);
    let (mut kernels, mut counters) = (Vec::new(), Vec::new());
    let mut note = |event: &Event<'_>| {
        let (list, kernel) = match event.detail {
            Detail::Kernel(kernel) => (&mut kernels, kernel),
            Detail::Counter(counter) => (&mut counters, counter.kernel),
            _ => return Ok(()),
        };
        let symbols = &filtered.metadata().processes[0].kernels;
        assert_eq!(symbols.iter().find(|it| it.id == kernel.symbol.id), Some(kernel.symbol));
        list.push((kernel.dispatch, kernel.symbol.name.full.clone()));
        Ok(())
    };
    filtered.stream(0, &mut note).unwrap();
    assert_eq!(kernels, counters);
    kernels.sort();
    assert_eq!(Vec::from_iter(kernels.iter().map(|(id, name)| (*id, name.as_str()))), expected);
    assert_eq!(filtered.unmatched(), unmatched);
}

fn kernels(change: impl FnOnce(&mut KernelFilter)) -> Filter {
    let mut filter = Filter::default();
    change(&mut filter.kernels);
    filter
}

#[test]
fn expressions_choose_kernels_and_say_when_they_match_none() {
    let regex = |text| Regex::new(text).ok();
    check(kernels(|it| it.include = regex("^fill")), &[(3, FILL)], &[]);
    let both = kernels(|it| (it.include, it.exclude) = (regex("float"), regex("tile")));
    check(both, &[(3, FILL)], &[]);
    check(kernels(|it| it.include = regex("gemm")), &[], &["no kernel's name matches `gemm`"]);
}

#[test]
fn iterations_count_each_kernel_in_launch_order() {
    let iterations = |text: &str| kernels(|it| it.iterations = text.parse().ok());
    check(iterations("[1, [3 - 9]]"), &[(1, TILE), (3, FILL), (4, TILE)], &[]);
    check(iterations("4-5,7"), &[], &["no kernel has one of the iterations 4-5,7"]);
    for wrong in ["", "3-1", "1-", "a", "-1"] {
        assert!(wrong.parse::<Numbers>().is_err(), "{wrong}");
    }
}

#[test]
fn names_are_respelt_or_taken_from_the_innermost_range_of_the_thread() {
    let renamed = kernels(|it| (it.naming, it.rename) = (Naming::Truncated, true));
    check(renamed, &[(1, "tile"), (2, "inner"), (3, "fill"), (4, "outer")], &[]);
    let mangled = kernels(|it| (it.naming, it.include) = (Naming::Mangled, Regex::new("_Z4").ok()));
    check(mangled, &[(3, "_Z4fillPf.kd")], &[]);
}

#[test]
fn periods_follow_each_other_and_go_by_the_launch() {
    let periods = |texts: &[&str]| {
        let periods = texts.iter().map(|text| Period::parse(text, Unit::default()).unwrap());
        Filter { periods: periods.collect(), ..Filter::default() }
    };
    check(periods(&["4:6:1", "20:5:1"]), &[(1, TILE), (3, FILL)], &[]);
    check(periods(&["4:6:0"]), &[(1, TILE), (2, TILE), (4, TILE)], &[]);
    check(periods(&["1000:1:1"]), &[], &["nothing began within a collection period"]);
    for wrong in ["1:2", "1:0:1", "-1:1:1", "1:nan:1", "1:1:0.5"] {
        assert!(Period::parse(wrong, Unit::default()).is_err(), "{wrong}");
    }
}

#[test]
fn ranks_and_domains_are_left_out() {
    let ranks = |text: &str| Filter { ranks: text.parse().ok(), ..Filter::default() };
    assert_eq!(apply(ranks("1")).unmatched(), ["no process has one of the ranks 1"]);
    let filtered = apply(Filter { hidden: [Domain::Kernel].into(), ..ranks("2-3") });
    let statistics = Statistics::of(&filtered).unwrap();
    let [markers] = &statistics.groups()[..] else { panic!("kernels were kept") };
    assert_eq!((markers.label, markers.tally.calls, markers.tally.total), ("MARKER_API", 1, 20));

    let groups = vec!["MARKER".parse().unwrap(), ".*_API".parse().unwrap()];
    let summary = Summary { groups, ..Summary::default() }.render(&statistics, true);
    for part in ["`MARKER` matches no", "3 MARKER_API SUMMARY", "their start: 1.", "SIMULATED"] {
        assert!(summary.contains(part), "{summary}");
    }
}
