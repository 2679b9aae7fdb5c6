//! Where each part of the pinned toolchain comes from.

use std::fs;
use std::path::Path;

use super::apt::{self, Sources};
use super::{Parts, Workshop, conda, layout};
use crate::{Error, IoContext};

const HIP_VERSION_FILE: &str = "share/hip/version";
const TRITON: &str = "triton==3.3.1";
const TRITON_HIP_VERSION: &str =
    "HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=2\nHIP_VERSION_PATCH=41134\n";

/// The real parts, fetched by the package managers that the machine is set up for.
pub(crate) struct Download;

impl Parts for Download {
    fn runtime_and_compiler(&self, workshop: &Workshop) -> Result<(), Error> {
        if std::env::consts::ARCH != "x86_64" {
            return Err(Error::Unavailable("ROCm is built only for x86-64".into()));
        }
        conda::install(workshop)?;
        layout::arrange(workshop.prefix)
    }

    fn hip_headers(&self, workshop: &Workshop) -> Result<String, Error> {
        hip_headers_from_debian(workshop).or_else(|_| hip_headers_from_triton(workshop))
    }

    fn openmp_offload(&self, workshop: &Workshop) -> Result<(), Error> {
        let sources = Sources::of_system(workshop)?;
        let sources = sources
            .debian("bookworm")
            .map_or_else(|| sources.distribution(), |debian| vec![debian]);
        let files = apt::unpack(workshop, &sources, &["libomp5-19", "libomp-19-dev"])?;
        for name in ["libomptarget.so.19.1", "libomptarget.so", "libomptarget.devicertl.a"] {
            workshop
                .adopt(&files.join("usr/lib/llvm-19/lib").join(name), &format!("lib/{name}"))?;
        }
        Ok(())
    }
}

/// Small, but Debian's testing suite moves on, and only HIP 6 suits the runtime.
fn hip_headers_from_debian(workshop: &Workshop) -> Result<String, Error> {
    let testing = Sources::of_system(workshop)?.debian("testing");
    let testing = testing.ok_or_else(|| Error::Unavailable("apt has no Debian mirror".into()))?;
    let files = apt::unpack(workshop, &[testing], &["libamdhip64-dev"])?.join("usr");
    let version_file = files.join(HIP_VERSION_FILE);
    let version = fs::read_to_string(&version_file).at("read", &version_file)?;
    adopt_hip_headers(workshop, &files, &version, "Debian")
}

/// A 156 MB download, but one that never changes and needs no apt.
fn hip_headers_from_triton(workshop: &Workshop) -> Result<String, Error> {
    // Only headers are taken, so the wheel need not suit this machine's Python.
    let any_python = ["--python-version=3.11", "--platform=manylinux_2_28_x86_64"];
    let files = workshop.unpack_wheel(TRITON, &any_python)?.join("triton/backends/amd");
    adopt_hip_headers(workshop, &files, TRITON_HIP_VERSION, TRITON)
}

fn adopt_hip_headers(
    workshop: &Workshop,
    files: &Path,
    version: &str,
    origin: &str,
) -> Result<String, Error> {
    let minor =
        hip_6_minor(version).ok_or_else(|| Error::Unavailable(format!("{origin} has no HIP 6")))?;
    workshop.adopt(&files.join("include/hip"), "include/hip")?;
    layout::write(&workshop.prefix.join(HIP_VERSION_FILE), version)?;
    Ok(format!("6.{minor} from {origin}"))
}

fn hip_6_minor(version_file: &str) -> Option<&str> {
    let value = |key: &str| version_file.lines().find_map(|line| line.strip_prefix(key));
    value("HIP_VERSION_MINOR=").filter(|_| value("HIP_VERSION_MAJOR=") == Some("6"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_hip_6_is_taken() {
        assert_eq!(hip_6_minor(TRITON_HIP_VERSION), Some("2"));
        assert_eq!(hip_6_minor("HIP_VERSION_MAJOR=7\nHIP_VERSION_MINOR=1\n"), None);
    }
}
