//! Scalar arithmetic. Operands are passed as 64 bits; 32-bit ones are extended with zeros, and
//! their results cut.

use rocspec_isa::{Instruction, Opcode};

use super::{Scalar, Target};
use crate::step::{Emitter, Lowered};

/// A function of the two sources, by what it does with SCC and EXEC.
pub enum Operation {
    /// Leaves SCC alone.
    Plain(fn(u64, u64) -> u64),
    /// SCC tells whether the result is not zero.
    NonZero(fn(u64, u64) -> u64),
    /// Also takes SCC, and gives the new one.
    Flagged(fn(u64, u64, bool) -> (u64, bool)),
    /// Only sets SCC.
    Test(fn(u64, u64) -> bool),
    /// Takes the source, the destination and SCC, which it leaves alone.
    Update(fn(u64, u64, bool) -> u64),
    /// Makes a new EXEC from the source and EXEC. The destination gets the old one.
    SaveExec(fn(u64, u64) -> u64),
    /// The same, but the destination gets the new one.
    WriteExec(fn(u64, u64) -> u64),
}

pub fn lower(emitter: &mut Emitter, instruction: &Instruction, operation: Operation) -> Lowered {
    let (a, b) = (Scalar::of(instruction.src[0])?, Scalar::of(instruction.src[1])?);
    let target = Target::of(instruction.dst)?;
    let wide = instruction.dst.is_some_and(|dst| dst.dwords > 1);
    let bits = if wide { u64::MAX } else { u32::MAX.into() };
    match operation {
        Operation::Plain(f) => {
            emitter.effect(move |wave, _| target.write(wave, f(a.read(wave), b.read(wave))));
        }
        Operation::NonZero(f) => {
            emitter.effect(move |wave, _| {
                let result = f(a.read(wave), b.read(wave));
                target.write(wave, result);
                wave.set_scc(result & bits != 0);
            });
        }
        Operation::Flagged(f) => emitter.effect(move |wave, _| {
            let (result, scc) = f(a.read(wave), b.read(wave), wave.scc());
            target.write(wave, result);
            wave.set_scc(scc);
        }),
        Operation::Test(f) => {
            emitter.effect(move |wave, _| wave.set_scc(f(a.read(wave), b.read(wave))))
        }
        Operation::Update(f) => {
            let old = Scalar::of(instruction.dst)?;
            emitter.effect(move |wave, _| {
                target.write(wave, f(a.read(wave), old.read(wave), wave.scc()));
            });
        }
        Operation::SaveExec(f) | Operation::WriteExec(f) => {
            let saves = matches!(operation, Operation::SaveExec(_));
            emitter.effect(move |wave, _| {
                let old = Scalar::EXEC.read(wave);
                let new = f(a.read(wave), old);
                target.write(wave, if saves { old } else { new });
                Target::EXEC.write(wave, (new & bits | old & !bits) & wave.all_lanes());
                wave.set_scc(new & bits != 0);
            });
        }
    }
    Ok(())
}

