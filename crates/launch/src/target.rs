//! Chooses what runs the kernels. Choosing installs nothing and opens no GPU.

use std::fmt;
use std::str::FromStr;

use rocspec_devices::Chip;

use crate::Error;
use crate::card::{Card, Machine, model_name};

/// What runs the kernels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Backend {
    /// The user's ROCm, on a real card.
    Amd,
    /// The pinned ROCm, on the software GPU.
    Sim,
}

impl Backend {
    /// The name that `--backend` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Amd => "amd",
            Self::Sim => "sim",
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What the user asked for with `--backend`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum BackendChoice {
    /// An AMD card if there is one, else the software GPU.
    #[default]
    Auto,
    /// An AMD card.
    Amd,
    /// The software GPU.
    Sim,
    /// An NVIDIA card, which runs no ROCm program.
    Nvidia,
}

impl FromStr for BackendChoice {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "auto" => Ok(Self::Auto),
            "amd" => Ok(Self::Amd),
            "sim" => Ok(Self::Sim),
            "nvidia" => Ok(Self::Nvidia),
            _ => Err("the backends are auto, amd, sim and nvidia"),
        }
    }
}

/// The GPUs of one architecture on one backend: what a program is built for and run on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Target {
    /// What runs the kernels.
    pub backend: Backend,
    /// The architecture, such as `gfx942`.
    pub arch: String,
    /// The model, such as `MI300X`; on `sim`, the one that is modelled.
    pub gpu: String,
    /// How many GPUs a program sees.
    pub gpus: usize,
    /// Lanes in a wave.
    pub wave: u32,
    /// `ROCR_VISIBLE_DEVICES` for a machine that has cards of other architectures too.
    pub(crate) only_devices: Option<String>,
}

impl Target {
    /// A target for each of `archs`, or with none the one for the largest card or the default chip.
    ///
    /// For [`BackendChoice::Auto`] it says on standard error what it chose.
    pub fn resolve(choice: BackendChoice, archs: &[String]) -> Result<Vec<Self>, Error> {
        let targets = Self::resolve_on(&Machine::from_env(), choice, archs)?;
        if choice == BackendChoice::Auto {
            let archs = targets.iter().map(|target| &*target.arch).collect::<Vec<_>>().join(", ");
            match targets[0].backend {
                Backend::Amd => eprintln!("rocspec: using backend amd ({archs})"),
                Backend::Sim => eprintln!(
                    "rocspec: no AMD card, so using backend sim, the software GPU ({archs})"
                ),
            }
        }
        Ok(targets)
    }

    /// As [`Target::resolve`], for a command that runs on one architecture.
    pub fn resolve_one(choice: BackendChoice, arch: Option<&str>) -> Result<Self, Error> {
        Ok(Self::resolve(choice, arch.map(String::from).as_slice())?.swap_remove(0))
    }

    /// The software GPU as a chip of the architecture `arch`.
    pub fn simulated(arch: &str) -> Result<Self, Error> {
        let chip = Chip::named(arch).ok_or_else(|| Error::ArchNotModelled {
            arch: arch.into(),
            modelled: Chip::names().collect::<Vec<_>>().join(", "),
        })?;
        Ok(Self {
            backend: Backend::Sim,
            arch: chip.name.into(),
            gpu: model_name(chip.device_id),
            gpus: 1,
            wave: chip.wave_size,
            only_devices: None,
        })
    }

    /// Whether times on this target say nothing about a real GPU.
    pub fn is_simulated(&self) -> bool {
        self.backend == Backend::Sim
    }

    fn resolve_on(
        machine: &Machine,
        choice: BackendChoice,
        archs: &[String],
    ) -> Result<Vec<Self>, Error> {
        let cards = match choice {
            BackendChoice::Nvidia => return Err(Error::Nvidia),
            BackendChoice::Sim => Vec::new(),
            BackendChoice::Auto | BackendChoice::Amd => machine.cards()?,
        };
        // The largest, because a processor's small built-in GPU is often listed first.
        let default = match cards.iter().rev().max_by_key(|card| card.simds) {
            Some(card) => card.arch.clone(),
            None if choice == BackendChoice::Amd => return Err(Error::NoCard),
            None => Chip::DEFAULT.name.into(),
        };
        let mut targets = Vec::new();
        for arch in if archs.is_empty() { std::slice::from_ref(&default) } else { archs } {
            let target = if cards.is_empty() {
                Self::simulated(arch)?
            } else {
                Self::on_cards(&cards, arch)?
            };
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        Ok(targets)
    }

    fn on_cards(cards: &[Card], arch: &str) -> Result<Self, Error> {
        let chosen: Vec<&Card> = cards.iter().filter(|card| card.arch == arch).collect();
        let Some(first) = chosen.first() else {
            let mut present: Vec<&str> = cards.iter().map(|card| &*card.arch).collect();
            present.dedup();
            return Err(Error::ArchNotPresent { arch: arch.into(), present: present.join(", ") });
        };
        let indices =
            || chosen.iter().map(|card| card.index.to_string()).collect::<Vec<_>>().join(",");
        Ok(Self {
            backend: Backend::Amd,
            arch: arch.into(),
            gpu: first.model.clone(),
            gpus: chosen.len(),
            wave: first.wave,
            only_devices: (chosen.len() < cards.len()).then(indices),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::BackendChoice::{Amd, Auto, Nvidia, Sim};
    use super::*;
    use crate::card::mock::{INTEGRATED, MI300X, Mock};

    fn resolve(mock: &Mock, choice: BackendChoice, archs: &[&str]) -> Result<Vec<Target>, Error> {
        let archs: Vec<String> = archs.iter().map(|arch| arch.to_string()).collect();
        Target::resolve_on(&mock.machine(&[]), choice, &archs)
    }

    #[test]
    fn without_a_card_only_sim_runs() {
        let bare = Mock::with(&[]);
        let simulated = [Target::simulated("gfx942").unwrap()];
        assert_eq!(resolve(&bare, Auto, &[]).unwrap(), simulated);
        assert_eq!(resolve(&bare, Sim, &["gfx942", "gfx942"]).unwrap(), simulated);
        assert!(matches!(resolve(&bare, Amd, &[]), Err(Error::NoCard)));
        assert!(matches!(resolve(&bare, Nvidia, &[]), Err(Error::Nvidia)));
        assert!(matches!(resolve(&bare, Auto, &["gfx803"]), Err(Error::ArchNotModelled { .. })));
    }

    #[test]
    fn auto_takes_the_largest_cards_and_hides_the_others() {
        let target =
            resolve(&Mock::with(&[INTEGRATED, MI300X, MI300X]), Auto, &[]).unwrap().remove(0);
        assert_eq!(
            (target.backend, &*target.gpu, target.gpus, target.wave),
            (Backend::Amd, "MI300X", 2, 64)
        );
        assert_eq!(target.only_devices.as_deref(), Some("1,2"));
        assert_eq!(resolve(&Mock::with(&[MI300X]), Auto, &[]).unwrap()[0].only_devices, None);
    }

    #[test]
    fn auto_never_falls_back_from_a_card() {
        let broken = Mock::with(&[MI300X]).without("dev/kfd");
        assert!(matches!(resolve(&broken, Auto, &[]), Err(Error::UnusableCard { .. })));
        assert!(resolve(&broken, Sim, &[]).unwrap()[0].is_simulated());
        let other = Mock::with(&[INTEGRATED]);
        assert!(matches!(resolve(&other, Auto, &["gfx942"]), Err(Error::ArchNotPresent { .. })));
    }
}
