//! Loaded values that are a bug only if they are used.
//!
//! Compilers widen loads, and move them ahead of their conditions. So a read of unwritten LDS, and the
//! excess of a scalar load, mark their registers, and are reported when an instruction reads those.

use rocspec_isa::{Instruction, Opcode};
use rustc_hash::FxHashMap;

use super::finding::Actor;
use super::registers::{is_scalar_register, registers_of};
use crate::scalar::Scalar;
use crate::{Moment, Place};

/// One dword of one lane's read.
#[derive(Clone, Copy)]
pub struct Suspect {
    pub actor: Actor,
    /// The start and the size of the whole read.
    pub place: Place,
    pub bytes: usize,
    pub dword: usize,
    /// When it was read, on the clock of `order`.
    pub time: u32,
    /// The rest of the read was sound, so this may be a structure's padding, which is copied along.
    pub may_be_padding: bool,
}

/// Those of one wave, by register.
#[derive(Default)]
pub struct Suspects(FxHashMap<u16, Vec<Suspect>>);

impl Suspects {
    /// `index` counts the accesses of the instruction. False if it loads no register.
    pub fn add(&mut self, at: &Moment, index: usize, suspect: Suspect) -> bool {
        let Some(registers) = at.instruction.dst.and_then(registers_of) else { return false };
        let distance = index * suspect.bytes.div_ceil(4) + suspect.dword;
        self.0.entry(registers.start + distance as u16).or_default().push(suspect);
        true
    }

    /// Gives up those that the instruction uses, and forgets those that it overwrites.
    pub fn used_by(&mut self, at: &Moment) -> Vec<Suspect> {
        let mut used = Vec::new();
        if self.0.is_empty() {
            return used;
        }
        let halves = at.instruction.halves();
        let parts = halves.as_ref().map_or(std::slice::from_ref(at.instruction), |both| both);
        for part in parts {
            let only_copies = part.memory().is_some()
                || matches!(part.opcode, Opcode::VMovB32 | Opcode::VMovB64 | Opcode::VPkMovB32);
            for (register, lanes) in reads(at, part) {
                self.remove(register, lanes, |suspect| {
                    used.extend((!(only_copies && suspect.may_be_padding)).then_some(suspect));
                });
            }
        }
        for part in parts.iter().filter(|part| !part.mnemonic().contains("d16")) {
            for register in [part.dst, part.sdst].into_iter().flatten().filter_map(registers_of) {
                register.for_each(|register| self.remove(register, at.exec(), drop));
            }
        }
        used
    }

    fn remove(&mut self, register: u16, lanes: u64, each: impl FnMut(Suspect)) {
        let Some(suspects) = self.0.get_mut(&register) else { return };
        let lanes = if is_scalar_register(register) { u64::MAX } else { lanes };
        suspects.extract_if(.., |it| lanes >> it.actor.lane & 1 != 0).for_each(each);
        if suspects.is_empty() {
            self.0.remove(&register);
        }
    }
}

/// The registers on which the instruction's effect depends, and in which lanes.
fn reads(at: &Moment, instruction: &Instruction) -> impl Iterator<Item = (u16, u64)> {
    let (exec, opcode, modifiers) = (at.exec(), instruction.opcode, instruction.modifiers);
    let is_packed = instruction.mnemonic().starts_with("v_pk_");
    let choice = (opcode == Opcode::VCndmaskB32)
        .then(|| Scalar::of(instruction.src[2]).map_or(0, |mask| mask.read(at.registers)));
    let addressing = instruction.memory().map(|to| [to.address, to.base, to.scalar_offset]);
    let operands = instruction.src.into_iter().chain(addressing.unwrap_or_default()).enumerate();
    let sources = operands.filter_map(|(source, it)| Some((source, registers_of(it?)?)));
    sources.flat_map(move |(source, registers)| {
        let lanes = match (choice, source) {
            (Some(mask), 0) => exec & !mask,
            (Some(mask), 1) => exec & mask,
            _ => exec,
        };
        let first = registers.start;
        let halves = [modifiers.op_sel, modifiers.op_sel_hi].map(|it| u16::from(it >> source & 1));
        let is_pair = registers.len() == 2;
        let matters = move |register: &u16| match opcode {
            // Compilers use it for 32 bits too, with anything as the addend's high half.
            Opcode::VMadU64U32 => *register == first,
            _ => !(is_packed && is_pair) || halves.contains(&(register - first)),
        };
        registers.filter(matters).map(move |register| (register, lanes))
    })
}
