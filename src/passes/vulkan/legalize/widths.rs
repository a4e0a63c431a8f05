//! Leaves integer arithmetic at 32 and 64 bits only.
//!
//! The optimiser makes other widths out of bit-fields, masks and closed forms of loops; the back end would widen them
//! and forget to wrap. SPIR-V does have 8 and 16 bits, but they need device features, and NVIDIA's driver miscompiles
//! a byte swap in 16.
//!
//! Such an integer becomes *limbs*: one `i32`, or as many `i64` as it takes, with the unused bits zero.

use std::collections::HashMap;

use crate::llvm::graph::post_order;
use crate::llvm::{Block, Builder, Function, Inst, IntPredicate, Opcode, Phi, Result, Type, Value};
use crate::passes::vulkan::bits::{Bits, low_bits, width};
use crate::passes::vulkan::refuse;

type Limbs = Vec<Value>;

fn is_odd(ty: Type) -> bool {
    ty.int_bits().is_some_and(|bits| !matches!(bits, 1 | 32 | 64))
}

fn limb_type(ty: Type) -> Type {
    if is_odd(ty) { ty.context().int(if width(ty) < 32 { 32 } else { 64 }) } else { ty }
}

/// The bit at which each limb starts, and how many it holds.
fn spans(ty: Type) -> impl Iterator<Item = (u64, u64)> {
    (0..width(ty)).step_by(64).map(move |start| (start, (width(ty) - start).min(64)))
}

fn has_odd_type(inst: &Inst) -> bool {
    is_odd(inst.ty()) || inst.operands().any(|operand| is_odd(operand.ty()))
}

pub fn has_odd(function: Function) -> bool {
    function.instructions().any(|inst| has_odd_type(&inst))
}

/// Returns whether it changed anything.
pub fn widen(function: Function) -> Result<bool> {
    let in_order = post_order(function.entry(), Block::successors).into_iter().rev().flat_map(Block::instructions);
    let odd: Vec<_> = in_order.filter(has_odd_type).collect();
    let mut widener = Widener::default();
    for &inst in &odd {
        let Some(limbs) = widener.lower(&Builder::before(inst), inst) else {
            let ty = inst.operands().map(Value::ty).find(|&ty| is_odd(ty)).unwrap_or(inst.ty());
            return refuse(
                inst.value(),
                format!("{:?} on an integer of {} bits is not supported", inst.op(), width(ty)),
            );
        };
        widener.limbs.insert(inst.value(), limbs);
    }
    for phi in odd.iter().filter_map(|inst| inst.as_phi()) {
        widener.complete(phi);
    }
    // Backwards, since the result of one may be another.
    for inst in odd.iter().rev().filter(|inst| inst.is_used()) {
        inst.replace_uses_with(if is_odd(inst.ty()) { inst.ty().poison() } else { widener.limbs[&inst.value()][0] });
    }
    odd.iter().for_each(|inst| inst.erase());
    Ok(!odd.is_empty())
}

#[derive(Default)]
struct Widener {
    limbs: HashMap<Value, Limbs>,
}

impl Widener {
    /// A value of any other type is its own limb.
    fn of(&self, value: Value) -> Limbs {
        let ty = value.ty();
        let constant =
            || spans(ty).map(|(start, _)| limb_type(ty).const_int(value.constant_bits(start as u32 / 64).unwrap_or(0)));
        self.limbs.get(&value).cloned().unwrap_or_else(|| if is_odd(ty) { constant().collect() } else { vec![value] })
    }

    fn complete(&self, phi: Phi) {
        for (value, from) in phi.incoming() {
            for (limb, incoming) in self.of(phi.value()).into_iter().zip(self.of(value)) {
                limb.as_phi().expect("a phi for each limb").add_incoming(incoming, from);
            }
        }
    }

