//! Counts a dispatch whose packet holds a ticket from the profiler's tool.

use std::sync::Arc;

use rocspec_counts::Sheet;
use rocspec_sim_exec::{Observer, Tally};

pub struct Counting {
    ticket: u64,
    tally: Arc<Tally>,
}

impl Counting {
    /// `reserved` is that word of a dispatch packet which is about to run.
    pub fn of(reserved: u64) -> Option<Self> {
        // SAFETY: the packet has not run yet.
        let sheet = unsafe { Sheet::of_ticket(reserved) }?;
        Some(Self { ticket: reserved, tally: Arc::new(Tally::new(sheet.wants_patterns())) })
    }

    pub fn observer(&self) -> Arc<dyn Observer> {
        self.tally.clone()
    }

    /// Hands the counts over. This comes before the packet is completed.
    pub fn deliver(self) {
        // SAFETY: the packet is not complete yet.
        if let Some(sheet) = unsafe { Sheet::of_ticket(self.ticket) } {
            let (counts, patterns) = self.tally.results();
            sheet.fill(&counts, &patterns);
        }
    }
}
