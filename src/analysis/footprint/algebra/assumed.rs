//! Reads the conditions of a launch as polynomials, which is the reverse of [`super::spelling`].

use super::atoms::{Atoms, Id, Kind};
use super::condition::Condition;
use super::interval::Interval;
use super::poly::Poly;
use crate::kernel::launch_condition::{Expression, LaunchCondition};
use crate::target::queries::Query;

impl Atoms {
    /// Comes before the first atom is made, since an atom keeps the range that it starts with.
    pub(super) fn assume(&mut self, assumed: &[LaunchCondition]) {
        let mut relations = Vec::new();
        for condition in assumed {
            let Some(kind) = self.kind_of(&condition.expression) else {
                relations.push(condition);
                continue;
            };
            let limit = self.limits.entry(kind).or_insert(Interval::ANY);
            *limit = limit.intersect(Interval::new(condition.least.unwrap_or(Interval::ANY.low), condition.most));
        }
        self.facts = relations.into_iter().map(|condition| self.condition(condition)).collect();
    }

    pub fn condition(&self, condition: &LaunchCondition) -> Condition {
        let value = self.read(&condition.expression);
        let above = condition.least.map(|least| Condition::at_most(&least.into(), &value));
        Condition::All(above.into_iter().chain([Condition::at_most(&value, &condition.most.into())]).collect())
    }

    /// Of an expression that is one atom.
    fn kind_of(&self, expression: &Expression) -> Option<Kind> {
        match *expression {
            Expression::Argument(ref name) => {
                self.arguments.get_full(name).map(|(index, _, &bits)| Kind::Argument { index, bits })
            }
            Expression::Launch(Query::LocalSize, dimension) => Some(Kind::Launch(Id::GroupSize, dimension)),
            Expression::Launch(Query::NumGroups, dimension) => Some(Kind::Launch(Id::GroupCount, dimension)),
            _ => None,
        }
    }

    fn read(&self, expression: &Expression) -> Poly {
        match (expression, self.kind_of(expression)) {
            (_, Some(Kind::Launch(id, dimension))) => self.id(id, dimension),
            (_, Some(kind)) => self.poly(kind),
            (Expression::Launch(Query::GlobalSize, dimension), _) => self.global_size(*dimension),
            (Expression::Sum(terms), _) => terms.iter().fold(Poly::default(), |sum, (coefficient, factors)| {
                sum + factors.iter().fold(Poly::from(*coefficient), |product, factor| product * self.read(factor))
            }),
            _ => self.unknown(Interval::ANY),
        }
    }
}
