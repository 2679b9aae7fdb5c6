//! A ROCm compiler and runtime: the pinned one that rocspec installs, or the user's own.
//!
//! [`Toolchain::pinned`] installs into the [`Cache`] on first use; [`Toolchain::system`] only looks.
//! [`Toolchain::compile`] builds with either, and builds again only when an input has changed.
//! This crate knows nothing of backends or of ROCTx.

mod cache;
mod compile;
mod error;
mod install;
mod system;

use std::path::{Path, PathBuf};

pub use cache::{Cache, Size, Stale, is_writable};
pub use compile::{BuildRequest, Built, Language};
pub use error::{Error, IoContext};
use install::Extent;
pub use install::Receipt;

/// A ROCm tree that is ready for use.
#[derive(Debug, Clone)]
pub struct Toolchain {
    root: PathBuf,
    library_dir: PathBuf,
    llvm_bin: PathBuf,
    /// Only the pinned toolchain has one.
    receipt: Option<Receipt>,
    cache: Cache,
}

impl Toolchain {
    /// The pinned toolchain in the user's cache. The first call downloads and installs it.
    pub fn pinned() -> Result<Self, Error> {
        let cache = Cache::from_env()?;
        let receipt = install::ensure(&install::prefix(&cache), &install::Download)?;
        install::check(&install::prefix(&cache), Extent::Runtime)?;
        Ok(Self::from_receipt(cache, receipt))
    }

    /// The pinned toolchain, if it is installed already.
    pub fn pinned_if_installed() -> Result<Option<Self>, Error> {
        let cache = Cache::from_env()?;
        let receipt = Receipt::read(&install::prefix(&cache));
        Ok(receipt.map(|receipt| Self::from_receipt(cache, receipt)))
    }

    /// As [`Toolchain::pinned`], but installs again if any file is damaged, and tries again for
    /// OpenMP offload if that could not be had before.
    pub fn pinned_in_full() -> Result<Self, Error> {
        let cache = Cache::from_env()?;
        let receipt = install::complete(&install::prefix(&cache), &install::Download)?;
        Ok(Self::from_receipt(cache, receipt))
    }

    /// The user's own ROCm: that of `ROCM_PATH`, else the first in the usual places.
    pub fn system() -> Result<Self, Error> {
        let system::Rocm { root, library_dir, llvm_bin } = system::find()?;
        let cache = Cache::from_env()?.or_stand_in();
        Ok(Self { root, library_dir, llvm_bin, receipt: None, cache })
    }

    fn from_receipt(cache: Cache, receipt: Receipt) -> Self {
        let root = install::prefix(&cache);
        let (library_dir, llvm_bin) = (root.join("lib"), root.join("bin"));
        cache::mark_used(&root);
        Self { root, library_dir, llvm_bin, receipt: Some(receipt), cache: cache.or_stand_in() }
    }

    /// Looks at the size of every file of the pinned toolchain. The user's own ROCm passes.
    pub fn check_files(&self) -> Result<(), Error> {
        self.receipt.as_ref().map_or(Ok(()), |_| install::check(&self.root, Extent::Whole))
    }

    /// The top of the tree, which is what `ROCM_PATH` names.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder that holds `hip/` and `hsa/`.
    pub fn include_dir(&self) -> PathBuf {
        self.root.join("include")
    }

    /// The folder that holds `libamdhip64.so`.
    pub fn library_dir(&self) -> &Path {
        &self.library_dir
    }

    /// The folder to put on a program's library path so that it finds the runtime.
    pub fn runtime_dir(&self) -> PathBuf {
        match self.receipt {
            Some(_) => self.root.join(install::RUNTIME_DIR),
            None => self.library_dir.clone(),
        }
    }

    /// The C compiler.
    pub fn clang(&self) -> PathBuf {
        self.llvm_tool("clang")
    }

    /// The C++, HIP and OpenMP compiler.
    pub fn clangxx(&self) -> PathBuf {
        self.llvm_tool("clang++")
    }

    /// LLVM's assembler and disassembler.
    pub fn llvm_mc(&self) -> PathBuf {
        self.llvm_tool("llvm-mc")
    }

    /// Any other program of LLVM, such as `llvm-objdump`.
    pub fn llvm_tool(&self, name: &str) -> PathBuf {
        self.llvm_bin.join(name)
    }

    /// What was installed, for the pinned toolchain.
    pub fn receipt(&self) -> Option<&Receipt> {
        self.receipt.as_ref()
    }

    /// The cache that builds go to.
    pub fn cache(&self) -> &Cache {
        &self.cache
    }
}
