//! The state of one wave: its registers, its scratch memory and its place in the code.

use std::ops::{Deref, DerefMut};

use rocspec_isa::Type;

use crate::host::CHUNK;
use crate::memory::Scratch;

/// The lanes of the widest wave.
pub const LANES: usize = 64;

/// One vector register: a dword for each lane.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Row(pub [u32; LANES]);

impl Row {
    pub const ZERO: Row = Row([0; LANES]);

    #[inline(always)]
    pub fn chunk_mut(&mut self, chunk: usize) -> &mut [u32; CHUNK] {
        &mut self.0.as_chunks_mut().0[chunk]
    }
}

impl Deref for Row {
    type Target = [u32; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Row {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// The lanes that a mask holds, lowest first.
#[inline(always)]
pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A place in the vector file, which holds temporaries, copies of scalars, VGPRs and AGPRs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Register(pub u16);

impl Register {
    /// More than the steps of any one instruction need.
    pub const TEMPORARIES: u16 = 24;
    /// Each of these rows always has one value in all 64 lanes, and keeps it from wave to wave.
    pub const UNIFORM: Register = Register(Self::TEMPORARIES);
    /// More than any one instruction has scalar dwords.
    pub const UNIFORMS: usize = 16;
    pub const V0: Register = Self::UNIFORM.plus(Self::UNIFORMS);
    pub const A0: Register = Self::V0.plus(256);

    pub const fn plus(self, count: usize) -> Register {
        Register(self.0 + count as u16)
    }
}

/// Places in the scalar file, after the SGPRs.
pub mod slot {
    pub const VCC: u8 = 106;
    pub const TTMP: u8 = 108;
    pub const M0: u8 = 124;
    pub const EXEC: u8 = 126;
    pub const FLAT_SCRATCH: u8 = 128;
    pub const XNACK_MASK: u8 = 130;
    pub const SCC: u8 = 132;
    /// Never written.
    pub const ZERO: u8 = 133;
    /// Never read.
    pub const DISCARD: u8 = 134;
    /// The exception flags of `TRAPSTS`, as the kernel last wrote them.
    pub const EXCEPTIONS: u8 = 135;
    /// A pair for the lanes that the current instruction acts on, where they are not EXEC.
    pub const ENABLED: u8 = 136;
    pub const COUNT: usize = 138;
    /// Pairs in which a load from LDS leaves what it found out about its addresses.
    pub const SURVEYS: u8 = 140;
    /// A pair of all ones. It lies beyond the slots that a new wave is given, and is never written.
    pub const ALL_LANES: u8 = 254;
}

/// Where a wave stands in its work-group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ready,
    AtBarrier,
    Ended,
}

#[repr(C, align(64))]
pub struct Wave {
    /// Long enough for any `u8`, which spares the bounds checks.
    pub scalars: [u32; 256],
    rows: Vec<Row>,
    /// The rows from here on are left over from an earlier wave.
    rows_in_use: usize,
    /// Where the next block starts.
    pub pc: u64,
    /// The MODE register.
    pub mode: u32,
    /// A wave of 32 lanes uses the first half of each row, and the second holds nothing of
    /// meaning. The high half of its EXEC is always zero, but that of VCC is an ordinary register.
    pub is_wave32: bool,
    pub status: Status,
    /// While the wave waits at a barrier of the whole device: which opening lets it go on.
    pub awaited_opening: Option<u64>,
    pub scratch: Scratch,
    /// Its number in its work-group, if that has observers.
    pub observed_as: Option<u8>,
}

impl Wave {
    pub fn new() -> Self {
        Wave {
            scalars: std::array::from_fn(|n| if n < slot::ALL_LANES.into() { 0 } else { u32::MAX }),
            rows: vec![Row::ZERO; usize::from(Register::V0.0) + 1],
            rows_in_use: 0,
            pc: 0,
            mode: 0,
            is_wave32: false,
            status: Status::Ended,
            awaited_opening: None,
            scratch: Scratch::default(),
            observed_as: None,
        }
    }

    /// The mask of all the lanes that a wave of this size has.
    #[inline(always)]
    pub fn all_lanes(&self) -> u64 {
        u64::MAX >> (32 * u32::from(self.is_wave32))
    }

    /// Drops the vector registers of the wave that ran here before, and sets `v0`.
    pub fn reset_rows(&mut self, v0: &Row) {
        self.rows_in_use = usize::from(Register::V0.0) + 1;
        *self.row_mut(Register::V0) = v0.clone();
    }

    /// Makes sure of the first `count` rows. New ones are zero, so that a kernel which reads a
    /// register before writing it behaves the same in every run.
    #[inline]
    pub fn reserve_rows(&mut self, count: usize) {
        if count > self.rows_in_use {
            self.add_rows(count);
        }
    }

    fn add_rows(&mut self, count: usize) {
        let reused = count.min(self.rows.len());
        let stale = &mut self.rows[self.rows_in_use..reused];
        // SAFETY: zeros are a valid row. Unlike `fill`, this gets the host's widest stores, from libc.
        unsafe { stale.as_mut_ptr().write_bytes(0, stale.len()) };
        self.rows.resize(count.max(self.rows.len()), Row::ZERO);
        self.rows_in_use = count;
    }

    #[inline(always)]
    pub fn row(&self, register: Register) -> &Row {
        &self.rows[usize::from(register.0)]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, register: Register) -> &mut Row {
        &mut self.rows[usize::from(register.0)]
    }

    /// The registers from `first` on.
    #[inline(always)]
    pub fn rows(&self, first: Register) -> &[Row] {
        &self.rows[usize::from(first.0)..]
    }

    /// The registers from `first` on, and the scratch memory that they go to or come from.
    #[inline(always)]
    pub fn rows_and_scratch(&mut self, first: Register) -> (&mut [Row], &mut Scratch) {
        (&mut self.rows[usize::from(first.0)..], &mut self.scratch)
    }

    /// The first row of the vector file, for a step that has reserved the rows that it reaches.
    #[inline(always)]
    pub fn first_row(&mut self) -> *mut Row {
        self.rows.as_mut_ptr()
    }

    /// The row that starts `offset` bytes after that one.
    #[inline(always)]
    pub fn row_at(&mut self, offset: u32) -> *mut Row {
        self.first_row().wrapping_byte_add(offset as usize)
    }

    #[inline(always)]
    pub fn scalar(&self, slot: u8) -> u32 {
        self.scalars[usize::from(slot)]
    }

    #[inline(always)]
    pub fn set_scalar(&mut self, slot: u8, value: u32) {
        self.scalars[usize::from(slot)] = value;
    }

    #[inline(always)]
    pub fn scc(&self) -> bool {
        self.scalar(slot::SCC) != 0
    }

    #[inline(always)]
    pub fn set_scc(&mut self, value: bool) {
        self.set_scalar(slot::SCC, value.into());
    }
}

/// What besides its address decides how an instruction is lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// MODE's rounding and denormal fields.
    float_mode: u8,
    /// Which operands VGPR indexing applies to: bits 0 to 2 the sources, bit 3 the destination.
    indexed_operands: u8,
    index: u8,
    pub is_observed: bool,
    is_wave32: bool,
}

impl Variant {
    /// MODE's bit that turns VGPR indexing on.
    pub const INDEXING: u32 = 1 << 27;

