//! Opens up the atoms that the facts make plain: a wrap that does not wrap, or a division that comes out even.
//!
//! Under `0 <= x < n`, `int32(x + 1)` is `x + 1`. Under `0 <= x < w`, `(w * y + x) / w` is `y`.

use super::atoms::{Kind, Operation, Scope, View};
use super::poly::{Atom, Poly, Term};
use super::prover::Prover;
use super::spelling::Ceiling;
use crate::llvm::Opcode;

/// Overflow is left to the launch contract only where it takes a huge launch: with steps between neighbours of at most
/// this many elements, and between rows or work-groups of at most that many.
const MAX_ITEM_STEP: i128 = 1 << 10;
const MAX_STEP: i128 = 1 << 24;

/// The most remainders that one index is put together from.
const MAX_DIVISIONS: usize = 8;

impl Prover<'_> {
    /// A polynomial that equals this one wherever the facts hold.
    pub fn resolve(&self, poly: &Poly) -> Poly {
        let resolved = self.rejoin(poly.substitute(|atom| self.resolve_atom(atom)));
        if resolved.is_lost() { poly.clone() } else { resolved }
    }

    fn resolve_atom(&self, atom: Atom) -> Option<Poly> {
        if let Some(known) = self.resolved.borrow().get(&atom) {
            return Some(known.clone());
        }
        let resolved = match &*self.atoms.kind(atom) {
            Kind::Wrap { view, bits, value } => self.resolve_wrap(*view, *bits, &self.resolve(value)),
            Kind::Quotient(a, b) => self.division(&self.resolve(a), &self.resolve(b)).0,
            Kind::Remainder(a, b) => self.division(&self.resolve(a), &self.resolve(b)).1,
            Kind::Minimum(a, b) => self.atoms.poly(Kind::Minimum(self.resolve(a), self.resolve(b))),
            Kind::Pure { operation, types, operands, range } => {
                let operands: Vec<_> = operands.iter().map(|operand| self.resolve(operand)).collect();
                // C's division is Euclid's where the dividend is not negative.
                let is_euclidean =
                    |a, b: &Poly| matches!(types[0].int_bits(), Some(2..=64)) && !b.is_zero() && self.non_negative(a);
                match (operation, &operands[..]) {
                    (Operation::Plain(Opcode::SDiv), [a, b]) if is_euclidean(a, b) => self.division(a, b).0,
                    (Operation::Plain(Opcode::SRem), [a, b]) if is_euclidean(a, b) => self.division(a, b).1,
                    _ => self.atoms.poly(Kind::Pure {
                        operation: *operation,
                        types: types.clone(),
                        operands,
                        range: *range,
                    }),
                }
            }
            _ => return None,
        };
        self.resolved.borrow_mut().insert(atom, resolved.clone());
        Some(resolved)
    }

    fn resolve_wrap(&self, view: View, bits: u32, value: &Poly) -> Poly {
        let fitting = self.readings(bits, value).into_iter().find(|each| self.is_within(each, view.range(bits)));
        fitting.unwrap_or_else(|| self.atoms.wrap(view, bits, value))
    }

    /// Polynomials that equal `value` modulo 2^bits. An argument's atom is its signed value, but the source may mean
    /// the unsigned one.
    fn readings(&self, bits: u32, value: &Poly) -> Vec<Poly> {
        let unsigned = value.substitute(|atom| {
            let is_open = self.atoms.atom_scope(atom) == Scope::Launch && self.bounds(&atom.into()).low < 0;
            is_open.then(|| self.atoms.wrap(View::Unsigned, bits, &atom.into()))
        });
        if unsigned == *value { vec![unsigned] } else { vec![value.clone(), unsigned] }
    }

    /// The quotient and the remainder.
    fn division(&self, dividend: &Poly, divisor: &Poly) -> (Poly, Poly) {
        if let Some(parts) = self.split(dividend, divisor) {
            return parts;
        }
        let (whole, rest) = dividend.divide(divisor);
        let quotient = self.atoms.poly(Kind::Quotient(rest.clone(), divisor.clone()));
        (whole + quotient, self.atoms.poly(Kind::Remainder(rest, divisor.clone())))
    }

    /// `(q, r)` with `value = stride * q + r` and, provably, `0 <= r < stride`.
    ///
    /// Dividing term by term may leave a rest outside that range, and then whole strides are carried over: `4 * x - 1`
    /// is `4 * (x - 1) + 3`.
    pub fn split(&self, value: &Poly, stride: &Poly) -> Option<(Poly, Poly)> {
        let (quotient, rest) = value.divide(stride);
        let carries = match stride.as_constant() {
            Some(..=0) => return None,
            Some(stride) => {
                let by_range = self.bounds(&rest).lower_bound().map(|low| low.div_euclid(stride));
                [0, -1].into_iter().chain(by_range.filter(|carry| !(-1..=0).contains(carry))).collect()
            }
            None => vec![0, -1],
        };
        let mut candidates = carries.into_iter().map(|carry| (&quotient + carry, &rest - stride * carry));
        candidates.find(|(quotient, rest)| !quotient.is_lost() && self.is_below(rest, stride))
    }

    /// Turns `b * (a / b) + a % b` back into `a`. That may give the quotient that another remainder was waiting for.
    fn rejoin(&self, mut poly: Poly) -> Poly {
        for _ in 0..MAX_DIVISIONS {
            let Some(joined) = poly.atoms().find_map(|atom| self.rejoin_remainder(&poly, atom)) else { break };
            poly = joined;
        }
        poly
    }

    fn rejoin_remainder(&self, poly: &Poly, remainder: Atom) -> Option<Poly> {
        let (a, b) = &match &*self.atoms.kind(remainder) {
            Kind::Remainder(a, b) => (a.clone(), b.clone()),
            // That is how a remainder by a power of two is kept. Modulo 2, a coefficient of 1 is kept as -1.
            Kind::Wrap { view: View::Unsigned, bits: 1, value } => (-value, 2.into()),
            Kind::Wrap { view: View::Unsigned, bits: bits @ ..32, value } => (value.clone(), (1i128 << bits).into()),
            _ => return None,
        };
        let mut quotients =
            [Some(Kind::Quotient(a.clone(), b.clone())), self.as_one_quotient(a, b)].into_iter().flatten();
        quotients.find_map(|kind| {
            let quotient = self.atoms.atom(kind);
            let joined = poly.substitute(|each| (each == remainder).then(|| a - b * Poly::from(quotient)));
            (!joined.is_lost() && joined.atoms().all(|each| each != quotient)).then_some(joined)
        })
    }

    /// `(x / c) / b` is also spelled `x / (c * b)`, if neither divisor is negative.
    fn as_one_quotient(&self, a: &Poly, b: &Poly) -> Option<Kind> {
        let atom = a.as_scaled_atom().filter(|&atom| *a == atom.into())?;
        let Kind::Quotient(x, c) = &*self.atoms.kind(atom) else { return None };
        (self.non_negative(b) && self.non_negative(c)).then(|| Kind::Quotient(x.clone(), c * b))
    }

    /// Like [`Prover::resolve`], but supposes that an index of 32 bits or more does not grow past its type, and adds
    /// each such supposition to `conditions`. An index that may fall below its type keeps its wrap.
    pub fn resolve_without_overflow(&self, poly: &Poly, conditions: &mut Vec<Ceiling>) -> Poly {
        self.resolve(poly).substitute(|atom| {
            let Kind::Wrap { view, bits: bits @ 32.., value } = &*self.atoms.kind(atom) else { return None };
            if self.atoms.atom_scope(atom) == Scope::Launch {
                return None;
            }
            let range = view.range(*bits);
            let readings = self.readings(*bits, &self.resolve_without_overflow(value, conditions));
            let is_modest = |index: &Poly| self.is_modest(index) && self.bounds(index).low <= range.high / 2;
            let index =
                readings.into_iter().find(|index| is_modest(index) && self.non_negative(&(index - range.low)))?;
            conditions.push(self.atoms.ceiling(&index, range.high));
            Some(index)
        })
    }

    /// Whether it grows slowly enough with the ids that only a huge launch overflows it, unlike a hash of an id.
    fn is_modest(&self, index: &Poly) -> bool {
        let varies = |term: &&Term| term.atoms.iter().any(|&atom| self.atoms.atom_scope(atom) != Scope::Launch);
        let steps = || index.terms().iter().filter(varies).map(|term| term.coefficient.abs());
        steps().any(|step| step <= MAX_ITEM_STEP) && steps().all(|step| step <= MAX_STEP)
    }
}
