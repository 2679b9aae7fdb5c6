//! The numbers that the simulation needs, by name. The data files say what each one means.

use crate::model::lds::Banks;
use crate::model::{ModelError, Parameters};

/// A SIMD is offered to its waves once in so many cycles, so every latency is a multiple of it.
pub(super) const SLOT: u64 = 4;

macro_rules! timing {
    ($($name:ident),* $(,)?) => {
        #[derive(Debug, Clone)]
        pub(in crate::model) struct Timing {
            pub(super) banks: Banks,
            $(pub(super) $name: u64,)*
        }

        impl Timing {
            pub(in crate::model) fn new(parameters: &Parameters) -> Result<Self, ModelError> {
                Ok(Self {
                    banks: Banks::new(parameters)?,
                    $($name: parameters.get(stringify!($name))?.into(),)*
                })
            }
        }
    };
}

timing! {
    fetch_bytes, fetch_buffer, fetch_latency, fetch_gap,
    transcendental_issue, double_transcendental_issue, swap_issue, half_register_issue,
    vector_to_scalar, vector_to_memory,
    matrix_passes, matrix_passes_wide, matrix_passes_double,
    matrix_to_vector, matrix_to_lds, matrix_drain, matrix_long_operands,
    lds_latency, lds_long_latency, lds_commands, lds_data_slots, lds_worst_conflict,
    scalar_hit, scalar_miss,
    memory_queue, memory_bytes_per_cycle, memory_wake, memory_sleep,
    memory_hit, memory_latency, memory_worst_latency, memory_worst_scatter,
    memory_busy_latency, memory_busy_scatter,
    barrier_latency, end_latency, launch_gap, apart_weight,
}
