//! Draws the rows of a failure on one axis of time, in a lane for each thread and queue.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use rocspec_check::{Bar, Queued, Role, Timeline};
use rocspec_report::markup::Html;
use rocspec_report::plot::place;
use rocspec_report::units::time;

/// The share of the axis that is left free at each end, in percent.
const MARGIN: f64 = 3.0;
/// A bar that is narrower than this many percent has no room for its name.
const ROOM_FOR_A_NAME: f64 = 12.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lane {
    Thread(Option<i64>),
    Queue(Option<i64>, Option<i64>),
}

/// A row, or the moment at which its thread launched it.
#[derive(Clone, Copy)]
struct Shape<'a> {
    bar: &'a Bar,
    is_launch: bool,
    start: i64,
    end: i64,
}

pub(super) struct Chart<'a> {
    timeline: &'a Timeline,
    /// By process and lane.
    lanes: BTreeMap<(Option<i64>, Lane), Vec<Shape<'a>>>,
    start: f64,
    length: f64,
}

impl<'a> Chart<'a> {
    pub(super) fn new(timeline: &'a Timeline) -> Self {
        let mut lanes = BTreeMap::<_, Vec<_>>::new();
        for bar in &timeline.bars {
            let ran =
                Shape { bar, is_launch: false, start: bar.start, end: bar.end.unwrap_or(i64::MAX) };
            let mut add = |lane, shape| lanes.entry((bar.process, lane)).or_default().push(shape);
            let Some(Queued { device, queue, launch }) = bar.queued else {
                add(Lane::Thread(bar.thread), ran);
                continue;
            };
            add(Lane::Queue(device, queue), ran);
            if let Some(at) = launch {
                add(Lane::Thread(bar.thread), Shape { bar, is_launch: true, start: at, end: at });
            }
        }
        let times = lanes.values().flatten().flat_map(|shape| [shape.start, shape.end]);
        let times = times.filter(|&at| at != i64::MAX);
        let start = times.clone().min().unwrap_or(0) as f64;
        let length = (times.max().unwrap_or(0) as f64 - start).max(1.0);
        Self { timeline, lanes, start, length }
    }

    /// In percent of a lane's width.
    fn position(&self, at: i64) -> f64 {
        place(at as f64 - self.start, [0.0, self.length], [MARGIN, 100.0 - MARGIN]).min(100.0)
    }

