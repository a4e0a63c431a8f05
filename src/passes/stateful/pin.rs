//! Keeps the widening of an offset in the block of its access, on AMDGPU.
//!
//! Instruction selection sees one block at a time. If an earlier block made the 64-bit address, the access takes two
//! vector registers and a 64-bit addition, where a scalar base and one register would do. The back end's own CSE and
//! LICM would move a plain copy out again, so the offset goes through `llvm.annotation`, which costs no instruction.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::plan::Plan;
use crate::analysis::origin::{Access, Origins};
use crate::llvm::{Builder, Facts, Function, Inst, Value};

/// An access at `base + index + constant`, where the index fits in 32 unsigned bits.
struct Stray {
    access: Access,
    base: Value,
    index: Value,
    constant: i64,
}

/// Returns whether it changed anything.
pub fn offsets(kernel: Function, plan: &Plan) -> bool {
    let (origins, facts) = (Origins::of(kernel), Facts::of(kernel));
    let stray = |&access: &Access| {
        let (variable, constant) = access.address.strip_constant_offset(kernel.module().data_layout());
        let gep = variable.as_inst().filter(|gep| gep.gep_source_type() == Some(kernel.context().i8()))?;
        let [base, index] = gep.operands().collect::<Vec<_>>()[..] else { return None };
        let is_promoted = base.as_param().is_some_and(|param| plan.bindings.contains_key(&param.index()));
        let widening = index.as_inst().filter(|_| index.ty().int_bits() == Some(64))?;
        let fits = |range: RangeInclusive<i64>| *range.start() >= 0 && *range.end() <= u32::MAX.into();
        let is_narrow = || fits(facts.rough_range(index, widening)) || fits(facts.range(index, widening));
        (is_promoted && base.ty() == access.address.ty() && is_elsewhere(widening, access, &facts) && is_narrow())
            .then_some(Stray { access, base, index, constant })
    };
    let strays: Vec<_> = origins.accesses().iter().filter_map(stray).collect();
    drop(facts);
    let mut pinned = HashMap::new();
    for Stray { access, base, index, constant } in strays {
        let builder = Builder::before(access.inst);
        let offset = *pinned.entry((access.inst.block(), index)).or_insert_with(|| pin(&builder, index));
        let byte = builder.context().i8();
        let address = builder.gep(byte, builder.gep(byte, base, &[offset]), &[builder.i64(constant as u64)]);
        access.inst.set_operand(access.operand, address);
    }
    !pinned.is_empty()
}

/// Whether the widening is in another block, or would be hoisted into one.
fn is_elsewhere(widening: Inst, access: Access, facts: &Facts) -> bool {
    let depth = facts.loop_depth(access.inst.block());
    let is_invariant = |value: Value| value.as_inst().map_or(0, |inst| facts.loop_depth(inst.block())) < depth;
    facts.is_divergent(access.inst, access.operand)
        && (widening.block() != access.inst.block() || widening.operands().all(is_invariant))
}

fn pin(builder: &Builder, index: Value) -> Value {
    let (int, text) = (builder.context().i32(), builder.context().ptr());
    let args = [builder.zext_or_trunc(index, int), text.zero(), text.zero(), int.zero()];
    // ScalarEvolution sees through an annotation, and strength reduction would then reuse the earlier address.
    let opaque = builder.freeze(builder.intrinsic("llvm.annotation", &[int, text], &args));
    builder.zext_or_trunc(opaque, index.ty())
}
