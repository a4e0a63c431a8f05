//! Loop counters: `i = start + count * step`, and the test at the end of a rotated loop as an invariant of its body.
//!
//! The body is evaluated once on trial, with an unknown for the phi, to see by how much it moves.
//!
//! ```text
//! if (id < n) for (i = id; ; ) { ...; i += size; if (i >= n) break; }
//!
//! the trial gives  next = current + size, and the loop goes on while next < n
//! so               i = id + count * size
//! and i < n        in every iteration: by the guard in the first, and by the loop's test in the others
//! ```

use std::cell::RefCell;
use std::collections::HashSet;

use super::algebra::{Ceiling, Condition, Interval, Kind, Poly, Prover, Scope, View};
use super::guards::Guards;
use super::values::{Number, Values};
use crate::llvm::{Block, Flow, Inst, Opcode, Phi, Value};

/// The most instructions that a counter's step and its test may take.
const MAX_TRIAL: usize = 48;

#[derive(Default)]
pub struct LoopFacts {
    /// They hold in every iteration.
    pub invariants: Vec<Condition>,
    /// For the launch contract.
    pub conditions: Vec<Ceiling>,
}

/// One iteration, in terms of an unknown value of the phi.
struct Trial {
    current: Number,
    next: Number,
    /// When the loop goes on.
    continues: Condition,
    /// Whether that may compare the counter in a wider type, with an end that it can never reach.
    widens: bool,
}

/// `sign * counter + rest >= 0` in every iteration.
struct Limit {
    view: View,
    sign: i128,
    rest: Poly,
}

/// Sets the numbers of the header's counters. `level` is the loop's number among the main loops, if it is one.
pub fn solve(values: &mut Values, flow: &Flow, header: Block, guards: &Guards, level: Option<usize>) -> LoopFacts {
    let mut facts = LoopFacts::default();
    let [first, second] = header.predecessors().take(3).collect::<Vec<_>>()[..] else { return facts };
    let (entry, latch) = if flow[&header].dominator == Some(first) { (first, second) } else { (second, first) };
    if flow[&header].dominator != Some(entry) || flow.get_index_of(&latch) < flow.get_index_of(&header) {
        return facts;
    }
    let count =
        level.map_or_else(|| values.atoms.unknown(Interval::NATURAL), |it| values.atoms.poly(Kind::Iteration(it)));
    let on_entry: Vec<_> = guards.of(entry).iter().cloned().chain(guards.edge(entry, header)).collect();
    let prover = Prover::new(values.atoms, &on_entry);
    if let Some(conditions) = runs_once(values, &prover, header, entry, latch) {
        return LoopFacts { conditions, ..facts };
    }
    let mut solved = Vec::new();
    for phi in header.phis() {
        if let Some(bits) = values.bits(phi.ty())
            && let Some(trial) = try_iteration(values, phi, incoming(phi, latch), latch)
        {
            let counter =
                Counter { values, prover: &prover, phi, bits, start: incoming(phi, entry), count: &count, trial };
            solved.extend(counter.solve(&mut facts).map(|number| (phi, number)));
        }
    }
    let widened = header.phis().filter_map(|phi| Some((phi, widened(values, &solved, phi, entry, latch)?)));
    for (phi, number) in [Vec::from_iter(widened), solved].concat() {
        values.set(phi.value(), number);
    }
    facts
}

/// Whether the first iteration is sure to be the last, as in a grid-stride loop under `n <= global_size(0)`. If so, the
/// counters get the values that they start with, and the result is what that asks of the launch.
fn runs_once(values: &mut Values, prover: &Prover, header: Block, entry: Block, latch: Block) -> Option<Vec<Ceiling>> {
    let body = slice(values, vec![latch.terminator()?.condition()?])?;
    for phi in header.phis() {
        values.set(phi.value(), values.number(incoming(phi, entry)));
    }
    for &inst in &body {
        values.evaluate(inst);
    }
    let conditions = RefCell::new(Vec::new());
    let without_overflow = |poly: &Poly| prover.resolve_without_overflow(poly, &mut conditions.borrow_mut());
    let runs_once = prover.refutes(&continues(values, header, latch).map(&without_overflow));
    for inst in body.into_iter().chain(header.phis().filter(|_| !runs_once).map(|phi| *phi)) {
        values.forget(inst.value());
    }
    runs_once.then(|| conditions.into_inner())
}

