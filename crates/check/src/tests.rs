//! Every operator on one small trace: where it holds, and what it says where it does not.

use std::fmt::Write;

use rocspec_manifest::testing;
use rocspec_trace::rows::{Kind, Unit, Value, kinds};

use crate::*;

/// Adds a row given as `name | field=value ...`; a closed row's duration follows from its times.
fn add(rows: &mut Rows, kind: &'static Kind, line: &str) {
    let (name, fields) = line.split_once(" | ").unwrap();
    let given = |field: &str| {
        fields.split(' ').find_map(|pair| pair.strip_prefix(field)?.strip_prefix('='))
    };
    let number = |field: &str| given(field).map(|digits| digits.parse::<i64>().unwrap());
    let values: Vec<_> = (kind.fields())
        .map(|field| match (field.name, field.unit) {
            ("name", _) => Some(Value::Text(rows.texts.intern(name))),
            ("process" | "thread", _) => Some(Value::Int(number(field.name).unwrap_or(1))),
            ("closed", _) => Some(Value::Bool(given("end").is_some())),
            ("duration", _) => {
                number("end").zip(number("start")).map(|(end, start)| Value::Int(end - start))
            }
            (name, Unit::Text) => given(name).map(|text| Value::Text(rows.texts.intern(text))),
            (name, _) => number(name).map(Value::Int),
        })
        .map(|value| value.unwrap_or(Value::Missing))
        .collect();
    rows.table_mut(kind).push(values);
}

fn trace() -> Rows {
    let mut rows = Rows::default();
    for marker in [
        "main | id=1 start=0 depth=0",
        "step | id=2 start=100 end=200 parent=1 depth=1",
        "step | id=6 start=300 end=400 parent=1 depth=1",
        "side | id=8 start=320 end=330 thread=2 depth=0",
        "done | id=10 start=900 end=900 parent=1 depth=1",
        "child | id=11 start=150 end=160 process=2 thread=3 depth=0",
    ] {
        add(&mut rows, &kinds::MARKER, marker);
    }
    for kernel in [
        "void load<int>(int*) | id=4 short_name=load<int> launch=120 start=210 end=251 parent=2 queue=1 grid_x=64",
        "fft(float*) | id=5 short_name=fft launch=130 start=250 end=350 parent=2 queue=1 grid_x=256",
        "fft(float*) | id=7 short_name=fft launch=310 start=340 end=640 parent=6 queue=2 grid_x=256",
    ] {
        add(&mut rows, &kinds::KERNEL, kernel);
    }
    add(
        &mut rows,
        &kinds::COPY,
        "HOST_TO_DEVICE | id=3 launch=110 start=110 end=205 parent=2 bytes=1024",
    );
    add(
        &mut rows,
        &kinds::COPY,
        "DEVICE_TO_HOST | id=9 launch=500 start=600 end=700 parent=1 bytes=4096",
    );
    rows
}

fn run_with(expectation: &str, rows: &mut Rows, baseline: &mut Baseline<'_>) -> Vec<Check> {
    let plan = testing::plan(&format!("command = ['true']\nexpect = [{{ {expectation} }}]"));
    assert_eq!(plan.expect[0].uses_baseline(), expectation.contains("baseline"), "{expectation}");
    for derived in plan.selections().iter().filter_map(|selection| selection.query) {
        derived.add_to(rows).unwrap();
    }
    check(&plan.expect, rows, baseline)
}

fn run(expectation: &str, rows: &mut Rows) -> Vec<Check> {
    run_with(expectation, rows, &mut Baseline::Compare(&Figures::new()))
}

/// A letter for each check: held, failed or skipped.
fn letters(checks: &[Check]) -> String {
    let letter = |check: &Check| match check.outcome {
        Outcome::Held => 'h',
        Outcome::Failed(_) => 'f',
        Outcome::Skipped(_) => 's',
    };
    checks.iter().map(letter).collect()
}

