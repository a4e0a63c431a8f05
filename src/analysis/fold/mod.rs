//! Proves that an accumulator is a *fold*: that runs of elements can be accumulated apart, and joined afterwards.
//!
//! ```c
//! s->squares += v * v;                              // an operation: old + f(element)
//! s->bins[v >> 4]++;                                // the same, on a table
//! if (v < s->least) { s->least = v; s->at = x; }    // a selection: a key, and a payload that goes with it
//! ```
//!
//! The proof has four phases.
//!
//! 1. [`step`] copies the accumulator into one function, the *step*, and brings that into a standard form. In it, each
//!    field is loaded and stored by itself, and [`branches`] that look at the data have become selects. [`packed`],
//!    [`promotions`] and [`extremes`] undo what the ABI, C and InstCombine each do to a field.
//! 2. [`dataflow`] finds the values that depend on the data. Every other value is a function of the element alone, and
//!    so is the same in whichever part the element lands. Only the stored values may depend on the data.
//! 3. Each store must be of a known kind: [`arithmetic`], a [`selection`], or a [`flag`].
//! 4. Stores that may hit the same bytes must be of the same kind. Together they make one [`Component`].
//!
//! Deriving adds functions to the module, so do it under a [`crate::llvm::Scratch`].

mod arithmetic;
mod branches;
mod cases;
mod dataflow;
mod extremes;
mod flag;
mod model;
mod offsets;
mod packed;
mod promotions;
mod selection;
mod start;
mod step;

pub use cases::{Comparison, Relation};
pub use model::{Column, Component, Operation, Order, Rule, Selection};
pub use offsets::Offsets;
pub use start::Start;

use std::collections::HashSet;

use super::origin::ByteOffset;
use crate::kernel::element::Kernel;
use crate::llvm::{Attr, AttrIndex, Attributed, Error, Function, Metadata, Result, Store, Value};
use dataflow::Dataflow;

pub struct Fold {
    /// No two have a byte in common. Bytes that are in none never change.
    pub components: Vec<Component>,
    /// Whether the accumulator reads some of the bytes that never change.
    pub reads_constants: bool,
    /// The accumulator as it was proved, with the parameters of a [`super::body::ElementBody`].
    pub step: Function,
    /// The step's values that depend on the data.
    pub dependent: HashSet<Value>,
    pub sites: Vec<SelectionSite>,
}

/// A place where the step updates a [`Selection`].
pub struct SelectionSite {
    pub component: usize,
    /// Stores a member that is taken from the element exactly when the whole selection is.
    pub store: Store,
    /// Which entry of the table it updates, counted in entries.
    pub entry: ByteOffset,
}

/// What one store, or a key's and its payloads' stores, do.
struct StoreGroup {
    component: Component,
    /// The key's comes first.
    stores: Vec<Store>,
}

impl Fold {
    /// An error gives the reason why nothing is proved.
    pub fn derive(kernel: &Kernel, start: &Start) -> Result<Fold> {
        start.check_can_move()?;
        let forms = step::forms(kernel, start.reduction, start.optimizer);
        let mut outcome = Fold::prove(forms[0], kernel, start).map_err(|reason| blame_checks(forms[0], reason));
        if let (Err(reason), Some(&second)) = (&outcome, forms.get(1)) {
            log::debug!("not proved: {}", reason.message);
            outcome = Fold::prove(second, kernel, start).or(outcome);
        }
        for form in forms.into_iter().filter(|&form| !outcome.as_ref().is_ok_and(|fold| fold.step == form)) {
            form.erase();
        }
        outcome
    }

    fn prove(step: Function, kernel: &Kernel, start: &Start) -> Result<Fold> {
        let reduction = start.reduction;
        step::standardize(step, reduction, start.optimizer);
        log::debug!("proving that '{}' is a fold; its step is:", kernel.name);
        for inst in step.instructions() {
            log::debug!("  {}", inst.value());
        }
        step::check_effects(step)?;
        let dataflow = Dataflow::of(step, reduction);
        dataflow.check()?;

        let updates = classify(&dataflow, start)?;
        let mut components = gather(&updates)?;
        let columns = || components.iter().flat_map(Component::columns);
        if let Some(constant) = dataflow.constants().find(|read| columns().any(|column| column.overlaps(read))) {
            return Err(mixed_kinds(constant));
        }
        let sites = updates.iter().filter_map(|update| site(update, &components, &dataflow).transpose());
        let sites = sites.collect::<Result<_>>()?;
        let reads_constants = dataflow.constants().next().is_some();
        if reads_constants {
            // Each part needs its own copy of them.
            start.check_is_repeatable()?;
        } else if let Some(whole) = as_one_table(&components, reduction.size) {
            components = vec![whole];
        }
        Ok(Fold { components, reads_constants, step, dependent: dataflow.dependent, sites })
    }

