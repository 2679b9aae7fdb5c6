//! The rows that a kernel reads and writes, laid out so that its step finds them without a branch.

use std::marker::PhantomData;

use super::dataflow::Value;
use crate::host::{CHUNK, Vector, seldom};
use crate::scalar::Scalar;
use crate::step::Emitter;
use crate::wave::{LANES, Register, Row, Wave, slot};

/// The lanes of half a row.
pub const HALF: usize = LANES / 2;
pub type Half = [u32; HALF];
/// Four parameters of two rows.
const MAX_INPUTS: usize = 8;

/// What most steps need lies in one line of the host's cache.
#[repr(C, align(64))]
pub struct Operands {
    /// The slot that holds the enabled lanes of the last half, and where that half starts in a row.
    last_mask: u8,
    last_half: u8,
    /// In bytes from the start of the vector file.
    outputs: [u32; 3],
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
    /// `enabled` is all lanes, or a mask in the scalar file.
    pub fn new(
        emitter: &mut Emitter,
        values: &[Value],
        results: &[Register],
        enabled: Scalar,
    ) -> Self {
        static ZERO: Row = Row::ZERO;
        let mut offset_of = |register| emitter.reserve(register, 1);
        let fixed =
            |row: &Row| Input { file: 0, offset: std::ptr::from_ref(row).expose_provenance() };
        // With room for all from the start, the rows never move.
        let is_constant = |value: &&Value| !matches!(value, Value::Register(_));
        let mut constants = Vec::with_capacity(values.iter().filter(is_constant).count());
        let mut inputs = [fixed(&ZERO); MAX_INPUTS];
        for (input, &value) in inputs.iter_mut().zip(values) {
            constants.push(match value {
                Value::Register(register) => {
                    *input = Input { file: usize::MAX, offset: offset_of(register) as usize };
                    continue;
                }
                Value::Constant(bits) => Row([bits; _]),
                Value::LaneId => Row(std::array::from_fn(|lane| lane as u32)),
            });
            *input = fixed(&constants[constants.len() - 1]);
        }
        let outputs = std::array::from_fn(|n| results.get(n).copied().map_or(0, &mut offset_of));
        let last = emitter.variant.lanes() / HALF - 1;
        debug_assert!(matches!(enabled.dword(last), Ok(_) | Err(u32::MAX)));
        let last_mask = enabled.dword(0).unwrap_or(slot::ALL_LANES) + last as u8;
        let last_half = (last * size_of::<Half>()) as u8;
        Operands { last_mask, last_half, outputs, inputs, _constants: constants }
    }

    /// The last half of each row. Counting down spares the host a register.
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
                file.wrapping_byte_add(a as usize),
                file.wrapping_byte_add(b as usize),
                file.wrapping_byte_add(c as usize),
            ],
            mask: wave.scalars.as_ptr().wrapping_add(self.last_mask.into()),
            start: self.last_half.into(),
            borrowed: PhantomData,
        }
    }
}

/// The same half of each of a kernel's rows, in a wave that has reserved them for the block.
pub struct Halves<'a> {
    inputs: [usize; MAX_INPUTS],
    outputs: [*mut Row; 3],
    mask: *const u32,
    /// In bytes from the start of a row.
    start: isize,
    borrowed: PhantomData<(&'a Operands, &'a mut Wave)>,
}

impl Halves<'_> {
    /// The half before this one, if there is one.
    #[inline(always)]
    pub fn next(self) -> Option<Self> {
        let (start, mask) = (self.start - size_of::<Half>() as isize, self.mask.wrapping_sub(1));
        if start < 0 { None } else { Some(Halves { start, mask, ..self }) }
    }

    #[inline(always)]
    pub fn enabled(&self) -> u32 {
        // SAFETY: it is a slot of the wave, which is borrowed.
        unsafe { *self.mask }
    }

    #[inline(always)]
    pub fn input(&self, index: usize) -> &Half {
        let row = std::ptr::with_exposed_provenance::<Half>(self.inputs[index]);
        // SAFETY: it is a row of the operands or of the wave, and `put` cannot run meanwhile.
        unsafe { &*row.byte_offset(self.start) }
    }

    /// Writes the lanes in `mask` to an output.
    #[inline(always)]
    pub fn put<V: Vector>(&mut self, output: usize, lanes: &Half, mask: u32) {
        let row = self.outputs[output].cast::<[[u32; CHUNK]; 2]>();
        // SAFETY: it is a row of the wave, which is borrowed.
        let to = unsafe { &mut *row.byte_offset(self.start) };
        let from = lanes.as_chunks().0;
        let (mut low, mut high) = (V::new(from[0]), V::new(from[1]));
        if mask != u32::MAX {
            seldom();
            low = low.or_else(mask as u16, V::new(to[0]));
            high = high.or_else((mask >> CHUNK) as u16, V::new(to[1]));
        }
        (to[0], to[1]) = (low.lanes(), high.lanes());
    }
}
