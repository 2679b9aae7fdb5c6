//! From what a run and the user say to a device, without a guess.

use std::collections::BTreeMap;

use rocspec_devices::Catalogue;
use rocspec_devices::catalogue::{Arch, Card, model_of};

use super::figure::{Figure, UNVERIFIED};
use super::{Device, DeviceOptions, Span};
use crate::run::DeviceClues;

/// No peak is certain. The text says why, and what to pass.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unidentified(String);

const TRANSFERS: &str = "transfers_per_clock";

/// Finds the device of a run.
///
/// Where several cards fit, the device has the peaks that they all share, and its `notes` say so.
/// A card that the table lacks has the peaks that follow from its architecture and the figures given.
pub fn identify(
    catalogue: &Catalogue,
    clues: &DeviceClues,
    options: &DeviceOptions,
) -> Result<Device, Unidentified> {
    options.check_name(catalogue).map_err(|error| Unidentified(error.to_string()))?;
    let named = options.gpu.as_deref().map(|name| catalogue.named(name)).unwrap_or_default();
    let is_named = !named.is_empty();
    let arch_name = options.gpu.as_deref().filter(|_| !is_named).or(clues.arch.as_deref());
    let model = clues.name.as_deref().filter(|name| !model_of(name).is_empty());
    let said_arch = arch_name.and_then(|name| catalogue.arch(name));
    let figures = Figure::all(clues, options, said_arch);

    let (cards, is_inferred) = match model {
        _ if is_named => (named, false),
        Some(name) if catalogue.arch(name).is_none() => (catalogue.named(name), false),
        _ if arch_name.is_none() && figures[0].reported.or(figures[0].given).is_none() => {
            (vec![], true)
        }
        _ => {
            let fits = |card: &&Card| {
                !card.only_by_name
                    && (arch_name.is_none() || catalogue.arch(&card.arch) == said_arch)
                    && figures.iter().all(|figure| figure.allows(figure.reported, card))
            };
            (catalogue.cards().iter().filter(fits).collect(), true)
        }
    };
    let cards = narrow(cards, &figures);
    let names = list(cards.iter().map(|card| card.name.clone()), "or");
    let choices = list(cards.iter().map(|card| gpu_flag(card)), "or");
    let said = describe(model, arch_name, clues);
    let refusal = || {
        Unidentified(match (cards.len(), &said) {
            (0, None) => "the run does not say what its device is, so there is no efficiency; pass `--gpu NAME`, such as `--gpu MI300X`".into(),
            (0, Some(said)) => format!("the device table has no card that is known by {said}, so there is no efficiency; pass `--gpu NAME`, or add the card with `--devices FILE`"),
            (1, _) => format!("the device table lacks figures of the {names}, so there is no efficiency; pass `--compute-units` and `--clock-mhz`, or add them with `--devices FILE`"),
            _ => format!("the device may be {names}, whose peaks differ, so there is no efficiency; pass {choices}"),
        })
    };

    let archs: Vec<_> = cards.iter().map(|card| catalogue.arch(&card.arch)).collect();
    let arch = match archs.first() {
        Some(first) => first.filter(|_| archs.iter().all(|arch| arch == first)),
        None => said_arch,
    };
    let arch = arch.ok_or_else(refusal)?;
    let figures = Figure::all(clues, options, Some(arch));
    let name = if cards.is_empty() { model.unwrap_or(&arch.name) } else { &names };
    let mut device = assemble(name, arch, &cards, &figures, is_named);

    let has_peak = device.gigacycles.and_then(Span::exact).is_some();
    let pass = |flags| if cards.len() > 1 { choices.as_str() } else { flags };
    let note = match (has_peak, device.bandwidth_gbs.is_some()) {
        (false, false) => return Err(refusal()),
        (true, false) => Some(format!(
            "the peak of arithmetic is certain for {name}, but the memory's is not, so there is no predicted time; pass {}",
            pass("`--bus-bits` and `--memory-clock-mhz`, or `--devices FILE`")
        )),
        (false, true) => Some(format!(
            "the memory's peak is certain for {name}, but that of arithmetic is not, so only speeds that memory limits have an efficiency; pass {}",
            pass("`--compute-units` and `--clock-mhz`")
        )),
        (true, true) if cards.len() > 1 => Some(format!("the device may be {names}, which have the same peaks")),
        (true, true) => said.filter(|_| is_inferred && cards.len() == 1).map(|said| {
            format!("the {name} is the only card in the device table that fits {said}; if it is another, pass `--gpu NAME`")
        }),
    };
    device.notes.splice(0..0, note);
    if let ([card], true) = (&cards[..], is_named) {
        device.notes.extend(contradictions(
            card,
            arch_name.filter(|_| said_arch != Some(arch)),
            &figures,
        ));
    }
    Ok(device)
}

