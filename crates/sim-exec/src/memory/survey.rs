//! What one load from LDS finds out about its addresses, kept for the next ones.
//!
//! Compilers reach a tile or an array through one register and many offsets, so that register need be
//! looked at only once in a block.

use crate::wave::{Register, Wave, slot};

/// The registers that have been surveyed in the block that is being lowered, and not written since.
#[derive(Default)]
pub struct Surveys {
    registers: [Option<Register>; 8],
    next: usize,
}

impl Surveys {
    pub fn of(&self, register: Register) -> Option<Survey> {
        self.registers.iter().position(|&known| known == Some(register)).map(Survey::at)
    }

    /// Where a step is to leave its findings on `register`.
    pub fn start(&mut self, register: Register) -> Survey {
        self.next = (self.next + 1) % self.registers.len();
        // Temporaries are written with no word to anyone.
        self.registers[self.next] = (register.0 >= Register::V0.0).then_some(register);
        Survey::at(self.next)
    }

    /// To be called for all registers that an instruction may write.
    pub fn forget(&mut self, Register(first): Register, count: usize) {
        for known in &mut self.registers {
            known.take_if(|Register(number)| (first..first + count as u16).contains(number));
        }
    }
}

/// The two slots of a wave that hold the findings.
#[derive(Clone, Copy)]
pub struct Survey {
    stride: u8,
    highest: u8,
}

impl Survey {
    fn at(index: usize) -> Self {
        let first = slot::SURVEYS + 2 * index as u8;
        Survey { stride: first, highest: first + 1 }
    }

    /// Records that nothing is known, as a stride that no element has.
    #[inline(always)]
    pub fn clear(self, wave: &mut Wave) {
        wave.set_scalar(self.stride, u32::MAX);
    }

    /// Records that every chunk is a run of `stride`, and that none starts above `highest`.
    #[inline(always)]
    pub fn set(self, wave: &mut Wave, stride: u32, highest: u32) {
        wave.set_scalar(self.stride, stride);
        wave.set_scalar(self.highest, highest);
    }

    /// The stride and the highest start.
    #[inline(always)]
    pub fn get(self, wave: &Wave) -> (u32, u32) {
        (wave.scalar(self.stride), wave.scalar(self.highest))
    }
}
