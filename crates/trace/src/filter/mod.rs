//! A trace seen through the filters and the renaming of `rocprofv3`. Whatever reads a [`Filtered`]
//! obeys them, so no output needs to know of them.

mod kernels;
mod numbers;
mod periods;
#[cfg(test)]
mod tests;

use kernels::Choices;
pub use kernels::{KernelFilter, Naming};
pub use numbers::Numbers;
pub use periods::Period;

use crate::Result;
use crate::model::{Counter, Detail, Domain, Domains, Event, Metadata, Sink, Source};

/// What to keep of a trace. The default keeps everything as it is.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Domains to leave out, though they were recorded.
    pub hidden: Domains,
    /// Which dispatches to keep, and under which names.
    pub kernels: KernelFilter,
    /// If there are any, only what is launched within them is kept.
    pub periods: Vec<Period>,
    /// The rank of every process, in place of the one that it found for itself.
    pub rank: Option<u32>,
    /// The ranks to keep. A process without one counts as rank 0.
    pub ranks: Option<Numbers>,
}

/// A source that passes on what a [`Filter`] keeps of another.
pub struct Filtered {
    inner: Box<dyn Source>,
    metadata: Metadata,
    /// For each process that is kept, its place in `inner` and what becomes of its dispatches.
    processes: Vec<(usize, Option<Choices>)>,
    hidden: [bool; Domain::ALL.len()],
    periods: Vec<Period>,
    unmatched: Vec<String>,
}

impl Filter {
    /// Wraps a trace. Filters on kernels read it once to do so, and `rename` twice.
    pub fn apply(&self, inner: Box<dyn Source>) -> Result<Filtered> {
        let mut metadata = inner.metadata().clone();
        metadata.domains.retain(|domain| !self.hidden.contains(domain));
        let mut processes = Vec::new();
        let mut matches = kernels::Matches::default();
        for (index, mut process) in std::mem::take(&mut metadata.processes).into_iter().enumerate()
        {
            process.rank = self.rank.or(process.rank);
            let rank = process.rank.unwrap_or(0).into();
            if self.ranks.as_ref().is_none_or(|ranks| ranks.contains(rank)) {
                let choices = self.kernels.choose(&*inner, index, &mut process, &mut matches)?;
                processes.push((index, choices));
                metadata.processes.push(process);
            }
        }

        let mut unmatched = self.kernels.unmatched(&matches);
        if let Some(ranks) = self.ranks.as_ref().filter(|_| processes.is_empty()) {
            unmatched.push(format!("no process has one of the ranks {ranks}"));
        }
        let mut hidden = [false; Domain::ALL.len()];
        self.hidden.iter().for_each(|&domain| hidden[domain as usize] = true);
        let periods = self.periods.clone();
        let mut filtered = Filtered { inner, metadata, processes, hidden, periods, unmatched };
        if !self.periods.is_empty() && filtered.is_empty()? {
            filtered.unmatched.push("nothing began within a collection period".into());
        }
        Ok(filtered)
    }
}

impl Filtered {
    /// A sentence for each filter that matched nothing, which the user should be told.
    pub fn unmatched(&self) -> &[String] {
        &self.unmatched
    }

    fn is_empty(&self) -> Result<bool> {
        let mut is_empty = true;
        for process in 0..self.processes.len() {
            self.stream(process, &mut |_| {
                is_empty = false;
                Ok(())
            })?;
        }
        Ok(is_empty)
    }
}

impl Source for Filtered {
    fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    fn stream(&self, process: usize, sink: &mut Sink<'_>) -> Result<()> {
        let (index, choices) = &self.processes[process];
        if choices.is_none() && self.periods.is_empty() && !self.hidden.contains(&true) {
            return self.inner.stream(*index, sink);
        }
        let process = &self.metadata.processes[process];
        self.inner.stream(*index, &mut |event| {
            let since_start = event.launch().saturating_sub(process.start);
            if self.hidden[event.domain() as usize] || !periods::cover(&self.periods, since_start) {
                return Ok(());
            }
            let mut event: Event<'_> = *event;
            if let Some(choices) = choices
                && let Detail::Kernel(kernel) | Detail::Counter(Counter { kernel, .. }) =
                    &mut event.detail
            {
                let Some((symbol, iteration)) = choices.symbol_of(kernel) else { return Ok(()) };
                (kernel.symbol, kernel.iteration) = (&process.kernels[symbol], iteration);
            }
            sink(&event)
        })
    }
}
