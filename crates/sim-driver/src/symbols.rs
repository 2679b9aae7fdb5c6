//! Names a kernel from its descriptor's address, for messages.
//!
//! The runtime loads a code object with its ELF header and dynamic symbols, so the name can be read
//! from GPU memory when it is needed, and nothing is recorded beforehand.

use std::ops::Range;
use std::sync::atomic::Ordering;

use object::elf::{self, FileHeader64, Sym64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use object::{LittleEndian as LE, ReadRef};
use rocspec_names::demangle;

use crate::memory::{PAGE, Pinned};

pub struct Kernel {
    /// Demangled; or the descriptor's address, for code that has no symbols, as the runtime's own.
    /// An OpenMP kernel keeps its symbol, which names the line of its `target` region.
    pub name: String,
    /// Where its code object is loaded.
    image: Range<u64>,
}

impl Kernel {
    pub fn at(descriptor: u64, memory: &Pinned) -> Self {
        Self::find(descriptor, memory)
            .unwrap_or_else(|| Self { name: format!("{descriptor:#x}"), image: 0..0 })
    }

    /// The address that the code object gives the instruction at `pc`.
    pub fn code_address(&self, pc: u64) -> Option<u64> {
        self.image.contains(&pc).then(|| pc - self.image.start)
    }

    fn find(descriptor: u64, memory: &Pinned) -> Option<Self> {
        let (base, _) = memory.mapping(descriptor)?;
        let starts_elf = |&page: &u64| {
            memory
                .u32_at(page)
                .is_ok_and(|word| word.load(Ordering::Relaxed).to_le_bytes() == elf::ELFMAG)
        };
        let start =
            (base / PAGE..=descriptor / PAGE).rev().map(|page| page * PAGE).find(starts_elf)?;
        let mut image = vec![0; PAGE as usize];
        memory.read(start, &mut image).ok()?;
        let ends = segments(&image)?
            .iter()
            .map(|segment| segment.p_vaddr(LE).saturating_add(segment.p_filesz(LE)));
        let len = ends.max()?;
        memory.check(start, len).ok()?;
        image.resize(len as usize, 0);
        memory.read(start, &mut image).ok()?;
        let symbol = String::from_utf8_lossy(symbol_at(descriptor - start, &image)?);
        let symbol = symbol.strip_suffix(".kd")?;
        Some(Self {
            name: demangle(symbol).unwrap_or_else(|| symbol.into()),
            image: start..start + len,
        })
    }
}

fn segments(image: &[u8]) -> Option<&[elf::ProgramHeader64<LE>]> {
    FileHeader64::<LE>::parse(image).ok()?.program_headers(LE, image).ok()
}

/// The dynamic symbol at `address` of an ELF file that is laid out as in memory.
fn symbol_at(address: u64, image: &[u8]) -> Option<&[u8]> {
    let dynamic = segments(image)?.iter().find(|segment| segment.p_type(LE) == elf::PT_DYNAMIC)?;
    let count = dynamic.p_filesz(LE) as usize / size_of::<elf::Dyn64<LE>>();
    let entries: &[elf::Dyn64<LE>] = image.read_slice_at(dynamic.p_vaddr(LE), count).ok()?;
    let value = |tag| {
        entries.iter().find(|entry| entry.tag32(LE) == Some(tag)).map(|entry| entry.d_val(LE))
    };
    let hash: &elf::HashHeader<LE> = image.read_at(value(elf::DT_HASH)?).ok()?;
    let symbols: &[Sym64<LE>] =
        image.read_slice_at(value(elf::DT_SYMTAB)?, hash.chain_count.get(LE) as usize).ok()?;
    let symbol = symbols.iter().find(|symbol| symbol.st_value.get(LE) == address)?;
    let name = value(elf::DT_STRTAB)?.checked_add(symbol.st_name.get(LE).into())?;
    image.read_bytes_at_until(name..image.len() as u64, 0).ok()
}
