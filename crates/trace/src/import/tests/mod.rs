#![allow(clippy::unwrap_used)]

mod ours;
mod theirs;

use std::path::Path;

use crate::rows::{Rows, Value};
use crate::{Result, open, to_rows};

fn read(path: impl AsRef<Path>) -> Result<Rows> {
    to_rows(&*open(&[path])?)
}

/// A line for each row, with the fields that `wanted` picks. What is missing reads `-`.
fn lines(rows: &Rows, wanted: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let mut lines = Vec::new();
    for table in rows.tables() {
        for row in 0..table.len() {
            let fields = table.kind().fields().enumerate();
            let fields = fields.filter(|(_, field)| wanted(table.kind().name, field.name));
            let cells = fields.map(|(column, _)| match table.get(row, column) {
                Value::Missing => "-".to_owned(),
                Value::Text(symbol) => rows.texts.get(symbol).to_owned(),
                Value::Bool(truth) => truth.to_string(),
                number => number.number().unwrap().to_string(),
            });
            lines.push(cells.collect::<Vec<_>>().join(" "));
        }
    }
    lines.retain(|line| !line.is_empty());
    lines
}
