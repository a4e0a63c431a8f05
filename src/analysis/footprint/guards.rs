//! What is known to hold in each block: the tests on the edges that dominate it, and its loops' invariants.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::algebra::{Atoms, Condition, Prover};
use crate::llvm::Block;

/// A block that lies deeper keeps the outermost, which are the ones about the work-item's place.
const MAX_GUARDS: usize = 24;

pub struct Guards<'a> {
    atoms: &'a Atoms,
    /// The first is empty. Blocks with the same guards share one list.
    lists: Vec<Vec<Condition>>,
    list_of: HashMap<Block, usize>,
    /// Of each conditional branch: when it takes its first successor.
    pub tests: HashMap<Block, Condition>,
    provers: RefCell<HashMap<usize, Rc<Prover<'a>>>>,
}

impl<'a> Guards<'a> {
    pub fn new(atoms: &'a Atoms) -> Guards<'a> {
        let (list_of, tests, provers) = Default::default();
        Guards { atoms, lists: vec![Vec::new()], list_of, tests, provers }
    }

    /// Blocks are entered after their dominators.
    pub fn enter(&mut self, block: Block, dominator: Option<Block>) {
        let Some(dominator) = dominator else { return };
        self.list_of.insert(block, self.key(dominator));
        if block.predecessors().eq([dominator]) {
            self.add(block, self.edge(dominator, block).into_iter().collect());
        }
    }

    pub fn add(&mut self, block: Block, conditions: Vec<Condition>) {
        if !conditions.is_empty() && self.of(block).len() < MAX_GUARDS {
            self.lists.push([self.of(block), &conditions].concat());
            self.list_of.insert(block, self.lists.len() - 1);
        }
    }

    /// When the edge is taken, if it is not always.
    pub fn edge(&self, from: Block, to: Block) -> Option<Condition> {
        let test = self.tests.get(&from)?;
        match from.successors().map(|successor| successor == to).collect::<Vec<_>>()[..] {
            [true, false] => Some(test.clone()),
            [false, true] => Some(test.negated()),
            _ => None,
        }
    }

    /// Equal for blocks with the same guards.
    pub fn key(&self, block: Block) -> usize {
        self.list_of.get(&block).copied().unwrap_or(0)
    }

    pub fn of(&self, block: Block) -> &[Condition] {
        &self.lists[self.key(block)]
    }

    pub fn prover(&self, block: Block) -> Rc<Prover<'a>> {
        let make = || Rc::new(Prover::new(self.atoms, self.of(block)));
        self.provers.borrow_mut().entry(self.key(block)).or_insert_with(make).clone()
    }
}
