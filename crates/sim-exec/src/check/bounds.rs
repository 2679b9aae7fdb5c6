//! Accesses outside an allocation, or after its free.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{PoisonError, RwLock};

use super::finding::{Actor, Bug, Reporter, byte_count, describe};
use super::suspects::{Suspect, Suspects};
use super::trail::Site;
use crate::{Access, AccessKind, Moment, Place};

/// Compilers widen an aligned read of LDS up to this size, even past the last variable.
const WIDEST_LDS_READ: u64 = 16;

/// Memory that a program asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// What it may use.
    pub bytes: Range<u64>,
    /// Those bytes and the red zones around them, which belong to nothing else.
    pub reserved: Range<u64>,
    /// It was freed, and its addresses are held back.
    pub is_freed: bool,
}

/// The allocations of a process, whose reserved ranges do not overlap.
#[derive(Default)]
pub struct Allocations(RwLock<BTreeMap<u64, Allocation>>);

impl Allocations {
    /// Adds an allocation, or replaces the one with the same reserved range.
    pub fn insert(&self, allocation: Allocation) {
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        all.insert(allocation.reserved.start, allocation);
    }

    /// Forgets an allocation whose addresses may be used again.
    pub fn remove(&self, allocation: &Allocation) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).remove(&allocation.reserved.start);
    }

    /// Forgets them all.
    pub fn clear(&self) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).clear();
    }

    /// The allocation whose reserved range holds `address`.
    pub fn around(&self, address: u64) -> Option<Allocation> {
        let all = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let (_, allocation) = all.range(..=address).next_back()?;
        allocation.reserved.contains(&address).then(|| allocation.clone())
    }
}

/// Why an access is a bug.
type Objection = (Bug, String);

pub fn check(
    at: &Moment,
    site: Site,
    access: &Access,
    suspects: &mut Suspects,
    reporter: &mut Reporter,
) {
    // The scalar unit loads whole dwords, and compilers round their number up to a power of two.
    let bytes = if access.is_scalar { 1 } else { access.bytes as u64 };
    // Most lanes follow the one before into the same allocation.
    let mut allowed = 0..0;
    for (lane, place) in access.lanes() {
        let verdict = match place {
            Place::Global(start) if allowed.contains(&start) && bytes <= allowed.end - start => {
                continue;
            }
            Place::Global(start) => global(start, bytes, reporter).map(|range| allowed = range),
            Place::Lds(start) => lds(start.into(), access, at.group.lds_bytes.into()),
            Place::Scratch(_) => Ok(()),
        };
        let actor = Actor::new(site, at.wave, lane);
        if let Err(objection) = verdict {
            return report(actor, (access.kind, access.bytes, place), objection, reporter);
        }
        if let Place::Global(start) = place
            && access.is_scalar
            && !allowed.contains(&reporter.checker.kernel.arguments)
        {
            let bytes = access.bytes;
            for dword in (allowed.end - start).div_ceil(4) as usize..bytes / 4 {
                let excess = Suspect { actor, place, bytes, dword, time: 0, may_be_padding: false };
                suspects.add(at, 0, excess);
            }
        }
    }
}

/// An instruction uses the excess of a scalar load from `start`.
pub fn used(read: Suspect, start: u64, reporter: &mut Reporter) {
    if let Err(objection) = global(start, read.bytes as u64, reporter) {
        report(read.actor, (AccessKind::Read, read.bytes, read.place), objection, reporter);
    }
}

fn report(
    actor: Actor,
    (kind, bytes, place): (AccessKind, usize, Place),
    (bug, why): Objection,
    reporter: &mut Reporter,
) {
    reporter.report(bug, [actor], || [format!("{}, {why}", describe(kind, bytes, place))]);
}

fn lds(start: u64, access: &Access, size: u64) -> Result<(), Objection> {
    let may_be_widened = access.kind == AccessKind::Read && start < size;
    let limit = if may_be_widened { size.next_multiple_of(WIDEST_LDS_READ) } else { size };
    if start + access.bytes as u64 <= limit {
        return Ok(());
    }
    Err((Bug::OutOfBounds, format!("but the work-group has {} of LDS", byte_count(size))))
}

/// A range in which this access, and any other, is sound.
fn global(start: u64, needed: u64, reporter: &Reporter) -> Result<Range<u64>, Objection> {
    let checker = &reporter.checker;
    let Some(Allocation { bytes, is_freed, .. }) = checker.allocations.around(start) else {
        let unmapped = || (Bug::OutOfBounds, "which is in no allocation".to_owned());
        let mapping = checker.device.translate(start).ok_or_else(unmapped)?;
        return Ok(start..mapping.base + mapping.len);
    };
    if !is_freed && start >= bytes.start && start + needed <= bytes.end {
        return Ok(bytes);
    }
    let size = byte_count(bytes.end - bytes.start);
    let whole = format!("an allocation of {size} at {:#x}", bytes.start);
    let why = if start < bytes.start {
        format!("{} before the start of {whole}", byte_count(bytes.start - start))
    } else if start >= bytes.end {
        format!("{} past the end of {whole}", byte_count(start - bytes.end))
    } else if is_freed {
        let why = format!("{} into {whole} that was freed", byte_count(start - bytes.start));
        return Err((Bug::UseAfterFree, why));
    } else {
        format!("across the end of {whole}")
    };
    Err((Bug::OutOfBounds, why))
}
