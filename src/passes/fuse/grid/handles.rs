//! Finds where the handles of textures, surfaces and images come from. A handle's *holder* is the argument or variable by
//! which a plan's `view` names it.

use super::binding::Views;
use super::stack::{StackContents, is_own_variable};
use crate::analysis::footprint::{Effects, Object, Touch};
use crate::analysis::origin::AccessKind;
use crate::llvm::graph::reach;
use crate::llvm::{Function, Opcode, Value};

/// Adds to a stage's effects the reads that the plan says it makes through handles, and returns the handles' holders.
/// `None` stands for a handle that is a constant.
pub fn add_reads(views: &Views, function: Function, effects: &mut Effects) -> Vec<Option<Object>> {
    let (stack, mut all) = (StackContents::of(function), Vec::new());
    for (inst, handles) in effects.handle_reads.clone() {
        let holders = holders(&handles, &stack, effects);
        for &object in holders.iter().filter_map(|holder| views.get(holder)).flatten() {
            let (kind, address) = (AccessKind::Read, handles[0]);
            effects.touches.push(Touch { inst, object, kind, is_local: false, address, size: None, operand: None });
        }
        if holders.is_empty() {
            all.push(None);
        }
        all.extend(holders.into_iter().map(Some));
    }
    all
}

/// The arguments and variables that these handles come from: as their values, or from a struct or an array of them.
fn holders(handles: &[Value], stack: &StackContents, effects: &Effects) -> Vec<Object> {
    let sources = |value: Value| -> Vec<Value> {
        match value.opcode() {
            _ if is_own_variable(value) => stack.behind(value),
            // Indices and conditions only choose among handles.
            Some(Opcode::GetElementPtr | Opcode::ExtractElement) => value.operands().take(1).collect(),
            Some(Opcode::Select) => value.operands().skip(1).collect(),
            Some(_) => value.operands().collect(),
            None => Vec::new(),
        }
    };
    let holder = |value: Value| {
        let argument = value.as_param().map(|param| Object::Argument(effects.numbers[param.index()]));
        argument.or(value.as_global().filter(|_| !is_own_variable(value)).map(Object::Variable))
    };
    reach(handles.iter().copied(), sources).into_iter().filter_map(holder).collect()
}
