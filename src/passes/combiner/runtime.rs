//! A derived combiner for a runtime that kerf has no say in: RenderScript's, or that of the first `kerf.h`.
//!
//! Such a runtime starts every part with the initial value, has no room for hidden fields, and promises no order of
//! the elements. So this combiner takes the other part's copy of the initial value out again, and breaks ties by the
//! coordinates that the data holds.

use super::join::{self, TableEntry, for_each_entry};
use crate::analysis::body;
use crate::analysis::fold::{Column, Component, Fold, Operation, Selection, Start};
use crate::kernel::element::{Kernel, Memory, Reduction};
use crate::llvm::{Builder, Error, IntPredicate, Opcode, Optimizer, Result, Scratch, Value};

/// The combiner makes a copy of the initial value on the stack.
const MAX_START_BYTES: u64 = 64 << 10;

/// Larger data is not compared with the accumulator's own form.
const MAX_COMPARED_BYTES: u64 = 1024;

#[derive(Clone, PartialEq)]
pub struct Join {
    components: Vec<Component>,
    /// The reduction, if its initial value has to be taken out.
    start: Option<Reduction>,
}

impl Join {
    pub fn plan(fold: &Fold, start: &Start) -> Result<Join> {
        let (reduction, mut removes_start) = (start.reduction, false);
        for component in &fold.components {
            match component {
                Component::Operation(column, operation) => removes_start |= counts_again(*column, *operation, start)?,
                Component::Selection(selection) => {
                    let is_plain = selection.rule.is_some() && !selection.restarts && selection.payloads.is_empty();
                    if !is_plain && !selection.is_strict() {
                        let problem = "depends on which element is last, and the runtime keeps no order";
                        return Err(Error::new(format!("{} {problem}", selection.key)));
                    }
                }
            }
        }
        if removes_start {
            start.check_is_repeatable()?;
            if reduction.size > MAX_START_BYTES {
                return Err(Error::new("its data is large, and does not start as the identity"));
            }
        }
        Ok(Join { components: fold.components.clone(), start: removes_start.then(|| reduction.clone()) })
    }

    /// A key whose ties the runtime's order decides, since no coordinate goes with it.
    pub fn unbroken_tie(&self) -> Option<Column> {
        self.components.iter().find_map(|component| match component {
            Component::Selection(Selection { key, payloads, .. })
                if !payloads.is_empty() && payloads.iter().all(|payload| payload.coordinate.is_none()) =>
            {
                Some(*key)
            }
            _ => None,
        })
    }

    pub fn emit(&self, builder: &Builder, accumulator: Memory, other: Memory) {
        let start = self.start.as_ref().map(|reduction| reduction.fresh(builder));
        for component in &self.components {
            let data = [accumulator, other, start.unwrap_or(other)];
            for_each_entry(builder, component.key(), data, |[own, other, initial]| match *component {
                Component::Operation(column, operation) => {
                    let mut amount = other.load(column);
                    if let Some(inverse) = inverse_of(operation).filter(|_| start.is_some()) {
                        amount = builder.binary(inverse, amount, initial.load(column));
                    }
                    // What the other part holds if no element has touched the field.
                    let untouched = match start {
                        _ if operation.is_idempotent() => own.load(column),
                        Some(_) => initial.load(column),
                        None => join::identity(builder, operation, column.ty),
                    };
                    own.update(column, operation, amount, other, untouched);
                }
                Component::Selection(ref selection) => {
                    own.take_if(is_better(selection, other, own), other, selection.columns());
                }
            });
        }
    }

    /// Whether the accumulator, given the other part as an element, computes the very same values.
    pub fn equals_accumulator(&self, kernel: &Kernel, reduction: &Reduction, optimizer: &Optimizer) -> bool {
        if reduction.size > MAX_COMPARED_BYTES {
            return false;
        }
        let columns: Vec<_> = self.components.iter().flat_map(Component::columns).flat_map(Column::fields).collect();
        let (_scratch, context) = (Scratch::new(kernel.function.module()), kernel.function.context());
        let builder = &body::start_probe(kernel.function, context.i1().function(&[context.ptr(); 2]));
        let probe = builder.function();
        let entry = |data| TableEntry { builder, data, index: builder.i64(0) };
        let given = |index| Memory::at(probe.param(index).value(), reduction.size, 1);
        // Each field is one value in all the copies, however the ABI then passes them.
        let fields =
            [0, 1].map(|index| columns.iter().map(|&column| entry(given(index)).load(column)).collect::<Vec<_>>());
        let copy = |index: usize| {
            let copy = Memory::on_stack(builder, reduction.size, reduction.align);
            builder.memcpy(copy.address, given(index).address, copy.size, 1);
            for (&column, &value) in columns.iter().zip(&fields[index]) {
                entry(copy).store(column, value);
            }
            copy
        };
        let (by_accumulator, derived) = (copy(0), copy(0));
        kernel.accumulate(builder, by_accumulator, copy(1));
        self.emit(builder, derived, copy(1));
        let is_same = |column: &Column| {
            let bits = Column { ty: context.int(8 * column.bytes as u32), ..*column };
            builder.icmp(IntPredicate::EQ, entry(by_accumulator).load(bits), entry(derived).load(bits))
        };
        builder.ret(builder.all(columns.iter().map(is_same).collect::<Vec<_>>()));
        body::evaluate(probe, optimizer);
        body::scalarize(probe, optimizer);
        optimizer.run_on(probe, "gvn,linear-instcombine");
        body::returned_value(probe).is_some_and(|is_same| is_same.as_u64() == Some(1))
    }
}

/// Whether each part's copy of the initial value would change the result. Fails if it cannot be taken out.
fn counts_again(column: Column, operation: Operation, start: &Start) -> Result<bool> {
    if operation.is_idempotent() {
        return Ok(false);
    }
    let is_product = matches!(operation, Operation::Multiply | Operation::FloatMultiply);
    // Zero swallows a product, however often it counts.
    if start.is(column, 0) || (is_product && start.is(column, 1)) {
        return Ok(false);
    }
    match inverse_of(operation) {
        Some(_) => Ok(true),
        None => Err(Error::new(format!("{column} does not start as the identity, which the runtime needs"))),
    }
}

fn inverse_of(operation: Operation) -> Option<Opcode> {
    match operation {
        Operation::Add => Some(Opcode::Sub),
        Operation::FloatAdd => Some(Opcode::FSub),
        Operation::Xor | Operation::Parity => Some(Opcode::Xor),
        _ => None,
    }
}

fn is_better(selection: &Selection, other: TableEntry, own: TableEntry) -> Value {
    let (builder, key) = (own.builder, selection.key);
    let rule = selection.rule.expect("only selections with a rule are planned");
    let wins = join::wins(builder, rule, other.load(key), own.load(key));
    let mut is_earlier = None;
    for column in (0..3).filter_map(|axis| selection.payload_of_axis(axis)) {
        let compare = |predicate| builder.icmp(predicate, other.load(column), own.load(column));
        let is_lower = compare(IntPredicate::ULT);
        is_earlier =
            Some(is_earlier.map_or(is_lower, |within| builder.select(compare(IntPredicate::EQ), within, is_lower)));
    }
    is_earlier.map_or(wins, |is_earlier| {
        let loses = join::wins(builder, rule, own.load(key), other.load(key));
        builder.or(wins, builder.and(is_earlier, builder.not(loses)))
    })
}
