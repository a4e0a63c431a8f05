//! Proof by cases: evaluates the step's conditions under every combination of the things that they look at.
//!
//! What the element alone decides is a *question*, whose answer is unknown but the same each time. Evaluation stops at
//! the first question that the case has no answer for, and starts again once for each possible answer.

use std::collections::HashMap;

use super::dataflow::Dataflow;
use super::model::Order;
use crate::llvm::{Block, Cmp, FloatPredicate, IntPredicate, Opcode, Store, Value};

/// For one store and its payloads.
const MAX_CASES: usize = 4096;

/// Of nested conditions.
const MAX_DEPTH: u32 = 200;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    Holds(Value, Test),
    /// Which predecessor led to this block?
    Edge(Block),
}

/// What makes an integer count as true. The two agree on a value that is 0 or 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Test {
    LowBit,
    NonZero,
}

/// Why an evaluation has no result.
pub enum Stuck {
    Ask(Question),
    /// The case does not say how this comparison with the data turns out.
    Compare(Comparison),
    Unknown,
}

/// How the candidate compares with the incumbent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Less,
    Equal,
    Greater,
    Unordered,
}

/// A comparison of a value that depends on the data, the incumbent, with one that does not, the candidate.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub inst: Cmp,
    pub incumbent: Value,
    pub candidate: Value,
}

impl Comparison {
    pub fn of(value: Value, depends: impl Fn(Value) -> bool) -> Option<Comparison> {
        let inst = value.as_cmp()?;
        match (depends(inst.left()), depends(inst.right())) {
            (true, false) => Some(Comparison { inst, incumbent: inst.left(), candidate: inst.right() }),
            (false, true) => Some(Comparison { inst, incumbent: inst.right(), candidate: inst.left() }),
            _ => None,
        }
    }

    /// `None` for a test of integers for equality, which fits either order.
    pub fn order(self) -> Option<Order> {
        use IntPredicate::*;
        match self.inst.int_predicate() {
            None => Some(Order::Float),
            Some(SLT | SLE | SGT | SGE) => Some(Order::Signed),
            Some(ULT | ULE | UGT | UGE) => Some(Order::Unsigned),
            Some(EQ | NE) => None,
        }
    }

    pub fn holds(self, relation: Relation) -> bool {
        let [less, equal, greater, unordered] = self.outcomes();
        let candidate_is_left = self.inst.left() == self.candidate;
        match (relation, candidate_is_left) {
            (Relation::Less, true) | (Relation::Greater, false) => less,
            (Relation::Greater, true) | (Relation::Less, false) => greater,
            (Relation::Equal, _) => equal,
            (Relation::Unordered, _) => unordered,
        }
    }

    /// The result if the left operand is less, equal, greater, or not comparable.
    fn outcomes(self) -> [bool; 4] {
        use {FloatPredicate as F, IntPredicate as I};
        let (int, float) = (self.inst.int_predicate(), self.inst.float_predicate());
        let is = |ints: &[I], floats: &[F]| {
            int.is_some_and(|it| ints.contains(&it)) || float.is_some_and(|it| floats.contains(&it))
        };
        let always = is(&[], &[F::PredicateTrue, F::ORD]);
        let differ = is(&[I::NE], &[F::ONE, F::UNE]);
        [
            always || differ || is(&[I::SLT, I::SLE, I::ULT, I::ULE], &[F::OLT, F::OLE, F::ULT, F::ULE]),
            always || is(&[I::EQ, I::SLE, I::SGE, I::ULE, I::UGE], &[F::OEQ, F::OLE, F::OGE, F::UEQ, F::ULE, F::UGE]),
            always || differ || is(&[I::SGT, I::SGE, I::UGT, I::UGE], &[F::OGT, F::OGE, F::UGT, F::UGE]),
            is(&[], &[F::PredicateTrue, F::UNO, F::UEQ, F::UNE, F::ULT, F::ULE, F::UGT, F::UGE]),
        ]
    }
}

