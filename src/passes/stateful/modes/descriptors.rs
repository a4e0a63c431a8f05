//! What the two modes share whose runtime binds descriptors.

use crate::analysis::origin::Root;
use crate::kernel::promotion::{Base, PromotedBuffer};
use crate::llvm::{Attr, AttrIndex, Attributed, Builder, Function, Inst, Module, Opcode, Optimizer, Value};
use crate::passes::stateful::library;
use crate::passes::stateful::plan::{AccessSite, PlannedDraft, PromotionPlan};
use crate::rewrite::offsets::OffsetBuilder;

/// Replaces each access with `new_access(site, tag, offset)`. A *tag* is an `i32` that names a descriptor: `tag_of`
/// gives that of a buffer, and it follows the pointer through phis and selects.
pub fn rewrite(
    draft: &PlannedDraft,
    tag_of: impl Fn(&PromotedBuffer) -> Value,
    new_access: impl Fn(&AccessSite, Value, Value) -> Value,
) {
    let &PlannedDraft { function, origins, plan, .. } = draft;
    let zero = function.context().i32().zero();
    let buffer_at = |root: Root| plan.promoted(root.as_argument()?.index());
    let mut offsets = OffsetBuilder::new(function, origins, |root| match buffer_at(root) {
        Some(PromotedBuffer { base: Base::Allocation, offset_arg: Some(index), .. }) => *draft.stand_ins[index],
        _ => zero,
    });
    let mut tags = OffsetBuilder::tags(function, origins, |root| buffer_at(root).map_or(zero, &tag_of));
    let addresses = plan.sites.iter().map(|site| site.access.address);
    let parts: Vec<_> = addresses.map(|address| (tags.of(address), offsets.of(address))).collect();
    // An offset may be the result of another promoted access, so nothing is replaced until all the new ones exist.
    let mut replacements = Vec::new();
    for (site, (tag, offset)) in plan.sites.iter().zip(parts).rev() {
        replacements.push((site.access.inst, new_access(site, tag, offset)));
    }
    for (old, new) in replacements {
        let name = old.name();
        if !old.ty().is_void() {
            old.replace_uses_with(new);
        }
        old.erase();
        new.set_name(&name);
    }
}

/// The site's instruction again, with another address.
pub fn copy_at(builder: &Builder, site: &AccessSite, address: Value) -> Inst {
    if let Some(call) = site.access.inst.as_call() {
        return library::block_access_at(builder, call, address);
    }
    let copy = builder.copy_of(site.access.inst);
    copy.set_address(address);
    if site.is_invariant && copy.is(Opcode::Load) && !copy.is_volatile() && !copy.is_atomic() {
        copy.set_metadata("invariant.load", copy.context().md_tuple(&[]));
    }
    copy
}

/// Makes pointers in this address space 32 bits wide, unless the data layout already says how wide they are.
pub fn declare_space(module: Module, space: u32) {
    let text = module.data_layout_text();
    let is_narrow = module.data_layout().int_ptr(module.context(), space).int_bits() == Some(32);
    if !is_narrow && !text.split('-').any(|entry| entry.starts_with(&format!("p{space}:"))) {
        let separator = if text.is_empty() { "" } else { "-" };
        module.set_data_layout_text(&format!("{text}{separator}p{space}:32:32:32"));
    }
}

/// Also drops the attributes that no longer hold: an access through a descriptor is not "based on" the argument, in
/// LLVM's sense, though it touches the same memory.
pub fn clean_up(kernel: Function, plan: &PromotionPlan, optimizer: &Optimizer) {
    optimizer.run_on(kernel, "adce");
    for index in plan.buffers.keys().copied().filter(|&index| plan.promoted(index).is_some()) {
        kernel.remove_attribute(AttrIndex::Function, Attr::Memory);
        kernel.remove_attribute(AttrIndex::Param(index), Attr::Initializes);
        if kernel.param(index).is_used() {
            kernel.remove_attribute(AttrIndex::Param(index), Attr::NoAlias);
        }
    }
}
