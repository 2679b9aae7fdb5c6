//! Samples a card's clocks and temperature while it works.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, iter, thread};

use crate::driver::nvml::Nvml;

const PERIOD: Duration = Duration::from_millis(10);

/// What the sensors said. A card need not have each one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// The clock of the cores.
    pub core_mhz: Option<f64>,
    /// The clock of the memory.
    pub memory_mhz: Option<f64>,
    /// In degrees Celsius.
    pub temperature: Option<f64>,
}

/// The sensors of one card.
pub struct Sensors(Source);

enum Source {
    Hwmon(PathBuf),
    Nvml(Nvml),
}

impl Sensors {
    /// Those of the AMD card that has this folder in sysfs, such as `/sys/class/drm/card0/device`.
    pub fn of_amdgpu(card: &Path) -> Option<Self> {
        let mut folders = fs::read_dir(card.join("hwmon")).ok()?.flatten().map(|it| it.path());
        let is_amdgpu = |folder: &PathBuf| {
            fs::read_to_string(folder.join("name")).is_ok_and(|name| name.trim() == "amdgpu")
        };
        folders.find(is_amdgpu).map(|folder| Self(Source::Hwmon(folder)))
    }

    pub(crate) fn of_nvml(nvml: Nvml) -> Self {
        Self(Source::Nvml(nvml))
    }

    /// What they say now.
    pub fn read(&self) -> Reading {
        match &self.0 {
            Source::Hwmon(folder) => {
                let number = |name: &str, unit: f64| {
                    let text = fs::read_to_string(folder.join(name)).ok()?;
                    Some(text.trim().parse::<i64>().ok()? as f64 / unit)
                };
                Reading {
                    core_mhz: number("freq1_input", 1e6),
                    memory_mhz: number("freq2_input", 1e6),
                    // An MI300 has no sensor at the edge, only the second one at the junction.
                    temperature: number("temp1_input", 1e3).or_else(|| number("temp2_input", 1e3)),
                }
            }
            Source::Nvml(nvml) => {
                let clocks = nvml.clocks();
                Reading {
                    core_mhz: clocks.as_ref().map(|now| now.core_mhz.into()),
                    memory_mhz: clocks.map(|now| now.memory_mhz.into()),
                    temperature: nvml.temperature().map(f64::from),
                }
            }
        }
    }

    /// Runs `work`, and gives the means of what another thread read every 10 ms meanwhile.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> (T, Reading) {
        thread::scope(|scope| {
            let (working, ended) = mpsc::channel::<()>();
            let sampler = scope.spawn(move || {
                let is_due = || ended.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout);
                Vec::from_iter(iter::from_fn(|| is_due().then(|| self.read())))
            });
            let result = work();
            drop(working);
            (result, means(&sampler.join().unwrap_or_default()))
        })
    }
}

fn means(readings: &[Reading]) -> Reading {
    let mean = |sensor: fn(&Reading) -> Option<f64>| {
        let values = Vec::from_iter(readings.iter().filter_map(sensor));
        (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
    };
    Reading {
        core_mhz: mean(|it| it.core_mhz),
        memory_mhz: mean(|it| it.memory_mhz),
        temperature: mean(|it| it.temperature),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A made-up card, with these files.
    fn card(files: &[(&str, &str)]) -> (tempfile::TempDir, Option<Sensors>) {
        let card = tempfile::tempdir().expect("a folder");
        let folder = card.path().join("hwmon/hwmon7");
        fs::create_dir_all(&folder).expect("a folder");
        for (name, text) in files {
            fs::write(folder.join(name), format!("{text}\n")).expect("a file");
        }
        let sensors = Sensors::of_amdgpu(card.path());
        (card, sensors)
    }

    #[test]
    fn amdgpu_is_sampled_while_the_work_runs() {
        let (_card, sensors) = card(&[
            ("name", "amdgpu"),
            ("freq1_input", "1700000000"),
            ("freq2_input", "1600000000"),
            ("temp1_input", "61500"),
            ("temp2_input", "75000"),
        ]);
        let ((), found) = sensors.expect("sensors").during(|| thread::sleep(50 * PERIOD));
        let [core_mhz, memory_mhz, temperature] = [1700.0, 1600.0, 61.5].map(Some);
        assert_eq!(found, Reading { core_mhz, memory_mhz, temperature });
    }

    #[test]
    fn a_missing_or_unreadable_sensor_has_no_value() {
        let (_card, sensors) =
            card(&[("name", "amdgpu"), ("freq1_input", "N/A"), ("temp2_input", "75000")]);
        let expected = Reading { temperature: Some(75.0), ..Reading::default() };
        assert_eq!(sensors.expect("sensors").read(), expected);
        assert!(card(&[("name", "nvme"), ("temp1_input", "40000")]).1.is_none());
    }

    #[test]
    fn a_mean_leaves_out_the_readings_that_failed() {
        let at = |core_mhz| Reading { core_mhz, ..Reading::default() };
        assert_eq!(means(&[at(Some(1000.0)), at(None), at(Some(2000.0))]), at(Some(1500.0)));
    }
}