pub fn operation(opcode: Opcode) -> Option<Operation> {
    use Opcode::*;
    use Operation::*;
    Some(match opcode {
        SMovB32 | SMovB64 | SMovkI32 => Plain(|a, _| a),
        SCmovB32 | SCmovB64 | SCmovkI32 => Update(|a, old, scc| if scc { a } else { old }),
        SCselectB32 | SCselectB64 => Flagged(|a, b, scc| (if scc { a } else { b }, scc)),

        SAddU32 => Flagged(|a, b, _| with_carry(a + b)),
        SAddcU32 => Flagged(|a, b, carry| with_carry(a + b + u64::from(carry))),
        SSubU32 => Flagged(|a, b, _| with_carry(a.wrapping_sub(b))),
        SSubbU32 => Flagged(|a, b, borrow| with_carry(a.wrapping_sub(b + u64::from(borrow)))),
        SAddI32 | SAddkI32 => Flagged(|a, b, _| with_overflow(signed(a) + signed(b))),
        SSubI32 => Flagged(|a, b, _| with_overflow(signed(a) - signed(b))),
        SLshl1AddU32 => Flagged(|a, b, _| with_carry((a << 1) + b)),
        SLshl2AddU32 => Flagged(|a, b, _| with_carry((a << 2) + b)),
        SLshl3AddU32 => Flagged(|a, b, _| with_carry((a << 3) + b)),
        SLshl4AddU32 => Flagged(|a, b, _| with_carry((a << 4) + b)),
        SMulI32 | SMulkI32 => Plain(|a, b| a * b),
        SAddNcU64 => Plain(u64::wrapping_add),
        SSubNcU64 => Plain(u64::wrapping_sub),
        SMulU64 => Plain(u64::wrapping_mul),
        SMulHiU32 => Plain(|a, b| (a * b) >> 32),
        SMulHiI32 => Plain(|a, b| ((signed(a) * signed(b)) >> 32) as u64),
        SMinI32 => Flagged(|a, b, _| first_if(signed(a) < signed(b), a, b)),
        SMinU32 => Flagged(|a, b, _| first_if(a < b, a, b)),
        SMaxI32 => Flagged(|a, b, _| first_if(signed(a) >= signed(b), a, b)),
        SMaxU32 => Flagged(|a, b, _| first_if(a >= b, a, b)),
        SAbsI32 => NonZero(|a, _| signed(a).unsigned_abs()),
        SAbsdiffI32 => NonZero(|a, b| signed(a.wrapping_sub(b)).unsigned_abs()),
        SSextI32I8 => Plain(|a, _| a as i8 as u64),
        SSextI32I16 => Plain(|a, _| a as i16 as u64),

        SNotB32 | SNotB64 => NonZero(|a, _| !a),
        SAndB32 | SAndB64 => NonZero(|a, b| a & b),
        SOrB32 | SOrB64 => NonZero(|a, b| a | b),
        SXorB32 | SXorB64 => NonZero(|a, b| a ^ b),
        SAndn2B32 | SAndn2B64 => NonZero(|a, b| a & !b),
        SOrn2B32 | SOrn2B64 => NonZero(|a, b| a | !b),
        SNandB32 | SNandB64 => NonZero(|a, b| !(a & b)),
        SNorB32 | SNorB64 => NonZero(|a, b| !(a | b)),
        SXnorB32 | SXnorB64 => NonZero(|a, b| !(a ^ b)),
        SAndSaveexecB32 | SAndSaveexecB64 => SaveExec(|a, exec| a & exec),
        SOrSaveexecB32 | SOrSaveexecB64 => SaveExec(|a, exec| a | exec),
        SXorSaveexecB32 | SXorSaveexecB64 => SaveExec(|a, exec| a ^ exec),
        SAndn1SaveexecB32 | SAndn1SaveexecB64 => SaveExec(|a, exec| !a & exec),
        SAndn2SaveexecB32 | SAndn2SaveexecB64 => SaveExec(|a, exec| a & !exec),
        SOrn1SaveexecB32 | SOrn1SaveexecB64 => SaveExec(|a, exec| !a | exec),
        SOrn2SaveexecB32 | SOrn2SaveexecB64 => SaveExec(|a, exec| a | !exec),
        SNandSaveexecB32 | SNandSaveexecB64 => SaveExec(|a, exec| !(a & exec)),
        SNorSaveexecB32 | SNorSaveexecB64 => SaveExec(|a, exec| !(a | exec)),
        SXnorSaveexecB32 | SXnorSaveexecB64 => SaveExec(|a, exec| !(a ^ exec)),
        SAndn1WrexecB32 | SAndn1WrexecB64 => WriteExec(|a, exec| !a & exec),
        SAndn2WrexecB32 | SAndn2WrexecB64 => WriteExec(|a, exec| a & !exec),

        SLshlB32 => NonZero(|a, b| a << (b & 31)),
        SLshlB64 => NonZero(|a, b| a << (b & 63)),
        SLshrB32 => NonZero(|a, b| a >> (b & 31)),
        SLshrB64 => NonZero(|a, b| a >> (b & 63)),
        SAshrI32 => NonZero(|a, b| (signed(a) >> (b & 31)) as u64),
        SAshrI64 => NonZero(|a, b| (a as i64 >> (b & 63)) as u64),
        SBfmB32 => Plain(|a, b| ((1 << (a & 31)) - 1) << (b & 31)),
        SBfmB64 => Plain(|a, b| ((1 << (a & 63)) - 1) << (b & 63)),
        SBfeU32 => NonZero(|a, b| field((a >> (b & 31)).into(), b, false)),
        SBfeU64 => NonZero(|a, b| field((a >> (b & 63)).into(), b, false)),
        SBfeI32 => NonZero(|a, b| field((signed(a) >> (b & 31)).into(), b, true)),
        SBfeI64 => NonZero(|a, b| field((a as i64 >> (b & 63)).into(), b, true)),
        SPackLlB32B16 => Plain(|a, b| a & 0xffff | b << 16),
        SPackLhB32B16 => Plain(|a, b| a & 0xffff | b & 0xffff_0000),
        SPackHlB32B16 => Plain(|a, b| a >> 16 | b << 16),
        SPackHhB32B16 => Plain(|a, b| a >> 16 | b & 0xffff_0000),
        SBitset0B32 => Update(|a, old, _| old & !(1 << (a & 31))),
        SBitset0B64 => Update(|a, old, _| old & !(1 << (a & 63))),
        SBitset1B32 => Update(|a, old, _| old | 1 << (a & 31)),
        SBitset1B64 => Update(|a, old, _| old | 1 << (a & 63)),
        SBrevB32 => Plain(|a, _| a.reverse_bits() >> 32),
        SBrevB64 => Plain(|a, _| a.reverse_bits()),
        SBcnt0I32B32 => NonZero(|a, _| (a as u32).count_zeros().into()),
        SBcnt0I32B64 => NonZero(|a, _| a.count_zeros().into()),
        SBcnt1I32B32 | SBcnt1I32B64 => NonZero(|a, _| a.count_ones().into()),
        SFf0I32B32 => Plain(|a, _| lowest_one(a ^ 0xffff_ffff)),
        SFf0I32B64 => Plain(|a, _| lowest_one(!a)),
        SFf1I32B32 | SFf1I32B64 => Plain(|a, _| lowest_one(a)),
        SFlbitI32B32 => Plain(|a, _| zeros_above(a << 32)),
        SFlbitI32B64 => Plain(|a, _| zeros_above(a)),
        SFlbitI32 => Plain(|a, _| zeros_above((a ^ (signed(a) >> 31) as u64) << 32)),
        SFlbitI32I64 => Plain(|a, _| zeros_above(a ^ (a as i64 >> 63) as u64)),
        SWqmB32 | SWqmB64 => NonZero(|a, _| quads(a).map(|quad| 0xf << (4 * quad)).sum()),
        SQuadmaskB32 | SQuadmaskB64 => NonZero(|a, _| quads(a).map(|quad| 1 << quad).sum()),
        SBitreplicateB64B32 => Plain(|a, _| (0..32).map(|n| ((a >> n & 1) * 3) << (2 * n)).sum()),

        SCmpEqI32 | SCmpEqU32 | SCmpEqU64 | SCmpkEqI32 | SCmpkEqU32 => Test(|a, b| a == b),
        SCmpLgI32 | SCmpLgU32 | SCmpLgU64 | SCmpkLgI32 | SCmpkLgU32 => Test(|a, b| a != b),
        SCmpGtI32 | SCmpkGtI32 => Test(|a, b| signed(a) > signed(b)),
        SCmpGeI32 | SCmpkGeI32 => Test(|a, b| signed(a) >= signed(b)),
        SCmpLtI32 | SCmpkLtI32 => Test(|a, b| signed(a) < signed(b)),
        SCmpLeI32 | SCmpkLeI32 => Test(|a, b| signed(a) <= signed(b)),
        SCmpGtU32 | SCmpkGtU32 => Test(|a, b| a > b),
        SCmpGeU32 | SCmpkGeU32 => Test(|a, b| a >= b),
        SCmpLtU32 | SCmpkLtU32 => Test(|a, b| a < b),
        SCmpLeU32 | SCmpkLeU32 => Test(|a, b| a <= b),
        SBitcmp0B32 => Test(|a, b| a >> (b & 31) & 1 == 0),
        SBitcmp1B32 => Test(|a, b| a >> (b & 31) & 1 == 1),
        SBitcmp0B64 => Test(|a, b| a >> (b & 63) & 1 == 0),
        SBitcmp1B64 => Test(|a, b| a >> (b & 63) & 1 == 1),
        _ => return None,
    })
}

