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
        if self.prover.holds(condition) { Some(true) } else { self.prover.refutes(condition).then_some(false) }
    }

    pub(super) fn test(&self, inst: Inst) -> Option<Condition> {
        let part = |operand| self.condition(inst.operand(operand));
        let truth = |operand| inst.operand(operand).as_u64();
        let condition = match inst.op() {
            _ if inst.ty().int_bits() != Some(1) => return None,
            Opcode::ICmp => self.comparison(inst)?,
            Opcode::And => Condition::All(vec![part(0), part(1)]),
            Opcode::Or => Condition::Any(vec![part(0), part(1)]),
            Opcode::Xor if truth(1) == Some(1) => return self.conditions.get(&inst.operand(0)).map(Condition::negated),
            Opcode::Select => match (truth(1), truth(2)) {
                (_, Some(0)) => Condition::All(vec![part(0), part(1)]),
                (Some(1), _) => Condition::Any(vec![part(0), part(2)]),
                (Some(0), _) => Condition::All(vec![part(0).negated(), part(2)]),
                (_, Some(1)) => Condition::Any(vec![part(0).negated(), part(1)]),
                _ => return None,
            },
            _ => return None,
        };
        let polys = condition.polys();
        (polys.len() <= MAX_COMPARISONS && !polys.iter().any(|poly| poly.is_lost())).then_some(condition)
    }

    fn comparison(&self, inst: Inst) -> Option<Condition> {
        use IntPredicate::*;
        let (predicate, ty) = (inst.int_predicate()?, inst.operand(0).ty());
        self.bits(ty).filter(|_| ty.is_int())?;
        let view = if matches!(predicate, ULT | ULE | UGT | UGE) { View::Unsigned } else { View::Signed };
        let [left, right] = [0, 1].map(|operand| self.view(inst.operand(operand), view));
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
        match inst.op() {
            Opcode::Select => match self.decided(inst.operand(0)) {
                Some(truth) => Some(self.number(inst.operand(if truth { 1 } else { 2 }))),
                None => self.one_of(inst, &[inst.operand(1), inst.operand(2)]),
            },
            // A value that comes along a back edge is not known yet.
            Opcode::Phi if inst.operands().all(|each| each.as_inst().is_none() || self.is_known(each)) => {
                self.one_of(inst, &inst.operands().collect::<Vec<_>>())
            }
            _ => None,
        }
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
        let distance = match inst.op() {
            Opcode::Select => (-&self.view(inst.operand(0), View::Unsigned) + 1) * distances[1],
            _ => self.atoms.unknown(spread),
        };
        Some(self.exact(inst.ty(), View::Signed, first + distance))
    }
}
