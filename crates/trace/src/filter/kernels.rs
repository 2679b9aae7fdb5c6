//! Chooses the dispatches to keep, and names them.
//!
//! Iterations and renaming depend on other events, which come in no promised order, so these two
//! hold a few words for each dispatch. Everything else is decided once for each kernel.

use std::collections::BTreeMap;
use std::rc::Rc;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::Numbers;
use crate::Result;
use crate::model::{Counter, Detail, Kernel, KernelSymbol, MarkerKind, Process, Source};
use crate::names::KernelName;

/// How a kernel's name is spelt.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Naming {
    /// Demangled, with its parameters.
    #[default]
    Full,
    /// The symbol of its descriptor in the code object.
    Mangled,
    /// Without namespaces, template arguments and parameters.
    Truncated,
}

/// Which dispatches to keep, and under which names. Counters go with their dispatch.
#[derive(Debug, Clone, Default)]
pub struct KernelFilter {
    /// The spelling, which is also what the expressions are searched in.
    pub naming: Naming,
    /// Keeps only the kernels in whose name it is found.
    pub include: Option<Regex>,
    /// Drops those of the rest in whose name it is found.
    pub exclude: Option<Regex>,
    /// Keeps only these launches of each kernel in each process, counted from 1.
    pub iterations: Option<Numbers>,
    /// Names a dispatch after the innermost range that its thread had pushed at its launch.
    pub rename: bool,
}

/// Which filters have had an effect in some process.
#[derive(Default)]
pub(super) struct Matches {
    include: bool,
    exclude: bool,
    iterations: bool,
    rename: bool,
}

/// The place in [`Process::kernels`] of the symbol of each dispatch that is kept.
pub(super) enum Choices {
    ByKernel(FxHashMap<u64, usize>),
    /// With its number among the launches of its kernel.
    ByDispatch(FxHashMap<(u64, u64), (usize, Option<u64>)>),
}

