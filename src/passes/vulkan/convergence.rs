//! Keeps the optimiser from changing which lanes take part in a sub-group operation.
//!
//! The lanes that take part are those that reach the operation in the same round of every loop around it. LLVM never
//! copies, merges or hoists a `convergent` call, but it does reshape the loops, in two ways that matter:
//!
//! - It merges a loop with the one around it, or splits one in two, by threading jumps through a header. So the header
//!   of each such loop gets an *anchor*: a convergent call, which cannot be copied or dropped.
//! - It takes a block that always leaves a loop to come after it. Then the lanes of all rounds would meet there:
//!
//!   ```text
//!   for (;;)
//!     if (key == sub_group_broadcast_first(key)) { sum = sub_group_non_uniform_reduce_add(x); break; }
//!   ```
//!
//!   So such an exit becomes `if (anchor()) break; else continue;`, where the anchor is true but opaque.
//!
//! [`release`] removes the anchors once the control flow is structured. From there on the order is the driver's to keep,
//! which `MaximallyReconvergesKHR` asks of it.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use crate::builtins::{Builtin, BuiltinKind};
use crate::llvm::graph::reach;
use crate::llvm::{Block, Builder, Flow, Function, Module, Opcode, Param, Value};
use crate::target::vulkan::Operation;

/// Run it before the builtins have bodies, and before anything is optimised.
pub fn anchor_loops(module: Module) {
    let is_collective = |&function: &Function| {
        let kind = Builtin::declared_by(function).map(|builtin| builtin.kind);
        matches!(kind, Some(BuiltinKind::SubGroupOperation | BuiltinKind::GroupOperation))
    };
    let collective = reach(module.functions().filter(is_collective), Function::callers);
    for &function in collective.iter().filter(|function| function.is_defined()) {
        let sites = function.calls().filter(|call| call.callee().is_some_and(|callee| collective.contains(&callee)));
        let sites: HashSet<_> = sites.map(|call| call.block()).collect();
        let (flow, is_as_written) = (function.flow(), is_as_written(function));
        let headers = flow.iter().filter(|&(&block, nesting)| nesting.header == Some(block)).map(|(&block, _)| block);
        // Inner loops first, so that an exit from several is anchored in each.
        for header in headers.rev() {
            Loop::headed_by(header, is_as_written).anchor(&sites);
        }
    }
}

pub fn release(function: Function) {
    for call in function.calls().filter(|&call| Operation::of(call) == Some(Operation::Anchor)) {
        call.replace_with(call.ty().all_ones());
    }
}

/// Whether the blocks are still in the order of the source. They are while clang's stack slots hold every variable.
fn is_as_written(function: Function) -> bool {
    let is_spill = |user: Value| user.as_store().is_some_and(|store| store.address().as_alloca().is_some());
    let is_spilled = |param: Param| param.users().all(is_spill);
    let is_in_memory = |param: &Param| param.ty().address_space() == Some(0);
    let has_slots = function.entry().instructions().any(|inst| inst.is(Opcode::Alloca));
    // The phis of `&&` and `?:` are in no header.
    let has_loop_phi =
        function.flow().iter().any(|(&block, nesting)| nesting.header == Some(block) && block.phis().next().is_some());
    has_slots && function.params().filter(|param| !is_in_memory(param)).all(is_spilled) && !has_loop_phi
}

struct Loop {
    header: Block,
    /// The blocks that branch back to the header.
    latches: Vec<Block>,
    blocks: IndexSet<Block>,
}

impl Loop {
    fn headed_by(header: Block, is_as_written: bool) -> Loop {
        let flow = header.function().flow();
        let dominated = dominated_by(header, &flow);
        let latches: Vec<_> = header.predecessors().filter(|block| dominated.contains(block)).collect();
        let earlier = |block: Block| block.predecessors().filter(move |_| block != header);
        let mut blocks = reach(latches.iter().copied(), |block| earlier(block).filter(|it| dominated.contains(it)));
        if is_as_written {
            // The text of the loop reaches to its last block, or to where its condition leads when it fails.
            let order: Vec<_> = header.function().blocks().collect();
            let place: HashMap<_, _> = order.iter().copied().zip(0..).collect();
            let exits = header.successors().filter(|next| !blocks.contains(next)).map(|exit| place[&exit]);
            let end = blocks.iter().map(|block| place[block] + 1).chain(exits).max().expect("a header");
            blocks.extend(order[place[&header]..end].iter().filter(|block| dominated.contains(*block)));
        }
        Loop { header, latches, blocks }
    }

    /// `sites` are the blocks that call a collective function.
    fn anchor(&self, sites: &HashSet<Block>) {
        let sites: Vec<_> = self.blocks.iter().copied().filter(|block| sites.contains(block)).collect();
        if sites.is_empty() {
            return;
        }
        emit_anchor(&Builder::before(self.header.first_non_phi().expect("a finished block")));

        // A block that every round passes cannot be moved out. Sparing those keeps trip counts in sight.
        let is_conditional = |&site: &Block| {
            let avoiding = reach([self.header], |block| self.next(block).filter(move |_| block != site));
            self.latches.iter().any(|latch| *latch != site && avoiding.contains(latch))
        };
        for block in reach(sites.into_iter().filter(is_conditional), |block| self.next(block)) {
            let exits: IndexSet<_> = block.successors().filter(|next| !self.blocks.contains(next)).collect();
            if block.terminator().is_some_and(|last| matches!(last.op(), Opcode::Br | Opcode::Switch)) {
                for exit in exits {
                    self.anchor_exit(block, exit);
                }
            }
        }
    }

    /// The successors within one round.
    fn next(&self, block: Block) -> impl Iterator<Item = Block> {
        block.successors().filter(|next| *next != self.header && self.blocks.contains(next))
    }

    fn anchor_exit(&self, from: Block, exit: Block) {
        let guard = from.split_edges(exit);
        // That is within the text of the loops around this one.
        guard.move_after(from);
        guard.terminator().expect("the branch of a split").erase();
        let builder = Builder::at_end(guard);
        builder.cond_br(emit_anchor(&builder), exit, self.header);
        for phi in self.header.phis() {
            phi.add_incoming(phi.value(), guard);
        }
    }
}

fn emit_anchor(builder: &Builder) -> Value {
    Operation::Anchor.emit(builder, builder.context().i1(), &[])
}

fn dominated_by(root: Block, flow: &Flow) -> HashSet<Block> {
    let mut dominated = HashSet::from([root]);
    // In reverse post-order a block comes after its dominator.
    for (&block, nesting) in flow {
        if nesting.dominator.is_some_and(|dominator| dominated.contains(&dominator)) {
            dominated.insert(block);
        }
    }
    dominated
}
