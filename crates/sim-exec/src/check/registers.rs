//! One numbering for the registers of all three files.

use std::ops::Range;

use rocspec_isa::{Location, Operand, Special};

use crate::wave::slot;

/// The letters of the register files, each of which has 256 numbers.
const FILES: [char; 3] = ['s', 'v', 'a'];

/// None for a constant, and for a register that no load can fill.
pub fn registers_of(operand: Operand) -> Option<Range<u16>> {
    let (file, number) = match operand.location {
        Location::Sgpr(number) => (0, number),
        Location::Special(Special::VccLo) => (0, slot::VCC),
        Location::Special(Special::VccHi) => (0, slot::VCC + 1),
        Location::Vgpr(number) => (1, number),
        Location::Agpr(number) => (2, number),
        _ => return None,
    };
    let first = file << 8 | u16::from(number);
    Some(first..first + u16::from(operand.dwords))
}

pub fn is_scalar_register(register: u16) -> bool {
    register >> 8 == 0
}

pub fn register_name(register: u16) -> String {
    match register.to_be_bytes() {
        [0, number] if number >= slot::VCC => "vcc".to_owned(),
        [file, number] => format!("{}{number}", FILES[usize::from(file)]),
    }
}
