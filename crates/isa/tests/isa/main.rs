//! Holds the decoder, the printer and the descriptor's parser to LLVM and to real code.

mod cases;
mod descriptor;
mod llvm;
mod model;
mod sweep;
mod workloads;