#[test]
fn what_is_true_holds() {
    for expectation in [
        "marker = 'st?p'",
        "marker = ['step', 'done'], count = 3",
        "marker = 'absent', count = 0",
        "marker = 'main', closed = false",
        "kernel = 'load<int>', count = 1",
        "kernel = 'void load<int>(int*)', each = { name = '== load<int>', grid_x = [32, 64] }",
        "kernel = '*', where = { not = { name = 'fft' } }, count = 1",
        "kernel = '*', inside = 'step', parent = 'step'",
        "marker = 'side', inside = 'step'",
        "marker = '*', where = { inside = 'main' }, count = 4",
        "marker = '*', where = { inside = { marker = 'step', same = 'thread' } }, count = 0",
        "marker = 'step', where = { inside = 'step' }, count = 0",
        "kernel = 'fft', after = { kernel = 'load*' }",
        "kernel = '*', after = { copy = 'HOST_TO_DEVICE' }",
        "copy = 'DEVICE_TO_HOST', overlaps = { kernel = 'fft', share = '40%' }",
        "kernel = '*', sequence = ['load*', 'fft', 'fft']",
        "copy = '*', sum = { bytes = '5KiB' }, mean = { bytes = 2560 }, median = { bytes = 1024 }",
        "kernel = '*', min = { duration = '41ns' }, max = { duration = '0.3us' }, p67 = { duration = '300ns' }",
        "kernel = '*', where = { inside = 'step' }, per = { inside = 2 }, count = '1..=2'",
        "marker = '*', per = { process = 2 }",
        "kernel = 'fft', ratio_to = { kernel = '*' }, count = '2 / 3', sum = { duration = '> 90%' }",
        "kernel = 'fft', per = { queue = 2 }, ratio_to = { kernel = '*' }, count = [0.5, 1]",
        "marker = '*', where = { duration = '> 50ns', closed = true }, count = 2",
        "copy = 'HOST_TO_HOST', where = { bytes = 1 }, count = 0",
        "any = [{ marker = 'absent' }, { marker = 'step', count = 2 }]",
        "sql = 'SELECT name, sum(duration) AS total FROM kernel GROUP BY name', where = { name = 'fft*' }, each = { total = '0.4us' }",
        "sql = 'SELECT id FROM kernel WHERE grid_x = :wave -- {x}', count = 1, each = { id = 4 }",
        "sql = 'SELECT 1 FROM copy WHERE bytes = 0', count = 0",
    ] {
        let checks = run(expectation, &mut trace());
        assert!(
            !checks.is_empty() && !letters(&checks).contains(['f', 's']),
            "{expectation}: {checks:#?}"
        );
    }
}

#[test]
fn what_is_false_fails_and_says_why() {
    let mut report = String::new();
    for expectation in [
        "marker = 'stpe'",
        "marker = ['step', 'dnoe']",
        "marker = '*', count = '< 3'",
        "marker = 'main', closed = true",
        "kernel = 'fft', each = { grid_x = 64 }",
        "kernel = 'fft', where = { grid_x = 64 }",
        "kernel = 'ftt', where = { grid_x = 64 }, count = 0",
        "marker = '*', where = { duration = '> 1s' }, count = 0",
        "marker = 'main', each = { not = { duration = '> 1s' } }",
        "marker = 'main', sum = { duration = '< 1s' }",
        "copy = '*', inside = 'step'",
        "marker = 'child', inside = 'step'",
        "marker = 'side', parent = 'step'",
        "kernel = '*', parent = 'main'",
        "kernel = '*', where = { inside = 'stpe' }, count = 0",
        "kernel = 'load*', after = { kernel = 'fft' }",
        "marker = 'done', after = 'main'",
        "copy = 'DEVICE_TO_HOST', overlaps = { kernel = 'fft', share = '>= 80%' }",
        "kernel = '*', sequence = ['load*', 'fft']",
        "kernel = '*', sequence = ['fft', 'load*', 'fft']",
        "copy = '*', median = { bytes = 2560 }",
        "marker = '*', per = { thread = 2 }",
        "kernel = '*', where = { inside = 'step' }, per = { inside = 2 }, count = 2",
        "kernel = 'fft', ratio_to = { kernel = '*' }, sum = { duration = '< 10%' }",
        "marker = 'step', ratio_to = 'done', sum = { duration = '> 0' }",
        "any = [{ marker = 'absent' }, { marker = 'step', count = 3 }]",
        "kernel = '*', count = 'baseline'",
        "sql = 'SELECT name, bytes / 2.0 AS half FROM copy', each = { half = '< 1KiB' }",
        "sql = 'SELECT bytes FROM copy', where = { bytes = 'many' }, count = 0",
    ] {
        let [Check { expected, outcome: Outcome::Failed(failure), .. }] =
            &run(expectation, &mut trace())
                .into_iter()
                .filter(|check| check.outcome != Outcome::Held)
                .collect::<Vec<_>>()[..]
        else {
            panic!("{expectation} should fail once");
        };
        writeln!(report, "{expectation}\n  expected {expected}\n  found {}", failure.found)
            .unwrap();
        failure.details.iter().for_each(|line| writeln!(report, "    {line}").unwrap());
    }
    insta::assert_snapshot!(report);
}

