//! `mode=offset32`: the argument plus a zero-extended offset, which stock back ends match as a base and one register.
//!
//! ```text
//! %wide = zext i32 %offset to i64
//! %p = getelementptr i8, ptr addrspace(1) %in, i64 %wide
//! ```

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::stock;
use crate::analysis::origin::{Access, Origins};
use crate::kernel::promotion::Mode;
use crate::llvm::{Builder, Facts, Function, Inst, Optimizer, Value};
use crate::passes::stateful::mode::AddressingMode;
use crate::passes::stateful::plan::{PlannedDraft, PromotionPlan};
use crate::target::amdgpu;

pub struct Offset32;

impl AddressingMode for Offset32 {
    fn name(&self) -> Mode {
        Mode::Offset32
    }

    /// There is no descriptor to keep in a cache.
    fn default_max_buffers(&self) -> usize {
        usize::MAX
    }

    /// A base plus an offset is right in whichever space the base points to.
    fn takes_generic_pointers(&self) -> bool {
        true
    }

    /// The intrinsic takes the new address as it is.
    fn expands_transfer(&self, _length: Value) -> bool {
        false
    }

    fn rewrite(&self, draft: &PlannedDraft) {
        stock::rewrite(draft, |builder, base, offset| {
            let wide = builder.zext_or_trunc(offset, stock::index_type(builder, base));
            builder.gep(builder.context().i8(), base, &[wide])
        });
    }

    fn clean_up(&self, kernel: Function, plan: &PromotionPlan, optimizer: &Optimizer) {
        optimizer.run_on(kernel, stock::CLEAN_UP);
        if amdgpu::TARGET.serves(kernel.module()) && pin_offsets(kernel, plan) {
            optimizer.run_on(kernel, "instsimplify,adce");
        }
    }
}

/// An access at `base + index + constant`, whose index was widened from 32 unsigned bits in another block.
struct StrayAccess {
    access: Access,
    base: Value,
    index: Value,
    constant: i64,
}

/// Keeps the widening of each offset in the block of its access. Returns whether it changed anything.
///
/// AMDGPU's instruction selection sees one block at a time. If an earlier block made the 64-bit address, the access
/// takes two vector registers and a 64-bit addition, where a scalar base and one register would do.
fn pin_offsets(kernel: Function, plan: &PromotionPlan) -> bool {
    let mut pinned = HashMap::new();
    for StrayAccess { access, base, index, constant } in stray_accesses(kernel, plan) {
        let builder = Builder::before(access.inst);
        let offset = *pinned.entry((access.inst.block(), index)).or_insert_with(|| pin(&builder, index));
        let byte = builder.context().i8();
        let address = builder.gep(byte, builder.gep(byte, base, &[offset]), &[builder.i64(constant as u64)]);
        access.inst.set_operand(access.operand, address);
    }
    !pinned.is_empty()
}

fn stray_accesses(kernel: Function, plan: &PromotionPlan) -> Vec<StrayAccess> {
    let (origins, facts) = (Origins::of(kernel), Facts::of(kernel));
    let fits = |range: RangeInclusive<i64>| *range.start() >= 0 && *range.end() <= u32::MAX.into();
    let mut strays = Vec::new();
    for &access in origins.accesses() {
        let (variable, constant) = access.address.strip_constant_offset(kernel.module().data_layout());
        if variable.as_gep().is_some_and(|gep| gep.source_type() == kernel.context().i8())
            && let [base, index] = variable.operands().collect::<Vec<_>>()[..]
            && base.as_param().is_some_and(|param| plan.promoted(param.index()).is_some())
            && base.ty() == access.address.ty()
            && let Some(widening) = index.as_inst().filter(|inst| inst.ty().int_bits() == Some(64))
            && is_elsewhere(widening, access, &facts)
            && (fits(facts.rough_range(index, widening)) || fits(facts.range(index, widening)))
        {
            strays.push(StrayAccess { access, base, index, constant });
        }
    }
    strays
}

/// Whether the widening is in another block, or would be hoisted into one.
fn is_elsewhere(widening: Inst, access: Access, facts: &Facts) -> bool {
    let depth = facts.loop_depth(access.inst.block());
    let is_invariant = |value: Value| value.as_inst().map_or(0, |inst| facts.loop_depth(inst.block())) < depth;
    facts.is_divergent(access.inst, access.operand)
        && (widening.block() != access.inst.block() || widening.operands().all(is_invariant))
}

/// The back end's own CSE and LICM would move a plain copy out again, so the offset goes through `llvm.annotation`,
/// which costs no instruction.
fn pin(builder: &Builder, index: Value) -> Value {
    let (int, text) = (builder.context().i32(), builder.context().ptr());
    let args = [builder.zext_or_trunc(index, int), text.zero(), text.zero(), int.zero()];
    // ScalarEvolution sees through an annotation, and strength reduction would then reuse the earlier address.
    let opaque = builder.freeze(builder.intrinsic("llvm.annotation", &[int, text], &args));
    builder.zext_or_trunc(opaque, index.ty())
}
