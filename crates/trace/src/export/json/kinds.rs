//! How `results.json` says what a record is: a kind and an operation, which index a table of names.

use serde_json::{Value, json};

use crate::export::spelling::{self, COPY_OPERATIONS, MARKER_OPERATIONS, Numbering};
use crate::model::{Detail, Domain, Event, Operation};

/// The arrays of `buffer_records`. OpenMP's comes last, since rocprofv3 has none.
pub(super) const ARRAYS: [&str; 13] = [
    "kernel_dispatch",
    "hip_api",
    "hsa_api",
    "marker_api",
    "rccl_api",
    "memory_copy",
    "memory_allocation",
    "scratch_memory",
    "rocdecode_api",
    "rocjpeg_api",
    "pc_sample_host_trap",
    "pc_sample_stochastic",
    "ompt",
];

/// Where the records of a domain go.
pub(in crate::export) struct Place {
    /// An index into [`ARRAYS`].
    pub(super) array: usize,
    /// rocprofiler-sdk's number for the domain.
    pub(in crate::export) kind: usize,
}

const KINDS: usize = 33;

/// Counters are not buffer records.
pub(in crate::export) fn place(domain: Domain) -> Option<Place> {
    let (array, kind) = match domain {
        Domain::Kernel => (0, 11),
        Domain::HipRuntime => (1, 21),
        Domain::HipCompiler => (1, 22),
        Domain::HsaCore => (2, 1),
        Domain::HsaAmd => (2, 2),
        Domain::HsaImage => (2, 3),
        Domain::HsaFinalizer => (2, 4),
        Domain::Marker => (3, 32),
        Domain::Copy => (5, 10),
        Domain::Allocation => (6, 16),
        Domain::Scratch => (7, 12),
        Domain::Omp => (12, 15),
        Domain::Counter => return None,
    };
    Some(Place { array, kind })
}

/// The operations of each kind. Functions are numbered as they are met, all else as AMD does.
pub(super) struct Operations([Numbering; KINDS]);

impl Operations {
    pub(super) fn new() -> Self {
        let mut kinds = [(); KINDS].map(|()| Numbering::default());
        let fixed: [(Domain, &[&str]); 5] = [
            (Domain::Marker, &MARKER_OPERATIONS),
            (Domain::Copy, &COPY_OPERATIONS),
            (Domain::Kernel, &["KERNEL_DISPATCH_NONE", "KERNEL_DISPATCH_ENQUEUE", COMPLETE]),
            (
                Domain::Scratch,
                &[
                    "SCRATCH_MEMORY_NONE",
                    Operation::ScratchAllocate.label(),
                    Operation::ScratchFree.label(),
                ],
            ),
            (
                Domain::Allocation,
                &[
                    "MEMORY_ALLOCATION_NONE",
                    Operation::Allocate.label(),
                    Operation::VmemAllocate.label(),
                    Operation::Free.label(),
                    Operation::VmemFree.label(),
                ],
            ),
        ];
        for (domain, names) in fixed {
            let Some(Place { kind, .. }) = place(domain) else { continue };
            for name in names {
                kinds[kind].number(name);
            }
        }
        Self(kinds)
    }

    pub(super) fn number(&mut self, kind: usize, event: &Event<'_>) -> usize {
        let name = match event.detail {
            Detail::Marker(marker) => return spelling::marker_operation(marker.kind),
            Detail::Copy(copy) => return spelling::copy_operation(copy.direction),
            Detail::Call(call) => call.name,
            Detail::Allocation(allocation) => allocation.operation.label(),
            Detail::Kernel(_) | Detail::Counter(_) => COMPLETE,
        };
        self.0[kind].number(name) as usize - 1
    }

    /// `strings.buffer_records`, in which a kind that we never record is `NONE`.
    pub(super) fn table(&self) -> Value {
        let entry = |(kind, operations): (usize, &Numbering)| {
            let has_kind = |&domain: &Domain| place(domain).is_some_and(|place| place.kind == kind);
            let label = Domain::ALL.into_iter().find(has_kind).map_or("NONE", Domain::label);
            let names = Vec::from_iter(operations.texts().into_iter().map(|(_, name)| name));
            json!({ "kind": label, "operations": names })
        };
        self.0.iter().enumerate().map(entry).collect()
    }
}

const COMPLETE: &str = "KERNEL_DISPATCH_COMPLETE";