    fn lower(&self, builder: &Builder, inst: Inst) -> Option<Limbs> {
        use Opcode::*;
        let (op, ty) = (inst.op(), inst.ty());
        let limbs = |index| self.of(inst.operand(index));
        let wrap = |limbs: Limbs| {
            limbs.into_iter().zip(spans(ty)).map(|(limb, (_, bits))| low_bits(builder, limb, bits)).collect()
        };
        Some(match op {
            _ if inst.operands().any(|x| is_odd(x.ty()) && x.as_param().is_some()) => return None,
            Call | BitCast => vec![self.keep_narrow(builder, inst)?],
            Phi => spans(ty).map(|_| builder.phi(limb_type(ty)).value()).collect(),
            Freeze => wrap(limbs(0).into_iter().map(|limb| builder.freeze(limb)).collect()),
            Select => zip_with(limbs(1), limbs(2), |x, y| builder.select(limbs(0)[0], x, y)),
            And | Or | Xor => zip_with(limbs(0), limbs(1), |x, y| builder.binary(op, x, y)),
            Add | Sub => wrap(add_or_subtract(builder, op, &limbs(0), &limbs(1))),
            Mul => wrap(multiply(builder, &limbs(0), &limbs(1))?),
            ICmp => vec![self.compare(builder, inst)?],
            Trunc | ZExt | SExt => self.window(builder, inst.operand(0), op == SExt, 0, ty),
            Shl | LShr | AShr if inst.operand(1).is_constant() => {
                let amount = inst.operand(1).constant_bits(0).unwrap_or(0).min(width(ty)) as i64;
                self.window(builder, inst.operand(0), op == AShr, if op == Shl { -amount } else { amount }, ty)
            }
            _ => wrap(vec![self.lower_single(builder, inst)?]),
        })
    }

    /// Elements of memory, and the bits of a `half`, must have their own width on the way in and out.
    fn keep_narrow(&self, builder: &Builder, inst: Inst) -> Option<Value> {
        let mut types = inst.operands().map(Value::ty).chain([inst.ty()]);
        if types.any(|ty| is_odd(ty) && !matches!(width(ty), 8 | 16)) {
            return None;
        }
        let narrowed = |x: Value| if is_odd(x.ty()) { builder.zext_or_trunc(self.of(x)[0], x.ty()) } else { x };
        let operands: Vec<_> = inst.operands().map(narrowed).collect();
        let copy = builder.copy_of(inst);
        operands.into_iter().enumerate().for_each(|(index, operand)| copy.set_operand(index, operand));
        Some(if is_odd(inst.ty()) { builder.zext_or_trunc(copy.value(), limb_type(inst.ty())) } else { copy.value() })
    }

    /// The operations that are only done on one limb.
    fn lower_single(&self, builder: &Builder, inst: Inst) -> Option<Value> {
        use Opcode::*;
        let (op, ty) = (inst.op(), limb_type(inst.ty()));
        let operand = |index, is_signed| match self.extended(builder, inst.operand(index), is_signed)[..] {
            [only] => Some(only),
            _ => None,
        };
        Some(match op {
            Shl | LShr | UDiv | URem => builder.binary(op, operand(0, false)?, operand(1, false)?),
            AShr | SDiv | SRem => builder.binary(op, operand(0, true)?, operand(1, op != AShr)?),
            UIToFP | SIToFP => builder.cast(op, operand(0, op == SIToFP)?, ty),
            FPToUI | FPToSI if width(inst.ty()) < 64 => builder.cast(op, operand(0, false)?, ty),
            _ => return None,
        })
    }

    /// The limbs, with the sign copied into the unused bits if `is_signed`.
    fn extended(&self, builder: &Builder, value: Value, is_signed: bool) -> Limbs {
        let mut limbs = self.of(value);
        if is_signed && let (Some(top), Some((_, bits))) = (limbs.last_mut(), spans(value.ty()).last()) {
            let unused = top.ty().const_int(width(top.ty()) - bits);
            *top = if unused.is_zero() { *top } else { builder.ashr(builder.shl(*top, unused), unused) };
        }
        limbs
    }

