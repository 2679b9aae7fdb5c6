use super::*;
use crate::run::DeviceClues;

fn clues(
    name: &str,
    arch: &str,
    compute_units: Option<u32>,
    clock_mhz: Option<f64>,
) -> DeviceClues {
    let said = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    DeviceClues {
        name: said(name),
        arch: said(arch),
        compute_units,
        clock_mhz,
        ..DeviceClues::default()
    }
}

fn find(clues: &DeviceClues, gpu: Option<&str>) -> Result<Device, Unidentified> {
    let options = DeviceOptions { gpu: gpu.map(Into::into), ..DeviceOptions::default() };
    identify(&Catalogue::built_in(), clues, &options)
}

/// GFLOP/s in half precision, and GB/s.
fn peaks(device: &Device) -> [Option<f64>; 2] {
    [device.peak_gflops(Element::F16), device.bandwidth_gbs].map(|it| it.map(f64::round))
}

#[test]
fn named_cards_have_their_published_peaks() {
    for (name, gflops, bandwidth) in [
        ("MI100", 184_566.0, 1229.0),
        ("MI250X", 191_488.0, 1638.0),
        ("MI300X", 1_307_443.0, 5325.0),
        ("MI350X", 2_306_867.0, 7782.0),
        ("RX 7900 XTX", 122_880.0, 959.0),
        ("H200", 1_070_531.0, 4814.0),
    ] {
        let device = find(&DeviceClues::default(), Some(name)).expect(name);
        assert_eq!(
            (peaks(&device), device.notes.len()),
            ([Some(gflops), Some(bandwidth)], 0),
            "{name}"
        );
    }
}

#[test]
fn a_type_that_the_matrix_unit_lacks_has_the_vector_units_peak() {
    let device = find(&DeviceClues::default(), Some("H200")).expect("it is listed");
    let unit = |element| device.peak(element).map(|peak| (peak.unit, peak.per_cycle));
    let units = [Element::C32, Element::Tf32, Element::F4].map(unit);
    assert_eq!(units, [Some(("vector", 256)), Some(("matrix", 2048)), None]);
}

#[test]
fn what_is_unknown_or_ambiguous_is_refused_with_what_to_pass() {
    for (clues, advice) in [
        (DeviceClues::default(), "pass `--gpu NAME`"),
        (clues("", "gfx950", Some(256), None), "pass `--gpu MI350X` or `--gpu MI355X`"),
        (
            clues("AMD Radeon Graphics", "gfx942", None, Some(2100.0)),
            "`--gpu MI300A`, `--gpu MI300X`",
        ),
        (clues("AMD Radeon RX 7900 XT", "gfx1100", None, Some(2500.0)), "`--devices FILE`"),
        (clues("", "gfx1100", Some(48), None), "`--gpu NAME`"),
        (clues("", "gfx942", Some(80), None), "`--gpu NAME`"),
        (clues("", "gfx906", Some(120), None), "`--gpu NAME`"),
        (clues("AMD Instinct MI308X", "gfx942", None, Some(1420.0)), "`--compute-units`"),
    ] {
        let refusal = find(&clues, None).expect_err(advice).to_string();
        assert!(refusal.contains(advice) && refusal.contains("no efficiency"), "{refusal}");
    }
    let unknown = DeviceOptions { gpu: Some("MI9".into()), ..DeviceOptions::default() };
    assert!(unknown.catalogue().expect_err("no such card").to_string().contains("MI100, MI210"));
}

#[test]
fn several_cards_give_only_the_peaks_that_they_share() {
    let shared = find(&clues("", "gfx942", Some(304), None), None).expect("one peak");
    assert_eq!((&*shared.name, peaks(&shared)), ("MI300X or MI325X", [Some(1_307_443.0), None]));
    assert!(shared.notes[0].contains("pass `--gpu MI300X` or `--gpu MI325X`"));
    let shared = find(&clues("", "gfx90a", None, Some(1700.0)), None).expect("one peak");
    assert_eq!(peaks(&shared), [None, Some(1638.0)]);
    assert!(shared.notes[0].contains("`--gpu MI250X`"));
}

#[test]
fn figures_that_fit_one_card_identify_it() {
    for (clues, name) in [
        (clues("AMD Radeon Graphics", "gfx950", None, Some(2400.0)), "MI355X"),
        (clues("AMD Instinct MI250X/MI250", "gfx90a", Some(110), None), "MI250X"),
        (clues("", "", Some(228), None), "MI300A"),
    ] {
        assert_eq!(find(&clues, None).expect(name).name, name);
    }
}

#[test]
fn flags_come_before_the_run_and_the_run_before_the_table() {
    let radeon = clues("Radeon RX 7900 XTX", "gfx1100", Some(48), Some(2371.0));
    let device = find(&radeon, None).expect("it is named");
    assert_eq!((device.compute_units, device.reported_compute_units()), (Some(96), Some(48)));
    assert_eq!((device.clock_mhz, &*device.sources["clock_mhz"]), (Some(2371.0), "the run"));

    let options =
        DeviceOptions { clock_mhz: Some(2000.0), bus_bits: Some(192), ..DeviceOptions::default() };
    let device = identify(&Catalogue::built_in(), &radeon, &options).expect("it is named");
    assert_eq!(peaks(&device), [Some(98_304.0), Some(480.0)]);

    let unlisted = find(&clues("NVIDIA H100 PCIe", "sm_90", Some(100), Some(1000.0)), None);
    assert_eq!(peaks(&unlisted.expect("the figures give a peak")), [Some(409_600.0), None]);
}

#[test]
fn doubts_are_said() {
    let notes = |clues: &DeviceClues, gpu| find(clues, Some(gpu)).expect(gpu).notes.join("\n");
    let said = notes(&clues("", "gfx942", Some(304), None), "MI210");
    assert!(
        said.contains("gfx942 and compute_units = 304, which does not fit `--gpu MI210`"),
        "{said}"
    );
    assert!(
        notes(&DeviceClues::default(), "MI325X").contains("memory_clock_mhz = 1500 is unverified")
    );
    assert!(notes(&DeviceClues::default(), "9070xt").contains("transfers_per_clock is unverified"));
}
