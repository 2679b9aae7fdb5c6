//! What the checks find, and the words for it.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Checker;
use super::trail::{Site, Trails};
use crate::{AccessKind, Moment, Place, WorkGroup};

/// The kinds of bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bug {
    /// An access outside its allocation, or outside the work-group's LDS.
    OutOfBounds,
    /// An access to an allocation that was freed.
    UseAfterFree,
    /// Two waves use the same LDS, one of them to change it, and nothing orders them.
    LdsRace,
    /// A read of LDS that the work-group has not written.
    UnwrittenLds,
    /// A barrier that only part of a work-group reaches.
    DivergentBarrier,
    /// A register that is used before its load was waited for.
    MissingWait,
}

impl fmt::Display for Bug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Bug::OutOfBounds => "out-of-bounds access",
            Bug::UseAfterFree => "use after free",
            Bug::LdsRace => "LDS race",
            Bug::UnwrittenLds => "read of unwritten LDS",
            Bug::DivergentBarrier => "divergent barrier",
            Bug::MissingWait => "missing wait",
        })
    }
}

/// One bug, as a work-item met it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Its kind.
    pub bug: Bug,
    /// What happened, and then any other instruction that has a part in it.
    pub notes: Vec<Note>,
    /// The trail of an instruction that proves the bug, unless the compiler merged it from several
    /// source lines. Empty if the bug needs no such proof.
    pub witness: Vec<u64>,
}

/// What a work-item did at one instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The GPU address of the instruction, and then those of the calls that led to it.
    pub trail: Vec<u64>,
    /// A sentence that names the work-item, and any address.
    pub text: String,
}

impl Finding {
    /// Equal for the findings of one bug in the code, whichever work-items met it.
    pub fn place(&self) -> (Bug, Vec<Vec<u64>>) {
        let trails = self.notes.iter().map(|note| &note.trail).chain([&self.witness]);
        (self.bug, trails.cloned().collect())
    }
}

/// A work-item at an instruction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Actor {
    pub site: Site,
    pub wave: u8,
    pub lane: u8,
}

impl Actor {
    pub fn new(site: Site, wave: usize, lane: usize) -> Self {
        Self { site, wave: wave as u8, lane: lane as u8 }
    }

    /// The lowest lane of `mask`, or lane 0.
    pub fn first_of(mask: u64, site: Site, at: &Moment) -> Self {
        Self::new(site, at.wave, mask.trailing_zeros() as usize % 64)
    }
}

/// Takes the findings of one work-group.
pub struct Reporter {
    pub checker: Arc<Checker>,
    pub trails: Trails,
    group: WorkGroup,
    reported: FxHashSet<(Bug, Site, Site)>,
}

impl Reporter {
    pub fn new(checker: Arc<Checker>, group: &WorkGroup) -> Self {
        let trails = Trails::new(group.waves);
        Self { checker, trails, group: *group, reported: FxHashSet::default() }
    }

    /// `deeds` says what each of the actors did, and is called only where that is news.
    pub fn report<const N: usize>(
        &mut self,
        bug: Bug,
        actors: [Actor; N],
        deeds: impl FnOnce() -> [String; N],
    ) {
        self.report_with_witness(bug, actors, None, deeds);
    }

    /// The same, with a [`Finding::witness`].
    pub fn report_with_witness<const N: usize>(
        &mut self,
        bug: Bug,
        actors: [Actor; N],
        witness: Option<Site>,
        deeds: impl FnOnce() -> [String; N],
    ) {
        if !self.reported.insert((bug, actors[0].site, witness.unwrap_or(actors[N - 1].site))) {
            return;
        }
        let triple = |[x, y, z]: [u32; 3]| format!("({x}, {y}, {z})");
        let note = |(index, (actor, deed)): (usize, (Actor, String))| {
            let item = triple(self.group.work_item(actor.wave.into(), actor.lane.into()));
            let text = match index {
                0 => format!("work-item {item} of work-group {} {deed}", triple(self.group.id)),
                _ => format!("work-item {item} {deed}"),
            };
            Note { trail: self.trails.addresses(actor.site), text }
        };
        let notes = actors.into_iter().zip(deeds()).enumerate().map(note).collect();
        let witness = witness.map(|site| self.trails.addresses(site)).unwrap_or_default();
        self.checker.add(Finding { bug, notes, witness });
    }
}

/// Such as "reads 4 bytes at LDS address 0x10".
pub fn describe(kind: AccessKind, bytes: usize, place: Place) -> String {
    let verb = match kind {
        AccessKind::Read => "reads",
        AccessKind::Write => "writes",
        AccessKind::Atomic => "atomically updates",
    };
    format!("{verb} {} at {}", byte_count(bytes as u64), address(place))
}

pub fn address(place: Place) -> String {
    match place {
        Place::Global(address) => format!("address {address:#x}"),
        Place::Lds(offset) => format!("LDS address {offset:#x}"),
        Place::Scratch(offset) => format!("scratch address {offset:#x}"),
    }
}

pub fn byte_count(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
