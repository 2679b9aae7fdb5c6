//! A plausible way through a kernel, where no trace holds one.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::listing::{Line, Listing};
use crate::measured::Measured;
use crate::schedule::{Place, Schedule, Wave};

/// Enough passes through a loop that most of them follow an earlier one.
const PASSES: u64 = 4;
const MOST_PASSES: u64 = 16;
/// After so many steps no loop is repeated, so that deep nests and endless loops end.
const MOST_STEPS: usize = 50_000;

/// By the position of each branch, that of its target.
pub(crate) type Targets = FxHashMap<usize, usize>;

pub(crate) fn mnemonic(line: &Line) -> &str {
    line.text.split_whitespace().next().unwrap_or_default()
}

pub(crate) fn ends_wave(line: &Line) -> bool {
    line.text.starts_with("s_endpgm")
}

pub(crate) fn is_branch(line: &Line) -> bool {
    mnemonic(line) == "s_branch" || line.text.starts_with("s_cbranch_")
}

/// Where a branch leads, if it has an address and its operand is a number.
pub(crate) fn target_address(line: &Line) -> Option<u64> {
    let operand = line.text.split_whitespace().nth(1).filter(|_| is_branch(line))?;
    let dwords = match operand.strip_prefix("0x") {
        Some(digits) => i32::from_str_radix(digits, 16),
        None => operand.parse(),
    };
    line.address?.checked_add_signed(4 + 4 * i64::from(dwords.ok()? as i16))
}

pub(crate) fn targets_by_address(listing: &Listing) -> Targets {
    let lines = || listing.lines.iter().enumerate();
    let positions: FxHashMap<_, _> =
        lines().map(|(at, line)| ((line.code_object, line.address), at)).collect();
    let target = |line: &Line| positions.get(&(line.code_object, Some(target_address(line)?)));
    lines().filter_map(|(at, line)| Some((at, *target(line)?))).collect()
}

/// The positions of each kernel.
pub(crate) fn kernels(listing: &Listing) -> impl Iterator<Item = Range<usize>> {
    let together = |a: &Line, b: &Line| (a.code_object, &a.kernel) == (b.code_object, &b.kernel);
    listing.lines.chunk_by(together).scan(0, |end, lines| {
        *end += lines.len();
        Some(*end - lines.len()..*end)
    })
}

/// One wave for each kernel, which runs every line, or every line with hits.
pub(crate) fn schedule(
    listing: &Listing,
    targets: &Targets,
    hits: Option<&[Measured]>,
) -> Schedule {
    let mut visits = vec![0; listing.lines.len()];
    let paths = kernels(listing).map(|kernel| {
        Walk { lines: &listing.lines, kernel, targets, hits, visits: &mut visits, steps: 0 }.path()
    });
    // Each on an engine of its own, since they do not run together.
    let waves = paths.filter(|path| !path.is_empty()).zip(0..).map(|(path, engine)| Wave {
        place: Place { engine, ..Place::default() },
        path: path.into_iter().map(|at| at as u32).collect(),
        ..Wave::default()
    });
    Schedule { waves: waves.collect() }
}

struct Walk<'a> {
    lines: &'a [Line],
    kernel: Range<usize>,
    targets: &'a Targets,
    hits: Option<&'a [Measured]>,
    visits: &'a mut [u64],
    steps: usize,
}

impl Walk<'_> {
    fn path(mut self) -> Vec<usize> {
        // A stack, so that a side which the wave did not take can be put in after its branch, as if
        // its lanes had diverged there.
        let mut ahead = self.run(self.kernel.start);
        ahead.reverse();
        let (mut path, mut exits) = (Vec::new(), Vec::new());
        let mut unseen = self.kernel.clone();
        loop {
            while let Some(at) = ahead.pop() {
                path.push(at);
                let Some(side) = self.successors(at).find(|&next| self.is_left(next)) else {
                    continue;
                };
                let side = self.run(side);
                match side.last().is_some_and(|&last| ends_wave(&self.lines[last])) {
                    true => exits.push(side),
                    false => ahead.extend(side.into_iter().rev()),
                }
            }
            // What no branch leads to may be reached through a register.
            let jumped_to = || unseen.find(|&at| self.is_left(at)).map(|at| self.run(at));
            let Some(next) = exits.pop().or_else(jumped_to) else { break };
            ahead = next;
            ahead.reverse();
        }
        path.retain(|&at| self.hits.is_none_or(|hits| hits[at].hits > 0));
        path
    }

    /// From `start` to the end, or to code that an earlier run has been through.
    fn run(&mut self, start: usize) -> Vec<usize> {
        let mut own = FxHashSet::default();
        let (mut path, mut next) = (Vec::new(), Some(start));
        while let Some(at) = next {
            if self.visits[at] > 0 && (!own.contains(&at) || self.steps > MOST_STEPS) {
                break;
            }
            own.insert(at);
            path.push(at);
            self.visits[at] += 1;
            self.steps += 1;
            next = self.choose(at);
        }
        path
    }

    fn successors(&self, at: usize) -> impl Iterator<Item = usize> {
        let line = &self.lines[at];
        let target = self.targets.get(&at).copied().filter(|to| self.kernel.contains(to));
        // `s_setpc` is also a far branch, so the code after it is taken to be reachable.
        let stops = ends_wave(line) || (mnemonic(line) == "s_branch" && target.is_some());
        let below = Some(at + 1).filter(|next| !stops && self.kernel.contains(next));
        below.into_iter().chain(target)
    }

    fn choose(&self, at: usize) -> Option<usize> {
        let mut successors = self.successors(at);
        let below = successors.next()?;
        let Some(target) = successors.next() else { return Some(below) };
        let (is_mostly_taken, period) = match self.hits {
            None => (target <= at || ends_wave(&self.lines[below]), PASSES),
            Some(_) if self.hits_at(target) == 0 => return Some(below),
            Some(_) if self.hits_at(below) == 0 => return Some(target),
            Some(_) => {
                let all = self.hits_at(at);
                let passed = self.hits_at(below).min(all);
                let rarer = passed.min(all - passed);
                let period = all.checked_div(rarer).unwrap_or(MOST_PASSES);
                (passed <= all / 2, period.clamp(2, MOST_PASSES))
            }
        };
        let is_usual = !self.visits[at].is_multiple_of(period);
        Some(if is_mostly_taken == is_usual { target } else { below })
    }

    /// A trace gives `s_delay_alu` no hits, so the line after it speaks for it.
    fn hits_at(&self, at: usize) -> u64 {
        let shown = (at..self.kernel.end).find(|&at| mnemonic(&self.lines[at]) != "s_delay_alu");
        shown.zip(self.hits).map_or(0, |(at, hits)| hits[at].hits)
    }

    fn is_left(&self, at: usize) -> bool {
        self.visits[at] == 0 && (self.hits.is_none() || self.hits_at(at) > 0)
    }
}
