//! Logs as people save them, and as crashes leave them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// As text, because NaN equals nothing.
fn assert_same(saved: impl AsRef<[u8]>, log: &str) {
    let shown = String::from_utf8_lossy(saved.as_ref());
    assert_eq!(format!("{:?}", read(&saved)), format!("{:?}", read(log)), "{shown}");
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    for log in LOGS {
        assert_same(format!("\u{feff}{}", log.replace('\n', "\r\n")), log);
        assert_same(log.replace('\n', "\r"), log);
        let wide = format!("\u{feff}{log}");
        assert_same(Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)), log);
        for (before, after) in [
            ("\x1b[1;32m", "\x1b[0m"),
            ("2031-02-03T04:05:06.7890123Z ", ""),
            ("[2031-02-03T04:05:06.789Z] ", ""),
            ("[04:05:06]", ""),
            ("2031-02-03 04:05:06,789 - INFO - ", ""),
            ("build\tRun it\t2031-02-03T04:05:06Z ", ""),
            ("12: ", ""),
            ("", ",,,"),
        ] {
            let lines = log.lines().map(|line| format!("{before}{line}{after}\n"));
            assert_same(lines.collect::<String>(), log);
        }
    }
}

#[test]
fn a_spreadsheet_may_change_separators_and_numbers() {
    assert_same(RESULTS.replace(", ", "\t"), RESULTS);
    let european = RESULTS.replace(", ", ";").replace('.', ",").replace("e+", "E+");
    assert_same(&european, RESULTS);
    assert_same(european.replace("4000,25", "4.000,25").replace(";1000;", ";1.000;"), RESULTS);
    assert_same(RESULTS.replace("4000.25", "\"4,000.25\""), RESULTS);
    let message = refusal(&RESULTS.replace("4000.25", "\"4,250\""));
    assert!(message.starts_with("a.log:3: the comma in `4,250` may mark"), "{message}");
}

#[test]
fn what_a_spreadsheet_has_lost_is_named() {
    let run = read(RESULTS.replace("1.25125e+06", "1.25E+06"));
    assert!(run.notes[0].contains("rounded figures to three digits"));
    let run = read(TENSILE.replace("1/3", "3-Jan").replace("0/1", "Jan-00"));
    assert!(run.notes[0].contains("made dates"));
    assert_eq!(trials(&run).count(), 4);
}

#[test]
fn a_log_cut_at_any_byte_gives_only_true_results() {
    for log in LOGS {
        let whole = read(log);
        for end in 0..log.len() {
            let Ok(run) = try_read(&log[..end]) else { continue };
            assert!(outline(&whole).starts_with(&outline(&run)), "{}", &log[..end]);
            let mut problems = run.problems.iter().zip(&whole.problems);
            assert!(problems.all(|(cut, whole)| cut.problem == whole.problem));
        }
        assert_eq!(outline(&read(log.trim_end())), outline(&whole));
    }
    assert!(read(&ROCBLAS[..ROCBLAS.len() - 2]).notes[0].starts_with("line 4 is cut short"));
}

#[test]
fn a_damaged_row_is_named() {
    let run = read(TENSILE.replace("12.5,", "12.Killed,"));
    assert_eq!(run.notes, ["line 4 is left out: `12.Killed` under `time-us` is not a number"]);
}

#[test]
fn no_result_is_an_error() {
    assert!(refusal("").starts_with("a.log has no result: no line is the header"));
    assert!(refusal("M,N,K,rocblas-Gflops,us\n").contains("no row follows its header"));
    assert!(refusal("M,N,K,rocblas-Gflops,us\n1,2,3\n").contains("it has 3 fields"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_mangled_log_gives_results_or_an_error(
        log in prop::sample::select(&LOGS[..]),
        edits in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..12usize, prop::sample::select(&[
                "", ",", ";", "\t", "\"", "(", "((", ")", "\n", "\r", "é", "\u{1b}[", "[", "]", "_",
                "-", "0", "nan", "1e999", "99999999999999999999", "Winner:", "_MT0x0", "\0",
            ][..])),
            1..8,
        ),
    ) {
        let mut bytes = log.as_bytes().to_vec();
        for (at, length, text) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), text.bytes());
        }
        if let Ok(run) = try_read(&bytes) {
            prop_assert!(!run.problems.is_empty());
            prop_assert!(run.problems.iter().all(|problem| !problem.trials.is_empty()));
        }
    }
}
