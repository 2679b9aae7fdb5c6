//! Builds programs for a target, and makes the commands that run them there.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use rocspec_toolchain::{BuildRequest, Built, IoContext, Toolchain, is_writable};

use crate::environment::{LIBRARY_PATH, preload, prepend, value};
use crate::{Backend, CardId, Error, Target, embedded};

/// Variables that pick among the cards of a machine.
const DEVICE_FILTERS: [&str; 4] =
    ["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"];

/// Settings meant for a real card or another ROCm, which would break a run on the software GPU.
const FOREIGN_SETTINGS: [&str; 11] = [
    "DEVICE_LIB_PATH",
    "HIP_ALWAYS_USE_NEW_COMGR_UNBUNDLING_ACTION",
    "HIP_DEVICE_LIB_PATH",
    "HIP_PATH",
    "HIP_USE_RUNTIME_UNBUNDLER",
    "HSA_CU_MASK",
    "HSA_OVERRIDE_GFX_VERSION",
    "HSA_XNACK",
    "OMP_DEFAULT_DEVICE",
    "ROCM_PATH",
    "ROC_GLOBAL_CU_MASK",
];

/// A target with its toolchain installed and rocspec's own libraries unpacked.
#[derive(Debug, Clone)]
pub struct Launcher {
    target: Target,
    toolchain: Toolchain,
    preloads: PathBuf,
    pub(crate) roctx: PathBuf,
    /// In the checking mode: where the software GPU leaves what it finds.
    findings: Option<PathBuf>,
}

impl Launcher {
    /// On `sim`, the first call on a machine downloads the toolchain. Later ones only check for files.
    pub fn new(target: &Target) -> Result<Self, Error> {
        let toolchain = match target.backend {
            Backend::Amd => Toolchain::system()?,
            Backend::Sim => Toolchain::pinned()?,
        };
        let cache = toolchain.cache();
        let (preloads, roctx) = (embedded::PRELOADS.unpack(cache)?, embedded::ROCTX.unpack(cache)?);
        cache.folder("tmp")?;
        Ok(Self { target: target.clone(), toolchain, preloads, roctx, findings: None })
    }

    /// A launcher whose commands see only `card`, which is one of [`Target::cards`].
    pub fn restricted_to(&self, card: &CardId) -> Self {
        Self { target: self.target.restricted_to(std::slice::from_ref(card)), ..self.clone() }
    }

    /// A launcher whose commands see `count` GPUs, as by [`Target::with_gpus`].
    pub fn with_gpus(&self, count: NonZeroUsize) -> Result<Self, Error> {
        Ok(Self { target: self.target.with_gpus(count)?, ..self.clone() })
    }

    /// A launcher whose programs are built with line tables, and run in the software GPU's checking
    /// mode, which writes into the existing folder `findings`.
    pub fn checking(&self, findings: PathBuf) -> Result<Self, Error> {
        if !self.target.is_simulated() {
            return Err(Error::CheckOnCard);
        }
        Ok(Self { findings: Some(findings), ..self.clone() })
    }

    /// What programs run on.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The ROCm that programs are built with and run under.
    pub fn toolchain(&self) -> &Toolchain {
        &self.toolchain
    }

    /// The profiler's library, to [`preload`] into a program that is traced.
    pub fn tool_library(&self) -> PathBuf {
        self.preloads.join("lib/librocspec_tool.so")
    }

    /// The library that collects hardware counters, in a run without [`Launcher::tool_library`].
    pub fn counter_library(&self) -> PathBuf {
        self.preloads.join("lib/librocspec_counters.so")
    }

