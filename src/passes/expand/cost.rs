//! Estimates of the time that code takes. They choose between forms and numbers of threads, and never change a result.

use crate::analysis::effects;
use crate::analysis::reachability::with_callees;
use crate::builtins::math::VectorForm;
use crate::kernel::element::{Kernel, Work};
use crate::llvm::{Facts, Function, Inst, Opcode};

/// How often a loop is taken to go round, if its count is not a constant.
const TRIPS: u64 = 32;

/// A call into a library, in simple instructions.
const CALL: u64 = 40;

/// The average loss at a choice that depends on the data. The back end turns many selects into branches.
pub const MISPREDICTION: u64 = 4;

const PICOSECONDS_PER_INSTRUCTION: u64 = 100;
const PICOSECONDS_PER_BYTE: u64 = 10;

/// One run of a function, in simple instructions. What it calls counts as a library's work.
pub fn of(function: Function) -> u64 {
    adjusted(function, |_| None)
}

/// The same, with the caller's own figure for some instructions.
pub fn adjusted(function: Function, own: impl Fn(Inst) -> Option<u64>) -> u64 {
    let (facts, flow) = (Facts::of(function), function.flow());
    let of_inst = |inst: Inst| match inst.as_call() {
        _ if let Some(cost) = own(inst) => cost,
        Some(call) if effects::is_hint(call) => 0,
        Some(call) if !call.callee().is_some_and(Function::is_intrinsic) => CALL,
        // LLVM adds the cost of crossing a register's halves to each lane, though a whole vector pays it once.
        _ if matches!(inst.op(), Opcode::InsertElement | Opcode::ExtractElement) => 1,
        // AArch64's model charges 20 for a select of two registers, which takes two instructions.
        _ if inst.is(Opcode::Select) && inst.ty().is_vector() => {
            inst.cost().min(function.module().data_layout().store_size(inst.ty()).div_ceil(8))
        }
        _ => inst.cost(),
    };
    let mut total = 0u64;
    for (block, nesting) in &flow {
        let headers = std::iter::successors(nesting.header, |header| {
            flow[&flow[header].dominator?].header.filter(|outer| facts.loop_depth(*outer) < facts.loop_depth(*header))
        });
        let runs = headers.map(|header| facts.trip_count(header).unwrap_or(TRIPS)).fold(1, u64::saturating_mul);
        total = total.saturating_add(runs.saturating_mul(block.instructions().map(of_inst).sum()));
    }
    total.min(u32::MAX.into())
}

/// Of a kernel, when `function` does `speedup` of its elements at once.
pub fn work(kernel: &Kernel, function: Function, speedup: u64) -> Work {
    let bytes = kernel.inputs.iter().chain(kernel.output()).filter_map(|element| element.size.most()).sum();
    let reaches = kernel.inputs.iter().map(|input| input.reach).collect();
    Work { picoseconds: picoseconds_of(function, speedup, bytes), reaches, ..Work::default() }
}

/// For one element, which has so many bytes in memory.
pub fn picoseconds_of(function: Function, speedup: u64, bytes: u64) -> u64 {
    let is_own = |it: &Function| it.is_defined() && !VectorForm::is_scalar_function(*it);
    let instructions: u64 = with_callees([function]).into_iter().filter(is_own).map(of).sum();
    instructions * PICOSECONDS_PER_INSTRUCTION / speedup + bytes * PICOSECONDS_PER_BYTE
}
