//! A stream as lines of plain text, in constant memory.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr2_iter};

use super::Error;

/// The header of a results CSV names every solution, at up to a kilobyte each.
const MOST_LINE_MIB: usize = 128;
const CHUNK: usize = 128 << 10;
const ESCAPE: u8 = 0x1b;

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub text: &'a str,
    /// From 1.
    pub number: u64,
    /// Without a line break after it, its end may be missing.
    pub is_ended: bool,
}

/// Passes on each line that is not empty, without its colour codes.
pub(super) fn each(
    source: impl Read,
    name: &str,
    take: &mut dyn FnMut(Line<'_>) -> Result<(), String>,
) -> Result<(), Error> {
    let mut source =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let refuse = |line, cause| Error::Refused { name: name.to_owned(), line, cause };
    let mut pass = |bytes: &[u8], number, is_ended| {
        if bytes.is_empty() {
            return Ok(());
        }
        let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
        let has_codes = memchr(ESCAPE, bytes).is_some();
        let text = if has_codes { console::strip_ansi_codes(&text) } else { Cow::from(&*text) };
        take(Line { text: &text, number, is_ended }).map_err(|cause| refuse(number, cause))
    };

    let (mut buffer, mut held, mut breaks) = (Vec::new(), 0, Breaks::default());
    loop {
        if held > MOST_LINE_MIB << 20 {
            let cause = format!("the line is longer than the limit of {MOST_LINE_MIB} MiB");
            return Err(refuse(breaks.line(), cause));
        }
        buffer.resize(buffer.len().max(held + CHUNK), 0);
        let end = match source.read(&mut buffer[held..]) {
            Ok(0) => return pass(&buffer[..held], breaks.line(), false),
            Ok(count) => held + count,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(cause) => return Err(Error::Unreadable { name: name.to_owned(), cause }),
        };
        let mut start = 0;
        for at in memchr2_iter(b'\n', b'\r', &buffer[held..end]).map(|at| held + at) {
            pass(&buffer[start..at], breaks.line(), true)?;
            breaks.count(buffer[at]);
            start = at + 1;
        }
        if start > 0 {
            buffer.copy_within(start..end, 0);
        }
        held = end - start;
    }
}

/// Numbers lines as an editor does: a progress bar's carriage returns start none.
#[derive(Default)]
struct Breaks {
    feeds: u64,
    returns: u64,
}

impl Breaks {
    fn count(&mut self, byte: u8) {
        *if byte == b'\n' { &mut self.feeds } else { &mut self.returns } += 1;
    }

    fn line(&self) -> u64 {
        1 + if self.feeds > 0 { self.feeds } else { self.returns }
    }
}