    /// Makes the step fit to run on a part. That may overflow, or hold an infinity, where the plain loop's data does not.
    pub fn make_step_general(&self) {
        for inst in self.step.instructions() {
            inst.set_metadata(dataflow::OFFSETS, Metadata::NULL);
            if self.dependent.contains(&inst.value()) {
                inst.drop_poison();
            }
        }
        for index in 0..self.step.param_count() {
            self.step.remove_attribute(AttrIndex::Param(index), Attr::NoAlias);
        }
    }
}

fn classify(dataflow: &Dataflow, start: &Start) -> Result<Vec<StoreGroup>> {
    let mut updates = Vec::new();
    for stores in dataflow.groups()? {
        let column = dataflow.column(*stores[0]);
        let alone = Some(stores[0]).filter(|_| stores.len() == 1);
        let component = if let Some(operation) = alone.and_then(|store| arithmetic::prove(dataflow, store)) {
            Component::Operation(column, operation)
        } else if let Some(component) = selection::prove(dataflow, &stores) {
            component
        } else if let Some(operation) = alone.and_then(|store| flag::prove(dataflow, store, start)) {
            Component::Operation(column, operation)
        } else {
            return Err(unknown_kind(dataflow, &stores));
        };
        log::debug!("{component:?}");
        updates.push(StoreGroup { component, stores });
    }
    Ok(updates)
}

fn unknown_kind(dataflow: &Dataflow, stores: &[Store]) -> Error {
    let column = dataflow.column(*stores[0]);
    let message = match stores.get(1) {
        None => {
            format!("the new value of {column} is no sum, product, minimum, maximum or bit operation of the old one")
        }
        Some(&other) => {
            format!("{} depends on {column}, and not as the payload of a minimum or maximum", dataflow.column(*other))
        }
    };
    Error::new(message).located(stores.iter().find_map(|store| store.stored_value().location().or(store.location())))
}

/// Joins the updates that may hit the same bytes.
fn gather(updates: &[StoreGroup]) -> Result<Vec<Component>> {
    let mut components: Vec<Component> = Vec::new();
    for update in updates {
        let mut component = update.component.clone();
        while let Some(index) = components.iter().position(|other| other.overlaps(&component)) {
            let other = components.remove(index);
            component = other.union(&component).ok_or_else(|| mixed_kinds(other.key()))?;
        }
        components.push(component);
    }
    components.sort_by_key(|component| component.key().offsets.first);
    Ok(components)
}

/// One table over all the data, if all of it is of one kind. That also serves code which runs past the end of a row, as
/// `bins[0][k]` does when it treats a matrix as flat.
fn as_one_table(components: &[Component], size: u64) -> Option<Component> {
    let &Component::Operation(column, operation) = components.iter().find(|it| it.key().is_table())? else {
        return None;
    };
    let last = size.checked_sub(column.bytes).filter(|last| last.is_multiple_of(column.bytes))?;
    let whole = Component::Operation(Column { offsets: Offsets::between(0, last, column.bytes), ..column }, operation);
    let covers_all = components.iter().all(|component| whole.union(component).as_ref() == Some(&whole));
    if covers_all { Some(whole) } else { None }
}

/// The checks of -fsanitize=undefined and -ftrapv look at the data and its address, which hides any other reason.
fn blame_checks(step: Function, reason: Error) -> Error {
    let is_check = |callee: Function| callee.name().starts_with("__ubsan_") || callee.name() == "llvm.ubsantrap";
    if step.callees().any(is_check) {
        reason.context("with checks for undefined behaviour compiled in")
    } else {
        reason
    }
}

fn mixed_kinds(column: Column) -> Error {
    Error::new(format!("{column} may be used in two different ways"))
}

fn site(update: &StoreGroup, components: &[Component], dataflow: &Dataflow) -> Result<Option<SelectionSite>> {
    let Component::Selection(_) = update.component else { return Ok(None) };
    let component = components.iter().position(|it| it.overlaps(&update.component)).expect("it was gathered");
    let key = components[component].key();
    let entry = dataflow.entry(*update.stores[0], key.offsets).ok_or_else(|| mixed_kinds(key))?;
    // Where keys tie, only a payload shows whether the element was taken.
    let store = *update.stores.last().expect("the key's store");
    Ok(Some(SelectionSite { component, store, entry }))
}
