//! A user's model as a file: CSV under a header, or a JSON list of objects.

use std::path::Path;

use serde_json::Value;

use super::{OwnLine, OwnModel};
use crate::align;
use crate::input::{self, malformed};

/// No instruction takes this long, and sums of such figures cannot overflow.
const MOST_CYCLES: u64 = u32::MAX as u64;
/// How many lines of titles may stand above the header.
const MOST_TITLES: usize = 20;

/// The names of each field. The second ones are those of our own output, so that it reads back.
const FIELDS: [&[&str]; 5] = [
    &["instruction", "text", "opcode"],
    &["address", "vaddr"],
    &["cycles", "model"],
    &["min", "model_min"],
    &["max", "model_max"],
];

impl OwnModel {
    /// Reads CSV with the columns `instruction` and `cycles`, or JSON objects with those fields.
    /// `address`, `min` and `max` are optional.
    pub fn read(path: &Path) -> input::Result<Self> {
        let text = input::text(path)?;
        let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        let lines = if is_json { from_json(&text).and_then(with_cycles) } else { parse(&text) };
        let lines = lines.map_err(|why| malformed(path, why))?;
        Ok(Self { name: path.display().to_string(), lines })
    }
}

pub(super) fn parse(text: &str) -> Result<Vec<OwnLine>, String> {
    // The CSV library counts only line feeds as lines.
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let is_json = text.trim_start().starts_with(['[', '{']);
    with_cycles(if is_json { from_json(text) } else { from_csv(text) }?)
}

fn with_cycles(lines: Vec<OwnLine>) -> Result<Vec<OwnLine>, String> {
    if lines.iter().all(|line| line.cycles.is_none()) {
        return Err("no instruction has cycles".to_owned());
    }
    Ok(lines)
}

/// Where each of [`FIELDS`] stands among `names`.
fn columns<'a>(names: impl Iterator<Item = &'a str>) -> Result<[Option<usize>; 5], String> {
    let mut found = [None; 5];
    for (at, name) in names.enumerate() {
        let name = name.trim().to_ascii_lowercase().replace([' ', '-'], "_");
        let Some(field) = FIELDS.iter().position(|it| it.contains(&name.as_str())) else {
            continue;
        };
        if found[field].replace(at).is_some() {
            return Err(format!("`{name}` gives the {} a second time", FIELDS[field][0]));
        }
    }
    Ok(found)
}

fn from_json(text: &str) -> Result<Vec<OwnLine>, String> {
    let value: Value = serde_json::from_str(text).map_err(|why| why.to_string())?;
    let list = value.get("instructions").unwrap_or(&value).as_array();
    let list =
        list.ok_or("expected a list of instructions, or an object with one as `instructions`")?;
    let read = |item: &Value| {
        let object =
            item.as_object().ok_or("expected an object with `instruction` and `cycles`")?;
        let cell = |at: Option<usize>| match at.and_then(|at| object.values().nth(at)) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.trim().to_owned(),
            Some(other) => other.to_string(),
        };
        let found = columns(object.keys().map(String::as_str))?;
        let cells = found.map(cell);
        if found[2].is_none() && !align::code(&cells[0]).is_empty() {
            return Err("it has no `cycles`; write null for no opinion".to_owned());
        }
        line(cells.each_ref().map(String::as_str))
    };
    let placed = |(at, item)| read(item).map_err(|why| format!("instruction {}: {why}", at + 1));
    list.iter().enumerate().map(placed).collect()
}

fn from_csv(text: &str) -> Result<Vec<OwnLine>, String> {
    for separator in [b',', b';', b'\t', b'|'] {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut records = reader.from_reader(text.as_bytes()).into_records().flatten();
        let header =
            records.by_ref().take(MOST_TITLES).find_map(|record| match columns(record.iter()) {
                Ok([None, None, ..] | [_, _, None, ..]) => None,
                found => Some((record, found)),
            });
        let Some((header, found)) = header else { continue };
        let found = found.map_err(|why| format!("in the header, {why}"))?;
        let read = |record: &csv::StringRecord| {
            let is_comment = record.get(0).is_some_and(|it| it.starts_with(['#', ';', '/']));
            if is_comment || *record == header {
                return Ok(OwnLine::default());
            }
            if record.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                return Err(
                    "it has more cells than the header; put the instruction in \"quotes\"".into()
                );
            }
            let cells = found.map(|at| at.and_then(|at| record.get(at)).unwrap_or_default());
            if found[2] >= Some(record.len()) && !align::code(cells[0]).is_empty() {
                return Err("it ends before its cycles".into());
            }
            line(cells)
        };
        let placed = |record: csv::StringRecord| {
            let number = record.position().map_or(0, csv::Position::line);
            read(&record).map_err(|why| format!("line {number}: {why}"))
        };
        return records.map(placed).collect();
    }
    Err("no header names the columns `instruction` (or `address`) and `cycles`".to_owned())
}

fn line([text, address, cycles, min, max]: [&str; 5]) -> Result<OwnLine, String> {
    let count = |name, cell| match number(name, cell)? {
        Some(MOST_CYCLES..) => Err(format!("the {name} must be below {MOST_CYCLES}, not {cell}")),
        count => Ok(count),
    };
    let (address, cycles) = (number("address", address)?, count("cycles", cycles)?);
    let (min, max) = (count("min", min)?, count("max", max)?);
    if text.is_empty() && address.is_none() && cycles.is_some_and(|cycles| cycles > 0) {
        return Err("it has cycles, but no instruction and no address".to_owned());
    }
    match cycles {
        Some(cycles) if min > Some(cycles) || max.is_some_and(|max| max < cycles) => {
            Err(format!("its {cycles} cycles do not lie between its min and its max"))
        }
        _ => Ok(OwnLine { text: text.to_owned(), address, cycles, min, max }),
    }
}

fn number(name: &str, cell: &str) -> Result<Option<u64>, String> {
    if cell.is_empty() {
        return Ok(None);
    }
    // Three zeros could be a group of thousands.
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros));
    let number = match cell.to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => whole.unwrap_or(cell).parse(),
    };
    let scientific =
        cell.parse::<f64>().ok().filter(|it| cell.contains(['e', 'E']) && *it == *it as u32 as f64);
    let number = number.or_else(|why| scientific.map(|it| it as u64).ok_or(why));
    let complaint =
        |_| format!("the {name} must be a plain whole number, not `{}`", cell.escape_debug());
    number.map(Some).map_err(complaint)
}
