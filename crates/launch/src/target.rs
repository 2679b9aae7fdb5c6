//! Chooses what runs the kernels. Choosing installs nothing and opens no GPU.

use std::collections::HashSet;
use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use rocspec_devices::{Chip, MAX_SIMULATED_GPUS};

use crate::card::{Card, CardId, Machine};
use crate::{Error, arch};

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
    cards: Vec<CardId>,
}

impl Target {
    /// A target for each architecture of the backend that one of `archs` fits, or with none the one
    /// for the largest card or the default chip. Each is a name, a glob, `all` or a family, and
    /// must fit something.
    ///
    /// For [`BackendChoice::Auto`] it says on standard error what it chose.
    pub fn resolve(choice: BackendChoice, archs: &[String]) -> Result<Vec<Self>, Error> {
        let targets = Self::resolve_on(&Machine::from_env(), choice, archs)?;
        if choice == BackendChoice::Auto {
            let archs = arch_names(&targets);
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
        only(Self::resolve(choice, arch.map(String::from).as_slice())?, arch.unwrap_or_default())
    }

    /// What TheRock's CI asks for, as patterns for [`Target::resolve`]: those of `AMDGPU_TARGETS`, or
    /// else of `AMDGPU_FAMILIES`, that the backend has. Empty if neither names any.
    pub fn archs_from_environment() -> Vec<String> {
        let lists = ["AMDGPU_TARGETS", "AMDGPU_FAMILIES"].map(std::env::var);
        arch::any_of_first(lists.into_iter().flatten()).into_iter().collect()
    }

    /// The software GPU as a chip of the architecture `arch`.
    pub fn simulated(arch: &str) -> Result<Self, Error> {
        let chip = Chip::named(arch).ok_or_else(|| not_modelled(arch))?;
        Ok(Self {
            backend: Backend::Sim,
            arch: chip.name.into(),
            gpu: chip.card.into(),
            gpus: 1,
            wave: chip.wave_size,
            only_devices: None,
            cards: Vec::new(),
        })
    }

    /// The same with `count` GPUs: so many software GPUs, or the first of its cards.
    pub fn with_gpus(&self, count: NonZeroUsize) -> Result<Self, Error> {
        let wanted = count.get();
        let (most, holder) = match self.backend {
            Backend::Sim => (MAX_SIMULATED_GPUS, "the backend `sim` has at most".to_owned()),
            Backend::Amd => (self.cards.len(), format!("the {} cards here number", self.arch)),
        };
        match self.backend {
            _ if wanted > most => Err(Error::TooFewGpus { wanted, holder, most }),
            Backend::Sim => Ok(Self { gpus: wanted, ..self.clone() }),
            Backend::Amd => Ok(self.restricted_to(&self.cards[..wanted])),
        }
    }

    /// Whether times on this target say nothing about a real GPU.
    pub fn is_simulated(&self) -> bool {
        self.backend == Backend::Sim
    }

    /// The cards that a program sees. The software GPU has none.
    pub fn cards(&self) -> &[CardId] {
        &self.cards
    }

    pub(crate) fn restricted_to(&self, cards: &[CardId]) -> Self {
        let only_devices = Some(indices(cards));
        Self { gpus: cards.len(), only_devices, cards: cards.to_vec(), ..self.clone() }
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
        let available = if cards.is_empty() {
            Chip::names().map(Self::simulated).collect::<Result<_, _>>()?
        } else {
            distinct(cards.iter().map(|card| Self::on_cards_like(card, &cards)))
        };
        let mut targets = Vec::new();
        for pattern in if archs.is_empty() { std::slice::from_ref(&default) } else { archs } {
            let before = targets.len();
            targets.extend(available.iter().filter(|it| arch::fits(pattern, &it.arch)).cloned());
            if targets.len() == before {
                return Err(if cards.is_empty() {
                    not_modelled(pattern)
                } else {
                    Error::ArchNotPresent { arch: pattern.clone(), present: arch_names(&available) }
                });
            }
        }
        Ok(distinct(targets))
    }

    /// All of `cards` that have the architecture of `first`.
    fn on_cards_like(first: &Card, cards: &[Card]) -> Self {
        let chosen: Vec<CardId> =
            cards.iter().filter(|card| card.arch == first.arch).map(Card::id).collect();
        Self {
            backend: Backend::Amd,
            arch: first.arch.clone(),
            gpu: first.model.clone(),
            gpus: chosen.len(),
            wave: first.wave,
            only_devices: (chosen.len() < cards.len()).then(|| indices(&chosen)),
            cards: chosen,
        }
    }
}

fn indices(cards: &[CardId]) -> String {
    cards.iter().map(|card| card.index.to_string()).collect::<Vec<_>>().join(",")
}

/// The first target of each architecture.
fn distinct(targets: impl IntoIterator<Item = Target>) -> Vec<Target> {
    let mut seen = HashSet::new();
    targets.into_iter().filter(|target| seen.insert(target.arch.clone())).collect()
}

fn only(targets: Vec<Target>, pattern: &str) -> Result<Target, Error> {
    <[Target; 1]>::try_from(targets)
        .map(|[target]| target)
        .map_err(|all| Error::SeveralArchs { pattern: pattern.into(), fitting: arch_names(&all) })
}

fn arch_names(targets: &[Target]) -> String {
    targets.iter().map(|target| &*target.arch).collect::<Vec<_>>().join(", ")
}

fn not_modelled(arch: &str) -> Error {
    if arch::fits(arch, "gfx950") {
        return Error::Gfx950NotModelled;
    }
    let modelled = Chip::names().collect::<Vec<_>>().join(", ");
    Error::ArchNotModelled { arch: arch.into(), modelled }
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
    fn patterns_are_resolved_against_what_the_backend_has() {
        let mock = Mock::with(&[MI300X, INTEGRATED, MI300X]);
        let names = |choice, archs| match resolve(&mock, choice, archs) {
            Ok(targets) => arch_names(&targets),
            Err(error) => error.to_string(),
        };
        assert_eq!(names(Sim, &["gfx90a", "all"]), "gfx90a, gfx942, gfx1100, gfx1201");
        assert_eq!(names(Amd, &["all"]), "gfx942, gfx1036");
        assert_eq!(names(Amd, &["gfx103X-all", "gfx9*"]), "gfx1036, gfx942");
        assert!(names(Sim, &["all", "gfx103x"]).contains("`gfx103x`; it models gfx942, gfx90a"));
        assert!(names(Sim, &["gfx950-dcgpu"]).contains("ROCm 6.3.3 and LLVM 19 do not know it"));
        assert!(names(Amd, &["gfx90?"]).contains("`gfx90?`; there is gfx942, gfx1036\n"));
    }

    #[test]
    fn a_command_for_one_architecture_refuses_several() {
        let one = |pattern| only(resolve(&Mock::with(&[]), Sim, &[pattern]).unwrap(), pattern);
        assert_eq!(one("gfx94x").unwrap().arch, "gfx942");
        assert!(one("gfx9*").unwrap_err().to_string().starts_with("`gfx9*` fits gfx942, gfx90a,"));
    }

    #[test]
    fn a_card_keeps_its_identity_where_others_are_hidden() {
        let second = |mock| resolve(&mock, Amd, &[]).unwrap()[0].cards().last().cloned().unwrap();
        let id = |index| CardId { identity: "renderD129".into(), index };
        assert_eq!(second(Mock::with(&[MI300X; 2])), id(1));
        assert_eq!(second(Mock::with(&[MI300X; 2]).without("dev/dri/renderD128")), id(0));

        let one = resolve(&Mock::with(&[MI300X; 2]), Amd, &[]).unwrap()[0].restricted_to(&[id(1)]);
        assert_eq!((one.gpus, one.only_devices.as_deref()), (1, Some("1")));
        assert_eq!(Target::simulated("gfx90a").unwrap().cards(), []);
    }

    #[test]
    fn a_number_of_gpus_is_simulated_or_taken_from_the_cards() {
        let mock = Mock::with(&[INTEGRATED, MI300X, MI300X, MI300X]);
        let with = |choice, count| {
            let target = resolve(&mock, choice, &[]).unwrap().remove(0);
            let target = target.with_gpus(NonZeroUsize::new(count).unwrap());
            target.map(|it| (it.gpus, it.only_devices)).map_err(|error| error.to_string())
        };
        assert_eq!(with(Amd, 2), Ok((2, Some("1,2".into()))));
        assert_eq!(
            with(Amd, 4),
            Err("4 GPUs are needed, but the gfx942 cards here number 3".into())
        );
        assert_eq!(with(Sim, 8), Ok((8, None)));
        assert_eq!(
            with(Sim, 9),
            Err("9 GPUs are needed, but the backend `sim` has at most 8".into())
        );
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
