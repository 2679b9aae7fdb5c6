//! The vector unit. An operation is a function of one lane (`integer`, `float`, `convert`, ...);
//! this module wraps it in what its instruction asks for: modifiers, halves, and the lane mask.

mod compare;
mod convert;
mod cross_lane;
mod cube;
mod dataflow;
mod division;
mod dot;
mod extremum;
mod float;
mod fp8;
mod integer;
mod kernel;
mod matrix;
mod modifiers;
mod moves;
mod number;
mod operands;
mod rounding;

use rocspec_isa::{Detail, Encoding, Instruction, Location, Opcode, Operand, Select, Type};

use self::dataflow::Pending;
pub use self::dataflow::{Value, identity};
pub use self::extremum::{maximum, minimum, quiet};
pub use self::float::fma_for_f16;
use self::kernel::Kernel;
pub use self::kernel::kernel;
use self::modifiers::{Source, finish_float, place};
pub use self::modifiers::{extract, insert};
pub use self::number::{Float, bf16_to_f32, f16_to_f32, f32_to_bf16, f32_to_f16, flushed_f16};
pub use self::rounding::{NEAREST, TOWARDS_ZERO, fma32, to_f16, to_f32};
use crate::scalar::{Scalar, Target};
use crate::step::{Emitter, Lowered, Unimplemented};
use crate::wave::Register;

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    use Opcode::*;
    if let Some(halves) = instruction.halves() {
        return dual(emitter, &halves);
    }
    let instruction = &mut with_indexing(emitter, instruction)?;
    instruction.modifiers.clamp &= !dot::ignores_clamp(instruction);
    match instruction.opcode {
        VNop | VClrexcp | VPipeflush => return Ok(()),
        VReadlaneB32 | VReadfirstlaneB32 => return cross_lane::read_lane(emitter, instruction),
        VWritelaneB32 => return cross_lane::write_lane(emitter, instruction),
        VPermlane16B32 | VPermlanex16B32 | VPermlane16VarB32 | VPermlanex16VarB32
        | VPermlane64B32 => {
            return cross_lane::permute(emitter, instruction);
        }
        VSwapB32 => return moves::swap(emitter, instruction),
        VPkMovB32 => return moves::packed(emitter, instruction),
        VMovrelsB32 | VMovreldB32 | VMovrelsdB32 | VMovrelsd2B32 | VSwaprelB32 => {
            return moves::relative(emitter, instruction);
        }
        VCvtF32Fp8 | VCvtF32Bf8 | VCvtPkF32Fp8 | VCvtPkF32Bf8 | VCvtPkFp8F32 | VCvtPkBf8F32
        | VCvtSrFp8F32 | VCvtSrBf8F32 => return fp8::lower(emitter, instruction),
        VMqsadU32U8 => return dot::four_masked_distances(emitter, instruction),
        VCvtPkaccumU8F32 => instruction.src[2] = instruction.dst,
        _ if matches!(instruction.detail, Detail::Matrix(_)) => {
            return matrix::lower(emitter, instruction);
        }
        _ => {}
    }
    let Some(dst) = instruction.dst else { return compare::lower(emitter, instruction) };
    let is_packed = instruction.encoding == Encoding::Vop3p || instruction.opcode == VPkFmacF16;
    match (dst.ty, dst.location) {
        (Type::PackedF16 | Type::PackedInt16 | Type::PackedF32, _) if is_packed => {
            packed(emitter, instruction, dst)
        }
        (_, Location::Vgpr(_) | Location::Agpr(_)) => elementwise(emitter, instruction, dst),
        _ => to_scalar(emitter, instruction, dst),
    }
}

/// A kernel, and its last argument where it takes one more than the instruction has sources.
#[derive(Clone, Copy)]
struct Operation {
    kernel: &'static Kernel,
    implied: Value,
}

impl Operation {
    fn of(kernel: &'static Kernel) -> Self {
        Operation { kernel, implied: Value::LaneId }
    }

    fn with(kernel: &'static Kernel, setting: u32) -> Self {
        Operation { kernel, implied: Value::Constant(setting) }
    }

    fn find(emitter: &Emitter, instruction: &Instruction, dst: Operand) -> Lowered<Self> {
        let (opcode, direction) = (instruction.opcode, emitter.variant.rounding(dst.ty));
        if dst.ty.is_float()
            && direction != rounding::NEAREST
            && let Some(kernel) = rounding::kernel_of(opcode)?
        {
            return Ok(Self::with(kernel, direction));
        }
        let is_integer = !dst.ty.is_float() && !instruction.sources().any(|src| src.ty.is_float());
        let families: &[fn(Opcode) -> _] = match instruction.modifiers.clamp && is_integer {
            true => &[integer::saturating, dot::saturating],
            false => &[
                integer::kernel_of,
                float::kernel_of,
                convert::kernel_of,
                division::kernel_of,
                dot::kernel_of,
                cube::kernel_of,
            ],
        };
        let plain = families.iter().find_map(|family| family(opcode));
        plain
            .or_else(|| extremum::kernel_of(opcode, instruction.arch))
            .map(Self::of)
            .or_else(|| dot::operation_of(instruction))
            .ok_or(Unimplemented)
    }
}

