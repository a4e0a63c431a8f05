//! Writes polynomials as expressions for people and hosts, with `global_id(0)` and `global_size(0)` put back together.

use super::atoms::{Atoms, Id, Kind, View};
use super::poly::{Atom, Poly, Term};
use crate::kernel::launch_condition::{Expression, LaunchCondition};
use crate::target::queries::Query;

/// Longer text than this, inside one atom, helps nobody.
const MAX_ATOM_LENGTH: usize = 120;

/// An upper bound that a proof supposes, and that the launch must therefore keep.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ceiling {
    pub condition: LaunchCondition,
    /// At least zero while the bound is kept.
    pub slack: Poly,
}

impl Atoms {
    /// `poly <= limit`
    pub fn ceiling(&self, poly: &Poly, limit: i128) -> Ceiling {
        let constant = poly.constant_term();
        let expression = self.spell(&(poly - constant));
        Ceiling { condition: LaunchCondition { least: None, expression, most: limit - constant }, slack: -poly + limit }
    }

    pub fn spell(&self, poly: &Poly) -> Expression {
        if poly.is_lost() {
            return Expression::Unknown;
        }
        let (multiples, rest) = self.split_global_ids(poly, [2, 1, 0]);
        let mut terms = Vec::new();
        for (dimension, times) in multiples {
            for term in times.terms().iter().rev() {
                let global_id = Expression::Launch(Query::GlobalId, dimension);
                terms.push((term.coefficient, [self.factors(term), vec![global_id]].concat()));
            }
        }
        terms.extend(rest.terms().iter().rev().map(|term| (term.coefficient, self.factors(term))));
        Expression::Sum(terms)
    }

    /// Takes out the multiple of each dimension's global id, in this order, where that leaves fewer terms. Returns the
    /// dimensions with their multipliers, and what is left.
    pub fn split_global_ids(&self, poly: &Poly, dimensions: [usize; 3]) -> (Vec<(usize, Poly)>, Poly) {
        let (mut multiples, mut rest) = (Vec::new(), poly.clone());
        for dimension in dimensions {
            let (times, others) = rest.divide(&self.global_id(dimension));
            if !times.is_zero() && others.terms().len() < rest.terms().len() {
                multiples.push((dimension, times));
                rest = others;
            }
        }
        (multiples, rest)
    }

    fn factors(&self, term: &Term) -> Vec<Expression> {
        let mut factors: Vec<_> = term.atoms.iter().map(|&atom| self.spell_atom(atom)).collect();
        for dimension in 0..3 {
            let find = |query| factors.iter().position(|each| *each == Expression::Launch(query, dimension));
            if let (Some(size), Some(count)) = (find(Query::LocalSize), find(Query::NumGroups)) {
                factors[size] = Expression::Launch(Query::GlobalSize, dimension);
                factors.remove(count);
            }
        }
        factors
    }

    fn spell_atom(&self, atom: Atom) -> Expression {
        let spell = |poly: &Poly| Box::new(self.spell(poly));
        let expression = match &*self.kind(atom) {
            Kind::Launch(Id::Local, dimension) => Expression::Launch(Query::LocalId, *dimension),
            Kind::Launch(Id::Group, dimension) => Expression::Launch(Query::GroupId, *dimension),
            Kind::Launch(Id::GroupSize, dimension) => Expression::Launch(Query::LocalSize, *dimension),
            Kind::Launch(Id::GroupCount, dimension) => Expression::Launch(Query::NumGroups, *dimension),
            Kind::Argument { index, .. } => {
                return Expression::Argument(self.arguments.get_index(*index).expect("a name").0.clone());
            }
            Kind::Iteration(0) => Expression::Iteration,
            Kind::Wrap { view, bits, value } => {
                Expression::Wrap { is_signed: *view == View::Signed, bits: *bits, value: spell(value) }
            }
            Kind::Quotient(a, b) => Expression::Quotient(spell(a), spell(b)),
            Kind::Remainder(a, b) => Expression::Remainder(spell(a), spell(b)),
            Kind::Minimum(a, b) => Expression::Minimum(spell(a), spell(b)),
            Kind::Iteration(_) | Kind::Byte(_) | Kind::Pure { .. } | Kind::Unknown { .. } => Expression::Unknown,
        };
        if expression.to_string().len() > MAX_ATOM_LENGTH { Expression::Unknown } else { expression }
    }
}
