//! The plain operators that Vulkan does not give LLVM's meaning.

use rspirv::spirv::Op;

use super::floats::in_float;
use crate::llvm::{Builder, FloatPredicate, Inst, IntPredicate, Opcode, Value};
use crate::passes::vulkan::bits::width;
use crate::target::vulkan::Operation;

/// SPIR-V's booleans are not numbers: they have only logic, and selection.
pub fn expand_boolean(builder: &Builder, inst: Inst) -> Option<Value> {
    use {IntPredicate::*, Opcode::*};
    let (ty, i1) = (inst.ty(), inst.context().i1());
    let x = inst.operands().next()?;
    if inst.is(Trunc) && ty == i1 {
        return Some(builder.icmp(NE, builder.and(x, x.ty().const_int(1)), x.ty().zero()));
    }
    if matches!(inst.op(), FPToUI | FPToSI) && ty == i1 {
        return Some(builder.icmp(NE, builder.cast(FPToSI, x, ty.context().i32()), builder.i32(0)));
    }
    let y = || inst.operands().last().expect("a second operand");
    let choose = |if_true| builder.select(x, if_true, ty.zero());
    Some(match inst.op() {
        _ if x.ty() != i1 => return None,
        ZExt => choose(ty.const_int(1)),
        SExt => choose(ty.all_ones()),
        UIToFP => choose(ty.const_float(1.0)),
        SIToFP => choose(ty.const_float(-1.0)),
        Add | Sub => builder.xor(x, y()),
        Mul => builder.and(x, y()),
        // Signed, true is -1.
        ICmp => match inst.int_predicate()? {
            NE => builder.xor(x, y()),
            EQ => builder.not(builder.xor(x, y())),
            UGT | SLT => builder.and(x, builder.not(y())),
            ULT | SGT => builder.and(builder.not(x), y()),
            UGE | SLE => builder.or(x, builder.not(y())),
            ULE | SGE => builder.or(builder.not(x), y()),
        },
        _ => return None,
    })
}

pub fn expand(builder: &Builder, inst: Inst) -> Option<Value> {
    use Opcode::*;
    let operands: Vec<_> = inst.operands().collect();
    let core = |op| Operation::Core(op).emit(builder, inst.ty(), &operands);
    Some(match (inst.op(), &operands[..]) {
        // `OpSRem` of a negative number is undefined in Vulkan.
        (SRem, &[x, y]) => builder.sub(x, builder.mul(builder.binary(SDiv, x, y), y)),
        // Drivers fold a constant into an address only if it is added.
        (Or, &[x, y]) if y.is_constant() && inst.is_disjoint() && width(y.ty()) == 32 => builder.add(x, y),
        (FPToUI, &[x]) if inst.ty().int_bits() == Some(64) && width(x.ty()) < 64 => to_unsigned_long(builder, x),
        (FCmp, &[x, y]) => match inst.float_predicate()? {
            FloatPredicate::UNO => either_is_nan(builder, x, y),
            FloatPredicate::ORD => builder.not(either_is_nan(builder, x, y)),
            _ => return None,
        },
        (FDiv, &[x, _]) if width(x.ty()) == 16 => {
            in_float(builder, &operands, |wide| builder.binary(FDiv, wide[0], wide[1]))
        }
        // LLVM's own instructions will be marked `NoContraction`.
        (FAdd, _) if inst.may_be_rearranged() => core(Op::FAdd),
        (FSub, _) if inst.may_be_rearranged() => core(Op::FSub),
        (FMul, _) if inst.may_be_rearranged() => core(Op::FMul),
        (FDiv, _) if inst.may_be_rearranged() => core(Op::FDiv),
        (FDiv, &[x, y]) if width(y.ty()) == 32 && !y.as_f64().is_some_and(|y| y.abs() <= LARGEST_DIVISOR) => {
            divide_in_range(builder, x, y)
        }
        _ => return None,
    })
}

/// 2^126. Vulkan promises nothing for a larger divisor, and NVIDIA's quotient is then 0.
const LARGEST_DIVISOR: f64 = (1u128 << 126) as f64;

fn divide_in_range(builder: &Builder, x: Value, y: Value) -> Value {
    let ty = y.ty();
    // On the bits, since `FAbs` may ignore infinities.
    let bits = builder.bitcast(y, builder.context().i32());
    let magnitude = builder.and(bits, builder.i32(u32::MAX >> 1));
    let is_large = builder.icmp(IntPredicate::UGT, magnitude, builder.i32((LARGEST_DIVISOR as f32).to_bits()));
    let scale = builder.select(is_large, ty.const_float(0.25), ty.const_float(1.0));
    builder.binary(Opcode::FDiv, builder.fmul(x, scale), builder.fmul(y, scale))
}

/// NVIDIA's `OpConvertFToU` of a float is wrong from 2^32 up, and its signed conversion is right.
fn to_unsigned_long(builder: &Builder, x: Value) -> Value {
    let (f32, i64) = (x.context().f32(), x.context().i64());
    let (x, top) = (builder.cast(Opcode::FPExt, x, f32), f32.const_float((1u64 << 63) as f64));
    let is_high = builder.fcmp(FloatPredicate::OGE, x, top);
    let low = builder.cast(Opcode::FPToSI, builder.select(is_high, builder.fsub(x, top), x), i64);
    builder.or(low, builder.select(is_high, builder.i64(1 << 63), i64.zero()))
}

fn either_is_nan(builder: &Builder, x: Value, y: Value) -> Value {
    let is_nan = |value| Operation::Core(Op::IsNan).emit(builder, builder.context().i1(), &[value]);
    let is_number = y.as_f64().is_some_and(|constant| !constant.is_nan());
    if x == y || is_number { is_nan(x) } else { builder.or(is_nan(x), is_nan(y)) }
}
