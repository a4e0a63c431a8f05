//! The floating-point intrinsics that Vulkan lacks, or has only with another meaning.

use rspirv::spirv::{BuiltIn, GlslStd450Op as Glsl};

use super::intrinsic::{Intrinsic, call};
use crate::llvm::{Builder, FloatPredicate, Function, Inst, IntPredicate, Opcode, Value};
use crate::passes::vulkan::bits::width;
use crate::target::vulkan::Operation;

pub fn expand(builder: &Builder, intrinsic: &Intrinsic) -> Option<Value> {
    let args = &intrinsic.args[..];
    let x = Some(args[0]).filter(|x| x.ty().is_float() && width(x.ty()) <= 64)?;
    let (ty, call) = (x.ty(), |name: &str, args: &[Value]| call(builder, name, args));
    Some(match intrinsic.name.as_str() {
        "fmuladd" => Operation::Glsl(Glsl::Fma).emit(builder, ty, args),
        "copysign" => copy_sign(builder, x, args[1]),
        "sqrt" if width(ty) == 16 => in_float(builder, args, |wide| call("sqrt", wide)),
        "canonicalize" => x,
        "arithmetic.fence" => hide_from_driver(builder, x),
        "rint" | "nearbyint" | "roundeven" if width(ty) == 64 => round_double_to_even(builder, x),
        "nearbyint" | "roundeven" => call("rint", args),
        "trunc" if width(ty) == 64 => whole_part(builder, x),
        "round" => round_away(builder, x),
        "minimumnum" => call("minnum", args),
        "maximumnum" => call("maxnum", args),
        "minimum" => extremum(builder, FloatPredicate::OLT, Opcode::Or, x, args[1]),
        "maximum" => extremum(builder, FloatPredicate::OGT, Opcode::And, x, args[1]),
        "is.fpclass" => is_in_classes(builder, x, args[1].as_u64()?),
        // These come from the `native_` functions, so Vulkan's accuracy is enough.
        "exp10" => call("exp2", &[builder.fmul(x, ty.const_float(std::f64::consts::LOG2_10))]),
        "log10" => builder.fmul(call("log2", args), ty.const_float(std::f64::consts::LOG10_2)),
        "ldexp" if args[1].ty().int_bits() == Some(32) => Operation::Glsl(Glsl::Ldexp).emit(builder, ty, args),
        "powi" => integer_power(builder, x, args[1]),
        _ => return None,
    })
}

/// Computes a function of `half` values in `float`. Vulkan's division and square root may be off by several ulp, where
/// OpenCL allows `half` 1 and 1.5. Several ulp of a `float` are lost in the final rounding.
pub fn in_float(builder: &Builder, operands: &[Value], compute: impl FnOnce(&[Value]) -> Value) -> Value {
    let wide: Vec<_> = operands.iter().map(|&x| builder.cast(Opcode::FPExt, x, builder.context().f32())).collect();
    builder.cast(Opcode::FPTrunc, compute(&wide), operands[0].ty())
}

/// `x`, chosen by a test that holds in every real dispatch, which the driver cannot know as it compiles.
fn hide_from_driver(builder: &Builder, x: Value) -> Value {
    let groups = |axis| Operation::Input(BuiltIn::NumWorkgroups, axis).emit(builder, x.context().i32(), &[]);
    let count = builder.mul(builder.mul(groups(0), groups(1)), groups(2));
    let is_real = builder.icmp(IntPredicate::NE, count, count.ty().all_ones());
    builder.select(is_real, x, builder.cast(Opcode::UIToFP, count, x.ty()))
}

fn pattern(builder: &Builder, x: Value) -> Value {
    builder.bitcast(x, x.context().int(width(x.ty()) as u32))
}

fn copy_sign(builder: &Builder, magnitude: Value, sign: Value) -> Value {
    let mask = pattern(builder, sign.ty().const_float(-0.0));
    let kept = builder.and(pattern(builder, magnitude), builder.not(mask));
    builder.bitcast(builder.or(kept, builder.and(pattern(builder, sign), mask)), magnitude.ty())
}

/// Lavapipe's `Trunc` leaves doubles above 2^24 as they are.
fn whole_part(builder: &Builder, x: Value) -> Value {
    copy_sign(builder, call(builder, "floor", &[call(builder, "fabs", &[x])]), x)
}

/// Lavapipe's `RoundEven` takes some ties of doubles the wrong way. From 2^52 up, every double is whole.
fn round_double_to_even(builder: &Builder, x: Value) -> Value {
    let (magnitude, limit) = (call(builder, "fabs", &[x]), x.ty().const_float((1u64 << 52) as f64));
    let rounded = copy_sign(builder, builder.fsub(builder.fadd(magnitude, limit), limit), x);
    builder.select(builder.fcmp(FloatPredicate::OLT, magnitude, limit), rounded, x)
}

