//! The names and numbers that several of rocprofv3's formats have in common.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::model::{Argument, Call, Direction, KernelSymbol, MarkerKind, Process};

/// Numbers texts from 1, in the order in which they are first met.
#[derive(Default)]
pub(super) struct Numbering(FxHashMap<Box<str>, u64>);

impl Numbering {
    /// Markers may each have a text of their own, so only this many texts are remembered for them.
    const MOST_TEXTS: usize = 1 << 14;

    /// For texts that come from a small set.
    pub(super) fn number(&mut self, text: &str) -> u64 {
        let next = self.0.len() as u64 + 1;
        self.0.get(text).copied().unwrap_or_else(|| *self.0.entry(text.into()).or_insert(next))
    }

    /// For texts that may never repeat.
    pub(super) fn number_if_room(&mut self, text: &str) -> Option<u64> {
        let has_room = self.0.len() < Self::MOST_TEXTS;
        if has_room { Some(self.number(text)) } else { self.0.get(text).copied() }
    }

    /// In order.
    pub(super) fn texts(&self) -> Vec<(u64, &str)> {
        let mut texts = Vec::from_iter(self.0.iter().map(|(text, &number)| (number, &**text)));
        texts.sort_unstable();
        texts
    }
}

/// The kernel symbols of a file. A symbol keeps its id unless that is taken, as when a range has
/// renamed some dispatches of a kernel, or too large to index an array with.
pub(super) struct Symbols<'a> {
    loaded: &'a [KernelSymbol],
    by_id: BTreeMap<u64, KernelSymbol>,
    moved: FxHashMap<(u64, String), u64>,
}

impl<'a> Symbols<'a> {
    const LARGEST_KEPT_ID: u64 = 1 << 20;

    pub(super) fn new(process: &'a Process) -> Self {
        Self { loaded: &process.kernels, by_id: BTreeMap::new(), moved: FxHashMap::default() }
    }

    pub(super) fn id(&mut self, symbol: &KernelSymbol) -> u64 {
        let keeps_id = symbol.id <= Self::LARGEST_KEPT_ID
            && self.by_id.entry(symbol.id).or_insert_with(|| symbol.clone()) == symbol;
        if keeps_id {
            return symbol.id;
        }
        *self.moved.entry((symbol.id, symbol.name.full.clone())).or_insert_with(|| {
            let loaded = self.loaded.iter().map(|symbol| symbol.id);
            let kept = loaded.filter(|&id| id <= Self::LARGEST_KEPT_ID);
            let id = kept.chain(self.by_id.keys().next_back().copied()).max().unwrap_or(0) + 1;
            self.by_id.insert(id, symbol.clone());
            id
        })
    }

    /// Those that ran and those that were only loaded, by their ids in the file.
    pub(super) fn finish(mut self) -> BTreeMap<u64, KernelSymbol> {
        for symbol in self.loaded {
            if !self.by_id.contains_key(&symbol.id) {
                self.id(symbol);
            }
        }
        self.by_id
    }
}

/// The operations of `MARKER_CORE_RANGE_API`.
pub(super) const MARKER_OPERATIONS: [&str; 3] =
    ["roctxMarkA", "roctxThreadRangeA", "roctxProcessRangeA"];

/// An index into [`MARKER_OPERATIONS`].
pub(super) fn marker_operation(kind: MarkerKind) -> usize {
    match kind {
        MarkerKind::Mark => 0,
        MarkerKind::Push => 1,
        MarkerKind::Start => 2,
    }
}

/// The operations of `MEMORY_COPY`.
pub(super) const COPY_OPERATIONS: [&str; 5] = [
    "MEMORY_COPY_NONE",
    "MEMORY_COPY_HOST_TO_HOST",
    "MEMORY_COPY_HOST_TO_DEVICE",
    "MEMORY_COPY_DEVICE_TO_HOST",
    "MEMORY_COPY_DEVICE_TO_DEVICE",
];

/// An index into [`COPY_OPERATIONS`].
pub(super) fn copy_operation(direction: Direction) -> usize {
    match direction {
        Direction::HostToHost => 1,
        Direction::HostToDevice => 2,
        Direction::DeviceToHost => 3,
        Direction::DeviceToDevice => 4,
    }
}

/// An argument of a call, with a C type and its value as text.
#[derive(Serialize)]
pub(super) struct SpeltArgument<'a> {
    pub(super) r#type: &'static str,
    pub(super) name: &'a str,
    pub(super) value: Cow<'a, str>,
}

pub(super) fn arguments(call: Call<'_>) -> impl Iterator<Item = SpeltArgument<'_>> {
    call.arguments.iter().map(|(name, value)| {
        let (r#type, value) = match value {
            Argument::Unsigned(number) => ("uint64_t", number.to_string().into()),
            Argument::Signed(number) => ("int64_t", number.to_string().into()),
            Argument::Address(address) => ("void*", format!("{address:#x}").into()),
            Argument::Text(bytes) => ("const char*", String::from_utf8_lossy(bytes)),
        };
        SpeltArgument { r#type, name, value }
    })
}

pub(super) fn stream_name(process: &Process, stream: u64) -> String {
    match (process.stream_names.get(&stream), stream) {
        (Some(name), _) => name.clone(),
        (None, 0) => "Default Stream".to_owned(),
        (None, _) => format!("Stream {stream}"),
    }
}
