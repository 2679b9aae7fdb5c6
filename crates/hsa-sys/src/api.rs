//! The functions of the HSA API by name, for those who treat them all alike.

use crate::{Family, Position};

/// No function's arguments fill more machine words than this, and none is a floating-point number.
pub const MAX_ARGUMENT_WORDS: usize = 24;

/// A function that is called through a table.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// Its name and its slot.
    pub position: Position,
    /// Whether it came after ROCm 6.3.
    pub newer: bool,
}

/// Every known function, table by table.
pub fn functions() -> impl Iterator<Item = Function> {
    let tables = include_str!("functions.txt").split('[').skip(1);
    Family::CALLED.into_iter().zip(tables).flat_map(|(family, table)| {
        table.lines().skip(1).enumerate().map(move |(index, line)| {
            let (name, traits) = line.split_once(' ').unwrap_or((line, ""));
            Function { position: Position { name, family, index }, newer: traits == "newer" }
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_agrees_with_the_slots_that_no_header_confirms() {
        for (slot, _) in crate::slot::NEWER {
            assert!(functions().any(|known| known.newer && known.position == *slot), "{slot:?}");
        }
    }
}
