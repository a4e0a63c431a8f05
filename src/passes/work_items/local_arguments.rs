//! Turns a kernel's `local` pointer arguments into byte offsets into dynamic shared memory.
//!
//! ```text
//! before:  define ptx_kernel void @k(ptr addrspace(3) %tile)
//! after:   define ptx_kernel void @k(i32 %tile) {
//!            %pointer = getelementptr i8, ptr addrspace(3) @__kerf_local_memory, i32 %tile
//! ```
//!
//! CUDA has no way to pass such a pointer, and its driver refuses a whole module in which one kernel takes one.
//!
//! Assumes: the host passes offsets that suit each type's alignment, and asks for enough dynamic shared memory.
//! Refuses: another target than NVPTX, and a kernel that is also called as a function.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-local-arguments -S kernel.ll

use crate::kernel::grid::{GridKernel, LOCAL_OFFSET, Section, Subject};
use crate::kernel::work_items::LocalOffset;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{
    Attr, AttrIndex, Attribute, Attributed, Builder, Error, Function, Global, Linkage, Module, Result, Type,
};
use crate::passes::{Definition, NoOptions, Phase};
use crate::target::{self, nvptx};

pub const LOCAL_ARGUMENTS: Definition = Definition {
    name: "kerf-local-arguments",
    summary: "Pass a kernel's local pointers as offsets into CUDA's dynamic shared memory",
    phase: Phase::Late,
    run: &NoOptions(run),
};

const MEMORY: &str = "__kerf_local_memory";
const LOCAL: u32 = nvptx::TARGET.spaces.local;
/// That of `long16`, OpenCL's most demanding type. A user's type can ask for more.
const ALIGNMENT: u64 = 128;

fn run(session: &Session) -> Result<Changed> {
    let kernels = GridKernel::all(session.module).map(|kernel| kernel.function);
    let kernels: Vec<_> = kernels.filter(|kernel| kernel.param_types().into_iter().any(is_local)).collect();
    if let Some(kernel) = kernels.first()
        && target::of(session.module).is_some_and(|target| target != &nvptx::TARGET)
    {
        let (name, triple) = (kernel.name(), session.module.triple());
        let message = format!("'{triple}' passes the local pointers of kernel '{name}' itself; compile for nvptx64");
        return Err(Error::new(message).at(kernel.value()));
    }
    if let Some(call) = kernels.iter().find_map(|kernel| kernel.call_sites().next()) {
        let (caller, kernel) = (call.function().name(), call.called_value().name());
        let message = format!("kernel '{kernel}' takes a local pointer, and '{caller}' calls it; call a shared helper");
        return Err(Error::new(message).at(call.value()));
    }
    for &kernel in &kernels {
        rewrite(kernel);
    }
    Ok(Changed::from(!kernels.is_empty()))
}

fn is_local(ty: Type) -> bool {
    ty.address_space() == Some(LOCAL)
}

/// Every undefined variable in shared memory stands for the start of the dynamic part, whatever its name.
fn dynamic_memory(module: Module) -> Global {
    let existing = module.global(MEMORY).filter(|memory| !memory.is_defined() && is_local(memory.ty()));
    existing.unwrap_or_else(|| module.add_global(MEMORY, module.context().bytes(0), LOCAL, Linkage::External))
}

fn rewrite(old: Function) {
    let (context, memory) = (old.context(), dynamic_memory(old.module()));
    let types: Vec<_> = old.param_types().into_iter().map(|ty| if is_local(ty) { context.i32() } else { ty }).collect();
    let kernel = old.move_body_to_signature(&types);
    // What were accesses through an argument now go to a variable.
    kernel.remove_attribute(AttrIndex::Function, Attr::Memory);
    let builder = Builder::at_start(kernel);
    for (pointer, offset) in old.params().zip(kernel.params()).filter(|(pointer, _)| is_local(pointer.ty())) {
        let aligns = [memory.align(), pointer.attribute(Attr::Align).and_then(Attribute::int_value)];
        memory.set_align(aligns.into_iter().flatten().fold(ALIGNMENT, u64::max));
        pointer.replace_uses_with(builder.gep(context.i8(), memory.value(), &[offset.value()]));
        offset.add_attribute(context.string_attribute(LOCAL_OFFSET, ""));
        LocalOffset { local_offset: true }.record(Subject::Argument(offset));
    }
    kernel.supplant(old);
}
