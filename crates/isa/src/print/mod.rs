//! Prints an instruction exactly as LLVM's disassembler does.

mod memory;
mod operand;
mod rdna_memory;
mod rdna_scalar;
mod scalar;
mod vector;

use std::fmt::{self, Display, Formatter};

use crate::table::Row;
use crate::{Detail, Encoding, Instruction};

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Encoding::*;
        if let Some(halves) = self.halves() {
            return vector::dual(f, halves);
        }
        f.write_str(self.mnemonic())?;
        let Some(row) = Row::by_opcode(self.arch, self.opcode) else { return Ok(()) };
        let line = &mut Line { f, separator: " " };
        match (&self.detail, self.encoding) {
            (Detail::Memory(memory), _) => memory::print(line, self, row, memory),
            (_, Sop1 | Sop2 | Sopc | Sopk | Sopp) => scalar::print(line, self, row),
            _ => vector::print(line, self, row),
        }
    }
}

/// What follows a mnemonic: operands with commas between them, then options with spaces.
struct Line<'a, 'f> {
    f: &'a mut Formatter<'f>,
    separator: &'static str,
}

impl Line<'_, '_> {
    fn operand(&mut self, operand: impl Display) -> fmt::Result {
        write!(self.f, "{}{operand}", std::mem::replace(&mut self.separator, ", "))
    }

    fn operands(&mut self, operands: impl IntoIterator<Item: Display>) -> fmt::Result {
        operands.into_iter().try_for_each(|operand| self.operand(operand))
    }

    /// In decimal up to 64, as an inline constant would be, and in hexadecimal above.
    fn small_number(&mut self, value: u16) -> fmt::Result {
        if value <= 64 { self.operand(value) } else { self.operand(format_args!("{value:#x}")) }
    }

    /// A counter at its maximum is not waited for, and is printed only if all are.
    fn counters(&mut self, counters: &[(&str, u16, u16)]) -> fmt::Result {
        let waits = counters.iter().any(|(_, count, most)| count != most);
        counters
            .iter()
            .filter(|(_, count, most)| count != most || !waits)
            .try_for_each(|(name, count, _)| self.option(format_args!("{name}({count})")))
    }

    fn option(&mut self, option: impl Display) -> fmt::Result {
        write!(self.f, " {option}")
    }

    fn flag(&mut self, name: &str, is_set: bool) -> fmt::Result {
        if is_set { self.option(name) } else { Ok(()) }
    }

    /// `name:value`, left out when the value is 0.
    fn number(&mut self, name: &str, value: impl Into<i32>) -> fmt::Result {
        match value.into() {
            0 => Ok(()),
            value => self.option(format_args!("{name}:{value}")),
        }
    }
}
