//! What a proof may take for granted about a launch. All of it goes into the contract.

use indexmap::IndexSet;

use super::arguments::{Actual, Name, scaled};
use super::binding::Binding;
use super::copies::Copies;
use crate::analysis::footprint::algebra::{Atoms, Interval, Prover, View};
use crate::analysis::footprint::{Effects, Footprint};
use crate::analysis::origin::AccessKind;
use crate::kernel::grid::volume;
use crate::kernel::grid_plan::{Assumption, Plan, Relation};
use crate::kernel::launch_condition::{Expression, LaunchCondition};
use crate::llvm::{Error, Result};
use crate::target::queries::{Dimension, Query, Read};

#[derive(Clone)]
pub struct Facts<'a> {
    binding: &'a Binding<'a>,
    pub conditions: IndexSet<LaunchCondition>,
    /// Those in which the launch may have more than one work-item.
    pub dimensions: [bool; 3],
}

impl<'a> Facts<'a> {
    /// The clauses are those of `plan`, which may have more than the plan that the copies were made for.
    pub fn stated(copies: &Copies<'a>, plan: &Plan) -> Result<Facts<'a>> {
        let binding = copies.binding;
        let assumed: Vec<_> = plan.assumptions.iter().map(|assumption| (assumption, relation(assumption))).collect();
        let formulas =
            assumed.iter().map(|(_, it)| &it.expression).chain(binding.actuals().filter_map(Actual::formula));
        let factors: Vec<_> = formulas.flat_map(Expression::factors).collect();
        let dimensions = [0, 1, 2].map(|dimension| {
            dimension == 0
                || [plan.block, binding.required_group_size].iter().flatten().any(|size| size[dimension] > 1)
                || factors.iter().any(|factor| matches!(factor, Expression::Launch(_, each) if *each == dimension))
                || copies.effects().any(|effects| effects.dimensions()[dimension])
        });
        let mut facts = Facts { binding, conditions: IndexSet::new(), dimensions };
        if let Some(size) = plan.block {
            facts.add_block(size)?;
        }
        facts.add_formulas()?;
        for (assumption, condition) in assumed {
            let explain =
                |error: Error| error.context(format!("in '{assumption}'")).located(Some(assumption.location.clone()));
            facts
                .add_signs(&condition.expression)
                .and_then(|()| facts.add(facts.as_range(condition)))
                .map_err(explain)?;
        }
        for dimension in (1..3).filter(|&dimension| dimensions[dimension] && has_flat_groups(copies, dimension)) {
            // A clause that says otherwise stands.
            if binding.required_group_size.is_none() {
                facts.add(group_size(dimension, 1)).ok();
            }
        }
        Ok(facts)
    }

    /// With the names that must not be negative for the stages to agree, if that says anything new.
    ///
    /// `int i < n` and `size_t i < n` are the same guard only for such an `n`. Likewise for a count that one stage takes
    /// in fewer bits, and for the order of `i / w` and `i % w`.
    pub fn with_counts(&self, stages: &[Footprint]) -> Option<Facts<'a>> {
        let (names, mut more) = (&self.binding.names, self.clone());
        let read = stages.iter().flat_map(|each| [each.unsigned_arguments(), each.divisor_arguments()]).flatten();
        let mut counts: Vec<_> =
            read.chain((0..names.len()).filter(|&index| names[index].narrowed.is_some())).collect();
        counts.sort_unstable();
        counts.dedup();
        for condition in counts.into_iter().filter_map(|index| count(&names[index])) {
            // One that contradicts the plan is left out.
            more.add(condition).ok();
        }
        (more.conditions.len() > self.conditions.len()).then_some(more)
    }

