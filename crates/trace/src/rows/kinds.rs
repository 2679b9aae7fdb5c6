//! Every kind of row. Adding one here makes it a selector of the manifest language.

use super::Unit::{Bool, Bytes, Count, FromTimes, Microseconds, Nanoseconds, Real, Text};
use super::{Field, Kind, Placement, Unit};
use crate::model::{Direction, Operation};

/// The kinds that a manifest can select.
pub static ALL: &[&Kind] = &[
    &MARKER,
    &KERNEL,
    &COPY,
    &ALLOC,
    &HIP,
    &HSA,
    &OMP,
    &COUNTER,
    &BENCH,
    &INSTRUCTION,
    &SOLUTION,
    &STDOUT,
    &STDERR,
];

/// The kind that this selector picks.
pub fn by_name(name: &str) -> Option<&'static Kind> {
    ALL.iter().copied().find(|kind| kind.name == name)
}

const fn field(name: &'static str, unit: Unit) -> Field {
    Field::new(name, unit)
}

const NAMED: &[Field] = &[field("name", Text), field("id", Count)];

/// `id` rises in launch order and is unique across kinds and processes. `parent` is the id of the
/// innermost range that the row's thread had begun and not yet ended when it launched the row.
/// A row that is not `closed` has no `end` and no `duration`.
const TRACED: &[Field] = &[
    field("name", Text),
    field("id", Count),
    field("process", Count),
    field("rank", Count),
    field("thread", Count),
    field("start", Nanoseconds),
    field("end", Nanoseconds),
    field("duration", Nanoseconds),
    field("closed", Bool),
    field("parent", Count),
    field("internal", Bool),
];

/// ROCTx marks and ranges, named by their text.
pub static MARKER: Kind = Kind {
    name: "marker",
    placement: Placement::Host,
    shared: TRACED,
    own: &[field("type", Text), field("depth", Count)],
    known_names: None,
};

/// A kernel's own fields, and then the two that a counter adds to them.
const DISPATCH: &[Field] = &[
    field("launch", Nanoseconds),
    field("call", Count),
    field("short_name", Text),
    field("device", Count),
    field("queue", Count),
    field("stream", Count),
    field("iteration", Count),
    field("grid_x", Count),
    field("grid_y", Count),
    field("grid_z", Count),
    field("workgroup_x", Count),
    field("workgroup_y", Count),
    field("workgroup_z", Count),
    field("lds", Bytes),
    field("scratch", Bytes),
    field("vgprs", Count),
    field("sgprs", Count),
    field("kernel", Text),
    field("value", Real),
];

/// Kernel dispatches, by demangled name. `short_name` lacks the return type and the parameters,
/// and a selector matches either. `call` is the id of the API call that launched it.
pub static KERNEL: Kind = Kind {
    name: "kernel",
    placement: Placement::Device,
    shared: TRACED,
    own: DISPATCH.split_at(DISPATCH.len() - 2).0,
    known_names: None,
};

/// Memory copies, named by their direction.
pub static COPY: Kind = Kind {
    name: "copy",
    placement: Placement::Device,
    shared: TRACED,
    own: &[
        field("launch", Nanoseconds),
        field("call", Count),
        field("device", Count),
        field("stream", Count),
        field("bytes", Bytes),
    ],
    known_names: Some(|| Direction::ALL.map(Direction::name).into()),
};

/// Calls of the HIP API.
pub static HIP: Kind = Kind {
    name: "hip",
    placement: Placement::Host,
    shared: TRACED,
    own: &[field("blocking", Bool)],
    known_names: Some(|| hip_sys::api::functions().map(|function| function.name).collect()),
};

/// Allocations and releases, named by what they did.
pub static ALLOC: Kind = Kind {
    name: "alloc",
    placement: Placement::Host,
    shared: TRACED,
    own: &[field("device", Count), field("bytes", Bytes), field("address", Count)],
    known_names: Some(|| Operation::ALL.map(Operation::name).into()),
};

