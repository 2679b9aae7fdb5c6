//! What the run of a workload leaves for `instruction` rows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rocspec_latency::model::Model;
use rocspec_latency::record::{Recorder, Recording};
use rocspec_launch::Launcher;
use rocspec_profiler::thread_trace::rocprofv3;
use rocspec_trace::Source;
use rocspec_trace::model::Detail;

use crate::error::CaseError;

/// Each program that launched kernels, with their demangled names.
pub(crate) type Launched = BTreeMap<PathBuf, BTreeSet<String>>;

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

/// Leaves out the runtime's own kernels. `locate` finds a program by the name that started it.
pub(crate) fn launched(
    trace: &dyn Source,
    locate: impl Fn(&str) -> PathBuf,
) -> Result<Launched, CaseError> {
    let mut launched = Launched::new();
    for (index, process) in trace.metadata().processes.iter().enumerate() {
        let mut names = BTreeSet::new();
        trace.stream(index, &mut |event| {
            if let Detail::Kernel(kernel) = &event.detail
                && !kernel.symbol.name.internal
            {
                names.insert(kernel.symbol.name.full.clone());
            }
            Ok(())
        })?;
        if !names.is_empty() {
            let program = process.command.first().map_or("", String::as_str);
            launched.entry(locate(program)).or_default().append(&mut names);
        }
    }
    Ok(launched)
}
