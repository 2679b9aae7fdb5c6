//! The families of events that can be traced independently.

use serde::{Deserialize, Serialize};

use crate::rows::{Kind, kinds};

/// A family of events that is traced, or not, as a whole. What encloses comes before what it holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Domain {
    /// ROCTx marks and ranges.
    Marker,
    /// OpenMP's regions and events.
    Omp,
    /// The HIP calls that a programmer writes.
    HipRuntime,
    /// The HIP calls that the compiler adds, whose names start with `__hip`.
    HipCompiler,
    /// The calls of the HSA standard.
    HsaCore,
    /// AMD's own HSA calls.
    HsaAmd,
    /// The calls of HSA's image extension.
    HsaImage,
    /// The calls of HSA's finalizer extension.
    HsaFinalizer,
    /// Allocations and their release.
    Allocation,
    /// Scratch memory that a queue takes and gives back.
    Scratch,
    /// Kernel dispatches.
    Kernel,
    /// Memory copies.
    Copy,
    /// The values of counters, for each dispatch.
    Counter,
}

/// A set of domains.
pub type Domains = std::collections::BTreeSet<Domain>;

impl Domain {
    /// Every domain.
    pub const ALL: [Self; 13] = [
        Self::Marker,
        Self::Omp,
        Self::HipRuntime,
        Self::HipCompiler,
        Self::HsaCore,
        Self::HsaAmd,
        Self::HsaImage,
        Self::HsaFinalizer,
        Self::Allocation,
        Self::Scratch,
        Self::Kernel,
        Self::Copy,
        Self::Counter,
    ];

    /// The kind of row that its events become.
    pub fn kind(self) -> &'static Kind {
        match self {
            Self::Marker => &kinds::MARKER,
            Self::Omp => &kinds::OMP,
            Self::HipRuntime | Self::HipCompiler => &kinds::HIP,
            Self::HsaCore | Self::HsaAmd | Self::HsaImage | Self::HsaFinalizer => &kinds::HSA,
            Self::Allocation | Self::Scratch => &kinds::ALLOC,
            Self::Kernel => &kinds::KERNEL,
            Self::Copy => &kinds::COPY,
            Self::Counter => &kinds::COUNTER,
        }
    }

    /// What rocprofv3 calls it in a record.
    pub fn label(self) -> &'static str {
        match self {
            Self::Marker => "MARKER_CORE_RANGE_API",
            Self::Omp => "OMPT",
            Self::HipRuntime => "HIP_RUNTIME_API_EXT",
            Self::HipCompiler => "HIP_COMPILER_API_EXT",
            Self::HsaCore => "HSA_CORE_API",
            Self::HsaAmd => "HSA_AMD_EXT_API",
            Self::HsaImage => "HSA_IMAGE_EXT_API",
            Self::HsaFinalizer => "HSA_FINALIZE_EXT_API",
            Self::Allocation => "MEMORY_ALLOCATION",
            Self::Scratch => "SCRATCH_MEMORY",
            Self::Kernel => "KERNEL_DISPATCH",
            Self::Copy => "MEMORY_COPY",
            Self::Counter => "COUNTER_COLLECTION",
        }
    }

    /// What rocprofv3 calls the domains that share a file, as in `hip_api_trace.csv`.
    pub fn family(self) -> &'static str {
        match self {
            Self::Marker => "marker_api",
            Self::Omp => "ompt",
            Self::HipRuntime | Self::HipCompiler => "hip_api",
            Self::HsaCore | Self::HsaAmd | Self::HsaImage | Self::HsaFinalizer => "hsa_api",
            Self::Allocation => "memory_allocation",
            Self::Scratch => "scratch_memory",
            Self::Kernel => "kernel",
            Self::Copy => "memory_copy",
            Self::Counter => "counter_collection",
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
