//! Gives a kernel structured control flow: nested conditionals and loops, each with one way in and one way out.
//!
//! The back end has a structuriser of its own, but it is sound only on such input. LLVM's `structurizecfg` makes that
//! out of anything, at the price of extra blocks and flags, so a kernel that is structured already is spared it.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::{LOWERED, each_kernel};
use crate::kernel::grid::GridKernel;
use crate::llvm::{Block, Builder, Function, Opcode, Optimizer, Remark, Result};
use crate::passes::{Action, Definition, Phase};

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-structure",
    summary: "Structure control flow that is not structured already",
    options: &[],
    action: Action::Pass(Phase::Late, |session, _| each_kernel(session.module, structure)),
};

fn structure(kernel: &GridKernel, optimizer: &Optimizer) -> Result<()> {
    let function = kernel.function;
    let before = function.blocks().count();
    optimizer.run_on(function, "unreachableblockelim,lower-switch");
    give_one_exit(function, optimizer);
    if !Graph::of(function).is_structured() {
        if function.is_irreducible() {
            // `fix-irreducible` miscompiles some graphs that have critical edges.
            optimizer.run_on(function, "break-crit-edges,fix-irreducible");
        }
        optimizer.run_on(function, "unify-loop-exits,structurizecfg");
        let (name, after) = (function.name(), function.blocks().count());
        let message = format!("'{name}' needed structuring, which took it from {before} blocks to {after}");
        Remark::Missed("Unstructured").emit(function.value(), &message);
    }
    function.set_setting(LOWERED, "");
    Ok(())
}

/// Leaves one `ret`, which every block can reach. An endless loop gets an exit that is never taken.
fn give_one_exit(function: Function, optimizer: &Optimizer) {
    for dead_end in function.instructions().filter(|inst| inst.is(Opcode::Unreachable)) {
        Builder::before(dead_end).ret_void();
        dead_end.erase();
    }
    let mut can_leave = HashSet::new();
    let order = function.post_order();
    let (exits, others): (Vec<_>, Vec<_>) = order.into_iter().partition(|block| block.successors().next().is_none());
    exits.into_iter().for_each(|exit| mark_ancestors(exit, &mut can_leave));
    for block in others {
        if !can_leave.contains(&block) {
            let rest = block.terminator().expect("a finished block").split_block("endless");
            block.terminator().expect("the branch of a split").erase();
            let exit = function.append_block("never");
            Builder::at_end(exit).ret_void();
            Builder::at_end(block).cond_br(function.context().i1().all_ones(), rest, exit);
            mark_ancestors(block, &mut can_leave);
        }
    }
    optimizer.run_on(function, "mergereturn");
}

fn mark_ancestors(block: Block, marked: &mut HashSet<Block>) {
    let mut pending = vec![block];
    while let Some(block) = pending.pop() {
        if marked.insert(block) {
            pending.extend(block.predecessors());
        }
    }
}

#[derive(Default)]
struct Node {
    successors: Vec<usize>,
    predecessors: IndexSet<usize>,
}

/// A copy of the control-flow graph, in which each construct is collapsed into the node that opens it.
struct Graph(Vec<Node>);

impl Graph {
    fn of(function: Function) -> Graph {
        let blocks = function.post_order();
        let numbers: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let mut graph = Graph(blocks.iter().map(|_| Node::default()).collect());
        for (number, block) in blocks.iter().enumerate() {
            graph.set_successors(number, block.successors().map(|next| numbers[&next]).collect());
        }
        graph
    }

    fn is_structured(mut self) -> bool {
        let mut pending: Vec<_> = (0..self.0.len()).rev().collect();
        while let Some(node) = pending.pop() {
            if self.collapse(node) {
                pending.extend(self.only_predecessor(node));
                pending.push(node);
            }
        }
        self.0.iter().all(|node| node.successors.is_empty())
    }

    fn collapse(&mut self, node: usize) -> bool {
        let (absorbed, successors) = match self.0[node].successors[..] {
            // A sequence.
            [next] if self.only_predecessor(next) == Some(node) => (vec![next], self.0[next].successors.clone()),
            [left, right] => match (self.arm_end(node, left), self.arm_end(node, right)) {
                // A loop that tests at its end, then one that tests earlier.
                _ if left == node => (vec![], vec![right]),
                _ if right == node => (vec![], vec![left]),
                (Some(end), _) if end == node => (vec![left], vec![right]),
                (_, Some(end)) if end == node => (vec![right], vec![left]),
                // A conditional with two arms, then with one.
                (Some(end), Some(other_end)) if end == other_end => (vec![left, right], vec![end]),
                (Some(end), _) if end == right => (vec![left], vec![end]),
                (_, Some(end)) if end == left => (vec![right], vec![end]),
                _ => return false,
            },
            _ => return false,
        };
        absorbed.into_iter().for_each(|inner| self.set_successors(inner, Vec::new()));
        self.set_successors(node, successors);
        true
    }

    /// Where `arm` leads, if only `head` enters it and it leads to one place.
    fn arm_end(&self, head: usize, arm: usize) -> Option<usize> {
        if let [end] = self.0[arm].successors[..] {
            self.only_predecessor(arm).filter(|&only| only == head).and(Some(end))
        } else {
            None
        }
    }

    fn only_predecessor(&self, node: usize) -> Option<usize> {
        let predecessors = &self.0[node].predecessors;
        predecessors.first().copied().filter(|&only| predecessors.len() == 1 && only != node)
    }

    fn set_successors(&mut self, node: usize, mut successors: Vec<usize>) {
        successors.dedup();
        for old in std::mem::take(&mut self.0[node].successors) {
            self.0[old].predecessors.swap_remove(&node);
        }
        for &new in &successors {
            self.0[new].predecessors.insert(node);
        }
        self.0[node].successors = successors;
    }
}
