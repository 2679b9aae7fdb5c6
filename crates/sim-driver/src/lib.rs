//! The software GPU's driver: a preloaded library that stands in for AMD's kernel driver (KFD), so
//! that the unmodified ROCm runtime finds a GPU where there is none.
//!
//! | module | job |
//! |---|---|
//! | `preload` | everything that touches the host program: exported symbols, exit and fork |
//! | `kfd`, `topology` | the driver's interface: its requests and its files |
//! | `queue` | AQL and SDMA packets, and the thread that serves them |
//! | `memory`, `events` | allocations and page tables; what host threads sleep on |
//! | `checking` | the checking mode: true bounds, loaded code, and the record of what was found |
//!
//! Only `preload` and `checking` have global state or end the process.
//! Nothing runs until the program opens `/dev/kfd`.

mod checking;
mod clock;
mod events;
mod fair_mutex;
mod kfd;
mod memory;
mod preload;
mod queue;
mod symbols;
mod target;
mod topology;
