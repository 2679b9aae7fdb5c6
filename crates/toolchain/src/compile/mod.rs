//! Compiles through a cache that is keyed by content.
//!
//! A request (compiler, arguments, folder) owns `builds/KEY/`. Its `inputs` lists the files that the
//! last build read, and `DIGEST/` holds what was built when they had that digest. So a hit reads the
//! user's own sources and headers and the result, starts no process and takes no lock.

mod inputs;
mod request;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use inputs::Inputs;
pub use request::{BuildRequest, Language};

use crate::cache::{Lock, empty_folder, mark_used};
use crate::{Error, IoContext, Toolchain};

/// Raise this when the layout of `builds/` changes.
const FORMAT: &str = "2";
const WARNINGS: &str = ".warnings";
/// Holds the digest of the result, by which a damaged one is known.
const SEAL: &str = ".seal";

/// Variables that change what the compiler reads or does.
const COMPILER_VARIABLES: [&str; 6] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "HIP_DEVICE_LIB_PATH",
    "CCC_OVERRIDE_OPTIONS",
];

/// A finished build in the cache.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Built {
    /// The program or library, named after the first source. It is never changed in place.
    pub path: PathBuf,
}

impl Built {
    /// What the compiler printed when it built this.
    pub fn warnings(&self) -> Result<String, Error> {
        let path = self.path.with_file_name(WARNINGS);
        Ok(String::from_utf8_lossy(&fs::read(&path).at("read", &path)?).into_owned())
    }

    fn digest(&self) -> Option<String> {
        let mut hasher = blake3::Hasher::new();
        for file in [&self.path, &self.path.with_file_name(WARNINGS)] {
            hasher.update_reader(fs::File::open(file).ok()?).ok()?;
        }
        // Some ways of copying a cache lose the right to run a program.
        hasher.update(&[u8::from(fs::metadata(&self.path).ok()?.mode() & 0o100 != 0)]);
        Some(short(&hasher))
    }

    fn seal(&self) -> Result<(), Error> {
        let path = self.path.with_file_name(SEAL);
        fs::write(&path, self.digest().unwrap_or_default()).at("write", &path)
    }

    fn is_intact(&self) -> bool {
        let seal = fs::read_to_string(self.path.with_file_name(SEAL));
        seal.is_ok_and(|seal| Some(seal) == self.digest())
    }
}

impl Toolchain {
    /// Builds `request` for the GPU architecture `arch`, unless the cache has it already.
    pub fn compile(&self, request: &BuildRequest, arch: &str) -> Result<Built, Error> {
        let job = Job::new(self, request, arch)?;
        if let Some(built) = job.cached() {
            return Ok(built);
        }
        let lock = Lock::take(&job.home.join("lock"), || {})?;
        job.cached().map_or_else(|| job.build(&lock), Ok).or_else(|error| {
            // A compiler that lacks one of its own files blames the program.
            self.check_files()?;
            Err(error)
        })
    }
}

struct Job<'a> {
    toolchain: &'a Toolchain,
    request: &'a BuildRequest,
    arch: &'a str,
    name: &'a OsStr,
    folder: PathBuf,
    arguments: Vec<OsString>,
    home: PathBuf,
}

impl<'a> Job<'a> {
    fn new(
        toolchain: &'a Toolchain,
        request: &'a BuildRequest,
        arch: &'a str,
    ) -> Result<Self, Error> {
        let name = request
            .sources
            .first()
            .and_then(|source| source.file_stem())
            .ok_or(Error::NoSources)?;
        // The compiler refuses an unknown `gfx` name itself, but would take NVIDIA's for a target.
        if !arch.starts_with("gfx") {
            return Err(Error::UnknownArch(arch.into()));
        }
        let receipt = toolchain.receipt();
        if let (Language::OpenMp, Some(reason)) =
            (request.language, receipt.and_then(|r| r.openmp_missing.clone()))
        {
            return Err(Error::NoOpenMp { reason });
        }
        // The folder of a bare file name is the empty path.
        let folder = Path::new(".").join(&request.folder);
        let folder = fs::canonicalize(&folder).at("enter", &request.folder)?;
        let arguments = request.arguments(toolchain, arch);

        let compiler = fs::metadata(toolchain.clangxx())
            .map_err(|_| Error::NoCompiler(toolchain.root().into()))?;
        let version = match receipt {
            Some(receipt) => receipt.hip_headers.clone(),
            None => format!("{} {}", compiler.len(), compiler.mtime()),
        };
        let mut key = blake3::Hasher::new();
        let fixed =
            [FORMAT.into(), version.into(), toolchain.clangxx().into(), folder.clone().into()];
        let variables = COMPILER_VARIABLES.map(|name| std::env::var_os(name).unwrap_or_default());
        for part in fixed.iter().chain(&variables).chain(&arguments) {
            key.update(part.as_bytes()).update(&[0]);
        }
        let home = toolchain.cache().root().join("builds").join(short(&key));
        Ok(Self { toolchain, request, arch, name, folder, arguments, home })
    }

