//! What the words of `rocprofv3` stand for, in the spellings of all its versions.

use crate::model::{Direction, Domain, MarkerKind, Operation};

/// The domain of a marker or a call, if it is one that has rows.
pub(super) fn host_domain(label: &str) -> Option<Domain> {
    let older = [
        ("MARKER_CORE_API", Domain::Marker),
        ("HIP_RUNTIME_API", Domain::HipRuntime),
        ("HIP_COMPILER_API", Domain::HipCompiler),
    ];
    let newer = Domain::ALL.into_iter().filter(|&domain| domain < Domain::Allocation);
    let mut labels = newer.map(|domain| (domain.label(), domain)).chain(older);
    labels.find(|(known, _)| known.eq_ignore_ascii_case(label)).map(|(_, domain)| domain)
}

/// The marker that a ROCTx operation records, if it records one.
pub(super) fn marker_kind(operation: &str) -> Option<MarkerKind> {
    match operation {
        "roctxMarkA" => Some(MarkerKind::Mark),
        "roctxThreadRangeA" | "roctxRangePushA" | "roctxRangePop" => Some(MarkerKind::Push),
        "roctxProcessRangeA" | "roctxRangeStartA" | "roctxRangeStop" => Some(MarkerKind::Start),
        _ => None,
    }
}

pub(super) fn direction(label: &str) -> Option<Direction> {
    let label = label.to_ascii_uppercase();
    Direction::ALL.into_iter().find(|direction| label.ends_with(direction.name()))
}

pub(super) fn operation(label: &str) -> Option<Operation> {
    let label = label.to_ascii_uppercase();
    // Reclaiming is the runtime's way of freeing scratch memory unasked.
    let label = label.replace("ASYNC_RECLAIM", "FREE");
    Operation::ALL.into_iter().find(|operation| label == operation.label())
}

/// An address, which is written in hexadecimal.
pub(super) fn address(text: &str) -> Option<u64> {
    u64::from_str_radix(text.to_ascii_lowercase().strip_prefix("0x")?, 16).ok()
}
