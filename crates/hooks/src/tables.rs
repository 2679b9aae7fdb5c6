//! Checked access to the HSA runtime's function tables: no slot is touched past a table's stated
//! size, and no table of an unknown version is touched at all.

use hsa_sys::{ApiTable, Family, Position, Slot, TableVersion};

/// Why a runtime cannot be hooked.
#[allow(missing_docs, reason = "the messages document the variants")]
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    #[error("its {table} has version {found}, and only {known} is known")]
    Version { table: &'static str, found: u32, known: u32 },
    #[error("it has no {0}")]
    Missing(&'static str),
}

/// The live tables of a runtime whose versions are known.
pub struct Tables {
    /// Any table but the first two may be null.
    root: ApiTable,
    /// What is wrong with a table of an extension that is left alone.
    pub refused: Option<Unsupported>,
}

impl Tables {
    /// Checks the versions and sizes of the tables.
    ///
    /// # Safety
    /// `root` and the tables that it names are null or as large as they say, and nothing else
    /// uses them while the result lives.
    pub unsafe fn open(root: *mut ApiTable) -> Result<Self, Unsupported> {
        // SAFETY: the caller's promise; the root is read past its header only once that is checked.
        unsafe {
            check("root table", root.cast(), ApiTable::MAJOR, size_of::<ApiTable>())?;
            let mut root = root.read();
            check("core table", root.core, Family::MAJOR, size_of::<TableVersion>())?;
            check("AMD table", root.amd, Family::MAJOR, size_of::<TableVersion>())?;
            let mut refused = None;
            for (name, table) in
                [("image table", &mut root.image), ("finalizer table", &mut root.finalizer)]
            {
                // A runtime without the extension has no table, or one that is all zero.
                if table.as_ref().is_some_and(|header| header.bytes > 0)
                    && let Err(reason) = check(name, *table, Family::MAJOR, 0)
                {
                    (refused, *table) = (Some(reason), std::ptr::null_mut());
                }
            }
            if check("table of events", root.tools, Family::TOOLS_MAJOR, 0).is_err() {
                root.tools = std::ptr::null_mut();
            }
            Ok(Self { root, refused })
        }
    }

    /// The function in a slot.
    pub fn get<F: Copy>(&self, slot: Slot<F>) -> Result<F, Unsupported> {
        let position = slot.position();
        let address = self.address(position).ok_or(Unsupported::Missing(position.name))?;
        // SAFETY: the slot lies within its table and is not null, and `F` is its type.
        Ok(unsafe { address.cast::<F>().read() })
    }

    /// Puts `hook` in a slot, unless the runtime has no such function.
    pub fn replace<F: Copy>(&mut self, slot: Slot<F>, hook: F) {
        if let Some(address) = self.address(slot.position()) {
            // SAFETY: the slot lies within its table, and `F` is its type.
            unsafe { address.cast::<F>().write(hook) }
        }
    }

    /// Puts `hook` in a slot, and gives the function to which it is to pass its calls on.
    pub fn wrap<F: Copy>(&mut self, slot: Slot<F>, hook: F) -> Result<F, Unsupported> {
        let wrapped = self.get(slot)?;
        self.replace(slot, hook);
        Ok(wrapped)
    }

    /// Makes every call through one table a call to `instead`.
    pub fn divert(&mut self, family: Family, instead: extern "C" fn() -> !) {
        let first = self.table(family).wrapping_add(1).cast::<extern "C" fn() -> !>();
        for index in 0..self.slots(family) {
            // SAFETY: the slot lies within its table. A function that reads no argument and never
            // returns can stand for any other.
            unsafe { first.add(index).write(instead) }
        }
    }

    /// Puts `listener` in a slot of [`Family::Tools`], and says whether there is such a slot.
    pub fn listen<F: Copy>(&mut self, slot: Slot<F>, listener: F) -> bool {
        // SAFETY: the slot lies within its table, and `F` is its type.
        let write = |place: *mut usize| unsafe { place.cast::<F>().write(listener) };
        self.place(slot.position()).map(write).is_some()
    }

    /// The slot, if it holds a function.
    pub fn address(&self, position: Position) -> Option<*mut usize> {
        // SAFETY: the slot lies within its table.
        self.place(position).filter(|&place| unsafe { *place } != 0)
    }

    /// How many slots a table has.
    pub fn slots(&self, family: Family) -> usize {
        // SAFETY: the caller of `open` vouched for the header.
        let bytes = unsafe { self.table(family).as_ref() }.map_or(0, |header| header.bytes);
        (bytes as usize).saturating_sub(size_of::<TableVersion>()) / size_of::<usize>()
    }

    fn place(&self, position: Position) -> Option<*mut usize> {
        (position.index < self.slots(position.family))
            .then(|| self.table(position.family).wrapping_byte_add(position.offset()).cast())
    }

    fn table(&self, family: Family) -> *mut TableVersion {
        match family {
            Family::Core => self.root.core,
            Family::Amd => self.root.amd,
            Family::Image => self.root.image,
            Family::Finalizer => self.root.finalizer,
            Family::Tools => self.root.tools,
        }
    }
}

/// # Safety
/// `header` is null or readable.
unsafe fn check(
    table: &'static str,
    header: *const TableVersion,
    known: u32,
    least_bytes: usize,
) -> Result<(), Unsupported> {
    // SAFETY: the caller's promise.
    match unsafe { header.as_ref() } {
        Some(header) if header.major != known => {
            Err(Unsupported::Version { table, found: header.major, known })
        }
        Some(header) if header.bytes as usize >= least_bytes => Ok(()),
        _ => Err(Unsupported::Missing(table)),
    }
}
