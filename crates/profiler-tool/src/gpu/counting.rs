//! The software GPU's exact counters, and the LDS addresses that it saw. The profiler asks for neither
//! on a card, whose packets therefore never hold a ticket.

use std::sync::{LazyLock, Mutex};

use hsa_sys::Span;
use rocspec_counts::{Counter, LdsPattern, Sheet};
use rocspec_hooks::lock;
use rocspec_record::{self as record, CounterSettings, Domain, LdsAddresses, Record};
use rustc_hash::FxHashSet;

use crate::recorder;

static WANTED: LazyLock<Vec<&Counter>> = LazyLock::new(|| {
    let settings = CounterSettings::from_environment();
    let names = settings.filter(|_| recorder::is_traced(Domain::Counter)).map(|it| it.names);
    names.iter().flatten().filter_map(|name| Counter::named(name)).collect()
});

/// Reads the names of the counters, before the workload can change its environment.
pub fn read_settings() {
    LazyLock::force(&WANTED);
}

/// A sheet for a launch of the kernel `symbol`, if anything is to be learnt from it. Like a thread
/// trace, addresses are taken from each kernel's first launch.
pub fn sheet_for(symbol: u64) -> Option<Box<Sheet>> {
    static LAUNCHED: LazyLock<Mutex<FxHashSet<u64>>> = LazyLock::new(Mutex::default);
    if recorder::is_traced(Domain::LdsAddresses) && lock(&LAUNCHED).insert(symbol) {
        return Some(Box::new(Sheet::with_patterns(symbol, record_pattern)));
    }
    (!WANTED.is_empty()).then(Box::default)
}

extern "C" fn record_pattern(symbol: u64, pattern: &LdsPattern) {
    let LdsPattern { distance, mask, addresses } = *pattern;
    let addresses = addresses.map(u32::to_le_bytes);
    let addresses = addresses.as_flattened();
    recorder::write(&Record::LdsAddresses(LdsAddresses { symbol, distance, mask, addresses }));
}

/// Records the counters of a dispatch that has ended.
pub fn record_values(sheet: &Sheet, work: u64, Span { start, end }: Span) {
    let counts = sheet.counts();
    for counter in &*WANTED {
        let (name, value_bits) = (counter.name.as_bytes(), counter.value(&counts).to_bits());
        recorder::write(&Record::Counter(record::Counter { work, start, end, name, value_bits }));
    }
}
