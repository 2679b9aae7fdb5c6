//! The runtime and the compiler, from conda-forge: through micromamba if the user has it, else
//! through py-rattler, which pip can fetch.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use super::Workshop;
use crate::{Error, IoContext};

const CHANNEL: &str = "conda-forge";
const RATTLER: &str = "py-rattler==0.30.0";

/// Left unpinned, the last two would come from a later LLVM.
const PACKAGES: [&str; 8] = [
    "hip-runtime-amd=6.3.3",
    "rocm-device-libs=6.4.3",
    "clangxx=19.1.7",
    "lld=19.1.7",
    "clang-tools=19.1.7",
    "llvm-tools=19.1.7",
    "llvm-openmp=19.1.7",
    "libclang13=19.1.7",
];

/// Where in a home folder micromamba looks for mirrors, proxies and certificates.
const SETTINGS: [&str; 7] =
    [".condarc", ".conda/.condarc", ".conda/condarc.d", ".config", ".mamba", ".mambarc", ".netrc"];

pub(super) fn install(workshop: &Workshop) -> Result<(), Error> {
    let downloads = workshop.folder("conda")?;
    let mut command = if let Ok(micromamba) = which::which("micromamba") {
        // It refuses a folder that exists, even an empty one.
        let _ = fs::remove_dir(workshop.prefix);
        let mut command = Command::new(micromamba);
        command
            .args(["create", "--yes", "--override-channels", "--channel", CHANNEL, "--prefix"])
            .arg(workshop.prefix)
            .env("HOME", private_home(workshop)?)
            .env("MAMBA_ROOT_PREFIX", &downloads)
            .env("CONDA_PKGS_DIRS", downloads.join("pkgs"))
            .env("XDG_CACHE_HOME", &downloads)
            // Links into the downloads would dangle once those are removed.
            .env("MAMBA_ALLOW_SOFTLINKS", "false");
        command
    } else {
        let rattler = workshop.unpack_wheel(RATTLER, &[])?;
        let mut command = Command::new("python3");
        command
            .args(["-c", include_str!("install_with_rattler.py"), CHANNEL])
            .args([workshop.prefix, &downloads])
            .env("PYTHONPATH", rattler);
        command
    };
    workshop.run(command.args(PACKAGES).current_dir(&downloads)).map(drop)
}

/// micromamba lists each prefix that it makes in `~/.conda`, and fails if it may not write there.
/// So it gets a home of its own, with links to the user's settings.
fn private_home(workshop: &Workshop) -> Result<PathBuf, Error> {
    let private = workshop.folder("home")?;
    workshop.folder("home/.conda")?;
    if let Some(home) = std::env::home_dir() {
        for name in SETTINGS.iter().filter(|name| home.join(name).exists()) {
            symlink(home.join(name), private.join(name)).at("make", private.join(name))?;
        }
    }
    Ok(private)
}
