//! The order in which lanes run the blocks, and the stretch of control flow that decides who comes to each.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::llvm::graph::reach;
use crate::llvm::{Block, Flow, Function};

/// One item of a function or of a loop, in the order of running.
pub enum Item {
    Block(Block),
    /// The header comes first.
    Loop(Block, Vec<Item>),
}

/// What lies between a block and its *anchor*: the nearest dominator in the same loop.
pub struct Region {
    pub anchor: Block,
    /// The anchor, and the blocks on the ways from it. Their branches decide which lanes arrive, and by which edge.
    pub blocks: IndexSet<Block>,
    /// Whether every lane at the anchor arrives.
    pub is_closed: bool,
}

pub struct Regions {
    flow: Flow,
    pub order: Vec<Item>,
    /// Of each block but the entry and the loops' headers.
    regions: HashMap<Block, Region>,
}

impl Regions {
    pub fn of(function: Function) -> Regions {
        let mut all = Regions { flow: function.flow(), order: Vec::new(), regions: HashMap::new() };
        all.order = all.items_in(None);
        all.regions = all.blocks().filter_map(|block| Some((block, all.find_region(block)?))).collect();
        all
    }

    /// In reverse post-order.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.flow.keys().copied()
    }

    pub fn headers(&self) -> impl Iterator<Item = Block> {
        self.blocks().filter(|&block| self.is_header(block))
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.flow[&block].header == Some(block)
    }

    pub fn region(&self, block: Block) -> Option<&Region> {
        self.regions.get(&block)
    }

    pub fn preheader(&self, header: Block) -> Block {
        self.flow[&header].dominator.expect("a loop has a preheader")
    }

    pub fn latch(&self, header: Block) -> Block {
        let is_latch = |block: &Block| *block != self.preheader(header) && self.flow.contains_key(block);
        header.predecessors().find(is_latch).expect("a loop has a latch")
    }

    /// A loop stands where its header does, so all that leads into it comes earlier, and all that follows it later.
    fn items_in(&self, header: Option<Block>) -> Vec<Item> {
        let item = |block: Block| {
            if self.flow[&block].header == header {
                Some(Item::Block(block))
            } else if self.is_header(block) && self.flow[&self.preheader(block)].header == header {
                Some(Item::Loop(block, self.items_in(Some(block))))
            } else {
                None
            }
        };
        self.blocks().filter_map(item).collect()
    }

    fn find_region(&self, block: Block) -> Option<Region> {
        if self.is_header(block) {
            return None;
        }
        let mut dominators = std::iter::successors(self.flow[&block].dominator, |it| self.flow[it].dominator);
        let anchor = dominators.find(|it| self.flow[it].header == self.flow[&block].header)?;
        let predecessors = |of: Block| of.predecessors().filter(move |it| of != anchor && self.flow.contains_key(it));
        let blocks = reach(predecessors(block), predecessors);
        let stays = |next: Block| next == block || (next != anchor && blocks.contains(&next));
        let is_closed = blocks.iter().all(|it| it.successors().all(stays));
        Some(Region { anchor, blocks, is_closed })
    }
}
