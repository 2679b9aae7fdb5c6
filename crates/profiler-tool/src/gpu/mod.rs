//! The hooks into the GPU runtimes.