    /// For a function whose parameters are `names`.
    pub fn atoms<'n>(&self, names: impl Iterator<Item = &'n Name>) -> Atoms {
        let arguments = names.map(|name| (name.text.clone(), name.slot.ty.int_bits().unwrap_or(64))).collect();
        Atoms::new(self.binding.groups(), arguments, &Vec::from_iter(self.conditions.iter().cloned()))
    }

    /// Whether they rest on how the range is cut into work-groups, or on where it ends.
    pub fn concern_sizes(&self) -> bool {
        self.conditions
            .iter()
            .flat_map(|it| it.expression.factors())
            .any(|factor| matches!(factor, Expression::Launch(..)))
    }

    /// Leaves out what is known already.
    fn add(&mut self, condition: LaunchCondition) -> Result<()> {
        let atoms = self.atoms(self.binding.names.values());
        let (prover, wanted) = (Prover::new(&atoms, &[]), atoms.condition(&condition));
        if prover.refutes(&wanted) || condition.least.is_some_and(|least| least > condition.most) {
            let known = self.conditions.iter().map(|each| format!(" and with {each}")).collect::<String>();
            return Err(Error::new(format!(
                "no launch can keep {condition}, with the stages' types and limits{known}"
            )));
        }
        if !prover.holds(&wanted) {
            self.conditions.insert(condition);
        }
        Ok(())
    }

    fn add_block(&mut self, size @ [x, y, z]: [u32; 3]) -> Result<()> {
        let groups = self.binding.groups();
        let limit = match (groups.required, groups.at_most) {
            (Some(other @ [x, y, z]), _) if other != size => format!("a stage requires {x}, {y}, {z}"),
            (_, Some(most)) if volume(size) > most => format!("the stages and the device allow {most} work-items"),
            _ => {
                let dimensions = self.dimensions;
                return (0..3)
                    .filter(|&each| dimensions[each])
                    .try_for_each(|each| self.add(group_size(each, size[each])));
            }
        };
        Err(Error::new(format!("no launch can keep 'block {x}, {y}, {z}': {limit}")))
    }

    /// A formula's value must fit the parameter, as it would have had to on the host.
    fn add_formulas(&mut self) -> Result<()> {
        for actual in self.binding.actuals() {
            let (expression, Interval { low, high }) = match actual {
                Actual::Formula(formula, view, bits) => (formula.clone(), view.range(*bits)),
                Actual::Part(_, bytes) => (bytes.clone(), View::Signed.range(64)),
                _ => continue,
            };
            self.add_signs(&expression)?;
            self.add(LaunchCondition { least: Some(low), expression, most: high })?;
        }
        Ok(())
    }

    /// The prover reads names as signed. So a name that may be unsigned must have the same value either way.
    fn add_signs(&mut self, expression: &Expression) -> Result<()> {
        let names = self.binding.integers_in(expression)?.into_iter().map(|index| &self.binding.names[index]);
        names.filter(|name| !name.is_known_signed()).filter_map(count).try_for_each(|condition| self.add(condition))
    }

    /// Spells `3 - n <= 0` as a range of `n`, which the prover can use in more places.
    fn as_range(&self, condition: LaunchCondition) -> LaunchCondition {
        let Expression::Sum(terms) = &condition.expression else { return condition };
        let (constants, others): (Vec<_>, Vec<_>) = terms.iter().partition(|(_, factors)| factors.is_empty());
        let [(sign @ (1 | -1), factors)] = others[..] else { return condition };
        let [expression] = &factors[..] else { return condition };
        let constant: i128 = constants.iter().map(|(constant, _)| constant).sum();
        let bound = sign * (condition.most - constant);
        let bits =
            if let Expression::Argument(text) = expression { self.binding.names[text].slot.count_bits() } else { None };
        let (least, most) = match (condition.least, sign) {
            (Some(_), _) => (Some(bound), bound),
            (None, 1) => (None, bound),
            (None, _) => (Some(bound), View::Signed.range(bits.unwrap_or(32)).high),
        };
        LaunchCondition { least, expression: expression.clone(), most }
    }
}

fn relation(assumption: &Assumption) -> LaunchCondition {
    let expression =
        Expression::Sum([scaled(&assumption.lesser.terms, 1), scaled(&assumption.greater.terms, -1)].concat());
    let (least, most) = match assumption.relation {
        Relation::Below => (None, -1),
        Relation::AtMost => (None, 0),
        Relation::Equal => (Some(0), 0),
    };
    LaunchCondition { least, expression, most }
}

fn count(name: &Name) -> Option<LaunchCondition> {
    let most = View::Signed.range(name.narrowed.or(name.slot.count_bits())?).high;
    Some(LaunchCondition { least: Some(0), expression: Expression::Argument(name.text.clone()), most })
}

fn group_size(dimension: usize, size: u32) -> LaunchCondition {
    LaunchCondition {
        least: Some(size.into()),
        expression: Expression::Launch(Query::LocalSize, dimension),
        most: size.into(),
    }
}

/// Whether the stages tell work-groups apart in this dimension, but not work-items. A second work-item would then repeat
/// every store of the first, which is a race within one stage.
fn has_flat_groups(copies: &Copies, dimension: usize) -> bool {
    let is_of_group = |read: &Read| {
        matches!(read.query, Query::GroupId | Query::NumGroups | Query::FullGroups | Query::PartialGroupSize)
    };
    let is_elsewhere =
        |read: &Read| matches!(read.dimension, Dimension::Constant(other) if other as usize != dimension);
    let is_blind = |effects: &Effects| {
        effects.reads.iter().all(|(_, read)| is_of_group(read) || is_elsewhere(read))
            && effects.opaque_calls.is_empty()
            && effects.collectives.len() == effects.barriers.len()
            && effects.touches.iter().all(|touch| touch.kind != AccessKind::Update)
    };
    copies.effects().all(is_blind)
}
