//! Merges the grid-stride loops of neighbouring stages, so that a temporary's element lives for one iteration.
//!
//! ```text
//! before:  P1; loop { B1 }; E1;  P2; loop { B2 }; E2
//! after:   P1; P2; while (running1 || running2) { if (running1) B1; if (running2) B2 }; E1; E2
//! ```
//!
//! Each loop keeps its own counters and exits, so the bounds need not be equal, and a sum may be carried along.

use std::ops::RangeInclusive;

use indexmap::IndexSet;

use super::hazards::{Dependence, Hazards};
use super::stages::{Site, Stages};
use super::temps::Partition;
use crate::analysis::footprint::Sharing;
use crate::llvm::graph::reach;
use crate::llvm::{Block, Builder, Error, Function, IntPredicate, Metadata, Result, Value};

/// Stages whose main loops become one.
pub type Merge = RangeInclusive<usize>;

/// Where a block stands relative to its stage's main loop. A stage without one is all prologue.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Prologue,
    Body,
    Epilogue,
}

pub struct Phases {
    header: Option<Block>,
    /// In layout order.
    blocks: indexmap::IndexMap<Block, Phase>,
}

impl Phases {
    pub fn of(function: Function, header: Option<Block>) -> Phases {
        let (flow, before) = (function.flow(), reach(header, Block::predecessors));
        let phase = |block| match flow.get(&block) {
            _ if header.is_none() => Phase::Prologue,
            Some(place) if place.outermost == header => Phase::Body,
            _ if before.contains(&block) => Phase::Prologue,
            _ => Phase::Epilogue,
        };
        Phases { header, blocks: function.blocks().map(|block| (block, phase(block))).collect() }
    }

    /// Whether the loop lies in a cycle with several entries, which LLVM does not count as a loop around it.
    fn restarts(&self) -> bool {
        let body = self.blocks.iter().filter(|(_, phase)| **phase == Phase::Body);
        body.flat_map(|(block, _)| block.successors()).any(|next| self.at(next) == Phase::Prologue)
    }

    fn at(&self, block: Block) -> Phase {
        self.blocks.get(&block).copied().unwrap_or(Phase::Epilogue)
    }
}

pub fn plan(stages: &Stages, hazards: &Hazards, partitions: &[Partition]) -> Result<Vec<Merge>> {
    // A partition that lasts for one iteration ties together the stages from its first access to its last. Ranges of
    // stages that overlap become one.
    let extent = |partition: &Partition| Some(partition.accesses.first()?.0.stage..=partition.accesses.last()?.0.stage);
    let mut wanted: Vec<_> =
        partitions.iter().filter(|partition| partition.is_per_iteration).filter_map(extent).collect();
    wanted.sort_by_key(|merge| *merge.start());
    let mut merges: Vec<Merge> = Vec::new();
    for next in wanted.into_iter().filter(|merge| merge.start() != merge.end()) {
        match merges.last_mut() {
            Some(last) if next.start() <= last.end() => *last = *last.start()..=*last.end().max(next.end()),
            _ => merges.push(next),
        }
    }
    let phases: Vec<_> = stages.footprints.iter().map(|each| Phases::of(each.function, each.main_loop)).collect();
    for merge in &merges {
        check(stages, hazards, &phases, merge)?;
    }
    Ok(merges)
}

/// Merging moves a later stage's prologue ahead of an earlier stage's loop, and its iteration `k` ahead of that stage's
/// iteration `k + 1`. No two accesses that depend on each other may change places that way, or need a barrier.
fn check(stages: &Stages, hazards: &Hazards, phases: &[Phases], merge: &Merge) -> Result<()> {
    let [first, last] = [merge.start(), merge.end()].map(|&stage| stages.binding.stage_name(stage));
    let problem = |why: &str| format!("a temporary needs the loops from {first} to {last} merged, but {why}");
    let way_out = "keep the temporary as a buffer";
    for (stage, footprint) in stages.footprints.iter().enumerate().filter(|(stage, _)| merge.contains(stage)) {
        if let Some(inst) = footprint.effects.collectives.iter().find(|inst| footprint.is_in_main_loop(inst.block())) {
            let why = format!("that of {} synchronises work-items; {way_out}", stages.binding.stage_name(stage));
            return Err(Error::new(problem(&why)).at(inst.value()));
        }
    }
    if let Some(stage) = merge.clone().find(|&stage| phases[stage].restarts()) {
        let why = format!("that of {} may start over; {way_out}", stages.binding.stage_name(stage));
        return Err(Error::new(problem(&why)).at(stages.binding.stages[stage].kernel.function.value()));
    }
    let phase = |site: Site| phases[site.stage].at(stages.touch(site).inst.block());
    let is_inside = |stage| merge.contains(&stage) && stage != *merge.start();
    for &Dependence { earlier, later, sharing } in &hazards.dependences {
        let is_within = merge.contains(&earlier.stage) && merge.contains(&later.stage);
        let is_reordered = match (phase(earlier), phase(later)) {
            (Phase::Body, Phase::Body) => sharing != Sharing::Iteration,
            (earlier, later) => earlier > later,
        };
        let why = match sharing {
            Sharing::Group if is_inside(later.stage) && (is_within || hazards.barriers.contains(&later.stage)) => {
                "these accesses need a barrier between them"
            }
            _ if is_within && is_reordered => "that would change the order of these accesses",
            _ => continue,
        };
        return Err(stages.refusal(&problem(why), &[earlier, later], way_out));
    }
    Ok(())
}

