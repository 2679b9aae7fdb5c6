//! What the user says of the device.

use std::path::PathBuf;

use clap::{Args, value_parser};
use rocspec_devices::{Catalogue, catalogue};

/// The flags that name the device, or replace its figures.
#[derive(Debug, Clone, Default, PartialEq, Args)]
pub struct DeviceOptions {
    /// The card that the run used, such as MI300X
    #[arg(long, value_name = "NAME")]
    pub gpu: Option<String>,
    /// A TOML file that adds cards to the device table, or replaces some
    #[arg(long, value_name = "FILE", env = "ROCSPEC_DEVICES")]
    pub devices: Option<PathBuf>,
    /// The device's compute units
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub compute_units: Option<u32>,
    /// The top clock of the compute units
    #[arg(long, value_name = "MHZ", value_parser = crate::model::positive)]
    pub clock_mhz: Option<f64>,
    /// The top clock of the memory, as the driver reports it
    #[arg(long, value_name = "MHZ", value_parser = crate::model::positive)]
    pub memory_clock_mhz: Option<f64>,
    /// The width of the memory bus
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub bus_bits: Option<u32>,
}

/// Flags that cannot be followed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user's table is wrong.
    #[error(transparent)]
    Table(#[from] catalogue::Error),
    /// `--gpu` names nothing in the table.
    #[error(
        "`--gpu {name}` is not in the device table, which has {known}; add it with `--devices FILE`"
    )]
    UnknownGpu {
        /// As given.
        name: String,
        /// The cards of the table.
        known: String,
    },
}

impl DeviceOptions {
    /// The shipped table with the user's rows. It is an error if `--gpu` names none of them.
    pub fn catalogue(&self) -> Result<Catalogue, Error> {
        let mut catalogue = Catalogue::built_in();
        if let Some(path) = &self.devices {
            catalogue = catalogue.with_file(path)?;
        }
        self.check_name(&catalogue)?;
        Ok(catalogue)
    }

    pub(super) fn check_name(&self, catalogue: &Catalogue) -> Result<(), Error> {
        match &self.gpu {
            Some(name) if catalogue.named(name).is_empty() && catalogue.arch(name).is_none() => {
                let known: Vec<_> = catalogue.cards().iter().map(|card| &*card.name).collect();
                Err(Error::UnknownGpu { name: name.clone(), known: known.join(", ") })
            }
            _ => Ok(()),
        }
    }
}
