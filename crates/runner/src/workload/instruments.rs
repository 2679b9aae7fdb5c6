//! Chooses the instruments for a case: what its expectations need, as far as its backend has it.

use rocspec_latency::record::Recorder;
use rocspec_profiler::Options;
use rocspec_trace::Domain;
use rocspec_trace::rows::{Kind, kinds};

use super::Job;
use crate::counters::Wanted;
use crate::error::CaseError;
use crate::{collect, readings, thread_trace};

pub(super) struct Instruments {
    /// What the first run traces.
    pub options: Options,
    pub counters: Wanted,
    /// Whether the counters take a second run, as on a card.
    pub counts_apart: bool,
    pub instructions: Option<Instructions>,
    /// The kinds of row that the backend cannot supply, each with the reason.
    pub unavailable: Vec<(&'static Kind, String)>,
}

/// Where `instruction` rows come from.
pub(super) enum Instructions {
    /// From a thread trace, perhaps of one kernel only.
    Traced { recorder: Recorder, kernel: Option<String> },
    /// From the code of the kernels that were launched, since there is no thread trace.
    Predicted { why: String },
}

impl Instruments {
    pub(super) fn choose(&Job { plan, runtime, scratch, .. }: &Job<'_>) -> Result<Self, CaseError> {
        let (mut options, kinds) = (collect::options(plan)?, plan.kinds());
        let lacking = |&kind| Some((kind, runtime.lacks(kind)?));
        let unavailable: Vec<_> = kinds.iter().filter_map(lacking).collect();

        let is_simulated = runtime.is_simulated();
        let counters = Wanted::of(plan, &options.counters, is_simulated)?;
        let counts = kinds.contains(&&kinds::COUNTER)
            && unavailable.is_empty()
            && !counters.is_all_lacking();
        options.counters.clone_from(&counters.names);
        options.domains.extend(counts.then_some(Domain::Kernel));
        // The software GPU counts while it is traced.
        options.domains.extend((counts && is_simulated).then_some(Domain::Counter));

        let latency = runtime.rocm().ok().zip(readings::thread_trace(plan)?);
        let instructions = latency.map(|(launcher, request)| {
            match thread_trace::recorder(launcher, &scratch.temporary()) {
                Ok(recorder) => Instructions::Traced { recorder, kernel: request.kernel },
                Err(why) => {
                    options.domains.insert(Domain::Kernel);
                    options.lds_addresses = request.lds_stride.is_none();
                    Instructions::Predicted { why }
                }
            }
        });
        let counts_apart = counts && !is_simulated;
        Ok(Self { options, counters, counts_apart, instructions, unavailable })
    }
}
