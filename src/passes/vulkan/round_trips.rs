//! Recognises pointer arithmetic that is done on integers, as in `(global int *)((size_t)p + 15 & ~15)`, and makes it a
//! `getelementptr` on the pointer that it started from.

use std::collections::HashSet;

use crate::llvm::{Builder, Function, Opcode, Value};

/// How many values one address may be computed from. It keeps the search linear.
const REACH: usize = 64;

pub fn shorten(function: Function) {
    for cast in function.instructions().filter(|inst| inst.is(Opcode::IntToPtr) && inst.ty().is_pointer()) {
        let address = cast.operand(0);
        let Some(pointer) = only_pointer_in(address) else { continue };
        let builder = Builder::before(cast);
        let distance = builder.sub(address, builder.cast(Opcode::PtrToInt, pointer, address.ty()));
        let moved = builder.gep(cast.context().i8(), pointer, &[distance]);
        cast.replace_with(builder.cast(Opcode::AddrSpaceCast, moved, cast.ty()));
    }
}

/// The one pointer that an integer is computed from, if it is sure to be available wherever the integer is.
fn only_pointer_in(address: Value) -> Option<Value> {
    let (mut pending, mut seen, mut found) = (vec![address], HashSet::new(), None);
    let mut dominates = true;
    while let Some(value) = pending.pop() {
        match value.opcode() {
            _ if !seen.insert(value) => {}
            _ if seen.len() > REACH => return None,
            Some(Opcode::PtrToInt) if *found.get_or_insert(value.operand(0)) != value.operand(0) => return None,
            None | Some(Opcode::PtrToInt | Opcode::Load | Opcode::Call) => {}
            Some(op) => {
                dominates &= op != Opcode::Phi;
                pending.extend(value.operands());
            }
        }
    }
    found.filter(|pointer| {
        pointer.ty().is_pointer() && (dominates || pointer.as_inst().is_none()) && always_carries(address, &seen)
    })
}

/// Whether the pointer flows into `address` on every path. In `c ? (size_t)p : saved`, the other arm may be any address.
fn always_carries(address: Value, sources: &HashSet<Value>) -> bool {
    // From all that may carry it, strike out those that do not. What is left includes the cycles through phis.
    let mut carriers = sources.clone();
    loop {
        let carries = |value: Value| carriers.contains(&value) || value.is_undefined();
        let is_idle = |value: &Value| match value.opcode() {
            Some(Opcode::PtrToInt) => false,
            None | Some(Opcode::Load | Opcode::Call | Opcode::ICmp) => true,
            Some(Opcode::Phi) => !value.operands().all(carries),
            Some(Opcode::Select) => !value.operands().skip(1).all(carries),
            Some(_) => !value.operands().any(carries),
        };
        let idle: Vec<_> = carriers.iter().copied().filter(is_idle).collect();
        if idle.is_empty() {
            return carriers.contains(&address);
        }
        carriers.retain(|value| !idle.contains(value));
    }
}
