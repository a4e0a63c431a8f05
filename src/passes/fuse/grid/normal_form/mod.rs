//! Brings a function into the form that footprints are read from, whether clang optimised it or not.

mod respell;
mod reveal;

use std::collections::HashMap;

use crate::analysis::inlined_size::MAX_INSTRUCTIONS;
use crate::builtins::is_barrier;
use crate::llvm::{Call, Function, Metadata, Optimizer};
use crate::target::queries::Read;

/// InstCombine is left out: it drops the `nsw` flags that the proof rests on, and obscures indices.
const INTO_REGISTERS: &str = "sroa,instsimplify,simplifycfg,sroa";
/// Full unrolling gives each channel of a small loop its own constant offset. Common expressions are merged only after
/// rotation, which would otherwise make a phi of each that the header shares with the body.
const NORMAL_FORM: &str = "sroa,simplifycfg,loop(loop-rotate,loop-unroll-full),sroa,early-cse,instsimplify,\
                           simplifycfg,adce,lower-switch,loop-simplify";

/// Promises about memory that hold within one launch. Another stage may use the same bytes under another type, or write
/// what this one only reads.
const LAUNCH_BOUND: &[&str] =
    &["tbaa", "tbaa.struct", "alias.scope", "noalias", "invariant.load", "llvm.access.group", "amdgpu.noclobber"];

/// Inlines the calls and takes the variables off the stack, which is the first part of [`simplify`].
pub fn flatten(function: Function, optimizer: &Optimizer) {
    function.inline_calls(MAX_INSTRUCTIONS, |call, _| Read::of(call.value()).is_none() && !is_barrier(call));
    for inst in function.instructions().filter(|inst| Read::of(inst.value()).is_none()) {
        if inst.as_call().is_some_and(|call| call.is_intrinsic("llvm.experimental.noalias.scope.decl")) {
            inst.erase();
        } else if inst.may_read_memory() || inst.may_write_memory() {
            for kind in LAUNCH_BOUND {
                inst.set_metadata(kind, Metadata::NULL);
            }
        }
    }
    optimizer.run_on(function, INTO_REGISTERS);
}

pub fn simplify(function: Function, optimizer: &Optimizer) {
    flatten(function, optimizer);
    respell::respell(function);
    reveal::reveal_constants(function);
    share_reads(function);
    optimizer.run_on(function, NORMAL_FORM);
}

/// Keeps one call for each id or size, at the top. OpenCL declares them `convergent`, so LLVM will not.
pub fn share_reads(function: Function) {
    let mut first = HashMap::new();
    let is_read = |call: &Call| Read::of(call.value()).is_some() && call.args().iter().all(|arg| arg.is_constant());
    for call in function.calls().filter(is_read).collect::<Vec<_>>() {
        let shared = *first.entry((call.called_value(), call.args())).or_insert(call);
        if shared == call { call.move_to_start() } else { call.replace_with(shared.value()) }
    }
}
