//! Every flag of `rocprofv3`, and what becomes of it here. `docs/rocprofv3-flags.md` shows this table.

use rocspec_trace::stats::Unit;

use super::Shape::{Choice, Choices, Passes, Switch, Word, Words};
use super::{Flag, Section, needless, refused, served};

const NO_LIBRARY_HOOK: &str =
    "that library's calls are not traced, though its kernels and copies are";
const NO_DRIVER_EVENTS: &str = "the driver's events are not traced";
const NO_SAMPLING: &str = "there is no sampling";
const NO_THREAD_TRACE: &str = "thread traces are taken by `rocspec latency`";
const NO_ATTACHING: &str = "a running process cannot be attached to";
const NO_BUFFER: &str = "the Perfetto file is streamed, so no buffer can fill";
const OWN_ROCM: &str = "`rocspec doctor` shows which ROCm is used";

#[rustfmt::skip]
pub(super) const TRACING: Section = Section { title: "What to trace", flags: &[
    served("runtime-trace", Switch, "All but HSA calls and the compiler's HIP calls; the default").short('r'),
    served("sys-trace", Switch, "Everything below").short('s'),
    served("marker-trace", Switch, "ROCTx marks and ranges").variable("MARKER_API_TRACE"),
    served("kernel-trace", Switch, "Kernel dispatches").variable("KERNEL_TRACE"),
    served("memory-copy-trace", Switch, "Memory copies").variable("MEMORY_COPY_TRACE"),
    served("memory-allocation-trace", Switch, "Allocations and their release").variable("MEMORY_ALLOCATION_TRACE"),
    served("scratch-memory-trace", Switch, "The scratch memory of queues").variable("SCRATCH_MEMORY_TRACE"),
    served("ompt-trace", Switch, "OpenMP's regions and events; it takes no categories").variable("OMPT_TRACE"),
    served("hip-trace", Switch, "Both kinds of HIP call"),
    served("hip-runtime-trace", Switch, "The HIP calls that a programmer writes").variable("HIP_RUNTIME_API_TRACE"),
    served("hip-compiler-trace", Switch, "The HIP calls that the compiler adds").variable("HIP_COMPILER_API_TRACE"),
    served("hsa-trace", Switch, "All four kinds of HSA call"),
    served("hsa-core-trace", Switch, "The calls of the HSA standard").variable("HSA_CORE_API_TRACE"),
    served("hsa-amd-trace", Switch, "AMD's own HSA calls").variable("HSA_AMD_EXT_API_TRACE"),
    served("hsa-image-trace", Switch, "The calls of HSA's image extension").variable("HSA_IMAGE_EXT_API_TRACE"),
    served("hsa-finalizer-trace", Switch, "The calls of HSA's finalizer extension").variable("HSA_FINALIZER_EXT_API_TRACE"),
    refused("hip-graph-trace", "a replay has no record of its own; `--kernel-trace` has its kernels").variable("HIP_GRAPH_TRACE"),
    refused("hip-event-trace", "the barriers of HIP events are not traced").variable("HIP_EVENT_TRACE"),
    refused("kokkos-trace", "there is no Kokkos tool; use its ROCTx connector with `--kernel-rename`"),
    refused("rccl-trace", NO_LIBRARY_HOOK).variable("RCCL_API_TRACE"),
    refused("rocdecode-trace", NO_LIBRARY_HOOK).variable("ROCDECODE_API_TRACE"),
    refused("rocjpeg-trace", NO_LIBRARY_HOOK).variable("ROCJPEG_API_TRACE"),
    refused("rocshmem-trace", NO_LIBRARY_HOOK).variable("ROCSHMEM_API_TRACE"),
    refused("hipfile-trace", NO_LIBRARY_HOOK).variable("HIPFILE_API_TRACE"),
    refused("kfd-trace", NO_DRIVER_EVENTS),
    refused("kfd-page-migration-trace", NO_DRIVER_EVENTS).variable("KFD_PAGE_MIGRATION_TRACE"),
    refused("kfd-page-mapping-trace", NO_DRIVER_EVENTS).variable("KFD_PAGE_MAPPING_TRACE"),
    refused("kfd-queue-trace", NO_DRIVER_EVENTS).variable("KFD_QUEUE_TRACE"),
    refused("kfd-dropped-events-trace", NO_DRIVER_EVENTS).variable("KFD_DROPPED_EVENTS_TRACE"),
]};