/// What a case supposes of the data.
#[derive(Clone, Copy)]
pub enum Supposition {
    Nothing,
    /// The operands of this comparison are related so.
    Related(Comparison, Relation),
    /// The field that this store writes held 0 or 1.
    Flag(Store, bool),
}

#[derive(Clone, Copy)]
pub struct Case<'a> {
    dataflow: &'a Dataflow,
    answers: &'a HashMap<Question, Answer>,
    supposition: Supposition,
    depth: u32,
}

#[derive(Clone, Copy)]
enum Answer {
    Truth(bool),
    From(Block),
}

/// The results of `check` in cases that cover all elements, or `None` if it fails in any. `spent` counts the cases.
pub fn in_each<T>(dataflow: &Dataflow, spent: &mut usize, check: impl Fn(Case) -> Result<T, Stuck>) -> Option<Vec<T>> {
    let (mut pending, mut results) = (vec![HashMap::new()], Vec::new());
    while let Some(answers) = pending.pop() {
        *spent += 1;
        match check(Case { dataflow, answers: &answers, supposition: Supposition::Nothing, depth: 0 }) {
            _ if *spent > MAX_CASES => return None,
            Ok(result) => results.push(result),
            Err(Stuck::Ask(question)) => {
                let possible: Vec<_> = match question {
                    Question::Holds(..) => vec![Answer::Truth(false), Answer::Truth(true)],
                    Question::Edge(block) => block.predecessors().map(Answer::From).collect(),
                };
                let with = |answer| answers.clone().into_iter().chain([(question, answer)]).collect();
                pending.extend(possible.into_iter().map(with));
            }
            Err(Stuck::Compare(_) | Stuck::Unknown) => return None,
        }
    }
    Some(results)
}

