//! Several files in one input, each under a line `==> NAME <==`, as `tail -v -n +1` joins them.

use std::{fs, io};

use tempfile::TempDir;

/// A new folder with the files of `input`. Those with no plain name are left out.
pub fn unpack(input: &[u8]) -> io::Result<TempDir> {
    let folder = TempDir::new()?;
    let mut rest = input.strip_prefix(b"==> ");
    while let Some((name, after)) = rest.and_then(|rest| split_once(rest, b" <==\n")) {
        let split = split_once(after, b"\n==> ");
        rest = split.map(|(_, rest)| rest);
        if name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte)) {
            let path = folder.path().join(&*String::from_utf8_lossy(name));
            fs::write(path, split.map_or(after, |(content, _)| content))?;
        }
    }
    Ok(folder)
}

fn split_once<'a>(bytes: &'a [u8], mark: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let at = memchr::memmem::find(bytes, mark)?;
    Some((&bytes[..at], &bytes[at + mark.len()..]))
}
