//! Gets a workload ready to run: the test's own build steps, the compiler, or Cargo.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rocspec_launch::{BuildRequest, Launcher, python_interpreter, why_not_started};
use rocspec_manifest::{Case, Exit, Folders, Language, Plan, Workload};

use crate::error::{CaseError, Doing};
use crate::process::Supervisor;
use crate::readings;
use crate::runtime::Runtime;
use crate::tail::tail;
use crate::text::Quoted;

/// Does each job once, however many cases ask for it at the same time.
struct Once<T>(Mutex<HashMap<PathBuf, Slot<T>>>);

type Slot<T> = Arc<OnceLock<Result<T, CaseError>>>;

impl<T: Clone> Once<T> {
    fn get(
        &self,
        key: PathBuf,
        job: impl FnOnce() -> Result<T, CaseError>,
    ) -> Result<T, CaseError> {
        let slot = Arc::clone(
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default(),
        );
        slot.get_or_init(job).clone()
    }
}

pub(crate) struct Builder {
    supervisor: Arc<Supervisor>,
    steps: Once<()>,
    packages: Once<PathBuf>,
}

impl Builder {
    pub(crate) fn new(supervisor: Arc<Supervisor>) -> Self {
        Self { supervisor, steps: Once(Mutex::default()), packages: Once(Mutex::default()) }
    }

    /// What `{build}` stands for. Tests of one file that have the same steps share it.
    pub(crate) fn build_folder(
        case: &Case,
        outline: &Plan,
        launcher: &Launcher,
    ) -> Result<PathBuf, CaseError> {
        let words: Vec<_> = outline.build.iter().map(|step| &step.value).collect();
        let identity =
            format!("{:?} {:?} {words:?}", path::absolute(&case.source().path)?, launcher.target());
        let digest = blake3::hash(identity.as_bytes()).to_hex();
        Ok(launcher.toolchain().cache().folder(Path::new("kept").join(&digest[..20]))?)
    }

    /// The words that start the workload of `plan`, without its arguments.
    pub(crate) fn program(
        &self,
        case: &Case,
        plan: &Plan,
        folders: &Folders,
        runtime: &Runtime,
    ) -> Result<Vec<OsString>, CaseError> {
        let folder = case.source().folder();
        if !plan.build.is_empty() {
            let launcher = runtime.rocm()?;
            self.steps
                .get(folders.build.clone(), || self.run_steps(plan, folder, folders, launcher))?;
        }
        let words = match &plan.workload.value {
            Workload::Command(words) => command_words(words, folder),
            Workload::Recording(_) | Workload::Readings => {
                unreachable!("stored data is read, not run")
            }
            Workload::BuiltInBenchmarks => own_command(["bench"]),
            Workload::Instrument(instrument) => {
                let arch = runtime.rocm().ok().map(|launcher| ["--arch", &launcher.target().arch]);
                own_command(readings::command(*instrument, plan).chain(arch.into_iter().flatten()))
            }
            Workload::Python(script) => python(script),
            Workload::Cargo(package) => (self.packages)
                .get(folder.join(package), || self.cargo(package, folder))
                .map(|program| vec![program.into()]),
            Workload::Compiled { language, sources, flags } => {
                compile(*language, sources, flags, folder, runtime.rocm()?)
                    .map(|program| vec![program.into()])
            }
        };
        let words = words.map_err(|error| error.with_span(plan.workload.span))?;
        match plan.launcher.as_deref() {
            None | Some([]) => Ok(words),
            Some(launcher) => Ok([command_words(launcher, folder)?, words].concat()),
        }
    }

    fn run_steps(
        &self,
        plan: &Plan,
        folder: &Path,
        folders: &Folders,
        launcher: &Launcher,
    ) -> Result<(), CaseError> {
        // Another process may be running another case of the same test, as under nextest.
        let lock_path = folders.build.with_extension("lock");
        let lock = File::create(&lock_path).and_then(|file| file.lock().map(|()| file));
        let _lock = lock.doing(|| format!("lock {}", lock_path.display()))?;
        for step in &plan.build {
            let words = command_words(&step.value, folder)?;
            let mut command = launcher.build_command(&words[0]);
            command.args(&words[1..]).current_dir(folder).env("PATH", path_with_rocspec()?);
            command.env("ROCSPEC_BACKEND", launcher.target().backend.name());
            self.run_tool(&mut command, None).map_err(|error| error.with_span(step.span))?;
        }
        Ok(())
    }

