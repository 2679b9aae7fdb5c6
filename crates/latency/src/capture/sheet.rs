//! A capture's CSV file, read by the names of its columns.

use std::path::{Path, PathBuf};

use csv::{ReaderBuilder, StringRecord, Trim};

use super::empty;
use crate::input::{self, Error, Result, malformed};

/// How far down a header may be.
const HEAD_LINES: usize = 50;
/// Each kind of file has one of these columns.
const SIGNS: [&str; 3] = ["hitcount", "vaddr", "address"];

pub(super) struct Sheet {
    pub(super) path: PathBuf,
    text: String,
    /// In lower case, without blanks and underscores.
    columns: Vec<String>,
    header_line: u64,
    delimiter: u8,
}

pub(super) struct Row<'a> {
    sheet: &'a Sheet,
    cells: &'a StringRecord,
}

impl Sheet {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let text = input::text(path)?.replace("\r\n", "\n").replace('\r', "\n");
        if text.trim().is_empty() {
            return Err(empty(path, "the file holds nothing"));
        }
        let lines = text.lines().zip(1..).take(HEAD_LINES);
        let paired = |line| b",;\t|".map(|delimiter| (line, delimiter));
        let header = lines.flat_map(paired).find_map(|((line, number), delimiter)| {
            let plain = |name: &str| name.to_lowercase().replace(['"', '_', ' ', '\u{a0}'], "");
            let columns: Vec<_> = line.split(char::from(delimiter)).map(plain).collect();
            columns
                .iter()
                .any(|name| SIGNS.contains(&&**name))
                .then_some((columns, number, delimiter))
        });
        let (columns, header_line, delimiter) = header.ok_or_else(|| {
            let wanted = "a header with the column Hitcount or address";
            malformed(path, format!("none of its first {HEAD_LINES} lines is {wanted}"))
        })?;
        Ok(Self { path: path.to_owned(), text, columns, header_line, delimiter })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.column(name).is_ok()
    }

    pub(super) fn column(&self, name: &str) -> Result<usize> {
        let plain = name.to_lowercase().replace('_', "");
        self.columns.iter().position(|column| *column == plain).ok_or_else(|| {
            let cause = format!("line {}: the header has no column {name}", self.header_line);
            malformed(&self.path, cause)
        })
    }

    pub(super) fn columns<const N: usize>(&self, names: [&str; N]) -> Result<[usize; N]> {
        let mut found = [0; N];
        for (at, name) in found.iter_mut().zip(names) {
            *at = self.column(name)?;
        }
        Ok(found)
    }

    /// Passes on each row below the header that is not blank.
    pub(super) fn each(&self, mut take: impl FnMut(&Row<'_>) -> Result<()>) -> Result<()> {
        let body =
            self.text.splitn(self.header_line as usize + 1, '\n').nth(self.header_line as usize);
        let mut reader = ReaderBuilder::new()
            .delimiter(self.delimiter)
            .has_headers(false)
            .flexible(true)
            .trim(Trim::All)
            .from_reader(body.unwrap_or_default().as_bytes());
        let width = self.columns.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1);
        let mut cells = StringRecord::new();
        while reader.read_record(&mut cells).map_err(|error| malformed(&self.path, error))? {
            let row = Row { sheet: self, cells: &cells };
            if cells.iter().all(str::is_empty) {
                continue;
            }
            let found = cells.len();
            if found < width || cells.iter().skip(width).any(|cell| !cell.is_empty()) {
                let hint = if found < width { "; the file may be cut off" } else { "" };
                return Err(row.wrong(format!("it has {found} cells and the header {width}{hint}")));
            }
            take(&row)?;
        }
        Ok(())
    }
}

impl Row<'_> {
    pub(super) fn text(&self, column: usize) -> &str {
        &self.cells[column]
    }

    pub(super) fn number<T: TryFrom<u64>>(&self, column: usize) -> Result<T> {
        let cell = self.text(column);
        let number = match cell.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16),
            None => cell.strip_suffix(".0").unwrap_or(cell).parse(),
        };
        number.ok().and_then(|number| number.try_into().ok()).ok_or_else(|| {
            let name = &self.sheet.columns[column];
            self.wrong(format!("{name} is {cell:?}, and must be a whole number in plain digits"))
        })
    }

    pub(super) fn wrong(&self, cause: String) -> Error {
        let line = self.sheet.header_line + self.cells.position().map_or(0, csv::Position::line);
        malformed(&self.sheet.path, format!("line {line}: {cause}"))
    }
}
