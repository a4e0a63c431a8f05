//! Undoes C's integer promotions, where a narrow field is compared and selected as an `int`.
//!
//! ```text
//! before:  *least = (uint8_t)((int)*least < (pixel & 255) ? (int)*least : (pixel & 255));
//! after:   *least = *least < (uint8_t)pixel ? *least : (uint8_t)pixel;
//! ```
//!
//! InstCombine does this only when both operands are still extensions of one type.

use std::collections::HashMap;

use super::dataflow::Dataflow;
use crate::llvm::{Builder, Cmp, Facts, Inst, Opcode, Type, Value, unsigned};

/// Of nested selects.
const MAX_DEPTH: u32 = 16;

/// How a field was widened.
#[derive(Clone, Copy, PartialEq)]
struct Widening {
    from: Type,
    is_signed: bool,
}

pub fn undo(dataflow: &Dataflow) {
    let dependent = dataflow.step.instructions().filter(|inst| dataflow.depends(inst.value()));
    let truncations: Vec<_> =
        dependent.filter_map(|inst| Some((inst, inst.source_of(Opcode::Trunc)?.as_select()?))).collect();
    let mut narrowed = HashMap::new();
    for (comparison, Widening { from, is_signed }) in promoted_comparisons(dataflow) {
        let narrow = |operand| BitRange { shift: 0, ty: from }.of(operand, *comparison, &mut narrowed);
        let [left, right] = [comparison.left(), comparison.right()].map(narrow);
        let predicate = comparison.int_predicate().expect("a comparison of integers");
        let predicate = if is_signed { predicate } else { unsigned(predicate) };
        comparison.replace_uses_with(Builder::before(*comparison).icmp(predicate, left, right));
    }
    for (inst, select) in truncations {
        inst.replace_uses_with(BitRange { shift: 0, ty: inst.ty() }.of(select.value(), inst, &mut narrowed));
    }
}

/// The comparisons of a promoted field with something that fits the field's own type.
fn promoted_comparisons(dataflow: &Dataflow) -> Vec<(Cmp, Widening)> {
    let (facts, mut found) = (Facts::of(dataflow.step), Vec::new());
    for comparison in dataflow.step.instructions().filter_map(|inst| inst.as_cmp()) {
        if let Some(promotion) = comparison.operands().find_map(|operand| promotion_in(dataflow, operand, MAX_DEPTH))
            && comparison.operands().all(|operand| fits(dataflow, &facts, *comparison, operand, promotion, MAX_DEPTH))
        {
            found.push((comparison, promotion));
        }
    }
    found
}

fn promotion_in(dataflow: &Dataflow, value: Value, depth: u32) -> Option<Widening> {
    match value.opcode().filter(|_| dataflow.depends(value) && value.ty().is_int())? {
        Opcode::ZExt | Opcode::SExt => {
            Some(Widening { from: value.as_cast()?.source().ty(), is_signed: value.is(Opcode::SExt) })
        }
        Opcode::Select => {
            let arm = value.operands().skip(1).find(|&arm| dataflow.depends(arm))?;
            promotion_in(dataflow, arm, depth.checked_sub(1)?)
        }
        _ => None,
    }
}

/// Whether truncating `value` and promoting it again gives it back.
fn fits(dataflow: &Dataflow, facts: &Facts, at: Inst, value: Value, promotion: Widening, depth: u32) -> bool {
    if !dataflow.depends(value) {
        let Some((bits, 0..=64)) = promotion.from.int_bits().zip(value.ty().int_bits()) else { return false };
        let (range, size) = (facts.range(value, at), 1_i128 << bits);
        let least = if promotion.is_signed { -size / 2 } else { 0 };
        return i128::from(*range.start()) >= least && i128::from(*range.end()) < least + size;
    }
    if value.is(Opcode::Select) {
        return depth > 0 && value.operands().skip(1).all(|arm| fits(dataflow, facts, at, arm, promotion, depth - 1));
    }
    promotion_in(dataflow, value, 0) == Some(promotion)
}

/// The bits of an integer from bit `shift` up, as a narrower integer or as a float.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BitRange {
    pub shift: u64,
    pub ty: Type,
}

impl BitRange {
    /// Builds those of `value` for `user`. They are taken from the arms of a select, which so becomes a narrow one.
    pub fn of(self, value: Value, user: Inst, done: &mut HashMap<(Value, BitRange), Value>) -> Value {
        self.within(value, user, done, MAX_DEPTH)
    }

    fn within(self, value: Value, user: Inst, done: &mut HashMap<(Value, BitRange), Value>, depth: u32) -> Value {
        if let Some(source) = value.source_of(Opcode::ZExt).or(value.source_of(Opcode::SExt))
            && self.shift == 0
            && source.ty() == self.ty
        {
            return source;
        }
        let Some(select) = value.as_select().filter(|_| depth > 0) else {
            let builder = Builder::before(user);
            let shifted = builder.lshr(value, value.ty().const_int(self.shift));
            let bits = self.ty.int_bits().unwrap_or(8 * builder.module().data_layout().store_size(self.ty) as u32);
            return builder.bitcast(builder.zext_or_trunc(shifted, builder.context().int(bits)), self.ty);
        };
        if let Some(&narrow) = done.get(&(value, self)) {
            return narrow;
        }
        let [if_true, if_false] =
            [select.if_true(), select.if_false()].map(|arm| self.within(arm, *select, done, depth - 1));
        let narrow = Builder::before(*select).select(select.condition(), if_true, if_false);
        done.insert((value, self), narrow);
        narrow
    }
}
