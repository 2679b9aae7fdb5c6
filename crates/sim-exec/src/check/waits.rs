//! Registers that are used before their load was waited for.
//!
//! A wave counts its unfinished memory instructions, and a wait names how many may remain. Vector
//! memory and LDS each finish in order, so a load is done once that many have followed it. Scalar
//! loads finish in any order, so only a wait for zero covers one.

use std::ops::Range;

use rocspec_isa::{Arch, Encoding, Instruction, Opcode};

use super::finding::{Actor, Bug, Reporter, address};
use super::registers::{register_name, registers_of};
use super::trail::Site;
use crate::{Access, Moment, Place};

/// Indices of the three kinds of memory instruction.
const VECTOR: usize = 0;
const LDS: usize = 1;
const SCALAR: usize = 2;

/// A load whose result may not have arrived.
struct Load {
    actor: Actor,
    registers: Range<u16>,
    /// Its number among the instructions of each kind that it still has to be waited for as.
    numbers: [Option<u64>; 3],
    place: Option<Place>,
}

/// The loads of one wave.
#[derive(Default)]
pub struct Waits {
    issued: [u64; 3],
    loads: Vec<Load>,
}

impl Waits {
    pub fn instruction(&mut self, at: &Moment, reporter: &mut Reporter) {
        let instruction = at.instruction;
        if let Some(limits) = limits(instruction) {
            return self.wait(limits);
        }
        let kinds = counted_as(instruction);
        let acts = at.exec() != 0 || is_scalar(instruction.encoding);
        if acts && !self.loads.is_empty() {
            match instruction.halves() {
                Some(halves) => halves.iter().for_each(|half| self.check(at, half, reporter)),
                None => self.check(at, instruction, reporter),
            }
        }
        if !kinds.contains(&true) {
            return;
        }
        let numbers = [VECTOR, LDS, SCALAR].map(|kind| {
            self.issued[kind] += u64::from(kinds[kind]);
            kinds[kind].then_some(self.issued[kind])
        });
        if let Some(registers) = instruction.dst.and_then(registers_of).filter(|_| acts) {
            let actor = Actor::first_of(at.exec(), reporter.trails.site(at), at);
            self.loads.retain(|load| load.actor.site != actor.site);
            self.loads.push(Load { actor, registers, numbers, place: None });
        }
    }

    /// Only its addresses tell whether a flat load comes from LDS, from memory, or from both.
    pub fn access(&mut self, site: Site, access: &Access) {
        let Some(load) = self.loads.last_mut().filter(|load| load.actor.site == site) else {
            return;
        };
        load.place = access.lanes().next().map(|(_, place)| place);
        if load.numbers[VECTOR].is_some() && load.numbers[LDS].is_some() {
            let in_lds = |(_, place)| matches!(place, Place::Lds(_));
            load.numbers[VECTOR].take_if(|_| access.lanes().all(in_lds));
            load.numbers[LDS].take_if(|_| !access.lanes().any(in_lds));
        }
    }

    fn wait(&mut self, limits: [Option<u16>; 3]) {
        self.loads.retain_mut(|load| {
            for (kind, limit) in limits.into_iter().enumerate() {
                let Some(limit) = limit.filter(|&limit| kind != SCALAR || limit == 0) else {
                    continue;
                };
                load.numbers[kind].take_if(|number| self.issued[kind] - *number >= limit.into());
            }
            load.numbers != [None; 3]
        });
    }

    /// `instruction` is the one at `at`, or a half of it.
    fn check(&mut self, at: &Moment, instruction: &Instruction, reporter: &mut Reporter) {
        let is_load = counted_as(instruction).contains(&true);
        let addressing = instruction.memory().map(|to| [to.address, to.base, to.scalar_offset]);
        let read = instruction.src.into_iter().chain(addressing.unwrap_or_default());
        // A later load of the same kind lands later.
        let written = [instruction.dst.filter(|_| !is_load), instruction.sdst];
        let uses = read.map(|it| (it, "reads")).chain(written.map(|it| (it, "overwrites")));
        for (operand, verb) in uses {
            let Some(used) = operand.and_then(registers_of) else { continue };
            let overlaps = |load: &mut Load| {
                load.registers.start < used.end && used.start < load.registers.end
            };
            for load in self.loads.extract_if(.., overlaps) {
                let user = Actor { site: reporter.trails.site(at), ..load.actor };
                reporter.report(Bug::MissingWait, [user, load.actor], || {
                    let register = register_name(used.start.max(load.registers.start));
                    let counter = counter_name(instruction.arch, &load);
                    let from = load.place.map(|place| format!(" from {}", address(place)));
                    [
                        format!(
                            "{verb} {register} in `{}` before a wait on {counter}",
                            at.instruction
                        ),
                        format!("loads {register} here{}", from.unwrap_or_default()),
                    ]
                });
            }
        }
    }
}

fn is_scalar(encoding: Encoding) -> bool {
    use Encoding::*;
    matches!(encoding, Sop1 | Sop2 | Sopc | Sopk | Sopp | Smem)
}

/// For each kind, whether the counter of its loads counts this instruction.
fn counted_as(instruction: &Instruction) -> [bool; 3] {
    use Encoding::*;
    // RDNA counts apart what only writes. What is left has a result, or is a cache control.
    let vector =
        || !instruction.arch.is_rdna() || instruction.dst.is_some() || instruction.src[0].is_none();
    match instruction.encoding {
        Global | Scratch | Mubuf | Mtbuf => [vector(), false, false],
        Flat => [vector(), true, false],
        Ds => [false, true, false],
        Smem => [false, false, true],
        _ => {
            let asks =
                matches!(instruction.opcode, Opcode::SSendmsgRtnB32 | Opcode::SSendmsgRtnB64);
            [false, false, asks]
        }
    }
}

/// For a wait: how many instructions of each kind it leaves unfinished.
fn limits(instruction: &Instruction) -> Option<[Option<u16>; 3]> {
    let field = |low: u16, bits: u16| instruction.immediate >> low & ((1 << bits) - 1);
    let count = Some(field(0, 6));
    Some(match (instruction.opcode, instruction.arch) {
        (Opcode::SWaitIdle, _) | (Opcode::SWaitcnt, Arch::Gfx1201) => [Some(0); 3],
        (Opcode::SWaitcnt, Arch::Gfx1100) => [field(10, 6), field(4, 6), field(4, 6)].map(Some),
        (Opcode::SWaitcnt, _) => {
            [field(14, 2) << 4 | field(0, 4), field(8, 4), field(8, 4)].map(Some)
        }
        (Opcode::SWaitcntVmcnt | Opcode::SWaitLoadcnt, _) => [count, None, None],
        (Opcode::SWaitcntLgkmcnt, _) => [None, count, count],
        (Opcode::SWaitDscnt | Opcode::SWaitStorecntDscnt, _) => [None, count, None],
        (Opcode::SWaitLoadcntDscnt, _) => [Some(field(8, 6)), count, None],
        (Opcode::SWaitKmcnt, _) => [None, None, count],
        _ => return None,
    })
}

fn counter_name(arch: Arch, load: &Load) -> String {
    let names = match arch {
        Arch::Gfx1201 => ["loadcnt", "dscnt", "kmcnt"],
        _ => ["vmcnt", "lgkmcnt", "lgkmcnt"],
    };
    let needed = names.into_iter().zip(load.numbers).filter_map(|(name, it)| it.and(Some(name)));
    needed.collect::<Vec<_>>().join(" and ")
}