    fn label(&self, process: Option<i64>, lane: Lane) -> String {
        let named = |what, number: Option<i64>| number.map(|number| format!("{what} {number}"));
        let is_shared = self.lanes.keys().any(|&(other, _)| other != process);
        let [outer, inner] = match lane {
            Lane::Thread(thread) => [None, named("thread", thread)],
            Lane::Queue(device, queue) => {
                [named("GPU", device), named("queue", queue).or(Some("copies".to_owned()))]
            }
        };
        let parts = [named("process", process).filter(|_| is_shared), outer, inner];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn shape(&self, shape: &Shape<'_>, out: &mut Formatter<'_>) -> fmt::Result {
        let Bar { role, kind, name, id, start, end, .. } = shape.bar;
        let (class, name, kind) = (role_name(*role).0, Html(name), Html(kind));
        let (left, right) = (self.position(shape.start), self.position(shape.end));
        if shape.is_launch {
            let title = format_args!("launch of {kind} {name} (id {id})");
            return write!(
                out,
                r#"<i class="launch {class}" style="left:{left:.2}%" title="{title}"></i>"#
            );
        }
        let (open, text) = match end {
            Some(end) => ("", format!("{name} · {}", time(*end as f64 - *start as f64))),
            None => (" open", format!("{name} · never ended")),
        };
        let width = (right - left).max(0.0);
        let is_beside = *role == Role::AtFault && width < 3.0 * ROOM_FOR_A_NAME;
        let within = if is_beside || width < ROOM_FOR_A_NAME / 3.0 { "" } else { &text };
        write!(
            out,
            r#"<i class="bar {class}{open}" style="left:{left:.2}%;width:{width:.2}%" title="{kind} {text} (id {id})">{within}</i>"#
        )?;
        if is_beside {
            let (side, gap) =
                if left > 100.0 - right { ("right", 100.0 - left) } else { ("left", right) };
            let room = 100.0 - gap;
            write!(
                out,
                r#"<i class="beside" style="{side}:{gap:.2}%;max-width:{room:.2}%">{text}</i>"#
            )?;
        }
        Ok(())
    }
}

/// Shares the shapes of a lane out among tracks, so that none hides another. A row at fault has a
/// track to itself, which leaves room for its name.
fn tracks<'a>(shapes: &[Shape<'a>]) -> Vec<Vec<Shape<'a>>> {
    let is_alone = |shape: &Shape<'_>| !shape.is_launch && shape.bar.role == Role::AtFault;
    let mut shapes = shapes.to_vec();
    shapes.sort_by_key(|shape| (shape.is_launch, shape.start));
    let mut tracks: Vec<Vec<Shape<'_>>> = Vec::new();
    for shape in shapes {
        let can_follow = |last: &Shape<'_>| {
            last.is_launch == shape.is_launch && last.end <= shape.start && !is_alone(last)
        };
        match tracks.iter_mut().find(|track| track.last().is_some_and(can_follow)) {
            Some(track) if !is_alone(&shape) => track.push(shape),
            _ => tracks.push(vec![shape]),
        }
    }
    tracks
}

/// Its class, and what the legend calls it.
fn role_name(role: Role) -> (&'static str, &'static str) {
    match role {
        Role::AtFault => ("fault", "at fault"),
        Role::Selected => ("selected", "selected"),
        Role::Target => ("target", "target"),
    }
}

impl Display for Chart<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Timeline { simulated, bars, is_excerpt } = self.timeline;
        write!(out, r#"<figure><div class="lanes">"#)?;
        for (&(process, lane), shapes) in &self.lanes {
            write!(
                out,
                r#"<div class="faint">{}</div><div class="lane">"#,
                self.label(process, lane)
            )?;
            for track in tracks(shapes) {
                write!(out, r#"<div class="track">"#)?;
                track.iter().try_for_each(|shape| self.shape(shape, out))?;
                write!(out, "</div>")?;
            }
            write!(out, "</div>")?;
        }
        let clock = if *simulated { r#"<b class="doubt">simulated time</b>"# } else { "time" };
        write!(out, r#"<div class="faint">{clock}</div><div class="track">"#)?;
        for tick in ticks(self.length) {
            let left = self.position((self.start + tick) as i64);
            write!(out, r#"<i class="tick" style="left:{left:.2}%">{}</i>"#, time(tick))?;
        }
        write!(out, r#"</div></div><figcaption class="faint">"#)?;
        for role in [Role::AtFault, Role::Selected, Role::Target] {
            let (class, name) = role_name(role);
            if bars.iter().any(|bar| bar.role == role) {
                write!(out, r#"<span><i class="key {class}"></i> {name}</span>"#)?;
            }
        }
        if self.lanes.values().flatten().any(|shape| shape.is_launch) {
            write!(out, "<span>◆ launch</span>")?;
        }
        if *is_excerpt {
            write!(out, "<span>further rows are left out</span>")?;
        }
        write!(out, "</figcaption></figure>")
    }
}

/// Up to six round times from 0 to `length`.
fn ticks(length: f64) -> impl Iterator<Item = f64> {
    let power = 10_f64.powf((length / 5.0).log10().floor()).max(1.0);
    let round = [1.0, 2.0, 5.0].into_iter().find(|factor| length / (factor * power) < 6.0);
    let step = round.unwrap_or(10.0) * power;
    (0..6).map(move |count| f64::from(count) * step).filter(move |&tick| tick <= length)
}
