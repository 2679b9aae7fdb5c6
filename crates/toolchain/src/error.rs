//! What can go wrong in finding, installing and running a compiler. Each message gives the cure.

use std::io;
use std::path::{Path, PathBuf};

/// A fault of the set-up or of the sources.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum Error {
    #[error("cannot {action} {path}: {cause}{}", cure_for(cause))]
    Io { action: &'static str, path: PathBuf, cause: io::Error },

    #[error(
        "there is no home folder for the cache\nSet ROCSPEC_CACHE_DIR to a folder with 3 GB free."
    )]
    NoCache,

    #[error(
        "the cache's path {0} holds `:`, `;`, `$` or `\"`, which a library path cannot carry\n\
         Set ROCSPEC_CACHE_DIR to a folder without them."
    )]
    CachePath(PathBuf),

    #[error(
        "cannot write to the cache {path}: {cause}\nSet ROCSPEC_CACHE_DIR to a folder that you can write to."
    )]
    CacheUnwritable { path: PathBuf, cause: io::Error },

    #[error(
        "the toolchain is damaged: {0} is missing or has changed\n\
         `rocspec doctor --install --backend sim` installs it again."
    )]
    Damaged(PathBuf),

    #[error("`{program}` failed:\n{output}")]
    Tool { program: String, output: String },

    #[error("{0}")]
    Unavailable(String),

    #[error(
        "cannot install {what}: {cause}\nNothing half-made will be used: mend this and run the command again."
    )]
    Install { what: &'static str, cause: Box<Error> },

    #[error(
        "OpenMP offload is not installed: {reason}\n\
         HIP, C, C++ and Python work without it. `rocspec doctor --install` tries again."
    )]
    NoOpenMp { reason: String },

    #[error(
        "this compiler has no OpenMP device runtime for {0}, so it cannot link a `target` region for it\n\
         Choose another architecture with --arch, or `skip` this one in the manifest. HIP works on it."
    )]
    NoOpenMpForArch(String),

    #[error(
        "this compiler has no C library for the GPU, so a `target` region cannot call printf\n\
         Map the values back, and print them on the host. HIP kernels can call it."
    )]
    NoOpenMpPrintf,

    #[error(
        "found no ROCm 6 or 7 (libamdhip64.so.6 or .7) in {searched}\n\
         Install ROCm, or set ROCM_PATH to where it is."
    )]
    NoRocm { searched: String },

    #[error(
        "the ROCm in {0} has no clang++\nInstall its HIP development packages, or set ROCM_PATH to a full ROCm."
    )]
    NoCompiler(PathBuf),

    #[error("`{0}` is not the name of an AMD GPU architecture, such as gfx942")]
    UnknownArch(String),

    #[error(
        "the compiler {compiler} does not know the architecture `{arch}`\n\
         Check the name; a newer chip needs a newer ROCm of your own, with --backend amd."
    )]
    ArchNotCompiled { arch: String, compiler: PathBuf },

    #[error("there is no source file to compile")]
    NoSources,

    #[error("cannot compile {sources}:\n{output}")]
    Compile { sources: String, output: String },
}

fn cure_for(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            "\nMake room, as with `rocspec doctor --clean`, or set ROCSPEC_CACHE_DIR to another disk."
        }
        _ => "",
    }
}

/// Names the file and the action in an I/O error.
pub trait IoContext<T> {
    /// `action` completes "cannot ... PATH".
    fn at(self, action: &'static str, path: impl AsRef<Path>) -> Result<T, Error>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn at(self, action: &'static str, path: impl AsRef<Path>) -> Result<T, Error> {
        self.map_err(|cause| Error::Io { action, path: path.as_ref().to_owned(), cause })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_disk_is_told_to_make_room() {
        let message = |path| std::fs::write(path, "x").at("write", path).unwrap_err().to_string();
        assert!(message("/dev/full").contains("rocspec doctor --clean"));
        assert!(!message("/dev/null/file").contains("rocspec doctor --clean"));
    }
}
