//! Makes each kernel one function, with its barriers, atomics, images and `printf` spelled out, and drops every other function.
//!
//! A shader cannot pass pointers around, so this is what lets each access be traced to its object. It optimises even
//! `-O0` code: there, every pointer passes through a stack slot.
//!
//! Refuses: any call that is left, and arguments that are neither memory nor bytes (see [`super::supported`]).

use super::step::{each_kernel, is_huge};
use super::{images, packed, print, round_trips, spaces, supported};
use crate::analysis::inlined_size;
use crate::builtins::{Builtin, BuiltinKind};
use crate::kernel::grid::GridKernel;
use crate::llvm::AtomicOrdering::SequentiallyConsistent;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Attr, AttrIndex, Attributed, Builder, Call, Function, Inst, Opcode, Optimizer, Result, Value};
use crate::passes::{Definition, NoOptions, Phase};
use crate::rewrite::{atomics, pointer_arrays};
use crate::target::vulkan::{Operation, Reach};

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-inline",
    summary: "Inline everything into each kernel, and lower barriers, atomics, image functions and printf",
    phase: Phase::Late,
    run: &NoOptions(run),
};

const SIMPLIFY: &str = "lower-expect,sroa<modify-cfg>,early-cse,simplifycfg,linear-instcombine";
/// Takes small private arrays, and the pointers in them, out of memory.
const UNROLL: &str = "loop-mssa(loop-rotate,licm),loop(loop-unroll-full),sroa<modify-cfg>,sccp,early-cse<memssa>,\
    linear-instcombine";
const TIDY: &str = "lower-constant-intrinsics,simplifycfg,adce";
/// The least that takes private variables out of memory, for a kernel that [`is_huge`].
const SIMPLIFY_HUGE: &str = "lower-expect,sroa<modify-cfg>,early-cse,lower-constant-intrinsics,simplifycfg";
/// Slower, but it may show that a call which would be refused is dead.
const LAST_RESORT: &str = "sccp,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce";

fn run(session: &Session) -> Result<Changed> {
    let changed = each_kernel(session.module, |kernel| inlined_size::check(kernel.function), flatten)?;
    if changed == Changed::Yes {
        Optimizer::new(session.module).run_on_module("globaldce");
    }
    Ok(changed)
}

fn flatten(kernel: &GridKernel, _: (), optimizer: &Optimizer) -> Result<()> {
    let function = kernel.function;
    function.remove_attribute(AttrIndex::Function, Attr::OptNone);
    function.inline_calls(inlined_size::MAX_INSTRUCTIONS, |_, _| true);
    simplify(function, optimizer);
    if pointer_arrays::unroll_accesses(function) {
        simplify(function, optimizer);
    }
    lower_barriers(function);
    spaces::lower(function);
    let mut has_slots = images::lower(function);
    for call in function.calls().collect::<Vec<_>>() {
        has_slots |= atomics::lower(call) || atomics::lower_to_loop(call);
    }
    if has_slots {
        // Such as the expected value of a compare-exchange, which was passed by address.
        optimizer.run_on(function, "sroa<modify-cfg>,instsimplify");
    }
    if supported::check(kernel).is_err() {
        log::debug!("  something unsupported is left; simplifying further, in case it is dead");
        optimizer.run_on(function, LAST_RESORT);
    }
    // Only now, since a call that is dead must not ask the host for a buffer.
    print::lower(function)?;
    // The SLP vectoriser pairs up the addresses of a check for overlap.
    if function.instructions().any(|inst| inst.ty().is_vector() && inst.ty().scalar().is_pointer()) {
        optimizer.run_on(function, "scalarizer,instsimplify,adce");
    }
    packed::unpack_pointers(function);
    round_trips::shorten(function);
    supported::check(kernel)
}

fn simplify(function: Function, optimizer: &Optimizer) {
    let hides_origin = |inst: Inst| matches!(inst.op(), Opcode::Load | Opcode::IntToPtr) && inst.ty().is_pointer();
    if is_huge(function) {
        optimizer.run_on(function, SIMPLIFY_HUGE);
        let stores_pointer = |inst: Inst| inst.as_store().is_some_and(|store| store.stored_value().ty().is_pointer());
        if is_huge(function) && !function.instructions().any(|inst| hides_origin(inst) || stores_pointer(inst)) {
            return;
        }
    }
    optimizer.run_on(function, SIMPLIFY);
    if function.loop_branch().is_some() || function.instructions().any(|it| it.is(Opcode::Alloca) || hides_origin(it)) {
        optimizer.run_on(function, UNROLL);
    }
    optimizer.run_on(function, TIDY);
}

/// `CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE`
const BEYOND_LOCAL_MEMORY: u64 = 6;
/// clang's `memory_scope_work_item`, `memory_scope_work_group` and `memory_scope_sub_group`.
const SCOPES_WITHIN_GROUP: [u64; 3] = [0, 1, 4];

/// Replaces calls of OpenCL's barriers and fences. A call that does not fit its name is left for [`supported`].
fn lower_barriers(function: Function) {
    for (call, operation) in function.calls().filter_map(|call| Some((call, operation_of(call)?))) {
        let builder = Builder::before(call.inst());
        let order = call.args().get(1).copied().filter(|_| matches!(operation, Operation::Fence(_)));
        if order.is_some_and(|order| atomics::ordering(order) == SequentiallyConsistent) {
            // As LLVM's instruction, which `kerf-vulkan-memory` looks for.
            builder.fence_in_scope(SequentiallyConsistent, "");
        } else {
            operation.emit(&builder, call.ty(), &[]);
        }
        call.erase();
    }
}

/// Flags and scopes that are not constants count as the widest.
fn operation_of(call: Call) -> Option<Operation> {
    let callee = call.callee().filter(|callee| !callee.is_intrinsic() && call.ty().is_void())?;
    let (Builtin { kind, name, .. }, args) = (Builtin::declared_by(callee)?, call.args());
    let is_local = args.first()?.as_u64().is_some_and(|flags| flags & BEYOND_LOCAL_MEMORY == 0);
    let reach = if is_local { Reach::Local } else { Reach::All };
    if kind == BuiltinKind::Fence {
        return Some(Operation::Fence(reach));
    }
    // OpenCL ignores the scope for local memory.
    let is_within_group = |scope: &Value| scope.as_u64().is_some_and(|scope| SCOPES_WITHIN_GROUP.contains(&scope));
    let reach = if is_local || args.get(1).is_none_or(is_within_group) { reach } else { Reach::Device };
    if kind == BuiltinKind::SubGroupOperation && name == "sub_group_barrier" {
        return Some(Operation::SubGroupBarrier(reach));
    }
    (kind == BuiltinKind::Barrier).then_some(Operation::Barrier(reach))
}
