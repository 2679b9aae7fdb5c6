//! Works out what a format leaves unsaid, where its other records settle it.

use rustc_hash::FxHashMap;

use super::stored::{Finished, Record, Stamp, Stored, What};
use crate::model::{CLOCK_SLACK_NS, Domain, MarkerKind, Note};

pub(super) fn finish(mut stored: Stored) -> Finished {
    launch_from_calls(&mut stored);
    nest(&mut stored.records);
    if !stored.is_ours && stored.process.agents.is_empty() {
        stored.lacks(Domain::Kernel, &["device"]);
    }

    let Stored { mut metadata, mut process, texts, records, left_out, .. } = stored;
    for Record { stamp, what } in &records {
        metadata.domains.insert(what.domain());
        if stamp.thread != 0 {
            process.threads.entry(stamp.thread).or_default();
        }
    }
    if process.end == 0 {
        let spans = || records.iter().map(|record| record.stamp.span);
        process.start = spans().map(|span| span.start).min().unwrap_or(0);
        process.end = spans().map(|span| span.end).max().unwrap_or(0);
    }
    process.notes.extend(left_out.into_iter().map(|(label, count)| Note {
        text: format!("records of {label:?} have no kind of row, and are left out ({count})"),
        records_missing: false,
    }));
    metadata.processes = vec![process];
    Finished { metadata, texts, records }
}

/// Work on a device was submitted within the call that shares its correlation id, by that thread.
fn launch_from_calls(stored: &mut Stored) {
    let on_device = |what: &What| what.domain() >= Domain::Kernel;
    let needs_call = |record: &&Record| {
        record.stamp.thread == 0 || on_device(&record.what) && record.stamp.launch.is_none()
    };
    let needy = stored.records.iter().filter(needs_call);
    let mut calls: FxHashMap<u64, Option<Stamp>> =
        needy.map(|record| (record.stamp.correlation, None)).collect();
    calls.remove(&0);
    for Record { stamp, what } in &stored.records {
        if let (What::Call { .. }, Some(call)) = (what, calls.get_mut(&stamp.correlation)) {
            *call = Some(*stamp);
        }
    }
    for Record { stamp, what } in &mut stored.records {
        let latest = stamp.span.start.saturating_add_signed(CLOCK_SLACK_NS);
        let call = calls.get(&stamp.correlation).copied().flatten();
        let call = call.filter(|call| call.span.start <= latest);
        if stamp.thread == 0 {
            stamp.thread = call.map_or(0, |call| call.thread);
        }
        if on_device(what) {
            stamp.launch = stamp.launch.or(call.map(|call| call.span.start));
            if stamp.launch.is_none() {
                stored.process.unstated.insert((what.domain(), "launch"));
            }
        }
    }
}

/// A marker's depth is the number of pushed ranges that its thread had open when it began.
fn nest(records: &mut [Record]) {
    let mut markers = Vec::new();
    for Record { stamp, what } in records {
        if let What::Marker { kind, depth: depth @ None, .. } = what {
            markers.push((&*stamp, *kind, depth));
        }
    }
    markers.sort_unstable_by_key(|(stamp, ..)| (stamp.thread, stamp.span.start, stamp.correlation));
    for thread in markers.chunk_by_mut(|one, other| one.0.thread == other.0.thread) {
        let mut ends = Vec::new();
        for (Stamp { span, .. }, kind, depth) in thread {
            while ends.pop_if(|end| *end <= span.start).is_some() {}
            **depth = Some(ends.len() as u32);
            if *kind == MarkerKind::Push {
                ends.push(if span.closed { span.end } else { u64::MAX });
            }
        }
    }
}
