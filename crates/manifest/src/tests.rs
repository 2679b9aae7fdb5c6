//! Whole manifests, from text to plans or to errors.

use std::sync::Arc;
use std::time::Duration;

use miette::{GraphicalReportHandler, GraphicalTheme};

use crate::*;

fn machines() -> Vec<Arc<Machine>> {
    let machine = |arch: &str, gpu: &str, wave| {
        Arc::new(Machine {
            backend: "sim".into(),
            arch: arch.into(),
            gpu: gpu.into(),
            gpus: 1,
            wave,
        })
    };
    vec![machine("gfx942", "MI300X", 64), machine("gfx1201", "RX 9070 XT", 32)]
}

fn cases(text: &str) -> Result<Vec<Case>, ManifestError> {
    Manifest::parse("suite/demo.toml".into(), "demo", text).cases(&machines(), |_| true)
}

fn plans(text: &str) -> Vec<Plan> {
    let plan = |case: &Case| case.plan(&Folders::placeholders()).unwrap();
    cases(text).unwrap().iter().map(plan).collect()
}

fn render(error: &dyn miette::Diagnostic) -> String {
    let mut text = String::new();
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::none()).with_context_lines(0);
    handler.render_report(&mut text, error).unwrap();
    text
}

#[test]
fn a_case_is_made_for_each_value_and_architecture() {
    let text = r#"
        [[test]]
        name = "fib"
        python = "fib.py"
        matrix = { n = [1, 3], mode = "fast" }
        skip = [{ arch = "gfx12*", not = { n = "< 2" }, reason = "too slow on {arch}" }]
    "#;
    let listed: Vec<_> = (cases(text).unwrap().iter())
        .map(|case| format!("{} {}", case.name(), case.skip_reason().unwrap_or("runs")))
        .collect();
    let expected = [
        "demo::fib::n=1::mode=fast::gfx942 runs",
        "demo::fib::n=1::mode=fast::gfx1201 runs",
        "demo::fib::n=3::mode=fast::gfx942 runs",
        "demo::fib::n=3::mode=fast::gfx1201 too slow on gfx1201",
    ];
    assert_eq!(listed, expected);
}

#[test]
fn env_merges_expect_adds_and_other_defaults_are_replaced() {
    let plan = &plans(
        r#"
        [defaults]
        timeout = "2s"
        python = "default.py"
        args = ["default"]
        env = { A = "default", B = 1 }
        expect = [{ stdout = "PASS" }]

        [[test]]
        name = "own"
        hip = ["a.hip", "b.hip"]
        args = [7, "{wave}", "{{wave}}", ""]
        env = { A = "own" }
        exit = { signal = "abrt" }
        expect = [{ kernel = "*", inside = "step" }]
    "#,
    )[0];
    let sources = vec!["suite/a.hip".into(), "suite/b.hip".into()];
    let workload = Workload::Compiled { language: Language::Hip, sources, flags: vec![] };
    assert_eq!(plan.workload.value, workload);
    assert_eq!(plan.args, ["7", "64", "{wave}", ""]);
    assert_eq!(plan.env, [("A".into(), "own".into()), ("B".into(), "1".into())]);
    assert_eq!(plan.timeout.value, Duration::from_secs(2));
    assert_eq!(plan.exit.value.to_string(), "signal SIGABRT");
    let kinds: Vec<_> = plan.kinds().iter().map(|kind| kind.name).collect();
    assert_eq!(kinds, ["stdout", "kernel", "marker"]);
}

