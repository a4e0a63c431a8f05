//! Tells the user what stays stateless, and the host what it must bind.

use super::plan::PromotionPlan;
use crate::kernel::grid::{Section, Subject};
use crate::kernel::promotion::{Addressing, MAX_BUFFER_BYTES, Mode, Promises, Promotion};
use crate::llvm::{Function, Opcode, Remark};

pub fn emit_remarks(kernel: Function, plan: &PromotionPlan) {
    let name = kernel.name();
    for (inst, refusal) in &plan.refusals {
        let operation = match inst.op() {
            Opcode::Load => "load",
            Opcode::Store => "store",
            Opcode::AtomicRMW | Opcode::AtomicCmpXchg => "atomic",
            _ => "call",
        };
        let message = format!("'{name}': {operation} stays stateless: {refusal}");
        Remark::Missed("Stateless").emit_at(kernel, inst.location().or(kernel.location()).as_ref(), &message);
    }
    if !plan.sites.is_empty() {
        let (promoted, all) = (plan.sites.len(), plan.sites.len() + plan.refusals.len());
        Remark::Applied("Stateful").emit(kernel.value(), &format!("'{name}': promoted {promoted} of {all} accesses"));
    }
}

/// Leaves a [`Promotion`] in the module, for the layout JSON.
pub fn record(kernel: Function, plan: PromotionPlan, mode: Mode, positive_offsets: bool) {
    let mut buffers: Vec<_> = plan.buffers.into_values().collect();
    for buffer in &mut buffers {
        if buffer.addressing == Addressing::Stateful && kernel.param(buffer.arg).is_used() {
            buffer.addressing = Addressing::Both;
        }
    }
    let promises = Promises { max_buffer_bytes: MAX_BUFFER_BYTES, positive_offsets };
    Promotion { mode, promises, slot_count: plan.slot_count, buffers }.record(Subject::Kernel(kernel));
}
