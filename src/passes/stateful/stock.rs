//! Rewrites accesses into the two forms that stock back ends compile well: `mode=offset32` and `mode=amdgpu`.

use super::buffers::Buffers;
use super::plan::{Plan, Site};
use super::raw;
use crate::analysis::origin::{Origins, Root};
use crate::llvm::{Builder, Function, Opcode, Type, Value};
use crate::rewrite::offsets::OffsetBuilder;

/// Shares the offsets, and removes the 64-bit addresses. InstCombine could narrow the index arithmetic, but the back end
/// does that as well.
pub const CLEAN_UP: &str = "early-cse,adce";

pub fn rewrite(draft: Function, origins: &Origins, plan: &Plan, buffers: &Buffers) {
    let context = draft.context();
    let mut offsets = OffsetBuilder::new(draft, origins, |_| context.i32().zero());
    let mut bases = std::collections::HashMap::new();
    let mut addresses: Vec<Value> = Vec::new();
    for site in &plan.sites {
        let builder = Builder::before(site.access.inst);
        let address = if let Some(anchor) = site.anchor {
            let start = addresses[anchor.site];
            builder.gep(context.i8(), start, &[index_type(&builder, start).const_int(anchor.distance as u64)])
        } else {
            let ty = draft.param(site.buffers[0]).ty();
            let of_root = move |root: Root| Some(root.value()).filter(|base| base.ty() == ty).unwrap_or(ty.zero());
            let twins = bases.entry(ty).or_insert_with(|| OffsetBuilder::tags(draft, origins, of_root).typed(ty));
            from_base(&builder, twins.of(site.access.address), offsets.of(site.access.address), buffers)
        };
        addresses.push(address);
    }
    plan.sites.iter().zip(addresses).for_each(|(site, address)| redirect(site, address));
    if buffers.descriptor.is_some() && draft.has_debug_info() {
        plan.sites.iter().for_each(|site| raw::lower(site.access.inst));
    }
}

fn from_base(builder: &Builder, base: Value, offset: Value, buffers: &Buffers) -> Value {
    let byte = builder.context().i8();
    match buffers.descriptor {
        // The back end would move the 64 of `x + 64` into the instruction even if x is negative, and whether the
        // hardware's sum then wraps is not documented.
        Some(flags) => builder.gep(byte, flags.describe(builder, base), &[builder.amdgpu_opaque(offset)]),
        None => builder.gep(byte, base, &[builder.zext_or_trunc(offset, index_type(builder, base))]),
    }
}

fn index_type(builder: &Builder, pointer: Value) -> Type {
    builder.context().int(builder.module().data_layout().index_bits(pointer.ty()))
}

fn redirect(site: &Site, mut address: Value) {
    let access = site.access;
    if access.inst.as_call().is_some() {
        address = Builder::before(access.inst).cast(Opcode::AddrSpaceCast, address, access.address.ty());
    }
    access.inst.set_operand(access.operand, address);
}
