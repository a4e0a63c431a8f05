//! Opens up small private arrays of pointers, such as `global float *planes[] = {r, g, b}` indexed by a variable.
//!
//! Each access at a variable place becomes a choice among all the places. SROA can then dissolve the array, and what
//! was loaded from it is a select between buffers.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::buffers::BufferArguments;
use crate::analysis::origin::{Access, Escape, Origins, Root};
use crate::llvm::{Function, Inst, Opcode, Use};
use crate::rewrite::pointer_arrays::{self, Choice};

/// Beyond this, the selects would cost more than a stateless access does.
const MOST_ENTRIES: u64 = 16;

/// Returns whether it changed anything.
pub fn open(draft: Function, buffers: &BufferArguments) -> bool {
    let origins = Origins::of(draft);
    let choice = |access: &Access| Choice::of(access, &origins, MOST_ENTRIES).filter(|_| !access.inst.is_volatile());
    let moves_pointer = |access: &Access| access.inst.access().is_some_and(|(_, ty)| ty.is_pointer());
    // One access that stays variable would keep the whole array in memory.
    let whole_table = |accesses: &Vec<Access>| accesses.iter().map(choice).collect::<Option<Vec<_>>>();
    let objects = variable_accesses(&origins, buffers);
    let tables = objects.values().filter(|accesses| accesses.iter().any(moves_pointer));
    let choices: Vec<_> = tables.filter_map(whole_table).flatten().collect();
    pointer_arrays::replace(&choices)
}

/// Whether a buffer's address is stored, and some access goes through a pointer that was loaded.
pub fn may_hide_buffers(draft: Function, buffers: &BufferArguments) -> bool {
    let origins = Origins::of(draft);
    let stores_buffer =
        |&(edge, escape): &(Use, Escape)| matches!(escape, Escape::Stored) && buffers.is_behind(&origins, edge.value());
    let addresses = origins.accesses().iter().map(|access| access.address);
    origins.escapes().iter().any(stores_buffer)
        && origins.roots(addresses).iter().any(|root| root.value().is(Opcode::Load))
}

/// For each stack object that is given a buffer's address and stays in sight, its accesses at variable places.
fn variable_accesses(origins: &Origins, buffers: &BufferArguments) -> IndexMap<Inst, Vec<Access>> {
    let escaped = origins.escapes().iter().map(|(edge, _)| edge.value());
    let shared = origins.accesses().iter().map(|access| access.address).filter(|&at| origins.root(at).is_none());
    let out_of_sight: HashSet<_> = origins.roots(escaped.chain(shared)).into_iter().collect();
    let mut tables = IndexMap::<_, Vec<_>>::new();
    for (edge, escape) in origins.escapes() {
        if matches!(escape, Escape::Stored)
            && let Some(store) = edge.user.as_store()
            && buffers.is_behind(origins, store.stored_value())
            && let Some(root @ Root::Alloca(table)) = origins.root(store.address())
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
