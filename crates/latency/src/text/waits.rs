//! The counts in a wait.

use super::number;

/// How many operations of each kind may still be under way after a wait. `None` is no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Waits {
    /// `vmcnt`, or gfx12's `loadcnt`. On gfx9 it counts stores too.
    pub vm: Option<u32>,
    /// `vscnt`, or gfx12's `storecnt`.
    pub store: Option<u32>,
    /// `lgkmcnt`: the LDS, scalar memory and messages.
    pub lgkm: Option<u32>,
    /// gfx12's `dscnt`: the LDS alone.
    pub ds: Option<u32>,
    /// gfx12's `kmcnt`: scalar memory and messages.
    pub km: Option<u32>,
    /// `expcnt`.
    pub export: Option<u32>,
}

impl Waits {
    pub(super) fn parse(mnemonic: &str, operands: &str) -> Self {
        let mut waits = Self::default();
        let Some(name) = mnemonic.strip_prefix("s_wait") else { return waits };
        let last = operands.rsplit(',').next().and_then(|it| number(it.trim()));
        let count = last.and_then(|it| u32::try_from(it).ok());
        let named = |counter: &str| {
            let (digits, _) = operands.split_once(counter)?.1.split_once(')')?;
            u32::try_from(number(digits.trim())?).ok()
        };
        let (high, low) = (count.map(|it| (it >> 8) & 0x3f), count.map(|it| it & 0x3f));
        match name {
            // Any other bare number is packed differently on each chip, and LLVM prints none.
            "cnt" | "_idle" if count == Some(0) || name == "_idle" => {
                (waits.vm, waits.lgkm, waits.export) = (Some(0), Some(0), Some(0));
            }
            "cnt" => {
                (waits.vm, waits.lgkm) = (named("vmcnt("), named("lgkmcnt("));
                waits.export = named("expcnt(");
            }
            "cnt_vmcnt" | "_loadcnt" | "_samplecnt" | "_bvhcnt" => waits.vm = count,
            "cnt_vscnt" | "_storecnt" => waits.store = count,
            "cnt_lgkmcnt" => waits.lgkm = count,
            "cnt_expcnt" | "_expcnt" => waits.export = count,
            "_dscnt" => waits.ds = count,
            "_kmcnt" => waits.km = count,
            "_loadcnt_dscnt" => (waits.vm, waits.ds) = (high, low),
            "_storecnt_dscnt" => (waits.store, waits.ds) = (high, low),
            _ => {}
        }
        waits
    }
}
