//! The instructions that the back end is known to compile rightly. Nothing else reaches it.

use super::refuse;
use crate::llvm::{Call, FloatPredicate, Function, Inst, Opcode, Result, Type, TypeKind, Value};
use crate::target::vulkan::Operation;

const ANY_FLOAT: &[&str] = &["sqrt", "fma", "fabs", "floor", "ceil", "trunc", "rint", "minnum", "maxnum"];
#[rustfmt::skip]
const NARROW_FLOAT: &[&str] = &[
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "exp2", "log", "log2", "log10",
    "pow",
];
const WORD: &[&str] = &["smin", "smax", "umin", "umax", "abs", "ctpop", "bitreverse"];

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
    let is_all = |test: fn(Type) -> bool| test(inst.ty()) && inst.operands().all(|x| test(x.ty()) && is_operand(x));
    let has_operands = |test: fn(Type) -> bool| inst.operands().all(|x| test(x.ty()) && is_operand(x));
    match inst.op() {
        Add | Sub | Mul | UDiv | SDiv | URem | Shl | LShr | AShr | ZExt | SExt | BitCast => is_all(is_number),
        FAdd | FSub | FMul | FDiv | FNeg | FPExt | FPTrunc | FPToUI | FPToSI | UIToFP | SIToFP => is_all(is_number),
        And | Or | Xor | Select | Phi | Freeze => is_all(is_scalar),
        ICmp => has_operands(is_number),
        FCmp => {
            has_operands(is_number)
                && !matches!(inst.float_predicate(), Some(ORD | UNO | PredicateTrue | PredicateFalse))
        }
        ExtractElement => is_element(inst.operand(0).ty()) && inst.operand(1).as_u64().is_some(),
        InsertElement => is_all(is_element) && inst.operand(2).as_u64().is_some(),
        Br => inst.condition().is_none_or(is_operand),
        Return => inst.operand_count() == 0,
        Alloca => inst.operand(0).as_u64().is_some(),
        Call => inst.as_call().is_some_and(is_allowed_call),
        _ => false,
    }
}

fn is_allowed_call(call: Call) -> bool {
    let (args, ty) = (call.args(), call.ty());
    let is_value = |x: &Value| (is_element(x.ty()) || is_scalar(x.ty())) && is_operand(*x);
    if let Some(operation) = Operation::of(call) {
        let is_result = ty.is_void() || is_element(ty) || is_scalar(ty);
        return is_result && args.iter().skip(operation.is_access().into()).all(is_value);
    }
    let name = call.callee().and_then(Function::intrinsic_name).unwrap_or_default();
    let name = name.trim_start_matches("llvm.");
    let is_listed = match ty.kind() {
        TypeKind::Float { bits } => ANY_FLOAT.contains(&name) || bits <= 32 && NARROW_FLOAT.contains(&name),
        TypeKind::Int { bits: 32 } => WORD.contains(&name),
        _ => false,
    };
    is_listed && is_number(ty) && args.iter().all(is_value)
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
