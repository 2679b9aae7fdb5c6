//! The kernel descriptor: the 64 bytes that tell the hardware how to start a kernel's waves.

use crate::Arch;

/// A kernel descriptor, which a dispatch packet's `kernel_object` points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelDescriptor {
    /// Bytes of LDS that the kernel declares; a dispatch may ask for more.
    pub group_segment_size: u32,
    /// Bytes of scratch for each work-item, without any dynamic stack.
    pub private_segment_size: u32,
    /// Bytes of arguments.
    pub kernarg_size: u32,
    /// Bytes from the descriptor to the kernel's code. See also [`Self::start_offset`].
    pub entry_offset: i64,
    /// `COMPUTE_PGM_RSRC1`: register counts and float modes.
    pub rsrc1: u32,
    /// `COMPUTE_PGM_RSRC2`: the registers that the hardware fills.
    pub rsrc2: u32,
    /// `COMPUTE_PGM_RSRC3`: where accumulation registers begin.
    pub rsrc3: u32,
    /// The code properties: which [`UserSgpr`]s are wanted, and the kind of stack.
    pub properties: u16,
    /// How many dwords of arguments are loaded into the SGPRs after the [`UserSgpr`]s.
    pub preload_dwords: u8,
    /// The first of those, counted in dwords from the start of the arguments.
    pub preload_first_dword: u16,
}

/// The registers that the hardware allocates to a kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    /// Vector registers for each lane.
    pub vgprs: u32,
    /// Accumulation registers for each lane.
    pub accum_vgprs: u32,
    /// Scalar registers for each wave.
    pub sgprs: u32,
}

/// A value that a kernel can ask for in its first scalar registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UserSgpr {
    /// The buffer descriptor of scratch memory.
    PrivateSegmentBuffer,
    /// The address of the dispatch packet.
    DispatchPtr,
    /// The address of the queue.
    QueuePtr,
    /// The address of the arguments.
    KernargSegmentPtr,
    /// The packet's index in its queue.
    DispatchId,
    /// The base of scratch memory for flat accesses.
    FlatScratchInit,
    /// Bytes of scratch for each work-item.
    PrivateSegmentSize,
}

impl UserSgpr {
    /// In the order of their property bits, which is also their order in the registers.
    const ALL: [UserSgpr; 7] = [
        UserSgpr::PrivateSegmentBuffer,
        UserSgpr::DispatchPtr,
        UserSgpr::QueuePtr,
        UserSgpr::KernargSegmentPtr,
        UserSgpr::DispatchId,
        UserSgpr::FlatScratchInit,
        UserSgpr::PrivateSegmentSize,
    ];

    /// How many registers the value takes.
    pub const fn dwords(self) -> usize {
        match self {
            UserSgpr::PrivateSegmentBuffer => 4,
            UserSgpr::PrivateSegmentSize => 1,
            _ => 2,
        }
    }
}

impl KernelDescriptor {
    /// The size of a descriptor in bytes.
    pub const SIZE: usize = 64;

    /// Reads a descriptor. Every pattern of bits is one.
    pub fn parse(bytes: &[u8; Self::SIZE]) -> Self {
        let word = |at: usize| {
            u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
        };
        KernelDescriptor {
            group_segment_size: word(0),
            private_segment_size: word(4),
            kernarg_size: word(8),
            entry_offset: i64::from(word(20)) << 32 | i64::from(word(16)),
            rsrc3: word(44),
            rsrc1: word(48),
            rsrc2: word(52),
            properties: word(56) as u16,
            preload_dwords: (word(56) >> 16 & 0x7f) as u8,
            preload_first_dword: (word(56) >> 23) as u16,
        }
    }

    /// Bytes from the descriptor to the first instruction that runs. A kernel with preloaded
    /// arguments begins with 256 bytes meant for firmware that cannot preload.
    pub fn start_offset(&self) -> i64 {
        self.entry_offset.wrapping_add(if self.preload_dwords == 0 { 0 } else { 256 })
    }

