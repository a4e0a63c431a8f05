//! The race proof: who can touch the same byte through two accesses.
//!
//! Suppose that one work-item runs the first access, that some work-item runs the second, and that they meet at a byte.
//! Then their offsets are equal. That is an *equation*, whose left side is about the first execution and whose right side
//! is about the second. So `x = x` is no triviality: it says that both executions have the same `x`. Such an atom is
//! called *shared*. The arguments and the launch's sizes are shared from the start.
//!
//! If both sides are `stride * q + r` with `0 <= r < stride`, then the two `q` are equal, and so are the two `r`, just as
//! equal numbers have equal digits. For two accesses to `float t[w * y + x]` under `x < w`, with `'` marking the second:
//!
//! ```text
//! 4 * (w * y + x) + byte = 4 * (w * y' + x') + byte'
//! split by 4                 byte = byte'  and  w * y + x = w * y' + x'
//! split by w, as x < w       x = x'  and  y = y'
//! split by the group size    group_id = group_id'  and  local_id = local_id', in both dimensions
//! ```
//!
//! All ids are shared, so the two executions belong to one work-item. For `t[2 * x]` and `t[2 * x + 1]`, splitting
//! arrives at `0 = 1`, so they never meet. For `t[x]` and `t[x + 1]` no split is valid, and nothing is learnt.
//!
//! Each step only draws conclusions from the supposition. Stopping early, or dropping an equation, is therefore safe: it
//! leaves fewer atoms shared, and the answer is more cautious.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;

use indexmap::IndexSet;

use super::algebra::{Atom, Atoms, Ceiling, Id, Interval, Kind, MAX_MAIN_LOOPS, Poly, Prover, Scope};

/// Bounds the work on one pair of accesses.
const MAX_EQUATIONS: usize = 64;

/// The bytes of one access.
pub struct Span<'a> {
    /// From the start of the object.
    pub offset: Poly,
    pub size: u64,
    /// Knows what holds whenever the access runs.
    pub prover: Rc<Prover<'a>>,
    /// What the launch must satisfy for `offset` to be right.
    pub conditions: Vec<Ceiling>,
}

/// Who may touch one byte through both accesses, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    Nobody,
    /// One work-item, in iterations that have the same numbers in this many of the two kernels' outer main loops.
    Iteration(Reverse<usize>),
    /// One work-item.
    Item,
    /// Work-items of one work-group.
    Group,
    /// Any two work-items, for all that was proved.
    Unknown,
}

impl Sharing {
    /// Whether both accesses are made in the same iteration of so many outer main loops.
    pub fn is_in_step(self, depth: usize) -> bool {
        self <= Sharing::Iteration(Reverse(depth)) || (depth == 0 && self == Sharing::Item)
    }
}

impl Span<'_> {
    /// The offset of any one of its bytes.
    fn any_byte(&self, atoms: &Atoms) -> Poly {
        if self.size == 1 { self.offset.clone() } else { &self.offset + atoms.poly(Kind::Byte(self.size)) }
    }
}

/// Numbers the accesses to an array of planes, such as `t[i + 3 * n]` under `i < n`. Those with different numbers never
/// meet, so they need not be compared in pairs.
pub fn planes(atoms: &Atoms, spans: &[Option<&Span>]) -> Vec<Option<i128>> {
    let start =
        |span: &&Span| span.offset.filter(|term| term.atoms.iter().all(|&a| atoms.atom_scope(a) == Scope::Launch));
    let starts: Vec<_> = spans.iter().flatten().map(start).collect();
    let steps = starts.windows(2).filter_map(|pair| (&pair[1] - &pair[0]).terms().last().cloned());
    let step = steps.min_by_key(|term| (Reverse(term.atoms.len()), term.coefficient.abs()));
    let stride = step.map(|term| Poly::from(term.clone()) * term.coefficient.signum());
    let plane = |span: &Span| span.prover.split(&span.any_byte(atoms), stride.as_ref()?)?.0.as_constant();
    spans.iter().map(|span| plane((*span)?)).collect()
}

/// `dimensions` are those in which the launch may have more than one work-item.
pub fn overlap(atoms: &Atoms, dimensions: [bool; 3], first: &Span, second: &Span) -> Sharing {
    let mut solver = Solver { atoms, provers: [&first.prover, &second.prover], equal: HashSet::new() };
    if solver.solve([first, second].map(|span| span.any_byte(atoms))).is_err() {
        return Sharing::Nobody;
    }
    // Read off which ids the two executions must have in common.
    let agree = |id| (0..3).filter(|&d| dimensions[d]).all(|d| atoms.id(id, d).atoms().all(|a| solver.is_shared(a)));
    let loops = (0..MAX_MAIN_LOOPS).take_while(|&level| solver.is_shared(atoms.atom(Kind::Iteration(level)))).count();
    match (agree(Id::Group), agree(Id::Local), loops) {
        (true, true, 0) => Sharing::Item,
        (true, true, _) => Sharing::Iteration(Reverse(loops)),
        (true, false, _) => Sharing::Group,
        (false, ..) => Sharing::Unknown,
    }
}