/// Keeps the cards that have the figures given. If none has, the figures replace theirs.
fn narrow<'a>(mut cards: Vec<&'a Card>, figures: &[Figure]) -> Vec<&'a Card> {
    for figure in figures {
        let fits = |card: &&Card| figure.allows(figure.given.or(figure.reported), card);
        if cards.iter().any(fits) {
            cards.retain(fits);
        }
    }
    cards
}

/// The device with the figures that `cards` agree on.
fn assemble(
    name: &str,
    arch: &Arch,
    cards: &[&Card],
    figures: &[Figure; 4],
    is_named: bool,
) -> Device {
    let cards: Vec<_> =
        if cards.is_empty() { vec![None] } else { cards.iter().copied().map(Some).collect() };
    let value = |figure: &Figure, card| figure.resolve(card, is_named).map(|(value, _)| value);
    let [cus, clock, bits, memory] = figures;
    let gigacycles = cards.iter().map(|&card| Some(value(cus, card)? * value(clock, card)? / 1e3));
    let bandwidths = Span::over(cards.iter().map(|&card| {
        let transfers = card.and_then(|it| it.transfers_per_clock).or(arch.transfers_per_clock)?;
        Some(value(bits, card)? / 8.0 * value(memory, card)? * f64::from(transfers.get()) / 1e3)
    }));

    let (mut sources, mut notes) = (BTreeMap::new(), Vec::new());
    let [compute_units, clock_mhz, memory_bus_bits, memory_clock_mhz] =
        figures.each_ref().map(|figure| {
            let shared = Span::over(cards.iter().map(|&card| value(figure, card)))?.exact()?;
            let (_, source) = figure.resolve(cards[0], is_named)?;
            if source.ends_with(UNVERIFIED) {
                notes.push(format!(
                    "the table's {} = {shared} is unverified; `{}` replaces it",
                    figure.name, figure.flag
                ));
            }
            sources.insert(figure.name, source);
            Some(shared)
        });
    let own_rate = cards[0].filter(|card| card.transfers_per_clock.is_some());
    let provenance = own_rate.map_or(arch.provenance(), Card::provenance);
    if bandwidths.and_then(Span::exact).is_some() {
        sources.insert(TRANSFERS, provenance.source(TRANSFERS).to_owned());
        if !provenance.is_verified(TRANSFERS) {
            notes.push(format!("the table's {TRANSFERS} is unverified, and so is the bandwidth"));
        }
    }
    Device {
        name: name.to_owned(),
        arch: arch.name.clone(),
        compute_units: compute_units.map(|it| it as u32),
        clock_mhz,
        memory_clock_mhz,
        memory_bus_bits: memory_bus_bits.map(|it| it as u32),
        bandwidth_gbs: bandwidths.and_then(Span::exact),
        wave_size: arch.wave_size.get(),
        simds_per_cu: arch.simds_per_cu.get(),
        sources,
        notes,
        rates: arch.clone(),
        gigacycles: Span::over(gigacycles),
        bandwidths,
    }
}

/// Where the run disagrees with the card that the user named.
fn contradictions(card: &Card, other_arch: Option<&str>, figures: &[Figure]) -> Option<String> {
    let differing = figures.iter().filter(|it| it.given.is_none() && !it.allows(it.reported, card));
    let figures = differing.filter_map(|it| Some(format!("{} = {}", it.name, it.reported?)));
    let said = list(other_arch.map(String::from).into_iter().chain(figures), "and");
    (!said.is_empty()).then(|| {
        format!(
            "the run says {said}, which does not fit {}; that card's figures are used",
            gpu_flag(card)
        )
    })
}

fn describe(model: Option<&str>, arch: Option<&str>, clues: &DeviceClues) -> Option<String> {
    let parts = [
        model.map(|name| format!("the name {name:?}")),
        arch.map(String::from),
        clues.compute_units.map(|count| format!("{count} compute units")),
        clues.clock_mhz.map(|clock| format!("{clock} MHz")),
    ];
    Some(list(parts.into_iter().flatten(), "and")).filter(|said| !said.is_empty())
}

fn gpu_flag(card: &Card) -> String {
    format!("`--gpu {}`", card.name.replace(' ', "-"))
}

/// As in `a, b or c`.
fn list(items: impl Iterator<Item = String>, word: &str) -> String {
    match &items.collect::<Vec<_>>()[..] {
        [most @ .., last] if !most.is_empty() => format!("{} {word} {last}", most.join(", ")),
        few => few.concat(),
    }
}
