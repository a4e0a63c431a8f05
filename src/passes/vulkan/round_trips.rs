//! Recognises pointer arithmetic that is done on integers, as in `(global int *)((size_t)p + 15 & ~15)`, and makes it a
//! `getelementptr` on the pointer that it started from.

use std::collections::{HashMap, HashSet};

use crate::analysis::origin::{Origins, Root};
use crate::llvm::{Builder, Function, Inst, Opcode, Value};

/// How many values one address may be computed from. It keeps the search linear.
const REACH: usize = 64;

pub fn shorten(function: Function) {
    let is_cast = |inst: &Inst| inst.is(Opcode::IntToPtr) && inst.ty().is_pointer();
    let casts: Vec<_> = function.instructions().filter(is_cast).collect();
    if casts.is_empty() {
        return;
    }
    let objects = objects_of_addresses(function);
    for cast in casts {
        let address = cast.operand(0);
        let Some(pointer) = only_pointer_in(address, &objects) else { continue };
        let builder = Builder::before(cast);
        let distance = builder.sub(address, builder.cast(Opcode::PtrToInt, pointer, address.ty()));
        let moved = builder.gep(cast.context().i8(), pointer, &[distance]);
        cast.replace_with(builder.cast(Opcode::AddrSpaceCast, moved, cast.ty()));
    }
}

/// The object of each `ptrtoint` that has a known one. LLVM turns the address of a phi into a phi of addresses.
fn objects_of_addresses(function: Function) -> HashMap<Value, Value> {
    let origins = Origins::of(function);
    let casts = function.instructions().filter(|inst| inst.is(Opcode::PtrToInt) && inst.operand(0).ty().is_pointer());
    let object = |cast: Inst| match origins.root(cast.operand(0))? {
        root @ (Root::Argument(_) | Root::Global(_)) => Some((cast.value(), root.value())),
        Root::Alloca(slot) if slot.block() == function.entry() => Some((cast.value(), slot.value())),
        _ => None,
    };
    casts.filter_map(object).collect()
}

/// The one pointer that an integer is computed from, if it is sure to be available wherever the integer is.
fn only_pointer_in(address: Value, objects: &HashMap<Value, Value>) -> Option<Value> {
    let source = |cast: Value| objects.get(&cast).copied().unwrap_or(cast.operand(0));
    let (mut pending, mut seen, mut found) = (vec![address], HashSet::new(), None);
    let mut dominates = true;
    while let Some(value) = pending.pop() {
        match value.opcode() {
            _ if !seen.insert(value) => {}
            _ if seen.len() > REACH => return None,
            Some(Opcode::PtrToInt) if *found.get_or_insert(source(value)) != source(value) => return None,
            None | Some(Opcode::PtrToInt | Opcode::Load | Opcode::Call) => {}
            Some(op) => {
                dominates &= op != Opcode::Phi;
                pending.extend(value.operands());
            }
        }
    }
    let is_object = |pointer: Value| seen.iter().any(|cast| objects.get(cast) == Some(&pointer));
    let is_available = |pointer: Value| dominates || pointer.as_inst().is_none() || is_object(pointer);
    found.filter(|&pointer| pointer.ty().is_pointer() && is_available(pointer) && always_carries(address, &seen))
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
            // The distance between two addresses is not one.
            Some(Opcode::Sub) if value.operands().all(|operand| operand.is(Opcode::PtrToInt)) => true,
            Some(_) => !value.operands().any(carries),
        };
        let idle: Vec<_> = carriers.iter().copied().filter(is_idle).collect();
        if idle.is_empty() {
            return carriers.contains(&address);
        }
        carriers.retain(|value| !idle.contains(value));
    }
}
