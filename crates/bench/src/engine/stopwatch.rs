//! Times one section on a GPU.

use std::time::Instant;

use rocspec_gpu::{Buffer, Device, Event, Graph, GraphRecorder, Memory, Pattern, Stream};
use rocspec_stats::Summary;

use super::gate::Gate;
use super::sampler::Step;
use super::{Method, Options, Timer};
use crate::{Error, MB, Result};

/// The cache behind an MI300's L2 has this size, and HIP does not report it.
const LAST_LEVEL_CACHE: usize = 256 * MB;
const FLOOR_SAMPLES: usize = 9;

/// What one section read, and how.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lap {
    /// For one pass through the section.
    pub time_us: f64,
    pub batch: usize,
    pub is_repeatable: bool,
    pub missed_gate: bool,
    timer: Timer,
    gated: bool,
    is_graph: bool,
}

impl Lap {
    pub fn method(&self) -> &'static str {
        match self {
            Self { timer: Timer::Cpu, .. } => "cpu",
            Self { is_graph: true, .. } => "gated graph",
            Self { gated: true, batch: 2.., .. } => "gated batch",
            Self { gated: true, .. } => "gated events",
            Self { gated: false, .. } => "plain events",
        }
    }
}

enum Started {
    Cpu(Instant),
    Event { gated: bool },
}

pub(super) struct Stopwatch<'a> {
    /// Dropped first, since dropping a buffer waits for the device. `None` for the plain method.
    gate: Option<Gate>,
    device: &'a Device,
    events: [Event; 2],
    /// Written before each section, to push everything else out of the caches.
    eviction: Option<Buffer>,
    /// `None` where there are no graphs, and once a section has proved unfit for one.
    recorder: Option<GraphRecorder>,
    started: Option<Started>,
}

impl<'a> Stopwatch<'a> {
    pub fn new(device: &'a Device, options: Options) -> Result<Self> {
        let (info, is_gated) = (device.info(), options.method == Method::Gated);
        let cache = if info.simulated { MB } else { info.l2_bytes.max(LAST_LEVEL_CACHE) };
        Ok(Self {
            gate: is_gated.then(|| Gate::new(device)).transpose()?,
            device,
            events: [device.event()?, device.event()?],
            eviction: options.cold.then(|| device.buffer(Memory::Device, 2 * cache)).transpose()?,
            recorder: if is_gated { device.graph_recorder()? } else { None },
            started: None,
        })
    }

    pub fn time(
        &mut self,
        timer: Timer,
        stream: &Stream,
        step: Step,
        work: &mut dyn FnMut() -> Result,
    ) -> Result<Lap> {
        let batch = if timer == Timer::Event { step.batch } else { 1 };
        let mut repeat = || (0..batch).try_for_each(|_| work());
        let graph = if batch > 1 { self.record(stream, &mut repeat) } else { None };
        self.start(timer, stream, step.gated)?;
        let queued = match &graph {
            // SAFETY: what `work` borrows is still alive. To free anything else, it had to wait for
            // the device, which makes a recording fail.
            Some(graph) => unsafe { graph.launch(stream) }.map_err(Error::from),
            None => repeat(),
        };
        // Stopped even after a failure, so that the gate is open.
        let lap = self.stop(stream);
        let lap = queued.and(lap)?;
        let (is_repeatable, is_graph) = (timer == Timer::Event, graph.is_some());
        Ok(Lap { time_us: lap.time_us / batch as f64, batch, is_repeatable, is_graph, ..lap })
    }

    /// Kernels follow each other more closely in a graph than in a stream. Copies and fills take
    /// another path there than the call that is being measured, so those stay in the stream.
    fn record(&mut self, stream: &Stream, work: impl FnOnce() -> Result) -> Option<Graph> {
        // A failure that is not the recording's fault comes again when the work is queued.
        let graph = self.recorder.as_ref()?.record(stream, work).ok();
        if !graph.as_ref().is_some_and(Graph::is_all_kernels) {
            self.recorder = None;
        }
        graph
    }

    pub fn start(&mut self, timer: Timer, stream: &Stream, gated: bool) -> Result {
        if let Some(eviction) = &self.eviction {
            stream.fill(eviction, Pattern::D32(0))?;
        }
        self.started = Some(match timer {
            Timer::Cpu => {
                // hip-tests counts earlier work in a CPU section, and so the plain method does.
                if self.gate.is_some() || self.eviction.is_some() {
                    stream.synchronize()?;
                }
                Started::Cpu(Instant::now())
            }
            Timer::Event => {
                if let Some(gate) = self.gate.as_ref().filter(|_| gated) {
                    gate.close(stream)?;
                }
                self.events[0].record(stream)?;
                Started::Event { gated }
            }
        });
        Ok(())
    }

    pub fn stop(&mut self, stream: &Stream) -> Result<Lap> {
        let not_begun = Error::Sections("a timed section ended that had not begun");
        let (timer, time, gate) = match self.started.take().ok_or(not_begun)? {
            Started::Cpu(start) => {
                stream.synchronize()?;
                (Timer::Cpu, start.elapsed(), None)
            }
            Started::Event { gated } => {
                let [start, stop] = &self.events;
                let recorded = stop.record(stream);
                let gate = self.gate.as_ref().filter(|_| gated).inspect(|gate| gate.open());
                recorded.and_then(|()| stop.synchronize())?;
                (Timer::Event, stop.since(start)?, gate)
            }
        };
        Ok(Lap {
            time_us: time.as_nanos() as f64 / 1e3,
            batch: 1,
            is_repeatable: false,
            missed_gate: gate.is_some_and(Gate::gave_up),
            timer,
            gated: gate.is_some(),
            is_graph: false,
        })
    }

    /// What `lap` would have read with nothing in its section.
    pub fn floor_us(&mut self, lap: &Lap) -> Result<f64> {
        let stream = self.device.null_stream();
        let empty = |_| {
            self.start(lap.timer, &stream, lap.gated)?;
            Ok(self.stop(&stream)?.time_us)
        };
        let times = (0..FLOOR_SAMPLES).map(empty).collect::<Result<Vec<_>>>()?;
        Ok(Summary::of(times).map_or(0.0, |times| times.median()) / lap.batch as f64)
    }
}
