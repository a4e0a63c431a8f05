//! Integer intrinsics, of any width, as plain operators and Vulkan's 32-bit instructions.

use rspirv::spirv::GlslStd450Op as Glsl;

use super::intrinsic::{Intrinsic, call};
use crate::llvm::IntPredicate::{self, *};
use crate::llvm::{Builder, Opcode, Value};
use crate::passes::vulkan::bits::{Bits, width};
use crate::target::vulkan::Operation;

pub fn expand(builder: &Builder, intrinsic: &Intrinsic) -> Option<Value> {
    let (name, result) = (intrinsic.name.as_str(), intrinsic.call.ty());
    let x = Some(intrinsic.args[0]).filter(|x| x.ty().is_int())?;
    let y = intrinsic.args.get(1).copied().unwrap_or(x);
    let (ty, is_word) = (x.ty(), width(x.ty()) == 32);
    let pick = |predicate| builder.select(builder.icmp(predicate, x, y), x, y);
    let flag = |predicate: IntPredicate| builder.zext_or_trunc(builder.icmp(predicate, x, y), result);
    Some(match name {
        "smin" | "smax" | "umin" | "umax" | "abs" | "ctpop" | "bitreverse" if is_word => return None,
        "smin" => pick(SLT),
        "smax" => pick(SGT),
        "umin" => pick(ULT),
        "umax" => pick(UGT),
        "abs" => builder.select(is_negative(builder, x), builder.sub(ty.zero(), x), x),
        // NVIDIA's compiler fails on `(x > y) - (x < y)` in a kernel that also converts 64-bit integers to floats.
        "scmp" => builder.add(builder.add(flag(SGT), flag(SGE)), result.all_ones()),
        "ucmp" => builder.add(builder.add(flag(UGT), flag(UGE)), result.all_ones()),
        "ctpop" | "ctlz" | "cttz" => builder.zext_or_trunc(count_bits(builder, name, x), ty),
        "bswap" => swap_bytes(builder, x),
        "bitreverse" => reverse_bits(builder, x),
        "fshl" | "fshr" => funnel_shift(builder, name == "fshl", x, y, intrinsic.args[2]),
        _ => match name.split_once('.')? {
            (operation, "with.overflow") => {
                let (value, overflowed) = with_overflow(builder, operation, x, y)?;
                builder.insert_value(builder.insert_value(result.poison(), value, 0), overflowed, 1)
            }
            ("usub", "sat") if width(ty) > 32 => subtract_or_zero(builder, x, y),
            (operation, "sat") => saturate(builder, operation, x, y)?,
            _ => return None,
        },
    })
}

fn is_negative(builder: &Builder, x: Value) -> Value {
    builder.icmp(SLT, x, x.ty().zero())
}

/// Least significant first, and the last one zero-extended.
fn words(builder: &Builder, x: Value) -> Vec<Value> {
    let bits = Bits::of(builder, x);
    (0..width(x.ty())).step_by(32).map(|start| bits.cut(builder, start, 32, builder.context().i32())).collect()
}

fn count_bits(builder: &Builder, name: &str, x: Value) -> Value {
    let (i32, bits) = (builder.context().i32(), width(x.ty()) as u32);
    let find = |op, word| Operation::Glsl(op).emit(builder, i32, &[word]);
    let words = words(builder, x).into_iter().enumerate().map(|(index, word)| (32 * index as u32, word));
    let unless_zero = |word, count, otherwise| builder.select(builder.icmp(NE, word, i32.zero()), count, otherwise);
    match name {
        "ctlz" => words.fold(builder.i32(bits), |lower, (start, word)| {
            unless_zero(word, builder.sub(builder.i32(bits - 1 - start), find(Glsl::FindUMsb, word)), lower)
        }),
        "cttz" => words.rev().fold(builder.i32(bits), |higher, (start, word)| {
            unless_zero(word, builder.add(builder.i32(start), find(Glsl::FindILsb, word)), higher)
        }),
        _ => words.fold(i32.zero(), |sum, (_, word)| builder.add(sum, call(builder, "ctpop", &[word]))),
    }
}

