//! `trace_info.toml`: what must be known about a trace, but has no place in AMD's formats.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use serde::Serialize;

use super::Writer;
use super::destination::Prefix;
use crate::model::{Domain, Domains, Event, Metadata, Process};
use crate::{Error, Result};

#[derive(Serialize)]
pub(super) struct Info<'a> {
    #[serde(skip)]
    path: PathBuf,
    schema: u32,
    simulated: bool,
    hostname: &'a str,
    pid: u32,
    rank: Option<u32>,
    domains: &'a Domains,
    incomplete: bool,
    signal: Option<i32>,
    lost: u64,
    notes: Vec<&'a str>,
    /// The correlation ids of the events that never ended.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    open: BTreeMap<Domain, Vec<u64>>,
}

impl<'a> Info<'a> {
    pub(super) fn new(metadata: &'a Metadata, process: &'a Process, prefix: &Prefix) -> Self {
        Self {
            path: prefix.file("trace_info.toml"),
            schema: 1,
            simulated: metadata.simulated,
            hostname: &metadata.hostname,
            pid: process.pid,
            rank: process.rank,
            domains: &metadata.domains,
            incomplete: !process.ended || metadata.signal.is_some() || metadata.least_missing() > 0,
            signal: metadata.signal,
            lost: metadata.lost,
            notes: process.notes.iter().map(|note| note.text.as_str()).collect(),
            open: BTreeMap::new(),
        }
    }
}

impl Writer for Info<'_> {
    fn event(&mut self, event: &Event<'_>) -> Result<()> {
        if !event.span.closed {
            self.open.entry(event.domain()).or_default().push(event.correlation);
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Vec<PathBuf>> {
        let text = toml::to_string(&self).map_err(io::Error::other);
        text.and_then(|text| std::fs::write(&self.path, text))
            .map_err(Error::writing(&self.path))?;
        Ok(vec![self.path])
    }
}
