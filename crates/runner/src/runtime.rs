//! What the program of a case runs on.

use std::ffi::OsString;
use std::process::Command;

use rocspec_launch::{CardId, Launcher};
use rocspec_manifest::Machine;
use rocspec_profiler::counters;
use rocspec_trace::Domain;
use rocspec_trace::rows::{Kind, kinds};

use crate::error::CaseError;
use crate::nvidia;

pub(crate) enum Runtime {
    /// ROCm for one architecture, on a card or on the software GPU.
    Rocm(Box<Launcher>),
    /// The first NVIDIA card, on which a program starts as it is.
    Nvidia,
}

impl Runtime {
    pub(crate) fn serves(&self, machine: &Machine) -> bool {
        match self {
            Self::Rocm(launcher) => launcher.target().arch == machine.arch,
            Self::Nvidia => machine.backend == nvidia::NAME,
        }
    }

    /// For what only ROCm can do: building and tracing.
    pub(crate) fn rocm(&self) -> Result<&Launcher, CaseError> {
        match self {
            Self::Rocm(launcher) => Ok(launcher),
            Self::Nvidia => Err(CaseError::new(nvidia::NO_ROCM)),
        }
    }

    pub(crate) fn backend(&self) -> &'static str {
        match self {
            Self::Rocm(launcher) => launcher.target().backend.name(),
            Self::Nvidia => nvidia::NAME,
        }
    }

    pub(crate) fn is_simulated(&self) -> bool {
        matches!(self, Self::Rocm(launcher) if launcher.target().is_simulated())
    }

    pub(crate) fn cards(&self) -> Vec<CardId> {
        match self {
            Self::Rocm(launcher) => launcher.target().cards().to_vec(),
            Self::Nvidia => vec![CardId { identity: nvidia::NAME.to_owned(), index: 0 }],
        }
    }

    /// The same, for programs that are to see only `card`.
    pub(crate) fn restricted_to(&self, card: &CardId) -> Self {
        match self {
            Self::Rocm(launcher) => Self::Rocm(Box::new(launcher.restricted_to(card))),
            Self::Nvidia => Self::Nvidia,
        }
    }

    /// The same with as many software GPUs as `machine` has, if that is more.
    pub(crate) fn grown_to(&self, machine: &Machine) -> Option<Self> {
        let launcher = self.rocm().ok().filter(|it| it.target().gpus < machine.gpus)?;
        Some(Self::Rocm(Box::new(launcher.with_gpus(machine.gpus.try_into().ok()?).ok()?)))
    }

    /// Why it cannot supply rows of this kind.
    pub(crate) fn lacks(&self, kind: &'static Kind) -> Option<String> {
        match self {
            Self::Rocm(launcher) if *kind == kinds::COUNTER => {
                counters::availability(launcher).err().map(|why| why.to_string())
            }
            Self::Nvidia
                if *kind == kinds::INSTRUCTION || !Domain::for_kinds([kind]).is_empty() =>
            {
                Some(nvidia::NO_TRACE.to_owned())
            }
            _ => None,
        }
    }

    pub(crate) fn command(&self, program: OsString, variables: Vec<(&str, OsString)>) -> Command {
        match self {
            Self::Rocm(launcher) => launcher.command_with_env(program, variables),
            Self::Nvidia => {
                let mut command = Command::new(program);
                command.envs(variables);
                command
            }
        }
    }
}
