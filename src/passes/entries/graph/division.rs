//! Divides floats by an odd whole number, as a mean over a window does, in four instructions and with the same bits.
//! A GPU's own division takes a dozen, and a branch.
//!
//! ```text
//! q = x * r                   r is 1 / d, rounded, so q is within two ulps
//! e = min(fma(d, q, -x), MAX) exact: a few multiples of q's ulp. It is a NaN for an infinite x, which `min` drops
//! fma(e, -r, q)
//! ```
//!
//! Before its rounding, the last step is within 2^-22 ulps of x / d. That quotient is at least 1 / 2d ulps from any midpoint
//! between two floats, because d is odd. So both round alike. The signs are chosen so that -0 stays -0.

use crate::llvm::{Attr, Attributed, Builder, Function, Inst, Opcode};

const MAX_DIVISOR: f32 = 65535.0;

fn odd_divisor(inst: Inst) -> Option<f32> {
    if inst.op() != Opcode::FDiv || inst.ty() != inst.ty().context().f32() {
        return None;
    }
    Some(inst.operand(1).as_f64()? as f32).filter(|&divisor| divisor % 2.0 == 1.0 && divisor <= MAX_DIVISOR)
}

pub fn shorten(function: Function) {
    if function.has(Attr::DenormalFpMath) || function.has(Attr::DenormalFpMathF32) {
        return;
    }
    let divisions: Vec<_> = function.instructions().filter_map(|inst| Some((inst, odd_divisor(inst)?))).collect();
    for (division, divisor) in divisions {
        let (builder, ty, x) = (Builder::before(division), division.ty(), division.operand(0));
        let constant = |value: f32| ty.const_float(value.into());
        let quotient = builder.binary(Opcode::FMul, x, constant(divisor.recip()));
        let excess = builder.intrinsic("llvm.fma", &[ty], &[constant(divisor), quotient, builder.fneg(x)]);
        let excess = builder.intrinsic("llvm.minnum", &[ty], &[excess, constant(f32::MAX)]);
        division.replace_with(builder.intrinsic("llvm.fma", &[ty], &[excess, constant(-divisor.recip()), quotient]));
    }
}

/// Whether the machine code will have a branch.
pub fn has_branch(function: Function) -> bool {
    let is_slow =
        |inst: Inst| inst.op() == Opcode::FDiv || inst.as_call().is_some_and(|call| call.is_intrinsic("llvm.sqrt"));
    function.blocks().count() > 1 || function.instructions().any(is_slow)
}
