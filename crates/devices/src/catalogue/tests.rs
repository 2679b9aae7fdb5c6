use super::*;

const OWN: &str = r#"version = 1

[[card]]
name = "Made-up 9"
arch = "gfx942"
compute_units = 10
source = "made up"
"#;

fn names(catalogue: &Catalogue, name: &str) -> Vec<String> {
    catalogue.named(name).iter().map(|card| card.name.clone()).collect()
}

#[test]
fn names_are_found_however_they_are_spelt() {
    let catalogue = Catalogue::built_in();
    for (spelt, name) in [
        ("mi300x", "MI300X"),
        ("AMD Instinct MI300X OAM", "MI300X"),
        ("MI-300X", "MI300X"),
        ("MI250 GCD", "MI250"),
        ("NVIDIA H100 80GB HBM3", "H100 SXM"),
        ("h200", "H200"),
        ("AMD Radeon RX 7900 XTX", "RX 7900 XTX"),
    ] {
        assert_eq!(names(&catalogue, spelt), [name]);
    }
    assert_eq!(names(&catalogue, "AMD Instinct MI250X / MI250"), ["MI250X", "MI250"]);
    for other in ["", "AMD Radeon Graphics", "MI300", "RX 7900 XT", "H100 PCIe", "MI250X/MI9"] {
        assert!(names(&catalogue, other).is_empty(), "{other}");
    }
}

#[test]
fn the_modelled_chips_have_their_cards_figures() {
    let catalogue = Catalogue::built_in();
    for chip in crate::CHIPS {
        let card = catalogue.cards().iter().find(|card| card.name == chip.card);
        let card = card.expect("it is listed");
        assert!(card.only_by_name || card.pci_ids.contains(&chip.device_id), "{}", chip.name);
        let listed =
            [card.compute_units, card.clock_mhz, card.memory_bus_bits, card.memory_clock_mhz];
        let modelled =
            [chip.compute_units, chip.clock_mhz, chip.memory_bus_bits, chip.memory_clock_mhz];
        assert_eq!(listed.map(|it| it.map_or(0, u32::from)), modelled);
    }
}

#[test]
fn a_users_row_is_added_or_replaces_ours() {
    let shipped = Catalogue::built_in().cards().len();
    let as_saved_on_windows = format!("\u{feff}{}", OWN.replace('\n', "\r\n"));
    let added = Catalogue::built_in().with(&as_saved_on_windows).expect("it is right");
    assert_eq!(
        (added.cards().len(), names(&added, "madeup9")),
        (shipped + 1, vec!["Made-up 9".into()])
    );
    let replaced =
        Catalogue::built_in().with(&OWN.replace("Made-up 9", "mi300x")).expect("it is right");
    assert_eq!(replaced.cards().len(), shipped);
    assert_eq!(replaced.named("MI300X")[0].compute_units.map(u32::from), Some(10));
}

#[test]
fn a_wrong_table_is_refused_with_the_place_and_the_cause() {
    let arch = "version = 1\n[[arch]]\nname = 'x'\nwave_size = 1\nsimds_per_cu = 1\nsource = 'x'\n";
    for (text, place, cause) in [
        (OWN.replace("= 10", "= 0"), "line 6", "nonzero"),
        (OWN.replace("compute_units", "cus"), "line 6", "unknown field `cus`"),
        (OWN.replace("source = \"made up\"", ""), "line 3", "missing field `source`"),
        (OWN.replace("gfx942", "gfx9"), "line 3", "`gfx9` is not known"),
        (OWN.replace("Made-up 9", "AMD"), "line 3", "says no model"),
        (format!("{OWN}unverified = ['clock']"), "line 3", "`clock` is not one of its figures"),
        (format!("{OWN}{}", &OWN[12..]), "line 9", "listed twice"),
        (format!("{arch}matrix.fp16 = 2"), "line 2", "`fp16` is not a type"),
        (OWN.replace("version = 1", "version = 2"), "", "version 2"),
        (String::new(), "", "`version = 1`"),
    ] {
        let error = Catalogue::built_in().with(&text).expect_err(cause);
        assert!(error.contains(place) && error.contains(cause), "{error}");
    }
}
