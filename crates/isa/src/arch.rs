//! The GPU architectures that the decoder knows.

use std::fmt;
use std::str::FromStr;

/// An instruction set, named as LLVM names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Arch {
    /// CDNA 2: the MI200 series.
    Gfx90a,
    /// CDNA 3: the MI300 series.
    Gfx942,
    /// RDNA 3: the Radeon RX 7900 series.
    Gfx1100,
    /// RDNA 4: the Radeon RX 9070 series.
    Gfx1201,
}

impl Arch {
    /// Every architecture, each family's oldest first.
    pub const ALL: [Arch; 4] = [Arch::Gfx90a, Arch::Gfx942, Arch::Gfx1100, Arch::Gfx1201];

    /// The name that `--offload-arch` takes.
    pub const fn name(self) -> &'static str {
        match self {
            Arch::Gfx90a => "gfx90a",
            Arch::Gfx942 => "gfx942",
            Arch::Gfx1100 => "gfx1100",
            Arch::Gfx1201 => "gfx1201",
        }
    }

    /// Whether this is of the RDNA family, and not of CDNA.
    pub const fn is_rdna(self) -> bool {
        matches!(self, Arch::Gfx1100 | Arch::Gfx1201)
    }

    /// How many work-items run in one wave, unless an RDNA kernel was built for 64.
    pub const fn wave_size(self) -> u32 {
        if self.is_rdna() { 32 } else { 64 }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is none of [`Arch::ALL`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown architecture `{0}`; known are {known}", known = Arch::ALL.map(Arch::name).join(", "))]
pub struct UnknownArch(pub String);

impl FromStr for Arch {
    type Err = UnknownArch;

    fn from_str(name: &str) -> Result<Self, UnknownArch> {
        Arch::ALL
            .into_iter()
            .find(|arch| arch.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownArch(name.to_owned()))
    }
}