#[test]
fn only_the_times_of_an_unmeasured_kind_are_skipped() {
    let mut rows = trace();
    add(&mut rows, &kinds::INSTRUCTION, "s_nop 0 | id=1 model=4");
    rows.mark_unmeasured(&kinds::INSTRUCTION, "no decoder".to_owned());
    for (expectation, expected) in [
        ("instruction = '*', each = { model = 4, delta = 0 }", "hs"),
        ("instruction = '*', where = { delta = '!= 0' }, count = 0", "s"),
        ("instruction = '*', each = { model = 8 }", "f"),
        ("kernel = 'fft', each = { duration = '< 5ms' }", "h"),
    ] {
        assert_eq!(letters(&run(expectation, &mut rows)), expected, "{expectation}");
    }
}

#[test]
fn simulated_time_is_skipped_and_never_passes() {
    let mut rows = trace();
    rows.simulated = true;
    rows.mark_unavailable(&kinds::HIP, "no such rows here".to_owned());
    for (expectation, expected) in [
        ("kernel = 'fft', each = { duration = '< 5ms' }", "s"),
        ("kernel = 'fft', count = 2, each = { duration = '< 5ms', grid_x = 256 }", "hsh"),
        ("marker = 'step', sum = { duration = '< 1ns' }", "s"),
        ("kernel = 'fft', where = { duration = '< 5ms' }, count = 7", "s"),
        ("kernel = 'fft', inside = { marker = 'step', where = { duration = '> 0' } }", "s"),
        ("kernel = 'fft', overlaps = { copy = '*' }", "s"),
        ("kernel = 'fft', inside = 'step', after = { copy = 'HOST_TO_DEVICE' }", "hh"),
        ("kernel = 'ftt', each = { duration = '< 5ms' }", "f"),
        ("kernel = 'ftt', where = { duration = '< 5ms' }", "f"),
        ("kernel = 'fft', overlaps = 'stpe'", "f"),
        ("any = [{ marker = 'absent' }, { kernel = 'fft', max = { duration = '< 5ms' } }]", "s"),
        ("hip = 'hipMalloc', count = 1", "s"),
        ("sql = 'SELECT name FROM kernel WHERE duration > 1000'", "s"),
        ("sql = 'SELECT name FROM hip', count = 0", "s"),
        ("sql = 'SELECT name FROM kernel', count = 3", "h"),
    ] {
        assert_eq!(letters(&run(expectation, &mut rows)), expected, "{expectation}");
    }
}

#[test]
fn a_saved_baseline_holds_until_the_trace_changes() {
    let expectation = "kernel = '*', count = '<= baseline', sequence = 'baseline'";
    let mut figures = Figures::new();
    let mut rows = trace();
    assert_eq!(letters(&run_with(expectation, &mut rows, &mut Baseline::Save(&mut figures))), "hh");
    assert_eq!(letters(&run_with(expectation, &mut rows, &mut Baseline::Compare(&figures))), "hh");
    add(&mut rows, &kinds::KERNEL, "extra | id=12 launch=950 start=950 end=960");
    assert_eq!(letters(&run_with(expectation, &mut rows, &mut Baseline::Compare(&figures))), "ff");

    let by_name = "kernel = '*', each = { grid_x = 'baseline' }";
    assert_eq!(letters(&run_with(by_name, &mut rows, &mut Baseline::Save(&mut figures))), "f");
}

