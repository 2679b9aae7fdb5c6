//! Turns a conda prefix into a tree that looks like ROCm to the compiler and to programs.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;

use object::read::elf::{Dyn, FileHeader, SectionHeader};
use object::{Endianness, ReadCache, StringTable, elf};

use crate::{Error, IoContext};

/// Links to the runtime and what it needs, and nothing else. With all of `lib` on the library path,
/// a workload's shell and Python would load conda's ncurses, OpenSSL and SQLite.
pub(crate) const RUNTIME_DIR: &str = "runtime";

/// An installation that lacks one of these is made again.
pub(super) const ESSENTIALS: [&str; 3] = ["bin/clang++", "include/hip", "runtime/libamdhip64.so"];

/// What programs link to or open by name.
const RUNTIME_LIBRARIES: [&str; 12] = [
    "libamd_comgr.so",
    "libamdhip64.so",
    "libamdhip64.so.6",
    "libhiprtc-builtins.so.6",
    "libhiprtc.so",
    "libhiprtc.so.6",
    "libhsa-runtime64.so",
    "libLLVM.so.19.1",
    "libomp.so",
    "libomp.so.5",
    "libomptarget.so",
    "libomptarget.so.19.1",
];

/// Read by every run of clang, so that a user's own build needs no more than `$HIPCXX`.
/// Conda's version of this file breaks on a blank in the path.
const COMPILER_DEFAULTS: &str = "\
--sysroot=<CFGDIR>/../x86_64-conda-linux-gnu/sysroot
--rocm-path=<CFGDIR>/..
-idirafter <CFGDIR>/../include
-fuse-ld=lld
-L <CFGDIR>/../lib
-Xlinker -rpath -Xlinker <CFGDIR>/../lib
-Wl,--allow-shlib-undefined
";

pub(super) fn arrange(prefix: &Path) -> Result<(), Error> {
    link("lib/amdgcn", &prefix.join("amdgcn"))?;
    // Debian's offload runtime asks for this name, and a second libomp in a process aborts it.
    link("libomp.so", &prefix.join("lib/libomp.so.5"))?;
    write(&prefix.join("bin/x86_64-conda-linux-gnu.cfg"), COMPILER_DEFAULTS)?;
    link_runtime(prefix)
}

/// A library looks for its own dependencies beside the link that it was opened through.
fn link_runtime(prefix: &Path) -> Result<(), Error> {
    let (lib, runtime) = (prefix.join("lib"), prefix.join(RUNTIME_DIR));
    fs::create_dir_all(&runtime).at("make", &runtime)?;
    let mut wanted = RUNTIME_LIBRARIES.map(String::from).to_vec();
    while let Some(name) = wanted.pop() {
        if runtime.join(&name).is_symlink() {
            continue;
        }
        link(&format!("../lib/{name}"), &runtime.join(&name))?;
        // The offload runtime comes later, or never.
        if let Ok(file) = File::open(lib.join(&name)) {
            let needed = needed_libraries(file)
                .map_err(std::io::Error::other)
                .at("read", lib.join(&name))?;
            wanted.extend(needed.into_iter().filter(|name| lib.join(name).exists()));
        }
    }
    Ok(())
}

fn needed_libraries(file: File) -> object::Result<Vec<String>> {
    let data = &ReadCache::new(file);
    let header = elf::FileHeader64::<Endianness>::parse(data)?;
    let endian = header.endian()?;
    let sections = header.sections(endian, data)?;
    let Some((entries, strings)) = sections.dynamic(endian, data)? else { return Ok(Vec::new()) };
    let strings = sections.section(strings)?.data(endian, data)?;
    let strings = StringTable::new(strings, 0, strings.len() as u64);
    entries
        .iter()
        .filter(|entry| entry.tag32(endian) == Some(elf::DT_NEEDED))
        .map(|entry| Ok(String::from_utf8_lossy(entry.string(endian, strings)?).into_owned()))
        .collect()
}

fn link(target: &str, path: &Path) -> Result<(), Error> {
    let _ = fs::remove_file(path);
    symlink(target, path).at("make", path)
}

pub(super) fn write(path: &Path, text: &str) -> Result<(), Error> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, text))
        .at("write", path)
}
