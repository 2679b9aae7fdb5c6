//! The chips that the software GPU models, the names of AMD's architectures, and (with the
//! feature `catalogue`) the table of cards.
//!
//! ```
//! use rocspec_devices::{Chip, TargetVersion};
//!
//! assert_eq!(Chip::named("gfx942").map(|chip| chip.wave_size), Some(64));
//! assert_eq!(TargetVersion(90010).to_string(), "gfx90a");
//! ```

#[cfg(feature = "catalogue")]
pub mod catalogue;
mod family;

use std::fmt;

#[cfg(feature = "catalogue")]
pub use catalogue::Catalogue;
pub use family::{FAMILIES, Family};

/// The most devices that the software GPU models at once.
pub const MAX_SIMULATED_GPUS: usize = 8;

/// The variable that tells the software GPU which chip to be. Only a process started on it has one.
pub const SIM_ARCH_VARIABLE: &str = "ROCSPEC_SIM_ARCH";

/// An architecture as the kernel driver numbers it in `gfx_target_version`:
/// major × 10000 + minor × 100 + stepping. It displays as the compiler's name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TargetVersion(pub u32);

impl fmt::Display for TargetVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (major, minor, stepping) = (self.0 / 10_000, self.0 / 100 % 100, self.0 % 100);
        f.pad(&format!("gfx{major}{minor:x}{stepping:x}"))
    }
}

/// A chip, as its driver describes it to the runtime.
#[derive(Debug, PartialEq, Eq)]
pub struct Chip {
    /// The architecture, as `--offload-arch` spells it.
    pub name: &'static str,
    /// The card whose figures it has, by its name in the table of cards.
    pub card: &'static str,
    /// The architecture, as the driver numbers it.
    pub target_version: TargetVersion,
    /// The PCI device id.
    pub device_id: u16,
    /// The family that libdrm reports.
    pub drm_family: u32,
    /// Work-items in a wave, unless a kernel asks otherwise.
    pub wave_size: u32,
    /// Compute units, over all dies.
    pub compute_units: u32,
    /// SIMD units in a compute unit.
    pub simds_per_cu: u32,
    /// Waves that a SIMD unit holds at once.
    pub waves_per_simd: u32,
    /// Shader arrays, over all dies.
    pub shader_arrays: u32,
    /// Shader arrays in a shader engine.
    pub arrays_per_engine: u32,
    /// Room for compute units in a shader array; some of them are disabled.
    pub cus_per_array: u32,
    /// Compute dies.
    pub dies: u32,
    /// Local data share of a work-group, in KiB.
    pub lds_kib: u32,
    /// Vector cache of a compute unit, in KiB.
    pub l1_kib: u32,
    /// Second-level cache of a die, in KiB.
    pub l2_kib: u32,
    /// Length of a cache line.
    pub cache_line_bytes: u32,
    /// The top clock of the compute units.
    pub clock_mhz: u32,
    /// Device memory.
    pub vram_bytes: u64,
    /// Width of the memory bus.
    pub memory_bus_bits: u32,
    /// The top clock of the memory.
    pub memory_clock_mhz: u32,
    /// Whether on-chip memory corrects errors: the target feature `sramecc`.
    pub sram_ecc: bool,
}

/// Every chip that the software GPU models. The first is the default.
pub const CHIPS: &[Chip] = &[
    Chip {
        name: "gfx942",
        card: "MI300X",
        target_version: TargetVersion(90402),
        device_id: 0x74a1,
        drm_family: 141,
        wave_size: 64,
        compute_units: 304,
        simds_per_cu: 4,
        waves_per_simd: 8,
        shader_arrays: 32,
        arrays_per_engine: 1,
        cus_per_array: 10,
        dies: 8,
        lds_kib: 64,
        l1_kib: 32,
        l2_kib: 4096,
        cache_line_bytes: 128,
        clock_mhz: 2100,
        vram_bytes: 192 << 30,
        memory_bus_bits: 8192,
        memory_clock_mhz: 1300,
        sram_ecc: true,
    },
    Chip {
        name: "gfx90a",
        card: "MI210",
        target_version: TargetVersion(90010),
        device_id: 0x740f,
        drm_family: 141,
        wave_size: 64,
        compute_units: 104,
        simds_per_cu: 4,
        waves_per_simd: 8,
        shader_arrays: 8,
        arrays_per_engine: 1,
        cus_per_array: 14,
        dies: 1,
        lds_kib: 64,
        l1_kib: 16,
        l2_kib: 8192,
        cache_line_bytes: 128,
        clock_mhz: 1700,
        vram_bytes: 64 << 30,
        memory_bus_bits: 4096,
        memory_clock_mhz: 1600,
        sram_ecc: true,
    },
    Chip {
        name: "gfx1100",
        card: "RX 7900 XTX",
        target_version: TargetVersion(110000),
        device_id: 0x744c,
        drm_family: 145,
        wave_size: 32,
        compute_units: 96,
        simds_per_cu: 2,
        waves_per_simd: 16,
        shader_arrays: 12,
        arrays_per_engine: 2,
        cus_per_array: 8,
        dies: 1,
        lds_kib: 64,
        l1_kib: 32,
        l2_kib: 6144,
        cache_line_bytes: 128,
        clock_mhz: 2500,
        vram_bytes: 24 << 30,
        memory_bus_bits: 384,
        memory_clock_mhz: 1249,
        sram_ecc: false,
    },
    Chip {
        name: "gfx1201",
        card: "RX 9070 XT",
        target_version: TargetVersion(120001),
        device_id: 0x7550,
        drm_family: 152,
        wave_size: 32,
        compute_units: 64,
        simds_per_cu: 2,
        waves_per_simd: 16,
        shader_arrays: 8,
        arrays_per_engine: 2,
        cus_per_array: 8,
        dies: 1,
        lds_kib: 64,
        l1_kib: 32,
        l2_kib: 8192,
        cache_line_bytes: 128,
        clock_mhz: 2970,
        vram_bytes: 16 << 30,
        memory_bus_bits: 256,
        memory_clock_mhz: 1258,
        sram_ecc: false,
    },
];

impl Chip {
    /// The chip that is modelled when none is asked for.
    pub const DEFAULT: &'static Chip = &CHIPS[0];

    /// The modelled chip of the architecture `name`, such as `gfx942`.
    pub fn named(name: &str) -> Option<&'static Chip> {
        CHIPS.iter().find(|chip| chip.name == name)
    }

    /// The names of all modelled architectures.
    pub fn names() -> impl Iterator<Item = &'static str> {
        CHIPS.iter().map(|chip| chip.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_display_as_the_compiler_names_them() {
        let names =
            [90010, 90402, 90500, 100300, 110501, 120001].map(|v| TargetVersion(v).to_string());
        assert_eq!(names, ["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1151", "gfx1201"]);
    }

    #[test]
    fn every_row_agrees_with_itself() {
        for chip in CHIPS {
            assert_eq!(chip.target_version.to_string(), chip.name);
            assert_eq!(Chip::named(chip.name), Some(chip));
            assert!(chip.compute_units <= chip.shader_arrays * chip.cus_per_array, "{}", chip.name);
            assert_eq!(chip.compute_units % chip.dies, 0, "{}", chip.name);
        }
    }

    #[test]
    fn a_chip_that_is_not_modelled_is_not_found() {
        assert_eq!(Chip::named("gfx803"), None);
    }
}
