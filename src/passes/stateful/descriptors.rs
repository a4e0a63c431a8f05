//! Rewrites accesses for a runtime that binds descriptors: `mode=bindful` and `mode=bindless`.

use std::fmt::Write;

use super::library;
use super::plan::{Plan, Site};
use super::signature::Hidden;
use crate::analysis::origin::{Origins, Root};
use crate::llvm::{Builder, Effects, Function, Inst, IntPredicate, Module, Opcode, Type, TypeKind, Value};
use crate::rewrite::offsets::OffsetBuilder;

/// Intel's encoding: bits 16 to 20 hold the kind plus one, and a writable buffer is kind 1. The low bits hold the slot.
const FIRST_SLOT_SPACE: u32 = 2 << 16;
/// Kind 5, with bit 21 for a slot that is not a constant.
const BINDLESS_SPACE: u32 = 6 << 16 | 1 << 21;

pub fn rewrite(draft: Function, origins: &Origins, plan: &Plan, hidden: &Hidden, is_bindless: bool) {
    let int = draft.context().i32();
    let binding = |root: Root| root.as_argument().map(|param| param.index()).filter(|i| plan.bindings.contains_key(i));
    let mut offsets =
        OffsetBuilder::new(draft, origins, |root| binding(root).map_or(int.zero(), |i| hidden.start(i, plan)));
    let mut tags = OffsetBuilder::tags(draft, origins, |root| match binding(root) {
        Some(index) if is_bindless => hidden.handle(index),
        Some(index) => int.const_int(plan.bindings[&index].slot.into()),
        None => int.zero(),
    });
    let mut twins_of = |site: &Site| (tags.of(site.access.address), offsets.of(site.access.address));
    let twins: Vec<_> = plan.sites.iter().map(&mut twins_of).collect();
    // A twin may be the result of another promoted access, so nothing is replaced until all the new ones exist.
    let mut replaced = Vec::new();
    for (site, &(tag, offset)) in plan.sites.iter().zip(&twins).rev() {
        let new = if is_bindless { bindless(site, tag, offset) } else { bindful(site, tag, offset, plan) };
        replaced.push((site.access.inst, new));
    }
    for (old, new) in replaced {
        let name = old.name();
        if !old.ty().is_void() {
            old.replace_uses_with(new);
        }
        old.erase();
        new.set_name(&name);
    }
    if !is_bindless {
        declare_spaces(draft.module(), plan.bindings.values().map(|binding| FIRST_SLOT_SPACE + binding.slot));
    } else if !plan.sites.is_empty() {
        declare_spaces(draft.module(), [BINDLESS_SPACE]);
    }
}

/// A slot is part of the pointer's type, so a choice between buffers becomes a branch to one copy for each.
fn bindful(site: &Site, tag: Value, offset: Value, plan: &Plan) -> Value {
    let inst = site.access.inst;
    let through = |builder: &Builder, slot: u32| {
        let address = builder.cast(Opcode::IntToPtr, offset, builder.context().ptr_in(FIRST_SLOT_SPACE + slot));
        copy_at(builder, site, address).value()
    };
    let slots: Vec<_> = site.buffers.iter().map(|index| plan.bindings[index].slot).collect();
    let (&last, others) = slots.split_last().expect("a buffer");
    if others.is_empty() {
        return through(&Builder::before(inst), last);
    }
    inst.insert_blocks(|builder| {
        let (done, mut results) = (builder.new_block("slot.done"), Vec::new());
        for &slot in others {
            let [next, taken] = ["slot.next", "slot"].map(|name| builder.new_block(name));
            builder.cond_br(builder.icmp(IntPredicate::EQ, tag, builder.i32(slot)), taken, next);
            builder.move_to_end(taken);
            results.push((through(builder, slot), taken));
            builder.br(done);
            builder.move_to_end(next);
        }
        results.push((through(builder, last), builder.block()));
        builder.br(done);
        builder.move_to_end(done);
        if inst.ty().is_void() {
            return results[0].0;
        }
        let merged = builder.phi(inst.ty());
        results.into_iter().for_each(|(result, from)| merged.add_incoming(result, from));
        merged.value()
    })
}

fn bindless(site: &Site, handle: Value, offset: Value) -> Value {
    let inst = site.access.inst;
    let (builder, context) = (Builder::before(inst), inst.context());
    let handle = builder.cast(Opcode::IntToPtr, handle, context.ptr_in(BINDLESS_SPACE));
    let Some((_, ty)) = inst.access().filter(|_| !inst.is_atomic()) else {
        // An atomic keeps its instruction, which says more about order and scope than arguments could.
        let address = call(&builder, "kerf.buffer.address", handle.ty(), &[handle, offset], |function| {
            function.add_flag("memory");
        });
        return copy_at(&builder, site, address).value();
    };
    let is_load = inst.is(Opcode::Load);
    let stored = (!is_load).then(|| inst.operand(0));
    let details = [builder.i32(inst.align() as u32), context.i1().const_int(inst.is_volatile().into())];
    let args: Vec<_> = [handle, offset].into_iter().chain(stored).chain(details).collect();
    let operation = if is_load { "load" } else { "store" };
    // With effects that said "only reads", the optimiser would merge and delete volatile loads.
    let suffix = if inst.is_volatile() { ".volatile" } else { "" };
    call(&builder, &format!("kerf.buffer.{operation}{suffix}.{}", mangle(ty)), inst.ty(), &args, |function| {
        if !inst.is_volatile() {
            function.set_effects(if is_load { Effects::Reads } else { Effects::Writes });
        }
    })
}

fn call(builder: &Builder, name: &str, result: Type, args: &[Value], set_effects: impl FnOnce(Function)) -> Value {
    let function = builder.module().declare(name, result.function_taking(args), |function| {
        ["nounwind", "willreturn"].into_iter().for_each(|flag| function.add_flag(flag));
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

/// The site's instruction again, with another address.
fn copy_at(builder: &Builder, site: &Site, address: Value) -> Inst {
    if let Some(call) = site.access.inst.as_call() {
        return library::block_access_at(builder, call, address);
    }
    let copy = builder.copy_of(site.access.inst);
    copy.set_operand(site.access.operand, address);
    if site.is_invariant && copy.is(Opcode::Load) && !copy.is_volatile() && !copy.is_atomic() {
        copy.set_metadata("invariant.load", copy.context().md_tuple(&[]));
    }
    copy
}

/// Makes pointers in these spaces 32 bits wide.
fn declare_spaces(module: Module, spaces: impl IntoIterator<Item = u32>) {
    let mut text = module.data_layout_text();
    for space in spaces {
        let is_narrow = module.data_layout().int_ptr(module.context(), space).int_bits() == Some(32);
        if !is_narrow && !text.split('-').any(|entry| entry.starts_with(&format!("p{space}:"))) {
            let separator = if text.is_empty() { "" } else { "-" };
            _ = write!(text, "{separator}p{space}:32:32:32");
        }
    }
    module.set_data_layout_text(&text);
}
