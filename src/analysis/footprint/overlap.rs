//! Who can touch the same byte through two accesses.
//!
//! Suppose that one work-item's first access and another's second meet: their offsets are equal. If both offsets are
//! `stride * q + r` with `0 <= r < stride`, then the two `q` are equal, and so are the two `r`. Splitting again and
//! again either ends in a contradiction or reads off, digit by digit, that the two work-items have the same ids:
//!
//! ```text
//! 4 * (w * y + x) + byte  --by 4-->  w * y + x  --by w, as x < w-->  x, y  --by the group size-->  group and local ids
//! ```

use std::collections::HashSet;

use super::Span;
use super::algebra::{Atom, Atoms, Id, Interval, Kind, Poly, Prover, Scope};

/// Bounds the work on one pair of accesses.
const MAX_EQUATIONS: usize = 64;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    Nobody,
    /// One work-item, in iterations of the two main loops that have the same number.
    Iteration,
    Item,
    Group,
    Unknown,
}

/// `dimensions` are those in which the launch may have more than one work-item.
pub fn overlap(atoms: &Atoms, dimensions: [bool; 3], first: &Span, second: &Span) -> Sharing {
    let mut solver = Solver { atoms, provers: [&first.prover, &second.prover], equal: HashSet::new() };
    let bytes = [first, second].map(|span| match span.size {
        1 => span.offset.clone(),
        size => &span.offset + atoms.poly(Kind::Byte(size)),
    });
    if solver.solve(bytes).is_err() {
        return Sharing::Nobody;
    }
    let agree = |id| (0..3).filter(|&d| dimensions[d]).all(|d| atoms.id(id, d).atoms().all(|a| solver.is_shared(a)));
    match (agree(Id::Group), agree(Id::Local), solver.is_shared(atoms.atom(Kind::Iteration))) {
        (true, true, true) => Sharing::Iteration,
        (true, true, false) => Sharing::Item,
        (true, false, _) => Sharing::Group,
        (false, ..) => Sharing::Unknown,
    }
}

/// The left side is about the first access's execution, and the right side about the second's.
type Equation = [Poly; 2];

struct Contradiction;

struct Solver<'a> {
    atoms: &'a Atoms,
    provers: [&'a Prover<'a>; 2],
    /// The atoms found to have one value in both executions.
    equal: HashSet<Atom>,
}

