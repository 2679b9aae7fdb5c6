//! Runs kernels, assembled by `llvm-mc`, on a mock device and checks them against values worked out
//! by hand or by the host.

mod arithmetic;
mod counts;
mod division;
mod faults;
mod formats;
mod gfx90a;
mod gpu;
mod lanes;
mod matrices;
mod memory;
mod opcodes;
mod rdna_memory;
mod rdna_vector;
mod scalar;
mod scalar_control;
mod scheduling;
mod whole_waves;
