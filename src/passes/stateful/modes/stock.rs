//! What the two modes for stock back ends share: each access keeps its instruction, and gets a new address.

use std::collections::HashMap;

use crate::analysis::origin::Root;
use crate::llvm::{Builder, Opcode, Type, Value};
use crate::passes::stateful::plan::PlannedDraft;
use crate::rewrite::offsets::OffsetBuilder;

/// Shares the offsets, and removes the 64-bit addresses. InstCombine could narrow the index arithmetic, but the back end
/// does that as well.
pub const CLEAN_UP: &str = "early-cse,adce";

/// `address_of(builder, base, offset)` makes an address from a pointer argument and an `i32`.
pub fn rewrite(draft: &PlannedDraft, address_of: impl Fn(&Builder, Value, Value) -> Value) {
    let &PlannedDraft { function, origins, plan, .. } = draft;
    let context = function.context();
    let mut offsets = OffsetBuilder::new(function, origins, |_| context.i32().zero());
    let mut by_type = HashMap::new();
    let mut addresses: Vec<Value> = Vec::new();
    for site in &plan.sites {
        let builder = Builder::before(site.access.inst);
        let address = if let Some(anchor) = site.anchor {
            let start = addresses[anchor.site];
            builder.gep(context.i8(), start, &[index_type(&builder, start).const_int(anchor.distance as u64)])
        } else {
            // Where the address chooses between buffers, the base makes the same choice between their arguments.
            let ty = function.param(site.buffers[0]).ty();
            let of_root = move |root: Root| if root.value().ty() == ty { root.value() } else { ty.zero() };
            let bases = by_type.entry(ty).or_insert_with(|| OffsetBuilder::tags(function, origins, of_root).typed(ty));
            address_of(&builder, bases.of(site.access.address), offsets.of(site.access.address))
        };
        addresses.push(address);
    }
    for (site, mut address) in plan.sites.iter().zip(addresses) {
        let access = site.access;
        // An intrinsic is declared for one address space.
        if access.inst.as_call().is_some() {
            address = Builder::before(access.inst).cast(Opcode::AddrSpaceCast, address, access.address.ty());
        }
        access.inst.set_operand(access.operand, address);
    }
}

pub fn index_type(builder: &Builder, pointer: Value) -> Type {
    builder.context().int(builder.module().data_layout().index_bits(pointer.ty()))
}
