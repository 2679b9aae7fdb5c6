//! The names by which manifests tell one model of card from another.

/// A Radeon id covers several products, so only Instinct cards are named.
const MODELS: [(u16, &str); 10] = [
    (0x738c, "MI100"),
    (0x7408, "MI250X"),
    (0x740c, "MI250X"),
    (0x740f, "MI210"),
    (0x74a0, "MI300A"),
    (0x74a1, "MI300X"),
    (0x74a2, "MI308X"),
    (0x74a5, "MI325X"),
    (0x75a0, "MI350X"),
    (0x75a3, "MI355X"),
];

/// The model with this PCI device id, or else the id itself, as in `0x744c`.
pub(crate) fn model_name(device_id: u16) -> String {
    let known = MODELS.iter().find(|(id, _)| *id == device_id);
    known.map_or_else(|| format!("{device_id:#06x}"), |(_, name)| name.to_string())
}
