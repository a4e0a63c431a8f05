//! Follows values through the variables that stay on the stack, such as arrays with a varying index.

use std::collections::HashMap;

use crate::llvm::{Function, Opcode, Value};

/// For each `alloca`: the values that are stored in it, and the addresses that are copied into it.
pub struct StackContents(HashMap<Value, Vec<Value>>);

impl StackContents {
    pub fn of(function: Function) -> StackContents {
        let mut contents: HashMap<_, Vec<_>> = HashMap::new();
        for inst in function.instructions() {
            let (address, source) = match inst.as_call() {
                Some(call) if call.is_memory_intrinsic() => (call.operand(0), call.operand(1)),
                None if inst.is(Opcode::Store) => (inst.operand(1), inst.operand(0)),
                _ => continue,
            };
            for variable in address.underlying_objects().into_iter().filter(|object| object.is(Opcode::Alloca)) {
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
