//! The instructions that the last step can spell in SPIR-V. Nothing else reaches it.

use super::step::refuse;
use crate::llvm::{Call, FloatPredicate, Function, Inst, Opcode, Result, Type, Value};
use crate::target::vulkan::Operation;

pub fn check(function: Function) -> Result<()> {
    let Some(inst) = function.instructions().find(|&inst| !is_allowed(inst)) else { return Ok(()) };
    let what = match inst.as_call() {
        Some(call) => format!("a call of {}", call.called_value()),
        None => {
            let types = [inst.ty()].into_iter().chain(inst.operands().map(Value::ty)).filter(|ty| ty.is_sized());
            let telling = types.min_by_key(|&ty| is_scalar(ty)).unwrap_or(inst.ty());
            format!("'{}' on {telling}", format!("{:?}", inst.op()).to_lowercase())
        }
    };
    refuse(inst.value(), format!("{what} has no form in Vulkan; compute it with OpenCL's own types and builtins"))
}

fn is_allowed(inst: Inst) -> bool {
    use {FloatPredicate::*, Opcode::*};
    let has_operands = |test: fn(Type) -> bool| inst.operands().all(|x| test(x.ty()) && is_operand(x));
    let is_all = |test: fn(Type) -> bool| test(inst.ty()) && has_operands(test);
    let is_fixed = |number: Value| number.as_u64().is_some();
    match inst.op() {
        Add | Sub | Mul | UDiv | SDiv | URem | Shl | LShr | AShr | Trunc | ZExt | SExt => is_all(is_number),
        BitCast => is_all(is_element),
        FAdd | FSub | FMul | FDiv | FNeg | FPExt | FPTrunc | FPToUI | FPToSI | UIToFP | SIToFP => is_all(is_number),
        And | Or | Xor | Select | Phi | Freeze => is_all(is_scalar),
        FCmp if matches!(inst.float_predicate(), Some(ORD | UNO | PredicateTrue | PredicateFalse)) => false,
        ICmp | FCmp => has_operands(is_number),
        ExtractElement => {
            inst.as_extract_element().is_some_and(|it| is_element(it.vector().ty()) && is_fixed(it.index()))
        }
        InsertElement => is_all(is_element) && inst.as_insert_element().is_some_and(|it| is_fixed(it.index())),
        Br => inst.condition().is_none_or(is_operand),
        Return => inst.operand_count() == 0,
        Alloca => inst.as_alloca().is_some_and(|slot| is_fixed(slot.count())),
        Call => inst.as_call().is_some_and(is_allowed_call),
        _ => false,
    }
}

fn is_allowed_call(call: Call) -> bool {
    let is_value = |ty| is_element(ty) || is_scalar(ty);
    Operation::of(call).filter(|&operation| operation != Operation::Anchor).is_some_and(|operation| {
        let mut values = call.args().into_iter().skip(operation.is_access().into());
        (call.ty().is_void() || is_value(call.ty())) && values.all(|x| is_value(x.ty()) && is_operand(x))
    })
}

/// Not a parameter, and not a constant expression.
fn is_operand(value: Value) -> bool {
    value.as_inst().is_some() || value.is_constant() && value.opcode().is_none()
}

fn is_number(ty: Type) -> bool {
    let context = ty.context();
    matches!(ty.int_bits(), Some(8 | 16 | 32 | 64)) || [context.f16(), context.f32(), context.f64()].contains(&ty)
}

fn is_scalar(ty: Type) -> bool {
    is_number(ty) || ty.int_bits() == Some(1)
}

/// What one load or store moves.
fn is_element(ty: Type) -> bool {
    is_number(ty) || matches!(ty.lanes(), Some(2 | 4)) && ty.scalar().int_bits() == Some(32)
}
