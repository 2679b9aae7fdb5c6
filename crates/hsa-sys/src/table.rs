//! The versioned function tables through which every call into the runtime passes.

use std::marker::PhantomData;

/// The start of every table.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct TableVersion {
    /// Changes when slots move.
    pub major: u32,
    /// The table's size, this header included. Slots are only ever appended.
    pub bytes: u32,
    /// Rises when slots are appended.
    pub step: u32,
    /// Padding.
    pub reserved: u32,
}

/// The start of the root table, which a tool's `OnLoad` is given.
#[repr(C)]
pub struct ApiTable {
    /// The root's own version.
    pub version: TableVersion,
    /// The table of [`Family::Core`].
    pub core: *mut TableVersion,
    /// The table of [`Family::Amd`].
    pub amd: *mut TableVersion,
    /// The table of [`Family::Finalizer`], or null.
    pub finalizer: *mut TableVersion,
    /// The table of [`Family::Image`], or null.
    pub image: *mut TableVersion,
    /// The table of [`Family::Tools`].
    pub tools: *mut TableVersion,
}

impl ApiTable {
    /// The major version of the root from ROCm 6.1 on.
    pub const MAJOR: u32 = 3;
}

/// A table of functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// The functions of the HSA standard.
    Core,
    /// AMD's extensions.
    Amd,
    /// The image extension.
    Image,
    /// The finalizer extension.
    Finalizer,
    /// Empty slots, in which a tool puts the functions that the runtime is to tell of events.
    Tools,
}

impl Family {
    /// The tables through which a workload calls the runtime.
    pub const CALLED: [Self; 4] = [Self::Core, Self::Amd, Self::Image, Self::Finalizer];
    /// The major version of those tables that this crate describes.
    pub const MAJOR: u32 = 2;
    /// The same for [`Self::Tools`].
    pub const TOOLS_MAJOR: u32 = 1;
}

/// Where a function lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The function's name in C.
    pub name: &'static str,
    /// Its table.
    pub family: Family,
    /// How many functions come before it.
    pub index: usize,
}

impl Position {
    /// Bytes from the start of the table.
    pub const fn offset(&self) -> usize {
        size_of::<TableVersion>() + self.index * size_of::<usize>()
    }
}

/// The place of a function whose pointer has the type `F`.
#[derive(Clone, Copy, Debug)]
pub struct Slot<F> {
    position: Position,
    function: PhantomData<F>,
}

impl<F> Slot<F> {
    pub(crate) const fn new(name: &'static str, family: Family, index: usize) -> Self {
        Self { position: Position { name, family, index }, function: PhantomData }
    }

    /// Where the function lies.
    pub const fn position(&self) -> Position {
        self.position
    }
}
