//! Runs the program of a case under the instruments that its expectations need.

mod instruments;
mod start;

use std::ffi::OsString;

use rocspec_bench::results::read_published;
use rocspec_check::Check;
use rocspec_manifest::Plan;
use rocspec_profiler::counters::CounterRun;
use rocspec_profiler::launched::{Launched, launched};
use rocspec_profiler::{Options, Session};
use rocspec_trace::filter::Filtered;
use rocspec_trace::join::Joined;
use rocspec_trace::rows::kinds;

use self::instruments::{Instructions, Instruments};
use crate::collect::Collected;
use crate::error::CaseError;
use crate::measurements;
use crate::process::{Ended, Supervisor};
use crate::runtime::Runtime;
use crate::scratch::Scratch;
use crate::thread_trace::Observed;

/// A program that is built and ready to start.
pub(crate) struct Job<'a> {
    pub words: Vec<OsString>,
    pub plan: &'a Plan,
    pub scratch: &'a Scratch,
    pub runtime: &'a Runtime,
    pub supervisor: &'a Supervisor,
}

impl Job<'_> {
    /// The rows of the run, and the failed check if it did not end as stated.
    pub(crate) fn run(&self) -> Result<(Collected, Option<Check>), CaseError> {
        let Instruments { options, counters, counts_apart, instructions, unavailable } =
            Instruments::choose(self)?;
        let kinds = self.plan.kinds();
        let (ended, trace) = self.trace(&options)?;
        // Read now, since a second run for counters adds to the file.
        let measurements = (self.plan.is_benchmark || kinds.contains(&&kinds::BENCH))
            .then(|| read_published(&self.scratch.measurements()))
            .transpose()?;
        let mut ending = self.wrong_ending(&ended);
        let unmatched = trace.as_ref().map_or(Vec::new(), |trace| trace.unmatched().to_vec());
        let launched = match (&instructions, &trace) {
            (Some(Instructions::Predicted { .. }), Some(trace)) => {
                launched(trace, &self.scratch.trace(), |name| self.locate(name.as_ref()).into())?
            }
            _ => Launched::new(),
        };
        let mut collected = match trace {
            Some(trace) if counts_apart && ending.is_none() => {
                let (ended, counted) = self.count(&options)?;
                ending = self.wrong_ending(&ended);
                Collected::from_trace(&Joined::new(Box::new(trace), &counted)?)?
            }
            Some(trace) => Collected::from_trace(&trace)?,
            None => Collected::default(),
        };
        collected.notes.extend(unmatched);
        collected.rows.simulated = self.runtime.is_simulated();
        counters.mark_lacking(&mut collected.rows);
        if let Some(measurements) = measurements {
            measurements::add_rows(&measurements, &mut collected.rows);
        }
        for (kind, reason) in unavailable {
            collected.rows.mark_unavailable(kind, reason);
        }
        for kind in [&kinds::STDOUT, &kinds::STDERR].into_iter().filter(|kind| kinds.contains(kind))
        {
            collected.add_lines(kind, &self.scratch.stream(kind))?;
        }
        collected.arch = self.runtime.rocm().ok().map(|launcher| launcher.target().arch.clone());
        collected.observed = match instructions {
            Some(Instructions::Predicted { why }) => Some(Observed::Untraced { why, launched }),
            Some(Instructions::Traced { recorder, kernel }) if ending.is_none() => {
                // Like counting, this displaces our tracing tool, so it is a run of its own.
                let folder = self.scratch.thread_trace();
                let recording = recorder.record(&folder, kernel.as_deref(), |before| {
                    ending = self.wrong_ending(&self.start(&mut self.command_behind(&before)?)?);
                    Ok::<_, CaseError>(ending.is_none())
                });
                Some(Observed::Traced(recording?))
            }
            _ => None,
        };
        Ok((collected, ending))
    }

    fn trace(&self, options: &Options) -> Result<(Ended, Option<Filtered>), CaseError> {
        let mut command = self.command()?;
        let launcher = match self.runtime {
            Runtime::Rocm(launcher) if !options.domains.is_empty() => launcher,
            _ => return Ok((self.start(&mut command)?, None)),
        };
        let session = Session::with_options(launcher, &self.scratch.trace(), options)?;
        session.prepare(&mut command);
        let ended = self.start(&mut command)?;
        let trace = session.finish(ended.status)?;
        Ok((ended, Some(trace)))
    }

    /// A card cannot be traced while it counts, so this runs the program a second time.
    fn count(&self, options: &Options) -> Result<(Ended, Filtered), CaseError> {
        let names: Vec<_> =
            options.counters.iter().filter(|name| !name.contains(['*', '?'])).collect();
        if names.is_empty() {
            let message = "a card collects only counters that are named in full, in a selector or after `--pmc`";
            return Err(CaseError::new(message));
        }
        let run = CounterRun::create(self.runtime.rocm()?, &self.scratch.counters())?;
        let run = run.start_paused(options.start_paused);
        let mut command = self.command()?;
        run.prepare(&mut command, &names);
        let ended = self.start(&mut command)?;
        let counters = options.filter.apply(Box::new(run.finish(ended.status)?))?;
        Ok((ended, counters))
    }
}
