//! Declarations of AMD's HSA runtime (ROCr) as a tool sees it.
//!
//! Nothing here links against ROCm or opens it: the runtime hands its functions to a tool at run
//! time, as an [`ApiTable`]. `tests/headers.rs` compares every slot, layout and number with the
//! real headers, except the few that are marked as newer than those.

pub mod api;
pub mod info;
mod packet;
pub mod slot;
mod table;
mod types;

pub use packet::*;
pub use table::*;
pub use types::*;
