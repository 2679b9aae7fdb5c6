//! The HTML page and the JUnit file, as a real browser reads them.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use assert_cmd::Command;
use serde_json::{Value, json};

use crate::Test;
use crate::support::{Project, stdout};

pub const TESTS: &[Test] = &[
    ("browser::names_stay_text_and_a_failure_has_its_timeline", &["chromium"], failure),
    ("browser::one_of_ten_thousand_cases_can_be_found", &["chromium"], many_cases),
];

const SAMPLE: &str = include_str!("../cli/reports/schema-1.json");
const ODD_NAME: &str = r#"a::<b>"a" & 'b'</b>"#;
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --window-size=1400,900 --dump-dom";

/// What `script` returns on the page of `results`. It can use `all(selector)` and `junit`.
fn evaluate(results: &str, script: &str) -> Value {
    let project = Project::new(&[("results.json", results)]);
    project
        .rocspec(&["report", "results.json", "--html", "a.html", "--junit", "a.xml"])
        .assert()
        .code(2);
    let [page, junit] =
        ["a.html", "a.xml"].map(|name| fs::read_to_string(project.path(name)).unwrap());
    let junit = json!(junit).to_string().replace('<', "\\u003c");
    let probe = format!(
        "<script>
        const junit = new DOMParser().parseFromString({junit}, 'text/xml');
        const all = (selector) => [...document.querySelectorAll(selector)];
        const answer = JSON.stringify((() => {{ {script} }})());
        document.body.textContent = answer.replace(/[<>&]/g, (one) => '\\\\u00' + one.charCodeAt().toString(16));
        </script></body>"
    );
    project.write("probed.html", &page.replace("</body>", &probe));

    let mut browser = Command::new("chromium");
    browser
        .args(FLAGS.split_whitespace())
        .arg(format!("--user-data-dir={}", project.path("profile").display()));
    // Chromium refuses to start as root, which is who containers run as, with its sandbox.
    if fs::metadata(project.path("a.html")).unwrap().uid() == 0 {
        browser.arg("--no-sandbox");
    }
    browser.arg(project.path("probed.html")).timeout(Duration::from_secs(180));
    let dom = stdout(&browser.assert().success());
    let body = dom.split_once("<body>").unwrap().1.split_once("</body>").unwrap().0;
    serde_json::from_str(body.trim())
        .unwrap_or_else(|_| panic!("the script failed in:\n{body:.2000}"))
}

fn failure() {
    let script = "
        const box = (selector) => all(selector)[0].getBoundingClientRect();
        all('a').find((link) => link.textContent == 'partial').click();
        return {
          columns: all('thead th').map((cell) => cell.innerText.split('\\n')[0]),
          first: all('tbody th')[0].textContent,
          junit: junit.querySelector('parsererror') ?? junit.querySelector('testcase').getAttribute('name'),
          foreign: all('b b, td b, th b, i b, dd b, [src], link').length,
          beside: box('figure').left >= box('dl').right && box('figure').top < box('dl').bottom,
          launchedAfterItsRange: box('.launch.fault').left > box('.bar.target').right,
          open: all('.bar.open').map((bar) => bar.textContent),
          simulated: all('figure')[0].innerText.includes('simulated time'),
          unfolded: all('details[open] summary .badge').map((badge) => badge.textContent),
        };";
    let wanted = json!({
        "columns": ["test", "gfx942", "no GPU"],
        "first": ODD_NAME,
        "junit": format!("{ODD_NAME}::gfx942"),
        "foreign": 0,
        "beside": true,
        "launchedAfterItsRange": true,
        "open": ["step · never ended"],
        "simulated": true,
        "unfolded": ["failed", "in error", "flaky", "partial"],
    });
    assert_eq!(evaluate(SAMPLE, script), wanted);
}

fn many_cases() {
    let mut results: Value = serde_json::from_str(SAMPLE).unwrap();
    let cases = results["cases"].as_array_mut().unwrap();
    for number in cases.len()..10_000 {
        let mut case = cases[usize::from(number % 40 != 0)].clone();
        case["name"] = json!(format!("many::{number}."));
        case["test"] = case["name"].clone();
        cases.push(case);
    }
    results["case_count"] = json!(10_000);
    let script = "
        const [rows, timelines] = [all('tbody tr').length, all('figure').length];
        const detailsInView = all('details')[0].getBoundingClientRect().top < innerHeight;
        all('input')[0].value = 'MANY::4000.';
        all('input')[0].dispatchEvent(new Event('input'));
        const left = all('tbody tr, details').filter((one) => one.checkVisibility()).length;
        return { rows, timelines, detailsInView, left };";
    let wanted = json!({ "rows": 10_000, "timelines": 200, "detailsInView": true, "left": 2 });
    assert_eq!(evaluate(&results.to_string(), script), wanted);
}
