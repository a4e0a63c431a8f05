//! Follows values through a kernel's own variables: those that stay on the stack, such as arrays with a varying index, and
//! those in local memory.

use std::collections::HashMap;

use crate::kernel::grid::Space;
use crate::llvm::{Function, Opcode, Value};

/// For each such variable: the values that are stored in it, and the addresses that are copied into it.
pub struct StackContents(HashMap<Value, Vec<Value>>);

impl StackContents {
    pub fn of(function: Function) -> StackContents {
        let mut contents: HashMap<_, Vec<_>> = HashMap::new();
        for inst in function.instructions() {
            let (address, source) = match (inst.as_store(), inst.as_mem_intrinsic()) {
                (Some(store), _) => (store.address(), store.stored_value()),
                (_, Some(call)) => (call.destination(), call.source().or(call.fill_byte()).expect("a copy or a fill")),
                _ => continue,
            };
            for variable in address.underlying_objects().into_iter().filter(|&object| is_own_variable(object)) {
                contents.entry(variable).or_default().push(source);
            }
        }
        StackContents(contents)
    }

    /// What may have been put into the variables that `address` points to.
    pub fn behind(&self, address: Value) -> Vec<Value> {
        address.underlying_objects().iter().filter_map(|object| self.0.get(object)).flatten().copied().collect()
    }
}

/// Whether it holds only what the running kernel has put there.
pub fn is_own_variable(object: Value) -> bool {
    let space = object.as_global().and_then(|global| Some(Space::of(global.module(), object.ty().address_space()?)));
    object.is(Opcode::Alloca) || space == Some(Space::Local)
}
