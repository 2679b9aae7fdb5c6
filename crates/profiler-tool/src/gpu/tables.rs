//! Checked access to the runtime's function tables: no slot is touched past a table's stated size,
//! and no table of an unknown version is touched at all.

use hsa_sys::{ApiTable, Family, Position, Slot, TableVersion};

/// Why a runtime cannot be traced.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    #[error("its {table} has version {found}, and only {known} is known")]
    Version { table: &'static str, found: u32, known: u32 },
    #[error("it has no {0}")]
    Missing(&'static str),
}

/// The live tables of a runtime whose versions are known.
pub struct Tables {
    core: *mut TableVersion,
    amd: *mut TableVersion,
}

impl Tables {
    /// # Safety
    /// `root` and the tables that it names are null or as large as they say, and nothing else
    /// uses them while the result lives.
    pub unsafe fn open(root: *mut ApiTable) -> Result<Self, Unsupported> {
        // SAFETY: the caller's promise; the root is read past its header only once that is checked.
        unsafe {
            check("root table", root.cast(), ApiTable::MAJOR, size_of::<ApiTable>())?;
            let ApiTable { core, amd, .. } = root.read();
            check("core table", core, Family::MAJOR, size_of::<TableVersion>())?;
            check("AMD table", amd, Family::MAJOR, size_of::<TableVersion>())?;
            Ok(Self { core, amd })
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

    fn address(&self, position: Position) -> Option<*mut usize> {
        let table = match position.family {
            Family::Core => self.core,
            Family::Amd => self.amd,
        };
        let address = table.wrapping_byte_add(position.offset()).cast::<usize>();
        // SAFETY: `open` checked the header, and the slot is read only if the table holds it.
        let filled = unsafe {
            position.offset() + size_of::<usize>() <= (*table).bytes as usize && *address != 0
        };
        filled.then_some(address)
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
