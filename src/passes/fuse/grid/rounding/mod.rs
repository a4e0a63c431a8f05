//! Keeps each stage's floating-point arithmetic apart from the other stages'.
//!
//! A stage that is launched alone knows nothing of the values that it loads or is passed. In the fused kernel the
//! compiler would, and could then round differently:
//!
//! ```text
//! t = a * b;   y = t + c           the stored product was rounded, but fma(a, b, c) does not round it
//! t = a * b;   y = a * b + c       a product with two users may no longer become an fma
//! y = k * a + m * b, with k = 2    a + a is no product, so the other one is left unrounded
//! ```
//!
//! So a stage gets an opaque copy of whatever it shares with an earlier one, and of the plan's constants. Hiding a value
//! where it is read covers every way of producing it, library functions and assembly among them.

mod contraction;

use std::collections::HashSet;

use indexmap::IndexSet;

use super::arguments::Actual;
use super::binding::{Binding, BoundStage};
use super::normal_form::flatten;
use super::stack::StackContents;
use crate::analysis::footprint::{Footprint, Touch};
use crate::analysis::origin::AccessKind;
use crate::analysis::reachability::with_callees;
use crate::kernel::grid_plan::MAX_STAGES;
use crate::llvm::graph::reach;
use crate::llvm::{Attr, Attributed, Builder, Call, Function, Inst, Load, Opcode, Optimizer, Value};
use crate::target::{Target, spir};

/// A copy of a stage's kernel that rounds as the kernel does, wherever it is inlined and whatever its arguments are.
/// `None` if the kernel itself will do.
pub fn standalone_copy(binding: &Binding, stage: usize, optimizer: &Optimizer) -> Option<Function> {
    let BoundStage { kernel, arguments } = &binding.stages[stage];
    let multiplies = |inst: Inst| inst.is(Opcode::FMul) || inst.as_call().is_some_and(Call::is_inline_assembly);
    let is_contracted = !kernel.function.has(Attr::OptNone) && binding.target != &spir::TARGET;
    if !is_contracted || !with_callees([kernel.function]).iter().flat_map(|each| each.instructions()).any(multiplies) {
        return None;
    }
    let copy = kernel.function.clone_as("");
    flatten(copy, optimizer);
    contraction::settle(copy, binding.plan.coarsening > 1, binding.target, stage, optimizer);
    // The stage alone does not know that two of its pointers are one.
    let (float_bits, leaves) = (float_bits(copy), leaves(arguments));
    let has_members = arguments.iter().any(|actual| matches!(actual, Actual::Members(..)));
    let buffers =
        (0..leaves.len()).filter(|&leaf| leaves[leaf].name().is_some_and(|it| binding.names[it].slot.ty.is_pointer()));
    let any_repeated = buffers.max_by_key(|&leaf| repetitions(&leaves, leaf));
    for load in copy.instructions().filter_map(|inst| inst.as_load()).collect::<Vec<_>>() {
        let param = load.address().underlying_objects().into_iter().find_map(Value::as_param);
        let leaf = if has_members { any_repeated } else { param.map(|param| param.index()) };
        if let Some(leaf) = leaf.filter(|&leaf| repetitions(&leaves, leaf) > 0) {
            hide_result(*load, &float_bits, binding.target, tag(&leaves, stage, leaf));
        }
    }
    Some(copy)
}

fn leaves(arguments: &[Actual]) -> Vec<&Actual> {
    arguments.iter().flat_map(Actual::leaves).collect()
}

/// What to pass to a stage for the one of its [`Actual::leaves`] with this index, whose plain value is `value`.
pub fn hide_argument(builder: &Builder, binding: &Binding, stage: usize, index: usize, value: Value) -> Value {
    if !is_float(value) {
        return value;
    }
    let own = leaves(&binding.stages[stage].arguments);
    let is_new_name = matches!(own[index], Actual::Name(_))
        && repetitions(&own, index) == 0
        && !binding.stages[..stage].iter().any(|earlier| leaves(&earlier.arguments).contains(&own[index]));
    if is_new_name { value } else { binding.target.opaque_copy(builder, value, tag(&own, stage, index)) }
}

