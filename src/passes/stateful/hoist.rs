//! Moves a load of a phi of pointers into the phi's predecessors, where each copy has one buffer.
//!
//! ```text
//! before:  load (phi %a, %b)
//! after:   phi (load %a), (load %b)
//! ```
//!
//! InstCombine makes such phis from loads on two paths. Each copy goes on its own edge, so it runs exactly when the
//! original would have: a load at the end of a predecessor that also branches elsewhere could fault.

use indexmap::{IndexMap, IndexSet};

use crate::analysis::origin::{Origins, Root};
use crate::llvm::{Block, Builder, Function, Load, Opcode, Phi};

pub fn loads_over_phis(draft: Function) {
    let origins = Origins::of(draft);
    let chooses_buffer = |phi: &Phi| {
        let roots = phi.ty().is_pointer().then(|| origins.few_roots(phi.value())).flatten();
        roots.is_some_and(|roots| roots.len() > 1 && roots.iter().all(|root| matches!(root, Root::Argument(_))))
    };
    let mut phis: IndexSet<_> = draft.blocks().flat_map(Block::phis).filter(chooses_buffer).collect();
    let mut pending: IndexSet<_> = phis.iter().map(|phi| phi.block()).collect();
    while let Some(block) = pending.pop() {
        for (load, phi) in movable_loads(block) {
            if phis.swap_remove(&phi) {
                pending.extend(hoist(load, phi));
            }
        }
    }
}

/// The plain loads that run whenever `block` is entered, see memory as it was then, and are a phi's only use.
fn movable_loads(block: Block) -> Vec<(Load, Phi)> {
    let can_split =
        |from: Block| from.terminator().is_some_and(|last| matches!(last.op(), Opcode::Br | Opcode::Switch));
    if !block.predecessors().all(can_split) {
        return Vec::new();
    }
    let quiet = block.instructions().take_while(|inst| !inst.may_write_memory() && inst.always_continues());
    let loads = quiet.filter_map(|inst| inst.as_load()).filter(|load| !load.is_volatile() && !load.is_atomic());
    let with_phis = loads.filter_map(|load| Some((load, load.address().as_phi()?)));
    with_phis.filter(|(_, phi)| phi.block() == block && phi.users().nth(1).is_none()).collect()
}

/// Returns the blocks that got a copy.
fn hoist(load: Load, phi: Phi) -> Vec<Block> {
    let block = phi.block();
    let sources: IndexSet<_> = phi.incoming().map(|(_, from)| from).collect();
    for from in sources.into_iter().filter(|from| from.successors().nth(1).is_some()) {
        from.split_edges(block);
    }
    let copy_into = |(address, from): (_, Block)| {
        let builder = Builder::before(from.terminator().expect("a branch"));
        builder.locate(Some(*load));
        let copy = builder.copy_of(*load);
        copy.set_address(address);
        (from, copy)
    };
    let copies: IndexMap<_, _> = phi.incoming().map(copy_into).collect();
    let merged = Builder::before(*phi).phi(load.ty());
    for (&from, copy) in &copies {
        merged.add_incoming(copy.value(), from);
    }
    let name = load.name();
    load.replace_with(merged.value());
    merged.set_name(&name);
    phi.erase();
    copies.into_keys().collect()
}
