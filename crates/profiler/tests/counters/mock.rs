//! Builds the mock sdk, and runs its scripts under the counter tool.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::{LazyLock, OnceLock};

use rocspec_launch::{Launcher, Target};
use rocspec_profiler::counters::{CounterError, CounterRun, CounterTrace};
use rocspec_record::RUNTIME_ENVIRONMENT;
use tempfile::TempDir;

use crate::include_folder;

pub static V0: Mock = Mock::new("v0", Some(0), &[]);
pub static V1: Mock = Mock::new("v1", Some(1), &[]);
pub static INCOMPLETE: Mock = Mock::new("incomplete", Some(1), &["-DINCOMPLETE"]);
pub static FROM_HEADERS: Mock = Mock::new("headers", None, &["-D__HIP_PLATFORM_AMD__"]);

pub fn launcher() -> &'static Launcher {
    static LAUNCHER: LazyLock<Launcher> =
        LazyLock::new(|| Launcher::new(&Target::simulated("gfx942").unwrap()).unwrap());
    &LAUNCHER
}

pub struct Mock {
    name: &'static str,
    /// Of the sdk that it stands in for; `None` takes AMD's headers.
    major: Option<u32>,
    flags: &'static [&'static str],
    library: OnceLock<PathBuf>,
}

impl Mock {
    const fn new(name: &'static str, major: Option<u32>, flags: &'static [&'static str]) -> Self {
        Self { name, major, flags, library: OnceLock::new() }
    }

    fn build(&self) -> PathBuf {
        let mut cc = Command::new("cc");
        let major = match self.major {
            Some(major) => {
                cc.arg(format!("-DROCPROFILER_VERSION_MAJOR={major}"));
                major
            }
            None => {
                let include = include_folder::find().unwrap();
                cc.arg("-isystem").arg(&include);
                include.join("rocprofiler-sdk/counter_config.h").exists().into()
            }
        };
        let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("sdk-{}.so", self.name));
        cc.args(["-shared", "-fPIC", &format!("-Wl,-soname,librocprofiler-sdk.so.{major}")]);
        cc.args(self.flags).arg("tests/counters/mock_sdk.c").arg("-ldl").arg("-o").arg(&library);
        assert!(cc.status().unwrap().success());
        library
    }

    pub fn run(&self, names: &str, script: &str) -> Outcome {
        self.run_with(names, script, false)
    }

    pub fn run_with(&self, names: &str, script: &str, start_paused: bool) -> Outcome {
        let (sdk, log) = (self.library.get_or_init(|| self.build()), tempfile::tempdir().unwrap());
        let run = CounterRun::with_sdk(launcher(), sdk.clone(), log.path()).unwrap();
        let run = run.start_paused(start_paused);
        let mut command = Command::new("false");
        command.env("MOCK_SCRIPT", script).envs(RUNTIME_ENVIRONMENT);
        run.prepare(&mut command, &[names]);
        let status = command.status().unwrap();
        Outcome { status, result: run.finish(status), _log: log }
    }
}

pub struct Outcome {
    status: ExitStatus,
    result: Result<CounterTrace, CounterError>,
    _log: TempDir,
}

impl Outcome {
    #[track_caller]
    pub fn trace(&self) -> &CounterTrace {
        self.result.as_ref().unwrap()
    }

    /// Why there are no values, though the workload ran to its end.
    #[track_caller]
    pub fn error(self) -> String {
        assert!(self.status.success(), "{}", self.status);
        self.result.unwrap_err().to_string()
    }
}