/// Vulkan's `Round` may take ties either way.
fn round_away(builder: &Builder, x: Value) -> Value {
    let (ty, whole) = (x.ty(), whole_part(builder, x));
    let fraction = call(builder, "fabs", &[builder.fsub(x, whole)]);
    let is_up = builder.fcmp(FloatPredicate::OGE, fraction, ty.const_float(0.5));
    builder.fadd(whole, copy_sign(builder, builder.select(is_up, ty.const_float(1.0), ty.zero()), x))
}

/// `minimum` and `maximum` pass a NaN on, and tell the two zeros apart by `tie`.
fn extremum(builder: &Builder, predicate: FloatPredicate, tie: Opcode, x: Value, y: Value) -> Value {
    let tied = builder.bitcast(builder.binary(tie, pattern(builder, x), pattern(builder, y)), x.ty());
    let better = builder.select(builder.fcmp(predicate, x, y), x, y);
    let ordered = builder.select(builder.fcmp(FloatPredicate::OEQ, x, y), tied, better);
    builder.select(builder.fcmp(FloatPredicate::UNO, x, y), x.ty().const_float(f64::NAN), ordered)
}

fn integer_power(builder: &Builder, x: Value, exponent: Value) -> Value {
    let real = builder.cast(Opcode::SIToFP, exponent, x.ty());
    let magnitude = call(builder, "pow", &[call(builder, "fabs", &[x]), real]);
    let is_odd = builder.zext_or_trunc(exponent, x.context().i1());
    let power = builder.select(is_odd, copy_sign(builder, magnitude, x), magnitude);
    builder.select(builder.icmp(IntPredicate::EQ, exponent, exponent.ty().zero()), x.ty().const_float(1.0), power)
}

/// Each class is a range of bit patterns, so this is right even on a device that flushes denormals.
fn is_in_classes(builder: &Builder, x: Value, classes: u64) -> Value {
    let bits = pattern(builder, x);
    let constant = |value| pattern(builder, x.ty().const_float(value)).as_u64().expect("a folded constant");
    let (sign, infinity) = (constant(-0.0), constant(f64::INFINITY));
    let normal = 1 << infinity.trailing_zeros();
    let (quiet, magnitude) = (infinity + normal / 2, builder.and(bits, bits.ty().const_int(sign - 1)));
    let within = |value, (first, after): (u64, u64)| {
        let distance = builder.sub(value, bits.ty().const_int(first));
        builder.icmp(IntPredicate::ULT, distance, bits.ty().const_int(after - first))
    };
    let has = |class: usize| classes >> class & 1 != 0;
    // LLVM numbers the classes: signalling NaN, quiet NaN, then from -infinity up to +infinity.
    let nans = [(infinity + 1, quiet), (quiet, sign)].into_iter().enumerate().filter(|&(class, _)| has(class));
    let numbers = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)].into_iter().enumerate();
    let numbers = numbers.filter_map(|(rank, (first, after))| match (has(6 + rank), has(5 - rank)) {
        (true, true) => Some(within(magnitude, (first, after))),
        (true, false) => Some(within(bits, (first, after))),
        (false, true) => Some(within(bits, (sign + first, sign + after))),
        (false, false) => None,
    });
    let tests = nans.map(|(_, range)| within(magnitude, range)).chain(numbers);
    tests.fold(x.context().i1().zero(), |any, test| builder.or(any, test))
}

/// Keeps NaNs, infinities and the sign of zero away from the instructions that may ignore them.
///
/// Vulkan's `SignedZeroInfNanPreserve` binds only the operators, comparisons, `OpIsNan` and selection. It does not bind
/// any instruction of `GLSL.std.450`, so a driver may take `FAbs(x) == INFINITY` to be false. (The Vulkan specification,
/// "Precision and Operation of SPIR-V Instructions".)
pub fn guard_specials(builder: &Builder, intrinsic: &Intrinsic) -> Option<Value> {
    let x = Some(intrinsic.args[0]).filter(|x| x.ty().is_float() && width(x.ty()) <= 64)?;
    Some(match intrinsic.name.as_str() {
        "fabs" => builder.bitcast(magnitude(builder, x), x.ty()),
        "minnum" => prefer_number(builder, FloatPredicate::OLE, x, intrinsic.args[1]),
        "maxnum" => prefer_number(builder, FloatPredicate::OGE, x, intrinsic.args[1]),
        name @ ("floor" | "ceil" | "trunc" | "rint") => {
            builder.select(is_finite(builder, x), copy_sign(builder, call(builder, name, &[x]), x), x)
        }
        // The library marks the roots of `native_` and `half_` functions this way.
        "sqrt" if !intrinsic.call.may_be_rearranged() => square_root(builder, x),
        _ => return None,
    })
}