    #[inline(always)]
    pub fn of(wave: &Wave) -> Self {
        let m0 = if wave.mode & Self::INDEXING != 0 { wave.scalar(slot::M0) } else { 0 };
        Variant {
            float_mode: wave.mode as u8,
            indexed_operands: (m0 >> 12 & 0xf) as u8,
            index: m0 as u8,
            is_observed: wave.observed_as.is_some(),
            is_wave32: wave.is_wave32,
        }
    }

    /// The lanes of the wave: 32 or 64.
    pub fn lanes(self) -> usize {
        if self.is_wave32 { LANES / 2 } else { LANES }
    }

    pub fn is_indexing(self) -> bool {
        self.indexed_operands != 0
    }

    /// What is added to the VGPR number of a source (0 to 2) or of the destination (3).
    pub fn index_of(self, operand: usize) -> u8 {
        if self.indexed_operands >> operand & 1 != 0 { self.index } else { 0 }
    }

    /// MODE's two bits for a type, from its fields at `low`: one for f32, and one for f16 and f64.
    fn float_field(self, low: u8, ty: Type) -> u8 {
        self.float_mode >> (if matches!(ty, Type::F32 | Type::PackedF32) { low } else { low + 2 })
            & 3
    }

    /// To nearest (0), up, down, or towards zero (3).
    pub fn rounding(self, ty: Type) -> u32 {
        self.float_field(0, ty).into()
    }

    pub fn flushes_inputs(self, ty: Type) -> bool {
        self.float_field(4, ty) & 1 == 0
    }

    pub fn flushes_results(self, ty: Type) -> bool {
        self.float_field(4, ty) & 2 == 0
    }
}