/// Rotating a loop that compares an `int` with a `long` leaves a second phi, for the counter in the wider type.
fn widened(values: &Values, counters: &[(Phi, Number)], phi: Phi, entry: Block, latch: Block) -> Option<Number> {
    let next = incoming(phi, latch);
    let (source, view) = match next.source_of(Opcode::SExt) {
        Some(source) => (source, View::Signed),
        None => (next.source_of(Opcode::ZExt)?, View::Unsigned),
    };
    let (counter, number) = counters.iter().find(|&&(counter, _)| incoming(counter, latch) == source)?;
    let starts = [values.view(incoming(phi, entry), View::Signed), values.view(incoming(*counter, entry), view)];
    (starts[0] == starts[1] && values.bits(phi.ty()).is_some())
        .then(|| values.exact(phi.ty(), View::Signed, number.get(view).clone()))
}

fn incoming(phi: Phi, from: Block) -> Value {
    phi.incoming().find(|&(_, block)| block == from).expect("a predecessor").0
}

/// When the loop goes on.
fn continues(values: &Values, header: Block, latch: Block) -> Condition {
    match (
        latch.terminator().and_then(Inst::condition),
        &latch.successors().map(|to| to == header).collect::<Vec<_>>()[..],
    ) {
        (Some(tested), [true, false]) => values.condition(tested),
        (Some(tested), [false, true]) => values.condition(tested).negated(),
        _ => Condition::TRUE,
    }
}

fn try_iteration(values: &mut Values, phi: Phi, next: Value, latch: Block) -> Option<Trial> {
    let tested = latch.terminator()?.condition();
    let body = slice(values, [next].into_iter().chain(tested).collect()).or_else(|| slice(values, vec![next]))?;
    let current = values.unknown(phi.ty());
    values.set(phi.value(), current.clone());
    for &inst in &body {
        values.evaluate(inst);
    }
    let continues = continues(values, phi.block(), latch);
    let [signed, unsigned] = View::BOTH.map(|view| values.view(next, view));
    let next = Number { signed, unsigned, ..values.number(next) };
    for inst in body.iter().chain([&*phi]) {
        values.forget(inst.value());
    }
    let widens = body.iter().any(|inst| inst.is(Opcode::SExt) || inst.is(Opcode::ZExt));
    Some(Trial { current, next, continues, widens })
}

/// The instructions that `roots` need and that have no number yet, operands first. It stops at phis.
fn slice(values: &Values, roots: Vec<Value>) -> Option<Vec<Inst>> {
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    let mut pending: Vec<_> = roots.into_iter().map(|root| (root, false)).collect();
    while let Some((value, is_ready)) = pending.pop() {
        let Some(inst) = value.as_inst().filter(|_| value.as_phi().is_none() && !values.is_known(value)) else {
            continue;
        };
        if is_ready {
            order.push(inst);
        } else if seen.insert(inst) {
            pending.push((value, true));
            pending.extend(inst.operands().map(|operand| (operand, false)));
        }
        if seen.len() > MAX_TRIAL {
            return None;
        }
    }
    Some(order)
}

struct Counter<'a> {
    values: &'a Values<'a>,
    /// Knows what holds when the loop is entered.
    prover: &'a Prover<'a>,
    phi: Phi,
    bits: u32,
    start: Value,
    count: &'a Poly,
    trial: Trial,
}