    /// A command that runs `program` on the target, with ROCTx at hand for C and for Python.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.command_with_env(program, [] as [(&str, &str); 0])
    }

    /// As [`Launcher::command`], with more variables. Setting them on the command afterwards could
    /// replace a search path or the preloads; set here, they are added to.
    pub fn command_with_env(
        &self,
        program: impl AsRef<OsStr>,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Command {
        let mut command = Command::new(program);
        self.choose_devices(&mut command);
        command.envs(variables);
        // The loader searches a distribution's own folders anyway, and they must not hide the user's.
        if self.toolchain.root() != Path::new("/usr") {
            prepend(&mut command, LIBRARY_PATH, &self.toolchain.runtime_dir());
        }
        prepend(&mut command, LIBRARY_PATH, &self.roctx.join("lib"));
        prepend(&mut command, "PYTHONPATH", &self.roctx.join("python"));
        // Without it, HIP 6 loads no kernel from a file whose path holds a blank.
        if self.toolchain.library_dir().join("libamdhip64.so.6").exists() {
            preload(&mut command, &self.preloads.join("lib/librocspec_blank_paths.so"));
        }
        if self.target.is_simulated() {
            self.attach_software_gpu(&mut command);
        }
        // HIP compiles as it starts, and crashes if it has nowhere to write.
        let temporary = PathBuf::from(value(&command, "TMPDIR").unwrap_or_else(|| "/tmp".into()));
        if !(temporary.is_dir() && is_writable(&temporary)) {
            command.env("TMPDIR", self.toolchain.cache().root().join("tmp"));
        }
        command
    }

    fn choose_devices(&self, command: &mut Command) {
        let mut remove =
            |names: &[&str]| names.iter().for_each(|name| _ = command.env_remove(name));
        if self.target.is_simulated() {
            remove(&DEVICE_FILTERS);
            remove(&FOREIGN_SETTINGS);
        } else if let Some(devices) = &self.target.only_devices {
            remove(&DEVICE_FILTERS);
            command.env("ROCR_VISIBLE_DEVICES", devices);
        }
    }

    fn attach_software_gpu(&self, command: &mut Command) {
        command.env(rocspec_devices::SIM_ARCH_VARIABLE, &self.target.arch);
        command.env("ROCSPEC_SIM_GPUS", self.target.gpus.to_string());
        command.env("ROCSPEC_SIM_CACHE", self.toolchain.cache().root().join("comgr"));
        if let Some(findings) = &self.findings {
            command.env("ROCSPEC_SIM_CHECK", findings);
            // The runtime then lays out GPU addresses itself, the same way in every run.
            command.env("HSA_RESERVE_SVM", "1");
            // OpenMP's pool would hand out freed memory again without asking the runtime.
            command.env("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0");
        }
        preload(command, &self.preloads.join("lib/librocspec_sim.so"));
        // A program that loads an older libstdc++ first, as Python may, could not open HIP later.
        preload(command, &self.toolchain.runtime_dir().join("libstdc++.so.6"));
    }

    /// A command for a step of the user's own build, such as `make`: `ROCM_PATH` and `HIPCXX` name
    /// the toolchain, and compilers find the headers and libraries of ROCTx and for benchmarks.
    pub fn build_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("ROCM_PATH", self.toolchain.root()).env("HIPCXX", self.toolchain.clangxx());
        prepend(&mut command, "CPATH", &self.roctx.join("hip-tests"));
        prepend(&mut command, "CPATH", &self.roctx.join("include"));
        prepend(&mut command, "LIBRARY_PATH", &self.roctx.join("lib"));
        command
    }

    /// Builds `request` for the target, against ROCTx, and returns the program in the cache.
    pub fn compile(&self, request: &BuildRequest) -> Result<PathBuf, Error> {
        Ok(self.compile_for(request, &self.target.arch)?.path)
    }

    /// Builds `request` for `arch`, which need not be the target's, and copies the result to `out`.
    /// Returns the compiler's warnings.
    pub fn compile_to(
        &self,
        request: &BuildRequest,
        arch: &str,
        out: &Path,
    ) -> Result<String, Error> {
        if let Ok(existing) = fs::canonicalize(out) {
            let is_out = |source: &PathBuf| {
                fs::canonicalize(request.folder.join(source)).is_ok_and(|it| it == existing)
            };
            if request.sources.iter().any(is_out) {
                return Err(Error::OutputIsSource(out.into()));
            }
        }
        let built = self.compile_for(request, arch)?;
        // A program that is running cannot be written to, but it can be replaced.
        if out.is_file() {
            fs::remove_file(out).at("replace", out)?;
        }
        fs::copy(&built.path, out).at("write", out)?;
        Ok(built.warnings()?)
    }

    /// Builds `request` for `arch`, which need not be the target's, and leaves the result in the cache.
    pub fn compile_for(&self, request: &BuildRequest, arch: &str) -> Result<Built, Error> {
        let (include, lib) = (self.roctx.join("include"), self.roctx.join("lib"));
        let word = OsStr::new;
        // Before the user's flags, so that these win over AMD's in a ROCm that those name.
        let search = [word("-I"), include.as_os_str(), word("-L"), lib.as_os_str()];
        let run_path = [word("-Xlinker"), word("-rpath"), word("-Xlinker"), lib.as_os_str()];
        // After them, so that a program that asks for the older library calls that one.
        let link =
            "-Wl,--push-state,--as-needed,-lrocprofiler-sdk-roctx,-lrocspec_bench_ffi,--pop-state";
        // Searched last, so that a project that has hip-tests' own headers keeps them.
        let hip_tests = self.roctx.join("hip-tests");
        let after = [word(link), word("-idirafter"), hip_tests.as_os_str()];

        let maybe_unused = |words: &[&OsStr]| -> Vec<OsString> {
            let (start, end) = ("--start-no-unused-arguments", "--end-no-unused-arguments");
            [&[word(start)], words, &[word(end)]].concat().into_iter().map(Into::into).collect()
        };
        let lines = self.findings.as_ref().map(|_| word("-gline-tables-only"));
        let before = maybe_unused(&[&search[..], &run_path, lines.as_slice()].concat());
        let flags = [before, request.flags.clone(), maybe_unused(&after)].concat();
        Ok(self.toolchain.compile(&BuildRequest { flags, ..request.clone() }, arch)?)
    }
}