/// Applies `s_set_gpr_idx_on` to the instruction's VGPR numbers.
fn with_indexing(emitter: &Emitter, instruction: &Instruction) -> Lowered<Instruction> {
    let mut indexed = *instruction;
    let [a, b, c, _] = &mut indexed.src;
    for (position, operand) in [a, b, c, &mut indexed.dst].into_iter().enumerate() {
        if let Some(Operand { location: Location::Vgpr(number) | Location::Agpr(number), .. }) =
            operand
        {
            *number =
                number.checked_add(emitter.variant.index_of(position)).ok_or(Unimplemented)?;
        }
    }
    Ok(indexed)
}

/// Brings the sources into rows. Also gives the lanes that the instruction acts on.
fn arguments(
    emitter: &mut Emitter,
    instruction: &Instruction,
    operation: Operation,
) -> Lowered<([Vec<Value>; 4], Scalar)> {
    fetch_all(emitter, instruction, operation, |index, operand| {
        Source::of(instruction, index, operand)
    })
}

fn fetch_all(
    emitter: &mut Emitter,
    instruction: &Instruction,
    Operation { kernel, implied }: Operation,
    source: impl Fn(usize, Operand) -> Source,
) -> Lowered<([Vec<Value>; 4], Scalar)> {
    let mut arguments = [const { Vec::new() }; 4];
    for (index, (argument, &parameter)) in arguments.iter_mut().zip(kernel.parameters).enumerate() {
        *argument = match instruction.src[index] {
            Some(operand) => source(index, operand).fetch(emitter, parameter)?,
            None => vec![implied],
        };
    }
    let is_dpp = matches!(instruction.detail, Detail::Dpp(_));
    Ok((arguments, if is_dpp { Scalar::ENABLED } else { Scalar::EXEC }))
}

/// An instruction's result, before it has a place.
struct Computed {
    result: Pending,
    flag: Option<Register>,
    enabled: Scalar,
}

fn compute(emitter: &mut Emitter, instruction: &Instruction, dst: Operand) -> Lowered<Computed> {
    let operation = Operation::find(emitter, instruction, dst)?;
    let (arguments, enabled) = arguments(emitter, instruction, operation)?;
    let result = emitter.pending(operation.kernel, &arguments.concat());
    let flag = result.flag;
    let result = finish_float(emitter, instruction, dst.ty, operation.kernel.result, result);
    Ok(Computed { result, flag, enabled })
}

fn elementwise(emitter: &mut Emitter, instruction: &Instruction, dst: Operand) -> Lowered {
    let Computed { result, flag, enabled } = compute(emitter, instruction, dst)?;
    let first = emitter.register(Some(dst))?;
    let result = place(emitter, instruction, first, result);
    emitter.write(result, first, enabled);
    if let Some(flag) = flag {
        emitter.compress(flag, true, enabled, [Target::of(instruction.sdst)?, Target::NOWHERE]);
    }
    Ok(())
}

/// gfx12's `v_s_*` work on scalar registers, whatever EXEC is.
fn to_scalar(emitter: &mut Emitter, instruction: &Instruction, dst: Operand) -> Lowered {
    let (result, target) = (compute(emitter, instruction, dst)?.result, Target::of(Some(dst))?);
    let row = emitter.evaluate(result);
    emitter.effect(move |wave, _| target.write(wave, wave.row(row)[0].into()));
    Ok(())
}

/// VOPD: both halves read before either writes.
fn dual(emitter: &mut Emitter, [x, y]: &[Instruction; 2]) -> Lowered {
    let (to_x, to_y) = (emitter.register(x.dst)?, emitter.register(y.dst)?);
    let x = compute(emitter, x, x.dst.ok_or(Unimplemented)?)?.result;
    let y = compute(emitter, y, y.dst.ok_or(Unimplemented)?)?.result;
    write_both(emitter, (x, to_x), (y, to_y));
    Ok(())
}

/// Writes two one-row results, neither of which may see the other.
fn write_both(
    emitter: &mut Emitter,
    (a, to_a): (Pending, Register),
    (b, to_b): (Pending, Register),
) {
    if !b.reads(to_a) {
        emitter.write(a, to_a, Scalar::EXEC);
        emitter.write(b, to_b, Scalar::EXEC);
    } else if !a.reads(to_b) {
        write_both(emitter, (b, to_b), (a, to_a));
    } else {
        let waiting = Value::Register(emitter.evaluate(a));
        emitter.write(b, to_b, Scalar::EXEC);
        emitter.copy(waiting, to_a, Scalar::EXEC);
    }
}

/// A packed instruction is its element's kernel, once for each half.
fn packed(emitter: &mut Emitter, instruction: &Instruction, dst: Operand) -> Lowered {
    let (element, ty) =
        (Operation::find(emitter, instruction, dst)?, modifiers::element_of(dst.ty));
    let mut half = |is_high: bool| -> Lowered<_> {
        let source = |index, operand| Source::half(instruction, index, operand, is_high);
        let (arguments, enabled) = fetch_all(emitter, instruction, element, source)?;
        let result = emitter.pending(element.kernel, &arguments.concat());
        Ok((finish_float(emitter, instruction, ty, element.kernel.result, result), enabled))
    };
    let ((low, _), (high, enabled)) = (half(false)?, half(true)?);
    let first = emitter.register(Some(dst))?;
    if dst.ty == Type::PackedF32 {
        write_both(emitter, (low, first), (high, first.plus(1)));
    } else {
        let low = Value::Register(emitter.evaluate(low));
        let both = insert(emitter, high, Select::Word(1), low);
        emitter.write(both, first, enabled);
    }
    Ok(())
}
