//! `mode=bindless`: a hidden argument names each buffer's descriptor, and an access is a call that the back end defines.
//!
//! ```text
//! %h = inttoptr i32 %in.handle to ptr addrspace(2490368)
//! %v = call float @kerf.buffer.load.f32(ptr addrspace(2490368) %h, i32 %offset, i32 4, i1 false)
//! ```

use super::descriptors;
use crate::kernel::promotion::Mode;
use crate::llvm::{Attr, Builder, Function, MemoryEffects, Opcode, Optimizer, Type, TypeKind, Value};
use crate::passes::stateful::mode::AddressingMode;
use crate::passes::stateful::plan::{AccessSite, PlannedDraft, PromotionPlan};

/// Intel's encoding: bits 16 to 20 hold the kind, 5, plus one. Bit 21 stands for a slot that is not a constant.
const BINDLESS_SPACE: u32 = 6 << 16 | 1 << 21;

pub struct Bindless;

impl AddressingMode for Bindless {
    fn name(&self) -> Mode {
        Mode::Bindless
    }

    fn passes_handles(&self) -> bool {
        true
    }

    fn rewrite(&self, draft: &PlannedDraft) {
        descriptors::rewrite(draft, |buffer| *draft.stand_ins[&buffer.handle_arg.expect("a handle")], new_access);
        if !draft.plan.sites.is_empty() {
            descriptors::declare_space(draft.function.module(), BINDLESS_SPACE);
        }
    }

    fn clean_up(&self, kernel: Function, plan: &PromotionPlan, optimizer: &Optimizer) {
        descriptors::clean_up(kernel, plan, optimizer);
    }
}

fn new_access(site: &AccessSite, handle: Value, offset: Value) -> Value {
    let inst = site.access.inst;
    let (builder, context) = (Builder::before(inst), inst.context());
    let handle = builder.cast(Opcode::IntToPtr, handle, context.ptr_in(BINDLESS_SPACE));
    let Some((_, ty)) = inst.access().filter(|_| !inst.is_atomic()) else {
        // An atomic keeps its instruction, which says more about order and scope than arguments could.
        let touches_no_memory = |function: Function| function.add_flag(Attr::Memory);
        let address = call(&builder, "kerf.buffer.address", handle.ty(), &[handle, offset], touches_no_memory);
        return descriptors::copy_at(&builder, site, address).value();
    };
    let stored = inst.as_store().map(|store| store.stored_value());
    let details = [builder.i32(inst.align() as u32), context.i1().const_int(inst.is_volatile().into())];
    let args: Vec<_> = [handle, offset].into_iter().chain(stored).chain(details).collect();
    let (operation, effects) =
        if stored.is_some() { ("store", MemoryEffects::Writes) } else { ("load", MemoryEffects::Reads) };
    // With effects that said "only reads", the optimiser would merge and delete volatile loads.
    let suffix = if inst.is_volatile() { ".volatile" } else { "" };
    call(&builder, &format!("kerf.buffer.{operation}{suffix}.{}", mangle(ty)), inst.ty(), &args, |function| {
        if !inst.is_volatile() {
            function.set_effects(effects);
        }
    })
}

fn call(builder: &Builder, name: &str, result: Type, args: &[Value], set_effects: impl FnOnce(Function)) -> Value {
    let function = builder.module().declare(name, result.function_taking(args), |function| {
        function.add_flag(Attr::NoUnwind);
        function.add_flag(Attr::WillReturn);
        set_effects(function);
    });
    builder.call(function, args).value()
}

/// As in the names of overloaded intrinsics; any other type is spelt out.
fn mangle(ty: Type) -> String {
    let scalar = match ty.scalar().kind() {
        TypeKind::Float { bits } if ty.scalar().to_string() != "bfloat" => format!("f{bits}"),
        TypeKind::Pointer { address_space } => format!("p{address_space}"),
        _ => ty.scalar().to_string(),
    };
    ty.lanes().map_or(scalar.clone(), |lanes| format!("v{lanes}{scalar}"))
}
