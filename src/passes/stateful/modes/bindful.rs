//! `mode=bindful`: each buffer has a slot in a binding table, and each slot is an address space.
//!
//! ```text
//! %p = inttoptr i32 %offset to ptr addrspace(131072)
//! %v = load float, ptr addrspace(131072) %p
//! ```

use super::descriptors;
use crate::kernel::promotion::{Mode, PromotedBuffer};
use crate::llvm::{Builder, Call, Function, IntPredicate, Opcode, Optimizer, Value};
use crate::passes::stateful::mode::AddressingMode;
use crate::passes::stateful::plan::{AccessSite, PlannedDraft, PromotionPlan};

/// Intel's encoding: bits 16 to 20 hold the kind plus one, and a writable buffer is kind 1. The low bits hold the slot.
const FIRST_SLOT_SPACE: u32 = 2 << 16;

pub struct Bindful;

impl AddressingMode for Bindful {
    fn name(&self) -> Mode {
        Mode::Bindful
    }

    /// Assembly may do anything with an address, and a binding table gives it none to work with.
    fn refuses_all(&self, draft: Function) -> Option<&'static str> {
        let touches_pointer = |call: Call| call.ty().is_pointer() || call.args().iter().any(|it| it.ty().is_pointer());
        let has_assembly = draft.calls().any(|call| call.is_inline_assembly() && touches_pointer(call));
        has_assembly.then_some("inline assembly in this kernel touches a pointer")
    }

    /// An address-space number has 13 bits for the slot.
    fn max_slots(&self) -> Option<u32> {
        Some(1 << 13)
    }

    fn rewrite(&self, draft: &PlannedDraft) {
        let int = draft.function.context().i32();
        let tag = |buffer: &PromotedBuffer| int.const_int(buffer.slot.expect("a slot").into());
        descriptors::rewrite(draft, tag, |site, slot, offset| new_access(site, slot, offset, draft.plan));
        for slot in draft.plan.buffers.values().filter_map(|buffer| buffer.slot) {
            descriptors::declare_space(draft.function.module(), FIRST_SLOT_SPACE + slot);
        }
    }

    fn clean_up(&self, kernel: Function, plan: &PromotionPlan, optimizer: &Optimizer) {
        descriptors::clean_up(kernel, plan, optimizer);
    }
}

/// A slot is part of the pointer's type, so a choice between buffers becomes a branch to one copy for each.
fn new_access(site: &AccessSite, chosen_slot: Value, offset: Value, plan: &PromotionPlan) -> Value {
    let inst = site.access.inst;
    let through = |builder: &Builder, slot: u32| {
        let address = builder.cast(Opcode::IntToPtr, offset, builder.context().ptr_in(FIRST_SLOT_SPACE + slot));
        descriptors::copy_at(builder, site, address).value()
    };
    let slots: Vec<_> = site.buffers.iter().filter_map(|index| plan.buffers[index].slot).collect();
    let (&last, others) = slots.split_last().expect("a buffer");
    if others.is_empty() {
        return through(&Builder::before(inst), last);
    }
    inst.insert_blocks(|builder| {
        let (done, mut results) = (builder.new_block("slot.done"), Vec::new());
        for &slot in others {
            let [next, taken] = ["slot.next", "slot"].map(|name| builder.new_block(name));
            builder.cond_br(builder.icmp(IntPredicate::EQ, chosen_slot, builder.i32(slot)), taken, next);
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
        for (result, from) in results {
            merged.add_incoming(result, from);
        }
        merged.value()
    })
}
