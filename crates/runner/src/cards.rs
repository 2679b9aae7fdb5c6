//! Shares the cards of a machine among cases, of this process and of any other.
//!
//! A card is held through a lock on a file, which the kernel frees if its holder dies.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rocspec_launch::CardId;

const POLL: Duration = Duration::from_millis(20);

/// What a case asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// One card: its own where there are several, and else the one that all share.
    One,
    /// One card that nobody else uses, since the case checks times.
    OneAlone,
    /// Every card.
    All,
}

/// Cards that are held until this is dropped.
pub(crate) struct Lease<'a> {
    /// The only card that the case may see, if the machine has others.
    pub card: Option<&'a CardId>,
    locks: Vec<File>,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        // Closing is not enough while another thread's fork holds a copy of the descriptor.
        self.locks.iter().for_each(|lock| _ = lock.unlock());
    }
}

pub(crate) struct Pool(PathBuf);

impl Pool {
    /// Not under `TMPDIR` or the cache, which differ between the users and jobs that share a card.
    pub(crate) fn of_this_machine() -> Self {
        Self("/tmp".into())
    }

    /// Waits for what the case needs, or until `gives_up` says so.
    pub(crate) fn take<'a>(
        &self,
        cards: &'a [CardId],
        need: Need,
        gives_up: impl Fn() -> bool,
    ) -> io::Result<Lease<'a>> {
        let mut lease = Lease { card: None, locks: Vec::new() };
        if cards.is_empty() {
            return Ok(lease);
        }
        let wait_for = |files: &[File], is_shared: bool| loop {
            for (index, file) in files.iter().enumerate() {
                match if is_shared { file.try_lock_shared() } else { file.try_lock() } {
                    Ok(()) => return Ok(index),
                    Err(TryLockError::WouldBlock) => {}
                    Err(TryLockError::Error(error)) => return Err(error),
                }
            }
            if gives_up() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            std::thread::sleep(POLL);
        };
        // Only one case chooses at a time. So sharers cannot starve a case that waits to be alone,
        // and two that want every card cannot each get half.
        let turn =
            Lease { card: None, locks: vec![self.open(&format!("{}-turn", cards[0].identity))?] };
        wait_for(&turn.locks, false)?;
        lease.locks =
            cards.iter().map(|card| self.open(&card.identity)).collect::<Result<_, _>>()?;
        if let [_] = cards {
            wait_for(&lease.locks, need != Need::OneAlone)?;
        } else if need == Need::All {
            lease.locks.chunks(1).try_for_each(|one| wait_for(one, false).map(drop))?;
        } else {
            lease.card = Some(&cards[wait_for(&lease.locks, false)?]);
        }
        Ok(lease)
    }

    fn open(&self, name: &str) -> io::Result<File> {
        let path = self.0.join(format!("rocspec-gpu-{name}.lock"));
        // Reading is enough to lock a file that another user made.
        File::open(&path).or_else(|_| create_readable(&path)).or_else(|_| File::open(&path))
    }
}

fn create_readable(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    file.set_permissions(PermissionsExt::from_mode(0o444)).map(|()| file)
}

#[cfg(test)]
mod tests {
    use super::Need::{All, One, OneAlone};
    use super::*;

    fn cards(count: usize) -> Vec<CardId> {
        (0..count).map(|index| CardId { identity: format!("card{index}"), index }).collect()
    }

    /// Each call opens the files anew, as another process would.
    fn try_take<'a>(folder: &Path, cards: &'a [CardId], need: Need) -> Option<Lease<'a>> {
        Pool(folder.into()).take(cards, need, || true).ok()
    }

    #[test]
    fn one_card_is_shared_except_with_a_timed_case() {
        let (folder, cards) = (tempfile::tempdir().unwrap(), cards(1));
        let take = |need| try_take(folder.path(), &cards, need);
        let sharers = [take(One).unwrap(), take(All).unwrap()];
        assert!(take(OneAlone).is_none());
        drop(sharers);
        let _timed = take(OneAlone).unwrap();
        assert!(take(One).is_none());
    }

    #[test]
    fn of_several_cards_each_case_gets_its_own() {
        let (folder, cards) = (tempfile::tempdir().unwrap(), cards(2));
        let take = |need| try_take(folder.path(), &cards, need);
        let (first, second) = (take(One).unwrap(), take(OneAlone).unwrap());
        assert_eq!([first.card, second.card], [Some(&cards[0]), Some(&cards[1])]);
        assert!(take(One).is_none());
        drop(first);
        assert!(take(All).is_none());
        drop(second);
        let all = take(All).unwrap();
        assert!(all.card.is_none() && take(One).is_none());
    }
}