/// Calls of the HSA API.
pub static HSA: Kind = Kind {
    name: "hsa",
    placement: Placement::Host,
    shared: TRACED,
    own: &[],
    known_names: Some(|| hsa_sys::api::functions().map(|known| known.position.name).collect()),
};

/// OpenMP's regions and events, named after OMPT's callbacks. `type` tells their kinds apart.
pub static OMP: Kind = Kind {
    name: "omp",
    placement: Placement::Host,
    shared: TRACED,
    own: &[field("type", Text), field("bytes", Bytes)],
    known_names: Some(|| rocspec_record::OmpCallback::ALL.iter().map(|one| one.name()).collect()),
};

/// The value of one counter for one dispatch, named after the counter. `short_name` is the kernel's.
pub static COUNTER: Kind = Kind {
    name: "counter",
    placement: Placement::Device,
    shared: TRACED,
    own: DISPATCH,
    known_names: None,
};

/// The results of benchmarks, named without their counts of iterations.
pub static BENCH: Kind = Kind {
    name: "bench",
    placement: Placement::Untimed,
    shared: NAMED,
    own: &[
        field("simulated", Bool),
        field("samples", Count),
        field("median_us", Microseconds),
        field("mean_us", Microseconds),
        field("deviation_us", Microseconds),
        field("min_us", Microseconds),
        field("max_us", Microseconds),
        field("p95_us", Microseconds),
        field("noise", FromTimes),
        field("gb_per_s", FromTimes),
    ],
    known_names: None,
};

/// The instructions that ran, named by their text. The fields are those of the JSON of
/// `rocspec latency`, in cycles. Whatever only a thread trace can tell counts as a time.
pub static INSTRUCTION: Kind = Kind {
    name: "instruction",
    placement: Placement::Untimed,
    shared: NAMED,
    own: &[
        field("kernel", Text),
        field("index", Count),
        field("address", Count),
        field("text", Text),
        field("source", Text),
        field("executed", Bool),
        field("model", Count),
        field("model_min", Count),
        field("model_max", Count),
        field("cause", Text),
        Field::decided_by_times("hits", Count),
        Field::decided_by_times("profiler", Count),
        Field::decided_by_times("mean", Real),
        Field::decided_by_times("latency", Count),
        Field::decided_by_times("stall", Count),
        Field::decided_by_times("idle", Count),
        Field::decided_by_times("delta", Count),
        Field::decided_by_times("abs_delta", Count),
        Field::decided_by_times("surprise", Bool),
        Field::decided_by_times("likely_cause", Text),
    ],
    known_names: None,
};

/// The results of a tuning run, named after their solutions. The fields are those of its JSON.
pub static SOLUTION: Kind = Kind {
    name: "solution",
    placement: Placement::Untimed,
    shared: NAMED,
    own: &[
        field("problem", Text),
        field("problem_index", Count),
        field("solution", Text),
        field("index", Count),
        field("library_index", Count),
        field("validation", Text),
        Field::decided_by_times("winner", Bool),
        Field::decided_by_times("within_noise", Bool),
        Field::decided_by_times("flag", Text),
        field("time_us", Microseconds),
        field("gflops", FromTimes),
        field("reported_gflops", FromTimes),
        field("gb_per_s", FromTimes),
        field("efficiency", FromTimes),
        field("efficiency_at_clock", FromTimes),
        field("roofline_efficiency", FromTimes),
        field("roofline_gflops", FromTimes),
        Field::decided_by_times("bound", Text),
        Field::decided_by_times("limit", Text),
        field("predicted_us", Microseconds),
        field("tiles_per_cu", Real),
        field("total_granularity", Real),
        field("read_bytes", Bytes),
        field("write_bytes", Bytes),
        field("clock_mhz", FromTimes),
        Field::decided_by_times("temperature", Real),
        field("line", Count),
    ],
    known_names: None,
};

/// The lines of the workload's standard output.
pub static STDOUT: Kind = Kind {
    name: "stdout",
    placement: Placement::Untimed,
    shared: NAMED,
    own: &[],
    known_names: None,
};

/// The lines of the workload's standard error.
pub static STDERR: Kind = Kind { name: "stderr", ..STDOUT };
