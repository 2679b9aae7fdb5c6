//! For the tests of the crates that use plans.

use crate::{Folders, Machine, Manifest, Plan};

/// The plan of a test that has these `keys`, on one MI300X.
///
/// # Panics
/// If the keys are wrong.
pub fn plan(keys: &str) -> Plan {
    let text = format!("[[test]]\nname = 't'\n{keys}");
    let machine = Machine {
        backend: "amd".into(),
        arch: "gfx942".into(),
        gpu: "MI300X".into(),
        gpus: 1,
        wave: 64,
    };
    let cases = Manifest::parse("m.toml".into(), "m", &text).cases(&[machine.into()], |_| true);
    cases.expect(keys)[0].plan(&Folders::placeholders()).expect(keys)
}
