//! Turns the branches that look at the data into selects.
//!
//! ```text
//! before:  if (v < old) *least = v;
//! after:   *least = v < old ? v : *least;
//! ```
//!
//! The proofs then need only follow values. Both sides of such a branch now always run, so neither may be able to
//! trap. That is no loss: a part's data differs from the plain loop's, so a part would take the branch for other
//! elements anyway.

use std::collections::{BTreeSet, HashMap};

use super::dataflow::{Dataflow, OFFSETS};
use crate::analysis::effects::is_hint;
use crate::kernel::element::Reduction;
use crate::llvm::{Block, Builder, Function, Inst, ModRef, Opcode, Value};

/// Blocks without a loop that control enters only from `head`, and leaves only for `exit`.
struct Region {
    head: Block,
    /// Each comes after its predecessors.
    inner: Vec<Block>,
    exit: Block,
}

/// Stops at a branch that it cannot remove, which [`Dataflow::check`] then reports.
pub fn remove(step: Function, reduction: &Reduction) {
    loop {
        let dataflow = Dataflow::of(step, reduction);
        let looks_at_data = |block: &&Block| block.terminator().is_some_and(|last| dataflow.depends(last.value()));
        let region = dataflow.flow.keys().find(looks_at_data).and_then(|&block| Region::around(block, &dataflow));
        match region.filter(|region| region.can_always_run(&dataflow)) {
            Some(region) => region.flatten(),
            None => return,
        }
    }
}

impl Region {
    /// The smallest one that holds the branch at the end of `block`.
    fn around(block: Block, dataflow: &Dataflow) -> Option<Region> {
        let mut head = block;
        loop {
            let region = Region::from(head, dataflow)?;
            let is_inside = |block: Block| block == head || region.inner.contains(&block);
            // In `if (a || v < old)`, the side that is taken has a second way in.
            if is_inside(block) && region.inner.iter().flat_map(|block| block.predecessors()).all(is_inside) {
                return Some(region);
            }
            head = dataflow.flow[&head].dominator?;
        }
    }

    /// Follows all paths from `head`, the earliest block first, until they have met.
    fn from(head: Block, dataflow: &Dataflow) -> Option<Region> {
        let (mut block, mut inner, mut ahead) = (head, Vec::new(), BTreeSet::new());
        loop {
            block.terminator().filter(|last| last.is(Opcode::Br))?;
            let own = dataflow.flow.get_index_of(&block)?;
            for successor in block.successors() {
                ahead.insert(dataflow.flow.get_index_of(&successor).filter(|&index| index > own)?);
            }
            block = *dataflow.flow.get_index(ahead.pop_first()?)?.0;
            if ahead.is_empty() {
                return Some(Region { head, inner, exit: block });
            }
            inner.push(block);
        }
    }

    fn body(&self) -> Vec<Inst> {
        let all = self.inner.iter().flat_map(|block| block.instructions());
        all.filter(|inst| !inst.is(Opcode::Br)).collect()
    }

    fn can_always_run(&self, dataflow: &Dataflow) -> bool {
        let dominators = std::iter::successors(Some(self.head), |block| dataflow.flow[block].dominator);
        let earlier: Vec<_> = dominators.flat_map(Block::instructions).filter(|&it| dataflow.is_access(it)).collect();
        let data = dataflow.step.param(0).value();
        self.body().into_iter().all(|inst| match inst.access() {
            Some((address, _)) if dataflow.is_access(inst) => {
                // An index is known to be valid only if it has been used already.
                let is_fixed = address.strip_constant_offset(dataflow.step.module().data_layout()).0 == data;
                let is_valid = is_fixed || earlier.iter().any(|&other| dataflow.is_same_entry(inst, other));
                is_valid && !inst.is_volatile() && !inst.is_atomic()
            }
            _ => {
                inst.as_phi().is_some()
                    || inst.is_speculatable()
                    || is_mathematical(inst)
                    || inst.as_call().is_some_and(is_hint)
            }
        })
    }

