//! rocprofv3's `results.pftrace`: a timeline in Perfetto's protobuf format.
//!
//! Whether a slice nests can only be told in the order of starts, so the events are sorted on disk
//! first.

mod proto;
mod slices;
mod sorter;
mod timeline;
mod tracks;

use std::io;
use std::path::Path;

use rustc_hash::FxHashMap;

use self::proto::Type;
use self::slices::Describer;
use self::sorter::Sorter;
use self::timeline::Packets;
use self::tracks::Track;
use super::extras::Info;
use super::file::{self, Encoder};
use crate::model::{Allocation, Detail, Domain, Event, MarkerKind, Operation, Process};

const RUN_BYTES: usize = 8 << 20;

pub(super) struct Perfetto<'a> {
    process: &'a Process,
    info: Info,
    by_queue: bool,
    describer: Describer,
    /// By start, then the longer first, then by domain and track, then by correlation id.
    sorter: Sorter,
    tracks: FxHashMap<Track, u32>,
    /// The counter and the size of each allocation that has not been released.
    allocated: FxHashMap<(Operation, u64), (Track, u64)>,
}

impl<'a> Perfetto<'a> {
    pub(super) fn new(
        path: &Path,
        info: Info,
        process: &'a Process,
        by_queue: bool,
    ) -> io::Result<Self> {
        let sorter = Sorter::new(file::spool_beside(path)?, RUN_BYTES);
        let describer = Describer::new(process.pid);
        let (tracks, allocated) = Default::default();
        Ok(Self { process, info, by_queue, describer, sorter, tracks, allocated })
    }

    fn index(&mut self, track: Track) -> u64 {
        let next = self.tracks.len() as u32;
        (*self.tracks.entry(track).or_insert(next)).into()
    }

    /// Of two values at one time, that which `begins` something comes last.
    fn count(&mut self, track: Track, time: u64, begins: bool, value: f64) -> io::Result<()> {
        let key = [time, !time, self.index(track), begins.into()];
        self.sorter.push(key, &value.to_le_bytes())
    }

    fn count_memory(&mut self, memory: Allocation, time: u64) -> io::Result<()> {
        let (taken_by, place) = match memory.operation {
            Operation::Allocate | Operation::Free => (Operation::Allocate, memory.address),
            Operation::VmemAllocate | Operation::VmemFree => {
                (Operation::VmemAllocate, memory.address)
            }
            _ => (Operation::ScratchAllocate, Some(memory.queue)),
        };
        let Some(place) = place else { return Ok(()) };
        // Taking what is already held replaces it, as when a queue's scratch memory grows.
        if let Some((track, bytes)) = self.allocated.remove(&(taken_by, place)) {
            self.count(track, time, false, -(bytes as f64))?;
        }
        let (Some(node), Some(bytes)) = (memory.agent, memory.bytes) else { return Ok(()) };
        if memory.operation != taken_by {
            return Ok(());
        }
        let is_scratch = taken_by.domain() == Domain::Scratch;
        let what = if is_scratch { "SCRATCH" } else { "ALLOCATE" };
        let track = Track::Total(format!("{what} BYTES on Agent [{node}]"));
        self.allocated.insert((taken_by, place), (track.clone(), bytes));
        self.count(track, time, true, bytes as f64)
    }
}

impl Encoder for Perfetto<'_> {
    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        // What a device says ended before it began is drawn as an instant.
        let (start, end) = (event.span.start, event.span.end.max(event.span.start));
        let track = match event.detail {
            Detail::Marker(marker) if marker.kind == MarkerKind::Start => {
                Track::Started(event.thread)
            }
            Detail::Marker(_) | Detail::Call(_) => Track::Thread(event.thread),
            Detail::Allocation(memory) => {
                self.count_memory(memory, end)?;
                Track::Thread(event.thread)
            }
            Detail::Kernel(kernel) if self.by_queue => {
                Track::Queue { agent: kernel.agent, queue: kernel.queue }
            }
            Detail::Kernel(kernel) => Track::Stream(kernel.stream),
            Detail::Copy(copy) => {
                if let Some(bytes) = copy.bytes.filter(|_| start < end) {
                    let track = Track::Total(format!("COPY BYTES to Agent [{}]", copy.destination));
                    self.count(track.clone(), start, true, bytes as f64)?;
                    self.count(track, end, false, -(bytes as f64))?;
                }
                if self.by_queue {
                    Track::CopiesTo(copy.destination)
                } else {
                    Track::Stream(copy.stream)
                }
            }
            Detail::Counter(counter) => {
                let agent = counter.kernel.agent;
                let track = Track::Gauge(format!("Agent [{agent}] PMC {}", counter.name));
                self.count(track.clone(), start, true, counter.value)?;
                return self.count(track, end.max(start.saturating_add(1)), false, 0.0);
            }
        };
        let key =
            [start, !end, (event.domain() as u64) << 32 | self.index(track), event.correlation];
        self.sorter.push(key, self.describer.event(event))
    }

    fn finish(mut self, path: &Path) -> io::Result<()> {
        let mut info = Some(self.describer.info(&self.info)?.to_vec());
        let interned = self.describer.interned();
        let packets = &mut Packets::new(file::create(path)?, self.process.pid, &interned.0)?;
        let process_track = tracks::declare_process(&self.info, packets)?;

        let mut tracks = Vec::from_iter(self.tracks);
        tracks.sort_unstable_by_key(|(_, index)| *index);
        let drawings = tracks.iter().map(|(track, _)| track.declare(self.process, packets));
        let mut drawings = drawings.collect::<io::Result<Vec<_>>>()?;
        self.sorter.drain(|[start, inverted_end, track, _], record| {
            if let Some(info) = info.take() {
                packets.event(start, Type::Instant, process_track, &info)?;
            }
            drawings[track as u32 as usize].draw([start, !inverted_end], record, packets)
        })?;
        drawings.into_iter().try_for_each(|drawing| drawing.finish(packets))?;
        packets.flush()
    }
}
