//! CUDA and HIP let a thread return ahead of a barrier, which then waits only for the others. In a fused kernel that
//! thread would go on to the next stage instead, and the barrier would wait for ever or meet the wrong one.
//! OpenCL requires every work-item to reach a barrier, so its kernels need no check.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::hazards::Hazards;
use super::loops::Merge;
use super::signature::is_opencl;
use super::stages::Stages;
use crate::analysis::footprint::Footprint;
use crate::analysis::footprint::algebra::Id;
use crate::builtins::is_barrier;
use crate::llvm::graph::reach;
use crate::llvm::{Block, Error, Inst, IntPredicate, Opcode, Result, Value};
use crate::target::gpu;
use crate::target::queries::{Query, Read};

const WARP: u64 = gpu::WARP as u64;
/// Besides the sizes.
const SHARED_BY_GROUP: &[Query] = &[Query::GroupId, Query::FullGroups, Query::PartialGroupSize, Query::GlobalOffset];

pub fn check(stages: &Stages, hazards: &Hazards, merges: &[Merge]) -> Result<()> {
    let last_collective = stages.footprints.iter().rposition(|footprint| !footprint.effects.collectives.is_empty());
    let last_wait = last_collective.max(hazards.barriers.last().copied());
    for (index, footprint) in stages.footprints.iter().enumerate() {
        if is_opencl(stages.binding.stages[index].kernel.function) {
            continue;
        }
        let is_merged = merges.iter().any(|merge| merge.stages.contains(&index));
        let refuse = |branch: Inst, what: &str| {
            let stage = stages.binding.stage_name(index);
            let problem = format!("some threads of {stage} may return while others go on to {what}");
            Err(Error::new(format!("{problem}; let all reach it, or end the plan there")).at(branch.value()))
        };
        if (index + 1 < stages.footprints.len() || is_merged)
            && let Some(branch) = parting(footprint, &footprint.effects.barriers, |_| false)
        {
            return refuse(branch, "a barrier");
        }
        // A thread that skips a warp's operation lets the others go on when it exits, unless it waits somewhere first.
        let warp_wide: Vec<_> = footprint.effects.collectives.iter().copied().filter(is_warp_wide).collect();
        let is_flat = stages.facts.dimensions == [true, false, false];
        if (last_wait > Some(index) || is_merged)
            && let Some(branch) = parting(footprint, &warp_wide, |inst| is_flat && tells_warp(stages, footprint, inst))
        {
            return refuse(branch, "an operation of the whole warp");
        }
    }
    Ok(())
}

/// Such as `__shfl_sync`, `__ballot_sync` and `__syncwarp`.
fn is_warp_wide(inst: &Inst) -> bool {
    let name = inst.as_call().filter(|&call| !is_barrier(call)).and_then(|call| call.callee()).map(|f| f.name());
    name.is_some_and(|name| name.starts_with("llvm.nvvm.") && name.contains(".sync"))
}

/// Such as `threadIdx.x / 32` and `threadIdx.x < 32`.
fn tells_warp(stages: &Stages, footprint: &Footprint, inst: Inst) -> bool {
    use IntPredicate::*;
    let [left, right, ..] = inst.operands().collect::<Vec<_>>()[..] else { return false };
    let Some(constant) = right.as_u64() else { return false };
    let is_coarse = match (inst.op(), inst.int_predicate()) {
        (Opcode::LShr | Opcode::AShr, _) => constant >= WARP.ilog2().into(),
        (Opcode::UDiv | Opcode::SDiv, _) | (_, Some(ULT | SLT | UGE | SGE)) => constant % WARP == 0,
        (_, Some(ULE | SLE | UGT | SGT)) => constant % WARP == WARP - 1,
        _ => false,
    };
    is_coarse && footprint.equals(left, &stages.atoms.id(Id::Local, 0))
}

/// A branch at which some threads may head for one of `waits`, and others for none.
fn parting(footprint: &Footprint, waits: &[Inst], is_uniform: impl Fn(Inst) -> bool) -> Option<Inst> {
    let before = reach(waits.iter().map(|wait| wait.block()), Block::predecessors);
    if before.is_empty() {
        return None;
    }
    let varying = varying(footprint, is_uniform);
    let parts_ways = |last: &Inst| {
        let waiting = last.block().successors().filter(|next| before.contains(next)).count();
        varying.contains(last) && waiting != 0 && waiting != last.block().successors().count()
    };
    footprint.flow.keys().filter_map(|block| block.terminator()).find(parts_ways)
}

/// The instructions whose results, or whose choice of successor, may differ within a work-group. LLVM's uniformity
/// analysis is about waves, and counts every load through a generic pointer as divergent.
fn varying(footprint: &Footprint, is_uniform: impl Fn(Inst) -> bool) -> IndexSet<Inst> {
    let effects = &footprint.effects;
    let plain_loads: HashSet<_> = effects.touches.iter().filter(|t| t.operand.is_some()).map(|t| t.inst).collect();
    let opaque: HashSet<_> = effects.opaque_calls.iter().chain(&effects.collectives).collect();
    let barriers: HashSet<_> = effects.barriers.iter().collect();
    let is_source = |inst: &Inst| match Read::of(inst.value()) {
        Some(read) => !read.query.is_positive() && !SHARED_BY_GROUP.contains(&read.query),
        None if inst.is(Opcode::Load) => !plain_loads.contains(inst),
        None => !barriers.contains(inst) && (opaque.contains(inst) || inst.may_read_memory()),
    };
    let dependents = |inst: Inst| {
        let phis = if inst.block().terminator() == Some(inst) { joins(footprint, inst.block()) } else { Vec::new() };
        inst.users().filter_map(Value::as_inst).chain(phis).filter(|&next| !is_uniform(next))
    };
    reach(footprint.function.instructions().filter(is_source).filter(|&inst| !is_uniform(inst)), dependents)
}

/// The phis whose incoming edge a branch may decide: those that it reaches before their own dominator.
fn joins(footprint: &Footprint, branch: Block) -> Vec<Inst> {
    let order = |block: Block| footprint.flow.get_index_of(&block);
    let is_decided = |next: &Block| footprint.flow[next].dominator.and_then(order) <= order(branch);
    let onward = |block: Block| block.successors().filter(move |&next| order(next) > order(block)).filter(is_decided);
    reach([branch], onward).into_iter().skip(1).flat_map(Block::phis).map(|phi| *phi).collect()
}
