//! Moves the stages' copies into the fused kernel. Nothing is left here that could refuse.

use super::Proof;
use super::binding::Name;
use super::loops::{self, Phases, Piece};
use super::stage::{Stages, share_reads};
use crate::analysis::footprint::Touch;
use crate::llvm::{Builder, Function, Opcode, Optimizer, Value};

/// Enough to put temporaries into registers at `-O0` too.
pub const TIDY: &str = "sroa,early-cse,simplifycfg,instsimplify,adce,simplifycfg";

pub fn join(kernel: Function, stages: &Stages, proof: &Proof, optimizer: &Optimizer) {
    let Proof { hazards, cells, merges } = proof;
    let builder = Builder::define(kernel);
    let start = kernel.append_block("start");
    builder.br(start);
    builder.move_to_end(start);

    let mut params = kernel.param_values().into_iter();
    let argument = |name: &Name| match name.is_temp {
        true => name.first.param.ty().poison(),
        false => params.next().expect("a parameter for each other name"),
    };
    let arguments: Vec<_> = stages.binding.names.iter().map(argument).collect();
    let mut pieces = Vec::new();
    for (index, footprint) in stages.footprints.iter().enumerate() {
        let merge = merges.iter().find(|merge| merge.contains(&index));
        if merge.is_some() {
            optimizer.run_on(footprint.function, "reg2mem");
        }
        if hazards.barriers.contains(&index) {
            stages.binding.target.barrier(&builder);
        }
        let phases = Phases::of(footprint.function, footprint.main_loop);
        let own: Vec<_> = footprint.effects.numbers.iter().map(|&name| arguments[name]).collect();
        let piece = absorb(kernel, footprint.function, &own, phases);
        if let Some(merge) = merge {
            pieces.push(piece);
            if index == *merge.end() {
                loops::interleave(&builder, &std::mem::take(&mut pieces));
            }
        } else {
            builder.br(piece.entry);
            builder.move_to_end(piece.done);
        }
    }
    builder.ret_void();

    for cell in cells {
        let size = cell.accesses.iter().map(|(_, bytes)| bytes.end).max().unwrap_or(0);
        let slot = builder.alloca(kernel.context().bytes(size), 16);
        cell.accesses.iter().for_each(|(site, bytes)| redirect(stages.touch(*site), slot, bytes.start));
    }
    share_reads(kernel);
    optimizer.run_on(kernel, TIDY);
}

fn absorb(kernel: Function, copy: Function, arguments: &[Value], phases: Phases) -> Piece {
    let (entry, returns): (_, Vec<_>) = (copy.entry(), copy.instructions().filter(|i| i.is(Opcode::Return)).collect());
    kernel.absorb(copy, arguments);
    let done = kernel.append_block("stage.done");
    for last in returns {
        Builder::before(last).br(done);
        last.erase();
    }
    Piece { entry, done, phases }
}

/// Points a load or store at a place in a stack slot.
pub fn redirect(touch: &Touch, slot: Value, offset: u64) {
    let address = Builder::before(touch.inst).offset(slot, offset);
    touch.inst.set_operand(touch.operand.expect("an access of one object"), address);
    touch.inst.set_align(1);
}
