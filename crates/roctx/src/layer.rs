//! Shows the spans and events of the `tracing` crate as ranges and marks.

use std::cell::RefCell;
use std::fmt::Debug;

use tracing::field::Field;
use tracing::span::Id;
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use crate::API;

/// A layer that makes a range each time a span is entered, and a mark of each event's message.
///
/// An instrumented future enters its span for each poll and for its drop: a range for each.
///
/// ```
/// use tracing_subscriber::prelude::*;
///
/// tracing_subscriber::registry().with(roctx::TracingLayer).init();
/// tracing::info_span!("solve").in_scope(|| assert_eq!(roctx::range("inner").level(), 1));
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct TracingLayer;

thread_local! {
    /// The spans that this thread is in, outermost first, each with its name.
    static ENTERED: RefCell<Vec<(Id, &'static str)>> = const { RefCell::new(Vec::new()) };
}

/// Does nothing once the thread's storage is gone.
fn with_entered(change: impl FnOnce(&mut Vec<(Id, &'static str)>)) {
    let _ = ENTERED.try_with(|entered| change(&mut entered.borrow_mut()));
}

fn push(name: &str) {
    std::mem::forget(crate::range(name));
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for TracingLayer {
    fn on_enter(&self, id: &Id, context: Context<'_, S>) {
        let Some(span) = context.metadata(id) else { return };
        with_entered(|entered| {
            push(span.name());
            entered.push((id.clone(), span.name()));
        });
    }

    /// Spans may be left in any order, but ranges only innermost first. So those inside the one
    /// that is left end with it, and begin anew.
    fn on_exit(&self, id: &Id, _: Context<'_, S>) {
        with_entered(|entered| {
            let Some(position) = entered.iter().rposition(|(open, _)| open == id) else { return };
            for _ in position..entered.len() {
                API.pop();
            }
            entered.remove(position);
            entered[position..].iter().for_each(|(_, name)| push(name));
        });
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if !API.has_provider() {
            return;
        }
        let mut message = None;
        event.record(&mut |field: &Field, value: &dyn Debug| {
            if field.name() == "message" {
                message = Some(format!("{value:?}"));
            }
        });
        crate::mark(message.as_deref().unwrap_or(event.metadata().name()));
    }
}
