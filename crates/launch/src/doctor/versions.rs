//! The versions of all that lies between a program and the card.

use std::fs;

use rocspec_toolchain::Toolchain;

use crate::Backend;
use crate::card::Machine;

/// What each part is called and its version, for whoever looks into a fault from afar.
pub fn versions(backend: Backend) -> Vec<(&'static str, String)> {
    let machine = Machine::from_env();
    let (toolchain, driver) = match backend {
        Backend::Amd => (Toolchain::system().ok(), driver(&machine)),
        Backend::Sim => (Toolchain::pinned_if_installed().ok().flatten(), "none: simulated".into()),
    };
    let system = machine.read("etc/os-release").and_then(|text| {
        let name = text.lines().find_map(|line| line.strip_prefix("PRETTY_NAME="))?;
        Some(name.trim_matches('"').to_owned())
    });
    let found = [
        ("ROCm", toolchain.as_ref().and_then(rocm)),
        ("HIP library", toolchain.as_ref().and_then(hip_library)),
        ("driver", Some(driver)),
        ("Linux", machine.read("proc/sys/kernel/osrelease")),
        ("system", system),
    ];
    found.map(|(part, version)| (part, version.unwrap_or_else(|| "unknown".into()))).into()
}

fn driver(machine: &Machine) -> String {
    // Only the module of AMD's own packages has a version.
    match (machine.read("sys/module/amdgpu/version"), machine.read("sys/module/amdgpu/initstate")) {
        (Some(version), _) => format!("amdgpu {version}"),
        (None, Some(_)) => "amdgpu, as it comes with this Linux".into(),
        (None, None) => "no amdgpu module was found".into(),
    }
}

fn rocm(toolchain: &Toolchain) -> Option<String> {
    let root = toolchain.root();
    match toolchain.receipt() {
        Some(_) => Some(format!("{}, pinned", root.file_name()?.display())),
        None => Some(fs::read_to_string(root.join(".info/version")).ok()?.trim().to_owned()),
    }
}

/// The name of the file holds the whole version, also where a distribution has no `.info`.
fn hip_library(toolchain: &Toolchain) -> Option<String> {
    let links = ["libamdhip64.so.7", "libamdhip64.so.6"].map(|it| toolchain.library_dir().join(it));
    let file = links.iter().find_map(|link| fs::canonicalize(link).ok())?;
    Some(file.file_name()?.display().to_string())
}