fn signed(dword: u64) -> i64 {
    (dword as i32).into()
}

fn with_carry(exact: u64) -> (u64, bool) {
    (exact, exact >> 32 != 0)
}

fn with_overflow(exact: i64) -> (u64, bool) {
    (exact as u64, i32::try_from(exact).is_err())
}

fn first_if(condition: bool, a: u64, b: u64) -> (u64, bool) {
    (if condition { a } else { b }, condition)
}

/// The low bits of `value`, as many as bits 16 to 22 of `control` say.
fn field(value: i128, control: u64, sign_extend: bool) -> u64 {
    match (control >> 16 & 0x7f) as u32 {
        0 => 0,
        width if sign_extend => (value << (128 - width) >> (128 - width)) as u64,
        width => (value as u128 & ((1 << width) - 1)) as u64,
    }
}

fn lowest_one(bits: u64) -> u64 {
    if bits == 0 { u64::MAX } else { bits.trailing_zeros().into() }
}

fn zeros_above(bits: u64) -> u64 {
    if bits == 0 { u64::MAX } else { bits.leading_zeros().into() }
}

/// The groups of four bits that are not zero.
fn quads(bits: u64) -> impl Iterator<Item = u64> {
    (0..16).filter(move |quad| bits >> (4 * quad) & 0xf != 0)
}
