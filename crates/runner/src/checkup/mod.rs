//! `rocspec doctor --report`: tries each instrument on a backend, and writes what came of it into
//! one text that its owner can send.
//!
//! Each step is a `rocspec` command of its own, so that a crash or a hang ends only that step. The
//! report grows step by step, so that it also outlasts a crash of the machine.

mod private;
mod steps;
mod text;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rocspec_launch::{Backend, BackendChoice, Launcher, Target, doctor};
use rocspec_manifest::Exit;

use self::private::Private;
use self::steps::{FILES, RESULTS, STEPS, Step};
use self::text::Outcome;
use crate::Error;
use crate::error::Doing;
use crate::process::{Stop, Supervisor};
use crate::results::{Conclusion, Results, Status};
use crate::tail::last_lines;

/// Of a step's output.
const LINES_KEPT: usize = 150;

/// They change what ROCm does. No other variable is reported, since any could hold a secret.
const REPORTED_VARIABLES: [&str; 7] = [
    "ROCM_PATH",
    "ROCR_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "CUDA_VISIBLE_DEVICES",
    "HSA_OVERRIDE_GFX_VERSION",
    "HSA_ENABLE_SDMA",
    "HSA_XNACK",
];

/// What a CI job sets for its own tests would select or report ours otherwise.
const VARIABLES_OF_CI: [&str; 6] = [
    "AMDGPU_FAMILIES",
    "AMDGPU_TARGETS",
    "GITHUB_ACTIONS",
    "SHARD_INDEX",
    "TEST_TYPE",
    "TOTAL_SHARDS",
];

/// Runs every step with the command `rocspec`, each for at most `limit`, and writes the report to
/// `path`. Progress goes to standard error.
pub fn run(
    rocspec: &Path,
    choice: BackendChoice,
    limit: Duration,
    path: &Path,
) -> Result<Conclusion, Error> {
    let target = match Target::resolve_one(choice, None) {
        Err(error @ rocspec_launch::Error::Nvidia) => return Err(error.into()),
        target => target,
    };
    // A card that cannot be used is worth a report too.
    let backend = target.as_ref().map_or(Backend::Amd, |target| target.backend);
    let writing = || format!("write {}", path.display());
    let mut file = File::create(path).doing(writing)?;
    // An installation is under no time limit. If it fails, the steps say why.
    let _ = target.as_ref().map(Launcher::new);

    let folder = tempfile::Builder::new().prefix("rocspec-").tempdir().and_then(furnish);
    let folder =
        folder.doing(|| "create a folder; set TMPDIR to one that can be written".into())?;
    let supervisor = Supervisor::of_this_process().doing(|| "handle Ctrl-C".to_owned())?;
    let private = Private::of_this_user();
    let checkup =
        Checkup { rocspec, backend, limit, folder: folder.path(), supervisor: &supervisor };
    let mut add = |text: String| {
        file.write_all(text.as_bytes()).doing(writing)?;
        // It fails for a pipe, which has nothing to lose.
        let _ = file.sync_data();
        Ok::<_, Error>(())
    };

    let facts = facts(backend, target.ok().as_ref(), &private);
    add(text::head(backend, &facts))?;
    let mut outcomes: Vec<(&str, Outcome)> = Vec::new();
    for step in STEPS.iter().take_while(|_| !supervisor.is_interrupted()) {
        add(text::beginning(step.name, &step.words()))?;
        let has_passed = |name| outcomes.contains(&(name, Outcome::Passed));
        let started = Instant::now();
        let (outcome, output) = match step.needs.filter(|&name| !has_passed(name)) {
            Some(name) => (Outcome::Skipped(format!("`{name}` did not pass")), Vec::new()),
            None => checkup.take(step).doing(|| format!("run {}", rocspec.display()))?,
        };
        let outcome = outcome.map_reason(|reason| private.hide(reason));
        let output: Vec<_> = output.iter().map(|line| private.hide(line)).collect();
        add(text::end(&output, &outcome, started.elapsed()))?;
        eprint!("{}", text::row(step.name, &outcome));
        outcomes.push((step.name, outcome));
    }
    add(text::summary(&outcomes))?;
    eprintln!("rocspec: wrote {}; read it before you send it", path.display());

    let has_failed = outcomes.iter().any(|(_, outcome)| matches!(outcome, Outcome::Failed(_)));
    Ok(match (supervisor.is_interrupted(), has_failed) {
        (true, _) => Conclusion::Interrupted,
        (false, true) => Conclusion::Failed,
        (false, false) => Conclusion::Held,
    })
}

