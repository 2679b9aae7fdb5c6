//! The last lines of a program's output, so that a report stays short however much it printed.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

const BYTES: u64 = 64 << 10;
const LINES: usize = 20;
const CHARACTERS: usize = 300;

pub(crate) fn tail(path: &Path) -> Vec<String> {
    last_lines(path, LINES).iter().map(|line| line.chars().take(CHARACTERS).collect()).collect()
}

/// At most `count` lines, at their full length.
pub(crate) fn last_lines(path: &Path, count: usize) -> Vec<String> {
    let read = || -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(BYTES)))?;
        file.take(BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let bytes = read().unwrap_or_else(|error| format!("(unreadable: {error})").into_bytes());
    let text = String::from_utf8_lossy(&bytes);
    let earlier = text.lines().count().saturating_sub(count);
    let kept = text.lines().skip(earlier).map(str::to_owned);
    (earlier > 0).then(|| "...".to_owned()).into_iter().chain(kept).collect()
}
