//! A way to compute a problem.

/// A kernel and its parameters.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Solution {
    /// Its name. Where a log gives none, its number.
    pub name: String,
    /// Its place in the run's list of solutions.
    pub index: Option<u64>,
    /// Its number in the library.
    pub library_index: Option<u64>,
    /// How it divides the work, where that is known.
    pub tiling: Option<Tiling>,
}

/// How a solution divides a product among work-groups.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tiling {
    /// Rows and columns of D that one work-group computes.
    pub macro_tile: [u32; 2],
    /// The work-group's size. Its third part splits each sum within the group.
    pub workgroup: Option<[u32; 3]>,
    /// Into how many work-groups each sum is split, as given: Tensile's GSU, which may be 0 or -1.
    pub global_split: i32,
}
