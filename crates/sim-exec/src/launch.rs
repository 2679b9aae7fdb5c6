//! From a dispatch packet and its kernel descriptor to the first state of each wave.

use std::sync::Arc;

use rocspec_isa::{Arch, KernelDescriptor, UserSgpr};

use crate::Cause;
use crate::memory::{GlobalMemory, SCRATCH_DESCRIPTOR};
use crate::observe::Observer;
use crate::scalar::Target;
use crate::wave::{LANES, Row, Status, Wave, slot};

const MAX_GROUP_ITEMS: u64 = 1024;
const MAX_LDS_BYTES: u32 = 64 * 1024;
/// MODE's `DX10_CLAMP` and `IEEE` bits, which compute kernels have set.
const COMPUTE_MODE: u32 = 0x300;

/// A kernel dispatch packet and its place in its queue.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// The AQL packet.
    pub packet: [u8; 64],
    /// The packet's GPU address. Kernels read it, so it must stay there until the dispatch ends.
    pub packet_address: u64,
    /// The GPU address of the queue's `amd_queue_t`.
    pub queue_address: u64,
    /// The packet's index in its queue.
    pub dispatch_id: u64,
}

/// The fields of `hsa_kernel_dispatch_packet_t` that shape a kernel's waves.
struct Packet {
    group_size: [u32; 3],
    /// In work-items, so the last group of each axis can be partial.
    grid_size: [u32; 3],
    scratch_bytes: u32,
    lds_bytes: u32,
    kernel_object: u64,
    kernarg_address: u64,
}

impl Packet {
    fn parse(bytes: &[u8; 64]) -> Self {
        let field = |at: usize, len: usize| {
            bytes[at..at + len].iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
        };
        Packet {
            group_size: [4, 6, 8].map(|at| field(at, 2) as u32),
            grid_size: [12, 16, 20].map(|at| field(at, 4) as u32),
            scratch_bytes: field(24, 4) as u32,
            lds_bytes: field(28, 4) as u32,
            kernel_object: field(32, 8),
            kernarg_address: field(40, 8),
        }
    }
}

/// The work-items of one wave.
struct WaveItems {
    /// Each lane's x, y and z within the group, ten bits each.
    ids: Row,
    exec: u64,
}

/// Everything that the work-groups of one dispatch start from.
pub struct Grid {
    arch: Arch,
    packet: Packet,
    descriptor: KernelDescriptor,
    /// Those of a wave.
    lanes: usize,
    groups: [u32; 3],
    pub group_count: u64,
    scalars: [u32; slot::COUNT],
    system_slots: [u8; 4],
    whole_group: Vec<WaveItems>,
    pub observers: Vec<Arc<dyn Observer>>,
}

impl Grid {
    pub fn new(arch: Arch, launch: &Launch, memory: &mut GlobalMemory) -> Result<Self, Cause> {
        let packet = Packet::parse(&launch.packet);
        let items: u64 = packet.group_size.into_iter().map(u64::from).product();
        if !(1..=MAX_GROUP_ITEMS).contains(&items) {
            return Err(Cause::InvalidDispatch("a work-group must have 1 to 1024 work-items"));
        }
        if packet.lds_bytes > MAX_LDS_BYTES {
            return Err(Cause::InvalidDispatch("a work-group can have 64 KiB of LDS at most"));
        }
        let groups = [0, 1, 2].map(|axis| packet.grid_size[axis].div_ceil(packet.group_size[axis]));
        let group_count = (groups.into_iter().try_fold(1u64, |all, n| all.checked_mul(n.into())))
            .ok_or(Cause::InvalidDispatch("the grid has 2^64 work-groups or more"))?;

        let mut bytes = [0; KernelDescriptor::SIZE];
        memory.read(packet.kernel_object, &mut bytes)?;
        let descriptor = KernelDescriptor::parse(&bytes);
        let scalars = user_scalars(launch, &packet, &descriptor, memory)?;
        let lanes = descriptor.wave_size(arch) as usize;
        let whole_group = waves_of(packet.group_size, lanes);
        Ok(Grid {
            arch,
            system_slots: system_slots(arch, &descriptor),
            packet,
            descriptor,
            lanes,
            groups,
            group_count,
            scalars,
            whole_group,
            observers: Vec::new(),
        })
    }

    pub fn lds_bytes(&self) -> u32 {
        self.packet.lds_bytes
    }

    pub fn waves_per_group(&self) -> usize {
        self.whole_group.len()
    }

    /// The x, y and z of a work-group, where x counts fastest.
    pub fn group_id(&self, index: u64) -> [u32; 3] {
        let [width, height, _] = self.groups.map(u64::from);
        [index % width, index / width % height, index / width / height].map(|id| id as u32)
    }

    /// The work-items of group `id` in x, y and z.
    pub fn group_size(&self, id: [u32; 3]) -> [u32; 3] {
        let Packet { group_size, grid_size, .. } = self.packet;
        [0, 1, 2].map(|n| group_size[n].min(grid_size[n] - id[n] * group_size[n]))
    }

