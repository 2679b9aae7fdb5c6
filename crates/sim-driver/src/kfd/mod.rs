//! The driver's answers to the requests of `/dev/kfd`.

mod abi;
mod refusal;
#[cfg(test)]
mod tests;

use std::ffi::c_void;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rocspec_isa::Arch;
use rocspec_sim_exec::{LDS_APERTURE, SCRATCH_APERTURE};

pub use self::abi::{Code, Request};
pub use self::refusal::Refusal;

use self::abi::Plain;
use crate::clock;
use crate::events::{Awaited, Events};
use crate::memory::{self, Backing, Extent, Memory, Source};
use crate::queue::{Engine, Format, HaltHandler, QueueError, Ring};
use crate::topology::Topology;

/// 1.14 has the ages of events. 1.15 would promise the virtual memory API.
const VERSION: abi::Version = abi::Version { major: 1, minor: 14 };
const APERTURE_BYTES: u64 = 1 << 32;
const DOORBELL_PAGE_BYTES: u64 = 8192;
/// A queue's id holds the index of its GPU above its number there.
const QUEUE_NUMBER_BITS: u32 = 16;

struct Gpu {
    engine: Arc<Engine>,
    /// The runtime writes here after each submission. The engine watches the write pointers instead.
    doorbells: Extent,
}

/// The driver's state for one process.
pub struct Driver {
    topology: Topology,
    gpus: Vec<Gpu>,
    memory: Memory,
    events: Arc<Events>,
}

impl Driver {
    /// Kernels that run for long are named in the folder `notices`.
    pub fn new(
        topology: Topology,
        on_halt: HaltHandler,
        notices: Option<PathBuf>,
    ) -> io::Result<Self> {
        let arch = topology.chip.name.parse::<Arch>().map_err(io::Error::other)?;
        let memory = Memory::new(topology.gpus as usize, topology.chip.vram_bytes)?;
        let events = Arc::new(Events::default());
        let gpu = |index| {
            let engine = Engine::new(
                arch,
                topology.host_simd,
                Arc::clone(memory.space(index)),
                Arc::clone(&events),
                Arc::clone(&on_halt),
                notices.clone(),
            );
            Ok(Gpu { engine, doorbells: memory.backing().take(DOORBELL_PAGE_BYTES)? })
        };
        let gpus = (0..topology.gpus as usize).map(gpu).collect::<io::Result<_>>()?;
        Ok(Self { topology, gpus, memory, events })
    }

    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// The file that stands for `/dev/kfd` and for each render node.
    pub fn device_file(&self) -> &Backing {
        self.memory.backing()
    }

    /// Makes every GPU look at its queues now.
    pub fn wake(&self) {
        self.gpus.iter().for_each(|gpu| gpu.engine.wake());
    }

    /// Says what keeps a GPU from being idle, if anything does.
    pub fn unfinished(&self) -> Option<String> {
        self.gpus.iter().find_map(|gpu| gpu.engine.unfinished())
    }

