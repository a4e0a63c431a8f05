//! Keeps NaNs, infinities and the sign of zero away from the instructions that may ignore them.
//!
//! Vulkan's `SignedZeroInfNanPreserve` binds only the operators, comparisons, `OpIsNan` and selection. It does not bind
//! any instruction of `GLSL.std.450`, so a driver may take `FAbs(x) == INFINITY` to be false. (The Vulkan specification,
//! "Precision and Operation of SPIR-V Instructions".)

use super::floats::{copy_sign, pattern};
use super::intrinsic::{Intrinsic, call};
use crate::llvm::{Builder, FloatPredicate, IntPredicate, Value};
use crate::passes::vulkan::bits::width;

pub fn guard(builder: &Builder, intrinsic: &Intrinsic) -> Option<Value> {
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
