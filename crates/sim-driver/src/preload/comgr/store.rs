//! A folder of compilation results, which any number of processes may share.
//!
//! A file is written under a name of its own and then renamed. It ends in a checksum, so one that is
//! damaged in any way reads as absent, and is replaced.

use std::fs;
use std::io;
use std::path::PathBuf;

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// The first bytes of a file. Another version reads as absent.
const MAGIC: &[u8] = b"rocspec comgr cache 1\n";

/// One input or output of a compilation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub kind: u32,
    pub name: Vec<u8>,
    pub bytes: Vec<u8>,
}

/// A digest of all that a result depends on.
#[derive(Default)]
pub struct Key(Xxh3);

impl Key {
    pub fn add(&mut self, part: &[u8]) {
        self.0.update(&part.len().to_le_bytes());
        self.0.update(part);
    }

    fn file_name(&self) -> String {
        format!("{:032x}", self.0.digest128())
    }
}

pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    pub fn load(&self, key: &Key) -> Option<Vec<Member>> {
        decode(&fs::read(self.folder.join(key.file_name())).ok()?)
    }

    pub fn save(&self, key: &Key, members: &[Member]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let path = self.folder.join(key.file_name());
        let partial = path.with_extension(std::process::id().to_string());
        fs::write(&partial, encode(members)).and_then(|()| fs::rename(&partial, path)).inspect_err(
            |_| {
                let _ = fs::remove_file(&partial);
            },
        )
    }
}

fn encode(members: &[Member]) -> Vec<u8> {
    let mut file = MAGIC.to_vec();
    for member in members {
        for field in [&member.kind.to_le_bytes()[..], &member.name, &member.bytes] {
            file.extend((field.len() as u64).to_le_bytes());
            file.extend(field);
        }
    }
    file.extend(xxh3_128(&file).to_le_bytes());
    file
}

fn decode(file: &[u8]) -> Option<Vec<Member>> {
    fn field<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
        let len = u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?);
        rest.split_off(..len as usize)
    }
    let (content, checksum) = file.split_last_chunk()?;
    let mut rest =
        content.strip_prefix(MAGIC).filter(|_| xxh3_128(content).to_le_bytes() == *checksum)?;
    let mut members = Vec::new();
    while !rest.is_empty() {
        let kind = u32::from_le_bytes(field(&mut rest)?.try_into().ok()?);
        members.push(Member {
            kind,
            name: field(&mut rest)?.to_vec(),
            bytes: field(&mut rest)?.to_vec(),
        });
    }
    Some(members)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(parts: &[&str]) -> Key {
        let mut key = Key::default();
        parts.iter().for_each(|part| key.add(part.as_bytes()));
        key
    }

    fn members() -> Vec<Member> {
        vec![Member { kind: 6, name: b"a.bc".into(), bytes: b"code".into() }]
    }

    #[test]
    fn a_result_is_found_under_its_own_key_only() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path().join("not/there/yet"));
        store.save(&key(&["ab", "c"]), &members()).unwrap();
        assert_eq!(store.load(&key(&["ab", "c"])), Some(members()));
        assert_eq!(store.load(&key(&["a", "bc"])), None);
    }

    #[test]
    fn version_1_keeps_its_layout() {
        let content = b"rocspec comgr cache 1\n\x04\0\0\0\0\0\0\0\x06\0\0\0\x04\0\0\0\0\0\0\0a.bc\x04\0\0\0\0\0\0\0code";
        assert_eq!(
            decode(&[&content[..], &xxh3_128(content).to_le_bytes()].concat()),
            Some(members())
        );
    }

    #[test]
    fn a_damaged_file_reads_as_absent() {
        let file = encode(&members());
        for at in 0..file.len() {
            let mut flipped = file.clone();
            flipped[at] ^= 1;
            assert_eq!((decode(&file[..at]), decode(&flipped)), (None, None), "{at}");
        }
    }

    #[test]
    fn a_failed_save_leaves_nothing_behind() {
        let (folder, key) = (tempfile::tempdir().unwrap(), key(&[]));
        fs::create_dir(folder.path().join(key.file_name())).unwrap();
        assert!(Store::new(folder.path()).save(&key, &members()).is_err());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
