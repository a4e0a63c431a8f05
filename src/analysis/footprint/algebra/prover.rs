//! Proves inequalities from the guards around an access.
//!
//! To show `goal >= 0` it picks the term that can be lowest, and cancels it with a multiple of some `fact >= 0`, until
//! the atoms' ranges suffice. That is Fourier-Motzkin elimination, steered by the goal. The search is bounded, and
//! giving up means "not proved".
//!
//! ```text
//! facts:  w - x - 1 >= 0 and h - y - 1 >= 0, with x, y >= 0
//! goal:   w * h - w * y - x - 1 >= 0     the lowest term is -w * y: subtract w times the second fact
//!         w - x - 1 >= 0                 subtract the first fact
//!         0 >= 0
//! ```
//!
//! Each step subtracts something that is not negative, so each line implies the one above it.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use super::atoms::{Atoms, Id, Kind, Verdicts};
use super::condition::Condition;
use super::interval::Interval;
use super::poly::{Atom, Poly, Term};

const MAX_STEPS: u32 = 96;
const MAX_DEPTH: u32 = 9;

pub struct Prover<'a> {
    pub(super) atoms: &'a Atoms,
    /// Each is at least zero.
    facts: Vec<Poly>,
    /// Assumed conditions with several ways to hold.
    alternatives: Vec<Condition>,
    /// Where the facts say more than the atom's own range.
    ranges: HashMap<Atom, Interval>,
    pub(super) resolved: RefCell<HashMap<Atom, Poly>>,
    verdicts: OnceCell<Verdicts>,
}

