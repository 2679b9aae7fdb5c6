//! The few rows that explain a failure, placed in time.

use rocspec_manifest::{RowExpectation, Selection};
use rocspec_trace::rows::{Placement, Rows};
use serde::{Deserialize, Serialize};

use crate::Failure;
use crate::select::Selected;
use crate::view::{NAME_CHARACTERS, View};

/// How many rows at fault a timeline holds.
pub(crate) const MAX_AT_FAULT: usize = 6;
/// How many more it holds of the selection, and of each target.
const MAX_NEIGHBOURS: usize = 16;

/// The first rows at fault, and the rows of the selection and of its targets that lie nearest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// Whether the times are those of a run on the software GPU.
    pub simulated: bool,
    /// In launch order.
    pub bars: Vec<Bar>,
    /// Whether the selection or a target has more rows than these.
    pub is_excerpt: bool,
}

/// One row. Its times are in nanoseconds, by the clock of the trace.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    /// Why it is shown.
    pub role: Role,
    /// Such as `kernel`.
    pub kind: String,
    /// Cut short if it is long.
    pub name: String,
    /// The row's `id`.
    pub id: i64,
    /// The process that it belongs to.
    pub process: Option<i64>,
    /// The thread that ran or launched it.
    pub thread: Option<i64>,
    /// For work on a device: where it ran, and when it was launched.
    pub queued: Option<Queued>,
    /// When it began.
    pub start: i64,
    /// `None` if it never ended.
    pub end: Option<i64>,
}

/// How work came to a device.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Queued {
    /// The GPU.
    pub device: Option<i64>,
    /// Its queue; a copy has none.
    pub queue: Option<i64>,
    /// When the host submitted it.
    pub launch: Option<i64>,
}

/// What a row has to do with a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The check is false of it, or of its group.
    AtFault,
    /// The expectation selects it.
    Selected,
    /// A relation or a ratio refers to it.
    Target,
}

/// Gives `failure` its timeline, unless none of the rows concerned has a time.
pub(crate) fn illustrate(failure: &mut Failure, about: Option<&RowExpectation>, rows: &Rows) {
    let views = || rows.tables().iter().map(|table| View::new(table, &rows.texts));
    let at_fault = std::mem::take(&mut failure.at_fault)
        .into_iter()
        .filter_map(|id| views().find_map(|view| Bar::new(&view, view.find(id)?, Role::AtFault)));
    let mut timeline =
        Timeline { simulated: rows.simulated, bars: at_fault.collect(), is_excerpt: false };
    let mut role = Role::Selected;
    if let Some(expectation) = about {
        expectation.visit_selections(&mut |selection| {
            timeline.add_nearest(selection, rows, std::mem::replace(&mut role, Role::Target));
        });
    }
    timeline.bars.sort_by_key(|bar| (bar.id, bar.role));
    timeline.bars.dedup_by_key(|bar| bar.id);
    failure.timeline = (!timeline.bars.is_empty()).then(|| Box::new(timeline));
}

impl Timeline {
    /// Adds the rows of `selection` that lie nearest to the first bar, or else the earliest.
    fn add_nearest(&mut self, selection: &Selection, rows: &Rows, role: Role) {
        let found = Selected::new(selection, rows, true);
        let Ok(Selected { view, rows: mut near, .. }) = found else { return };
        near.retain(|&row| view.ran(row).is_some());
        if near.len() > MAX_NEIGHBOURS {
            self.is_excerpt = true;
            let anchor = self.bars.first().map_or(i64::MIN, |bar| bar.start);
            near.select_nth_unstable_by_key(MAX_NEIGHBOURS, |&row| {
                let nearest = view.ran(row).map(|time| anchor.min(time.end).max(time.start));
                (nearest.map(|at| at.abs_diff(anchor)), row)
            });
            near.truncate(MAX_NEIGHBOURS);
            near.sort_unstable();
        }
        self.bars.extend(near.into_iter().filter_map(|row| Bar::new(&view, row, role)));
    }
}

impl Bar {
    fn new(view: &View<'_>, row: usize, role: Role) -> Option<Self> {
        let kind = view.table.kind();
        let number = |field| view.get(row, view.column(field)).int();
        let names = view.name_columns().into_iter().map(|column| view.text(row, column));
        let shortest = names.filter(|name| !name.is_empty()).min_by_key(|name| name.len());
        Some(Self {
            role,
            kind: kind.name.to_owned(),
            name: shortest.unwrap_or_default().chars().take(NAME_CHARACTERS).collect(),
            id: view.id(row),
            process: number("process"),
            thread: number("thread"),
            queued: (kind.placement == Placement::Device).then(|| Queued {
                device: number("device"),
                queue: number("queue"),
                launch: number("launch"),
            }),
            start: number("start").filter(|_| kind.placement != Placement::Untimed)?,
            end: number("end"),
        })
    }
}
