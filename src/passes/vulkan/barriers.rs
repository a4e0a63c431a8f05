//! Replaces calls of OpenCL's barriers and fences. A call that does not fit its name is left for [`super::supported`].

use crate::llvm::{Builder, Call, Function};
use crate::target::opencl::demangle;
use crate::target::vulkan::{Operation, Reach};

const BARRIERS: &[&str] = &["barrier", "work_group_barrier"];
const FENCES: &[&str] = &["mem_fence", "read_mem_fence", "write_mem_fence", "atomic_work_item_fence"];

const CLK_GLOBAL_MEM_FENCE: u64 = 2;

pub fn lower(function: Function) {
    for (call, operation) in function.calls().filter_map(|call| Some((call, operation_of(call)?))) {
        operation.emit(&Builder::before(call.inst()), call.ty(), &[]);
        call.erase();
    }
}

fn operation_of(call: Call) -> Option<Operation> {
    let operation = match demangle(&call.callee().filter(|callee| !callee.is_defined())?.name())?.0 {
        name if BARRIERS.contains(&name) => Operation::Barrier,
        name if FENCES.contains(&name) => Operation::Fence,
        _ => return None,
    };
    let is_local = call.args().first()?.as_u64().is_some_and(|flags| flags & CLK_GLOBAL_MEM_FENCE == 0);
    call.ty().is_void().then(|| operation(if is_local { Reach::Local } else { Reach::All }))
}