/// A stage's blocks inside the fused kernel, with no phis and no values that cross blocks.
pub struct StageBlocks {
    pub entry: Block,
    /// Empty and unfinished: where the stage's returns go.
    pub done: Block,
    pub phases: Phases,
}

/// A stage's state is this while its loop runs, and afterwards says where its epilogue starts.
const RUNNING: u32 = 0;

/// Goes on from the builder's block, and leaves the builder where the last epilogue ends.
pub fn interleave(builder: &Builder, stages: &[StageBlocks]) {
    let (function, i32) = (builder.function(), builder.context().i32());
    let states: Vec<_> = stages.iter().map(|_| builder.alloca(i32, 4)).collect();
    let is_in = |state, wanted| builder.icmp(IntPredicate::EQ, builder.load(i32, state, 4), builder.i32(wanted));
    let mut epilogues = vec![IndexSet::new(); stages.len()];

    for ((stage, &state), epilogues) in stages.iter().zip(&states).zip(&mut epilogues) {
        builder.br(stage.entry);
        builder.move_to_end(function.append_block("prologue.done"));
        stage.cut(Phase::Prologue, state, builder.block(), epilogues);
    }
    let [test, body, done] = ["loops", "loops.body", "loops.done"].map(|name| function.append_block(name));
    builder.br(test);
    builder.move_to_end(test);
    let running = states.iter().map(|&state| is_in(state, RUNNING)).reduce(|a, b| builder.or(a, b));
    builder.cond_br(running.expect("two stages"), body, done);

    builder.move_to_end(body);
    for ((stage, &state), epilogues) in stages.iter().zip(&states).zip(&mut epilogues) {
        let Some(header) = stage.phases.header else { continue };
        let next = function.append_block("iteration.done");
        builder.cond_br(is_in(state, RUNNING), header, next);
        stage.cut(Phase::Body, state, next, epilogues);
        builder.move_to_end(next);
    }
    builder.br(test);

    builder.move_to_end(done);
    for ((stage, &state), epilogues) in stages.iter().zip(&states).zip(&epilogues) {
        for (&start, number) in epilogues.iter().zip(RUNNING + 1..).skip(1) {
            let otherwise = function.append_block("epilogue");
            builder.cond_br(is_in(state, number), start, otherwise);
            builder.move_to_end(otherwise);
        }
        builder.br(epilogues.first().copied().unwrap_or(stage.done));
        builder.move_to_end(stage.done);
    }
}

impl StageBlocks {
    /// Sends the edges that end a phase to `next`, noting in `state` where they went.
    fn cut(&self, phase: Phase, state: Value, next: Block, epilogues: &mut IndexSet<Block>) {
        for (&block, _) in self.phases.blocks.iter().filter(|(_, each)| **each == phase) {
            for to in block.successors().collect::<IndexSet<_>>() {
                let number = match self.phases.at(to) {
                    _ if Some(to) == self.phases.header => RUNNING,
                    Phase::Epilogue => RUNNING + 1 + epilogues.insert_full(to).0 as u32,
                    _ => continue,
                };
                let builder = Builder::at_end(block.function().append_block(""));
                builder.store(builder.i32(number), state, 4);
                builder.br(next);
                block.redirect(to, builder.block());
                block.terminator().expect("a branch").set_metadata("llvm.loop", Metadata::NULL);
            }
        }
    }
}