fn swap_bytes(builder: &Builder, x: Value) -> Value {
    let (bits, mut swapped) = (Bits::of(builder, x), Bits::default());
    for start in (0..width(x.ty())).step_by(8) {
        swapped.push_low(start, 8, bits.cut(builder, width(x.ty()) - 8 - start, 8, x.ty()));
    }
    swapped.read(builder, 0, x.ty())
}

fn reverse_bits(builder: &Builder, x: Value) -> Value {
    let (words, mut reversed) = (words(builder, x), Bits::default());
    for (index, &word) in words.iter().rev().enumerate() {
        reversed.push(builder, 32 * index as u64, call(builder, "bitreverse", &[word]));
    }
    reversed.read(builder, 32 * words.len() as u64 - width(x.ty()), x.ty())
}

/// The far side is shifted in two steps, since one shift by the whole width is undefined.
fn funnel_shift(builder: &Builder, is_left: bool, high: Value, low: Value, amount: Value) -> Value {
    let (ty, bits) = (high.ty(), width(high.ty()));
    let (one, last) = (ty.const_int(1), ty.const_int(bits - 1));
    let amount =
        if bits.is_power_of_two() { builder.and(amount, last) } else { builder.urem(amount, ty.const_int(bits)) };
    if let Some(amount) = amount.as_u64().filter(|&amount| amount != 0) {
        let left = if is_left { amount } else { bits - amount };
        return builder.or(builder.shl(high, ty.const_int(left)), builder.lshr(low, ty.const_int(bits - left)));
    }
    let rest = builder.sub(last, amount);
    if is_left {
        return builder.or(builder.shl(high, amount), builder.lshr(builder.lshr(low, one), rest));
    }
    builder.or(builder.lshr(low, amount), builder.shl(builder.shl(high, one), rest))
}

/// The wrapped result, and whether it overflowed.
fn with_overflow(builder: &Builder, operation: &str, x: Value, y: Value) -> Option<(Value, Value)> {
    let both_differ = |a, b, from| is_negative(builder, builder.and(builder.xor(a, from), builder.xor(b, from)));
    let value = match operation {
        "uadd" | "sadd" => builder.add(x, y),
        "usub" | "ssub" => builder.sub(x, y),
        "umul" | "smul" => builder.mul(x, y),
        _ => return None,
    };
    let overflowed = match operation {
        "uadd" => builder.icmp(ULT, value, x),
        "usub" => builder.icmp(ULT, x, y),
        "sadd" => both_differ(x, y, value),
        "ssub" => both_differ(y, value, x),
        _ => {
            let extension = if operation == "smul" { Opcode::SExt } else { Opcode::ZExt };
            let double = |half| builder.cast(extension, half, x.context().int(2 * width(x.ty()) as u32));
            builder.icmp(NE, builder.mul(double(x), double(y)), double(value))
        }
    };
    Some((value, overflowed))
}

fn saturate(builder: &Builder, operation: &str, x: Value, y: Value) -> Option<Value> {
    let (ty, (value, overflowed)) = (x.ty(), with_overflow(builder, operation, x, y)?);
    let limit = match operation {
        "uadd" => ty.all_ones(),
        "usub" => ty.zero(),
        _ => {
            let lowest = builder.shl(ty.const_int(1), ty.const_int(width(ty) - 1));
            builder.select(is_negative(builder, x), lowest, builder.not(lowest))
        }
    };
    Some(builder.select(overflowed, limit, value))
}

/// Without a comparison: NVIDIA's compiler can get `x < y ? 0 : x - y` wrong in 64 bits.
fn subtract_or_zero(builder: &Builder, x: Value, y: Value) -> Value {
    let (difference, top) = (builder.sub(x, y), x.ty().const_int(width(x.ty()) - 1));
    let borrows = builder.or(builder.and(builder.not(x), y), builder.and(builder.not(builder.xor(x, y)), difference));
    builder.and(difference, builder.not(builder.ashr(borrows, top)))
}
