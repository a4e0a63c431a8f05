//! Decides which grid-stride loops of neighbouring stages to merge, so that a temporary's element lives for one iteration.
//!
//! ```text
//! before:  P1; loop { B1 }; E1;  P2; loop { B2 }; E2
//! after:   P1; P2; while (running1 || running2) { if (running1) B1; if (running2) B2 }; E1; E2
//! ```
//!
//! Each loop keeps its own counters and exits, so the bounds need not be equal, and a sum may be carried along. Loops
//! within the bodies are merged in the same way. [`super::interleave`] does the rewriting.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::hazards::{Dependence, Hazards};
use super::stages::Stages;
use super::temps::Partition;
use crate::analysis::footprint::{Footprint, Sharing};
use crate::llvm::graph::reach;
use crate::llvm::{Block, Error, Flow, Result};

/// Stages whose main loops become one.
#[derive(Debug)]
pub struct Merge {
    pub stages: RangeInclusive<usize>,
    /// How many loops of each, one inside the other.
    pub depth: usize,
}

/// Where a block stands relative to a main loop. A stage without that loop is all prologue.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Prologue,
    Body,
    Epilogue,
}

pub struct Phases {
    pub header: Option<Block>,
    /// Of the main loop around this one.
    outer_header: Option<Block>,
    /// Those of the outer loop's body, or of the whole stage, in layout order.
    pub blocks: IndexMap<Block, Phase>,
}

impl Phases {
    /// For each of the outer `depth` main loops, whether the stage has it or not. Edges may have been split since the
    /// stage was traced.
    pub fn nest(stage: &Footprint, depth: usize) -> Vec<Phases> {
        (0..depth).map(|level| Phases::of(stage, &stage.function.flow(), level)).collect()
    }

    fn of(stage: &Footprint, flow: &Flow, level: usize) -> Phases {
        let header = stage.main_loops.get(level).copied();
        let outer_header = level.checked_sub(1).and_then(|outer| stage.main_loops.get(outer).copied());
        let before = reach(header, |block: Block| block.predecessors().filter(move |_| Some(block) != outer_header));
        let phase = |block| match stage.depth_in(flow, block) {
            _ if header.is_none() => Phase::Prologue,
            depth if depth > level => Phase::Body,
            _ if before.contains(&block) => Phase::Prologue,
            _ => Phase::Epilogue,
        };
        let blocks = stage.function.blocks().filter(|&block| stage.depth_in(flow, block) >= level);
        Phases { header, outer_header, blocks: blocks.map(|block| (block, phase(block))).collect() }
    }

    /// Whether the loop lies in a cycle with several entries, which LLVM does not count as a loop around it.
    fn restarts(&self) -> bool {
        let body = self.blocks.iter().filter(|(_, phase)| **phase == Phase::Body);
        let mut next = body.flat_map(|(block, _)| block.successors());
        next.any(|next| self.at(next) == Phase::Prologue && Some(next) != self.outer_header)
    }

    pub fn at(&self, block: Block) -> Phase {
        self.blocks.get(&block).copied().unwrap_or(Phase::Epilogue)
    }
}

pub fn plan(stages: &Stages, hazards: &Hazards, partitions: &[Partition]) -> Result<Vec<Merge>> {
    // A partition that lasts for one iteration ties together the stages from its first access to its last. Ranges of
    // stages that overlap become one.
    let extent = |Partition { accesses, depth }: &Partition| {
        Some(Merge { stages: accesses.first()?.0.stage..=accesses.last()?.0.stage, depth: *depth })
    };
    let mut wanted: Vec<_> = partitions.iter().filter(|partition| partition.depth > 0).filter_map(extent).collect();
    wanted.sort_by_key(|merge| *merge.stages.start());
    let mut merges: Vec<Merge> = Vec::new();
    for next in wanted.into_iter().filter(|merge| merge.stages.start() != merge.stages.end()) {
        match merges.last_mut() {
            Some(Merge { stages, depth }) if next.stages.start() <= stages.end() => {
                (*stages, *depth) = (*stages.start()..=*stages.end().max(next.stages.end()), next.depth.max(*depth));
            }
            _ => merges.push(next),
        }
    }
    for merge in &merges {
        check(stages, hazards, merge)?;
    }
    Ok(merges)
}

/// Merging moves a later stage's prologue ahead of an earlier stage's loop, and its iteration `k` ahead of that stage's
/// iteration `k + 1`. No two accesses that depend on each other may change places that way, or need a barrier.
fn check(stages: &Stages, hazards: &Hazards, Merge { stages: merge, depth }: &Merge) -> Result<()> {
    let phases: HashMap<_, _> =
        merge.clone().map(|stage| (stage, Phases::nest(&stages.footprints[stage], *depth))).collect();
    let [first, last] = [merge.start(), merge.end()].map(|&stage| stages.binding.stage_name(stage));
    let problem = |why: &str| format!("a temporary needs the loops from {first} to {last} merged, but {why}");
    let way_out = "keep the temporary as a buffer";
    for (stage, footprint) in stages.footprints.iter().enumerate().filter(|(stage, _)| merge.contains(stage)) {
        if let Some(inst) = footprint.effects.collectives.iter().find(|inst| footprint.depth(inst.block()) > 0) {
            let why = format!("that of {} synchronises work-items; {way_out}", stages.binding.stage_name(stage));
            return Err(Error::new(problem(&why)).at(inst.value()));
        }
    }
    if let Some(stage) = merge.clone().find(|&stage| phases[&stage].iter().any(Phases::restarts)) {
        let why = format!("that of {} may start over; {way_out}", stages.binding.stage_name(stage));
        return Err(Error::new(problem(&why)).at(stages.binding.stages[stage].kernel.function.value()));
    }
    let is_reordered = |&Dependence { earlier, later, sharing }: &Dependence| {
        let at =
            |level: usize| [earlier, later].map(|site| phases[&site.stage][level].at(stages.touch(site).inst.block()));
        let loops = (0..*depth).take_while(|&level| at(level) == [Phase::Body; 2]).count();
        (loops > 0 && !sharing.is_in_step(loops)) || (loops < *depth && at(loops)[0] > at(loops)[1])
    };
    let is_inside = |stage| merge.contains(&stage) && stage != *merge.start();
    for dependence @ &Dependence { earlier, later, sharing } in &hazards.dependences {
        let is_within = merge.contains(&earlier.stage) && merge.contains(&later.stage);
        let why = match sharing {
            Sharing::Group if is_inside(later.stage) && (is_within || hazards.barriers.contains(&later.stage)) => {
                "these accesses need a barrier between them"
            }
            _ if is_within && is_reordered(dependence) => "that would change the order of these accesses",
            _ => continue,
        };
        return Err(stages.refusal(&problem(why), &[earlier, later], way_out));
    }
    Ok(())
}
