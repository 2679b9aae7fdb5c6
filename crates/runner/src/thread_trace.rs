//! What the run of a workload leaves for `instruction` rows.

use std::path::Path;

use rocspec_latency::model::Model;
use rocspec_latency::record::{Recorder, Recording};
use rocspec_launch::Launcher;
use rocspec_profiler::launched::Launched;
use rocspec_profiler::thread_trace::rocprofv3;

pub(crate) enum Observed {
    /// A card traced it.
    Traced(Recording),
    /// No thread trace could be had, so only its code is known.
    Untraced { why: String, launched: Launched },
}

/// What takes thread traces that can be judged, or why nothing does.
pub(crate) fn recorder(launcher: &Launcher, folder: &Path) -> Result<Recorder, String> {
    let arch = &launcher.target().arch;
    let program = rocprofv3(launcher, folder).map_err(|why| why.to_string())?;
    Model::for_arch(arch).map_err(|error| error.to_string())?;
    Ok(Recorder::new(program, arch))
}