impl<'a> Prover<'a> {
    pub fn new(atoms: &'a Atoms, guards: &[Condition]) -> Prover<'a> {
        let (facts, alternatives, ranges, resolved, verdicts) = Default::default();
        let mut prover = Prover { atoms, facts, alternatives, ranges, resolved, verdicts };
        // A later guard can settle a wrap in an earlier one.
        for guard in atoms.facts.iter().chain(guards).chain(guards) {
            prover.assume(guard);
        }
        prover
    }

    fn assume(&mut self, condition: &Condition) {
        match condition {
            Condition::NonNegative(poly) => self.add_fact(self.resolve(poly)),
            Condition::All(parts) => {
                for part in parts {
                    self.assume(part);
                }
            }
            Condition::Any(parts) => {
                // If all ways but one are ruled out, that one is a fact.
                let open: Vec<_> = parts.iter().filter(|part| !self.refutes(part)).collect();
                match open[..] {
                    [only] => self.assume(only),
                    _ => self.alternatives.push(condition.map(&|poly| self.resolve(poly))),
                }
            }
        }
    }

    fn add_fact(&mut self, fact: Poly) {
        if fact.is_lost() || self.facts.contains(&fact) {
            return;
        }
        for term in fact.terms() {
            if let Some(rest) = self.bounds(&fact.filter(|other| other != term)).upper_bound() {
                self.narrow(term, rest);
            }
        }
        self.facts.push(fact);
        self.resolved.get_mut().clear();
        self.verdicts.take();
    }

    /// Narrows the ranges of a term's atoms, given `term + rest >= 0`. From `-4 * x + 10 >= 0` follows `x <= 2`. From
    /// `-w * x + 10 >= 0` follows `x <= 10`, if `w` is at least 1.
    fn narrow(&mut self, term: &Term, rest: i128) {
        let most = rest.div_euclid(term.coefficient.abs());
        for (index, &atom) in term.atoms.iter().enumerate() {
            let mut others = term.atoms.iter().enumerate().filter(|&(other, _)| other != index);
            let is_capped = most >= 0 && others.all(|(_, &other)| self.range(other).low >= 1);
            let range = match term.coefficient {
                1.. if term.atoms.len() == 1 => Interval::new(-most, Interval::ANY.high),
                ..=0 if term.atoms.len() == 1 || is_capped => Interval::new(Interval::ANY.low, most),
                _ => continue,
            };
            self.ranges.insert(atom, self.range(atom).intersect(range));
        }
    }

    pub fn facts(&self) -> &[Poly] {
        &self.facts
    }

    fn range(&self, atom: Atom) -> Interval {
        self.ranges.get(&atom).copied().unwrap_or_else(|| self.atoms.range(atom))
    }

    pub fn bounds(&self, poly: &Poly) -> Interval {
        self.atoms.bounds(poly, &|atom| self.range(atom))
    }

    pub fn holds(&self, condition: &Condition) -> bool {
        match condition {
            Condition::NonNegative(poly) => self.non_negative(&self.resolve(poly)),
            Condition::All(parts) => parts.iter().all(|part| self.holds(part)),
            Condition::Any(parts) => {
                let resolved = condition.map(&|poly| self.resolve(poly));
                let is_exact = resolved.polys().iter().all(|poly| !poly.is_lost());
                (is_exact && self.alternatives.contains(&resolved)) || parts.iter().any(|part| self.holds(part))
            }
        }
    }

    pub fn refutes(&self, condition: &Condition) -> bool {
        self.holds(&condition.negated())
    }

    /// `0 <= value < limit`
    pub fn is_below(&self, value: &Poly, limit: &Poly) -> bool {
        self.non_negative(value) && self.non_negative(&(limit - value - 1))
    }

    pub fn is_within(&self, value: &Poly, range: Interval) -> bool {
        self.is_below(&(value - range.low), &(range.high - range.low + 1).into())
    }

    pub fn non_negative(&self, goal: &Poly) -> bool {
        // The search reads only the facts, and the ranges that follow from them.
        let verdicts = self.verdicts.get_or_init(|| self.atoms.verdicts(&self.facts));
        if let Some(&known) = verdicts.borrow().get(goal) {
            return known;
        }
        let proved = self.search(goal, MAX_DEPTH, &Cell::new(MAX_STEPS));
        verdicts.borrow_mut().insert(goal.clone(), proved);
        proved
    }

    fn search(&self, goal: &Poly, depth: u32, steps: &Cell<u32>) -> bool {
        // The atoms' ranges may settle it, alone or with one fact.
        let bounds = self.bounds(goal);
        if bounds.low >= 0 || bounds.high < 0 {
            return bounds.low >= 0;
        }
        if self.facts.iter().any(|fact| self.bounds(&(goal - fact)).low >= 0) {
            return true;
        }
        // Otherwise the term that can be lowest has to go.
        let lowest = |term: &&Term| self.atoms.term_bounds(term, &|atom| self.range(atom)).low;
        let Some(worst) = goal.terms().iter().rev().filter(|term| !term.atoms.is_empty()).min_by_key(lowest) else {
            return false;
        };
        if depth == 0 || steps.get() == 0 {
            return false;
        }
        steps.set(steps.get() - 1);
        // Each fact or axiom that cancels it gives a goal that implies this one. The shortest are tried first, and last
        // of all the term is replaced with its lower bound.
        let axioms: Vec<_> = worst.atoms.iter().flat_map(|&atom| self.axioms(atom)).collect();
        let mut sufficient: Vec<_> =
            self.facts.iter().chain(&axioms).filter_map(|f| self.cancel(goal, worst, f)).collect();
        sufficient.sort_by_key(|goal| goal.terms().len());
        let least = self.bounds(&worst.clone().into()).lower_bound();
        sufficient.extend(least.map(|least| goal.filter(|term| term != worst) + least));
        sufficient.iter().any(|goal| self.search(goal, depth - 1, steps))
    }

    /// A polynomial without `term` that is negative wherever the goal is, given `fact >= 0`.
    ///
    /// It is the goal less a multiple of the fact. The multiplier must not be negative, so its atoms must not be.
    fn cancel(&self, goal: &Poly, term: &Term, fact: &Poly) -> Option<Poly> {
        let alike = |other: &&Term| !other.atoms.is_empty() && other.coefficient.signum() == term.coefficient.signum();
        let (other, atoms) = fact.terms().iter().rev().filter(alike).find_map(|other| {
            let atoms = term.atoms_without(other)?;
            if atoms.iter().all(|&atom| self.range(atom).low >= 0) { Some((other, atoms)) } else { None }
        })?;
        let (ours, theirs) = (term.coefficient.abs(), other.coefficient.abs());
        let (scale, coefficient) = if ours % theirs == 0 { (1, ours / theirs) } else { (theirs, ours) };
        // Over the integers `goal > -1` is enough, and so is `scale * (goal + 1) >= 1`.
        Some((goal + 1) * scale - 1 - fact * Poly::from(Term { atoms, coefficient }))
    }

    /// What is at least zero by the atom's definition.
    fn axioms(&self, atom: Atom) -> Vec<Poly> {
        let own = Poly::from(atom);
        match &*self.atoms.kind(atom) {
            Kind::Launch(Id::Local, dimension) => vec![self.atoms.id(Id::GroupSize, *dimension) - own - 1],
            Kind::Launch(Id::Group, dimension) => vec![self.atoms.id(Id::GroupCount, *dimension) - own - 1],
            Kind::Launch(Id::GroupSize, dimension) => vec![&own - 1, own - self.atoms.id(Id::Local, *dimension) - 1],
            Kind::Launch(Id::GroupCount, dimension) => vec![&own - 1, own - self.atoms.id(Id::Group, *dimension) - 1],
            Kind::Remainder(_, b) if self.bounds(b).low >= 0 => vec![b - own - 1],
            Kind::Quotient(a, b) if self.bounds(b).low >= 0 => vec![a - b * &own, b * &own + b - a - 1],
            Kind::Minimum(a, b) => vec![a - &own, b - &own],
            _ => Vec::new(),
        }
    }
}