#[rustfmt::skip]
pub(super) const FILTERS: Section = Section { title: "Filters and names", flags: &[
    served("kernel-include-regex", Word("REGEX"), "Keep only the kernels whose name holds a match").variable("KERNEL_FILTER_INCLUDE_REGEX"),
    served("kernel-exclude-regex", Word("REGEX"), "Drop the kernels whose name holds a match").variable("KERNEL_FILTER_EXCLUDE_REGEX"),
    served("kernel-iteration-range", Words("RANGE"), "Keep only these launches of each kernel, from 1, as in `1 5-8`").variable("KERNEL_FILTER_RANGE"),
    served("mangled-kernels", Switch, "Name kernels by their symbols").short('M'),
    served("truncate-kernels", Switch, "Name kernels without namespaces, template arguments and parameters").short('T').variable("TRUNCATE_KERNELS"),
    served("kernel-rename", Switch, "Name kernels after the innermost pushed range around their launch").variable("KERNEL_RENAME"),
    served("selected-regions", Switch, "Record nothing until `roctxProfilerResume`").variable("SELECTED_REGIONS"),
    served("collection-period", Words("DELAY:TIME:REPEAT"), "Keep only what begins in these periods; a REPEAT of 0 is for ever").short('P'),
    served("collection-period-unit", Choice(&["hour", "min", "sec", "msec", "usec", "nsec"]), "The unit of those periods; `sec` by default"),
    served("profile-mpi-ranks", Word("RANKS"), "Keep only these ranks, as in `0-3,8`").variable("MPI_RANKS"),
    refused("selected-regions-ref-count", "pause and resume do not nest").variable("SELECTED_REGIONS_REF_COUNT"),
]};

#[rustfmt::skip]
const OUTPUT: Section = Section { title: "Output", flags: &[
    served("output-directory", Word("DIR"), "The folder for the output; the current one by default").short('d').variable("OUTPUT_PATH"),
    served("output-file", Word("NAME"), "The start of each file's name; `%hostname%/%pid%` by default").short('o').variable("OUTPUT_FILE_NAME"),
    served("output-format", Choices(&["csv", "json", "pftrace", "rocpd"]), "The formats to write; `csv` and `rocpd` by default").short('f').variable("OUTPUT_FORMAT"),
    served("stats", Switch, "Write statistics as CSV files").variable("STATS"),
    served("summary", Switch, "Print one table of all domains").short('S').variable("STATS_SUMMARY"),
    served("summary-per-domain", Switch, "Print a table for each domain").short('D').variable("STATS_SUMMARY_PER_DOMAIN"),
    served("summary-groups", Words("REGEX"), "Print a table of the domains that each expression matches").variable("STATS_SUMMARY_GROUPS"),
    served("summary-output-file", Word("NAME"), "Where tables go: `stderr` (the default), `stdout`, or a file's name").variable("STATS_SUMMARY_OUTPUT"),
    served("summary-units", Choice(&Unit::NAMES), "The unit of the tables; `nsec` by default").short('u').variable("STATS_SUMMARY_UNITS"),
    served("group-by-queue", Switch, "Give the Perfetto file a track for each queue, not for each stream").variable("GROUP_BY_QUEUE"),
    served("agent-index", Choice(&["relative"]), "How agents are numbered").short('A').variable("AGENT_INDEX"),
    served("log-level", Choice(&["fatal", "error", "warning", "info", "trace", "env", "config"]), "What is said on standard error; the last three add the settings").variable("LOG_LEVEL"),
    served("perfetto-backend", Choice(&["inprocess"]), "What writes the Perfetto file").variable("PERFETTO_BACKEND"),
    needless("perfetto-buffer-size", Word("KB"), NO_BUFFER).variable("PERFETTO_BUFFER_SIZE_KB"),
    needless("perfetto-buffer-fill-policy", Choice(&["discard", "ring_buffer"]), NO_BUFFER).variable("PERFETTO_BUFFER_FILL_POLICY"),
    needless("perfetto-shmem-size-hint", Word("KB"), NO_BUFFER).variable("PERFETTO_SHMEM_SIZE_HINT_KB"),
    refused("output-config", "`--log-level config` prints the settings").variable("OUTPUT_CONFIG_FILE"),
    refused("minimum-output-data", "only a process without events gets no files").variable("MINIMUM_OUTPUT_BYTES"),
]};

