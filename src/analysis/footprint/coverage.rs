//! Whether a work-item is sure to have passed one of some instructions, given that it reaches a later one.
//!
//! The later one's guards rule out edges of the earlier kernel: under `i < n`, that kernel did not take `i >= n`.
//! The answer is yes if no path is left that avoids all the instructions.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::algebra::{Condition, Interval, Kind, MAX_MAIN_LOOPS, Poly, Prover, Scope};
use super::trace::Footprint;
use crate::llvm::{Block, Inst, Opcode};

/// How the iterations of the main loops in which the facts hold relate to those on the path.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Timing {
    /// They are the same in this many outer loops, and unrelated in the others.
    Same(usize),
    /// The same, but the facts' iteration of the next loop is later.
    Later(usize),
}

const UNRELATED: Timing = Timing::Same(0);

/// Answers for one kernel, given some facts.
pub struct Coverage<'k, 'a> {
    kernel: &'k Footprint<'a>,
    facts: Vec<Condition>,
    feasible: RefCell<HashMap<(Block, Block, Timing), bool>>,
}

impl<'k, 'a> Coverage<'k, 'a> {
    pub fn new(kernel: &'k Footprint<'a>, facts: &[Condition]) -> Self {
        // A value that changes from one execution to the next says nothing about the path that led here.
        let is_steady = |fact: &&Condition| fact.polys().iter().all(|poly| kernel.atoms.scope(poly) < Scope::Execution);
        let facts = facts.iter().flat_map(Condition::conjuncts).filter(is_steady).cloned().collect();
        Coverage { kernel, facts, feasible: RefCell::default() }
    }

    /// Whether one of `marks` runs before `goal`, or before the kernel returns if there is no goal.
    pub fn passes(&self, marks: &HashSet<Inst>, goal: Option<Inst>) -> bool {
        let is_goal = |inst: Inst| goal.map_or(inst.is(Opcode::Return), |goal| inst == goal);
        !self.finds_path(self.kernel.function.entry(), UNRELATED, marks, is_goal, |_| false)
    }

    /// Whether one of `marks` runs in the facts' iteration of `depth` main loops: before `goal`, if there is one.
    pub fn passes_in_iteration(&self, depth: usize, marks: &HashSet<Inst>, goal: Option<Inst>) -> bool {
        let Some(headers) = self.kernel.main_loops.get(..depth) else { return false };
        let Some(&innermost) = headers.last() else { return self.passes(marks, goal) };
        if let Some(goal) = goal {
            return !self.finds_path(innermost, UNRELATED, marks, |inst| inst == goal, |_| false);
        }
        // The iteration must run and must pass a mark. So the loop is always entered, no earlier iteration leaves it,
        // and no path through this iteration avoids the marks.
        let leaves = |to| self.kernel.depth(to) < depth;
        let enters = HashSet::from([innermost.instructions().next().expect("a finished block")]);
        self.passes_in_iteration(depth - 1, &enters, None)
            && !self.finds_path(innermost, Timing::Later(depth - 1), &HashSet::new(), |_| false, leaves)
            && !self.finds_path(innermost, Timing::Same(depth), marks, |_| false, |to| to == innermost || leaves(to))
    }

    /// Whether a path that the facts allow gets to a goal, or along an edge that `ends_at`, without passing a mark.
    fn finds_path(
        &self,
        start: Block,
        timing: Timing,
        marks: &HashSet<Inst>,
        is_goal: impl Fn(Inst) -> bool,
        ends_at: impl Fn(Block) -> bool,
    ) -> bool {
        let (mut pending, mut seen) = (vec![start], HashSet::from([start]));
        while let Some(block) = pending.pop() {
            match block.instructions().find(|&inst| is_goal(inst) || marks.contains(&inst)) {
                Some(inst) if is_goal(inst) => return true,
                Some(_) => continue,
                None => {}
            }
            for next in block.successors().filter(|&next| self.is_feasible(block, next, timing)) {
                if ends_at(next) {
                    return true;
                }
                if seen.insert(next) {
                    pending.push(next);
                }
            }
        }
        false
    }

    fn is_feasible(&self, from: Block, to: Block, timing: Timing) -> bool {
        let Some(taken) = self.kernel.guards.edge(from, to) else { return true };
        let decide = || {
            let facts = [&self.facts_at(timing), self.kernel.guards.of(from)].concat();
            !Prover::new(self.kernel.atoms, &facts).refutes(&taken)
        };
        *self.feasible.borrow_mut().entry((from, to, timing)).or_insert_with(decide)
    }

    /// The facts, with [`Kind::Iteration`] standing for the iteration on the path.
    fn facts_at(&self, timing: Timing) -> Vec<Condition> {
        let atoms = self.kernel.atoms;
        let (Timing::Same(depth) | Timing::Later(depth)) = timing;
        let theirs = |level| {
            let (ours, some) = (atoms.atom(Kind::Iteration(level)), atoms.unknown(Interval::NATURAL));
            (ours, if timing == Timing::Later(level) { Poly::from(ours) + 1 + some } else { some })
        };
        let theirs: HashMap<_, _> = (depth..MAX_MAIN_LOOPS).map(theirs).collect();
        // A fact is dropped if it has such an iteration inside another atom, where `substitute` does not reach.
        let is_buried = |atom| !theirs.contains_key(&atom) && atoms.atom_scope(atom) >= Scope::Iteration(depth);
        let kept = self.facts.iter().filter(|fact| !fact.polys().into_iter().flat_map(Poly::atoms).any(is_buried));
        kept.map(|fact| fact.map(&|poly| poly.substitute(|atom| theirs.get(&atom).cloned()))).collect()
    }
}
