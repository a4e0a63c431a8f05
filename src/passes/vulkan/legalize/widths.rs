//! Leaves integer arithmetic at 32 and 64 bits only.
//!
//! The optimiser makes other widths out of bit-fields, masks and closed forms of loops. SPIR-V lacks most of them.
//! It does have 8 and 16 bits, but they need device features, and NVIDIA's driver miscompiles
//! a byte swap in 16.
//!
//! An integer of such an *illegal* width becomes *limbs*: one `i32`, or as many `i64` as it takes, with the unused bits
//! zero. So an `i24` is one `i32`, and an `i96` is two `i64`, the low one first.

use std::collections::HashMap;

use crate::llvm::graph::post_order;
use crate::llvm::{self, Block, Builder, Cmp, Function, Inst, IntPredicate, Opcode, Phi, Result, Type, Value};
use crate::passes::vulkan::bits::{Bits, low_bits, width};
use crate::passes::vulkan::step::refuse;

type Limbs = Vec<Value>;

fn is_illegal(ty: Type) -> bool {
    ty.int_bits().is_some_and(|bits| !matches!(bits, 1 | 32 | 64))
}

fn limb_type(ty: Type) -> Type {
    if is_illegal(ty) { ty.context().int(if width(ty) < 32 { 32 } else { 64 }) } else { ty }
}

/// The bit at which each limb starts, and how many it holds.
fn spans(ty: Type) -> impl Iterator<Item = (u64, u64)> {
    (0..width(ty)).step_by(64).map(move |start| (start, (width(ty) - start).min(64)))
}

pub fn has_illegal_type(inst: Inst) -> bool {
    is_illegal(inst.ty()) || inst.operands().any(|operand| is_illegal(operand.ty()))
}

/// Returns whether it changed anything.
pub fn widen(function: Function) -> Result<bool> {
    let in_order = post_order(function.entry(), Block::successors).into_iter().rev().flat_map(Block::instructions);
    let illegal: Vec<_> = in_order.filter(|&inst| has_illegal_type(inst)).collect();
    let mut widener = Widener::default();
    for &inst in &illegal {
        let Some(limbs) = widener.lower(&Builder::before(inst), inst) else {
            let ty = inst.operands().map(Value::ty).find(|&ty| is_illegal(ty)).unwrap_or(inst.ty());
            let (op, bits) = (inst.op(), width(ty));
            return refuse(inst.value(), format!("{op:?} on an integer of {bits} bits is not supported"));
        };
        widener.limbs.insert(inst.value(), limbs);
    }
    for phi in illegal.iter().filter_map(|inst| inst.as_phi()) {
        widener.complete(phi);
    }
    // Backwards, since the result of one may be another.
    for inst in illegal.iter().rev().filter(|inst| inst.is_used()) {
        let result = if is_illegal(inst.ty()) { inst.ty().poison() } else { widener.limbs[&inst.value()][0] };
        inst.replace_uses_with(result);
    }
    for inst in &illegal {
        inst.erase();
    }
    Ok(!illegal.is_empty())
}

#[derive(Default)]
struct Widener {
    limbs: HashMap<Value, Limbs>,
}

