//! A CSV file as people save it, read by the names of its columns.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use csv::{ByteRecord, ReaderBuilder, Trim};
use rustc_hash::FxHashMap;

use crate::import::{BYTE_ORDER_MARK, malformed};
use crate::{Error, Result};

/// How far down a header may be.
pub(super) const HEAD_LINES: usize = 50;

/// A header has one of these, and a title above it has none.
const SIGNS: [&str; 5] =
    ["correlation_id", "start_timestamp", "kernel_name", "agent_type", "totaldurationns"];

/// The line that names the columns.
pub(super) struct Header {
    /// By their names in lower case.
    pub(super) columns: FxHashMap<String, usize>,
    width: usize,
    offset: usize,
    delimiter: u8,
}

fn reader(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).flexible(true).trim(Trim::Headers).from_reader(text)
}

impl Header {
    pub(super) fn find(text: &[u8]) -> Option<Self> {
        let mut offset = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        for line in text[offset..].split_inclusive(|byte| b"\r\n".contains(byte)).take(HEAD_LINES) {
            for delimiter in *b",;\t|" {
                let mut cells = reader(line, delimiter);
                let names = cells.byte_headers().into_iter().flatten().enumerate();
                let names = names.filter(|(_, name)| !name.is_empty());
                let plain = |name| String::from_utf8_lossy(name).to_lowercase().replace(' ', "_");
                let columns: FxHashMap<_, _> = names.map(|(at, name)| (plain(name), at)).collect();
                if SIGNS.iter().any(|&sign| columns.contains_key(sign)) {
                    let width = columns.values().max().map_or(0, |last| last + 1);
                    return Some(Self { columns, width, offset, delimiter });
                }
            }
            offset += line.len();
        }
        None
    }

    pub(super) fn has(&self, column: &str) -> bool {
        self.columns.contains_key(column)
    }
}

pub(super) struct Sheet {
    pub(super) path: PathBuf,
    pub(super) header: Header,
    text: Vec<u8>,
}

impl Sheet {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let text = fs::read(path).map_err(Error::reading(path))?;
        let header = Header::find(&text).ok_or_else(|| {
            let reason = format!(
                "it is neither JSON nor rocpd, and none of its first {HEAD_LINES} lines is a CSV \
                 header with a column such as Start_Timestamp"
            );
            malformed(path, reason)
        })?;
        Ok(Self { path: path.to_owned(), header, text })
    }

    /// `rocprofv3` does not double the quotes in a marker's text, so its lines need mending.
    pub(super) fn escape_bare_quotes(&mut self) {
        let lines = || self.text.split_inclusive(|&byte| byte == b'\n');
        if lines().all(|line| with_bare_quote(line).is_none()) {
            return;
        }
        let mut mended = Vec::with_capacity(self.text.len());
        for line in lines() {
            let [before, message, after] = with_bare_quote(line).unwrap_or([line, &[], &[]]);
            mended.extend(before);
            for &byte in message {
                mended.extend(std::iter::repeat_n(byte, if byte == b'"' { 2 } else { 1 }));
            }
            mended.extend(after);
        }
        self.text = mended;
    }

    /// Passes on each line below the header that is not blank.
    pub(super) fn each(&self, mut take: impl FnMut(&Line<'_>) -> Result<()>) -> Result<()> {
        let mut lines = reader(&self.text[self.header.offset..], self.header.delimiter);
        let mut cells = ByteRecord::new();
        let is_blank = |cell: &[u8]| cell.trim_ascii().is_empty();
        while lines.read_byte_record(&mut cells).map_err(|error| malformed(&self.path, error))? {
            if cells.iter().all(is_blank) {
                continue;
            }
            let at_end = self.header.offset + lines.position().byte() as usize == self.text.len();
            let is_unended = at_end && !matches!(self.text.last(), Some(b'\n' | b'\r'));
            let line = Line { sheet: self, cells: &cells, is_unended };
            let (found, wanted) = (cells.len(), self.header.width);
            if found < wanted || !cells.iter().skip(wanted).all(is_blank) {
                let hint = if is_unended { "; the file may be cut off" } else { "" };
                return Err(line.error(format!("it has {found} fields, not {wanted}{hint}")));
            }
            take(&line)?;
        }
        Ok(())
    }
}

/// Splits `"MARKER_..","text",1,2,3,4,5` around its text, if that has a quote that is not doubled.
fn with_bare_quote(line: &[u8]) -> Option<[&[u8]; 3]> {
    line.strip_prefix(b"\"MARKER_")?;
    let start = line.windows(3).position(|three| three == b"\",\"")? + 3;
    let end = line.iter().rposition(|&byte| byte == b'"')?;
    let (message, numbers) = (line.get(start..end)?, line[end + 1..].trim_ascii_end());
    let is_whole = numbers.iter().filter(|&&byte| byte == b',').count() == 5
        && numbers.iter().all(|&byte| byte == b',' || byte.is_ascii_digit());
    let is_bare = message.split(|&byte| byte != b'"').any(|quotes| quotes.len() % 2 == 1);
    (is_whole && is_bare).then(|| [&line[..start], message, &line[end..]])
}

pub(super) struct Line<'a> {
    sheet: &'a Sheet,
    cells: &'a ByteRecord,
    /// Whether the file ends in it, with no line break.
    pub(super) is_unended: bool,
}

impl Line<'_> {
    pub(super) fn error(&self, cause: impl Display) -> Error {
        let Sheet { path, header, text } = self.sheet;
        // The reader's position lies before the line breaks that it skipped.
        let offset = header.offset + self.cells.position().map_or(0, |at| at.byte() as usize);
        let breaks = text[offset..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let number = text[..offset + breaks].split(|&byte| byte == b'\n').count();
        malformed(path, format!("line {number}: {cause}"))
    }

    /// Empty if there is no such column.
    pub(super) fn text(&self, column: &str) -> Cow<'_, str> {
        let cell = self.sheet.header.columns.get(column).and_then(|&at| self.cells.get(at));
        String::from_utf8_lossy(cell.unwrap_or_default())
    }

    /// 0 if there is no such column.
    pub(super) fn number<N: TryFrom<u64> + Default>(&self, column: &str) -> Result<N> {
        if !self.sheet.header.has(column) {
            return Ok(N::default());
        }
        let number = self.text(column).trim().parse::<u64>().ok();
        let number = number.ok_or_else(|| self.wrong(column, "a whole number"))?;
        number.try_into().map_err(|_| self.error(format!("{column} is too large: {number}")))
    }

    /// Says that a cell is not what is wanted.
    pub(super) fn wrong(&self, column: &str, wanted: &str) -> Error {
        let text: String = self.text(column).chars().take(40).collect();
        let is_number = text.starts_with(|c: char| c.is_ascii_digit())
            && text
                .chars()
                .all(|c| c.is_ascii_digit() || c.is_whitespace() || "eE+.,'".contains(c));
        let hint = match (is_number, text.contains(['e', 'E'])) {
            (true, true) => {
                "; a spreadsheet may have rounded it, so use the file as it was written"
            }
            (true, false) => "; a spreadsheet may have formatted it",
            _ => "",
        };
        self.error(format!("{column} is {text:?}, not {wanted}{hint}"))
    }
}