#[rustfmt::skip]
const RUNNING: Section = Section { title: "Running", flags: &[
    served("input", Word("FILE"), "Run once for each job of a JSON or YAML file, or `pmc:` line of a text file").short('i'),
    served("pmc", Passes("COUNTER"), "Collect these counters; repeat it for more passes").variable("COUNTERS"),
    served("replay-mode", Choice(&["application"]), "What is run again for each pass"),
    served("preload", Words("LIBRARY"), "Libraries to put first in `LD_PRELOAD`").variable("PRELOAD"),
    served("mpi-world-rank-variable", Word("NAME"), "The variable that holds this process's rank"),
    served("mpi-world-size-variable", Word("NAME"), "The variable that holds the number of ranks"),
    served("version", Switch, "Print the version").short('v'),
    needless("disable-signal-handlers", Switch, "no signal handler is ever put into the workload"),
    refused("process-sync", "ranks do not wait for each other's files").variable("PROCESS_SYNC"),
    refused("extra-counters", "only the counters that ROCm defines are collected").short('E').variable("EXTRA_COUNTERS_CONTENTS"),
    served("list-avail", Switch, "List the software GPU's counters, and run nothing").short('L').variable("LIST_METRICS"),
    refused("doctor", "run `rocspec doctor`"),
    refused("rocm-root", OWN_ROCM),
    refused("sdk-version", OWN_ROCM),
    refused("sdk-soversion", OWN_ROCM),
    refused("pid", NO_ATTACHING).short('p'),
    refused("attach", NO_ATTACHING),
    refused("attach-duration-msec", NO_ATTACHING),
    refused("attach-children", NO_ATTACHING),
    refused("attach-sync-output", NO_ATTACHING),
    refused("kernel-replay-beta-enabled", "each pass runs the whole program").variable("KERNEL_REPLAY"),
    refused("spm", NO_SAMPLING).variable("SPM_COUNTER_COLLECTION"),
    refused("spm-beta-enabled", NO_SAMPLING),
    refused("spm-sample-interval", NO_SAMPLING),
    refused("spm-sample-interval-unit", NO_SAMPLING),
    refused("pc-sampling-beta-enabled", NO_SAMPLING),
    refused("pc-sampling-unit", NO_SAMPLING).variable("PC_SAMPLING_UNIT"),
    refused("pc-sampling-method", NO_SAMPLING).variable("PC_SAMPLING_METHOD"),
    refused("pc-sampling-interval", NO_SAMPLING),
    refused("att", NO_THREAD_TRACE),
    refused("advanced-thread-trace", NO_THREAD_TRACE).variable("ADVANCED_THREAD_TRACE"),
    refused("att-library-path", NO_THREAD_TRACE),
    refused("att-target-cu", NO_THREAD_TRACE),
    refused("att-simd-select", NO_THREAD_TRACE),
    refused("att-buffer-size", NO_THREAD_TRACE),
    refused("att-shader-engine-mask", NO_THREAD_TRACE),
    refused("att-gpu-index", NO_THREAD_TRACE),
    refused("att-consecutive-kernels", NO_THREAD_TRACE),
    refused("att-perfcounters", NO_THREAD_TRACE),
    refused("att-perfcounter-ctrl", NO_THREAD_TRACE),
    refused("att-activity", NO_THREAD_TRACE),
    refused("att-serialize-all", NO_THREAD_TRACE),
]};

pub(super) const SECTIONS: [Section; 4] = [TRACING, FILTERS, OUTPUT, RUNNING];

pub(super) fn flags() -> impl Iterator<Item = &'static Flag> {
    SECTIONS.into_iter().flat_map(|section| section.flags)
}

/// Variables that would change the result, and that no flag reads, each with what to do instead.
pub(super) const REFUSED_VARIABLES: [(&str, &str); 3] = [
    ("COLLECTION_PERIOD", "use `--collection-period`"),
    ("COUNTER_GROUPS", "repeat `--pmc`"),
    ("OMPT_TRACE_OPERATIONS", "OpenMP is traced as a whole"),
];

/// Variables that are read elsewhere, or that only tune what is refused anyway.
pub(super) const OTHER_VARIABLES: [&str; 6] = [
    "TMPDIR",
    "DATE_FORMAT",
    "TIME_FORMAT",
    "COUNTER_COLLECTION",
    "SIGNAL_HANDLERS",
    "ATT_LIBRARY_PATH",
];
