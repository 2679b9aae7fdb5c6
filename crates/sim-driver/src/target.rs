//! What a program's GPU code was built for, and whether the modelled chip can run it.

use std::fmt;

use rocspec_devices::Chip;

/// What precedes the architecture wherever AMD's tools name a target.
const TRIPLE: &[u8] = b"amdgcn-amd-amdhsa--";
const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// An architecture with its features, such as `gfx90a:xnack+`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target(String);

impl Target {
    /// The first target named in `bytes`: an ISA name, the id of a bundle's entry, or a whole code
    /// object, whose metadata names its target.
    pub fn find_in(bytes: &[u8]) -> Option<Self> {
        let start = bytes.windows(TRIPLE.len()).position(|window| window == TRIPLE)? + TRIPLE.len();
        let name = bytes[start..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b":+-".contains(byte));
        Some(Self(name.map(|&byte| char::from(byte)).collect()))
    }

    /// The target of the software GPU when it models `chip`.
    pub fn of(chip: &Chip) -> Self {
        // The modelled chips without error correction have neither feature.
        Self(format!("{}{}", chip.name, if chip.sram_ecc { ":sramecc+:xnack-" } else { "" }))
    }

    fn architecture(&self) -> &str {
        self.0.split(':').next().unwrap_or_default()
    }

    /// Code runs if it names the device's architecture, and only features that the device has.
    pub fn runs_on(&self, device: &Self) -> bool {
        self.0.split(':').all(|part| device.0.split(':').any(|offered| offered == part))
    }
}

/// Code for other GPUs than the one modelled.
#[derive(Debug)]
pub struct Mismatch {
    pub built_for: Vec<Target>,
    pub device: Target,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let built_for: Vec<&str> = self.built_for.iter().map(|target| target.0.as_str()).collect();
        let architecture = self.device.architecture();
        let features_matter =
            self.built_for.iter().any(|target| target.architecture() == architecture);
        let device = if features_matter { &self.device.0 } else { architecture };
        write!(
            f,
            "the program's GPU code was built for {}, but this GPU is a {device}; ",
            built_for.join(", ")
        )?;
        write!(f, "build it with `--arch {architecture}`")
    }
}

/// One GPU's code object within a fat binary.
#[derive(Debug, PartialEq, Eq)]
pub struct BundleEntry {
    pub target: Target,
    pub offset: u64,
    pub len: u64,
}

/// The code objects for AMD GPUs that a fat binary lists, as far as `header` reaches.
pub fn bundle_entries(header: &[u8]) -> Vec<BundleEntry> {
    fn number(bytes: &mut &[u8]) -> Option<u64> {
        let (number, rest) = bytes.split_first_chunk()?;
        *bytes = rest;
        Some(u64::from_le_bytes(*number))
    }
    let mut rest = header.strip_prefix(BUNDLE_MAGIC).unwrap_or_default();
    let count = number(&mut rest).unwrap_or(0);
    let entries = (0..count).map_while(|_| {
        let (offset, len, id_len) = (number(&mut rest)?, number(&mut rest)?, number(&mut rest)?);
        let id = rest.split_off(..id_len as usize)?;
        Some(Target::find_in(id).map(|target| BundleEntry { target, offset, len }))
    });
    entries.flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(name: &str) -> Target {
        Target(name.into())
    }

    #[test]
    fn code_runs_only_on_its_architecture_with_the_features_it_names() {
        let runs = |name| target(name).runs_on(&Target::of(Chip::DEFAULT));
        assert_eq!(["gfx942", "gfx942:xnack-", "gfx942:sramecc+:xnack-"].map(runs), [true; 3]);
        assert_eq!(["gfx90a", "gfx94", "gfx942:xnack+", "gfx942:sramecc-"].map(runs), [false; 4]);
    }

    #[test]
    fn a_target_ends_where_the_metadata_goes_on() {
        let metadata =
            b"\xadamdhsa.target\xd9\x20amdgcn-amd-amdhsa--gfx90a:xnack+\xaeamdhsa.version";
        assert_eq!(Target::find_in(metadata), Some(target("gfx90a:xnack+")));
    }

    #[test]
    fn a_bundle_lists_its_gpus_as_far_as_it_is_whole() {
        let mut bundle = [BUNDLE_MAGIC, &3u64.to_le_bytes()].concat();
        let ids = [
            "host-x86_64-unknown-linux--",
            "hipv4-amdgcn-amd-amdhsa--gfx90a",
            "hipv4-amdgcn-amd-amdhsa--gfx1100",
        ];
        for (n, id) in (0..).zip(ids) {
            bundle.extend([4096 * n, 100 + n, id.len() as u64].map(u64::to_le_bytes).concat());
            bundle.extend(id.bytes());
        }
        let first = BundleEntry { target: target("gfx90a"), offset: 4096, len: 101 };
        assert_eq!(bundle_entries(&bundle)[1].target, target("gfx1100"));
        assert_eq!(bundle_entries(&bundle[..bundle.len() - 1]), [first]);
        assert_eq!(bundle_entries(&bundle[1..]), []);
    }

    #[test]
    fn features_are_shown_when_they_are_the_difference() {
        let mismatch = Mismatch {
            built_for: vec![target("gfx942:xnack+")],
            device: Target::of(Chip::DEFAULT),
        };
        assert!(
            mismatch
                .to_string()
                .contains("for gfx942:xnack+, but this GPU is a gfx942:sramecc+:xnack-;")
        );
    }
}
