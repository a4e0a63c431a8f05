//! Removes a body's loops where that is possible: those whose counts are small constants, such as one over a filter's
//! taps, and those that LLVM knows a formula or an instruction for.

use std::collections::HashMap;

use super::SIMPLIFY;
use crate::llvm::{Block, Facts, Function, Optimizer};

const MAX_COUNT: u64 = 64;

/// In instructions, once unrolled.
const MAX_SIZE: u64 = 1500;

/// Enough for the rows, columns and channels of a window.
const MAX_DEPTH: usize = 3;

const CLOSED_FORMS: &str = "loop(loop-idiom,indvars,loop-deletion),linear-instcombine,simplifycfg,adce";

pub fn remove_loops(function: Function, optimizer: &Optimizer) {
    unroll_short_loops(function, optimizer);
    if function.loop_branch().is_none() {
        return;
    }
    // Where a loop stays, these passes widen its counters, which would halve the lanes of a vector.
    let trial = function.clone_as("kerf.trial");
    optimizer.run_on(trial, CLOSED_FORMS);
    let succeeds = trial.loop_branch().is_none();
    trial.erase();
    if succeeds {
        optimizer.run_on(function, CLOSED_FORMS);
    }
}

fn unroll_short_loops(function: Function, optimizer: &Optimizer) {
    for _ in 0..MAX_DEPTH {
        let latches = short_latches(function);
        if latches.is_empty() {
            return;
        }
        let context = function.context();
        for branch in latches.into_iter().filter_map(Block::terminator) {
            branch.set_metadata("llvm.loop", context.md_identity(&[context.md_strings(&["llvm.loop.unroll.full"])]));
        }
        optimizer.run_on(function, SIMPLIFY);
    }
}

/// Of the innermost loops that are worth it, and that no pragma speaks for.
fn short_latches(function: Function) -> Vec<Block> {
    if function.loop_branch().is_none() {
        return Vec::new();
    }
    let (flow, facts) = (function.flow(), Facts::of(function));
    let mut sizes = HashMap::new();
    for (block, nesting) in &flow {
        *sizes.entry(nesting.header).or_insert(0) += block.instructions().count() as u64;
    }
    let is_header = |block: &Block| flow[block].header == Some(*block);
    let encloses_another = |header: Block| {
        let mut inner = flow.keys().copied().filter(is_header);
        inner.any(|it| flow[&it].dominator.is_some_and(|before| flow[&before].header == Some(header)))
    };
    let is_short = |latch: &Block| {
        let Some(header) = flow[latch].header.filter(|&header| latch.successors().any(|it| it == header)) else {
            return false;
        };
        let fits = facts
            .trip_count(header)
            .is_some_and(|count| count <= MAX_COUNT && count * sizes[&Some(header)] <= MAX_SIZE);
        fits && !encloses_another(header) && !has_unroll_pragma(*latch)
    };
    flow.keys().copied().filter(is_short).collect()
}

fn has_unroll_pragma(latch: Block) -> bool {
    let hints = latch.terminator().and_then(|branch| branch.metadata("llvm.loop")?.as_tuple()).unwrap_or_default();
    let mut names = hints.into_iter().filter_map(|hint| hint.as_tuple()?.first()?.as_string());
    names.any(|name| name.starts_with("llvm.loop.unroll."))
}
