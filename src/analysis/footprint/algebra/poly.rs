//! Polynomials with integer coefficients.

use std::ops::{Add, Mul, Neg, Sub};

/// An integer that is not broken down further: an index into the table of atoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(pub(super) u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    /// Ascending, with repeats for powers.
    pub atoms: Vec<Atom>,
    pub coefficient: i128,
}

/// These keep each operation's cost constant, and every product of two coefficients detectably in range.
const MAX_TERMS: usize = 40;
const MAX_DEGREE: usize = 8;
const MAX_COEFFICIENT: u128 = 1 << 96;

/// A sum of terms, in one canonical order. A result that outgrows the limits is *lost*, and so is whatever is computed
/// from it. Nothing is ever concluded from a lost polynomial.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Poly {
    terms: Vec<Term>,
    lost: bool,
}

impl Term {
    pub fn times(&self, other: &Term) -> Term {
        let mut atoms = [&self.atoms[..], &other.atoms].concat();
        atoms.sort_unstable();
        Term { atoms, coefficient: self.coefficient.saturating_mul(other.coefficient) }
    }

    /// The atoms that are left when `other`'s are taken out, if it has them all.
    pub fn atoms_without(&self, other: &Term) -> Option<Vec<Atom>> {
        let mut left = self.atoms.clone();
        for atom in &other.atoms {
            left.remove(left.binary_search(atom).ok()?);
        }
        Some(left)
    }

    fn over(&self, other: &Term) -> Option<Term> {
        let atoms = self.atoms_without(other).filter(|_| self.coefficient % other.coefficient == 0)?;
        Some(Term { atoms, coefficient: self.coefficient / other.coefficient })
    }
}

impl Poly {
    const LOST: Poly = Poly { terms: Vec::new(), lost: true };

    pub fn sum(terms: impl IntoIterator<Item = Term>) -> Poly {
        let mut terms: Vec<_> = terms.into_iter().collect();
        if terms.iter().any(|term| term.coefficient.unsigned_abs() > MAX_COEFFICIENT || term.atoms.len() > MAX_DEGREE) {
            return Poly::LOST;
        }
        terms.sort_by(|a, b| (a.atoms.len(), &a.atoms).cmp(&(b.atoms.len(), &b.atoms)));
        terms.dedup_by(|next, kept| {
            let is_alike = next.atoms == kept.atoms;
            if is_alike {
                kept.coefficient += next.coefficient;
            }
            is_alike
        });
        terms.retain(|term| term.coefficient != 0);
        if terms.len() > MAX_TERMS { Poly::LOST } else { Poly { terms, lost: false } }
    }

    /// By ascending degree.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn is_lost(&self) -> bool {
        self.lost
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.terms.iter().flat_map(|term| term.atoms.iter().copied())
    }

    pub fn constant_term(&self) -> i128 {
        self.terms.first().filter(|term| term.atoms.is_empty()).map_or(0, |term| term.coefficient)
    }

    pub fn as_constant(&self) -> Option<i128> {
        (!self.lost && self.atoms().next().is_none()).then(|| self.constant_term())
    }

    pub fn is_zero(&self) -> bool {
        self.as_constant() == Some(0)
    }

    /// The atom that this is a multiple of.
    pub fn as_scaled_atom(&self) -> Option<Atom> {
        let [term] = &self.terms[..] else { return None };
        let [atom] = term.atoms[..] else { return None };
        Some(atom)
    }

    /// The sum of what `replace` makes of each term.
    pub fn map_terms(&self, replace: impl FnMut(&Term) -> Poly) -> Poly {
        let parts: Vec<_> = self.terms.iter().map(replace).collect();
        let lost = self.lost || parts.iter().any(Poly::is_lost);
        if lost { Poly::LOST } else { Poly::sum(parts.into_iter().flat_map(|part| part.terms)) }
    }

    pub fn filter(&self, keep: impl Fn(&Term) -> bool) -> Poly {
        Poly { terms: self.terms.iter().filter(|term| keep(term)).cloned().collect(), lost: self.lost }
    }

    /// Replaces the atoms of this polynomial, but not those inside them.
    pub fn substitute(&self, mut value_of: impl FnMut(Atom) -> Option<Poly>) -> Poly {
        self.map_terms(|term| {
            let (mut kept, mut factors) = (Term { atoms: Vec::new(), coefficient: term.coefficient }, Vec::new());
            for &atom in &term.atoms {
                match value_of(atom) {
                    Some(value) => factors.push(value),
                    None => kept.atoms.push(atom),
                }
            }
            factors.iter().fold(Poly::from(kept), |product, factor| product * factor)
        })
    }

    /// `(q, r)` with `self = divisor * q + r`, where `q` takes the terms that divide exactly. Dividing
    /// `w * y + x` by `w` gives `(y, x)`. Nothing is said of the size of `r`.
    pub fn divide(&self, divisor: &Poly) -> (Poly, Poly) {
        let (mut quotient, mut rest) = (Poly::default(), self.clone());
        let Some(leading) = divisor.terms.last() else { return (quotient, rest) };
        for _ in 0..MAX_DEGREE {
            let step = Poly::sum(rest.terms.iter().filter_map(|term| term.over(leading)));
            if step.is_zero() {
                break;
            }
            (quotient, rest) = (quotient + &step, rest - divisor * &step);
        }
        (quotient, rest)
    }

    fn plus(&self, other: &Poly) -> Poly {
        if self.lost || other.lost { Poly::LOST } else { Poly::sum(self.terms.iter().chain(&other.terms).cloned()) }
    }

    fn minus(&self, other: &Poly) -> Poly {
        self.plus(&-other)
    }

    fn times(&self, other: &Poly) -> Poly {
        let products = self.terms.iter().flat_map(|term| other.terms.iter().map(|factor| term.times(factor)));
        if self.lost || other.lost { Poly::LOST } else { Poly::sum(products) }
    }
}

impl From<Term> for Poly {
    fn from(term: Term) -> Poly {
        Poly::sum([term])
    }
}

impl From<i128> for Poly {
    fn from(coefficient: i128) -> Poly {
        Term { atoms: Vec::new(), coefficient }.into()
    }
}

impl From<Atom> for Poly {
    fn from(atom: Atom) -> Poly {
        Term { atoms: vec![atom], coefficient: 1 }.into()
    }
}

impl Neg for &Poly {
    type Output = Poly;

    fn neg(self) -> Poly {
        let negate = |term: &Term| Term { coefficient: -term.coefficient, ..term.clone() };
        Poly { terms: self.terms.iter().map(negate).collect(), lost: self.lost }
    }
}

/// Lets formulas mix owned polynomials, borrowed ones and constants.
macro_rules! operators {
    ($($operator:ident $method:ident $body:ident),*) => {$(
        operators!(@left $operator $method $body, Poly);
        operators!(@left $operator $method $body, &Poly);
    )*};
    (@left $operator:ident $method:ident $body:ident, $left:ty) => {
        operators!(@one $operator $method, $left, Poly, |left, right| left.$body(&right));
        operators!(@one $operator $method, $left, &Poly, |left, right| left.$body(right));
        operators!(@one $operator $method, $left, i128, |left, right| left.$body(&right.into()));
    };
    (@one $operator:ident $method:ident, $left:ty, $right:ty, |$a:ident, $b:ident| $result:expr) => {
        impl $operator<$right> for $left {
            type Output = Poly;

            fn $method(self, $b: $right) -> Poly {
                let $a = self;
                $result
            }
        }
    };
}

operators!(Add add plus, Sub sub minus, Mul mul times);
