//! Writes a first manifest for a program, from what several traced runs of it have in common.

mod copies;
mod kernels;
mod line;
mod markers;
mod observe;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use miette::Diagnostic;
use rocspec_launch::Launcher;
use rocspec_manifest::Exit;
use thiserror::Error;

use self::line::{list, quoted};
use self::observe::Run;
use crate::error::Doing;

/// The arguments of `rocspec init`, but for the target.
#[derive(Debug, Clone, clap::Args)]
pub struct Options {
    /// Write to this file, which must not exist yet [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// The test's name [default: the program's]
    #[arg(long, value_parser = name)]
    pub name: Option<String>,

    /// How often the program is run
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(2..=100))]
    pub runs: u8,

    /// Accept a program that fails, and expect it to fail in the same way
    #[arg(long)]
    pub allow_failure: bool,

    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    pub words: Vec<String>,
}

fn name(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("a name cannot be blank") } else { Ok(text.to_owned()) }
}

/// Why no manifest was written.
#[derive(Debug, Error, Diagnostic)]
pub enum Error {
    /// The output would replace a file.
    #[error("{} exists already", .0.display())]
    #[diagnostic(help("name another file, or leave `-o` out to write to standard output"))]
    Exists(PathBuf),
    /// The program did not end with code 0.
    #[error("`{program}` ended with {exit}, so no manifest was written")]
    #[diagnostic(help("if it is meant to fail, add `--allow-failure`"))]
    Failed {
        /// Its first word.
        program: String,
        /// How it ended.
        exit: Exit,
    },
    /// Two runs ended differently.
    #[error("one run ended with {0} and another with {1}, so no manifest would pass")]
    Unsteady(Exit, Exit),
    /// No kernel, copy or marker is in every trace.
    #[error("no kernel, copy or marker was traced in every run of `{0}`")]
    #[diagnostic(help(
        "a program that is linked statically or clears its environment does not load the profiler"
    ))]
    NothingTraced(String),
    /// A trace breaks a rule that every test checks.
    #[error("the trace would fail any test: expected {0}")]
    Unsound(String),
    /// The program could not be traced.
    #[error(transparent)]
    Profiler(#[from] rocspec_profiler::Error),
    /// Its trace could not be read.
    #[error(transparent)]
    Trace(#[from] rocspec_trace::Error),
    /// The machine refused something.
    #[error(transparent)]
    System(#[from] crate::Error),
}

/// Runs the program of `options` and writes its manifest. Its own output goes to standard error.
pub fn run(options: &Options, launcher: &Launcher) -> Result<(), Error> {
    if let Some(file) = options.output.as_ref().filter(|file| file.symlink_metadata().is_ok()) {
        return Err(Error::Exists(file.clone()));
    }
    let runs = observe::all(options, launcher)?;
    let expectations =
        expectations(&runs).ok_or_else(|| Error::NothingTraced(options.words[0].clone()))?;
    let draft = |way_here: &Path| manifest(options, launcher, &runs, way_here, &expectations);
    match &options.output {
        Some(file) => write_new(file, draft).doing(|| format!("write {}", file.display()))?,
        None => (draft(Path::new("")).and_then(|text| io::stdout().write_all(text.as_bytes())))
            .doing(|| "write the manifest".to_owned())?,
    }
    Ok(())
}

/// The lines of `expect`, or `None` if they would find no row.
fn expectations(runs: &[Run]) -> Option<Vec<String>> {
    let mut lines = [kernels::lines(runs), copies::lines(runs), markers::lines(runs)].concat();
    if lines.is_empty() {
        return None;
    }
    if runs.iter().all(|run| run.kernels.is_empty()) {
        lines.extend(kernels::NONE.map(str::to_owned));
    }
    Some(lines)
}

/// `way_here` leads from the manifest's folder to the current one.
fn manifest(
    options: &Options,
    launcher: &Launcher,
    runs: &[Run],
    way_here: &Path,
    expectations: &[String],
) -> io::Result<String> {
    let way_here = way_here.to_str().ok_or_else(|| io::Error::other("its path is not UTF-8"))?;
    let mut words = options.words.clone();
    let program = Path::new(&options.words[0]);
    // A bare name is looked up in `PATH`, and the arguments are read from `cwd`.
    if words[0].contains('/') && !way_here.is_empty() {
        words[0] = Path::new(way_here)
            .join(program)
            .components()
            .collect::<PathBuf>()
            .display()
            .to_string();
    }
    let own_name = program.file_name().unwrap_or_default().to_string_lossy();
    let target = launcher.target();
    let gpu = if target.is_simulated() { "the software GPU" } else { &target.gpu };

    let mut lines = vec![
        format!("# What {} runs had in common, on {gpu} ({}).", runs.len(), target.arch),
        "[[test]]".to_owned(),
        format!("name = {}", quoted(options.name.as_deref().unwrap_or(&own_name))),
        format!("command = {}", list(&words)),
    ];
    if !way_here.is_empty() {
        lines.push(format!("cwd = {}", quoted(way_here)));
    }
    // Five times the slowest run, where that is more than the default.
    let minutes = runs.iter().map(|run| run.took.as_secs().div_ceil(12)).max();
    lines.extend(minutes.filter(|&minutes| minutes > 5).map(|it| format!("timeout = \"{it}min\"")));
    lines.push(match runs[0].exit {
        Exit::Code(code) => format!("exit = {{ code = {code} }}"),
        Exit::Signal(number) => match nix::sys::signal::Signal::try_from(number) {
            Ok(signal) => format!("exit = {{ signal = \"{signal}\" }}"),
            Err(_) => return Err(io::Error::other(format!("signal {number} has no name"))),
        },
    });
    lines.push("expect = [".to_owned());
    lines.extend(expectations.iter().map(|line| format!("  {line}")));
    Ok(lines.join("\n") + "\n]\n")
}

fn write_new(file: &Path, draft: impl Fn(&Path) -> io::Result<String>) -> io::Result<()> {
    let folder = Path::new(".").join(file.parent().unwrap_or(file));
    fs::create_dir_all(&folder)?;
    // `..` follows the folders as they really are, and not the links that led to them.
    let text = draft(&way(&folder.canonicalize()?, &Path::new(".").canonicalize()?))?;
    let written = File::create_new(file)?.write_all(text.as_bytes());
    written.inspect_err(|_| _ = fs::remove_file(file))
}

/// The relative path from one canonical folder to another.
fn way(from: &Path, to: &Path) -> PathBuf {
    let shared =
        from.components().zip(to.components()).take_while(|(one, other)| one == other).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}
