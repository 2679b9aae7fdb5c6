//! Finds AMD cards by reading what the kernel driver publishes. It never opens a GPU.

#[cfg(test)]
pub(crate) mod mock;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rocspec_devices::TargetVersion;
use rocspec_toolchain::is_writable;

use crate::Error;

const NODES: &str = "sys/devices/virtual/kfd/kfd/topology/nodes";
const PCI_DEVICES: &str = "sys/bus/pci/devices";
const AMD_VENDOR: &str = "0x1002";
/// Display controllers and processing accelerators.
const GPU_CLASSES: [&str; 2] = ["0x03", "0x12"];

const PASS_DEVICES: &str = "A container needs --device /dev/kfd --device /dev/dri.";
const JOIN_GROUP: &str =
    "Join the file's group, as with `sudo usermod -aG render,video $USER`, and log in again.";

/// A card that this user can run programs on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Card {
    /// Its number in `ROCR_VISIBLE_DEVICES`.
    pub index: usize,
    pub arch: String,
    pub model: String,
    pub wave: u32,
    pub simds: u64,
    unique_id: u64,
    render_minor: u64,
}

/// Tells one card of a machine from the others.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CardId {
    /// The same in every process on the machine, whichever cards it sees. Fit for a file's name.
    pub identity: String,
    /// Its number in `ROCR_VISIBLE_DEVICES`.
    pub index: usize,
}

impl Card {
    /// By its render node: many cards have no unique id, and the partitions of one may share it.
    pub(crate) fn id(&self) -> CardId {
        CardId { identity: format!("renderD{}", self.render_minor), index: self.index }
    }
}

/// What the search for cards depends on.
pub(crate) struct Machine {
    /// The folder that holds `sys` and `dev`.
    root: PathBuf,
    /// Variables that each narrow the list of cards, in the order in which the runtime applies them.
    filters: Vec<(&'static str, String)>,
}

impl Machine {
    /// `ROCSPEC_SYSTEM_ROOT` stands in for `/`, so that a test can describe any machine.
    pub(crate) fn from_env() -> Self {
        let filter = |name| Some((name, std::env::var(name).ok()?));
        let hip_filter = |name| filter(name).filter(|(_, list)| !list.is_empty());
        let hip = hip_filter("HIP_VISIBLE_DEVICES").or_else(|| hip_filter("CUDA_VISIBLE_DEVICES"));
        Self {
            root: std::env::var_os("ROCSPEC_SYSTEM_ROOT").unwrap_or_else(|| "/".into()).into(),
            filters: filter("ROCR_VISIBLE_DEVICES").into_iter().chain(hip).collect(),
        }
    }

    /// The text of a file of the machine, without the blanks around it.
    pub(crate) fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.root.join(name)).ok().map(|text| text.trim().to_owned())
    }

    /// The cards that a program would see. It is an error if there are cards and it would see none.
    pub(crate) fn cards(&self) -> Result<Vec<Card>, Error> {
        let (mut cards, mut fault) = (Vec::new(), None);
        for node in (0..)
            .map(|number| self.root.join(format!("{NODES}/{number}")))
            .take_while(|node| node.exists())
        {
            // The runtime passes over a card that it may not use, as when a container is given only some.
            match self.card(&node, cards.len()) {
                Ok(card) => cards.extend(card),
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        if cards.is_empty() {
            let fault = fault.or_else(|| self.card_without_driver()).or_else(|| self.card_in_wsl());
            return fault.map_or(Ok(cards), Err);
        }
        self.check_device("dev/kfd")?;
        self.filters.iter().try_fold(cards, |cards, (variable, list)| match visible(&cards, list) {
            shown if shown.is_empty() => {
                Err(unusable(format!("{variable}={list} hides every card"), "Unset it."))
            }
            shown => Ok(shown),
        })
    }

    /// `None` for a processor's node.
    fn card(&self, node: &Path, index: usize) -> Result<Option<Card>, Error> {
        let path = node.join("properties");
        let properties = fs::read_to_string(&path).map_err(|cause| {
            let denied = cause.kind() == ErrorKind::PermissionDenied;
            let cure = if denied { PASS_DEVICES } else { "See what `sudo dmesg` says of amdgpu." };
            unusable(format!("cannot read {}: {cause}", path.display()), cure)
        })?;
        let number = |key: &str| {
            let value =
                properties.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(' '));
            value.and_then(|value| value.trim().parse::<u64>().ok()).unwrap_or(0)
        };
        if number("simd_count") == 0 {
            return Ok(None);
        }
        if number("gfx_target_version") == 0 {
            let fault = format!("{} names no architecture", path.display());
            return Err(unusable(fault, "Install a newer amdgpu driver."));
        }
        self.check_device(&format!("dev/dri/renderD{}", number("drm_render_minor")))?;
        Ok(Some(Card {
            index,
            arch: TargetVersion(number("gfx_target_version") as u32).to_string(),
            model: model_name(number("device_id") as u16),
            wave: number("wave_front_size") as u32,
            simds: number("simd_count"),
            unique_id: number("unique_id"),
            render_minor: number("drm_render_minor"),
        }))
    }

    fn check_device(&self, name: &str) -> Result<(), Error> {
        let path = self.root.join(name);
        if !path.exists() {
            Err(unusable(format!("/{name} is missing"), PASS_DEVICES))
        } else if !is_writable(&path) {
            Err(unusable(format!("you may not read and write /{name}"), JOIN_GROUP))
        } else {
            Ok(())
        }
    }

    /// `/dev/dxg` alone could be any maker's GPU.
    fn card_in_wsl(&self) -> Option<Error> {
        let exists = |path| self.root.join(path).exists();
        let fault =
            "WSL reaches it through /dev/dxg, and rocspec finds cards only through /dev/kfd";
        (exists("dev/dxg") && exists("opt/rocm/lib/librocdxg.so"))
            .then(|| unusable(fault.into(), "Run on Linux itself."))
    }

    fn card_without_driver(&self) -> Option<Error> {
        let is_idle_gpu = |device: &PathBuf| {
            let read = |name| fs::read_to_string(device.join(name)).unwrap_or_default();
            read("vendor").trim() == AMD_VENDOR
                && GPU_CLASSES.iter().any(|class| read("class").starts_with(class))
                && !device.join("driver").exists()
        };
        let devices = fs::read_dir(self.root.join(PCI_DEVICES)).ok()?;
        let device = devices.flatten().map(|entry| entry.path()).find(is_idle_gpu)?;
        let fault = format!("PCI device {} has no driver", device.file_name()?.display());
        Some(unusable(fault, "Load it with `sudo modprobe amdgpu`."))
    }
}

fn unusable(fault: String, cure: &'static str) -> Error {
    Error::UnusableCard { fault, cure }
}

/// The runtime reads a list of positions or `GPU-<id>`s up to the first entry that names no card.
fn visible(cards: &[Card], list: &str) -> Vec<Card> {
    let named = |entry: &str| match entry.trim().to_ascii_lowercase().strip_prefix("gpu-") {
        Some(id) => {
            cards.iter().find(|card| format!("{:016x}", card.unique_id).starts_with(id)).cloned()
        }
        None => cards.get(entry.trim().parse::<usize>().ok()?).cloned(),
    };
    list.split(',').map_while(named).collect()
}

/// The model with this PCI device id, or else the id itself, as in `0x744c`.
fn model_name(device_id: u16) -> String {
    let catalogue = rocspec_devices::Catalogue::built_in();
    let known = catalogue.cards().iter().find(|card| card.pci_ids.contains(&device_id));
    known.map_or_else(|| format!("{device_id:#06x}"), |card| card.name.clone())
}
