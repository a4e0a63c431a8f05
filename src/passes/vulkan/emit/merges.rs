//! Declares where each conditional and loop of a structured function ends, as Vulkan requires.
//!
//! Every construct needs a merge block of its own, and a loop needs a header and a continue target as well. Those
//! that the function lacks are added; they hold nothing but phis.

use std::collections::{HashMap, HashSet, LinkedList};

use rspirv::dr::{Block, Instruction, Operand};
use rspirv::spirv::{LoopControl, Op, SelectionControl, Word};

use super::editor::{Editor, ids};
use crate::llvm::{Error, Result};
use crate::passes::vulkan::constructs::{self, Construct, End};

/// A loop with this many conditionals is not for the driver to unroll. NVIDIA's would, and the benchmark's `search`
/// then takes over three times as long.
const MANY_CONDITIONALS: usize = 8;

/// One of SPIR-V's universal limits.
const DEEPEST_NESTING: usize = 1023;

/// Returns the blocks in the order of nesting. The first must be the entry.
pub fn declare(editor: &mut Editor, mut blocks: Vec<Block>) -> Result<Vec<Block>> {
    for block in &mut blocks {
        // A condition whose two targets are one opens no construct.
        if let [left, right] = targets(block)[..]
            && left == right
        {
            *block.instructions.last_mut().expect("a terminator") = branch(left);
        }
    }
    let numbers: HashMap<_, _> = blocks.iter().map(label).zip(0..).collect();
    let successors = blocks.iter().map(|block| targets(block).iter().map(|target| numbers[target]).collect());
    let unstructured = || Error::new("its control flow could not be structured; please report this");
    let constructs = constructs::parse(successors.collect()).ok_or_else(unstructured)?;
    let variables = blocks[0].instructions.iter().take_while(|inst| inst.class.opcode == Op::Variable);
    let private_arrays = variables.filter_map(|variable| variable.result_id).collect();
    let summaries = blocks.iter().map(|block| NodeSummary::of(block, &private_arrays)).collect();
    let mut nodes =
        Nodes { editor, summaries, nodes: blocks.into_iter().map(|block| LinkedList::from([block])).collect() };
    for construct in constructs {
        nodes.collapse(construct);
    }
    let depth = nodes.summaries[0].depth;
    if depth >= DEEPEST_NESTING {
        let problem = format!("its branches nest {depth} deep, counting each early exit");
        return Err(Error::new(format!("{problem}, which is more than SPIR-V allows; use a loop")));
    }
    Ok(nodes.nodes.swap_remove(0).into_iter().collect())
}

fn label(block: &Block) -> Word {
    block.label_id().expect("a label")
}

fn targets(block: &Block) -> Vec<Word> {
    let last = block.instructions.last().expect("a terminator");
    let is_conditional = last.class.opcode == Op::BranchConditional;
    last.operands.iter().skip(is_conditional.into()).filter_map(Operand::id_ref_any).collect()
}

fn branch(target: Word) -> Instruction {
    Instruction::new(Op::Branch, None, None, ids(&[target]))
}

/// What the blocks of one node hold.
#[derive(Clone, Copy)]
struct NodeSummary {
    /// Of the most deeply nested construct.
    depth: usize,
    conditionals: usize,
    /// Unrolling may let the driver keep the array in registers.
    indexes_private_array: bool,
}

impl NodeSummary {
    fn of(block: &Block, private_arrays: &HashSet<Word>) -> NodeSummary {
        let mut chains = block.instructions.iter().filter(|inst| inst.class.opcode == Op::AccessChain);
        NodeSummary {
            depth: 0,
            conditionals: usize::from(targets(block).len() > 1),
            indexes_private_array: chains.any(|chain| private_arrays.contains(&chain.operands[0].unwrap_id_ref())),
        }
    }

    fn loop_control(self) -> LoopControl {
        let stays_rolled = self.conditionals >= MANY_CONDITIONALS && !self.indexes_private_array;
        if stays_rolled { LoopControl::DONT_UNROLL } else { LoopControl::NONE }
    }
}