/// How many of the arguments before this one are the same, or parts of the same buffer.
fn repetitions(arguments: &[&Actual], index: usize) -> usize {
    let own = arguments[index];
    arguments[..index]
        .iter()
        .filter(|&&earlier| earlier == own || (own.name().is_some() && earlier.name() == own.name()))
        .count()
}

/// Differs between stages, and between the uses of one name or constant in a stage.
fn tag(arguments: &[&Actual], stage: usize, index: usize) -> usize {
    stage + MAX_STAGES * repetitions(arguments, index)
}

/// Hides the floats that each stage reads from memory which an earlier stage has touched.
pub fn hide_shared_reads(footprints: &[Footprint], target: &Target) {
    let mut touched = HashSet::new();
    for (stage, footprint) in footprints.iter().enumerate() {
        let touches = &footprint.effects.touches;
        // Local memory keeps nothing from one launch to the next.
        let is_shared_read =
            |touch: &&Touch| touch.kind == AccessKind::Read && !touch.is_local && touched.contains(&touch.object);
        let float_bits = float_bits(footprint.function);
        for read in readers(footprint.function, touches.iter().filter(is_shared_read)) {
            hide_result(read, &float_bits, target, stage);
        }
        touched.extend(touches.iter().map(|touch| touch.object));
    }
}

fn hide_result(read: Inst, float_bits: &IndexSet<Value>, target: &Target, tag: usize) {
    if !is_float(read.value()) && !float_bits.contains(&read.value()) {
        return;
    }
    let uses: Vec<_> = read.uses().collect();
    let copy = target.opaque_copy(&Builder::before(read.next().expect("a terminator")), read.value(), tag);
    for edge in uses {
        edge.user.as_inst().expect("an instruction").set_operand(edge.operand, copy);
    }
}

/// The instructions that give the values of these reads. One that only copies, such as `memcpy`, leaves that to the
/// loads of its destination.
fn readers<'a>(function: Function, reads: impl Iterator<Item = &'a Touch>) -> IndexSet<Inst> {
    let (mut readers, mut destinations) = (IndexSet::new(), HashSet::new());
    for read in reads {
        let is_assembly = read.inst.as_call().is_some_and(Call::is_inline_assembly);
        if read.inst.is(Opcode::Load) || is_assembly || is_float(read.inst.value()) {
            readers.insert(read.inst);
        } else if let Some(first) = read.inst.operands().next().filter(|first| first.ty().is_pointer()) {
            destinations.extend(first.underlying_objects());
        }
    }
    let reads_a_copy = |load: &Load| load.address().underlying_objects().iter().any(|each| destinations.contains(each));
    readers.extend(function.instructions().filter_map(|inst| inst.as_load()).filter(reads_a_copy).map(|load| *load));
    readers
}

/// The values whose bits may end up as a float's. CUDA's `__half` is a `short` that only assembly computes with, and a
/// struct of floats is often copied as integers.
fn float_bits(function: Function) -> IndexSet<Value> {
    let takes_bits = |inst: &Inst| match inst.as_call() {
        Some(call) => call.is_inline_assembly() || is_float(inst.value()),
        None => matches!(inst.op(), Opcode::BitCast | Opcode::ExtractValue | Opcode::Load) && is_float(inst.value()),
    };
    let stack = StackContents::of(function);
    let sources = |value: Value| -> Vec<Value> {
        let Some(inst) = value.as_inst() else { return Vec::new() };
        match inst.as_load() {
            Some(load) => stack.behind(load.address()),
            _ if inst.as_cmp().is_some() => Vec::new(),
            _ if value.ty().is_pointer() => stack.behind(value),
            _ => inst.operands().filter(|&operand| !is_float(operand)).collect(),
        }
    };
    reach(function.instructions().filter(takes_bits).map(|inst| inst.value()), sources)
}

fn is_float(value: Value) -> bool {
    value.ty().scalar().is_float()
}
