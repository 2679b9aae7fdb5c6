//! The families of events that can be traced independently.

use serde::{Deserialize, Serialize};

use crate::rows::{Kind, kinds};

/// A family of events that is traced, or not, as a whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Domain {
    /// ROCTx marks and ranges.
    Marker,
    /// The HIP calls that a programmer writes.
    HipRuntime,
    /// The HIP calls that the compiler adds, whose names start with `__hip`.
    HipCompiler,
    /// Kernel dispatches.
    Kernel,
    /// Memory copies.
    Copy,
}

/// A set of domains.
pub type Domains = std::collections::BTreeSet<Domain>;

impl Domain {
    /// Every domain.
    pub const ALL: [Self; 5] =
        [Self::Marker, Self::HipRuntime, Self::HipCompiler, Self::Kernel, Self::Copy];

    /// The kind of row that its events become.
    pub fn kind(self) -> &'static Kind {
        match self {
            Self::Marker => &kinds::MARKER,
            Self::HipRuntime | Self::HipCompiler => &kinds::HIP,
            Self::Kernel => &kinds::KERNEL,
            Self::Copy => &kinds::COPY,
        }
    }

    /// What must be traced to get every row of these kinds. Some kinds, such as `stdout`, need
    /// nothing.
    pub fn for_kinds<'a>(kinds: impl IntoIterator<Item = &'a Kind>) -> Domains {
        let feeding = |kind| Self::ALL.into_iter().filter(move |domain| domain.kind() == kind);
        kinds.into_iter().flat_map(feeding).collect()
    }

    /// The domain of the HIP function with this name.
    pub fn of_hip_call(name: &str) -> Self {
        if name.starts_with("__") { Self::HipCompiler } else { Self::HipRuntime }
    }
}
