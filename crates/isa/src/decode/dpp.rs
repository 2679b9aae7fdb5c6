//! The word that makes the first source come from another lane.

use super::Result;
use super::reader::{Reader, invalid};
use crate::{Dpp, DppControl};

/// The fields of the DPP word at bit `at`, but for the register and the signs.
pub(super) fn dpp16(r: &mut Reader, at: u32) -> Result<Dpp> {
    let is_rdna = r.arch.is_rdna();
    let code = r.field(at + 8, 9);
    let count = code as u8 & 15;
    let control = match code {
        ..=0xff => DppControl::QuadPerm([0, 2, 4, 6].map(|shift| (code >> shift & 3) as u8)),
        0x101..=0x10f => DppControl::RowShl(count),
        0x111..=0x11f => DppControl::RowShr(count),
        0x121..=0x12f => DppControl::RowRor(count),
        0x140 => DppControl::RowMirror,
        0x141 => DppControl::RowHalfMirror,
        0x150..=0x15f => DppControl::RowNewBcast(count),
        0x160..=0x16f if is_rdna => DppControl::RowXmask(count),
        0x130 if !is_rdna => DppControl::WaveShl,
        0x134 if !is_rdna => DppControl::WaveRol,
        0x138 if !is_rdna => DppControl::WaveShr,
        0x13c if !is_rdna => DppControl::WaveRor,
        0x142 if !is_rdna => DppControl::RowBcast15,
        0x143 if !is_rdna => DppControl::RowBcast31,
        _ => return invalid("DPP control", code),
    };
    r.skip(at + 17, 1);
    Ok(Dpp {
        control,
        fetch_inactive: r.bit(at + 18) && is_rdna,
        bound_ctrl: r.bit(at + 19),
        bank_mask: r.field(at + 24, 4) as u8,
        row_mask: r.field(at + 28, 4) as u8,
    })
}

/// DPP8 has no masks, and a lane whose source is inactive always reads 0.
pub(super) fn dpp8(r: &mut Reader, at: u32, fetch_inactive: bool) -> Dpp {
    let lanes = std::array::from_fn(|lane| r.field(at + 8 + 3 * lane as u32, 3) as u8);
    let control = DppControl::Dpp8(lanes);
    Dpp { control, row_mask: 0xf, bank_mask: 0xf, bound_ctrl: true, fetch_inactive }
}