/// Spells a test for NaN or for an infinity with integers.
///
/// clvk does not allow `SignedZeroInfNanPreserve`. A driver may then take such a test of floats to be false.
pub fn test_specials_on_bits(builder: &Builder, inst: Inst) -> Option<Value> {
    use FloatPredicate::*;
    let (x, y) = inst.operands_of(Opcode::FCmp).filter(|(x, _)| x.ty().is_float() && width(x.ty()) <= 64)?;
    let infinity = pattern(builder, x.ty().const_float(f64::INFINITY));
    let is_nan = |value| builder.icmp(IntPredicate::UGT, magnitude(builder, value), infinity);
    let predicate = inst.float_predicate()?;
    if matches!(predicate, ORD | UNO) {
        let is_unordered = builder.or(is_nan(x), is_nan(y));
        return Some(if predicate == UNO { is_unordered } else { builder.not(is_unordered) });
    }
    // LLVM keeps a constant on the right. Any `x` is that infinity, NaN, or else on the near side of it.
    let is_below = y.as_f64().filter(|bound| bound.is_infinite())? > 0.0;
    let (is_equal, is_unordered) =
        (builder.icmp(IntPredicate::EQ, pattern(builder, x), pattern(builder, y)), is_nan(x));
    let near_side = if is_below { [OLT, OLE, ULT, ULE, ONE, UNE] } else { [OGT, OGE, UGT, UGE, ONE, UNE] };
    let outcomes = [
        (is_equal, [OEQ, OGE, OLE, UEQ, UGE, ULE]),
        (is_unordered, [UEQ, UNE, UGT, UGE, ULT, ULE]),
        (builder.not(builder.or(is_equal, is_unordered)), near_side),
    ];
    let holding = outcomes.into_iter().filter(|(_, predicates)| predicates.contains(&predicate));
    holding.map(|(outcome, _)| outcome).reduce(|any, next| builder.or(any, next))
}

/// Keeps the driver from seeing that an operand of arithmetic is zero. Without `SignedZeroInfNanPreserve`, it may fold
/// `x + 0` to `x`, which is wrong for -0, and `x * 0` to 0, which is wrong for negative numbers, infinities and NaN.
pub fn hide_zeros(function: Function) {
    let is_arithmetic = |inst: &Inst| matches!(inst.op(), Opcode::FAdd | Opcode::FSub | Opcode::FMul);
    let is_zero = |value: Value| value.as_f64() == Some(0.0);
    let may_be_zero = |value: Value| is_zero(value) || value.is(Opcode::Select) && value.operands().any(is_zero);
    for inst in function.instructions().filter(is_arithmetic).filter(|inst| !inst.ignores_signed_zeros()) {
        for (index, operand) in inst.operands().enumerate().filter(|&(_, operand)| may_be_zero(operand)) {
            inst.set_operand(index, hide_from_driver(&Builder::before(inst), operand));
        }
    }
}

/// The bits of `|x|`.
fn magnitude(builder: &Builder, x: Value) -> Value {
    builder.and(pattern(builder, x), builder.not(pattern(builder, x.ty().const_float(-0.0))))
}

fn is_finite(builder: &Builder, x: Value) -> Value {
    builder.icmp(IntPredicate::ULT, magnitude(builder, x), pattern(builder, x.ty().const_float(f64::INFINITY)))
}

/// `x` if it wins the comparison, or if `y` is NaN.
fn prefer_number(builder: &Builder, wins: FloatPredicate, x: Value, y: Value) -> Value {
    let keeps_x = builder.or(builder.fcmp(wins, x, y), builder.fcmp(FloatPredicate::UNO, y, y));
    builder.select(keeps_x, x, y)
}

fn square_root(builder: &Builder, x: Value) -> Value {
    let ty = x.ty();
    let is_positive = builder.fcmp(FloatPredicate::OGT, x, ty.zero());
    let is_ordinary = builder.and(is_positive, builder.fcmp(FloatPredicate::OLT, x, ty.const_float(f64::INFINITY)));
    // Zeros, infinity and NaN are their own roots. The sum flushes a subnormal that the comparison took for zero.
    let is_negative = builder.fcmp(FloatPredicate::OLT, x, ty.zero());
    let special = builder.select(is_negative, ty.const_float(f64::NAN), builder.fadd(x, x));
    builder.select(is_ordinary, call(builder, "sqrt", &[x]), special)
}
