//! A line's cells, and the numbers in them.
//!
//! These tables are not quite CSV: a space may come before a quote, and lists such as `(64,128)`
//! have no quotes.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memchr;

use super::findings::Fault;
use super::header::{Column, Header};
use super::lines::Line;

/// Where each cell of a line is.
#[derive(Default)]
pub(super) struct Cells(Vec<Range<usize>>);

impl Cells {
    pub fn split(&mut self, text: &str, separator: u8) {
        self.0.clear();
        let bytes = text.as_bytes();
        // Once a search for a closing mark has failed, it would fail for every later cell too.
        let (mut start, mut may_close) = (0, true);
        loop {
            while bytes.get(start) == Some(&b' ') {
                start += 1;
            }
            let (mut quoted, mut from) = (None, start);
            match bytes.get(start) {
                Some(&byte) if byte == separator => {
                    self.0.push(start..start);
                    start += 1;
                    continue;
                }
                Some(&open @ (b'"' | b'(')) if may_close => match closing(bytes, start) {
                    Some(close) => {
                        quoted = (open == b'"').then_some(start + 1..close);
                        from = close;
                    }
                    None => may_close = false,
                },
                _ => {}
            }
            let end = memchr(separator, &bytes[from..]).map_or(bytes.len(), |at| from + at);
            self.0.push(quoted.unwrap_or(start..end));
            if end == bytes.len() {
                return;
            }
            start = end + 1;
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The count without the empty cells at the end, which spreadsheets add.
    pub fn width(&self, text: &str) -> usize {
        (0..self.len()).rfind(|&at| !self.get(text, at).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn get<'a>(&self, text: &'a str, at: usize) -> &'a str {
        self.0.get(at).map_or("", |range| text[range.clone()].trim())
    }
}

/// The quote or bracket that closes the one at `open`.
fn closing(bytes: &[u8], open: usize) -> Option<usize> {
    let mark = if bytes[open] == b'"' { b'"' } else { b')' };
    let mut at = open + 1;
    loop {
        at += memchr(mark, &bytes[at..])?;
        let goes_on = match mark {
            b'"' => bytes.get(at + 1) == Some(&b'"'),
            _ => {
                matches!(bytes[at + 1..], [b')', ..] | [b',', b'(', ..]) && bytes[open + 1] == b'('
            }
        };
        if !goes_on {
            return Some(at);
        }
        at += if mark == b'"' { 2 } else { 1 };
    }
}

/// What is left of a line's first cell without what a CI or a launcher put before it.
pub(super) fn last_word(cell: &str) -> &str {
    cell.rsplit([' ', '\t', ']', ':', '>', '|', '"']).find(|it| !it.is_empty()).unwrap_or("")
}

/// Free text, without the doubled quotes of CSV and the `'` that keeps a formula from running.
pub(super) fn unescaped(cell: &str) -> Cow<'_, str> {
    let is_formula = |rest: &&str| rest.starts_with(['=', '+', '-', '@']);
    let text = cell.strip_prefix('\'').filter(is_formula).unwrap_or(cell);
    let has_quote = memchr(b'"', text.as_bytes()).is_some();
    if has_quote { text.replace("\"\"", "\"").into() } else { text.into() }
}

/// A line, read under a header.
pub(super) struct Row<'a> {
    pub line: Line<'a>,
    pub header: &'a Header,
    cells: &'a Cells,
    has_decimal_comma: bool,
}

impl<'a> Row<'a> {
    pub fn new(line: Line<'a>, cells: &'a Cells, header: &'a Header) -> Self {
        let is_decimal = |at| {
            let parts = cells.get(line.text, at).split_once(',');
            parts.is_some_and(|(whole, rest)| {
                whole.replace('.', "").parse::<i64>().is_ok() && rest.parse::<u64>().is_ok()
            })
        };
        let has_decimal_comma = header.separator == b';' && (0..cells.len()).any(is_decimal);
        Self { line, header, cells, has_decimal_comma }
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn at(&self, at: usize) -> &'a str {
        let cell = self.cells.get(self.line.text, at);
        if self.header.prefixed == Some(at) { last_word(cell) } else { cell }
    }