    /// Moves all the work into the head. The blocks stay behind, empty, for SimplifyCFG to remove.
    fn flatten(&self) {
        let place = self.head.terminator().expect("a branch");
        let builder = Builder::before(place);
        let (never, always) = (place.context().i1().zero(), place.context().i1().all_ones());
        // Selects, unlike `and` and `or`, hide the poison that a block may compute when it would not have run.
        let takes_edge = |runs: &HashMap<Block, Value>, from: Block, to: Block| {
            let Some(condition) = from.terminator().and_then(Inst::condition) else { return runs[&from] };
            let [if_true, if_false] = [0, 1].map(|side| from.successors().nth(side) == Some(to));
            let chosen = match (if_true, if_false) {
                (true, true) => always,
                (true, false) => condition,
                _ => builder.not(condition),
            };
            if runs[&from] == always { chosen } else { builder.select(runs[&from], chosen, never) }
        };
        let blend = |runs: &HashMap<Block, Value>, to: Block, incoming: Vec<(Value, Block)>| {
            let mut inside = incoming.into_iter().filter(|(_, from)| runs.contains_key(from));
            let (first, _) = inside.next().expect("an edge from the region");
            inside.fold(first, |other, (value, from)| builder.select(takes_edge(runs, from, to), value, other))
        };

        let mut runs = HashMap::from([(self.head, always)]);
        for &block in &self.inner {
            // LLVM lists predecessors in the order of their uses, which stored IR need not keep.
            let blocks = [&self.head].into_iter().chain(&self.inner);
            let edges = blocks.filter(|from| from.successors().any(|to| to == block));
            let edges: Vec<_> = edges.map(|&from| takes_edge(&runs, from, block)).collect();
            let reached = edges.into_iter().reduce(|any, edge| builder.select(any, always, edge)).unwrap_or(never);
            for inst in block.instructions().filter(|inst| !inst.is(Opcode::Br)) {
                if let Some(phi) = inst.as_phi() {
                    inst.replace_with(blend(&runs, block, phi.incoming().collect()));
                } else if inst.as_call().is_some_and(is_hint) {
                    inst.erase();
                } else {
                    hoist(inst, place, reached);
                }
            }
            runs.insert(block, reached);
        }
        for phi in self.exit.phis() {
            let value = blend(&runs, self.exit, phi.incoming().collect());
            for (index, _) in phi.incoming().enumerate().filter(|(_, (_, from))| runs.contains_key(from)) {
                phi.set_operand(index, value);
            }
        }
        for branch in runs.keys().filter_map(|block| block.terminator()).filter(|it| it.condition().is_some()) {
            branch.set_condition(always);
        }
    }
}

/// A call such as `sqrtf(v)`, which sets `errno` at most.
pub fn is_mathematical(inst: Inst) -> bool {
    inst.as_call().is_some_and(|call| {
        let effects = call.effects();
        let touches_memory = effects.arguments != ModRef::default() || effects.elsewhere != ModRef::default();
        let takes_floats = call.args().iter().any(|argument| argument.ty().is_float());
        let is_declared = call.callee().is_some_and(|callee| !callee.is_defined());
        is_declared && !touches_memory && !effects.hidden.reads && !inst.may_throw() && inst.is_used() && takes_floats
    })
}

/// Moves an instruction that used to run only if `reached`.
fn hoist(inst: Inst, place: Inst, reached: Value) {
    inst.move_before(place);
    if let Some(store) = inst.as_store() {
        let builder = Builder::before(inst);
        let old = builder.load(store.stored_value().ty(), store.address(), inst.align());
        if let Some(offsets) = inst.metadata(OFFSETS) {
            old.set_metadata(OFFSETS, offsets);
        }
        store.set_stored_value(builder.select(reached, store.stored_value(), old));
    } else if inst.metadata(OFFSETS).is_none() {
        inst.drop_undefined_behaviour();
    }
}
