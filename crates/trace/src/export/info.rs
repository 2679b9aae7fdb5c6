//! `trace_info.toml`: the [`Info`] of a process, and what the lines of its CSV files lack.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::extras::Info;
use super::file::{self, Encoder, List, Output};
use crate::model::{Counter, Detail, Domain, Event, MarkerKind};

pub(super) struct InfoFile {
    path: PathBuf,
    info: Info,
    beside_csv: bool,
    /// What the CSV's lines lack, by key.
    lists: BTreeMap<&'static str, List>,
    /// The correlation ids of the events that never ended.
    open: BTreeMap<Domain, List>,
}

impl InfoFile {
    pub(super) fn new(path: &Path, info: Info, beside_csv: bool) -> Self {
        let (lists, open) = Default::default();
        Self { path: path.to_owned(), info, beside_csv, lists, open }
    }

    fn list(&mut self, key: &'static str) -> &mut List {
        self.lists.entry(key).or_insert_with(|| List::new(&self.path, ", "))
    }

    fn complete_line(&mut self, event: &Event<'_>) -> io::Result<()> {
        let Event { thread, span, correlation, .. } = *event;
        match event.detail {
            Detail::Marker(marker) => match marker.kind {
                MarkerKind::Start => self.list("started").push(&correlation),
                MarkerKind::Push if span.start == span.end => self.list("empty").push(&correlation),
                _ => Ok(()),
            },
            Detail::Call(_) => Ok(()),
            Detail::Kernel(kernel) | Detail::Counter(Counter { kernel, .. }) => {
                self.list("launches").push(&[kernel.dispatch, kernel.launch])
            }
            Detail::Copy(copy) => {
                let out = self.list("copies").item()?;
                write!(out, "{{ thread = {thread}, launch = {}", copy.launch)?;
                if let Some(bytes) = copy.bytes {
                    write!(out, ", bytes = {bytes}")?;
                }
                out.write_all(if copy.internal { b", internal = true }" } else { b" }" })
            }
            Detail::Allocation(_) if event.domain() == Domain::Scratch => {
                self.list("scratch_ids").push(&correlation)
            }
            Detail::Allocation(_) => self.list("allocation_threads").push(&thread),
        }
    }
}

impl Encoder for InfoFile {
    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        if !event.span.closed {
            let list = self.open.entry(event.domain());
            list.or_insert_with(|| List::new(&self.path, ", ")).push(&event.correlation)?;
        }
        if self.beside_csv { self.complete_line(event) } else { Ok(()) }
    }

    fn finish(self, path: &Path) -> io::Result<()> {
        let mut out = file::create(path)?;
        // One by one, so that tables are inline and the lists can follow at the top level.
        for (key, value) in toml::Table::try_from(&self.info).map_err(io::Error::other)? {
            writeln!(out, "{key} = {value}")?;
        }
        for (key, list) in self.lists {
            assign(&mut out, key, list)?;
        }
        if !self.open.is_empty() {
            writeln!(out, "\n[open]")?;
        }
        for (domain, list) in self.open {
            assign(&mut out, serde_json::to_string(&domain)?.trim_matches('"'), list)?;
        }
        out.flush()
    }
}

fn assign(out: &mut Output, key: &str, list: List) -> io::Result<()> {
    write!(out, "{key} = ")?;
    list.drain(out)?;
    writeln!(out)
}
