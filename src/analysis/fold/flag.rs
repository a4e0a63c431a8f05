//! Proves that a store is `old || f(element)`, `old && f(element)` or `old != f(element)`, however that is written.
//!
//! If the field starts as 0 or 1, and the step takes either to 0 or 1, it never holds anything else. An element can
//! then do only four things to it: keep it, set it, clear it or flip it. Trying both values shows which.

use super::cases::{self, Stuck, Supposition, Test};
use super::dataflow::Dataflow;
use super::model::Operation;
use super::start::Start;
use crate::llvm::{Inst, Store, Value};

pub fn prove(dataflow: &Dataflow, store: Store, start: &Start) -> Option<Operation> {
    let new = store.stored_value();
    let effects = cases::in_each(dataflow, &mut 0, |case| {
        let after = |held| {
            let case = case.supposing(Supposition::Flag(store, held));
            if case.is_zero_or_one(new) { case.holds(new, Test::LowBit) } else { Err(Stuck::Unknown) }
        };
        Ok(match (after(false)?, after(true)?) {
            (false, true) => None,
            (true, true) => Some(Operation::Any),
            (false, false) => Some(Operation::All),
            (true, false) => Some(Operation::Parity),
        })
    })?;
    let mut operations = effects.into_iter().flatten();
    let operation = operations.next().filter(|&first| operations.all(|other| other == first))?;
    let starts_as_flag =
        || start.value(dataflow.column(*store)).and_then(Value::as_u64).is_some_and(|value| value <= 1);
    if dataflow.sources(new).into_iter().any(loads_bool) || starts_as_flag() { Some(operation) } else { None }
}

/// Clang says of a `bool` that it lies in the range from 0 up to 2.
fn loads_bool(load: Inst) -> bool {
    let range = load.metadata("range").and_then(|range| range.as_tuple()).unwrap_or_default();
    range.iter().map(|end| end.as_u64()).eq([Some(0), Some(2)])
}
