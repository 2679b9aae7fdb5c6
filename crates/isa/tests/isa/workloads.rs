//! Every instruction and kernel descriptor of every HIP and OpenMP workload in `bin/`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use object::{Architecture, File, Object, ObjectSection, ObjectSymbol, Symbol, SymbolKind};
use rocspec_isa::{Arch, KernelDescriptor, decode};
use rocspec_toolchain::{BuildRequest, Language};

use crate::compare::Comparison;
use crate::llvm::{Words, toolchain};

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

fn sources(arch: Arch) -> Vec<(Language, PathBuf)> {
    let in_folder = |(language, folder)| {
        let entries = fs::read_dir(repository().join(folder)).expect("a folder of workloads");
        entries.map(move |entry| (language, entry.expect("a readable folder").path()))
    };
    let folders = [(Language::Hip, "bin/hip"), (Language::OpenMp, "bin/openmp")];
    // LLVM 19 has no OpenMP device runtime for gfx1201.
    let compiles = |&(language, _): &_| language == Language::Hip || arch != Arch::Gfx1201;
    folders.into_iter().filter(compiles).flat_map(in_folder).collect()
}

/// A file that holds the source's code object. OpenMP makes one only when it links a program.
fn compile(language: Language, source: &Path, arch: Arch) -> Vec<u8> {
    let flags: &[&str] = match language {
        Language::Hip => &["--offload-device-only", "--no-gpu-bundle-output"],
        _ => &["-Wl,--unresolved-symbols=ignore-all"],
    };
    let request = BuildRequest::new(language, [source])
        .folder(repository())
        .flags(flags)
        .flags(["-Icrates/roctx/include"]);
    let built = toolchain().compile(&request, arch.name()).unwrap_or_else(|e| panic!("{e}"));
    fs::read(built.path).expect("the build is there")
}

fn code_object(bytes: &[u8]) -> File<'_> {
    // `object` knows every host, but not AMD's GPUs.
    (0..bytes.len())
        .filter(|&at| bytes[at..].starts_with(b"\x7fELF"))
        .filter_map(|at| File::parse(&bytes[at..]).ok())
        .find(|file| file.architecture() == Architecture::Unknown)
        .expect("a code object")
}

fn contents<'a>(file: &File<'a>, symbol: &Symbol) -> &'a [u8] {
    let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
    section
        .and_then(|section| section.data_range(symbol.address(), symbol.size()).ok()?)
        .expect("the symbol lies in its section")
}

/// The words of each instruction of each function.
fn instructions(file: &File, arch: Arch) -> Vec<Words> {
    let mut found = Vec::new();
    for function in file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
        let (words, _) = contents(file, &function).as_chunks();
        let words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
        let mut rest = &words[..];
        while let [first, ..] = rest {
            let instruction = decode(arch, rest)
                .unwrap_or_else(|e| panic!("{first:#010x} in {:?}: {e}", function.name()));
            let (own, after) = rest.split_at(usize::from(instruction.size) / 4);
            found.push([0, 1, 2].map(|at| own.get(at).copied().unwrap_or_default()));
            rest = after;
        }
    }
    found
}

/// Each descriptor must lead to its kernel. Returns how many there are.
fn check_descriptors(file: &File) -> usize {
    let kernel = |symbol: &Symbol| file.symbol_by_name(symbol.name().ok()?.strip_suffix(".kd")?);
    let mut count = 0;
    for (code, symbol) in file.symbols().filter_map(|symbol| Some((kernel(&symbol)?, symbol))) {
        let descriptor = KernelDescriptor::parse(contents(file, &symbol).try_into().expect("64"));
        assert_eq!(symbol.address().wrapping_add_signed(descriptor.entry_offset), code.address());
        count += 1;
    }
    count
}

fn check(arch: Arch) {
    let (mut cases, mut total, mut kernels) = (BTreeSet::new(), 0, 0);
    for (language, source) in sources(arch) {
        let bytes = compile(language, &source, arch);
        let file = code_object(&bytes);
        let (found, descriptors) = (instructions(&file, arch), check_descriptors(&file));
        assert!(found.len() >= descriptors, "{} has code for its kernels", source.display());
        kernels += descriptors;
        total += found.len();
        cases.extend(found);
    }
    println!("{arch}: {total} instructions in {kernels} kernels");
    assert!(kernels >= 30 && total >= 5_000, "the walk finds the workloads' code");
    let mut comparison = Comparison::new(arch.into());
    comparison.add(cases);
    comparison.assert_agreement("compiled code");
    assert_eq!(comparison.exceptions(), 0, "compiled code needs no exception");
}

#[test]
fn gfx90a_code_reads_as_llvm_reads_it() {
    check(Arch::Gfx90a);
}

#[test]
fn gfx942_code_reads_as_llvm_reads_it() {
    check(Arch::Gfx942);
}

#[test]
fn gfx1100_code_reads_as_llvm_reads_it() {
    check(Arch::Gfx1100);
}

#[test]
fn gfx1201_code_reads_as_llvm_reads_it() {
    check(Arch::Gfx1201);
}
