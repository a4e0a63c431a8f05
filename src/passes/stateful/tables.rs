//! Opens up small private arrays of pointers, such as `global float *planes[] = {r, g, b}` indexed by a variable.
//!
//! Each access at a variable place becomes a choice among all the places. SROA can then dissolve the array, and what
//! was loaded from it is a select between buffers.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::buffers::Buffers;
use super::offsets::Twins;
use crate::analysis::origin::{Access, Escape, Origins, Root};
use crate::llvm::{Builder, Function, Inst, IntPredicate, Opcode, Value};

const MOST_ENTRIES: u64 = 16;

/// Returns whether it changed anything.
pub fn open(draft: Function, buffers: &Buffers) -> bool {
    let origins = Origins::of(draft);
    let mut offsets = Twins::offsets(draft, &origins, |_| draft.context().i32().zero());
    let mut choices = Vec::new();
    for (table, accesses) in variable_accesses(&origins, buffers) {
        let counts: Option<Vec<_>> = accesses.iter().map(|access| entry_count(table, access.inst)).collect();
        for (access, count) in accesses.iter().zip(counts.unwrap_or_default()) {
            choices.push((access.inst, table, offsets.of(access.address), count));
        }
    }
    choices.iter().for_each(|&(inst, table, offset, count)| choose(inst, table, offset, count));
    !choices.is_empty()
}

/// For each stack object that is given a buffer's address and stays in sight, its accesses at variable places.
fn variable_accesses(origins: &Origins, buffers: &Buffers) -> IndexMap<Inst, Vec<Access>> {
    let escaped = origins.escapes().iter().map(|(edge, _)| edge.user.operand(edge.operand));
    let shared = origins.accesses().iter().map(|access| access.address).filter(|&at| origins.root(at).is_none());
    let out_of_sight: HashSet<_> = origins.roots(escaped.chain(shared)).into_iter().collect();
    let mut tables = IndexMap::<_, Vec<_>>::new();
    for (edge, escape) in origins.escapes() {
        if matches!(escape, Escape::Stored)
            && edge.user.is(Opcode::Store)
            && buffers.is_behind(origins, edge.user.operand(0))
            && let Some(root @ Root::Alloca(table)) = origins.root(edge.user.operand(1))
            && table.block() == table.function().entry()
            && !out_of_sight.contains(&root)
        {
            tables.entry(table).or_default();
        }
    }
    for access in origins.accesses() {
        if let Some(Root::Alloca(table)) = origins.root(access.address)
            && let Some(accesses) = tables.get_mut(&table)
            && access.address.strip_constant_offset(table.function().module().data_layout()).0 != table.value()
        {
            accesses.push(*access);
        }
    }
    tables
}

/// How many places the access may be at, if it is a plain one of a whole pointer and they are few.
fn entry_count(table: Inst, inst: Inst) -> Option<u64> {
    let layout = table.function().module().data_layout();
    let (_, ty) = inst.access().filter(|(_, ty)| ty.is_pointer() && !inst.is_atomic() && !inst.is_volatile())?;
    let whole = table.allocated_type().filter(|ty| !ty.is_scalable() && table.operand(0).as_u64() == Some(1))?;
    let size = layout.alloc_size(ty);
    let count = layout.alloc_size(whole) / size;
    (inst.align() >= size && table.align() >= size && count <= MOST_ENTRIES).then_some(count)
}

fn choose(inst: Inst, table: Inst, offset: Value, count: u64) {
    let builder = Builder::before(inst);
    let (_, ty) = inst.access().expect("a load or store");
    let size = builder.module().data_layout().alloc_size(ty);
    let mut loaded = ty.poison();
    for at in (0..count).map(|entry| entry * size) {
        let address = builder.offset(table.value(), at);
        let is_chosen = builder.icmp(IntPredicate::EQ, offset, builder.i32(at as u32));
        let held = builder.load(ty, address, size);
        if inst.is(Opcode::Store) {
            builder.store(builder.select(is_chosen, inst.operand(0), held), address, size);
        } else {
            loaded = if at == 0 { held } else { builder.select(is_chosen, held, loaded) };
        }
    }
    if inst.is(Opcode::Load) {
        inst.replace_uses_with(loaded);
    }
    inst.erase();
}