/// The blocks of each node: control enters the first, and leaves from the last.
struct Nodes<'a> {
    editor: &'a mut Editor,
    nodes: Vec<LinkedList<Block>>,
    summaries: Vec<NodeSummary>,
}

impl Nodes<'_> {
    fn collapse(&mut self, construct: Construct) {
        match construct {
            Construct::Sequence { node, next } => self.absorb(node, next),
            Construct::Selection { node, arms, end } => {
                let sources = if let [only] = arms[..] { vec![node, only] } else { arms.clone() };
                let (merge, added) = self.merge_block(end, &sources);
                annotate(self.last(node), Op::SelectionMerge, &[merge], SelectionControl::NONE.into());
                for arm in arms {
                    self.summaries[arm].depth += 1;
                    self.absorb(node, arm);
                }
                self.nodes[node].extend(added);
            }
            Construct::Loop { node, rest, entries, end } => {
                let (merge, added) = self.merge_block(end, &[node]);
                if let Some(rest) = rest {
                    self.absorb(node, rest);
                }
                self.summaries[node].depth += 1;
                let latch = self.funnel(node, &[node]);
                let targets = [merge, label(&latch)];
                self.nodes[node].push_back(latch);
                let mut header = self.funnel(node, &[&entries[..], &[node]].concat());
                annotate(&mut header, Op::LoopMerge, &targets, self.summaries[node].loop_control().into());
                self.nodes[node].push_front(header);
                self.nodes[node].extend(added);
            }
        }
    }

    fn merge_block(&mut self, end: End, sources: &[usize]) -> (Word, Option<Block>) {
        let added = end.is_shared.then(|| self.funnel(end.node, sources));
        (added.as_ref().map_or_else(|| label(self.first(end.node)), label), added)
    }

    /// A new block, through which the edges from `sources` to `target` now go.
    fn funnel(&mut self, target: usize, sources: &[usize]) -> Block {
        let (old, new) = (label(self.first(target)), self.editor.fresh_id());
        let mut labels = HashSet::new();
        for &source in sources {
            let block = self.last(source);
            labels.insert(label(block));
            let operands = &mut block.instructions.last_mut().expect("a terminator").operands;
            for id in operands.iter_mut().filter_map(Operand::id_ref_any_mut).filter(|id| **id == old) {
                *id = new;
            }
        }
        let mut instructions = Vec::new();
        let target = self.nodes[target].front_mut().expect("a node that is not absorbed");
        for phi in target.instructions.iter_mut().take_while(|inst| inst.class.opcode == Op::Phi) {
            let is_moved = |edge: &&[Operand]| labels.contains(&edge[1].unwrap_id_ref());
            let (moved, kept): (Vec<_>, Vec<_>) = phi.operands.chunks(2).partition(is_moved);
            let mut value = moved[0][0].unwrap_id_ref();
            if moved.len() > 1 {
                value = self.editor.fresh_id();
                instructions.push(Instruction::new(Op::Phi, phi.result_type, Some(value), moved.concat()));
            }
            phi.operands = [kept.concat(), ids(&[value, new])].concat();
        }
        instructions.push(branch(old));
        Block { label: Some(Instruction::new(Op::Label, None, Some(new), Vec::new())), instructions }
    }

    fn absorb(&mut self, node: usize, inner: usize) {
        let NodeSummary { depth, conditionals, indexes_private_array } = self.summaries[inner];
        self.summaries[node].depth = self.summaries[node].depth.max(depth);
        self.summaries[node].conditionals += conditionals;
        self.summaries[node].indexes_private_array |= indexes_private_array;
        let mut inner = std::mem::take(&mut self.nodes[inner]);
        self.nodes[node].append(&mut inner);
    }

    fn first(&self, node: usize) -> &Block {
        self.nodes[node].front().expect("a node that is not absorbed")
    }

    fn last(&mut self, node: usize) -> &mut Block {
        self.nodes[node].back_mut().expect("a node that is not absorbed")
    }
}

fn annotate(header: &mut Block, op: Op, targets: &[Word], control: Operand) {
    let merge = Instruction::new(op, None, None, [ids(targets), vec![control]].concat());
    header.instructions.insert(header.instructions.len() - 1, merge);
}