    /// Turns `waves`, which may be left over from another work-group, into those of group `id`.
    pub fn start_waves(&self, id: [u32; 3], waves: &mut Vec<Wave>) {
        let size = self.group_size(id);
        let partial = (size != self.packet.group_size).then(|| waves_of(size, self.lanes));
        let items = partial.as_ref().unwrap_or(&self.whole_group);
        waves.resize_with(items.len(), Wave::new);
        let pc = self.packet.kernel_object.wrapping_add_signed(self.descriptor.start_offset());
        let mode = COMPUTE_MODE | u32::from(self.descriptor.float_mode());
        for (number, (wave, own)) in waves.iter_mut().zip(items).enumerate() {
            wave.scalars[..slot::COUNT].copy_from_slice(&self.scalars);
            self.set_system_scalars(wave, id, number as u32, items.len() as u32);
            wave.is_wave32 = self.lanes < LANES;
            Target::EXEC.write(wave, own.exec);
            wave.reset_rows(&own.ids);
            wave.scratch.reset(self.packet.scratch_bytes);
            (wave.pc, wave.mode, wave.status) = (pc, mode, Status::Ready);
        }
    }

    /// Tells a wave that it is `number` of the `count` in group `id`.
    fn set_system_scalars(&self, wave: &mut Wave, [x, y, z]: [u32; 3], number: u32, count: u32) {
        if self.arch == Arch::Gfx1201 {
            // These are in the trap handler's registers, where y has all the bits unless z is wanted.
            let wants_z = self.descriptor.workgroup_ids()[2];
            wave.set_scalar(slot::TTMP + 7, if wants_z { z << 16 | y & 0xffff } else { y });
            wave.set_scalar(slot::TTMP + 8, number << 25);
            wave.set_scalar(slot::TTMP + 9, x);
        }
        let place = if self.arch.is_rdna() { number << 20 } else { 0 };
        let info = u32::from(number == 0) << 31 | place | count;
        for (slot, value) in self.system_slots.into_iter().zip([x, y, z, info]) {
            wave.set_scalar(slot, value);
        }
    }
}

/// Where a work-group's x, y and z and a wave's place in it go: those that are wanted follow the user SGPRs.
fn system_slots(arch: Arch, descriptor: &KernelDescriptor) -> [u8; 4] {
    let [x, y, z] = descriptor.workgroup_ids().map(|wanted| wanted && arch != Arch::Gfx1201);
    let mut free = descriptor.user_sgpr_count() as u8..;
    [x, y, z, descriptor.workgroup_info()]
        .map(|wanted| wanted.then(|| free.next()).flatten().unwrap_or(slot::DISCARD))
}

/// The scalar registers that are the same in every wave.
fn user_scalars(
    launch: &Launch,
    packet: &Packet,
    descriptor: &KernelDescriptor,
    memory: &mut GlobalMemory,
) -> Result<[u32; slot::COUNT], Cause> {
    let mut scalars = [0; slot::COUNT];
    let mut next = 0;
    for register in descriptor.user_sgprs() {
        let pair = |value: u64| [value as u32, (value >> 32) as u32, 0, 0];
        let value = match register {
            UserSgpr::PrivateSegmentBuffer => SCRATCH_DESCRIPTOR,
            UserSgpr::DispatchPtr => pair(launch.packet_address),
            UserSgpr::QueuePtr => pair(launch.queue_address),
            UserSgpr::KernargSegmentPtr => pair(packet.kernarg_address),
            UserSgpr::DispatchId => pair(launch.dispatch_id),
            // Each wave owns its scratch memory, which therefore starts at 0. So does gfx90a's
            // offset of the wave within it, which follows the work-group's ids.
            UserSgpr::FlatScratchInit => pair(0),
            UserSgpr::PrivateSegmentSize => pair(packet.scratch_bytes.into()),
        };
        scalars[next..][..register.dwords()].copy_from_slice(&value[..register.dwords()]);
        next += register.dwords();
    }
    let end = next + usize::from(descriptor.preload_dwords);
    if end > descriptor.user_sgpr_count() {
        return Err(Cause::InvalidDispatch("the kernel asks for more user SGPRs than it declares"));
    }
    let skipped = 4 * u64::from(descriptor.preload_first_dword);
    memory.read_dwords(packet.kernarg_address.wrapping_add(skipped), &mut scalars[next..end])?;
    Ok(scalars)
}

fn waves_of([width, height, depth]: [u32; 3], lanes: usize) -> Vec<WaveItems> {
    let rows = (0..depth).flat_map(|z| (0..height).map(move |y| z << 20 | y << 10));
    let ids: Vec<u32> = rows.flat_map(|row| row..row + width).collect();
    let wave = |ids: &[u32]| {
        let mut row = Row::ZERO;
        row[..ids.len()].copy_from_slice(ids);
        WaveItems { ids: row, exec: u64::MAX >> (LANES - ids.len()) }
    };
    ids.chunks(lanes).map(wave).collect()
}
