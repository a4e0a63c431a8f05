//! Refuses a call tree that grows exponentially before any of it is copied.

use std::collections::HashMap;

use crate::llvm::graph::post_order;
use crate::llvm::{Error, Function, Result};

/// How many instructions a kernel may have once all its calls are inlined.
pub const MAX_INSTRUCTIONS: usize = 2_000_000;

pub fn check(kernel: Function) -> Result<()> {
    if inlined_size(kernel) <= MAX_INSTRUCTIONS {
        return Ok(());
    }
    let problem = format!("with its calls inlined it has more than {MAX_INSTRUCTIONS} instructions");
    Err(Error::new(format!("{problem}; turn repeated calls into a loop")).at(kernel.value()))
}

/// A recursive call, which stays, counts as one instruction.
fn inlined_size(root: Function) -> usize {
    let callees = |function: Function| function.callees().filter(|it| it.is_final());
    let mut sizes = HashMap::new();
    for function in post_order(root, callees) {
        let parts = callees(function).filter_map(|callee| sizes.get(&callee).copied());
        sizes.insert(function, parts.fold(function.instructions().count(), usize::saturating_add));
    }
    sizes[&root]
}
