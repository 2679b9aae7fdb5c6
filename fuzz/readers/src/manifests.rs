//! Manifests and their conditions, through to rendered errors, or to checks on a small trace.

use std::sync::LazyLock;

use miette::{GraphicalReportHandler, GraphicalTheme};
use rocspec_check::{Baseline, Figures};
use rocspec_manifest::{Folders, Machine, Manifest, ManifestError};
use rocspec_trace::rows::Rows;

use crate::{Outcome, pick};

/// A larger matrix is only more of the same.
const MOST_CASES: usize = 32;

/// A place of each type that takes a condition or a quantity, which stands for `@`.
const PLACES: [&str; 9] = [
    "expect = [{ kernel = '*', count = @ }]",
    "expect = [{ kernel = '*', each = { duration = @ } }]",
    "expect = [{ copy = '*', sum = { bytes = @ } }]",
    "expect = [{ marker = @ }]",
    "expect = [{ hip = '*', closed = @ }]",
    "expect = [{ kernel = '*', per = { name = @ }, count = 1 }]",
    "expect = [{ sql = 'SELECT name, start FROM kernel', each = { start = @ } }]",
    "matrix = { n = [1, 2] }\nskip = [{ n = @, reason = 'why' }]",
    "timeout = @",
];

static ROWS: LazyLock<Rows> = LazyLock::new(|| {
    let sample = "/../../crates/trace/tests/samples/exports-v1/70_results.json";
    let trace = rocspec_trace::open(&[env!("CARGO_MANIFEST_DIR").to_owned() + sample]);
    trace.and_then(|trace| rocspec_trace::to_rows(&*trace)).expect("the sample opens")
});

/// The text of one condition.
pub fn condition(input: &[u8]) -> Outcome {
    let quoted = toml::Value::from(str::from_utf8(input)?).to_string();
    let keys = pick(&PLACES, input).replace('@', &quoted);
    manifest(format!("[[test]]\nname = 't'\nhip = 't.hip'\n{keys}").as_bytes())
}

/// A whole manifest. Nothing that it names is run.
pub fn manifest(input: &[u8]) -> Outcome {
    let manifest = Manifest::parse("m.toml".into(), "m", str::from_utf8(input)?);
    if (MOST_CASES..=rocspec_manifest::MAX_CASES).contains(&manifest.case_count(1)) {
        return Ok(());
    }
    let (backend, arch, gpu) = ("sim".into(), "gfx942".into(), "MI300X".into());
    let machine = Machine { backend, arch, gpu, gpus: 1, wave: 64 };
    for case in manifest.cases(&[machine.into()], |_| true).map_err(render)? {
        let plan = case.plan(&Folders::placeholders()).map_err(render)?;
        let mut figures = Figures::new();
        let checks = rocspec_check::check(&plan.expect, &ROWS, &mut Baseline::Save(&mut figures));
        for span in checks.iter().filter_map(|check| check.span) {
            case.source().line(span);
        }
    }
    Ok(())
}

fn render(error: ManifestError) -> String {
    let mut text = String::new();
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::none());
    handler.render_report(&mut text, &error).expect("every place lies in the manifest");
    text
}
