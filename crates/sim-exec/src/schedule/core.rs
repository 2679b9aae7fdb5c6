//! One host thread's view of the GPU: it runs the waves of a work-group in turns.

use std::sync::Arc;
use std::time::Instant;

use crate::code::{Code, RecentBlocks};
use crate::launch::Grid;
use crate::memory::{GlobalMemory, GlobalSync, Lds};
use crate::observe::Watch;
use crate::scalar::Signals;
use crate::step::{Context, LaneFault};
use crate::wave::{Row, Status, Variant, Wave};
use crate::{Device, Fault, Site};

/// How long a wave runs before its siblings do, one of which it may be spinning on.
const STEPS_PER_TURN: usize = 4096;
/// Reading the clock costs as much as several steps.
const STEPS_PER_CLOCK_READ: usize = 2048;
const MAX_IDLE_GROUPS: usize = 4;

/// A resident work-group.
#[derive(Default)]
pub struct Group {
    id: [u32; 3],
    waves: Vec<Wave>,
    lds: Lds,
    signals: Signals,
    watch: Option<Box<Watch>>,
}

/// Why a group has stopped running.
pub enum Turn {
    Finished,
    /// It seems to wait for a store from outside the group.
    Waiting,
    OutOfTime,
    Fault(Box<Fault>),
}

pub struct Core {
    context: Context,
    blocks: RecentBlocks,
    /// Finished groups, kept for their allocations.
    idle_groups: Vec<Group>,
    deadline: Instant,
    steps_since_clock_read: usize,
}

impl Core {
    pub fn new(device: Arc<dyn Device>, global_sync: Arc<GlobalSync>) -> Self {
        let spare = std::array::from_fn(|_| Box::new(Row::ZERO));
        let global = GlobalMemory::new(device);
        Core {
            context: Context {
                spare,
                fault: None,
                global,
                global_sync,
                lds: Lds::default(),
                signals: Signals::default(),
                polls: 0,
                watch: None,
            },
            blocks: RecentBlocks::new(),
            idle_groups: Vec::new(),
            deadline: Instant::now(),
            steps_since_clock_read: 0,
        }
    }

    /// Drops what the driver may have changed since the last slice.
    pub fn begin_slice(&mut self, code: &Code, deadline: Instant) {
        self.context.global.forget_translations();
        self.blocks.refresh(code);
        self.deadline = deadline;
        self.steps_since_clock_read = 0;
    }

    /// Once true, this stays true for the rest of the slice.
    pub fn is_out_of_time(&mut self) -> bool {
        if self.steps_since_clock_read >= STEPS_PER_CLOCK_READ && Instant::now() < self.deadline {
            self.steps_since_clock_read = 0;
        }
        self.steps_since_clock_read >= STEPS_PER_CLOCK_READ
    }

    pub fn start_group(&mut self, grid: &Grid, index: u64) -> Group {
        let mut group = self.idle_groups.pop().unwrap_or_default();
        group.id = grid.group_id(index);
        group.lds.reset(grid.lds_bytes());
        grid.start_waves(group.id, &mut group.waves);
        group.signals = Signals::among(group.waves.len());
        group.watch = Watch::start(grid, group.id, &mut group.waves);
        group
    }

    pub fn recycle(&mut self, group: Group) {
        if self.idle_groups.len() < MAX_IDLE_GROUPS {
            self.idle_groups.push(group);
        }
    }

    pub fn run(&mut self, code: &Code, group: &mut Group) -> Turn {
        std::mem::swap(&mut self.context.lds, &mut group.lds);
        self.context.watch = group.watch.take();
        self.context.signals = group.signals;
        let turn = self.run_rounds(code, group);
        group.signals = self.context.signals;
        group.watch = self.context.watch.take();
        std::mem::swap(&mut self.context.lds, &mut group.lds);
        turn
    }

    fn run_rounds(&mut self, code: &Code, Group { id, waves, .. }: &mut Group) -> Turn {
        // Polls add up over the rounds, because a spin loop can have a barrier in it.
        let mut polls = 0;
        loop {
            for (number, wave) in waves.iter_mut().enumerate() {
                self.context.polls = 0;
                if let Err((pc, fault)) = self.run_wave(code, wave) {
                    let site = Site {
                        instruction: code.describe(&mut self.context.global, pc, Variant::of(wave)),
                        pc,
                        work_group: *id,
                        wave: number as u32,
                        lane: fault.lane.map(|lane| lane as u32),
                    };
                    return Turn::Fault(Box::new(Fault { cause: fault.cause, site: Some(site) }));
                }
                polls += self.context.polls;
            }
            if waves.iter().all(|wave| wave.status == Status::Ended) {
                if let Some(mut watch) = self.context.watch.take() {
                    watch.end();
                }
                return Turn::Finished;
            }
            if waves.iter().all(|wave| wave.status != Status::Ready) {
                if let Some(watch) = &mut self.context.watch {
                    watch.barrier(waves);
                }
                let waiting = waves.iter_mut().filter(|wave| wave.status == Status::AtBarrier);
                waiting.for_each(|wave| wave.status = Status::Ready);
            }
            if polls >= Context::POLL_LIMIT {
                return Turn::Waiting;
            }
            if self.is_out_of_time() {
                return Turn::OutOfTime;
            }
        }
    }

    /// Gives a wave its turn. A fault comes with the address of its instruction.
    fn run_wave(&mut self, code: &Code, wave: &mut Wave) -> Result<(), (u64, Box<LaneFault>)> {
        let context = &mut self.context;
        let mut steps = 0;
        while wave.status == Status::Ready
            && steps < STEPS_PER_TURN
            && context.polls < Context::POLL_LIMIT
        {
            let block = self.blocks.get(code, &mut context.global, wave.pc, Variant::of(wave));
            wave.pc = block.end;
            let last = block.steps.run(wave, context);
            if let Some(fault) = context.fault.take() {
                return Err((block.origins[last], fault));
            }
            steps += 1 + last;
            if block.ends_turn {
                break;
            }
        }
        self.steps_since_clock_read += steps;
        Ok(())
    }
}
