//! The repository's own manifests stay short.

use std::fs;

#[test]
fn the_median_test_takes_at_most_15_lines() {
    let mut lengths = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../manifests")).unwrap() {
        let path = entry.unwrap().path();
        // Its many tiny tests would flatter the figure.
        if !path.is_file() || path.ends_with("operators.toml") {
            continue;
        }
        let text = fs::read_to_string(path).unwrap();
        let is_code = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with('#');
        let mut parts = text.split("[[test]]").map(|part| part.lines().filter(is_code).count());
        // Each test is charged with its heading, and with all the defaults of its file.
        let shared = 1 + parts.next().unwrap();
        lengths.extend(parts.map(|own| shared + own));
    }
    lengths.sort_unstable();
    let median = lengths[lengths.len() / 2];
    println!("{} tests, with a median of {median} lines", lengths.len());
    assert!(median <= 15, "{lengths:?}");
}
