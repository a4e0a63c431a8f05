//! Truth values as conditions, and the selects and phis that they steer.

use super::{Number, Values};
use crate::analysis::footprint::algebra::{Condition, Interval, Poly, View};
use crate::llvm::{Inst, IntPredicate, Opcode, Value};

/// A larger condition becomes one opaque truth value.
const MAX_COMPARISONS: usize = 16;

impl Values<'_> {
    /// When an `i1` is true.
    pub fn condition(&self, value: Value) -> Condition {
        match self.conditions.get(&value) {
            Some(condition) => condition.clone(),
            None => Condition::NonNegative(self.view(value, View::Unsigned) - 1),
        }
    }

    /// The value of a test that the launch contract settles.
    pub(super) fn decided(&self, value: Value) -> Option<bool> {
        let condition = self.conditions.get(&value)?;
        let holds = self.prover.holds(condition);
        if holds || self.prover.refutes(condition) { Some(holds) } else { None }
    }

    pub(super) fn test(&self, inst: Inst) -> Option<Condition> {
        if inst.ty().int_bits() != Some(1) {
            return None;
        }
        let when = |value| self.condition(value);
        let condition = match (inst.op(), &inst.operands().collect::<Vec<_>>()[..]) {
            (Opcode::ICmp, &[left, right]) => self.comparison(inst.int_predicate()?, left, right)?,
            (Opcode::And, &[left, right]) => Condition::All(vec![when(left), when(right)]),
            (Opcode::Or, &[left, right]) => Condition::Any(vec![when(left), when(right)]),
            (Opcode::Xor, &[left, right]) if right.as_u64() == Some(1) => self.conditions.get(&left)?.negated(),
            // This is how LLVM spells `&&` and `||`.
            (Opcode::Select, &[test, if_true, if_false]) => match (if_true.as_u64(), if_false.as_u64()) {
                (_, Some(0)) => Condition::All(vec![when(test), when(if_true)]),
                (Some(1), _) => Condition::Any(vec![when(test), when(if_false)]),
                (Some(0), _) => Condition::All(vec![when(test).negated(), when(if_false)]),
                (_, Some(1)) => Condition::Any(vec![when(test).negated(), when(if_true)]),
                _ => return None,
            },
            _ => return None,
        };
        let polys = condition.polys();
        if polys.len() > MAX_COMPARISONS || polys.iter().any(|poly| poly.is_lost()) { None } else { Some(condition) }
    }

    fn comparison(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<Condition> {
        use IntPredicate::*;
        if left.ty().int_bits()? > 64 {
            return None;
        }
        let view = if matches!(predicate, ULT | ULE | UGT | UGE) { View::Unsigned } else { View::Signed };
        let [left, right] = [left, right].map(|operand| self.view(operand, view));
        Some(match predicate {
            EQ => Condition::equal(&left, &right),
            NE => Condition::equal(&left, &right).negated(),
            SLT | ULT => Condition::less(&left, &right),
            SLE | ULE => Condition::at_most(&left, &right),
            SGT | UGT => Condition::less(&right, &left),
            SGE | UGE => Condition::at_most(&right, &left),
        })
    }

    pub(super) fn choice(&self, inst: Inst) -> Option<Number> {
        self.bits(inst.ty())?;
        if let Some(select) = inst.as_select() {
            return match self.decided(select.condition()) {
                Some(truth) => Some(self.number(if truth { select.if_true() } else { select.if_false() })),
                None => self.one_of(inst, &[select.if_true(), select.if_false()]),
            };
        }
        // A value that comes along a back edge is not known yet.
        let is_known = |value: Value| value.as_inst().is_none() || self.is_known(value);
        let phi = inst.as_phi().filter(|phi| phi.operands().all(is_known))?;
        self.one_of(inst, &phi.operands().collect::<Vec<_>>())
    }

    /// Candidates that differ only by constants, such as `t[2 * i]` and `t[2 * i + 1]`.
    fn one_of(&self, inst: Inst, candidates: &[Value]) -> Option<Number> {
        let polys: Vec<Poly> = candidates.iter().map(|&candidate| self.view(candidate, View::Signed)).collect();
        let first = polys.first()?;
        let distances = polys.iter().map(|poly| (poly - first).as_constant()).collect::<Option<Vec<_>>>()?;
        let spread = Interval::new(*distances.iter().min()?, *distances.iter().max()?);
        if spread.low == spread.high {
            return Some(self.exact(inst.ty(), View::Signed, first.clone()));
        }
        let distance = match inst.as_select() {
            Some(select) => (-&self.view(select.condition(), View::Unsigned) + 1) * distances[1],
            None => self.atoms.unknown(spread),
        };
        Some(self.exact(inst.ty(), View::Signed, first + distance))
    }
}
