//! From an address in a code object to the lines of source that it came from.

use std::fmt;

use addr2line::Context;
use addr2line::gimli::{self, Dwarf, EndianSlice, LittleEndian, SectionId};
use object::{Object, ObjectKind, ObjectSection};

/// The DWARF of one code object.
pub struct DebugLines<'a>(Context<EndianSlice<'a, LittleEndian>>);

/// A line of source.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Frame<'a> {
    /// Its file, as the compiler saw it.
    pub file: &'a str,
    /// From 1.
    pub line: u32,
}

impl fmt::Display for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl<'a> DebugLines<'a> {
    /// `None` if `code_object` is broken, or is not linked and so has no addresses yet.
    pub fn of(code_object: &'a [u8]) -> Option<Self> {
        let file = object::File::parse(code_object).ok()?;
        if file.kind() == ObjectKind::Relocatable {
            return None;
        }
        let section = |id: SectionId| {
            let data = file.section_by_name(id.name()).and_then(|section| section.data().ok());
            Ok::<_, gimli::Error>(EndianSlice::new(data.unwrap_or_default(), LittleEndian))
        };
        Dwarf::load(section).and_then(Context::from_dwarf).ok().map(Self)
    }

    /// The line of an ELF address, then the calls that it was inlined through. Empty without `-g`.
    pub fn frames(&self, address: u64) -> Vec<Frame<'_>> {
        let Ok(mut frames) = self.0.find_frames(address).skip_all_loads() else {
            return Vec::new();
        };
        let places = std::iter::from_fn(|| frames.next().ok()?).filter_map(|frame| frame.location);
        places.filter_map(|place| Some(Frame { file: place.file?, line: place.line? })).collect()
    }
}
