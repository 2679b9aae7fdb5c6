#![allow(clippy::unwrap_used)]

use super::*;
use crate::rows::{Value, kinds};

fn rows() -> Rows {
    let mut rows = Rows::default();
    for (kind, id, name, thread) in [
        (&kinds::MARKER, 1, "it's", 7),
        (&kinds::MARKER, 2, "b", 8),
        (&kinds::HIP, 3, "hipFree", 7),
    ] {
        let name = Value::Text(rows.texts.intern(name));
        let row = [name, Value::Int(id), Value::Int(1), Value::Missing, Value::Int(thread)];
        rows.table_mut(kind).push(row);
    }
    rows
}

fn run(text: &str) -> Result<Vec<Vec<Cell>>, Error> {
    let parameter = |word: &str| (word == "word").then(|| "it's".into());
    Ok(Query::prepare(text)?.run(&rows(), parameter, TIME_LIMIT)?.rows)
}

fn reads(text: &str) -> String {
    let describe = |Read { kind, fields }: &Read| {
        format!("{}{:?}", kind.name, fields.iter().map(|field| field.name).collect::<Vec<_>>())
    };
    Query::prepare(text).unwrap().reads().iter().map(describe).collect()
}

#[test]
fn a_query_sees_the_rows_and_its_parameters() {
    let found = run("SELECT id, end, name, id / 2.0 FROM marker WHERE name = :word;").unwrap();
    assert_eq!(found, [[Cell::Int(1), Cell::Missing, "it's".into(), Cell::Real(0.5)]]);
    assert_eq!(run("SELECT count(*) FROM MARKER").unwrap(), [[Cell::Int(2)]]);
    assert_eq!(run("SELECT count(*) FROM kernel").unwrap(), [[Cell::Int(0)]]);
    assert_eq!(
        run("SELECT count(*) FROM marker JOIN hip USING (thread)").unwrap(),
        [[Cell::Int(1)]]
    );
}

#[test]
fn a_query_describes_itself_without_rows() {
    let query = Query::prepare("SELECT name, :a + :b + :a AS n FROM kernel").unwrap();
    assert_eq!(query.columns(), ["name", "n"]);
    assert_eq!(query.parameters(), ["a", "b"]);
    assert!(!query.reads_time());
    assert!(Query::prepare("SELECT id FROM hip ORDER BY duration").unwrap().reads_time());
    assert_eq!(reads("SELECT count(*) FROM copy"), "copy[]");
    assert_eq!(reads("WITH k AS (SELECT LDS FROM kernel) SELECT * FROM k"), r#"kernel["lds"]"#);
    assert_eq!(reads("SELECT 1 FROM marker JOIN hip USING (end)"), r#"marker["end"]hip["end"]"#);
}

#[test]
fn only_one_select_is_taken() {
    for text in [
        "",
        "DELETE FROM marker RETURNING id",
        "DROP TABLE marker",
        "ATTACH ':memory:' AS other",
        "VACUUM",
        "PRAGMA table_info(marker)",
        "EXPLAIN SELECT 1",
        "SELECT 1; SELECT 2",
    ] {
        assert!(matches!(run(text), Err(Error::NotSelect)), "{text}: {:?}", run(text));
    }
}

#[test]
fn mistakes_are_named() {
    for (text, message) in [
        ("SELECT \"nmae\" FROM marker", "no such column: \"nmae\""),
        ("SELECT * FROM kernels", "no such table: kernels"),
        ("SELECT ?", "a parameter is written `:word`, not `?`"),
        ("SELECT :other", "the parameter `:other` has no value"),
    ] {
        let error = run(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn an_endless_query_is_stopped() {
    let text = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n";
    let result = Query::prepare(text).unwrap().run(&rows(), |_| None, Duration::from_millis(5));
    assert!(matches!(result, Err(Error::TooSlow(_))));
}
