//! Barriers that only part of a work-group reaches.
//!
//! A work-item that has returned holds nobody up, and many kernels rely on that. So missing a barrier
//! is a bug only for a work-item that goes on: to a barrier, or to *work* (a comparison, or an access
//! beyond scratch memory) that others do once they have passed it. On its way out, a work-item that
//! has returned does neither.

use rocspec_isa::Opcode;
use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::{Actor, Bug, Reporter};
use super::trail::Site;
use crate::{Access, Moment, Place, WorkGroup};

#[derive(Clone, Copy, Default)]
struct WaveState {
    /// The lanes that hold a work-item, once the wave has started.
    lanes: Option<u64>,
    /// The first active work-item at the barrier that the wave waits at.
    arrival: Option<Actor>,
    /// The lanes that were masked off at a barrier, and the last barrier that added one.
    absent: u64,
    missed: Site,
}

pub struct Barriers {
    waves: Vec<WaveState>,
    /// The waves that had not ended at the last barrier.
    running: u64,
    /// The work since the last barrier: the waves that did it, and one work-item.
    recent: FxHashMap<Site, (u64, Actor)>,
    /// The work of those that have missed a barrier: one of them, and the barrier.
    by_absent: FxHashMap<Site, (Actor, Site)>,
    /// The work that the others have done since.
    by_present: FxHashSet<Site>,
    is_anyone_absent: bool,
}

impl Barriers {
    pub fn new(group: &WorkGroup) -> Self {
        Self {
            waves: vec![WaveState::default(); group.waves],
            running: u64::MAX >> (64 - group.waves),
            recent: FxHashMap::default(),
            by_absent: FxHashMap::default(),
            by_present: FxHashSet::default(),
            is_anyone_absent: false,
        }
    }

    pub fn instruction(&mut self, at: &Moment, reporter: &mut Reporter) {
        let wave = &mut self.waves[at.wave];
        let lanes = *wave.lanes.get_or_insert_with(|| at.exec());
        match at.instruction.opcode {
            Opcode::SBarrier | Opcode::SBarrierWait => {
                let (site, exec) = (reporter.trails.site(at), at.exec() & lanes);
                if exec & wave.absent != 0 {
                    went_on(Actor::first_of(exec & wave.absent, site, at), wave.missed, reporter);
                }
                wave.arrival = (exec != 0).then(|| Actor::first_of(exec, site, at));
                if lanes & !exec & !wave.absent != 0 {
                    wave.missed = site;
                }
                wave.absent = lanes & !exec;
            }
            opcode if opcode.mnemonic().starts_with("v_cmp") => {
                self.work(at, reporter.trails.site(at), reporter);
            }
            _ => {}
        }
    }

    pub fn access(&mut self, at: &Moment, site: Site, access: &Access, reporter: &mut Reporter) {
        let is_private = |(_, place)| matches!(place, Place::Scratch(_));
        if !access.is_scalar && !access.lanes().all(is_private) {
            self.work(at, site, reporter);
        }
    }

    fn work(&mut self, at: &Moment, site: Site, reporter: &mut Reporter) {
        let wave = self.waves[at.wave];
        let exec = at.exec() & wave.lanes.unwrap_or_default();
        let (absent, present) = (exec & wave.absent, exec & !wave.absent);
        if absent != 0 {
            self.by_absent.entry(site).or_insert((Actor::first_of(absent, site, at), wave.missed));
        }
        if present != 0 {
            let first = Actor::first_of(present, site, at);
            self.recent.entry(site).or_insert((0, first)).0 |= 1 << at.wave;
        }
        if !self.is_anyone_absent {
            return;
        }
        if present != 0 {
            self.by_present.insert(site);
        }
        if let Some(&(actor, missed)) = self.by_absent.get(&site)
            && self.by_present.contains(&site)
        {
            went_on(actor, missed, reporter);
        }
    }

    pub fn open(&mut self, waiting: u64, reporter: &mut Reporter) {
        let mut arrivals = self.waves.iter_mut().filter_map(|wave| wave.arrival.take());
        let Some(first) = arrivals.next() else {
            // Only masked-off lanes came here, on their way out.
            return;
        };
        for other in arrivals.filter(|other| other.site != first.site) {
            reporter.report(Bug::DivergentBarrier, [first, other], || {
                ["waits at this barrier", "waits at this other one instead"].map(String::from)
            });
        }
        let ended = std::mem::replace(&mut self.running, waiting) & !waiting;
        self.is_anyone_absent |= ended != 0 || self.waves.iter().any(|wave| wave.absent != 0);
        // In a loop, the others come again to what a wave did before it returned.
        for (site, (waves, actor)) in self.recent.drain() {
            if waves & !ended == 0 && reporter.trails.stands_after(site, first.site) {
                self.by_absent.entry(site).or_insert((actor, first.site));
            }
        }
    }
}

/// The compiler may merge what a work-item does before it returns with what the others do later.
fn went_on(actor: Actor, missed: Site, reporter: &mut Reporter) {
    let absentee = [Actor { site: missed, ..actor }];
    reporter.report_with_witness(Bug::DivergentBarrier, absentee, Some(actor.site), || {
        ["goes on without this barrier, at which others of its work-group wait".to_owned()]
    });
}
