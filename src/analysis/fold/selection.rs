//! Proves that some stores keep the least or greatest key, and the payloads that came with it.
//!
//! The stored values form a *tuple*, with the key first. A tuple is *selected* if in every case it is one of these:
//!
//! - The old values.
//! - Values that do not depend on the data. That is a restart.
//! - The outcome of a *contest* between the key of another selected tuple, the incumbent, and a candidate. The two can
//!   be related in only four ways. For each, the tuple must come out as the incumbent's or as the candidate's, whole.
//!
//! Which relations let the candidate win is the rule, and all contests must have the same one. So
//! `if (!(v >= old))` and `old <= v ? old : v` are recognised alike, and neither is taken for `if (v < old)`, from
//! which they differ on a NaN.

use std::collections::HashSet;

use super::cases::{self, Case, Comparison, Relation, Stuck, Supposition};
use super::dataflow::Dataflow;
use super::model::{Component, Operation, Order, Payload, Rule, Selection};
use crate::analysis::body;
use crate::llvm::{Opcode, Store, Value};

type Tuple = Vec<Value>;

/// What one case shows of a tuple.
#[derive(Default)]
struct Finding {
    /// These must be selected too.
    earlier: Vec<Tuple>,
    /// What the element may put in their place.
    taken: Option<Tuple>,
    rule: Option<Rule>,
    restarts: bool,
}

/// `stores` are the key's, then the payloads'.
pub fn prove(dataflow: &Dataflow, stores: &[Store]) -> Option<Component> {
    let (key, payloads) = stores.split_first()?;
    let columns: Vec<_> = stores.iter().map(|&store| dataflow.column(*store)).collect();
    let is_apart = |index: usize| !columns[..index].iter().any(|column| column.overlaps(&columns[index]));
    let is_record =
        payloads.iter().all(|&store| dataflow.is_same_entry(key.inst(), *store)) && (0..stores.len()).all(is_apart);
    if !is_record || !dataflow.is_undisturbed(stores) {
        return None;
    }

    let stored: Tuple = stores.iter().map(|store| store.stored_value()).collect();
    let (mut pending, mut seen, mut findings, mut spent) = (vec![stored], HashSet::new(), Vec::new(), 0);
    while let Some(tuple) = pending.pop() {
        // A loop's tuple comes up again, and is then selected by induction.
        if seen.insert(tuple.clone()) {
            let found = cases::in_each(dataflow, &mut spent, |case| examine(dataflow, case, stores, &tuple))?;
            pending.extend(found.iter().flat_map(|finding| finding.earlier.clone()));
            findings.extend(found);
        }
    }

    let rule = findings.iter().find_map(|finding| finding.rule);
    let taken: Vec<_> = findings.iter().filter_map(|finding| finding.taken.as_ref()).collect();
    if taken.is_empty() || findings.iter().any(|finding| finding.rule.is_some() && finding.rule != rule) {
        return None;
    }
    let restarts = findings.iter().any(|finding| finding.restarts);
    let payload = |index: usize| {
        let is_axis = |&axis: &usize| taken.iter().all(|tuple| is_coordinate(dataflow, tuple[index], axis));
        Payload { column: columns[index], coordinate: (0..3).find(is_axis) }
    };
    let selection = Selection { key: columns[0], payloads: (1..stores.len()).map(payload).collect(), rule, restarts };
    Some(as_operation(&selection, &taken).unwrap_or(Component::Selection(selection)))
}

/// The selections in which the order of the elements cannot show.
fn as_operation(selection: &Selection, taken: &[&Tuple]) -> Option<Component> {
    let operation = match selection.rule {
        _ if !selection.payloads.is_empty() || !selection.key.ty.is_int() => return None,
        Some(Rule { order, least, .. }) if !selection.restarts => {
            Operation::Extreme { signed: order == Order::Signed, least }
        }
        None if taken[0][0].as_u64().is_some() && taken.iter().all(|tuple| tuple[0] == taken[0][0]) => {
            Operation::Set(taken[0][0])
        }
        _ => return None,
    };
    Some(Component::Operation(selection.key, operation))
}

fn is_coordinate(dataflow: &Dataflow, value: Value, axis: usize) -> bool {
    let coordinate = body::coordinate(dataflow.step, axis);
    value.source_of(Opcode::ZExt).or(value.source_of(Opcode::SExt)).unwrap_or(value) == coordinate
}