#[test]
fn a_trace_that_cannot_be_true_fails_unasked() {
    let broken_rules = |rows: &Rows| {
        let checks = check(&[], rows, &mut Baseline::Compare(&Figures::new()));
        checks.into_iter().map(|check| check.expected).collect::<Vec<_>>()
    };
    assert!(broken_rules(&trace()).is_empty());
    for (kernel, rule) in [
        ("k | id=12 launch=950 start=960 end=950", "every row ends no sooner than it starts"),
        (
            "k | id=12 launch=950 start=950 end=960 parent=3",
            "every parent is an earlier range of the trace",
        ),
        ("k | id=12 launch=9000000 start=950 end=960", "device work starts after its launch"),
        (
            "k | id=12 launch=950 start=950 end=960 call=4",
            "device work is launched by an earlier call of the trace",
        ),
        ("k | id=11 launch=950 start=950 end=960", "ids are unique and rise in launch order"),
    ] {
        let mut rows = trace();
        add(&mut rows, &kinds::KERNEL, kernel);
        assert_eq!(broken_rules(&rows).last().unwrap(), rule);
    }
    let on_gpu = "every kernel runs on a GPU of the trace";
    let direction = "the direction of a copy fits its device";
    for (kind, row, broken) in [
        (&kinds::KERNEL, "k | id=2", Some(on_gpu)),
        (&kinds::KERNEL, "k | id=2 process=2", None),
        (&kinds::KERNEL, "k | id=2 device=0 workgroup_y=0", Some("no workgroup is empty")),
        (&kinds::COPY, "HOST_TO_DEVICE | id=2", Some(direction)),
        (&kinds::COPY, "HOST_TO_DEVICE | id=2 device=1", None),
        (&kinds::COPY, "HOST_TO_HOST | id=2 device=0", Some(direction)),
        (&kinds::COPY, "HOST_TO_HOST | id=2", None),
    ] {
        let mut rows = Rows::default();
        add(&mut rows, &kinds::KERNEL, "k | id=1 device=0");
        add(&mut rows, kind, row);
        assert_eq!(broken_rules(&rows), broken.as_slice(), "{row}");
    }
    let mut rows = trace();
    rows.lost = 1;
    assert_eq!(broken_rules(&rows), ["a trace that lost no record"]);
}

fn timeline(expectation: &str, rows: &mut Rows) -> Option<Box<Timeline>> {
    let failures = run(expectation, rows).into_iter().find_map(|check| match check.outcome {
        Outcome::Failed(failure) => Some(failure),
        _ => None,
    });
    failures.expect(expectation).timeline
}

#[test]
fn a_timeline_has_the_rows_at_fault_among_the_selection_and_the_targets() {
    // `!` is at fault, `s` selected and `t` a target.
    for (expectation, wanted) in [
        ("copy = '*', inside = 'step'", "t2 s3 t6 !9"),
        ("kernel = 'fft', count = 0", "!5 !7"),
        ("kernel = 'fft', count = 3", "s5 s7"),
        ("kernel = '*', max = { duration = '< 1ns' }", "s4 s5 !7"),
        ("kernel = '*', sequence = ['load*', 'other', 'fft']", "s4 !5 s7"),
        ("kernel = '*', per = { queue = 2 }, count = 2", "s4 s5 !7"),
        ("marker = 'done', where = { inside = 'step' }", "t2 t6 !10"),
        ("any = [{ marker = 'main', closed = true }, { marker = 'absent' }]", "!1"),
        ("marker = 'absent'", ""),
    ] {
        let bars = timeline(expectation, &mut trace()).map_or(Vec::new(), |line| line.bars);
        let show = |bar: &Bar| format!("{}{}", ["!", "s", "t"][bar.role as usize], bar.id);
        assert_eq!(bars.iter().map(show).collect::<Vec<_>>().join(" "), wanted, "{expectation}");
        assert!(bars.iter().all(|bar| bar.end.is_none() == (bar.name == "main")));
    }
}

#[test]
fn a_timeline_of_many_rows_keeps_those_around_the_fault() {
    let mut rows = Rows::default();
    for id in 0..1000 {
        let fields = format!("id={id} start={id}0 end={id}5 depth={}", u8::from(id == 700));
        add(&mut rows, &kinds::MARKER, &format!("step | {fields}"));
    }
    let line = timeline("marker = 'step', each = { depth = 0 }", &mut rows).unwrap();
    assert!(line.is_excerpt);
    assert!(line.bars.iter().map(|bar| bar.id).eq(692..708));
}

#[test]
fn a_cursor_finds_what_a_binary_search_finds_wherever_it_stood() {
    let list: Vec<i64> = (0..30).map(|number| number / 2 * 2).collect();
    let cursor = cursor::Cursor::default();
    for limit in (-1..32).flat_map(|from| (-1..32).flat_map(move |to| [from, to])) {
        let is_before = |&item: &i64| item < limit;
        assert_eq!(cursor.partition_point(&list, is_before), list.partition_point(is_before));
    }
}