    fn cached(&self) -> Option<Built> {
        let cache = self.toolchain.cache();
        let within = self.home.strip_prefix(cache.root()).ok()?;
        cache.original().into_iter().chain([cache.root()]).find_map(|root| {
            let home = root.join(within);
            let place = home.join(Inputs::load(&home.join("inputs"))?.digest()?);
            let built = Some(Built { path: place.join(self.name) }).filter(Built::is_intact)?;
            mark_used(&home);
            mark_used(&place);
            Some(built)
        })
    }

    fn build(&self, lock: &Lock) -> Result<Built, Error> {
        for source in &self.request.sources {
            fs::File::open(self.folder.join(source)).at("read", source)?;
        }
        let scratch = self.home.join("scratch");
        let (result, stamp) = (scratch.join("result"), scratch.join("started"));
        empty_folder(&scratch)?;
        empty_folder(&result)?;
        fs::write(&stamp, "").at("write", &stamp)?;
        self.run_compiler(&scratch, &result, lock)?;
        Built { path: result.join(self.name) }.seal()?;

        let pinned_root = self.toolchain.receipt().map(|_| self.toolchain.root());
        let inputs = Inputs::reported(&scratch, &self.folder, &self.arguments, pinned_root);
        // A file that was saved meanwhile may not be what was compiled: no digest may lead here then.
        let digest = inputs.digest().filter(|_| !inputs.changed_since(&stamp));
        let place = self.home.join(digest.as_deref().unwrap_or("unsettled"));
        let built = Built { path: place.join(self.name) };
        if digest.is_none() || !built.is_intact() {
            empty_folder(&place)?;
            fs::rename(&result, &place).at("write", &place)?;
        }
        inputs.save(&self.home.join("inputs"))?;
        fs::remove_dir_all(&scratch).at("remove", &scratch)?;
        Ok(built)
    }

    fn run_compiler(&self, scratch: &Path, result: &Path, lock: &Lock) -> Result<(), Error> {
        let (compiler, program) = (self.toolchain.clangxx(), result.join(self.name));
        let mut command = Command::new(&compiler);
        command
            .args(&self.arguments)
            .arg("-o")
            .arg(&program)
            .current_dir(&self.folder)
            .env("TMPDIR", scratch);
        Inputs::ask_for_report(&mut command, scratch);
        let output =
            lock.as_stdin().and_then(|stdin| command.stdin(stdin).output()).at("run", &compiler)?;
        let printed = [output.stdout, output.stderr].concat();
        if output.status.success() && program.exists() {
            return fs::write(result.join(WARNINGS), printed).at("write", result);
        }
        let output = match String::from_utf8_lossy(&printed).trim_end() {
            "" => format!("the compiler wrote nothing ({})", output.status),
            printed => printed.to_owned(),
        };
        Err(self.failure(output))
    }

    /// Where the compiler lacks the architecture, its own words would blame the program or the flags.
    fn failure(&self, output: String) -> Error {
        let arch = self.arch.to_owned();
        // The linker names the object of the architecture that it failed on.
        if output.contains("undefined symbol: __kmpc_target_init\n")
            && output.contains(&format!("amdhsa.{arch}-"))
        {
            return Error::NoOpenMpForArch(arch);
        }
        if output.contains("undefined symbol: rpc_fprintf\n") {
            return Error::NoOpenMpPrintf;
        }
        // It says the same of a feature, after a colon, that a known chip lacks.
        if output.contains(&format!("invalid target ID '{arch}'")) && !arch.contains(':') {
            return Error::ArchNotCompiled { arch, compiler: self.toolchain.clangxx() };
        }
        let sources: Vec<_> =
            self.request.sources.iter().map(|source| source.to_string_lossy()).collect();
        Error::Compile { sources: sources.join(", "), output }
    }
}

/// 96 bits keep paths short and still never collide.
fn short(hasher: &blake3::Hasher) -> String {
    hasher.finalize().to_hex()[..24].to_owned()
}
