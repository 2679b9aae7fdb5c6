//! The search for cards, on described machines.

use super::PCI_DEVICES;
use super::mock::{INTEGRATED, MI300X, Mock};

fn fault(mock: &Mock) -> String {
    mock.machine(&[]).cards().unwrap_err().to_string()
}

#[test]
fn cards_are_described_and_processors_left_out() {
    let cards = Mock::with(&[MI300X, INTEGRATED]).machine(&[]).cards().unwrap();
    let seen: Vec<_> =
        cards.iter().map(|card| (card.index, &*card.arch, &*card.model, card.wave)).collect();
    assert_eq!(seen, [(0, "gfx942", "MI300X", 64), (1, "gfx1036", "0x164e", 32)]);
    assert_eq!(Mock::with(&[]).machine(&[]).cards().unwrap(), []);
}

#[test]
fn a_missing_device_file_is_named() {
    assert!(fault(&Mock::with(&[MI300X]).without("dev/kfd")).contains("/dev/kfd is missing"));
    assert!(
        fault(&Mock::with(&[MI300X]).without("dev/dri/renderD128"))
            .contains("renderD128 is missing")
    );
}

#[test]
fn a_container_may_be_given_only_some_cards() {
    let cards = Mock::with(&[INTEGRATED, MI300X])
        .without("dev/dri/renderD128")
        .machine(&[])
        .cards()
        .unwrap();
    assert_eq!(
        cards.iter().map(|card| (card.index, &*card.arch)).collect::<Vec<_>>(),
        [(0, "gfx942")]
    );
}

#[test]
fn a_card_without_its_driver_is_a_fault_and_a_bridge_is_not() {
    let mock = Mock::with(&[]);
    let device = format!("{PCI_DEVICES}/0000:03:00.0");
    mock.write(&format!("{device}/vendor"), "0x1002\n");
    mock.write(&format!("{device}/class"), "0x060400\n");
    assert_eq!(mock.machine(&[]).cards().unwrap(), []);
    mock.write(&format!("{device}/class"), "0x120000\n");
    assert!(fault(&mock).contains("0000:03:00.0 has no driver"));
}

#[test]
fn hip_filters_what_rocr_left() {
    let mock = Mock::with(&[MI300X; 4]);
    let shown = |rocr, hip| {
        let cards =
            mock.machine(&[("ROCR_VISIBLE_DEVICES", rocr), ("HIP_VISIBLE_DEVICES", hip)]).cards();
        cards
            .map(|cards| cards.iter().map(|card| card.index).collect::<Vec<_>>())
            .map_err(|error| error.to_string())
    };
    assert_eq!(shown("3,1,2", "2,0"), Ok(vec![2, 3]));
    assert_eq!(shown("GPU-000000000000AB02,9,0", "0,1"), Ok(vec![1]));
    assert!(shown("", "0").unwrap_err().contains("ROCR_VISIBLE_DEVICES= hides every card"));
}

#[test]
fn a_card_under_wsl_is_a_fault_and_another_makers_is_not() {
    let mock = Mock::with(&[]).without("dev/kfd");
    mock.write("dev/dxg", "");
    assert_eq!(mock.machine(&[]).cards().unwrap(), []);
    mock.write("opt/rocm/lib/librocdxg.so", "");
    assert!(fault(&mock).contains("WSL"));
}