impl<'a> Case<'a> {
    pub fn supposing(self, supposition: Supposition) -> Case<'a> {
        Case { supposition, ..self }
    }

    /// Follows selects and phis to the operand that they give in this case. It stops at a value that does not depend
    /// on the data, and at a select whose comparison is open, which it also returns.
    pub fn resolve(self, mut value: Value) -> Result<(Value, Option<Comparison>), Stuck> {
        while self.dataflow.depends(value) {
            match self.choose(value) {
                Ok(Some(chosen)) => value = chosen,
                Ok(None) => break,
                Err(Stuck::Compare(comparison)) => return Ok((value, Some(comparison))),
                Err(stuck) => return Err(stuck),
            }
        }
        Ok((value, None))
    }

    /// The operand that a select, a phi or a freeze gives. The answers are those of one pass through a loop, so they
    /// say nothing of the phis at its head.
    fn choose(self, value: Value) -> Result<Option<Value>, Stuck> {
        if let Some(select) = value.as_select() {
            let holds = self.holds(select.condition(), Test::LowBit)?;
            return Ok(Some(if holds { select.if_true() } else { select.if_false() }));
        }
        if let Some(freeze) = value.as_freeze() {
            return Ok(Some(freeze.source()));
        }
        let Some(phi) = value.as_phi().filter(|phi| !self.dataflow.heads_loop(phi.block())) else { return Ok(None) };
        match self.answers.get(&Question::Edge(phi.block())) {
            Some(&Answer::From(block)) => Ok(phi.incoming().find(|&(_, from)| from == block).map(|(value, _)| value)),
            _ => Err(Stuck::Ask(Question::Edge(phi.block()))),
        }
    }

    pub fn holds(mut self, value: Value, test: Test) -> Result<bool, Stuck> {
        self.depth += 1;
        if self.depth > MAX_DEPTH || !value.ty().is_int() {
            return Err(Stuck::Unknown);
        }
        let is_bit = value.ty().int_bits() == Some(1);
        let test = if is_bit || self.is_zero_or_one(value) { Test::LowBit } else { test };
        if let Some(constant) = value.as_u64() {
            return Ok(if test == Test::LowBit { constant & 1 == 1 } else { constant != 0 });
        }
        // A condition of the element is taken apart too, since a key and its payload may group its terms differently.
        let is_open = self.dataflow.depends(value) || is_bit;
        let of = |operand| self.holds(operand, test);
        match (value.opcode().filter(|_| is_open), test, &value.operands().collect::<Vec<_>>()[..]) {
            (Some(Opcode::Or), _, &[left, right]) => return Ok(of(left)? || of(right)?),
            (Some(Opcode::And), Test::LowBit, &[left, right]) => return Ok(of(left)? && of(right)?),
            (Some(Opcode::Xor), Test::LowBit, &[left, right]) => return Ok(of(left)? != of(right)?),
            (Some(Opcode::ZExt | Opcode::SExt), _, &[source]) => return of(source),
            (Some(Opcode::Trunc), Test::LowBit, &[source]) => return of(source),
            (Some(Opcode::Select | Opcode::Freeze), ..) => return self.holds_of_choice(value, test),
            _ => {}
        }
        if self.dataflow.depends(value) {
            return self.holds_of_data(value, test);
        }
        match self.answers.get(&Question::Holds(value, test)) {
            Some(&Answer::Truth(truth)) => Ok(truth),
            _ => Err(Stuck::Ask(Question::Holds(value, test))),
        }
    }

    fn holds_of_choice(self, value: Value, test: Test) -> Result<bool, Stuck> {
        self.holds(self.choose(value)?.ok_or(Stuck::Unknown)?, test)
    }

    fn holds_of_data(self, value: Value, test: Test) -> Result<bool, Stuck> {
        let comparison = Comparison::of(value, |it| self.dataflow.depends(it));
        match (self.supposition, comparison) {
            (Supposition::Flag(store, held), _) if self.dataflow.is_old_value(value, store) => Ok(held),
            (Supposition::Flag(..), Some(comparison)) if comparison.order().is_none() => {
                let incumbent = self.holds(comparison.incumbent, Test::NonZero)?;
                let both_are_flags =
                    self.is_zero_or_one(comparison.incumbent) && self.is_zero_or_one(comparison.candidate);
                if !comparison.candidate.is_zero() && !both_are_flags {
                    return Err(Stuck::Unknown);
                }
                let is_equal = incumbent == self.holds(comparison.candidate, Test::NonZero)?;
                Ok(comparison.holds(if is_equal { Relation::Equal } else { Relation::Less }))
            }
            (Supposition::Related(known, relation), Some(comparison))
                if (comparison.incumbent, comparison.candidate) == (known.incumbent, known.candidate)
                    && comparison.order().is_none_or(|order| Some(order) == known.order()) =>
            {
                Ok(comparison.holds(relation))
            }
            (_, Some(comparison)) => Err(Stuck::Compare(comparison)),
            (_, None) => self.holds_of_choice(value, test),
        }
    }

    pub fn is_zero_or_one(mut self, value: Value) -> bool {
        self.depth += 20;
        let is_flag = |operand| self.is_zero_or_one(operand);
        match value.opcode() {
            _ if self.depth > MAX_DEPTH => false,
            _ if value.ty().int_bits() == Some(1) => true,
            None => value.as_u64().is_some_and(|constant| constant <= 1),
            Some(Opcode::And) => value.operands().any(is_flag),
            // A select's condition is one anyway.
            Some(
                Opcode::ZExt | Opcode::Trunc | Opcode::Freeze | Opcode::Or | Opcode::Xor | Opcode::Select | Opcode::Phi,
            ) => value.operands().all(is_flag),
            _ if let Some((_, shift)) = value.operands_of(Opcode::LShr) => {
                shift.as_u64() == value.ty().int_bits().map(|bits| u64::from(bits) - 1)
            }
            _ => matches!(self.supposition, Supposition::Flag(store, _) if self.dataflow.is_old_value(value, store)),
        }
    }
}
