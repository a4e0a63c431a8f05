//! With `physical-addresses`, makes every pointer into a buffer an offset from null: the device's memory is one object.
//!
//! ```text
//! before:  %next = load ptr addrspace(1), ptr addrspace(1) %node
//! after:   %address = load i64, ptr addrspace(1) %node
//!          %next = getelementptr i8, ptr addrspace(1) null, i64 %address
//! ```
//!
//! An offset from null is the real address, so comparisons and `ptrtoint` are exact. A pointer that may also be in a table
//! or in local memory is one more choice among objects.
//!
//! Only buffers have addresses. Other objects have made-up ones (see [`super::comparisons`]), which must never come back
//! as pointers. A pointer that could be such a one is left as it is, for `kerf-vulkan-addresses` to refuse.

use super::prepare::PHYSICAL_ADDRESSES;
use super::step::{refuse, unfold_constants};
use crate::analysis::origin::{Origins, Root};
use crate::kernel::grid::Space;
use crate::llvm::graph::reach;
use crate::llvm::{Attributed, Builder, Function, Inst, Linkage, Module, Opcode, Result, Type, Value};
use crate::target::spir;

const DEVICE_MEMORY: &str = "kerf.memory";

pub fn is_enabled(kernel: Function) -> bool {
    kernel.has(PHYSICAL_ADDRESSES)
}

/// Whether the pointers with this root are device addresses.
pub fn is_device_memory(root: Root, kernel: Function) -> bool {
    matches!(root, Root::Null(_)) && is_enabled(kernel) && may_be_address(root.value().ty(), kernel.module())
}

/// The object that lowered accesses name in place of null, which LLVM would take for an error.
pub fn device_memory(module: Module) -> Value {
    let (ty, space) = (module.context().i8().array(0), spir::TARGET.spaces.global);
    let declare = || module.add_global(DEVICE_MEMORY, ty, space, Linkage::External);
    module.global(DEVICE_MEMORY).unwrap_or_else(declare).value()
}

pub fn is_device_object(object: Value) -> bool {
    object.as_global().is_some_and(|global| global.name() == DEVICE_MEMORY)
}

/// The pointer to a device address.
pub fn pointer(builder: &Builder, address: Value, ty: Type) -> Value {
    let context = builder.context();
    builder.gep(context.i8(), ty.zero(), &[builder.zext_or_trunc(address, context.i64())])
}

pub fn lower(function: Function) -> Result<()> {
    unfold_constants(function);
    let (module, origins) = (function.module(), Origins::of(function));
    let has_address = |root: &Root| match root {
        Root::Null(_) | Root::Opaque(_) => may_be_address(root.value().ty(), module),
        _ => false,
    };
    let is_real = |pointer: Value| origins.roots([pointer]).iter().all(has_address);
    let made_up: Vec<_> = function
        .instructions()
        .filter_map(|inst| {
            let pointer = inst.source_of(Opcode::PtrToInt).filter(|it| it.ty().is_pointer() && !is_real(*it))?;
            Some((inst.value(), pointer))
        })
        .collect();
    let carriers =
        reach(made_up.iter().map(|&(integer, _)| integer), |it| it.users().filter(|&user| keeps_address(user)));
    let makes_pointer =
        |it: Inst| matches!(it.op(), Opcode::Load | Opcode::IntToPtr) && may_be_address(it.ty(), module);
    // A kernel may report where a variable of its own is. Another kernel could use the address of one at program scope.
    let is_shared =
        |root: &Root| matches!(root, Root::Global(it) if Space::of(module, it.address_space()) == Space::Global);
    let may_come_back = function.instructions().any(makes_pointer)
        || origins.roots(made_up.iter().map(|&(_, pointer)| pointer)).iter().any(is_shared);

    let mut changes = Vec::new();
    for inst in function.instructions() {
        let stored = inst.as_store().map(|store| store.stored_value());
        if may_come_back && stored.or(inst.source_of(Opcode::IntToPtr)).is_some_and(|it| carriers.contains(&it)) {
            let problem = "only buffers have device addresses, and this is that of a variable or a table";
            return refuse(inst.value(), format!("{problem}; keep an index instead"));
        }
        if stored.map_or(makes_pointer(inst), |value| may_be_address(value.ty(), module) && is_real(value)) {
            changes.push(inst);
        }
    }
    changes.into_iter().for_each(convert);
    Ok(())
}

fn may_be_address(ty: Type, module: Module) -> bool {
    let space = ty.address_space().filter(|_| ty.is_pointer()).map(|number| Space::of(module, number));
    matches!(space, Some(Space::Global | Space::Constant | Space::Generic))
}

/// Whether the result may still be an address. A distance is none, and nor are the low bits that show alignment.
fn keeps_address(user: Value) -> bool {
    use Opcode::*;
    match user.opcode() {
        None | Some(Load | Store | ICmp | IntToPtr | GetElementPtr | URem | SRem) => false,
        Some(Sub) => !user.operands().all(|operand| operand.is(PtrToInt)),
        Some(And) => !user.operands().any(|mask| mask.as_u64().is_some_and(|mask| mask < 1 << 32)),
        Some(_) => true,
    }
}

fn convert(inst: Inst) {
    let builder = Builder::before(inst);
    let i64 = builder.context().i64();
    if let Some(store) = inst.as_store() {
        store.set_stored_value(builder.cast(Opcode::PtrToInt, store.stored_value(), i64));
    } else if let Some(load) = inst.as_load() {
        let address = builder.load(i64, load.address(), inst.align());
        let access = address.as_inst().expect("a load");
        access.set_volatile(inst.is_volatile());
        if let Some(order) = inst.ordering().filter(|_| inst.is_atomic()) {
            access.set_ordering(order);
        }
        inst.replace_with(pointer(&builder, address, inst.ty()));
    } else if let Some(address) = inst.source_of(Opcode::IntToPtr) {
        inst.replace_with(pointer(&builder, address, inst.ty()));
    }
}
