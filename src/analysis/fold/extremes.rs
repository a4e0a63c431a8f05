//! Writes the minima and maxima that InstCombine made of fields as comparisons and selects again, as their payloads are.

use std::collections::HashSet;

use super::dataflow::Dataflow;
use crate::llvm::{Builder, Facts, FloatPredicate, Inst, IntPredicate, Value, signed};

/// Each intrinsic, and the comparison under which it gives its first operand.
const OF_INTEGERS: [(&str, IntPredicate); 4] = [
    ("llvm.smin", IntPredicate::SLT),
    ("llvm.smax", IntPredicate::SGT),
    ("llvm.umin", IntPredicate::ULT),
    ("llvm.umax", IntPredicate::UGT),
];

/// These are such a select only if there are no NaNs, as under fast math.
const OF_FLOATS: [(&str, FloatPredicate); 2] =
    [("llvm.minnum", FloatPredicate::OLT), ("llvm.maxnum", FloatPredicate::OGT)];

pub fn spell_out(dataflow: &Dataflow) {
    let dependent: Vec<_> = dataflow.step.instructions().filter(|inst| dataflow.depends(inst.value())).collect();
    let were_signed = were_signed(dataflow, &dependent);
    for inst in dependent {
        // A call's last operand is its callee.
        let [left, right, ..] = inst.operands().collect::<Vec<_>>()[..] else { continue };
        let builder = Builder::before(inst);
        if let Some(predicate) = predicate_of(inst) {
            let predicate = if were_signed.contains(&inst.value()) { signed(predicate) } else { predicate };
            let comparison = builder.icmp(predicate, left, right);
            let is_call = inst.as_call().is_some();
            inst.replace_with(if is_call { builder.select(comparison, left, right) } else { comparison });
        } else if let Some(predicate) = look_up(&OF_FLOATS, inst).filter(|_| inst.ignores_nans()) {
            let comparison = builder.fcmp(predicate, left, right);
            comparison.as_inst().expect("an operand is no constant").add_fast_math_of(inst);
            inst.replace_with(builder.select(comparison, left, right));
        }
    }
}

fn look_up<T: Copy>(table: &[(&str, T)], inst: Inst) -> Option<T> {
    let call = inst.as_call()?;
    table.iter().find(|(name, _)| call.is_intrinsic(name)).map(|&(_, predicate)| predicate)
}

fn predicate_of(inst: Inst) -> Option<IntPredicate> {
    inst.int_predicate().or_else(|| look_up(&OF_INTEGERS, inst))
}

/// After `most = max(most, red)`, InstCombine knows that `most` is not negative, and compares it with `green` as
/// unsigned. This finds such comparisons, which are right in either order, so that a field keeps one order throughout.
fn were_signed(dataflow: &Dataflow, dependent: &[Inst]) -> HashSet<Value> {
    let (facts, mut found) = (Facts::of(dataflow.step), HashSet::new());
    for &inst in dependent {
        let Some(predicate) = predicate_of(inst) else { continue };
        let operands = inst.operands().take(2).collect::<Vec<_>>();
        let is_not_negative = |&operand: &Value| {
            operand.ty().int_bits().is_some_and(|bits| bits <= 64) && *facts.rough_range(operand, inst).start() >= 0
        };
        let follows_signed = operands.iter().any(|operand| found.contains(operand));
        if signed(predicate) == predicate || (follows_signed && operands.iter().all(is_not_negative)) {
            found.insert(inst.value());
        }
    }
    found
}