impl Widener {
    /// A value of any other type is its own limb.
    fn of(&self, value: Value) -> Limbs {
        let ty = value.ty();
        let constant_limb = |(start, _)| limb_type(ty).const_int(value.constant_bits(start as u32 / 64).unwrap_or(0));
        match self.limbs.get(&value) {
            Some(limbs) => limbs.clone(),
            None if is_illegal(ty) => spans(ty).map(constant_limb).collect(),
            None => vec![value],
        }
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
        let wrap = |limbs: Limbs| {
            limbs.into_iter().zip(spans(ty)).map(|(limb, (_, bits))| low_bits(builder, limb, bits)).collect()
        };
        Some(match (op, &Vec::from_iter(inst.operands())[..]) {
            _ if inst.operands().any(|x| is_illegal(x.ty()) && x.as_param().is_some()) => return None,
            (Call | BitCast, _) => vec![self.keep_narrow(builder, inst)?],
            (Phi, _) => spans(ty).map(|_| builder.phi(limb_type(ty)).value()).collect(),
            (Freeze, &[x]) => wrap(self.of(x).into_iter().map(|limb| builder.freeze(limb)).collect()),
            (Select, &[test, x, y]) => zip_with(self.of(x), self.of(y), |x, y| builder.select(self.of(test)[0], x, y)),
            (And | Or | Xor, &[x, y]) => zip_with(self.of(x), self.of(y), |x, y| builder.binary(op, x, y)),
            (Add | Sub, &[x, y]) => wrap(add_or_subtract(builder, op, &self.of(x), &self.of(y))),
            (Mul, &[x, y]) => wrap(multiply(builder, &self.of(x), &self.of(y))?),
            (ICmp, _) => vec![self.compare(builder, inst.as_cmp()?)?],
            (Trunc | ZExt | SExt, &[x]) => self.window(builder, x, op == SExt, 0, ty),
            (Shl | LShr | AShr, &[x, amount]) if amount.is_constant() => {
                let amount = amount.constant_bits(0).unwrap_or(0).min(width(ty)) as i64;
                self.window(builder, x, op == AShr, if op == Shl { -amount } else { amount }, ty)
            }
            (_, operands) => wrap(vec![self.lower_single(builder, inst, operands)?]),
        })
    }

    /// Elements of memory, and the bits of a `half`, must have their own width on the way in and out.
    fn keep_narrow(&self, builder: &Builder, inst: Inst) -> Option<Value> {
        let mut types = inst.operands().map(Value::ty).chain([inst.ty()]);
        if types.any(|ty| is_illegal(ty) && !matches!(width(ty), 8 | 16)) {
            return None;
        }
        let narrowed = |x: Value| if is_illegal(x.ty()) { builder.zext_or_trunc(self.of(x)[0], x.ty()) } else { x };
        let operands: Vec<_> = inst.operands().map(narrowed).collect();
        let copy = builder.copy_of(inst);
        for (index, operand) in operands.into_iter().enumerate() {
            copy.set_operand(index, operand);
        }
        let ty = inst.ty();
        Some(if is_illegal(ty) { builder.zext_or_trunc(copy.value(), limb_type(ty)) } else { copy.value() })
    }

    /// The operations that are only done on one limb.
    fn lower_single(&self, builder: &Builder, inst: Inst, operands: &[Value]) -> Option<Value> {
        use Opcode::*;
        let (op, ty) = (inst.op(), limb_type(inst.ty()));
        let limb = |operand, is_signed| match self.extended(builder, operand, is_signed)[..] {
            [only] => Some(only),
            _ => None,
        };
        Some(match (op, operands) {
            (Shl | LShr | UDiv | URem, &[x, y]) => builder.binary(op, limb(x, false)?, limb(y, false)?),
            (AShr | SDiv | SRem, &[x, y]) => builder.binary(op, limb(x, true)?, limb(y, op != AShr)?),
            (UIToFP | SIToFP, &[x]) => builder.cast(op, limb(x, op == SIToFP)?, ty),
            (FPToUI | FPToSI, &[x]) if width(inst.ty()) < 64 => builder.cast(op, limb(x, false)?, ty),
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
    fn compare(&self, builder: &Builder, inst: Cmp) -> Option<Value> {
        let predicate = inst.int_predicate()?;
        let unsigned = llvm::unsigned(predicate);
        let [left, right] = [inst.left(), inst.right()].map(|it| self.extended(builder, it, unsigned != predicate));
        let top = left.len() - 1;
        left.into_iter().zip(right).enumerate().fold(None, |lower, (index, (x, y))| {
            let here = builder.icmp(if index == top { predicate } else { unsigned }, x, y);
            Some(lower.map_or(here, |lower| builder.select(builder.icmp(IntPredicate::EQ, x, y), lower, here)))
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
