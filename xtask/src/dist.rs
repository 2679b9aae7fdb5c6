//! `cargo xtask dist`: an archive that works wherever it is unpacked. See `docs/installing.md`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::workspace::{self, Build};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each library's name for the linker, and its version.
const LIBRARIES: [(&str, u8); 2] = [("librocprofiler-sdk-roctx.so", 1), ("libroctx64.so", 4)];

/// Each shell, and where in a prefix it looks for a completion.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/rocspec"),
    ("fish", "share/fish/vendor_completions.d/rocspec.fish"),
    ("zsh", "share/zsh/site-functions/_rocspec"),
];

/// Nothing of the packer's account, umask or clock goes into the archive.
const TAR_FLAGS: [&str; 6] = [
    "--sort=name",
    "--owner=0",
    "--group=0",
    "--numeric-owner",
    "--mode=u=rwX,go=rX",
    "--mtime=2000-01-01T00:00:00Z",
];

#[derive(clap::Args)]
pub struct Dist {
    /// The folder that gets the archive [default: dist, in the target folder]
    #[arg(long, short, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

impl Dist {
    /// Returns the path of the archive.
    pub fn run(self) -> Result<PathBuf> {
        let build = Build::release()?;
        let name = format!("rocspec-{VERSION}-{}-linux", std::env::consts::ARCH);
        let stage = tempfile::tempdir()?;
        lay_out(&build, &stage.path().join(&name))?;

        let beside_profiles = || Some(build.program.parent()?.with_file_name("dist"));
        let folder = self.output.or_else(beside_profiles).context("there is no target folder")?;
        let archive = folder.join(format!("{name}.tar.gz"));
        let mut tar = Command::new("tar");
        tar.args(["--create", "--gzip", "--file=-"]).args(TAR_FLAGS).arg(name);
        write(&archive, output_of(tar.current_dir(stage.path()))?)?;
        Ok(archive)
    }
}

fn lay_out(build: &Build, prefix: &Path) -> Result<()> {
    let (root, roctx) = (workspace::root(), build.embedded.join("roctx"));
    copy(&build.program, &prefix.join("bin/rocspec"))?;
    copy(&root.join("LICENSE"), &prefix.join("share/doc/rocspec/LICENSE"))?;
    for (link, version) in LIBRARIES {
        let library = format!("{link}.{version}");
        copy(&roctx.join("lib").join(&library), &prefix.join("lib").join(&library))?;
        symlink(library, prefix.join("lib").join(link))?;
    }
    for (shell, path) in COMPLETIONS {
        let script = output_of(Command::new(&build.program).args(["completions", shell]))?;
        write(&prefix.join(path), script)?;
    }
    copy_texts(&roctx.join("include"), &prefix.join("include"))?;
    copy_texts(&roctx.join("lib/cmake"), &prefix.join("lib/cmake"))?;
    copy_texts(&root.join("cmake"), &prefix.join("lib/cmake/rocspec"))?;
    copy_texts(&root.join("xtask/dist"), prefix)
}

/// Copies a tree of text files, with the version in place of `@VERSION@`.
fn copy_texts(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from) {
        let path = entry?.into_path();
        if path.is_file() {
            let text = fs::read_to_string(&path)
                .with_context(|| format!("cannot read {}", path.display()))?;
            write(&to.join(path.strip_prefix(from)?), text.replace("@VERSION@", VERSION))?;
        }
    }
    Ok(())
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    make_parent(to)?;
    fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(())
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    make_parent(path)?;
    fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}

fn make_parent(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}

fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(output.stdout)
}
