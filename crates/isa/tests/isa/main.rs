//! Holds the decoder, the printer and the descriptor's parser to LLVM and to real code.

mod cases;
mod descriptor;
mod llvm;
mod model;
mod rdna_scalar_and_memory;
mod rdna_vector;
mod sweep;
mod workloads;
