//! Recognises pointer arithmetic that is done on integers, as in `(global int *)((size_t)p + 15 & ~15)`, and makes it a
//! `getelementptr` on the pointer that it started from.
//!
//! `inttoptr(address)` becomes `p + (address - ptrtoint(p))`, which is the same number for any `p`. It is also in the right
//! object if `p` is the only pointer that `address` is computed from, and flows into it on every path.

use std::collections::{HashMap, HashSet};

use super::packed::int_to_pointer_casts;
use crate::analysis::origin::{Origins, Root};
use crate::llvm::{Builder, Function, Inst, Opcode, Value};

/// How many values one address may be computed from. It keeps the search linear.
const REACH: usize = 64;

pub fn shorten(function: Function) {
    let casts = int_to_pointer_casts(function);
    if casts.is_empty() {
        return;
    }
    let objects = objects_of_addresses(function);
    for (cast, address) in casts {
        let Some(pointer) = only_pointer_in(address, &objects) else { continue };
        log::debug!("  {} is an offset from {pointer}", cast.value());
        let builder = Builder::before(cast);
        let distance = builder.sub(address, builder.cast(Opcode::PtrToInt, pointer, address.ty()));
        let moved = builder.gep(cast.context().i8(), pointer, &[distance]);
        cast.replace_with(builder.cast(Opcode::AddrSpaceCast, moved, cast.ty()));
    }
}

/// The object of each `ptrtoint` that has a known one. LLVM turns the address of a phi into a phi of addresses.
fn objects_of_addresses(function: Function) -> HashMap<Value, Value> {
    let origins = Origins::of(function);
    let object = |cast: Inst| match origins.root(cast.source_of(Opcode::PtrToInt).filter(|it| it.ty().is_pointer())?)? {
        root @ (Root::Argument(_) | Root::Global(_)) => Some((cast.value(), root.value())),
        Root::Alloca(slot) if slot.block() == function.entry() => Some((cast.value(), slot.value())),
        _ => None,
    };
    function.instructions().filter_map(object).collect()
}

/// The one pointer that an integer is computed from, if it is sure to be available wherever the integer is.
fn only_pointer_in(address: Value, objects: &HashMap<Value, Value>) -> Option<Value> {
    let (mut pending, mut seen, mut found) = (vec![address], HashSet::new(), None);
    let mut passes_phi = false;
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        } else if seen.len() > REACH {
            return None;
        }
        if let Some(pointer) = value.source_of(Opcode::PtrToInt) {
            let pointer = objects.get(&value).copied().unwrap_or(pointer);
            if *found.get_or_insert(pointer) != pointer {
                return None;
            }
        } else if !matches!(value.opcode(), None | Some(Opcode::Load | Opcode::Call)) {
            passes_phi |= value.is(Opcode::Phi);
            pending.extend(value.operands());
        }
    }
    // An operand dominates its user, unless that is a phi. Constants, parameters and objects dominate everything.
    let is_object = |pointer: Value| seen.iter().any(|cast| objects.get(cast) == Some(&pointer));
    let is_available = |pointer: Value| !passes_phi || pointer.as_inst().is_none() || is_object(pointer);
    found.filter(|&pointer| pointer.ty().is_pointer() && is_available(pointer) && always_carries(address, &seen))
}

/// Whether the pointer flows into `address` on every path. In `c ? (size_t)p : saved`, the other arm may be any address.
fn always_carries(address: Value, sources: &HashSet<Value>) -> bool {
    // A value *carries* the pointer if it is computed from it on every path. Assume that all do, and strike out those
    // that do not. What is left includes the cycles through phis, such as `x = phi(ptrtoint(p), x + 4)`.
    let mut carriers = sources.clone();
    loop {
        let carries = |value: Value| carriers.contains(&value) || value.is_undefined();
        let is_no_carrier = |value: &Value| match value.opcode() {
            Some(Opcode::PtrToInt) => false,
            None | Some(Opcode::Load | Opcode::Call | Opcode::ICmp) => true,
            Some(Opcode::Phi) => !value.operands().all(carries),
            Some(Opcode::Select) => !value.operands().skip(1).all(carries),
            // The distance between two addresses is not one.
            Some(Opcode::Sub) if value.operands().all(|operand| operand.is(Opcode::PtrToInt)) => true,
            Some(_) => !value.operands().any(carries),
        };
        let struck_out: Vec<_> = carriers.iter().copied().filter(is_no_carrier).collect();
        if struck_out.is_empty() {
            return carriers.contains(&address);
        }
        carriers.retain(|value| !struck_out.contains(value));
    }
}
