//! Gives a kernel structured control flow: nested conditionals and loops, each with one way in and one way out.
//!
//! LLVM's `structurizecfg` makes that out of anything, at the price of extra blocks and flags, so a kernel that is
//! structured already is spared it.

use std::collections::HashMap;

use super::step::{LOWERED, each_kernel};
use super::{constructs, convergence};
use crate::kernel::grid::GridKernel;
use crate::llvm::graph::{post_order, reach};
use crate::llvm::{Block, Builder, Function, Opcode, Optimizer, Remark, Result};
use crate::passes::{Definition, NoOptions, Phase};

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-structure",
    summary: "Structure control flow that is not structured already",
    phase: Phase::Late,
    run: &NoOptions(|session| each_kernel(session.module, |_| Ok(()), structure)),
};

fn structure(kernel: &GridKernel, _: (), optimizer: &Optimizer) -> Result<()> {
    let function = kernel.function;
    let before = function.blocks().count();
    // With two back edges a loop would be parsed as two, and work-items would meet its barriers in different rounds.
    optimizer.run_on(function, "unreachableblockelim,lower-switch,loop-simplify");
    give_one_exit(function, optimizer);
    if !is_structured(function) {
        if function.is_irreducible() {
            // `fix-irreducible` miscompiles some graphs that have critical edges.
            optimizer.run_on(function, "break-crit-edges,fix-irreducible");
        }
        optimizer.run_on(function, "unify-loop-exits,structurizecfg");
        let (name, after) = (function.name(), function.blocks().count());
        let message = format!("'{name}' needed structuring, which took it from {before} blocks to {after}");
        Remark::Missed("Unstructured").emit(function.value(), &message);
    }
    convergence::release(function);
    function.set_setting(LOWERED, "");
    Ok(())
}

/// Leaves one `ret`, which every block can reach. An endless loop gets an exit that is never taken.
fn give_one_exit(function: Function, optimizer: &Optimizer) {
    for dead_end in function.instructions().filter(|inst| inst.is(Opcode::Unreachable)) {
        Builder::before(dead_end).ret_void();
        dead_end.erase();
    }
    let order = post_order(function.entry(), Block::successors);
    let exits = order.iter().copied().filter(|block| block.successors().next().is_none());
    let mut can_leave = reach(exits, Block::predecessors);
    for block in order {
        if !can_leave.contains(&block) {
            let rest = block.terminator().expect("a finished block").split_block("endless");
            block.terminator().expect("the branch of a split").erase();
            let exit = function.append_block("never");
            Builder::at_end(exit).ret_void();
            Builder::at_end(block).cond_br(function.context().i1().all_ones(), rest, exit);
            can_leave.extend(reach([block], |later| later.predecessors().filter(|it| !can_leave.contains(it))));
        }
    }
    optimizer.run_on(function, "mergereturn");
}

fn is_structured(function: Function) -> bool {
    let numbers: HashMap<_, _> = function.blocks().zip(0..).collect();
    let successors = function.blocks().map(|block| block.successors().map(|next| numbers[&next]).collect());
    constructs::parse(successors.collect()).is_some()
}
