//! Which lane holds which element. CDNA, gfx11 and gfx12 each have their own rule.

use rocspec_isa::{Arch, Instruction};

use super::element::{Element, Place};

/// `blocks` independent products of a `size` x `depth` and a `depth` x `size` matrix.
#[derive(Clone, Copy)]
pub struct Tiles {
    arch: Arch,
    lanes: usize,
    pub size: usize,
    pub depth: usize,
    pub blocks: usize,
    /// The elements of A and of B.
    pub inputs: [Element; 2],
    pub output: Element,
    /// The registers hold only two of every four elements in a row of A.
    pub is_sparse: bool,
    /// The half of each register that gfx11's 16-bit results are in.
    half: usize,
}

impl Tiles {
    /// From a mnemonic such as `v_mfma_f32_16x16x4_4b_f16`, gfx90a's `v_mfma_f32_16x16x4f16`, or
    /// `v_wmma_f32_16x16x16_fp8_bf8`.
    pub fn of(instruction: &Instruction, lanes: usize) -> Option<Self> {
        let Instruction { arch, modifiers, .. } = *instruction;
        let mut parts = instruction.opcode.mnemonic().splitn(4, '_').skip(1);
        let is_sparse = parts.next()?.starts_with('s');
        let output = Element::named(parts.next()?, arch, true)?;
        let mut factors = parts.next()?.splitn(3, 'x');
        let (size, rest): (usize, _) = (factors.next()?.parse().ok()?, factors.nth(1)?);
        let (depth, types) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let named =
            |is_signed| types.split('_').filter_map(move |n| Element::named(n, arch, is_signed));
        let inputs =
            [named(modifiers.neg & 1 != 0).next()?, named(modifiers.neg & 2 != 0).next_back()?];
        let result_bits = 32 * usize::from(instruction.dst?.dwords) * lanes;
        let blocks = if arch.is_rdna() { 1 } else { result_bits / output.bits() / (size * size) };
        let (depth, half) = (depth.parse().ok()?, usize::from(modifiers.op_sel >> 2 & 1));
        Some(Tiles { arch, lanes, size, depth, blocks, inputs, output, is_sparse, half })
    }

    /// gfx90a's products of f16 and bf16 know no denormals, whatever the mode.
    pub fn flushes(self) -> bool {
        self.arch == Arch::Gfx90a && self.inputs[0].bits() == 16
    }

    /// gfx11 wants A and B in each group of 16 lanes, and each group computes its own rows.
    pub fn copies(self) -> usize {
        if self.arch == Arch::Gfx1100 { self.lanes / 16 } else { 1 }
    }

    /// The place of element `k` in a row of A or a column of B, of which `stored` are in registers.
    /// `group` is the block, or the copy.
    pub fn input(self, group: usize, line: usize, k: usize, stored: usize) -> Place {
        let bits = self.inputs[0].bits();
        match self.arch {
            Arch::Gfx1100 => place(16 * group + line, k),
            Arch::Gfx1201 => {
                // The halves of a wave of 32 take turns, each with a run of elements.
                let run = if bits == 16 { stored / 4 } else { stored / 2 };
                let at = place(k / run % 2 * 16 + line, k / (2 * run) * run + k % run);
                if stored / 2 * bits > 32 { self.spread(at, stored / 2) } else { at }
            }
            _ => {
                let items = self.size * stored * self.blocks / self.lanes;
                place((k / items * self.blocks + group) * self.size + line, k % items)
            }
        }
    }

    /// The place of an element of C and of D.
    pub fn output(self, block: usize, row: usize, column: usize) -> Place {
        match self.arch {
            Arch::Gfx1100 => {
                let (lane, register) = (row % self.copies() * 16 + column, row / self.copies());
                place(
                    lane,
                    if self.output.bits() == 16 { 2 * register + self.half } else { register },
                )
            }
            Arch::Gfx1201 => self.spread(place(row / 8 * 16 + column, row % 8), 8),
            _ => {
                // A lane holds four 32-bit results of neighbouring rows, or one f64.
                let height = if self.output == Element::F64 { 1 } else { 4 };
                let strip = match (self.output, self.size) {
                    (Element::F64, 4) => row * self.blocks + block,
                    _ => (block * self.size + row) / height,
                };
                let at = strip * self.size + column;
                place(at % self.lanes, at / self.lanes * height + row % height)
            }
        }
    }

    /// In gfx12's waves of 64, the second half of a lane's `items` is 32 lanes further on.
    fn spread(self, at: Place, items: usize) -> Place {
        let (kept, item) = (items * 32 / self.lanes, usize::from(at.item));
        place(usize::from(at.lane) + item / kept * 32, item % kept)
    }
}

fn place(lane: usize, item: usize) -> Place {
    Place { lane: lane as u8, item: item as u8 }
}
