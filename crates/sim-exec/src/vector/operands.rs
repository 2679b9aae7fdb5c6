//! The rows that a kernel reads and writes, laid out so that its step finds them without a branch.

use super::dataflow::Value;
use crate::host::{CHUNK, Vector};
use crate::scalar::Scalar;
use crate::step::Emitter;
use crate::wave::{LANES, Register, Row, Wave, slot};

/// The lanes of half a row.
pub const HALF: usize = LANES / 2;
pub type Half = [u32; HALF];
/// Four parameters of two rows.
const MAX_INPUTS: usize = 8;

pub struct Operands {
    /// The first of the two slots that hold the enabled lanes, and lanes that are enabled anyway.
    mask_slot: u8,
    always: u32,
    halves: usize,
    /// In bytes from the start of the vector file.
    outputs: [usize; 3],
    inputs: [Input; MAX_INPUTS],
    /// What the inputs that are not registers point to.
    _constants: Vec<Row>,
}

/// A row's address is `offset`, plus the bits of the vector file's address that `file` keeps.
#[derive(Clone, Copy)]
struct Input {
    file: usize,
    offset: usize,
}

impl Operands {
    /// Makes the emitter's block reserve every register that is named. `enabled` is all lanes, or a
    /// mask in the scalar file.
    pub fn new(
        emitter: &mut Emitter,
        values: &[Value],
        results: &[Register],
        enabled: Scalar,
    ) -> Self {
        static ZERO: Row = Row::ZERO;
        let mut offset_of = |Register(number)| {
            emitter.rows = emitter.rows.max(usize::from(number) + 1);
            usize::from(number) * size_of::<Row>()
        };
        let fixed =
            |row: &Row| Input { file: 0, offset: std::ptr::from_ref(row).expose_provenance() };
        // With room for all from the start, the rows never move.
        let is_constant = |value: &&Value| !matches!(value, Value::Register(_));
        let mut constants = Vec::with_capacity(values.iter().filter(is_constant).count());
        let mut inputs = [fixed(&ZERO); MAX_INPUTS];
        for (input, &value) in inputs.iter_mut().zip(values) {
            constants.push(match value {
                Value::Register(register) => {
                    *input = Input { file: usize::MAX, offset: offset_of(register) };
                    continue;
                }
                Value::Constant(bits) => Row([bits; _]),
                Value::LaneId => Row(std::array::from_fn(|lane| lane as u32)),
            });
            *input = fixed(&constants[constants.len() - 1]);
        }
        let outputs = std::array::from_fn(|n| results.get(n).copied().map_or(0, &mut offset_of));
        let (mask_slot, always) = match enabled.dword(0) {
            Ok(slot) => (slot, 0),
            Err(lanes) => (slot::EXEC, lanes),
        };
        let halves = emitter.variant.lanes() / HALF;
        debug_assert!(halves == 1 || always == u32::MAX || enabled.dword(1) == Ok(mask_slot + 1));
        Operands { mask_slot, always, halves, outputs, inputs, _constants: constants }
    }

    /// The first half of each row.
    #[inline(always)]
    pub fn bind<'a>(&'a self, wave: &'a mut Wave) -> Halves<'a> {
        let file = wave.first_row();
        let mut inputs = [0; MAX_INPUTS];
        for (address, input) in inputs.iter_mut().zip(&self.inputs) {
            *address = (file.expose_provenance() & input.file) + input.offset;
        }
        let [a, b, c] = self.outputs;
        Halves {
            inputs,
            outputs: [
                file.wrapping_byte_add(a),
                file.wrapping_byte_add(b),
                file.wrapping_byte_add(c),
            ],
            masks: &wave.scalars[usize::from(self.mask_slot)..],
            always: self.always,
            half: 0,
            count: self.halves,
        }
    }
}

/// The same half of each of a kernel's rows, in a wave that has reserved them for the block.
pub struct Halves<'a> {
    inputs: [usize; MAX_INPUTS],
    outputs: [*mut Row; 3],
    masks: &'a [u32],
    always: u32,
    half: usize,
    count: usize,
}

impl Halves<'_> {
    /// The next half, if the wave has one.
    #[inline(always)]
    pub fn next(self) -> Option<Self> {
        let half = self.half + 1;
        if half == self.count { None } else { Some(Halves { half, ..self }) }
    }

    #[inline(always)]
    pub fn enabled(&self) -> u32 {
        // SAFETY: there are two halves at most, and the scalar file goes on after its last slot.
        self.always | unsafe { *self.masks.get_unchecked(self.half) }
    }

    #[inline(always)]
    pub fn input(&self, index: usize) -> &Half {
        // SAFETY: it is a row of the operands or of the wave, and `put` cannot run meanwhile.
        unsafe { &*std::ptr::with_exposed_provenance::<Half>(self.inputs[index]).add(self.half) }
    }

    /// Writes the lanes in `mask` to an output.
    #[inline(always)]
    pub fn put<V: Vector>(&mut self, output: usize, lanes: &Half, mask: u32) {
        // SAFETY: it is a row of the wave, which is borrowed.
        let to = unsafe { &mut *self.outputs[output].cast::<[[u32; CHUNK]; 2]>().add(self.half) };
        let from = lanes.as_chunks().0;
        let (mut low, mut high) = (V::new(from[0]), V::new(from[1]));
        if mask != u32::MAX {
            low = low.or_else(mask as u16, V::new(to[0]));
            high = high.or_else((mask >> CHUNK) as u16, V::new(to[1]));
        }
        (to[0], to[1]) = (low.lanes(), high.lanes());
    }
}