impl Solver<'_> {
    fn is_shared(&self, atom: Atom) -> bool {
        let is_pinned = || {
            let [first, second] = self.provers.map(|prover| prover.bounds(&atom.into()));
            first == second && first.low == first.high
        };
        self.atoms.atom_scope(atom) == Scope::Launch || self.equal.contains(&atom) || is_pinned()
    }

    fn shared_part(&self, poly: &Poly) -> Poly {
        poly.filter(|term| term.atoms.iter().all(|&atom| self.is_shared(atom)))
    }

    fn solve(&mut self, equation: Equation) -> Result<(), Contradiction> {
        let (mut pending, mut stuck) = (vec![equation], Vec::new());
        for _ in 0..MAX_EQUATIONS {
            let Some(equation) = pending.pop() else { break };
            let known = self.equal.len();
            match self.step(&equation)? {
                Some(simpler) => pending.extend(simpler),
                None => stuck.push(equation),
            }
            if self.equal.len() > known {
                pending.splice(0..0, stuck.drain(..));
            }
        }
        Ok(())
    }

    /// Equations that follow from this one and replace it.
    fn step(&mut self, equation: &Equation) -> Result<Option<Vec<Equation>>, Contradiction> {
        let [left, right] = equation;
        if left.is_lost() || right.is_lost() {
            return Ok(Some(Vec::new()));
        }
        if self.provers[0].bounds(left).intersect(self.provers[1].bounds(right)).is_empty() {
            return Err(Contradiction);
        }
        let shared = [left, right].map(|side| self.shared_part(side));
        let own = [left - &shared[0], right - &shared[1]];
        if own.iter().all(Poly::is_zero) {
            let differ = (left - right).as_constant().is_some_and(|difference| difference != 0);
            return if differ { Err(Contradiction) } else { Ok(Some(Vec::new())) };
        }
        if let Some(atom) = own[0].as_scaled_atom().filter(|_| left == right) {
            self.equal.insert(atom);
            return Ok(Some(
                [self.unwrap(atom), self.undivide(atom), self.unrotate(atom)].into_iter().flatten().collect(),
            ));
        }
        let mut shifts = vec![Poly::default()];
        for shift in shared.iter().flat_map(|part| [part - part.constant_term(), part.clone()]) {
            if !shifts.contains(&shift) {
                shifts.push(shift);
            }
        }
        let shifted = shifts.iter().map(|shift| [left - shift, right - shift]);
        let mirrored = shifted.clone().map(|[left, right]| [-&left, -&right]);
        let descends = own.iter().flat_map(Poly::terms).any(|term| term.coefficient < 0);
        let strides = self.strides(equation);
        let mut forms = shifted.chain(mirrored.filter(|_| descends));
        Ok(forms.find_map(|form| strides.iter().find_map(|stride| self.split(&form, stride))))
    }

    /// Two values that wrap to the same bits are equal if they cannot be 2^bits apart.
    fn unwrap(&self, atom: Atom) -> Option<Equation> {
        let Kind::Wrap { bits, value, .. } = &*self.atoms.kind(atom) else { return None };
        let own = value - self.shared_part(value);
        let [first, second] = self.provers.map(|prover| prover.bounds(&own));
        let distance = first + second * Interval::point(-1);
        Interval::new(1 - (1 << bits), (1 << bits) - 1).contains(distance).then(|| [own.clone(), own])
    }

    /// Two values are equal if their quotients and their remainders by one divisor are.
    fn undivide(&self, atom: Atom) -> Option<Equation> {
        let (Kind::Quotient(a, b) | Kind::Remainder(a, b)) = &*self.atoms.kind(atom) else { return None };
        let mut parts = [Kind::Quotient, Kind::Remainder].into_iter().map(|part| part(a.clone(), b.clone()));
        let is_known = self.shared_part(b) == *b && parts.all(|part| self.is_shared(self.atoms.atom(part)));
        is_known.then(|| [a.clone(), a.clone()])
    }

    /// A rotation such as `(lane + 1) % size` loses nothing of a `lane` below `size`.
    fn unrotate(&self, atom: Atom) -> Option<Equation> {
        let Kind::Remainder(a, b) = &*self.atoms.kind(atom) else { return None };
        let own = a - self.shared_part(a);
        let is_known = self.shared_part(b) == *b && self.provers.iter().all(|prover| prover.is_below(&own, b));
        is_known.then(|| [own.clone(), own])
    }

    /// What multiplies each varying part, and each shared term that is not constant; the simplest first.
    fn strides(&self, equation: &Equation) -> Vec<Poly> {
        let mut strides = Vec::new();
        for side in equation {
            let varying = |atoms: &[Atom]| atoms.iter().copied().filter(|&a| !self.is_shared(a)).collect::<Vec<_>>();
            for term in side.terms().iter().filter(|term| !term.atoms.is_empty()) {
                let own = varying(&term.atoms);
                let alike =
                    side.filter(|other| if own.is_empty() { other == term } else { varying(&other.atoms) == own });
                let stride = alike.substitute(|atom| own.contains(&atom).then(|| 1.into()));
                let Some(leading) = stride.terms().last() else { continue };
                let stride = &stride * leading.coefficient.signum();
                if stride.as_constant() != Some(1) && !strides.contains(&stride) {
                    strides.push(stride);
                }
            }
        }
        strides.sort_by_key(|stride| stride.terms().last().map(|term| (term.atoms.len(), term.coefficient)));
        strides
    }

    fn split(&self, [left, right]: &Equation, stride: &Poly) -> Option<Vec<Equation>> {
        let (left_quotient, left_rest) = self.provers[0].split(left, stride)?;
        let (right_quotient, right_rest) = self.provers[1].split(right, stride)?;
        let quotients = [left_quotient, right_quotient];
        let is_progress = quotients[0] != quotients[1] || self.shared_part(&quotients[0]) != quotients[0];
        is_progress.then(|| vec![quotients, [left_rest, right_rest]])
    }
}