fn furnish(folder: tempfile::TempDir) -> io::Result<tempfile::TempDir> {
    for (name, text) in FILES {
        let path = folder.path().join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, text)?;
    }
    Ok(folder)
}

fn facts(
    backend: Backend,
    target: Option<&Target>,
    private: &Private,
) -> Vec<(&'static str, String)> {
    let card =
        target.map_or("none that can be used".into(), |Target { gpus, gpu, arch, .. }| {
            let kind = if backend == Backend::Sim { "a model of " } else { "" };
            format!("{kind}{gpus} x {gpu} ({arch})")
        });
    let variables = (REPORTED_VARIABLES.into_iter())
        .filter_map(|name| Some((name, std::env::var_os(name)?.display().to_string())));
    let found = doctor::versions(backend).into_iter().chain(variables);
    let own = [
        ("rocspec", env!("CARGO_PKG_VERSION").to_owned()),
        ("backend", backend.to_string()),
        ("card", card),
    ];
    own.into_iter().chain(found.map(|(name, value)| (name, private.hide(&value)))).collect()
}

struct Checkup<'a> {
    rocspec: &'a Path,
    backend: Backend,
    limit: Duration,
    folder: &'a Path,
    supervisor: &'a Supervisor,
}

impl Checkup<'_> {
    /// What came of a step, and the end of its output.
    fn take(&self, step: &Step) -> io::Result<(Outcome, Vec<String>)> {
        let (log, results) = (self.folder.join("output"), self.folder.join(RESULTS));
        let output = File::create(&log)?;
        let _ = fs::remove_file(&results);
        let mut command = Command::new(self.rocspec);
        command.args(step.words()).current_dir(self.folder);
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        command.env("ROCSPEC_BACKEND", self.backend.name()).env("NO_COLOR", "1");
        // What a failed case keeps then goes when the folder does.
        command.env("TMPDIR", self.folder);
        // A relative path would start from the step's folder.
        for name in ["ROCSPEC_CACHE_DIR", "ROCM_PATH"] {
            let path = std::env::var_os(name).and_then(|path| std::path::absolute(path).ok());
            command.envs(path.map(|path| (name, path)));
        }
        VARIABLES_OF_CI.iter().for_each(|name| _ = command.env_remove(name));

        let ended = self.supervisor.run(&mut command, Some(self.limit))?;
        let outcome = match ended.stop {
            Some(Stop::TimedOut) => Outcome::Failed(format!("timed out after {:?}", self.limit)),
            Some(Stop::Interrupted) => Outcome::Skipped("interrupted".into()),
            None if !ended.status.success() => {
                Outcome::Failed(Exit::from(ended.status).to_string())
            }
            None => skip_in(&results).map_or(Outcome::Passed, Outcome::Skipped),
        };
        Ok((outcome, last_lines(&log, LINES_KEPT)))
    }
}

/// `rocspec test` exits with 0 also when it could not check.
fn skip_in(results: &Path) -> Option<String> {
    let results: Results = serde_json::from_slice(&fs::read(results).ok()?).ok()?;
    let case = results.cases.into_iter().find(|case| case.status != Status::Passed)?;
    Some(case.reason.unwrap_or_else(|| "some of its checks were skipped".into()))
}
