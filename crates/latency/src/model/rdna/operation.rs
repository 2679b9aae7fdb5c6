//! What each line of a listing costs, wherever it runs.

use super::Rdna;
use super::numbers::Numbers;
use crate::listing::Listing;
use crate::model::lds::Service;
use crate::prediction::Hints;
use crate::text::{Class, File, Instruction};

pub(super) struct Operation {
    pub instruction: Instruction,
    /// What a trace adds to its stall.
    pub traced: u64,
    /// How long it holds its pipe.
    pub busy: u64,
    /// Its use of the LDS's banks.
    pub banks: Option<Service>,
    /// Whether it leaves no record in a trace.
    pub hidden: bool,
}

impl Operation {
    pub fn all(listing: &Listing, model: &Rdna, hints: &Hints) -> Vec<Self> {
        let mut operations = Vec::with_capacity(listing.lines.len());
        for kernel in listing.lines.chunk_by(|one, next| one.kernel == next.kernel) {
            let code: Vec<_> = kernel.iter().map(|line| Instruction::parse(&line.text)).collect();
            let halves = if code.iter().any(has_mask_of_64) { 2 } else { 1 };
            for instruction in code {
                let position = operations.len() as u32;
                let service = || model.banks.service(&instruction, position, 32 * halves, hints);
                let banks = instruction.class.is_lds().then(service);
                operations.push(Self::new(instruction, banks, halves.into(), &model.numbers));
            }
        }
        operations
    }

    fn new(instruction: Instruction, banks: Option<Service>, halves: u64, n: &Numbers) -> Self {
        let (class, cycles) = (instruction.class, cycles(&instruction, n));
        let hidden = match instruction.mnemonic.as_str() {
            "s_delay_alu" => true,
            "s_wait_alu" | "s_waitcnt_depctr" => n.depctr_traced == 0,
            _ => false,
        };
        let traced = if class == Class::Matrix && n.matrix_traced == 0 { 1 } else { cycles };
        // The second ALU of a SIMD takes the other half of a simple instruction.
        let is_scalar = matches!(class, Class::Scalar | Class::ScalarMemory);
        let twice = !is_scalar && !matches!(class, Class::Vector | Class::Matrix);
        let busy = if twice { cycles * halves } else { cycles };
        Self { instruction, traced, busy, banks, hidden }
    }

    /// Whether the sequencer carries it out, with no unit.
    pub fn is_immediate(&self) -> bool {
        matches!(self.instruction.class, Class::Wait | Class::Nop | Class::Hint)
    }
}

/// No text states a wave's size, but its lane masks show it.
fn has_mask_of_64(instruction: &Instruction) -> bool {
    let name = &instruction.mnemonic;
    let pair = instruction.writes.iter().any(|it| it.file == File::Scalar && it.count == 2);
    instruction.has_flag("exec")
        || instruction.has_flag("vcc") && instruction.class.is_vector_alu()
        || name.ends_with("exec_b64")
        || name.starts_with("v_cmp_") && pair
}

fn cycles(instruction: &Instruction, n: &Numbers) -> u64 {
    let has = |parts: &[&str]| parts.iter().any(|part| instruction.mnemonic.contains(part));
    match instruction.class {
        Class::Scalar if has(&["s_mul_u64"]) => n.scalar_multiply64,
        Class::Scalar if has(&["_f32", "_f16"]) => n.scalar_float,
        Class::Scalar if has(&["s_mul"]) => n.scalar_multiply,
        Class::Transcendental if has(&["v_s_"]) => 1,
        Class::Double | Class::Transcendental if has(&["_f64"]) => n.double,
        Class::Transcendental => n.transcendental,
        Class::Integer64 if has(&["mad"]) => n.multiply64,
        Class::Integer64 => n.shift64,
        Class::Multiply => n.multiply32,
        Class::Matrix if has(&["iu4"]) => n.matrix_4bit,
        Class::Matrix if has(&["iu8", "fp8", "bf8"]) => n.matrix_8bit,
        Class::Matrix => n.matrix_16bit,
        class if class.is_lds() || class.is_vector_memory() => {
            let sent = instruction.reads.iter().filter(|it| it.file == File::Vector);
            sent.map(|it| u64::from(it.count)).sum::<u64>().max(1)
        }
        _ => 1,
    }
}
