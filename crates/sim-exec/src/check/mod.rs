//! The checking mode: an observer that finds the bugs which a card would hide.
//!
//! Each check has a module, and keeps its state for one work-group. They share `trail`, which
//! numbers the places in the code, and `finding`, which keeps one finding for each.

mod barrier;
mod bounds;
mod cell;
mod finding;
mod lds;
mod order;
mod registers;
mod suspects;
mod trail;
mod waits;

use std::sync::{Arc, Mutex, PoisonError};

use self::barrier::Barriers;
pub use self::bounds::{Allocation, Allocations};
use self::finding::Reporter;
pub use self::finding::{Bug, Finding, Note};
use self::lds::Shadow;
use self::suspects::Suspects;
use self::waits::Waits;
use crate::{Access, Cause, Device, GroupObserver, Moment, Observer, Place, WorkGroup};

/// What is known of a kernel besides its code.
#[derive(Clone, Copy, Debug, Default)]
pub struct KernelTraits {
    /// The address of its arguments, past whose end compilers read.
    pub arguments: u64,
    /// Its waves meet at different barriers by design, as those of OpenMP's device runtime do.
    pub splits_at_barriers: bool,
}

/// Checks one dispatch.
pub struct Checker {
    device: Arc<dyn Device>,
    allocations: Arc<Allocations>,
    kernel: KernelTraits,
    findings: Mutex<Vec<Finding>>,
}

impl Checker {
    /// Memory that `device` maps and that is near none of `allocations` may be used freely.
    pub fn new(
        device: Arc<dyn Device>,
        allocations: Arc<Allocations>,
        kernel: KernelTraits,
    ) -> Arc<Self> {
        Arc::new(Self { device, allocations, kernel, findings: Mutex::default() })
    }

    /// What was found since the last call, once for each place.
    pub fn take_findings(&self) -> Vec<Finding> {
        std::mem::take(&mut self.findings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn add(&self, finding: Finding) {
        let mut findings = self.findings.lock().unwrap_or_else(PoisonError::into_inner);
        if !findings.iter().any(|known| known.place() == finding.place()) {
            findings.push(finding);
        }
    }
}

impl Observer for Checker {
    fn start_group(self: Arc<Self>, group: &WorkGroup) -> Box<dyn GroupObserver> {
        Box::new(GroupChecks {
            waits: (0..group.waves).map(|_| Waits::default()).collect(),
            suspects: (0..group.waves).map(|_| Suspects::default()).collect(),
            lds: Shadow::new(group),
            barriers: (!self.kernel.splits_at_barriers).then(|| Barriers::new(group)),
            accesses: 0,
            reporter: Reporter::new(self, group),
        })
    }
}

struct GroupChecks {
    reporter: Reporter,
    waits: Vec<Waits>,
    suspects: Vec<Suspects>,
    lds: Shadow,
    barriers: Option<Barriers>,
    /// How many the current instruction has made.
    accesses: usize,
}

impl GroupObserver for GroupChecks {
    fn instruction(&mut self, at: &Moment) -> Result<(), Cause> {
        self.accesses = 0;
        self.waits[at.wave].instruction(at, &mut self.reporter);
        for read in self.suspects[at.wave].used_by(at) {
            match read.place {
                Place::Global(start) => bounds::used(read, start, &mut self.reporter),
                _ => self.lds.used(read, &mut self.reporter),
            }
        }
        if let Some(barriers) = &mut self.barriers {
            barriers.instruction(at, &mut self.reporter);
        }
        self.reporter.trails.follow_calls(at);
        Ok(())
    }

    fn access(&mut self, at: &Moment, access: &Access) -> Result<(), (Cause, usize)> {
        let reporter = &mut self.reporter;
        let site = reporter.trails.site(at);
        if self.accesses == 0 {
            self.waits[at.wave].access(site, access);
        }
        let suspects = &mut self.suspects[at.wave];
        bounds::check(at, site, access, suspects, reporter);
        self.lds.access(at, site, access, self.accesses, suspects, reporter);
        if let Some(barriers) = &mut self.barriers {
            barriers.access(at, site, access, reporter);
        }
        self.accesses += 1;
        Ok(())
    }

    fn barrier(&mut self, waiting: u64) {
        self.lds.synchronize(&mut self.reporter);
        if let Some(barriers) = &mut self.barriers {
            barriers.open(waiting, &mut self.reporter);
        }
    }

    fn end(&mut self) {
        self.lds.synchronize(&mut self.reporter);
    }
}
