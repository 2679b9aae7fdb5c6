//! Pairs each push with its pop, and each start with its stop.

use std::collections::BTreeMap;

use crate::Result;
use crate::model::{Detail, Event, Marker, MarkerKind, Sink, Span};

/// A marker that has begun.
struct Begun {
    text: String,
    kind: MarkerKind,
    depth: u32,
    thread: u32,
    start: u64,
    correlation: u64,
}

/// The open ranges of one program.
pub(super) struct Ranges<'a> {
    pushed: BTreeMap<u32, Vec<Begun>>,
    started: BTreeMap<u64, Begun>,
    ends: Ends,
    /// The last correlation id that was given to a marker.
    correlation: &'a mut u64,
}

/// Turns markers into events, and keeps the room of their texts for later ones.
struct Ends {
    spare_texts: Vec<String>,
    program_end: u64,
}

impl Ends {
    #[inline]
    fn emit(&mut self, begun: Begun, end: Option<u64>, sink: &mut Sink<'_>) -> Result<()> {
        let Begun { text, kind, depth, thread, start, correlation } = begun;
        // A thread that moves to another core may read a counter that lags a little.
        let span =
            Span { start, end: end.unwrap_or(self.program_end).max(start), closed: end.is_some() };
        let detail = Detail::Marker(Marker { text: &text, kind, depth });
        sink(&Event { thread, span, correlation, detail })?;
        self.spare_texts.push(text);
        Ok(())
    }
}

impl<'a> Ranges<'a> {
    pub(super) fn new(program_end: u64, correlation: &'a mut u64) -> Self {
        let ends = Ends { spare_texts: Vec::new(), program_end };
        Self { pushed: BTreeMap::new(), started: BTreeMap::new(), ends, correlation }
    }

    pub(super) fn mark(&mut self, at: At, text: &[u8], sink: &mut Sink<'_>) -> Result<()> {
        let begun = self.begin(at, text, MarkerKind::Mark, self.depth(at.thread));
        self.ends.emit(begun, Some(at.time), sink)
    }

    pub(super) fn push(
        &mut self,
        at: At,
        text: &[u8],
        depth: u32,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        self.abandon(at.thread, depth, sink)?;
        let begun = self.begin(at, text, MarkerKind::Push, depth);
        self.pushed.entry(at.thread).or_default().push(begun);
        Ok(())
    }

    pub(super) fn pop(&mut self, at: At, depth: u32, sink: &mut Sink<'_>) -> Result<()> {
        let Some(stack) = self.pushed.get_mut(&at.thread) else { return Ok(()) };
        while let Some(begun) = stack.pop_if(|begun| begun.depth >= depth) {
            let end = (begun.depth == depth).then_some(at.time);
            self.ends.emit(begun, end, sink)?;
        }
        Ok(())
    }

    pub(super) fn start(&mut self, at: At, text: &[u8], id: u64) {
        let begun = self.begin(at, text, MarkerKind::Start, self.depth(at.thread));
        self.started.insert(id, begun);
    }

    pub(super) fn stop(&mut self, at: At, id: u64, sink: &mut Sink<'_>) -> Result<()> {
        self.started.remove(&id).map_or(Ok(()), |begun| self.ends.emit(begun, Some(at.time), sink))
    }

    /// Gives up waiting for the pops of a thread, from `depth` inwards.
    pub(super) fn abandon(&mut self, thread: u32, depth: u32, sink: &mut Sink<'_>) -> Result<()> {
        let Some(stack) = self.pushed.get_mut(&thread) else { return Ok(()) };
        while let Some(begun) = stack.pop_if(|begun| begun.depth >= depth) {
            self.ends.emit(begun, None, sink)?;
        }
        Ok(())
    }

    /// Emits the ranges that never ended.
    pub(super) fn finish(mut self, sink: &mut Sink<'_>) -> Result<()> {
        let pushed = self.pushed.into_values().flat_map(|stack| stack.into_iter().rev());
        let mut open = pushed.chain(self.started.into_values());
        open.try_for_each(|begun| self.ends.emit(begun, None, sink))
    }

    fn depth(&self, thread: u32) -> u32 {
        let innermost = self.pushed.get(&thread).and_then(|stack| stack.last());
        innermost.map_or(0, |begun| begun.depth.saturating_add(1))
    }

    #[inline]
    fn begin(&mut self, at: At, bytes: &[u8], kind: MarkerKind, depth: u32) -> Begun {
        let mut text = self.ends.spare_texts.pop().unwrap_or_default();
        text.clear();
        text.push_str(&String::from_utf8_lossy(bytes));
        *self.correlation = self.correlation.wrapping_add(1);
        Begun {
            text,
            kind,
            depth,
            thread: at.thread,
            start: at.time,
            correlation: *self.correlation,
        }
    }
}

/// Where and when a record was written.
#[derive(Clone, Copy)]
pub(super) struct At {
    pub(super) thread: u32,
    pub(super) time: u64,
}