fn examine(dataflow: &Dataflow, case: Case, stores: &[Store], tuple: &Tuple) -> Result<Finding, Stuck> {
    let resolved = resolve(case, tuple)?;
    if resolved.iter().zip(stores).all(|(&value, &store)| dataflow.is_old_value(value, store)) {
        return Ok(Finding::default());
    }
    if is_from_element(dataflow, &resolved) {
        return Ok(restart(resolved));
    }
    if let (_, Some(comparison)) = case.resolve(tuple[0])? {
        return contest(dataflow, case, tuple, comparison);
    }
    // What remains is a tuple that a loop carries.
    let block = resolved[0].as_phi().ok_or(Stuck::Unknown)?.block();
    let phis = resolved.iter().map(|value| value.as_phi().filter(|phi| phi.block() == block));
    let phis: Vec<_> = phis.collect::<Option<_>>().ok_or(Stuck::Unknown)?;
    let along = |from| phis.iter().filter_map(|phi| Some(phi.incoming().find(|edge| edge.1 == from)?.0)).collect();
    Ok(Finding { earlier: block.predecessors().map(along).collect(), ..Finding::default() })
}

fn resolve(case: Case, tuple: &Tuple) -> Result<Tuple, Stuck> {
    tuple.iter().map(|&value| Ok(case.resolve(value)?.0)).collect()
}

fn is_from_element(dataflow: &Dataflow, tuple: &[Value]) -> bool {
    !tuple.iter().any(|&value| dataflow.depends(value))
}

fn restart(taken: Tuple) -> Finding {
    Finding { taken: Some(taken), restarts: true, ..Finding::default() }
}

fn contest(dataflow: &Dataflow, case: Case, tuple: &Tuple, comparison: Comparison) -> Result<Finding, Stuck> {
    let order = comparison.order().filter(|_| !comparison.candidate.ty().is_pointer()).ok_or(Stuck::Unknown)?;
    let is_float = order == Order::Float;
    let keys_show_ties = is_float && !comparison.inst.ignores_signed_zeros();
    let incumbent = case.resolve(comparison.incumbent)?.0;
    let outcome = |relation| resolve(case.supposing(Supposition::Related(comparison, relation)), tuple);
    let [less, mut equal, greater] = [outcome(Relation::Less)?, outcome(Relation::Equal)?, outcome(Relation::Greater)?];
    // Where equal keys have equal bits, the payloads alone say who won.
    let is_a_key = |outcome: &Tuple| [incumbent, comparison.candidate].contains(&outcome[0]);
    let alike = [&less, &greater].into_iter().find(|other| is_a_key(other) && other[1..] == equal[1..]);
    if let Some(alike) = alike.filter(|_| !keys_show_ties && is_a_key(&equal)) {
        equal = alike.clone();
    }
    let unordered =
        if is_float && !comparison.inst.ignores_nans() { Some(outcome(Relation::Unordered)?) } else { None };
    let outcomes = || [&less, &equal, &greater].into_iter().chain(&unordered);

    // After a restart the incumbent is the element's own, and so is the winner.
    if !dataflow.depends(incumbent) {
        let is_restart = outcomes().all(|outcome| is_from_element(dataflow, outcome));
        return if is_restart { Ok(restart(less.clone())) } else { Err(Stuck::Unknown) };
    }
    // Another condition may have settled the matter.
    if outcomes().all(|outcome| *outcome == less) {
        return Ok(Finding { earlier: vec![less.clone()], ..Finding::default() });
    }

    let least = greater[0] == incumbent;
    let (taken, kept) = if least { (&less, &greater) } else { (&greater, &less) };
    let is_contest = kept[0] == incumbent && taken[0] == comparison.candidate && is_from_element(dataflow, taken);
    if !is_contest || !outcomes().all(|outcome| outcome == taken || outcome == kept) {
        return Err(Stuck::Unknown);
    }
    let shows_ties = keys_show_ties || tuple.len() > 1;
    let takes_nans = unordered.as_ref() == Some(taken);
    let rule = Rule { order, least, takes_ties: shows_ties && equal == *taken, takes_nans, shows_ties };
    Ok(Finding { earlier: vec![kept.clone()], taken: Some(taken.clone()), rule: Some(rule), restarts: false })
}
