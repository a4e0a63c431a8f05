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

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::binding::{Actual, Binding, BoundStage};
use super::stack::StackContents;
use super::stage::{Stages, flatten};
use crate::analysis::footprint::Touch;
use crate::analysis::origin::AccessKind;
use crate::analysis::reachability::with_callees;
use crate::kernel::grid_plan::MAX_STAGES;
use crate::llvm::graph::reach;
use crate::llvm::{Attributed, Builder, Call, Function, Inst, Opcode, Optimizer, Value};
use crate::target::{self, Target, opaque, spir};

/// A copy of a stage's kernel that rounds as the kernel does, wherever it is inlined and whatever its arguments are.
/// `None` if the kernel itself will do.
pub fn standalone_copy(binding: &Binding, stage: usize, optimizer: &Optimizer) -> Option<Function> {
    let BoundStage { kernel, arguments } = &binding.stages[stage];
    let multiplies = |inst: Inst| inst.is(Opcode::FMul) || inst.as_call().is_some_and(Call::is_inline_assembly);
    let is_contracted = !kernel.function.has("optnone") && binding.target != &spir::TARGET;
    if !is_contracted || !with_callees([kernel.function]).iter().flat_map(|each| each.instructions()).any(multiplies) {
        return None;
    }
    let copy = kernel.function.clone_as("");
    flatten(copy, optimizer);
    contraction::settle(copy, binding.plan.coarsening > 1, binding.target, stage, optimizer);
    // The stage alone does not know that two of its pointers are one.
    let float_bits = float_bits(copy);
    for load in copy.instructions().filter(|inst| inst.is(Opcode::Load)).collect::<Vec<_>>() {
        let Some(param) = load.operand(0).underlying_objects().into_iter().find_map(Value::as_param) else { continue };
        if repetitions(arguments, param.index()) > 0 {
            hide_result(load, &float_bits, binding.target, tag(arguments, stage, param.index()));
        }
    }
    Some(copy)
}

/// What to pass to a stage for its argument with this index, whose plain value is `value`.
pub fn hide_argument(builder: &Builder, binding: &Binding, stage: usize, index: usize, value: Value) -> Value {
    let arguments = &binding.stages[stage].arguments;
    let is_new_name = matches!(arguments[index], Actual::Name(_))
        && repetitions(arguments, index) == 0
        && !binding.stages[..stage].iter().any(|earlier| earlier.arguments.contains(&arguments[index]));
    if is_new_name || !is_float(value) {
        return value;
    }
    binding.target.opaque_copy(builder, value, tag(arguments, stage, index))
}

/// How many of the arguments before this one are the same.
fn repetitions(arguments: &[Actual], index: usize) -> usize {
    arguments[..index].iter().filter(|&&earlier| earlier == arguments[index]).count()
}

/// Differs between stages, and between the uses of one name or constant in a stage.
fn tag(arguments: &[Actual], stage: usize, index: usize) -> usize {
    stage + MAX_STAGES * repetitions(arguments, index)
}

/// Gives the plan's constants back to the instructions whose results cannot depend on whether they are folded.
pub fn reveal_constants(function: Function) {
    reveal_to_decisions(function);
    // Adding zero or multiplying by one would fold away, and then no longer flush a subnormal number.
    let is_harmless = |value: &Value| value.as_f64().is_some_and(|number| ![0.0, 1.0].contains(&number.abs()));
    for inst in function.instructions().filter(|inst| inst.is_exactly_rounded()) {
        for index in 0..2 {
            if let Some(constant) = opaque::original_of(inst.operand(index)).filter(is_harmless) {
                inst.set_operand(index, constant);
            }
        }
    }
    for division in function.instructions().filter(|&inst| is_ieee_division(inst)).collect::<Vec<_>>() {
        let Some(hidden) = division.operand(1).as_inst() else { continue };
        let Some(divisor) = opaque::original_of(hidden.value()).filter(is_harmless) else { continue };
        // `x / 2` becomes `x * 0.5`, which must not be contracted with a sum. So the quotient is hidden instead.
        let hidden_quotient = Builder::before(division.next().expect("a terminator")).copy_of(hidden);
        division.replace_uses_with(hidden_quotient.value());
        hidden_quotient.set_operand(0, division.value());
        division.set_operand(1, divisor);
    }
}