/// The left side is about the first access's execution, and the right side about the second's.
type Equation = [Poly; 2];

/// An equation cannot hold, so the accesses do not meet.
struct Contradiction;

struct Solver<'a> {
    atoms: &'a Atoms,
    /// What the guards say of the first execution, and of the second.
    provers: [&'a Prover<'a>; 2],
    /// The atoms found to have one value in both executions.
    equal: HashSet<Atom>,
}

impl Solver<'_> {
    fn is_shared(&self, atom: Atom) -> bool {
        // Such as `local_id(0)`, if both accesses are under `if (local_id(0) == 0)`.
        let is_pinned = || {
            let [first, second] = self.provers.map(|prover| prover.bounds(&atom.into()));
            first == second && first.low == first.high
        };
        self.atoms.atom_scope(atom) == Scope::Launch || self.equal.contains(&atom) || is_pinned()
    }

    /// The terms that have one value in both executions.
    fn shared_part(&self, poly: &Poly) -> Poly {
        poly.filter(|term| term.atoms.iter().all(|&atom| self.is_shared(atom)))
    }

    /// Draws conclusions until none is left, and collects the shared atoms in `equal`.
    fn solve(&mut self, equation: Equation) -> Result<(), Contradiction> {
        let (mut pending, mut stuck) = (vec![equation], Vec::new());
        for _ in 0..MAX_EQUATIONS {
            let Some(equation) = pending.pop() else { break };
            let spell = |side: usize| self.atoms.spell(&equation[side]);
            log::debug!("    then the first one's {} equals the second one's {}", spell(0), spell(1));
            let known = self.equal.len();
            match self.step(&equation)? {
                Some(simpler) => pending.extend(simpler),
                None => stuck.push(equation),
            }
            // With one more atom shared, an equation that was stuck may split.
            if self.equal.len() > known {
                pending.splice(0..0, stuck.drain(..));
            }
        }
        Ok(())
    }

    /// Equations that follow from this one and replace it. `None` if it is stuck.
    fn step(&mut self, equation: &Equation) -> Result<Option<Vec<Equation>>, Contradiction> {
        let [left, right] = equation;
        if left.is_lost() || right.is_lost() {
            return Ok(Some(Vec::new()));
        }
        // 1. The sides may have no value in common, as under `x < 8` and `x >= 8`.
        if self.provers[0].bounds(left).intersect(self.provers[1].bounds(right)).is_empty() {
            return Err(Contradiction);
        }
        // 2. If all is shared, the sides can be subtracted: `n = n + 1` is false, and `n = m` says nothing of the ids.
        let shared = [left, right].map(|side| self.shared_part(side));
        let own = [left - &shared[0], right - &shared[1]];
        if own.iter().all(Poly::is_zero) {
            let differ = (left - right).as_constant().is_some_and(|difference| difference != 0);
            return if differ { Err(Contradiction) } else { Ok(Some(Vec::new())) };
        }
        // 3. `4 * x + n = 4 * x + n` makes `x` shared. If it is a wrap or a division, more may follow about its operand.
        if let Some(atom) = own[0].as_scaled_atom().filter(|_| left == right) {
            self.equal.insert(atom);
            let about_operand = [self.unwrap(atom), self.undivide(atom), self.unrotate(atom)];
            return Ok(Some(about_operand.into_iter().flatten().collect()));
        }
        // 4. Otherwise look for a stride to split by. A shared offset may be in the way, as in `w * y + x + start`, so
        // also try with it subtracted from both sides. If an index runs backwards, try with both sides negated.
        let mut shifts = IndexSet::from([Poly::default()]);
        shifts.extend(shared.iter().flat_map(|part| [part - part.constant_term(), part.clone()]));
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
        if is_known { Some([a.clone(), a.clone()]) } else { None }
    }

    /// A rotation such as `(lane + 1) % size` loses nothing of a `lane` below `size`.
    fn unrotate(&self, atom: Atom) -> Option<Equation> {
        let Kind::Remainder(a, b) = &*self.atoms.kind(atom) else { return None };
        let own = a - self.shared_part(a);
        let is_known = self.shared_part(b) == *b && self.provers.iter().all(|prover| prover.is_below(&own, b));
        if is_known { Some([own.clone(), own]) } else { None }
    }

    /// The strides worth trying, the simplest first: what multiplies each varying part, and each shared term that is not
    /// constant. For `4 * w * y + 4 * x` they are `4` and `4 * w`. All are shared, as a split needs.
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

    /// The equations of the quotients and of the remainders, if each side's guards keep its remainder below the stride.
    fn split(&self, [left, right]: &Equation, stride: &Poly) -> Option<Vec<Equation>> {
        let (left_quotient, left_rest) = self.provers[0].split(left, stride)?;
        let (right_quotient, right_rest) = self.provers[1].split(right, stride)?;
        let quotients = [left_quotient, right_quotient];
        // If the quotients are one shared value, the remainders are just the old equation again.
        let is_progress = quotients[0] != quotients[1] || self.shared_part(&quotients[0]) != quotients[0];
        if is_progress { Some(vec![quotients, [left_rest, right_rest]]) } else { None }
    }
}
