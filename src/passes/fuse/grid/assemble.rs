//! Moves the stages' copies into the fused kernel. Nothing is left here that could refuse.

use super::hints;
use super::interleave::{self, Outline};
use super::legality::Legality;
use super::normal_form::share_reads;
use super::stages::Stages;
use crate::analysis::footprint::Touch;
use crate::llvm::{Builder, Function, Optimizer, Value};

/// Enough to put temporaries into registers at `-O0` too.
pub const TIDY: &str = "sroa,early-cse,simplifycfg,instsimplify,adce,simplifycfg";

pub fn join(kernel: Function, stages: &Stages, legality: &Legality, optimizer: &Optimizer) {
    let Legality { hazards, partitions, merges } = legality;
    let builder = Builder::define(kernel);
    let start = kernel.append_block("start");
    builder.br(start);
    builder.move_to_end(start);

    let mut arguments: Vec<_> = stages.binding.names.values().map(|name| name.slot.ty.poison()).collect();
    for (param, (index, _)) in kernel.params().zip(stages.binding.parameters()) {
        arguments[index] = param.value();
    }
    let mut merged = Vec::new();
    for (index, footprint) in stages.footprints.iter().enumerate() {
        let merge = merges.iter().find(|merge| merge.stages.contains(&index));
        if hazards.barriers.contains(&index) {
            stages.binding.target.barrier(&builder);
        }
        merged.push(Outline::of(footprint, merge.map_or(0, |merge| merge.depth), optimizer));
        let own: Vec<_> = footprint.effects.numbers.iter().map(|&name| arguments[name]).collect();
        kernel.absorb(footprint.function, &own);
        if merge.is_none_or(|merge| index == *merge.stages.end()) {
            interleave::run_in_turn(&builder, &Vec::from_iter(&merged));
            merged.clear();
        }
    }
    builder.ret_void();

    for partition in partitions {
        let size = partition.accesses.iter().map(|(_, bytes)| bytes.end).max().unwrap_or(0);
        let slot = builder.alloca(kernel.context().bytes(size), 16);
        for (site, bytes) in &partition.accesses {
            redirect(stages.touch(*site), slot, bytes.start);
        }
    }
    share_reads(kernel);
    hints::join_launch_controls(kernel);
    if !merges.is_empty() {
        // For each temporary, SROA visits every block of the merged loop, and most are empty.
        optimizer.run_on(kernel, "simplifycfg");
    }
    optimizer.run_on(kernel, TIDY);
}

/// Points a load or store at a place in a stack slot.
pub fn redirect(touch: &Touch, slot: Value, offset: u64) {
    let address = Builder::before(touch.inst).offset(slot, offset);
    touch.inst.set_address(address);
    touch.inst.set_align(1);
}