    /// The values that fill the scalar registers from `s0` on, in order.
    pub fn user_sgprs(&self) -> impl Iterator<Item = UserSgpr> + use<> {
        let properties = self.properties;
        UserSgpr::ALL.into_iter().filter(move |&value| properties >> value as u16 & 1 != 0)
    }

    /// The number of the first scalar register after the user's, where work-group ids begin.
    pub fn user_sgpr_count(&self) -> usize {
        (self.rsrc2 >> 1 & 0x1f) as usize
    }

    /// Which of the work-group ids x, y and z get a register.
    pub fn workgroup_ids(&self) -> [bool; 3] {
        [7, 8, 9].map(|bit| self.rsrc2 >> bit & 1 != 0)
    }

    /// Whether a register with the work-group's wave count follows the ids.
    pub fn workgroup_info(&self) -> bool {
        self.rsrc2 >> 10 & 1 != 0
    }

    /// Whether the kernel uses scratch. On gfx90a the wave's offset then takes the last register.
    pub fn uses_scratch(&self) -> bool {
        self.rsrc2 & 1 != 0
    }

    /// Whether the stack's size is unknown to the compiler, as with recursion.
    pub fn uses_dynamic_stack(&self) -> bool {
        self.properties >> 11 & 1 != 0
    }

    /// How many lanes each of the kernel's waves has.
    pub fn wave_size(&self, arch: Arch) -> u32 {
        if arch.is_rdna() && self.properties >> 10 & 1 != 0 { 32 } else { 64 }
    }

    /// How many work-item ids the kernel reads: 1 for x alone, up to 3.
    pub fn workitem_id_count(&self) -> usize {
        (self.rsrc2 >> 11 & 3).min(2) as usize + 1
    }

    /// The initial low byte of the MODE register: rounding (bits 0-3) and denormals (bits 4-7).
    pub fn float_mode(&self) -> u8 {
        (self.rsrc1 >> 12) as u8
    }

    /// All three counts on `target`, which is any card's architecture and need not be an [`Arch`].
    pub fn registers(&self, target: &str) -> Registers {
        let like = if target.starts_with("gfx1") { Arch::Gfx1100 } else { Arch::Gfx942 };
        let has_one_file = ["gfx90a", "gfx94", "gfx95"].iter().any(|name| target.starts_with(name));
        let (vgprs, accum_vgprs) = if like.is_rdna() || has_one_file {
            (self.vgpr_count(like), self.agpr_count(like))
        } else {
            (4 * self.vgpr_blocks(), 0)
        };
        Registers { vgprs, accum_vgprs, sgprs: self.sgpr_count(like) }
    }

    fn vgpr_blocks(&self) -> u32 {
        (self.rsrc1 & 0x3f) + 1
    }

    /// The vector registers allocated to each lane, without accumulation registers.
    pub fn vgpr_count(&self, arch: Arch) -> u32 {
        match arch {
            Arch::Gfx90a | Arch::Gfx942 => ((self.rsrc3 & 0x3f) + 1) * 4,
            Arch::Gfx1100 | Arch::Gfx1201 => self.vgpr_blocks() * 256 / self.wave_size(arch),
        }
    }

    /// The accumulation registers allocated to each lane: the rest of its share of the file.
    pub fn agpr_count(&self, arch: Arch) -> u32 {
        let both = if arch.is_rdna() { 0 } else { self.vgpr_blocks() * 8 };
        both.saturating_sub(self.vgpr_count(arch))
    }

    /// The scalar registers allocated to each wave: gfx9 hands them out 16 at a time, and RDNA
    /// gives every wave the same.
    pub fn sgpr_count(&self, arch: Arch) -> u32 {
        match arch {
            Arch::Gfx90a | Arch::Gfx942 => (((self.rsrc1 >> 6 & 0xf) + 1) * 8).next_multiple_of(16),
            Arch::Gfx1100 | Arch::Gfx1201 => 128,
        }
    }
}