    /// Empty if there is no such column.
    pub fn text(&self, column: Column) -> &'a str {
        self.header.place(column).map_or("", |at| self.at(at))
    }

    pub fn name(&self, column: Column) -> Cow<'a, str> {
        unescaped(self.text(column))
    }

    /// Fails unless there is a cell for each column, and none besides.
    pub fn check_width(&self) -> Result<(), Fault> {
        let wanted = self.header.names.len();
        let found = self.len().min(wanted).max(self.cells.width(self.line.text));
        if found == wanted {
            return Ok(());
        }
        Err(Fault::Damaged(format!("it has {found} fields, and its header has {wanted}")))
    }

    /// Whether the log ends in this cell, so that more of it may be yet to come.
    pub fn may_be_cut(&self, at: usize) -> bool {
        !self.line.is_ended && at + 1 == self.len() && !self.line.text.ends_with('"')
    }

    pub fn ends_in(&self, column: Column) -> bool {
        self.header.place(column).is_some_and(|at| self.may_be_cut(at))
    }

    pub fn number(&self, column: Column) -> Result<Option<f64>, Fault> {
        self.header.place(column).map_or(Ok(None), |at| self.number_at(at))
    }

    /// A figure that a result can do without, such as a clock.
    pub fn reading(&self, column: Column) -> Option<f64> {
        let value = self.number(column).ok()??;
        (value.is_finite() && value > 0.0 && !self.ends_in(column)).then_some(value)
    }

    /// `rocblas-bench` has negative ones, which stand for no solution of its own.
    pub fn library_index(&self) -> Option<u64> {
        self.text(Column::LibraryIndex).parse().ok().filter(|_| !self.ends_in(Column::LibraryIndex))
    }

    pub fn count(&self, column: Column) -> Result<Option<u64>, Fault> {
        self.header.place(column).map_or(Ok(None), |at| self.count_at(at))
    }

    pub fn count_at(&self, at: usize) -> Result<Option<u64>, Fault> {
        let text = self.at(at);
        if let Ok(count) = text.parse() {
            return Ok(Some(count));
        }
        if let Some(count) = [',', '.'].iter().find_map(|&mark| ungrouped(text, mark)?.parse().ok())
        {
            return Ok(Some(count));
        }
        match self.number_at(at)? {
            Some(value) if value < 0.0 || value.fract() != 0.0 => Err(self.wrong(at, "a size")),
            value => Ok(value.map(|value| value as u64)),
        }
    }

    /// `None` if the cell is empty.
    pub fn number_at(&self, at: usize) -> Result<Option<f64>, Fault> {
        let text = self.at(at);
        if text.is_empty() {
            return Ok(None);
        }
        if !self.has_decimal_comma
            && let Ok(value) = text.parse()
        {
            return Ok(Some(value));
        }
        if text.contains("nan(") {
            return Ok(Some(f64::NAN));
        }
        let is_grouped = ungrouped(text, ',').is_some();
        if is_grouped && self.header.separator != b';' && text.matches(',').count() == 1 {
            return Err(Fault::Ambiguous(format!(
                "the comma in `{text}` may mark decimals or thousands; save the file with decimal \
                 points and no thousands separators"
            )));
        }
        let mark = match (text.rfind(','), text.rfind('.')) {
            (Some(comma), Some(point)) if comma > point => ',',
            (Some(_), None) if text.matches(',').count() == 1 => ',',
            (None, _) if ungrouped(text, '.').is_some() => ',',
            _ => '.',
        };
        let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
        let marks = [',', '.', ' ', '\'', '\u{a0}', '\u{202f}', '\u{2019}'];
        let digits = marks.iter().find_map(|&mark| ungrouped(whole, mark));
        let point = if fraction.is_empty() { "" } else { "." };
        let value = format!("{}{point}{fraction}", digits.as_deref().unwrap_or(whole)).parse();
        value.map(Some).map_err(|_| self.wrong(at, "a number"))
    }

    fn wrong(&self, at: usize, wanted: &str) -> Fault {
        let (name, text) = (&self.header.names[at], self.at(at));
        Fault::Damaged(format!("`{text:.40}` under `{name:.40}` is not {wanted}"))
    }
}

/// The digits of a whole number whose thousands are set apart by `mark`.
fn ungrouped(text: &str, mark: char) -> Option<String> {
    let (first, rest) = text.split_once(mark)?;
    let are_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let leads = (1..=3).contains(&first.len()) && are_digits(first) && !first.starts_with('0');
    (leads && rest.split(mark).all(|part| part.len() == 3 && are_digits(part)))
        .then(|| text.replace(mark, ""))
}
