//! The parameters, which `data/gfx11.toml` and `data/gfx12.toml` explain.

use crate::model::{ModelError, Parameters};

macro_rules! numbers {
    ($($name:ident)*) => {
        #[derive(Debug, Clone)]
        pub(super) struct Numbers {
            $(pub $name: u64,)*
        }

        impl Numbers {
            pub fn new(parameters: &Parameters) -> Result<Self, ModelError> {
                Ok(Self { $($name: parameters.get(stringify!($name))?.into(),)* })
            }
        }
    };
}

numbers! {
    transcendental shift64 multiply64 multiply32 double scalar_multiply scalar_multiply64
    scalar_float matrix_16bit matrix_8bit matrix_4bit matrix_traced depctr_traced vector_latency
    transcendental_latency scalar_latency vector_export scalar_export branch_taken vector_queue
    matrix_start scalar_queue scalar_slack sequencer_gap nop_after_store sleep lds lds_wide_read
    scalar_load_first scalar_load scalar_load_least load_first load load_least store invalidate
    memory_most barrier barrier_most end
}
