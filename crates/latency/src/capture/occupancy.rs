//! How many waves shared a SIMD or a compute unit, from the order of events and never their times.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::json::Leading;
use crate::schedule::{Place, Wave};

/// `occupancy.json`: the starts and ends of waves, by engine.
#[derive(Default)]
pub(super) struct Events(BTreeMap<u32, Vec<Event>>);

struct Event {
    unit: u32,
    simd: u32,
    slot: u32,
    is_start: bool,
}

/// The most waves that one wave's SIMD and unit held while it lived.
#[derive(Clone, Copy, Default)]
struct Company {
    simd: u32,
    unit: u32,
}

/// Fills in each wave's company, and says what the events show to be missing.
pub(super) fn apply(events: &Events, waves: &mut [Wave]) -> Vec<String> {
    let traced: FxHashSet<_> = waves.iter().map(|wave| wave.place).collect();
    let mut turns = FxHashMap::<Place, Vec<Company>>::default();
    let mut living = FxHashMap::<(u32, u32), Vec<Place>>::default();
    let mut unpaired = 0;
    for (&engine, events) in &events.0 {
        for &Event { unit, simd, slot, is_start } in events {
            let place = Place { engine, unit, simd, slot };
            let living = living.entry((engine, unit)).or_default();
            let holder = living.iter().position(|other| *other == place);
            // Elsewhere on the chip, a wave of earlier work may end after the trace began.
            let lacks_start = !is_start && holder.is_none() && traced.contains(&place);
            unpaired += usize::from(lacks_start || is_start && holder.is_some());
            if let Some(holder) = holder {
                living.swap_remove(holder);
            }
            if !is_start {
                continue;
            }
            living.push(place);
            turns.entry(place).or_default().push(Company::default());
            let on_simd = living.iter().filter(|other| other.simd == simd).count() as u32;
            for other in living.iter().filter(|other| traced.contains(other)) {
                if let Some(most) = turns.get_mut(other).and_then(|turns| turns.last_mut()) {
                    most.unit = most.unit.max(living.len() as u32);
                    most.simd = most.simd.max(if other.simd == simd { on_simd } else { 0 });
                }
            }
        }
    }
    unpaired += living.values().map(Vec::len).sum::<usize>();

    for wave in waves.iter_mut() {
        let known = turns.get(&wave.place).and_then(|turns| turns.get(wave.turn as usize));
        let company = known.copied().unwrap_or_else(|| by_slots(&traced, wave.place));
        (wave.waves_on_simd, wave.waves_on_unit) = (Some(company.simd), Some(company.unit));
    }
    let simds: FxHashSet<_> = traced.iter().map(|place| Place { slot: 0, ..*place }).collect();
    let on_traced = turns.iter().filter(|(place, _)| simds.contains(&Place { slot: 0, ..**place }));
    let (started, read) = (on_traced.map(|(_, turns)| turns.len()).sum::<usize>(), waves.len());
    let cut = (unpaired > 0).then(|| {
        format!("{unpaired} waves in occupancy.json lack a start or an end: the trace overflowed or is cut off")
    });
    let lost = (started > read)
        .then(|| format!("{started} waves started on the traced SIMDs, and only {read} were read"));
    cut.into_iter().chain(lost).collect()
}

/// Without events: a wave takes the first free slot, so the slots in use were once all held.
fn by_slots(traced: &FxHashSet<Place>, own: Place) -> Company {
    let on_unit = || traced.iter().filter(|at| (at.engine, at.unit) == (own.engine, own.unit));
    let simd = on_unit().filter(|at| at.simd == own.simd).count() as u32;
    Company { simd, unit: on_unit().count() as u32 }
}

impl<'de> Deserialize<'de> for Events {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Events {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the events of each shader engine")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            if let Ok(engine) = key.parse() {
                self.0.insert(engine, map.next_value::<Option<_>>()?.unwrap_or_default());
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Leading((IgnoredAny, unit, simd, slot, start)) =
            Leading::<(_, u8, u8, u8, u8)>::deserialize(deserializer)?;
        Ok(Self { unit: unit.into(), simd: simd.into(), slot: slot.into(), is_start: start != 0 })
    }
}
