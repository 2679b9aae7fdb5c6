//! Machine code: a code object, alone or inside a program, a library or an offload bundle.

use std::collections::BTreeMap;
use std::sync::Arc;

use memchr::memmem;
use object::elf::{ELFMAG, EM_AMDGPU};
use object::{File, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use rocspec_isa::{Arch, KernelDescriptor, decode_for_wave};

use super::debug_lines::DebugLines;
use super::{Source, choose, drop_padding, target_in};
use crate::flow;
use crate::listing::{Line, Listing};

const COMPRESSED_BUNDLE: &[u8] = b"CCOB";
/// Where an ELF header names its machine.
const MACHINE_AT: usize = 18;

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let magics = [&ELFMAG, &b"__CLANG_OFFLOAD_BUNDLE__"[..], b"!<arch>\n", COMPRESSED_BUNDLE];
    magics.iter().any(|magic| bytes.starts_with(magic))
}

struct CodeObject<'a> {
    bytes: &'a [u8],
    file: File<'a>,
    target: Option<String>,
}

pub(super) fn read(bytes: &[u8], wanted: Option<&str>) -> Result<Source, String> {
    let objects = code_objects(bytes)?;
    let named =
        choose(objects.iter().filter_map(|object| object.target.clone()).collect(), wanted)?;
    let name = named.as_deref().or(wanted).ok_or("it does not name its chip; give --arch")?;
    let arch: Arch = name.parse().map_err(|_| {
        let known = Arch::ALL.map(Arch::name).join(", ");
        format!("machine code is decoded for {known}, and not for {name}; give its assembly text, from `-S` or `llvm-objdump -d`")
    })?;
    let (mut listing, mut unlisted) = (Listing::default(), bytes.len());
    for (object, number) in objects.iter().filter(|object| object.target == named).zip(1..) {
        object.list(arch, number, &mut listing.lines, &mut unlisted)?;
    }
    if listing.lines.is_empty() {
        return Err("it holds no instruction".to_owned());
    }
    let schedule = flow::schedule(&listing, &flow::targets_by_address(&listing), None);
    Ok(Source { listing, schedule, arch: named })
}

/// Every container stores a code object whole, so its header finds it.
fn code_objects(bytes: &[u8]) -> Result<Vec<CodeObject<'_>>, String> {
    let mut objects = Vec::new();
    for start in memmem::find_iter(bytes, &ELFMAG) {
        let bytes = &bytes[start..];
        if bytes.get(MACHINE_AT..MACHINE_AT + 2) == Some(&EM_AMDGPU.to_le_bytes()) {
            let broken =
                |error| format!("the code object at byte {start} is broken or cut off: {error}");
            let file = File::parse(bytes).map_err(broken)?;
            let notes = file.section_by_name(".note").and_then(|section| section.data().ok());
            let target = notes.and_then(|notes| target_in(&String::from_utf8_lossy(notes)));
            objects.push(CodeObject { bytes, file, target });
        }
    }
    match (objects.is_empty(), memmem::find(bytes, COMPRESSED_BUNDLE)) {
        (false, _) => Ok(objects),
        (true, None) => Err("it holds no code for an AMD GPU".to_owned()),
        (true, Some(_)) => {
            Err("its GPU code is compressed; build it with --no-offload-compress".to_owned())
        }
    }
}

impl CodeObject<'_> {
    /// `unlisted` counts down from the size of the file, since any number of symbols, sections and
    /// headers can name the same bytes.
    fn list(
        &self,
        arch: Arch,
        code_object: u64,
        lines: &mut Vec<Line>,
        unlisted: &mut usize,
    ) -> Result<(), String> {
        let debug = DebugLines::of(self.bytes);
        let source = |address| {
            let frames: Vec<_> =
                debug.as_ref()?.frames(address).iter().map(ToString::to_string).collect();
            (!frames.is_empty()).then(|| Arc::from(frames.join(" -> ")))
        };
        let wave_sizes = self.wave_sizes(arch);
        // A function that is no kernel has the wave size of the kernels that call it.
        let otherwise = wave_sizes.values().next().copied().unwrap_or(arch.wave_size());
        for Function { name, mut address, code } in self.functions()? {
            *unlisted = unlisted.checked_sub(code.len()).ok_or_else(|| {
                format!("its functions overlap: with the one at {address:#x} they outgrow the file")
            })?;
            let wave_size = name.as_deref().and_then(|name| wave_sizes.get(name));
            let wave_size = wave_size.copied().unwrap_or(otherwise);
            let words: Vec<_> =
                code.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
            let mut rest = &words[..];
            while !rest.is_empty() {
                let instruction = decode_for_wave(arch, wave_size, rest).map_err(|error| {
                    format!(
                        "{}, address {address:#x}: {error}",
                        name.as_deref().unwrap_or("its code")
                    )
                })?;
                lines.push(Line {
                    index: lines.len() as u64,
                    text: instruction.to_string(),
                    code_object,
                    address: Some(address),
                    kernel: name.clone(),
                    source: source(address),
                });
                rest = &rest[usize::from(instruction.size) / 4..];
                address = address.wrapping_add(instruction.size.into());
            }
            drop_padding(lines);
        }
        Ok(())
    }

    /// The wave size of each kernel, by name.
    fn wave_sizes(&self, arch: Arch) -> BTreeMap<&str, u32> {
        let symbols = self.file.symbols().chain(self.file.dynamic_symbols());
        let sizes = symbols.filter_map(|symbol| {
            let kernel = symbol.name().ok()?.strip_suffix(".kd")?;
            let section = self.file.section_by_index(symbol.section_index()?).ok()?;
            let bytes = section.data_range(symbol.address(), symbol.size()).ok()??;
            Some((kernel, KernelDescriptor::parse(bytes.try_into().ok()?).wave_size(arch)))
        });
        sizes.collect()
    }

    fn functions(&self) -> Result<Vec<Function<'_>>, String> {
        let mut functions = Vec::new();
        for section in self.file.sections().filter(|section| section.kind() == SectionKind::Text) {
            let code = section.data().map_err(|error| format!("its code is cut off: {error}"))?;
            let symbols = self.file.symbols().chain(self.file.dynamic_symbols());
            let mut starts: Vec<_> = symbols
                .filter(|it| {
                    it.kind() == SymbolKind::Text && it.section_index() == Some(section.index())
                })
                .map(|symbol| (symbol.address(), symbol.size(), symbol.name().ok()))
                .collect();
            starts.sort_unstable();
            starts.dedup_by_key(|(address, ..)| *address);
            if starts.is_empty() {
                starts.push((section.address(), 0, None));
            }
            let offset = |address: u64| address.wrapping_sub(section.address()) as usize;
            for (at, &(address, size, name)) in starts.iter().enumerate() {
                // Handwritten assembly often gives a function no size.
                let end = match size {
                    0 => starts.get(at + 1).map_or(code.len(), |next| offset(next.0)),
                    _ => offset(address.wrapping_add(size)),
                };
                let outside = || format!("the function at {address:#x} lies outside its section");
                let code = code.get(offset(address)..end).ok_or_else(outside)?;
                functions.push(Function { name: name.map(Arc::from), address, code });
            }
        }
        Ok(functions)
    }
}

struct Function<'a> {
    name: Option<Arc<str>>,
    address: u64,
    code: &'a [u8],
}