/// Whether the device gives the correctly rounded quotient, so that every way of computing it gives the same bits. A
/// SPIR-V driver need not, and flushing may treat a product near the smallest normal number differently.
fn is_ieee_division(inst: Inst) -> bool {
    let (function, context) = (inst.function(), inst.context());
    inst.is_precise_division()
        && [context.f32(), context.f64()].contains(&inst.ty())
        && !function.has("denormal-fp-math")
        && !function.has("denormal-fp-math-f32")
        && target::of(function.module()).is_some_and(|target| target.gpu.is_some())
}

/// Lets comparisons and conversions to integers see the plan's constants again, so that the branches and loops that they
/// decide fold away before the proof. What leads up to them is computed a second time, from the plain constants.
fn reveal_to_decisions(function: Function) {
    let mut plain: HashMap<Value, Value> = HashMap::new();
    for inst in function.flow().keys().flat_map(|block| block.instructions()).collect::<Vec<_>>() {
        if let Some(original) = opaque::original_of(inst.value()) {
            plain.extend(original.is_constant().then_some((inst.value(), original)));
            continue;
        }
        let has_effects = inst.may_read_memory() || inst.may_write_memory() || inst.ty().is_void();
        let is_user_call = inst.as_call().is_some_and(|call| !call.callee().is_some_and(Function::is_intrinsic));
        let is_constant = inst.operands().any(|operand| plain.contains_key(&operand))
            && inst.operands().all(|operand| operand.is_constant() || plain.contains_key(&operand));
        if has_effects || is_user_call || inst.is(Opcode::Phi) || !is_constant {
            continue;
        }
        let twin = Builder::before(inst).copy_of(inst);
        for (index, operand) in inst.operands().enumerate() {
            twin.set_operand(index, plain.get(&operand).copied().unwrap_or(operand));
        }
        if matches!(inst.op(), Opcode::FCmp | Opcode::FPToSI | Opcode::FPToUI) {
            inst.replace_uses_with(twin.value());
            plain.insert(twin.value(), twin.value());
        } else {
            plain.insert(inst.value(), twin.value());
        }
    }
}

/// Hides the floats that each stage reads from memory which an earlier stage has touched.
pub fn hide_shared_reads(stages: &Stages) {
    let mut touched = HashSet::new();
    for (stage, footprint) in stages.footprints.iter().enumerate() {
        let touches = &footprint.effects.touches;
        // Local memory keeps nothing from one launch to the next.
        let is_shared_read =
            |touch: &&Touch| touch.kind == AccessKind::Read && !touch.is_local && touched.contains(&touch.object);
        let float_bits = float_bits(footprint.function);
        for read in readers(footprint.function, touches.iter().filter(is_shared_read)) {
            hide_result(read, &float_bits, stages.binding.target, stage);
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
        if read.inst.is(Opcode::Load) || is_float(read.inst.value()) {
            readers.insert(read.inst);
        } else if read.inst.operand(0).ty().is_pointer() {
            destinations.extend(read.inst.operand(0).underlying_objects());
        }
    }
    let reads_a_copy = |inst: &Inst| {
        inst.is(Opcode::Load) && inst.operand(0).underlying_objects().iter().any(|each| destinations.contains(each))
    };
    readers.extend(function.instructions().filter(reads_a_copy));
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
        match inst.op() {
            Opcode::Load => stack.behind(inst.operand(0)),
            Opcode::ICmp | Opcode::FCmp => Vec::new(),
            _ if value.ty().is_pointer() => stack.behind(value),
            _ => inst.operands().filter(|&operand| !is_float(operand)).collect(),
        }
    };
    reach(function.instructions().filter(takes_bits).map(|inst| inst.value()), sources)
}

fn is_float(value: Value) -> bool {
    value.ty().scalar().is_float()
}
