//! Holds a stream while the host queues a section, so that no delay of the host's is timed.

use std::sync::atomic::Ordering::SeqCst;

use rocspec_gpu::{Device, Flags, Grid, Kernel, Stream};

use crate::Result;

/// It gives up after 0.1 s of a clock that does not depend on the cores': 1 GHz on NVIDIA's cards,
/// and 100 MHz on most of AMD's.
const SOURCE: &str = r#"
#ifdef __CUDA_ARCH__
#define PATIENCE 100000000ll
__device__ long long now() {
  long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}
#else
#define PATIENCE 10000000ll
__device__ long long now() { return wall_clock64(); }
#endif

extern "C" __global__ void rocspec_gate(volatile unsigned* flags) {
  long long start = now();
  while (!flags[0]) {
    if (now() - start > PATIENCE) {
      flags[1] = 1;
      return;
    }
  }
}
"#;
const OPEN: usize = 0;
const GAVE_UP: usize = 1;

pub(super) struct Gate {
    kernel: Kernel,
    flags: Flags,
}

impl Gate {
    pub fn new(device: &Device) -> Result<Self> {
        let kernel = device.compile(SOURCE)?.kernel("rocspec_gate")?;
        Ok(Self { kernel, flags: device.flags(2)? })
    }

    /// Holds what is queued on `stream` from now on.
    pub fn close(&self, stream: &Stream) -> Result {
        self.flags.iter().for_each(|flag| flag.store(0, SeqCst));
        // SAFETY: the kernel takes one pointer, and uses two words there.
        Ok(unsafe { self.kernel.launch(stream, Grid::linear(1, 1), &[&self.flags]) }?)
    }

    pub fn open(&self) {
        self.flags[OPEN].store(1, SeqCst);
    }

    /// Whether it opened by itself. That is known once the work behind it is done.
    pub fn gave_up(&self) -> bool {
        self.flags[GAVE_UP].load(SeqCst) != 0
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.open();
    }
}