    fn cargo(&self, package: &str, folder: &Path) -> Result<PathBuf, CaseError> {
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args(["build", "--message-format=json-render-diagnostics", "--package", package]);
        let messages = tempfile::NamedTempFile::new()?;
        self.run_tool(command.current_dir(folder), Some(messages.reopen()?))?;
        let programs: Vec<PathBuf> = (fs::read_to_string(messages.path())?.lines())
            .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok())
            .filter_map(|message| Some(message["executable"].as_str()?.into()))
            .collect();
        match programs.as_slice() {
            [only] => Ok(only.clone()),
            _ => programs.iter().find(|program| program.ends_with(package)).cloned().ok_or_else(
                || {
                    let count = programs.len();
                    CaseError::new(format!(
                        "`{package}` has {count} programs and none of that name"
                    ))
                },
            ),
        }
    }

    /// Runs a build tool, whose output is shown only if it fails.
    fn run_tool(&self, command: &mut Command, stdout: Option<File>) -> Result<(), CaseError> {
        let log = tempfile::NamedTempFile::new()?;
        let shared = || log.as_file().try_clone();
        command.stdin(Stdio::null()).stdout(stdout.map_or_else(shared, Ok)?).stderr(shared()?);
        let program = command.get_program().display().to_string();
        let ended = self.supervisor.run(command, None).map_err(|cause| {
            CaseError::new(format!("cannot run `{program}`: {}", why_not_started(&program, &cause)))
        })?;
        if ended.status.success() {
            return Ok(());
        }
        let (exit, output) = (Exit::from(ended.status), Quoted(&tail(log.path())).to_string());
        Err(CaseError::new(format!("the build step `{program}` ended with {exit}\n{output}")))
    }
}

/// A program that is given by a path is relative to the manifest, wherever it then runs.
fn command_words(words: &[String], folder: &Path) -> Result<Vec<OsString>, CaseError> {
    let program = match &words[0] {
        name if name.contains('/') => path::absolute(folder.join(name))?.into(),
        name => name.into(),
    };
    Ok([program].into_iter().chain(words[1..].iter().map(OsString::from)).collect())
}

/// `PATH`, on which build steps and workloads also find this very `rocspec`.
pub(crate) fn path_with_rocspec() -> Result<OsString, CaseError> {
    let own_folder = std::env::current_exe()?.parent().map(Path::to_owned);
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths(std::env::split_paths(&inherited).chain(own_folder))?)
}

/// A test harness that links the runner is not the command, which it must then find on `PATH`.
fn own_command<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Vec<OsString>, CaseError> {
    let own = Some(std::env::current_exe()?).filter(|program| program.ends_with("rocspec"));
    let program = own.map_or("rocspec".into(), OsString::from);
    Ok([program].into_iter().chain(words.into_iter().map(OsString::from)).collect())
}

fn existing(file: &Path) -> Result<PathBuf, CaseError> {
    fs::metadata(file).doing(|| format!("read {}", file.display()))?;
    Ok(path::absolute(file)?)
}

fn python(script: &Path) -> Result<Vec<OsString>, CaseError> {
    Ok(vec![python_interpreter(), existing(script)?.into()])
}

fn compile(
    language: Language,
    sources: &[PathBuf],
    flags: &[String],
    folder: &Path,
    launcher: &Launcher,
) -> Result<PathBuf, CaseError> {
    let request = BuildRequest {
        // The two are alike, but `manifest` may not depend on a crate that starts processes.
        language: match language {
            Language::Hip => rocspec_launch::Language::Hip,
            Language::OpenMp => rocspec_launch::Language::OpenMp,
            Language::Cpp => rocspec_launch::Language::Cpp,
        },
        sources: sources.iter().map(|source| existing(source)).collect::<Result<_, _>>()?,
        flags: flags.iter().map(OsString::from).collect(),
        folder: folder.to_owned(),
    };
    Ok(launcher.compile(&request)?)
}