impl Choices {
    pub(super) fn symbol_of(&self, kernel: &Kernel<'_>) -> Option<(usize, Option<u64>)> {
        match self {
            Self::ByKernel(places) => places.get(&kernel.symbol.id).map(|&place| (place, None)),
            Self::ByDispatch(places) => places.get(&(kernel.symbol.id, kernel.dispatch)).copied(),
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Dispatch {
    number: u64,
    kernel: u64,
    thread: u32,
    launch: u64,
    iteration: u64,
}

impl KernelFilter {
    /// Decides on the dispatches of one process, and leaves it the symbols that they then have.
    pub(super) fn choose(
        &self,
        source: &dyn Source,
        index: usize,
        process: &mut Process,
        matches: &mut Matches,
    ) -> Result<Option<Choices>> {
        let by_dispatch = self.rename || self.iterations.is_some();
        let by_name = self.include.is_some() || self.exclude.is_some();
        if !by_dispatch && !by_name && self.naming == Naming::Full {
            return Ok(None);
        }
        let (mut launched, mut dispatches) = (BTreeMap::new(), Vec::new());
        source.stream(index, &mut |event| {
            if let Detail::Kernel(kernel) | Detail::Counter(Counter { kernel, .. }) = event.detail {
                let Kernel { symbol, dispatch: number, launch, .. } = kernel;
                launched.entry(symbol.id).or_insert_with(|| symbol.clone());
                let dispatch = Dispatch {
                    number,
                    kernel: symbol.id,
                    thread: event.thread,
                    launch,
                    iteration: 0,
                };
                dispatches.extend(by_dispatch.then_some(dispatch));
            }
            Ok(())
        })?;
        let symbols = &mut process.kernels;
        *symbols = launched.into_values().filter_map(|it| self.admit(it, matches)).collect();
        let places: FxHashMap<_, _> = symbols.iter().map(|symbol| symbol.id).zip(0..).collect();
        if !by_dispatch {
            return Ok(Some(Choices::ByKernel(places)));
        }

        // A dispatch has an event for each of its counters.
        dispatches.sort_unstable();
        dispatches.dedup_by_key(|dispatch| (dispatch.number, dispatch.kernel));
        let mut launches = FxHashMap::<&str, u64>::default();
        dispatches.retain_mut(|dispatch| {
            let Some(&place) = places.get(&dispatch.kernel) else { return false };
            let iteration = launches.entry(&symbols[place].name.mangled).or_default();
            *iteration += 1;
            dispatch.iteration = *iteration;
            self.iterations.as_ref().is_none_or(|kept| kept.contains(*iteration))
        });
        matches.iterations |= !dispatches.is_empty();

        dispatches.sort_unstable_by_key(|dispatch| (dispatch.thread, dispatch.launch));
        let ranges = match self.rename {
            true => enclosing_ranges(source, index, &dispatches)?,
            false => vec![None; dispatches.len()],
        };
        let mut renamed = FxHashMap::default();
        let choices = dispatches.iter().zip(ranges).map(|(dispatch, range)| {
            let own = places[&dispatch.kernel];
            let place = range.map_or(own, |range| {
                let place = renamed.entry((own, range));
                *place.or_insert_with_key(|(_, range)| add_renamed(symbols, own, range))
            });
            // A kernel that is renamed is counted under its new name.
            (
                (dispatch.kernel, dispatch.number),
                (place, (place == own).then_some(dispatch.iteration)),
            )
        });
        let choices = Choices::ByDispatch(choices.collect());
        matches.rename |= !renamed.is_empty();
        Ok(Some(choices))
    }

    /// The symbol in its new spelling, unless the expressions drop it.
    fn admit(&self, mut symbol: KernelSymbol, matches: &mut Matches) -> Option<KernelSymbol> {
        let KernelName { mangled, full, short, .. } = &mut symbol.name;
        match self.naming {
            Naming::Full => {}
            Naming::Mangled => *full = format!("{mangled}.kd"),
            Naming::Truncated => *full = last_identifier(short).to_owned(),
        }
        let included = self.include.as_ref().is_none_or(|regex| regex.is_match(full));
        let excluded = self.exclude.as_ref().is_some_and(|regex| regex.is_match(full));
        matches.include |= included;
        matches.exclude |= excluded;
        (included && !excluded).then_some(symbol)
    }

    pub(super) fn unmatched(&self, matches: &Matches) -> Vec<String> {
        let mut sentences = Vec::new();
        for (regex, matched) in [(&self.include, matches.include), (&self.exclude, matches.exclude)]
        {
            let unmatched = regex.iter().filter(|_| !matched);
            sentences.extend(unmatched.map(|regex| format!("no kernel's name matches `{regex}`")));
        }
        if let Some(iterations) = self.iterations.as_ref().filter(|_| !matches.iterations) {
            sentences.push(format!("no kernel has one of the iterations {iterations}"));
        }
        if self.rename && !matches.rename {
            sentences.push("no kernel was renamed, as none was launched in a pushed range".into());
        }
        sentences
    }
}

/// The text of the innermost pushed range around each dispatch. They are sorted by thread and launch.
fn enclosing_ranges(
    source: &dyn Source,
    process: usize,
    dispatches: &[Dispatch],
) -> Result<Vec<Option<Rc<str>>>> {
    let mut innermost = vec![None::<(u32, Rc<str>)>; dispatches.len()];
    source.stream(process, &mut |event| {
        if let Detail::Marker(marker) = event.detail
            && marker.kind == MarkerKind::Push
        {
            let first_from = |time| {
                dispatches.partition_point(|it| (it.thread, it.launch) < (event.thread, time))
            };
            let end = if event.span.closed { event.span.end } else { u64::MAX };
            let within = innermost.get_mut(first_from(event.span.start)..first_from(end));
            let mut text = None::<Rc<str>>;
            for found in within.unwrap_or_default() {
                if found.as_ref().is_none_or(|&(depth, _)| depth < marker.depth) {
                    let text = text.get_or_insert_with(|| Rc::from(marker.text));
                    *found = Some((marker.depth, text.clone()));
                }
            }
        }
        Ok(())
    })?;
    Ok(innermost.into_iter().map(|found| found.map(|(_, text)| text)).collect())
}

/// Adds a copy of a symbol under another name, and so another id. Symbols are in order of their ids.
fn add_renamed(symbols: &mut Vec<KernelSymbol>, original: usize, name: &str) -> usize {
    let mut symbol = symbols[original].clone();
    symbol.id = symbols.last().map_or(0, |last| last.id.wrapping_add(1));
    (symbol.name.full, symbol.name.short) = (name.to_owned(), name.to_owned());
    symbols.push(symbol);
    symbols.len() - 1
}

/// `tile` of `ns::tile<a::b, 4>`.
fn last_identifier(short: &str) -> &str {
    let mut depth = 0;
    let end = short.bytes().rposition(|byte| {
        depth += i32::from(byte == b'>') - i32::from(byte == b'<');
        depth == 0
    });
    let name = end.filter(|_| short.ends_with('>')).map_or(short, |end| &short[..end]);
    name.rsplit("::").next().unwrap_or(name)
}
