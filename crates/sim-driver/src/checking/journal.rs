//! The folder of findings, which `rocspec_runner::checking` reads. Many processes may share it.
//!
//! The file `journal` exists once a kernel was checked, and has a line for each finding. Its fields,
//! between tabs, are the bug, the kernel, the name of a copy of the code object, the witness's trail,
//! and for each note its trail and its text. A trail is the code object's addresses, in hexadecimal,
//! between commas.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Once;

use rocspec_sim_exec::Finding;
use xxhash_rust::xxh3::xxh3_64;

use super::CodeObject;
use crate::preload::refuse;

pub struct Journal {
    folder: PathBuf,
    created: Once,
}

impl Journal {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, created: Once::new() }
    }

    pub fn note_a_kernel(&self) {
        self.created.call_once(|| self.insist(self.append("")));
    }

    pub fn add(&self, kernel: &str, code: &CodeObject, finding: &Finding) {
        let name = format!("{}-{:016x}.co", std::process::id(), xxh3_64(&code.file));
        let copy = self.folder.join(&name);
        if !copy.exists() {
            self.insist(fs::write(copy, &code.file));
        }
        let mut fields = vec![finding.bug.to_string(), kernel.replace(char::is_control, " "), name];
        let spelt = |trail: &[u64]| {
            let addresses = trail.iter().map(|pc| format!("{:x}", pc.wrapping_sub(code.delta)));
            addresses.collect::<Vec<_>>().join(",")
        };
        fields.push(spelt(&finding.witness));
        for note in &finding.notes {
            fields.extend([spelt(&note.trail), note.text.clone()]);
        }
        self.insist(self.append(&(fields.join("\t") + "\n")));
    }

    fn append(&self, line: &str) -> io::Result<()> {
        let path = self.folder.join("journal");
        File::options().create(true).append(true).open(path)?.write_all(line.as_bytes())
    }

    /// A run whose findings were lost must not pass.
    fn insist(&self, written: io::Result<()>) {
        if let Err(cause) = written {
            refuse(format_args!("cannot write findings to {}: {cause}", self.folder.display()))
        }
    }
}