    /// Answers one request.
    ///
    /// # Safety
    /// As for `ioctl`: `argument` is null or has the size that `code` states, and the pointers in it
    /// are null or lead to what the request says they do.
    pub unsafe fn ioctl(&self, code: Code, argument: *mut c_void) -> Result<(), Refusal> {
        let argument = Argument { address: argument as u64, bytes: code.argument_bytes };
        match Request::numbered(code.number).ok_or(Refusal::Unsupported)? {
            Request::GetVersion => *argument.get()? = VERSION,
            Request::GetClockCounters => self.read_clocks(argument.get()?),
            // SAFETY: the caller vouches for the list.
            Request::GetProcessApertures => unsafe { self.describe_apertures(argument.get()?)? },
            Request::SetXnackMode => match argument.get::<i32>()? {
                1.. => return Err(Refusal::NotOffered),
                mode => *mode = 0,
            },

            // SAFETY: the caller vouches for the program's memory.
            Request::AllocMemory => unsafe { self.allocate(argument.get()?)? },
            Request::FreeMemory => self.memory.free(*argument.get()?)?,
            // SAFETY: the caller vouches for the list.
            Request::MapMemory => unsafe { self.for_each_gpu(argument.get()?, Memory::map)? },
            // SAFETY: the caller vouches for the list.
            Request::UnmapMemory => unsafe { self.for_each_gpu(argument.get()?, Memory::unmap)? },
            Request::AvailableMemory => {
                let request: &mut abi::AvailableMemory = argument.get()?;
                request.bytes = self.memory.free_vram(self.gpu(request.gpu_id)?);
            }

            Request::CreateQueue => self.create_queue(argument.get()?)?,
            Request::DestroyQueue => self.on_queue(*argument.get()?, Engine::destroy_queue)?,
            // Priorities, and which compute units a queue may use, change no result.
            Request::UpdateQueue => {
                self.on_queue(argument.get::<abi::UpdateQueue>()?.queue_id, Engine::check_queue)?
            }
            Request::SetCuMask | Request::AllocQueueGws => {
                self.on_queue(*argument.get()?, Engine::check_queue)?
            }

            Request::CreateEvent => self.create_event(argument.get()?)?,
            Request::DestroyEvent => self.events.destroy(*argument.get()?)?,
            Request::SetEvent => self.events.raise(*argument.get()?)?,
            Request::ResetEvent => self.events.reset(*argument.get()?)?,
            // SAFETY: the caller vouches for the list.
            Request::WaitEvents => unsafe { self.wait(argument.get()?)? },

            // These set up caches, tiling, scratch memory and traps, for none of which the
            // interpreter needs the runtime's help.
            Request::AcquireVm
            | Request::SetMemoryPolicy
            | Request::GetTileConfig
            | Request::SetScratchBackingVa
            | Request::SetTrapHandler => {}
            Request::SharedVirtualMemory | Request::RuntimeEnable | Request::PcSample => {
                return Err(Refusal::NotOffered);
            }
            Request::GetQueueWaveState
            | Request::DebugTrap
            | Request::SmiEvents
            | Request::GetDmabufInfo
            | Request::ImportDmabuf
            | Request::ExportDmabuf
            | Request::IpcImportHandle
            | Request::IpcExportHandle => return Err(Refusal::Unsupported),
        }
        Ok(())
    }

    fn gpu(&self, id: u32) -> Result<usize, Refusal> {
        self.topology.gpu_index(id).ok_or(Refusal::UnknownGpu(id))
    }

    fn read_clocks(&self, request: &mut abi::ClockCounters) {
        let now = clock::system_ticks();
        // The runtime asks the host's node too, whose id is 0, and which has no GPU counter.
        request.gpu = self.gpu(request.gpu_id).map_or(0, |_| clock::gpu_ticks_at(now));
        (request.cpu, request.system, request.system_hz) = (now, now, clock::SYSTEM_HZ);
    }

    /// A count of 0 asks only for the count.
    unsafe fn describe_apertures(
        &self,
        request: &mut abi::ProcessApertures,
    ) -> Result<(), Refusal> {
        // SAFETY: the caller vouches for the list.
        let entries = unsafe { list::<abi::Apertures>(request.entries, request.count)? };
        for (entry, index) in entries.iter_mut().zip(0..self.topology.gpus) {
            *entry = abi::Apertures {
                lds_base: LDS_APERTURE,
                lds_limit: LDS_APERTURE + APERTURE_BYTES - 1,
                scratch_base: SCRATCH_APERTURE,
                scratch_limit: SCRATCH_APERTURE + APERTURE_BYTES - 1,
                gpuvm_base: memory::ADDRESSES.start,
                gpuvm_limit: memory::ADDRESSES.end - 1,
                gpu_id: Topology::gpu_id(index),
            };
        }
        request.count = if entries.is_empty() {
            self.topology.gpus
        } else {
            request.count.min(self.topology.gpus)
        };
        Ok(())
    }

    unsafe fn allocate(&self, request: &mut abi::AllocMemory) -> Result<(), Refusal> {
        let gpu = self.gpu(request.gpu_id)?;
        let source = match request.flags & abi::MEMORY_KIND {
            abi::MEMORY_VRAM => Source::Vram(gpu),
            abi::MEMORY_GTT | abi::MEMORY_MMIO | abi::MEMORY_DOORBELL => Source::System,
            abi::MEMORY_USERPTR => Source::User(request.mmap_offset),
            code => return Err(Refusal::UnsupportedKind { what: "memory of kind", code }),
        };
        // SAFETY: the runtime frees an allocation of the program's memory before that memory goes.
        let allocated = unsafe { self.memory.allocate(request.address, request.len, source)? };
        request.handle = allocated.handle;
        request.mmap_offset = allocated.file_offset.unwrap_or(request.mmap_offset);
        Ok(())
    }