    /// The integer `ty` that starts `skip` bits into `value`, which is extended without end. Every cast and constant
    /// shift is one of these.
    fn window(&self, builder: &Builder, value: Value, is_signed: bool, skip: i64, ty: Type) -> Limbs {
        let (mut bits, mut end) = (Bits::default(), (-skip).max(0) as u64);
        let limbs = self.extended(builder, value, is_signed);
        for &limb in &limbs {
            bits.push(builder, end, limb);
            end += width(limb.ty());
        }
        let (skip, top) = (skip.max(0) as u64, limbs[limbs.len() - 1]);
        while is_signed && end < skip + width(ty) {
            let is_negative = builder.icmp(IntPredicate::SLT, top, top.ty().zero());
            let filler = builder.sext_or_trunc(is_negative, builder.context().i32());
            bits.push(builder, end, filler);
            end += 32;
        }
        spans(ty).map(|(start, length)| bits.cut(builder, skip + start, length, limb_type(ty))).collect()
    }

    /// The highest limbs that differ decide, and only the top one has a sign.
    fn compare(&self, builder: &Builder, inst: Inst) -> Option<Value> {
        use IntPredicate::*;
        let predicate = inst.int_predicate()?;
        let unsigned = match predicate {
            SLT => ULT,
            SLE => ULE,
            SGT => UGT,
            SGE => UGE,
            other => other,
        };
        let [left, right] = [0, 1].map(|index| self.extended(builder, inst.operand(index), unsigned != predicate));
        let top = left.len() - 1;
        left.into_iter().zip(right).enumerate().fold(None, |lower, (index, (x, y))| {
            let here = builder.icmp(if index == top { predicate } else { unsigned }, x, y);
            Some(lower.map_or(here, |lower| builder.select(builder.icmp(EQ, x, y), lower, here)))
        })
    }
}

fn zip_with(left: Limbs, right: Limbs, combine: impl Fn(Value, Value) -> Value) -> Limbs {
    left.into_iter().zip(right).map(|(x, y)| combine(x, y)).collect()
}

fn add_or_subtract(builder: &Builder, op: Opcode, left: &[Value], right: &[Value]) -> Limbs {
    let wrapped = if op == Opcode::Add { IntPredicate::ULT } else { IntPredicate::UGT };
    let mut carry = left[0].ty().zero();
    let limb = |(&x, &y)| {
        let partial = builder.binary(op, x, y);
        let total = builder.binary(op, partial, carry);
        let carried = builder.or(builder.icmp(wrapped, partial, x), builder.icmp(wrapped, total, partial));
        carry = builder.zext_or_trunc(carried, total.ty());
        total
    };
    left.iter().zip(right).map(limb).collect()
}

fn multiply(builder: &Builder, left: &[Value], right: &[Value]) -> Option<Limbs> {
    match (left, right) {
        (&[x], &[y]) => Some(vec![builder.mul(x, y)]),
        (&[x, x_high], &[y, y_high]) => {
            let crossed = builder.add(builder.mul(x, y_high), builder.mul(x_high, y));
            Some(vec![builder.mul(x, y), builder.add(high_product(builder, x, y), crossed)])
        }
        _ => None,
    }
}

/// The upper half of the 128-bit product, by long multiplication in 32-bit digits.
fn high_product(builder: &Builder, x: Value, y: Value) -> Value {
    let (low, high) = (|value| low_bits(builder, value, 32), |value| builder.lshr(value, builder.i64(32)));
    let first = builder.add(builder.mul(high(x), low(y)), high(builder.mul(low(x), low(y))));
    let second = builder.add(builder.mul(low(x), high(y)), low(first));
    builder.add(builder.mul(high(x), high(y)), builder.add(high(first), high(second)))
}
