//! Lays the counters of one run over the trace of another run of the same program.
//!
//! A card cannot be traced while it counts. The n-th launch of a kernel in one run is taken to be
//! its n-th launch in the other, so that a counter lies inside the ranges that its kernel does.

use std::collections::BTreeMap;

use crate::Result;
use crate::model::{Counter, Detail, Domain, Event, Metadata, Note, Sink, Source};

/// The names and values of the counters of each dispatch.
type Values = BTreeMap<u64, Vec<(String, f64)>>;

/// A trace of kernels, with counters for them.
pub struct Joined {
    trace: Box<dyn Source>,
    metadata: Metadata,
    /// For each process of `trace`, by its own dispatch ids.
    values: Vec<Values>,
}

/// What one process launched.
#[derive(Default)]
struct Launches {
    /// The dispatch ids of each kernel.
    by_name: BTreeMap<String, Vec<u64>>,
    values: Values,
}

impl Joined {
    /// Pairs the processes that launched kernels, by rank and then in the order of their starts.
    pub fn new(trace: Box<dyn Source>, counters: &dyn Source) -> Result<Self> {
        let mut metadata = trace.metadata().clone();
        metadata.domains.insert(Domain::Counter);
        metadata.lost += counters.metadata().least_missing();
        let mut values = vec![Values::new(); metadata.processes.len()];
        let mut counted = launches(counters)?;
        for ((index, traced), (_, counted)) in launches(&*trace)?.iter().zip(&mut counted) {
            for (name, dispatches) in &counted.by_name {
                for (from, to) in
                    dispatches.iter().zip(traced.by_name.get(name).into_iter().flatten())
                {
                    values[*index].extend(counted.values.remove(from).map(|found| (*to, found)));
                }
            }
        }
        let unpaired: usize = counted.iter().map(|(_, left)| left.values.len()).sum();
        if unpaired > 0 {
            let text = format!("{unpaired} counted launches did not happen in the traced run");
            match metadata.processes.first_mut() {
                Some(process) => process.notes.push(Note { text, records_missing: true }),
                None => metadata.lost += unpaired as u64,
            }
        }
        Ok(Self { trace, metadata, values })
    }
}

fn launches(source: &dyn Source) -> Result<Vec<(usize, Launches)>> {
    let processes = &source.metadata().processes;
    let mut all = Vec::new();
    for index in 0..processes.len() {
        let mut own = Launches::default();
        source.stream(index, &mut |event| {
            let kernel = match event.detail {
                Detail::Kernel(kernel) => kernel,
                Detail::Counter(Counter { name, value, kernel }) => {
                    own.values.entry(kernel.dispatch).or_default().push((name.to_owned(), value));
                    kernel
                }
                _ => return Ok(()),
            };
            own.by_name.entry(kernel.symbol.name.full.clone()).or_default().push(kernel.dispatch);
            Ok(())
        })?;
        for dispatches in own.by_name.values_mut() {
            dispatches.sort_unstable();
            dispatches.dedup();
        }
        all.extend((!own.by_name.is_empty()).then_some((index, own)));
    }
    all.sort_by_key(|(index, _)| processes[*index].rank);
    Ok(all)
}

impl Source for Joined {
    fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    fn stream(&self, process: usize, sink: &mut Sink<'_>) -> Result<()> {
        self.trace.stream(process, &mut |event| {
            sink(event)?;
            let Detail::Kernel(kernel) = event.detail else { return Ok(()) };
            let mut values = self.values[process].get(&kernel.dispatch).into_iter().flatten();
            values.try_for_each(|(name, value)| {
                sink(&Event {
                    detail: Detail::Counter(Counter { name, value: *value, kernel }),
                    ..*event
                })
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Kernel, KernelSymbol, Process, Span};
    use crate::names::KernelName;

    /// One process that launched these kernels, each counted as its value says if it has one.
    struct Run(Metadata, Vec<(&'static str, Option<f64>)>);

    fn run(launches: &[(&'static str, Option<f64>)]) -> Run {
        Run(
            Metadata { processes: vec![Process::default()], ..Metadata::default() },
            launches.to_vec(),
        )
    }

    impl Source for Run {
        fn metadata(&self) -> &Metadata {
            &self.0
        }

        fn stream(&self, _: usize, sink: &mut Sink<'_>) -> Result<()> {
            (1..).zip(&self.1).try_for_each(|(dispatch, &(name, value))| {
                let symbol = &KernelSymbol {
                    id: 1,
                    name: KernelName::new(name),
                    vgprs: 0,
                    accum_vgprs: 0,
                    sgprs: 0,
                };
                let (grid, workgroup) = ([1; 3], [1; 3]);
                let kernel = Kernel {
                    iteration: None,
                    symbol,
                    launch: dispatch,
                    dispatch,
                    agent: 1,
                    queue: 1,
                    stream: 0,
                    grid,
                    workgroup,
                    lds: 0,
                    scratch: 0,
                };
                let counter = |value| Detail::Counter(Counter { name: "SQ_WAVES", value, kernel });
                let span = Span { start: dispatch, end: dispatch, closed: true };
                sink(&Event {
                    thread: 1,
                    span,
                    correlation: dispatch,
                    detail: value.map_or(Detail::Kernel(kernel), counter),
                })
            })
        }
    }

    #[test]
    fn counters_go_to_the_same_launch_of_the_same_kernel() {
        let trace = || Box::new(run(&[("fill", None), ("a", None), ("b", None), ("a", None)]));
        let joined =
            Joined::new(trace(), &run(&[("a", Some(1.0)), ("a", Some(2.0)), ("b", Some(3.0))]))
                .unwrap();
        let mut found = Vec::new();
        let mut collect = |event: &Event<'_>| {
            if let Detail::Counter(counter) = event.detail {
                found.push((counter.kernel.dispatch, counter.value));
            }
            Ok(())
        };
        joined.stream(0, &mut collect).unwrap();
        assert_eq!(found, [(2, 1.0), (3, 3.0), (4, 2.0)]);
        assert_eq!(joined.metadata().least_missing(), 0);

        let diverged = Joined::new(trace(), &run(&[("b", Some(1.0)), ("b", Some(2.0))])).unwrap();
        assert_eq!(diverged.metadata().least_missing(), 1);
    }
}
