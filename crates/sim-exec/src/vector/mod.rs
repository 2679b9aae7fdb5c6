//! The vector unit. An operation is a function of one lane (`integer`, `float`, `convert`, ...);
//! this module wraps it in what its instruction asks for: modifiers, halves, and the lane mask.

mod compare;
mod convert;
mod cross_lane;
mod dataflow;
mod division;
mod dot;
mod float;
mod integer;
mod kernel;
mod matrix;
mod modifiers;
mod number;
mod operands;

use rocspec_isa::{Detail, Encoding, Instruction, Location, Opcode, Operand, Select, Type};

use self::dataflow::Pending;
pub use self::dataflow::{Value, identity};
use self::kernel::Kernel;
pub use self::kernel::kernel;
use self::modifiers::{Source, finish_float, place};
pub use self::modifiers::{extract, insert};
pub use self::number::{Float, bf16_to_f32, f16_to_f32, f32_to_bf16, f32_to_f16};
use crate::scalar::{Scalar, Target};
use crate::step::{Emitter, Lowered, Unimplemented};

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    use Opcode::*;
    let instruction = &with_indexing(emitter, instruction)?;
    check_float_mode(emitter, instruction)?;
    match instruction.opcode {
        VNop | VClrexcp => return Ok(()),
        VReadlaneB32 | VReadfirstlaneB32 => return cross_lane::read_lane(emitter, instruction),
        VWritelaneB32 => return cross_lane::write_lane(emitter, instruction),
        VSwapB32 => return swap(emitter, instruction),
        VPkMovB32 => return packed_move(emitter, instruction),
        _ if matches!(instruction.detail, Detail::Matrix(_)) => {
            return matrix::lower(emitter, instruction);
        }
        _ => {}
    }
    let Some(dst) = instruction.dst else { return compare::lower(emitter, instruction) };
    let kernel = kernel_of(instruction, dst).ok_or(Unimplemented)?;
    let is_packed = instruction.encoding == Encoding::Vop3p || instruction.opcode == VPkFmacF16;
    match dst.ty {
        Type::PackedF16 | Type::PackedInt16 | Type::PackedF32 if is_packed => {
            packed(emitter, instruction, dst, kernel)
        }
        _ => elementwise(emitter, instruction, dst, kernel),
    }
}

fn kernel_of(instruction: &Instruction, dst: Operand) -> Option<&'static Kernel> {
    let opcode = instruction.opcode;
    let is_integer = !dst.ty.is_float() && !instruction.sources().any(|src| src.ty.is_float());
    if instruction.modifiers.clamp && is_integer {
        return integer::saturating(opcode).or_else(|| dot::saturating(opcode));
    }
    [integer::kernel_of, float::kernel_of, convert::kernel_of, division::kernel_of, dot::kernel_of]
        .iter()
        .find_map(|family| family(opcode))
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

/// Compilers leave rounding at nearest, and flush only f32 denormals. Refusing the other modes is
/// better than a result that is nearly right.
fn check_float_mode(emitter: &Emitter, instruction: &Instruction) -> Lowered {
    let variant = emitter.variant;
    let is_supported = |operand: Operand| match operand.ty {
        Type::F32 | Type::PackedF32 => variant.rounds_to_nearest(),
        ty if ty.is_float() => variant.rounds_to_nearest() && variant.keeps_f16_and_f64_denormals(),
        _ => true,
    };
    instruction
        .sources()
        .chain(instruction.dst)
        .all(is_supported)
        .then_some(())
        .ok_or(Unimplemented)
}

/// Brings the sources into rows. Also gives the lanes that the instruction acts on.
fn arguments(
    emitter: &mut Emitter,
    instruction: &Instruction,
    kernel: &Kernel,
) -> Lowered<([Vec<Value>; 4], Scalar)> {
    let mut arguments = [const { Vec::new() }; 4];
    for (index, (argument, &parameter)) in arguments.iter_mut().zip(kernel.parameters).enumerate() {
        *argument = match instruction.src[index] {
            Some(operand) => Source::of(instruction, index, operand)?.fetch(emitter, parameter)?,
            // A kernel's parameter after those of its instruction is the lane's number.
            None => vec![Value::LaneId],
        };
    }
    let is_dpp = matches!(instruction.detail, Detail::Dpp(_));
    Ok((arguments, if is_dpp { Scalar::ENABLED } else { Scalar::EXEC }))
}

fn elementwise(
    emitter: &mut Emitter,
    instruction: &Instruction,
    dst: Operand,
    kernel: &'static Kernel,
) -> Lowered {
    let (arguments, enabled) = arguments(emitter, instruction, kernel)?;
    let result = emitter.pending(kernel, &arguments.concat());
    let flag = result.flag;
    let result = finish_float(emitter, instruction, dst.ty, kernel.result, result);
    let first = emitter.register(Some(dst))?;
    let result = place(emitter, instruction, first, result);
    emitter.write(result, first, enabled);
    if let Some(flag) = flag {
        emitter.compress(flag, true, enabled, [Target::of(instruction.sdst)?, Target::NOWHERE]);
    }
    Ok(())
}

/// A packed instruction is its element's kernel, once for each half.
fn packed(
    emitter: &mut Emitter,
    instruction: &Instruction,
    dst: Operand,
    element: &'static Kernel,
) -> Lowered {
    let mut half = |is_high: bool| -> Lowered<_> {
        let mut inputs = Vec::new();
        for (index, (operand, &parameter)) in
            instruction.sources().zip(element.parameters).enumerate()
        {
            inputs.extend(
                Source::half(instruction, index, operand, is_high).fetch(emitter, parameter)?,
            );
        }
        let result = emitter.pending(element, &inputs);
        Ok(finish_float(
            emitter,
            instruction,
            modifiers::element_of(dst.ty),
            element.result,
            result,
        ))
    };
    let (low, high): (Pending, Pending) = (half(false)?, half(true)?);
    let first = emitter.register(Some(dst))?;
    if dst.ty == Type::PackedF32 && !high.reads(first) {
        emitter.write(low, first, Scalar::EXEC);
        emitter.write(high, first.plus(1), Scalar::EXEC);
        return Ok(());
    }
    // The low result waits in a temporary, because the high one reads or shares its register.
    let low = Value::Register(emitter.evaluate(low));
    if dst.ty == Type::PackedF32 {
        emitter.write(high, first.plus(1), Scalar::EXEC);
        emitter.copy(low, first, Scalar::EXEC);
    } else {
        let both = insert(emitter, high, Select::Word(1), low);
        emitter.write(both, first, Scalar::EXEC);
    }
    Ok(())
}

fn packed_move(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let mut inputs = Vec::new();
    for (index, operand) in instruction.sources().enumerate() {
        inputs.push(emitter.dword(operand, (instruction.modifiers.op_sel >> index & 1).into())?);
    }
    let pair = emitter
        .pending(kernel(|low: u32, high: u32| u64::from(high) << 32 | u64::from(low)), &inputs);
    let first = emitter.register(instruction.dst)?;
    emitter.write(pair, first, Scalar::EXEC);
    Ok(())
}

fn swap(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let (a, b) = (emitter.register(instruction.dst)?, emitter.register(instruction.src[0])?);
    let old_a = emitter.compute(identity(), &[Value::Register(a)]);
    emitter.copy(Value::Register(b), a, Scalar::EXEC);
    emitter.copy(old_a, b, Scalar::EXEC);
    Ok(())
}