#[test]
fn the_first_matching_switch_entry_gives_its_words_and_expectations() {
    let plans = plans(
        r#"
        [[test]]
        name = "t"
        command = ["run", "{size}"]
        switch = [
          { gpu = "MI300X", let = { size = "{wave} * 2" }, expect = [{ stdout = "{size}" }] },
          { arch = "gfx*", let = { size = 1 } },
        ]
    "#,
    );
    let summary = |plan: &Plan| (plan.workload.value.clone(), plan.expect.len());
    let command = |size: &str| Workload::Command(vec!["run".into(), size.into()]);
    assert_eq!(summary(&plans[0]), (command("64 * 2"), 1));
    assert_eq!(summary(&plans[1]), (command("1"), 0));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let text = "\u{feff}[[test]]\r\nname = \"é\"\r\ncommand = [\"true\"]\r\n";
    let case = &cases(text).unwrap()[0];
    assert_eq!(case.name(), "demo::é::gfx942");
    assert_eq!(case.source().line(case.span()), (2, "name = \"é\""));
}

#[test]
fn all_errors_are_reported_at_once() {
    let text = r#"
[[test]]
name = "keys"
comand = ["true"]
timeout = 5
exit = { signal = "SIGABORT" }
args = ["{size}"]
skip = [{ backend = "simulator", reason = "r" }, { arch = "gfx90a" }]

[[test]]
name = "expectations"
command = ["true"]
expect = [
  { markr = "a" },
  { marker = "a", kernel = "b" },
  { kernel = "a", grid_x = 3 },
  { kernel = "a", each = { gridx = 3 } },
  { kernel = "a", each = { duration = "< 5" } },
  { kernel = "a", count = 0, inside = "b" },
  { kernel = "a", count = "< 1", closed = true },
  { kernel = "a", per = { inside = 2 } },
  { kernel = "a", ratio_to = "b" },
  { kernel = "a", sum = { name = 1 } },
  { kernel = "a", each = {} },
  { copy = "HOST_TO_DEVISE" },
  { stdout = "a", after = "b" },
  { count = 1 },
  { sql = "SELECT nmae FROM kernel" },
  { sql = "DELETE FROM kernel" },
  { sql = "SELECT name FROM kernel WHERE id = :n" },
  { sql = "SELECT name FROM kernel", each = { grid_x = 1 } },
]

[[test]]
name = "switch"
command = ["true"]
switch = [{ arch = "gfx942" }, { arch = "gfx90a", expect = [{ stdout = "a", cuont = 1 }] }]

[[test]]
name = "switch"
command = "true"
"#;
    insta::assert_snapshot!(render(&cases(text).unwrap_err()));
}

#[test]
fn a_matrix_past_the_limit_is_refused_before_it_is_expanded() {
    let axes: String = (0..40).map(|axis| format!("matrix.a{axis} = [1, 2, 3, 4]\n")).collect();
    let error = cases(&format!("[[test]]\nname = 'big'\ncommand = ['true']\n{axes}")).unwrap_err();
    assert!(render(&error).contains("past the limit of 100000 cases"));
}

#[test]
fn folders_are_searched_and_bad_files_named() {
    let root = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    };
    let load = || load(&[root.path().to_owned()], &machines()[..1], |_| true, |_| Vec::new());
    assert!(matches!(load(), Err(LoadError::NoManifest(_))));

    write("my tests/café.toml", b"[[test]]\nname = 't'\ncommand = ['true']");
    write("Cargo.toml", b"[package]");
    write("sweep.toml", b"version = 1\n[[problem]]\nm = 1");
    assert_eq!(load().unwrap()[0].name(), "my tests/café::t::gfx942");

    write("latin1.toml", b"[[test]]\nname = 'caf\xe9'");
    assert!(load().unwrap_err().to_string().ends_with("latin1.toml:2: this is not UTF-8 text"));
}

#[test]
fn words_cannot_multiply_a_small_manifest_into_a_huge_one() {
    let named = |times| {
        let (word, uses) = ("x".repeat(1 << 16), format!("'{}',\n", "{a}".repeat(8)).repeat(times));
        cases(&format!("[[test]]\nname = 't'\nlet.a = '{word}'\ncommand = [\n{uses}]"))
    };
    assert!(named(2).is_ok());
    let error = render(&named(17).unwrap_err());
    assert!(error.contains("demo.toml:21: the words of one case add more than 8 MiB"), "{error}");
}
