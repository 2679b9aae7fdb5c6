//! Chooses the few waves, and the part of their paths, that stand for a whole dispatch.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::schedule::{Schedule, Wave};

pub(super) const SIMDS: usize = 4;
/// A loop has settled after so many rounds, which are enough for a median.
const ROUNDS: u8 = 5;
/// More waves on a SIMD lengthen the worst stalls, but hardly move a median.
const MOST_GROUPS: usize = 4;
/// Further paths are simulated alone, so that the work stays bounded.
const FULL_CASTS: usize = 4;

/// Waves that are simulated together on one compute unit.
#[derive(Debug)]
pub(super) struct Cast {
    /// Wave `n` runs on SIMD `n % SIMDS`, in work-group `n / SIMDS`.
    pub paths: Vec<Rc<[u32]>>,
    /// Whether most waves followed others: then the scalar cache is warm, and the whole chip busy.
    pub streaming: bool,
    /// How many waves the SIMD really held.
    pub waves_on_simd: u32,
}

/// Casts that between them run every position that a wave ran.
pub(super) fn choose(schedule: &Schedule, lines: usize) -> Vec<Cast> {
    let mut shortened: HashMap<*const [u32], Rc<[u32]>> = HashMap::new();
    let mut short = |wave: &Wave| {
        let path = shortened.entry(&raw const *wave.path);
        path.or_insert_with(|| shorten(&wave.path, lines)).clone()
    };
    let later = schedule.waves.iter().filter(|wave| wave.turn > 0).count();
    let streaming = 2 * later > schedule.waves.len();
    let mut leads: Vec<_> = schedule.waves.iter().collect();
    leads.sort_by_key(|wave| std::cmp::Reverse(wave.path.len()));
    let mut tried = HashSet::new();
    leads.retain(|wave| tried.insert(&raw const *wave.path));

    let mut covered = vec![false; lines];
    let mut casts = Vec::new();
    for lead in leads {
        if short(lead).iter().all(|&position| covered[position as usize]) {
            continue;
        }
        let waves = if casts.len() < FULL_CASTS { company(schedule, lead) } else { vec![lead] };
        let paths: Vec<_> = waves.into_iter().map(&mut short).collect();
        for &position in paths.iter().flat_map(|path| path.iter()) {
            covered[position as usize] = true;
        }
        casts.push(Cast { paths, streaming, waves_on_simd: lead.waves_on_simd.unwrap_or(1) });
    }
    casts
}

/// `lead` and the waves beside it. Copies stand in for those that the capture has dropped.
fn company<'a>(schedule: &'a Schedule, lead: &'a Wave) -> Vec<&'a Wave> {
    let unit = |wave: &Wave| (wave.place.engine, wave.place.unit, wave.turn);
    let mut beside: Vec<_> = schedule.waves.iter().filter(|it| unit(it) == unit(lead)).collect();
    beside.sort_by_key(|it| {
        (it.place.slot != lead.place.slot, it.place.slot, !std::ptr::eq(*it, lead))
    });
    let count = lead.waves_on_unit.map_or(beside.len(), |count| count as usize);
    beside.into_iter().cycle().take(count.clamp(1, SIMDS * MOST_GROUPS)).collect()
}

fn shorten(path: &[u32], lines: usize) -> Rc<[u32]> {
    let mut visits = vec![0; lines];
    let fresh = |position: &u32| match visits.get_mut(*position as usize) {
        Some(count) if *count < ROUNDS => {
            *count += 1;
            true
        }
        _ => false,
    };
    path.iter().copied().filter(fresh).collect()
}
