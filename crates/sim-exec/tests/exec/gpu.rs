//! The mock device, and kernels for it.
//!
//! A kernel starts with the address of its data in `s[0:1]`, its work-group's x, y and z in `s2` to
//! `s4`, and its work-item's ids in `v0`. On gfx90a the scratch descriptor comes first and moves those
//! four registers up, and the wave's scratch offset is in `s9`. On gfx1201 the work-group's ids
//! are in `ttmp9` and `ttmp7`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};

use object::{Object, ObjectSection};
use rocspec_isa::Arch;
use rocspec_sim_exec::{
    Buffer, Device, Dispatch, Executor, Fault, Launch, Observer, Progress, Simd,
};
use rocspec_toolchain::Toolchain;

const DESCRIPTOR: u64 = 0x10_0000;
pub const CODE: u64 = DESCRIPTOR + 64;
/// Close below a multiple of 2^32, so that addresses carry.
pub const DATA: u64 = 0x7_ffff_ff00;
pub const CLOCK: u64 = 0x1234_5678_9abc;

fn assemble(arch: Arch, wave_size: u32, source: &str) -> Vec<u32> {
    static TOOLCHAIN: LazyLock<Toolchain> =
        LazyLock::new(|| Toolchain::pinned().expect("a toolchain"));
    let mut assembler = Command::new(TOOLCHAIN.llvm_mc())
        .args(["-triple=amdgcn", &format!("-mcpu={arch}"), "-filetype=obj", "-o", "-"])
        .arg(format!("-mattr=+wavefrontsize{wave_size}"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("llvm-mc starts");
    let source = source.replace(';', "\n") + "\ns_endpgm\n";
    assembler.stdin.take().expect("a pipe").write_all(source.as_bytes()).expect("llvm-mc reads");
    let output = assembler.wait_with_output().expect("llvm-mc ends");
    assert!(output.status.success(), "llvm-mc refused the kernel");
    let file = object::File::parse(&*output.stdout).expect("an object file");
    let text = file.section_by_name(".text").and_then(|text| text.data().ok()).expect("code");
    text.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

#[derive(Clone)]
pub struct Kernel {
    pub arch: Arch,
    pub wave_size: u32,
    pub code: Vec<u32>,
    pub group: [u16; 3],
    pub grid: [u32; 3],
    pub lds: u32,
    pub scratch: u32,
}

impl Kernel {
    /// One full wave. A semicolon ends a line.
    pub fn new(source: &str) -> Self {
        Self::on(Arch::Gfx942, source)
    }

    pub fn on(arch: Arch, source: &str) -> Self {
        Self::with_waves_of(arch.wave_size(), arch, source)
    }

    pub fn with_waves_of(wave_size: u32, arch: Arch, source: &str) -> Self {
        Kernel {
            arch,
            wave_size,
            code: assemble(arch, wave_size, source),
            group: [wave_size as u16, 1, 1],
            grid: [wave_size, 1, 1],
            lds: 2048,
            scratch: 64,
        }
    }

    pub fn groups(self, count: u32, size: u16) -> Self {
        Kernel { group: [size, 1, 1], grid: [count * u32::from(size), 1, 1], ..self }
    }

    /// The data after a run, which must be the same with each of the host's sets of vector instructions.
    pub fn try_run(&self, data: &[u32]) -> Result<Vec<u32>, Box<Fault>> {
        let run = |simd| {
            let gpu = Gpu::new(self, data, simd, 2);
            finish(&mut gpu.dispatch(self)?).map(|()| gpu.data())
        };
        let plain = run(Simd::BASELINE);
        for simd in Simd::available().skip(1) {
            assert_eq!(run(simd), plain, "with {simd:?}");
        }
        plain
    }

    pub fn run(&self, data: &[u32]) -> Vec<u32> {
        self.try_run(data).unwrap_or_else(|fault| panic!("{fault}"))
    }
}

/// Runs `source` in one wave, with 4 times the lane's number in `v1`, and gives each lane's `v2`.
pub fn per_lane(source: &str) -> Vec<u32> {
    let source = format!(
        "v_lshlrev_b32 v1, 2, v0; {source}; s_mov_b64 exec, -1; global_store_dword v1, v2, s[0:1]"
    );
    Kernel::new(&source).run(&[0; 1024])[..64].to_vec()
}

pub fn lanes(value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..64).map(value).collect()
}

pub fn finish(dispatch: &mut Dispatch) -> Result<(), Box<Fault>> {
    // A bound, so that a kernel which hangs fails its test.
    for _ in 0..20_000 {
        match dispatch.run_slice() {
            Progress::Running => {}
            Progress::Finished => return Ok(()),
            Progress::Fault(fault) => return Err(fault),
        }
    }
    panic!("the kernel does not end");
}

pub struct Memory {
    pub code: Vec<AtomicU32>,
    pub data: Vec<AtomicU32>,
    pub interrupts: Mutex<Vec<u32>>,
}

impl Memory {
    /// The data is mapped in two adjacent parts, the first this long.
    pub const SEAM: u64 = 1024;
}

// SAFETY: the vectors live as long as the device and never move, their cells may be written through
// a shared reference, and the allocator aligns them to 16 bytes.
unsafe impl Device for Memory {
    fn translate(&self, address: u64) -> Option<Buffer> {
        let (head, tail) = self.data.split_at(self.data.len().min(Self::SEAM as usize / 4));
        [(DESCRIPTOR, &self.code[..]), (DATA, head), (DATA + Self::SEAM, tail)]
            .map(|(base, cells)| Buffer {
                base,
                len: size_of_val(cells) as u64,
                host: cells.as_ptr().cast_mut().cast(),
            })
            .into_iter()
            .find(|buffer| (buffer.base..buffer.base + buffer.len).contains(&address))
    }

    fn interrupt(&self, event_id: u32) {
        self.interrupts.lock().expect("no test panics here").push(event_id);
    }

    fn clock(&self) -> u64 {
        CLOCK
    }
}

pub struct Gpu {
    pub memory: Arc<Memory>,
    pub executor: Executor,
}

impl Gpu {
    pub fn new(kernel: &Kernel, data: &[u32], simd: Simd, threads: usize) -> Self {
        let mut descriptor = [0; 16];
        descriptor[4] = (CODE - DESCRIPTOR) as u32;
        descriptor[12] = 0xf0 << 12; // Denormals are kept.
        descriptor[13] = 2 << 1 | 7 << 7; // Two user SGPRs, and three work-group ids.
        descriptor[14] = 1 << 3; // The user SGPRs are the address of the arguments.
        descriptor[14] |= u32::from(kernel.wave_size == 32) << 10;
        if kernel.arch == Arch::Gfx90a {
            descriptor[13] += 4 << 1 | 1;
            descriptor[14] |= 1;
        }
        let cells = |words: &[u32]| words.iter().map(|&word| AtomicU32::new(word)).collect();
        let code = cells(&[&descriptor[..], &kernel.code].concat());
        let memory = Arc::new(Memory { code, data: cells(data), interrupts: Mutex::default() });
        let threads = NonZeroUsize::new(threads).expect("a thread");
        Gpu { executor: Executor::with_simd(kernel.arch, memory.clone(), threads, simd), memory }
    }

    pub fn dispatch(&self, kernel: &Kernel) -> Result<Dispatch, Box<Fault>> {
        self.dispatch_observed(kernel, Vec::new())
    }

    pub fn dispatch_observed(
        &self,
        kernel: &Kernel,
        observers: Vec<Arc<dyn Observer>>,
    ) -> Result<Dispatch, Box<Fault>> {
        let mut packet = vec![2, 0, 3, 0];
        packet.extend(kernel.group.into_iter().chain([0]).flat_map(u16::to_le_bytes));
        packet.extend(
            kernel.grid.into_iter().chain([kernel.scratch, kernel.lds]).flat_map(u32::to_le_bytes),
        );
        packet.extend([DESCRIPTOR, DATA, 0, 0].into_iter().flat_map(u64::to_le_bytes));
        let packet = packet.try_into().expect("64 bytes");
        let launch = Launch { packet, packet_address: 0, queue_address: 0, dispatch_id: 0 };
        self.executor.dispatch_observed(&launch, observers)
    }

    pub fn data(&self) -> Vec<u32> {
        self.memory.data.iter().map(|cell| cell.load(SeqCst)).collect()
    }
}
