//! Blocks of lowered instructions, and the caches that hold them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use rocspec_isa::{Arch, Encoding, Instruction};
use rustc_hash::FxHashMap;

use crate::host::Chain;
use crate::memory::GlobalMemory;
use crate::step::Emitter;
use crate::wave::Variant;
use crate::{Cause, Simd};

/// These bound the time between two looks at the clock.
const MAX_BLOCK_INSTRUCTIONS: usize = 256;
const MAX_BLOCK_STEPS: usize = 256;
const MAX_INSTRUCTION_WORDS: usize = 3;

/// Instructions that run one after another, unless a conditional branch among them is taken.
pub struct Block {
    start: u64,
    variant: Variant,
    /// The address after the last instruction.
    pub end: u64,
    pub steps: Chain,
    /// For each step, the address of its instruction.
    pub origins: Box<[u64]>,
    /// It holds an instruction that `stalls`, so the wave's siblings run next.
    pub ends_turn: bool,
}

/// Whether a wave on a card waits so long for this that its siblings catch up. OpenMP's dynamic
/// schedules count on that: one wave changes a word of LDS behind such an access, which the others
/// read with no barrier between. Plain global loads are left out, as they fill the hot loops.
fn stalls(instruction: &Instruction) -> bool {
    instruction.dst.is_some()
        && match instruction.encoding {
            Encoding::Flat => true,
            Encoding::Global => instruction.mnemonic().contains("_atomic_"),
            _ => false,
        }
}

/// The blocks of one device.
pub struct Code {
    pub arch: Arch,
    simd: Simd,
    blocks: RwLock<FxHashMap<(u64, Variant), Arc<Block>>>,
    generation: AtomicU64,
}

impl Code {
    pub fn new(arch: Arch, simd: Simd) -> Self {
        Code { arch, simd, blocks: RwLock::default(), generation: AtomicU64::new(0) }
    }

    pub fn invalidate(&self) {
        self.blocks.write().unwrap_or_else(PoisonError::into_inner).clear();
        self.generation.fetch_add(1, Ordering::Release);
    }

    /// The text of the instruction at `pc`, for a message.
    pub fn describe(&self, memory: &mut GlobalMemory, pc: u64, variant: Variant) -> String {
        let mut word = [0; 4];
        match self.fetch(memory, pc, variant) {
            Ok(instruction) => instruction.to_string(),
            Err(_) if memory.read(pc, &mut word).is_ok() => {
                format!(".long {:#010x}", u32::from_le_bytes(word))
            }
            Err(_) => "(no code)".to_owned(),
        }
    }

    fn fetch(
        &self,
        memory: &mut GlobalMemory,
        pc: u64,
        variant: Variant,
    ) -> Result<Instruction, Cause> {
        let mut words = [0; MAX_INSTRUCTION_WORDS];
        memory.read_dwords(pc, &mut words[..1])?;
        // The last instruction of a mapping is followed by nothing.
        let mapped = |&len: &usize| memory.read_dwords(pc, &mut words[..len]).is_ok();
        let len = (2..=MAX_INSTRUCTION_WORDS).take_while(mapped).last().unwrap_or(1);
        rocspec_isa::decode_for_wave(self.arch, variant.lanes() as u32, &words[..len])
            .map_err(|_| Cause::UnknownInstruction)
    }

    fn block(&self, memory: &mut GlobalMemory, start: u64, variant: Variant) -> Arc<Block> {
        let key = (start, variant);
        if let Some(block) = self.blocks.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Arc::clone(block);
        }
        // Lowering under the lock keeps a block of old code from outliving an invalidation.
        let mut blocks = self.blocks.write().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(
            blocks.entry(key).or_insert_with(|| Arc::new(self.lower(memory, start, variant))),
        )
    }

    /// What cannot run becomes a step that faults, so it matters only if a wave gets there.
    fn lower(&self, memory: &mut GlobalMemory, start: u64, variant: Variant) -> Block {
        let mut emitter = Emitter::new(self.simd, variant, start);
        let mut origins = Vec::new();
        // While VGPRs are indexed, any write to M0 changes the variant.
        let limit = if variant.is_indexing() { 1 } else { MAX_BLOCK_INSTRUCTIONS };
        let mut ends_turn = false;
        for _ in 0..limit {
            let fetched = self.fetch(memory, emitter.pc, variant);
            if ends_turn && fetched.as_ref().is_ok_and(|next| next.encoding == Encoding::Ds) {
                break;
            }
            ends_turn |= fetched.as_ref().is_ok_and(stalls);
            let size = fetched.and_then(|instruction| {
                emitter.lower(&instruction).map_err(|_| Cause::Unimplemented)?;
                Ok(instruction.size)
            });
            let size = size.unwrap_or_else(|cause| {
                emitter.fault(cause);
                0
            });
            origins.resize(emitter.steps.len(), emitter.pc);
            emitter.pc = emitter.pc.wrapping_add(size.into());
            if emitter.ends_block || emitter.steps.len() >= MAX_BLOCK_STEPS {
                break;
            }
        }
        let Emitter { pc: end, steps, rows, .. } = emitter;
        Block {
            start,
            variant,
            end,
            steps: Chain::new(steps, rows),
            origins: origins.into(),
            ends_turn,
        }
    }
}

/// One thread's recent blocks, found without a lock.
pub struct RecentBlocks {
    generation: u64,
    slots: Box<[Option<Arc<Block>>; Self::SLOTS]>,
}

impl RecentBlocks {
    const SLOTS: usize = 2048;

    pub fn new() -> Self {
        RecentBlocks { generation: 0, slots: Box::new([const { None }; Self::SLOTS]) }
    }

    /// Forgets everything if `code` has been invalidated since the last call.
    pub fn refresh(&mut self, code: &Code) {
        let generation = code.generation.load(Ordering::Acquire);
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.slots.fill(None);
        }
    }

    #[inline]
    pub fn get(
        &mut self,
        code: &Code,
        memory: &mut GlobalMemory,
        pc: u64,
        variant: Variant,
    ) -> &Block {
        let slot = &mut self.slots[(pc / 4) as usize % Self::SLOTS];
        slot.take_if(|block| block.start != pc || block.variant != variant);
        slot.get_or_insert_with(|| code.block(memory, pc, variant))
    }
}