    unsafe fn for_each_gpu(
        &self,
        request: &mut abi::MapMemory,
        change: fn(&Memory, u64, usize) -> Result<(), memory::MemoryError>,
    ) -> Result<(), Refusal> {
        // SAFETY: the caller vouches for the list.
        let ids = unsafe { list::<u32>(request.gpu_ids, request.count)? };
        for &id in ids.iter().skip(request.done as usize) {
            change(&self.memory, request.handle, self.gpu(id)?)?;
            request.done += 1;
        }
        Ok(())
    }

    fn create_queue(&self, request: &mut abi::CreateQueue) -> Result<(), Refusal> {
        let format = match request.queue_type {
            abi::QUEUE_AQL => Format::Aql,
            abi::QUEUE_SDMA | abi::QUEUE_SDMA_XGMI | abi::QUEUE_SDMA_BY_ENGINE => Format::Sdma,
            code => return Err(Refusal::UnsupportedKind { what: "a queue of type", code }),
        };
        let ring = Ring {
            base: request.ring_base,
            bytes: request.ring_bytes.into(),
            read_pointer: request.read_pointer,
            write_pointer: request.write_pointer,
        };
        let index = self.gpu(request.gpu_id)?;
        let Gpu { engine, doorbells } = &self.gpus[index];
        let number = engine.create_queue(format, ring)?;
        request.queue_id = (index as u32) << QUEUE_NUMBER_BITS | number;
        request.doorbell_offset = doorbells.offset() + 8 * u64::from(number);
        Ok(())
    }

    fn on_queue(
        &self,
        id: u32,
        act: fn(&Engine, u32) -> Result<(), QueueError>,
    ) -> Result<(), QueueError> {
        let gpu =
            self.gpus.get((id >> QUEUE_NUMBER_BITS) as usize).ok_or(QueueError::Unknown(id))?;
        act(&gpu.engine, id % (1 << QUEUE_NUMBER_BITS))
    }

    fn create_event(&self, request: &mut abi::CreateEvent) -> Result<(), Refusal> {
        let id = self.events.create(request.auto_reset != 0)?;
        (request.event_id, request.slot_index, request.trigger_data) = (id, id, id);
        // The runtime has mapped the mailbox page itself, and only asks whether the event has a slot.
        request.page_offset = (request.event_type == abi::EVENT_SIGNAL).into();
        Ok(())
    }

    unsafe fn wait(&self, request: &mut abi::WaitEvents) -> Result<(), Refusal> {
        // SAFETY: the caller vouches for the list.
        let entries = unsafe { list::<abi::WaitEntry>(request.entries, request.count)? };
        let mut awaited: Vec<_> = entries
            .iter()
            .map(|entry| Awaited { id: entry.event_id, age: entry.last_age })
            .collect();
        let timeout = match request.timeout_ms {
            u32::MAX => Duration::MAX,
            ms => Duration::from_millis(ms.into()),
        };
        self.wake();
        let raised = self.events.wait(&mut awaited, request.wait_for_all != 0, timeout)?;
        entries.iter_mut().zip(awaited).for_each(|(entry, awaited)| entry.last_age = awaited.age);
        request.result = if raised { abi::WAIT_COMPLETE } else { abi::WAIT_TIMEOUT };
        Ok(())
    }
}

/// The argument of a request. Only [`Driver::ioctl`] makes one, on its caller's word.
struct Argument {
    address: u64,
    bytes: usize,
}

impl Argument {
    fn get<'a, T: Plain>(self) -> Result<&'a mut T, Refusal> {
        if self.bytes < size_of::<T>() {
            return Err(Refusal::ShortArgument { found: self.bytes, needed: size_of::<T>() });
        }
        // SAFETY: the argument has room for a `T`, and is ours for the length of the request.
        unsafe { list(self.address, 1).map(|list| &mut list[0]) }
    }
}

/// # Safety
/// Unless it is null, `address` holds `count` values that nothing else uses meanwhile.
unsafe fn list<'a, T: Plain>(address: u64, count: u32) -> Result<&'a mut [T], Refusal> {
    let first = address as *mut T;
    if count == 0 {
        Ok(&mut [])
    } else if first.is_null() || !first.is_aligned() {
        Err(Refusal::BadPointer(address))
    } else {
        // SAFETY: by the contract above, and any bytes are a valid `T`.
        Ok(unsafe { std::slice::from_raw_parts_mut(first, count as usize) })
    }
}
