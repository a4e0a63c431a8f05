//! What a branch tests.

use super::poly::Poly;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    NonNegative(Poly),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub const TRUE: Condition = Condition::All(Vec::new());

    pub fn at_most(left: &Poly, right: &Poly) -> Condition {
        Condition::NonNegative(right - left)
    }

    pub fn less(left: &Poly, right: &Poly) -> Condition {
        Condition::NonNegative(right - left - 1)
    }

    pub fn equal(left: &Poly, right: &Poly) -> Condition {
        Condition::All(vec![Condition::at_most(left, right), Condition::at_most(right, left)])
    }

    pub fn negated(&self) -> Condition {
        match self {
            Condition::NonNegative(poly) => Condition::NonNegative(-poly - 1),
            Condition::All(parts) => Condition::Any(parts.iter().map(Condition::negated).collect()),
            Condition::Any(parts) => Condition::All(parts.iter().map(Condition::negated).collect()),
        }
    }

    pub fn map(&self, change: &impl Fn(&Poly) -> Poly) -> Condition {
        match self {
            Condition::NonNegative(poly) => Condition::NonNegative(change(poly)),
            Condition::All(parts) => Condition::All(parts.iter().map(|part| part.map(change)).collect()),
            Condition::Any(parts) => Condition::Any(parts.iter().map(|part| part.map(change)).collect()),
        }
    }

    /// The parts that must each hold, none of which is an `All`.
    pub fn conjuncts(&self) -> Vec<&Condition> {
        if let Condition::All(parts) = self {
            parts.iter().flat_map(Condition::conjuncts).collect()
        } else {
            vec![self]
        }
    }

    pub fn polys(&self) -> Vec<&Poly> {
        match self {
            Condition::NonNegative(poly) => vec![poly],
            Condition::All(parts) | Condition::Any(parts) => parts.iter().flat_map(Condition::polys).collect(),
        }
    }
}
