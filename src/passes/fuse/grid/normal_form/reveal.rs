//! A stage is passed opaque copies of the plan's float constants, since folding them could change its rounding. This file
//! undoes that where it cannot.

use std::collections::HashMap;

use crate::llvm::{Attr, Attributed, Builder, Function, Inst, Opcode, Value};
use crate::target::{self, opaque};

/// Gives the plan's constants back to the instructions whose results cannot depend on whether they are folded.
pub fn reveal_constants(function: Function) {
    reveal_to_decisions(function);
    // Adding zero or multiplying by one would fold away, and then no longer flush a subnormal number.
    let is_harmless = |value: &Value| value.as_f64().is_some_and(|number| ![0.0, 1.0].contains(&number.abs()));
    for inst in function.instructions().filter(|inst| inst.is_exactly_rounded()) {
        for (index, operand) in inst.operands().enumerate() {
            if let Some(constant) = opaque::original_of(operand).filter(is_harmless) {
                inst.set_operand(index, constant);
            }
        }
    }
    for division in function.instructions().filter(|&inst| is_ieee_division(inst)).collect::<Vec<_>>() {
        let Some(hidden) = division.as_binary().and_then(|it| it.right().as_inst()) else { continue };
        let Some(divisor) = opaque::original_of(hidden.value()).filter(is_harmless) else { continue };
        // `x / 2` becomes `x * 0.5`, which must not be contracted with a sum. So the quotient is hidden instead.
        let hidden_quotient = Builder::before(division.next().expect("a terminator")).copy_of(hidden);
        division.replace_uses_with(hidden_quotient.value());
        hidden_quotient.replace_operand(divisor, division.value());
        division.as_binary().expect("a division").set_right(divisor);
    }
}

/// Whether the device gives the correctly rounded quotient, so that every way of computing it gives the same bits. A
/// SPIR-V driver need not, and flushing may treat a product near the smallest normal number differently.
fn is_ieee_division(inst: Inst) -> bool {
    let (function, context) = (inst.function(), inst.context());
    inst.is_precise_division()
        && [context.f32(), context.f64()].contains(&inst.ty())
        && !function.has(Attr::DenormalFpMath)
        && !function.has(Attr::DenormalFpMathF32)
        && target::of(function.module()).is_some_and(|target| target.gpu.is_some())
}

/// Lets comparisons and conversions to integers see the plan's constants again, so that the branches and loops that they
/// decide fold away before the proof. What leads up to them is computed a second time, from the plain constants.
fn reveal_to_decisions(function: Function) {
    let mut plain: HashMap<Value, Value> = HashMap::new();
    for inst in function.flow().keys().flat_map(|block| block.instructions()).collect::<Vec<_>>() {
        if let Some(original) = opaque::original_of(inst.value()) {
            if original.is_constant() {
                plain.insert(inst.value(), original);
            }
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
