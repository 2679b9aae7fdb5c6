//! Holds the decoder, the printer and the descriptor's parser to LLVM and to real code.

mod cases;
mod compare;
mod descriptor;
mod layouts;
mod llvm;
mod model;
mod sweep;
mod workloads;
