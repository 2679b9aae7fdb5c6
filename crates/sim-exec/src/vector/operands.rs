//! The rows that a kernel reads and writes, laid out so that its step finds them without a branch.

use super::dataflow::Value;
use crate::host::{CHUNK, Vector};
use crate::scalar::Scalar;
use crate::step::Emitter;
use crate::wave::{LANES, Register, Row, Wave};

/// The lanes of half a row.
pub const HALF: usize = LANES / 2;
pub type Half = [u32; HALF];
/// Four parameters of two rows.
pub const MAX_INPUTS: usize = 8;

pub struct Operands {
    enabled: Scalar,
    wave_lanes: u64,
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
    /// Makes the emitter's block reserve every register that is named.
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
        let wave_lanes = u64::MAX >> (LANES - emitter.variant.lanes());
        Operands { enabled, wave_lanes, outputs, inputs, _constants: constants }
    }

    #[inline(always)]
    pub fn lanes(&self, wave: &Wave) -> u64 {
        self.enabled.read(wave) & self.wave_lanes
    }

    #[inline(always)]
    pub fn inputs<'a>(&'a self, wave: &'a mut Wave, half: usize) -> [&'a Half; MAX_INPUTS] {
        let (file, start) = (wave.first_row().expose_provenance(), half % 2 * size_of::<Half>());
        let [a, b, c, d, e, f, g, h] = &self.inputs;
        macro_rules! halves {
            ($($input:ident)*) => {
                // SAFETY: each is a row of `self`, or one that the wave has reserved for this block.
                unsafe { [$(&*std::ptr::with_exposed_provenance((file & $input.file) + $input.offset + start)),*] }
            };
        }
        halves!(a b c d e f g h)
    }

    /// Writes the lanes in `mask` to a half of an output.
    #[inline(always)]
    pub fn put<V: Vector>(
        &self,
        wave: &mut Wave,
        output: usize,
        half: usize,
        lanes: &Half,
        mask: u32,
    ) {
        let offset = self.outputs[output] + half % 2 * size_of::<Half>();
        // SAFETY: the wave has reserved this row for the block, and is borrowed.
        let to = unsafe { &mut *wave.first_row().byte_add(offset).cast::<[[u32; CHUNK]; 2]>() };
        let from = lanes.as_chunks().0;
        let (mut low, mut high) = (V::new(from[0]), V::new(from[1]));
        if mask != u32::MAX {
            low = low.or_else(mask as u16, V::new(to[0]));
            high = high.or_else((mask >> CHUNK) as u16, V::new(to[1]));
        }
        (to[0], to[1]) = (low.lanes(), high.lanes());
    }
}
