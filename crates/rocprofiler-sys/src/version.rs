//! Which releases of the sdk these declarations fit.

use std::fmt;

/// A version as the sdk passes it: 10000 times the major, 100 times the minor, and the patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Version(pub u32);

/// A family of releases that share their names and layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    /// 0.5 and 0.6, of ROCm 6.3 and 6.4.
    V0,
    /// 1.x, from ROCm 7.0.
    V1,
}

impl Version {
    /// Its family, if known. 0.4 lays a dispatch out differently, and 0.7 was a time of renaming.
    pub fn abi(self) -> Option<Abi> {
        match self.0 {
            500..700 => Some(Abi::V0),
            10_000..20_000 => Some(Abi::V1),
            _ => None,
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0 / 10_000, self.0 / 100 % 100, self.0 % 100)
    }
}

impl Abi {
    /// Every family, the newest first.
    pub const ALL: [Self; 2] = [Self::V1, Self::V0];

    /// The name of its library.
    pub fn soname(self) -> &'static str {
        match self {
            Self::V0 => "librocprofiler-sdk.so.0",
            Self::V1 => "librocprofiler-sdk.so.1",
        }
    }
}