impl Counter<'_> {
    fn is_invariant(&self, poly: &Poly) -> bool {
        self.values.atoms.scope(poly) <= Scope::Item
    }

    fn solve(&self, facts: &mut LoopFacts) -> Option<Number> {
        let Trial { current, next, .. } = &self.trial;
        let step = self.values.atoms.modulo(self.bits, &(&next.modular - &current.modular));
        let step = Some(self.prover.resolve(&step)).filter(|step| self.is_invariant(step))?;
        let start = self.values.number(self.start);
        let mut number = self.values.modular(self.phi.ty(), &start.modular + self.count * &step);
        let limits = self.limits(&step);
        // That is right modulo 2^bits. It is exact in a view in which the counter cannot overflow: because of `nsw` or
        // `nuw`, or because a limit stops it first.
        for view in View::BOTH {
            let by_flags = Some(next.get(view) - current.get(view)).filter(|step| self.is_invariant(step));
            let mut upper = limits.iter().filter(|limit| limit.view == view && limit.sign < 0);
            let by_limit = || upper.any(|limit| self.stays_in_range(limit, &step, facts)).then(|| step.clone());
            if let Some(step) = by_flags.or_else(by_limit) {
                let exact = self.values.view(self.start, view) + self.count * step;
                match view {
                    View::Signed => number.signed = exact,
                    View::Unsigned => number.unsigned = exact,
                }
            }
        }
        let invariant = |limit: &Limit| Condition::NonNegative(number.get(limit.view) * limit.sign + &limit.rest);
        facts.invariants.extend(limits.iter().map(invariant));
        Some(number)
    }

    /// The tests on the next value that the first value passes too.
    fn limits(&self, step: &Poly) -> Vec<Limit> {
        let mut limits = Vec::new();
        for test in self.trial.continues.conjuncts() {
            match test {
                Condition::NonNegative(poly) => {
                    for (view, sign) in View::BOTH.into_iter().flat_map(|view| [(view, -1), (view, 1)]) {
                        limits.push(Limit { view, sign, rest: poly - self.trial.next.get(view) * sign });
                    }
                }
                _ => limits.extend(self.limits_of_inequality(test).filter(|_| step.as_constant() == Some(1))),
            }
        }
        let holds_at_first = |limit: &Limit| {
            self.prover
                .holds(&Condition::NonNegative(self.values.view(self.start, limit.view) * limit.sign + &limit.rest))
        };
        limits.retain(|limit| self.is_invariant(&limit.rest) && holds_at_first(limit));
        limits
    }

    /// A counter that goes up by one from below `end`, while `next != end`, stays below it.
    fn limits_of_inequality(&self, test: &Condition) -> impl Iterator<Item = Limit> {
        let next = &self.trial.next.signed;
        let is_end = |end: &Poly| {
            let orders = [Condition::equal(next, end), Condition::equal(end, next)];
            self.is_invariant(end) && orders.iter().any(|equal| equal.negated() == *test)
        };
        let end = test.polys().into_iter().map(|poly| poly + next + 1).find(is_end);
        let end = end.filter(|end| !self.trial.widens || self.prover.is_within(end, View::Signed.range(self.bits)));
        let in_view = |view, end: &Poly| self.values.prover.resolve(&self.values.atoms.wrap(view, self.bits, end));
        let limit = move |view| Some(Limit { view, sign: -1, rest: in_view(view, end.as_ref()?) - 1 });
        View::BOTH.into_iter().filter_map(limit)
    }

    /// Whether a step from at most `limit.rest` cannot overflow. For the grid-stride loop `i < n; i += global size` that
    /// depends on the launch, and goes into its contract.
    fn stays_in_range(&self, limit: &Limit, step: &Poly, facts: &mut LoopFacts) -> bool {
        let (atoms, furthest, most) = (self.values.atoms, &limit.rest + step, limit.view.range(self.bits).high);
        let fits = Condition::at_most(&furthest, &most.into());
        if !self.prover.non_negative(step) || self.prover.refutes(&fits) {
            return false;
        }
        if self.prover.holds(&fits) {
            return true;
        }
        let is_for_launch = self.bits >= 32 && atoms.scope(&furthest) == Scope::Launch;
        if is_for_launch {
            facts.conditions.push(atoms.ceiling(&furthest, most));
        }
        is_for_launch
    }
}
