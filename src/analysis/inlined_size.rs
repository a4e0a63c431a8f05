//! Refuses a call tree that grows exponentially before any of it is copied.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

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
    let callees = |function: Function| function.calls().filter_map(|call| call.callee()).filter(|it| it.is_final());
    let (mut sizes, mut pending) = (HashMap::new(), vec![(root, false)]);
    while let Some((function, has_callees_done)) = pending.pop() {
        if has_callees_done {
            let parts = callees(function).map(|callee| sizes[&callee]);
            sizes.insert(function, parts.fold(function.instructions().count(), usize::saturating_add));
        } else if let Entry::Vacant(size) = sizes.entry(function) {
            size.insert(0);
            pending.push((function, true));
            pending.extend(callees(function).map(|callee| (callee, false)));
        }
    }
    sizes[&root]
}
