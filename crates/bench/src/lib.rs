//! Times GPU work, and says how far each time can be trusted.

pub mod compare;
pub mod results;
