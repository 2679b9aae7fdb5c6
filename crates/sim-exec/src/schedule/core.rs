//! One host thread's view of the GPU: it runs the waves of a work-group in turns, and neighbours
//! that are at the same instruction as one gang.

use std::sync::Arc;
use std::time::Instant;

use crate::code::{Code, RecentBlocks};
use crate::host::{GANG_LANES, Gang, StepFault};
use crate::launch::Grid;
use crate::memory::{GlobalMemory, GlobalSync, Lds};
use crate::observe::Watch;
use crate::scalar::Signals;
use crate::step::Context;
use crate::wave::{Row, Status, Variant, Wave, lanes_of};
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
        // Observers are shown one wave at a time. Waves in step hide a missing barrier, so those of
        // each grid's first group run apart too, which gives such a kernel away.
        let runs_apart = self.context.watch.is_some() || *id == [0; 3];
        let lanes = Variant::of(&waves[0]).lanes();
        let gang_size = if runs_apart { 1 } else { GANG_LANES / lanes };
        loop {
            for (batch, neighbours) in waves.chunks_mut(gang_size).enumerate() {
                let mut waiting = Gang::MAX >> (Gang::BITS as usize - neighbours.len());
                while waiting != 0 {
                    self.context.polls = 0;
                    match self.run_gang(code, neighbours, waiting) {
                        Ok(served) => waiting &= !served,
                        Err((pc, StepFault { wave, fault, .. })) => {
                            let variant = Variant::of(&neighbours[wave]);
                            let site = Site {
                                instruction: code.describe(&mut self.context.global, pc, variant),
                                pc,
                                work_group: *id,
                                wave: (batch * gang_size + wave) as u32,
                                lane: fault.lane.map(|lane| lane as u32),
                            };
                            return Turn::Fault(Box::new(Fault {
                                cause: fault.cause,
                                site: Some(site),
                            }));
                        }
                    }
                    polls += self.context.polls;
                }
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

    /// Gives the first of the `waiting` waves its turn, together with those that keep in step with it.
    /// Tells which have had their turn. A fault comes with the address of its instruction.
    fn run_gang(
        &mut self,
        code: &Code,
        waves: &mut [Wave],
        waiting: Gang,
    ) -> Result<Gang, (u64, StepFault)> {
        let (context, leader) = (&mut self.context, waiting.trailing_zeros() as usize);
        let (mut steps, mut gang) = (0, 1 << leader);
        while waves[leader].status == Status::Ready
            && steps < STEPS_PER_TURN
            && context.polls < Context::POLL_LIMIT
        {
            let (pc, variant) = (waves[leader].pc, Variant::of(&waves[leader]));
            let block = self.blocks.get(code, &mut context.global, pc, variant);
            gang = 0;
            for number in lanes_of(waiting) {
                let wave = &mut waves[number];
                if wave.pc == pc && wave.status == Status::Ready && Variant::of(wave) == variant {
                    wave.pc = block.end;
                    gang |= 1 << number;
                }
            }
            let run = block.steps.run(waves, gang, context);
            let count = 1 + run.map_err(|fault| (block.origins[fault.step], fault))?;
            steps += count;
            self.steps_since_clock_read += count * gang.count_ones() as usize;
            if block.ends_turn {
                return Ok(gang);
            }
        }
        // A wave that left the last block for somewhere else need not wait for the next round.
        let is_ready = |number: &usize| waves[*number].status == Status::Ready;
        let strays: Gang = lanes_of(gang)
            .filter(is_ready)
            .filter(|&n| waves[n].pc != waves[leader].pc)
            .map(|n| 1 << n)
            .sum();
        Ok(gang & !strays)
    }
}
