//! Rows under headings, aligned for a terminal or written as CSV.

use std::borrow::Cow;
use std::{fmt, io};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::markup::{Html, on_one_line};

/// One value of a table.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// No value.
    Missing,
    /// A whole number.
    Int(i64),
    /// Any other number.
    Real(f64),
    /// A number that is already spelt out, perhaps with its unit. It is aligned as numbers are.
    Figure(String),
    /// Text, which may be anybody's.
    Text(String),
}

impl Cell {
    /// A [`Cell::Figure`], if there is one.
    pub fn figure(text: Option<String>) -> Self {
        text.map_or(Self::Missing, Self::Figure)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Int(number) => number.fmt(f),
            Self::Real(number) => number.fmt(f),
            Self::Figure(text) | Self::Text(text) => text.fmt(f),
        }
    }
}

/// Rows under headings. It is displayed in aligned columns, a line a row.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Table {
    /// The headings.
    pub columns: Vec<String>,
    /// The rows, each with a cell for each heading.
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// Drops each column in which no row has a value.
    pub fn without_empty_columns(mut self) -> Self {
        for at in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[at] == Cell::Missing) {
                self.columns.remove(at);
                self.rows.iter_mut().for_each(|row| _ = row.remove(at));
            }
        }
        self
    }

    /// Shows it as HTML, in the classes of [`crate::plot::STYLE`].
    pub fn html(&self) -> impl fmt::Display {
        HtmlTable(self)
    }

    /// Writes CSV. Text that a spreadsheet would run as a formula gets a `'` in front.
    pub fn write_csv(&self, to: impl io::Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(to);
        writer
            .write_record(self.columns.iter().map(|heading| inert(heading).into_owned()))
            .map_err(csv_cause)?;
        for row in &self.rows {
            let cells = row.iter().map(|cell| match cell {
                Cell::Text(text) => inert(text).into_owned(),
                other => other.to_string(),
            });
            writer.write_record(cells).map_err(csv_cause)?;
        }
        writer.flush()
    }
}

/// The CSV library's own conversion would hide the kind of error, such as a closed pipe.
pub fn csv_cause(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

/// `text` for a cell of a CSV file, with a `'` in front if a spreadsheet would run it as a formula.
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

struct HtmlTable<'a>(&'a Table);

impl fmt::Display for HtmlTable<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(table) = self;
        let class = |cell: Option<&Cell>| match cell {
            Some(Cell::Text(_)) => "",
            _ => r#" class="figure""#,
        };
        write!(out, r#"<div class="wide"><table><thead><tr>"#)?;
        for (at, heading) in table.columns.iter().enumerate() {
            write!(
                out,
                "<th{}>{}</th>",
                class(table.rows.iter().map(|row| &row[at]).find(|cell| **cell != Cell::Missing)),
                Html(heading)
            )?;
        }
        writeln!(out, "</tr></thead><tbody>")?;
        for row in &table.rows {
            write!(out, "<tr>")?;
            row.iter()
                .try_for_each(|cell| write!(out, "<td{}>{}</td>", class(Some(cell)), Html(cell)))?;
            writeln!(out, "</tr>")?;
        }
        writeln!(out, "</tbody></table></div>")
    }
}

/// A longer cell sticks out of its column, so that one long name does not pad every line.
const WIDEST_COLUMN: usize = 100;

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings: Vec<_> = self.columns.iter().map(on_one_line).collect();
        let shown = |row: &Vec<Cell>| row.iter().map(on_one_line).collect::<Vec<_>>();
        let mut widths: Vec<_> = headings.iter().map(|heading| heading.width()).collect();
        let mut holds_text = vec![self.rows.is_empty(); widths.len()];
        for row in &self.rows {
            for ((cell, width), holds_text) in row.iter().zip(&mut widths).zip(&mut holds_text) {
                *width = on_one_line(cell).width().min(WIDEST_COLUMN).max(*width);
                *holds_text |= matches!(cell, Cell::Text(_));
            }
        }
        let rule = widths.iter().map(|&width| "-".repeat(width)).collect();
        for cells in [headings, rule].into_iter().chain(self.rows.iter().map(shown)) {
            let padded = cells.iter().zip(&widths).zip(&holds_text).map(|((cell, width), text)| {
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                if *text { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
            });
            writeln!(f, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(rows: [(&str, Cell); 3]) -> Table {
        let rows = rows.map(|(name, number)| vec![name.into(), number]).into();
        Table { rows, ..Table::new(["name", "n"]) }
    }

    #[test]
    fn columns_line_up_whatever_the_text_holds() {
        let table =
            table([("矩阵", Cell::Int(100)), ("a\nb", Cell::Real(0.5)), ("\x1b", Cell::Missing)]);
        assert_eq!(
            table.to_string(),
            "name      n\n------  ---\n矩阵    100\na\\nb    0.5\n\\u{1b}\n"
        );
    }

    #[test]
    fn a_spreadsheet_runs_no_text_but_keeps_negative_numbers() {
        let table = table([
            ("=1+1", Cell::Int(-1)),
            ("\t@x", Cell::Missing),
            ("a,\"b\"", Cell::Real(-0.5)),
        ]);
        let mut csv = Vec::new();
        table.write_csv(&mut csv).expect("memory takes it");
        assert_eq!(csv, b"name,n\n'=1+1,-1\n'\t@x,\n\"a,\"\"b\"\"\",-0.5\n");
    }
}
