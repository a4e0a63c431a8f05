//! Replaces calls of OpenCL's barriers and fences. A call that does not fit its name is left for [`super::supported`].

use crate::builtins::{Builtin, BuiltinKind};
use crate::llvm::{AtomicOrdering, Builder, Call, Function, Value};
use crate::rewrite::atomics;
use crate::target::vulkan::{Operation, Reach};

const CLK_GLOBAL_MEM_FENCE: u64 = 2;
/// clang's `memory_scope_work_item`, `memory_scope_work_group` and `memory_scope_sub_group`.
const SCOPES_WITHIN_GROUP: [u64; 3] = [0, 1, 4];

pub fn lower(function: Function) {
    for (call, operation) in function.calls().filter_map(|call| Some((call, operation_of(call)?))) {
        let builder = Builder::before(call.inst());
        let order = call.args().get(1).copied().filter(|_| matches!(operation, Operation::Fence(_)));
        if order.is_some_and(|order| atomics::ordering(order) == AtomicOrdering::SequentiallyConsistent) {
            // As LLVM's instruction, which `kerf-vulkan-memory` looks for.
            builder.fence_in_scope(AtomicOrdering::SequentiallyConsistent, "");
        } else {
            operation.emit(&builder, call.ty(), &[]);
        }
        call.erase();
    }
}

/// Flags and scopes that are not constants count as the widest.
fn operation_of(call: Call) -> Option<Operation> {
    let callee = call.callee().filter(|callee| !callee.is_intrinsic() && call.ty().is_void())?;
    let (kind, args) = (Builtin::declared_by(callee)?.kind, call.args());
    let is_local = args.first()?.as_u64().is_some_and(|flags| flags & CLK_GLOBAL_MEM_FENCE == 0);
    let reach = if is_local { Reach::Local } else { Reach::All };
    if kind == BuiltinKind::Fence {
        return Some(Operation::Fence(reach));
    }
    // OpenCL ignores the scope for local memory.
    let is_within_group = |scope: &Value| scope.as_u64().is_some_and(|scope| SCOPES_WITHIN_GROUP.contains(&scope));
    let reach = if is_local || args.get(1).is_none_or(is_within_group) { reach } else { Reach::Device };
    (kind == BuiltinKind::Barrier).then_some(Operation::Barrier(reach))
}
