//! Proves that a store is `old OPERATION f(element)`.
//!
//! Call a value *carried* if it is the old value with some amounts applied to it, all by the same operation and none
//! depending on the data. The old value is carried. So is the operation on a carried value and an amount, and so is a
//! choice among carried values that the data has no say in. The proof walks back from the stored value, and checks that
//! it finds nothing else. A loop's phi is met a second time, and is then carried by induction.

use std::collections::HashSet;

use super::dataflow::Dataflow;
use super::model::Operation;
use crate::llvm::{Inst, Opcode, Store, Type, TypeKind};

pub fn prove(dataflow: &Dataflow, store: Store) -> Option<Operation> {
    let field = store.stored_value().ty();
    let (mut operations, mut is_converted) = (Vec::new(), false);
    let (mut pending, mut seen) = (vec![store.stored_value()], HashSet::new());
    while let Some(value) = pending.pop() {
        if !seen.insert(value) || dataflow.is_old_value(value, store) {
            continue;
        }
        let inst = value.as_inst().filter(|_| dataflow.depends(value))?;
        match inst.op() {
            Opcode::Phi | Opcode::Freeze => pending.extend(inst.operands()),
            _ if let Some(select) = inst.as_select().filter(|it| !dataflow.depends(it.condition())) => {
                pending.extend([select.if_true(), select.if_false()]);
            }
            // C computes in `int` or `double`, and narrows the result.
            Opcode::ZExt | Opcode::SExt | Opcode::Trunc | Opcode::FPExt | Opcode::FPTrunc => {
                if inst.ty() != field && bits(inst.ty())? <= bits(field)? {
                    return None;
                }
                is_converted = true;
                pending.push(inst.as_cast()?.source());
            }
            _ => {
                let (operation, carriers) = operation_of(inst)?;
                let mut dependent = (0..inst.operand_count()).filter(|&index| dataflow.depends(inst.operand(index)));
                let carrier =
                    dependent.next().filter(|index| carriers.contains(index) && dependent.next().is_none())?;
                operations.push(operation);
                pending.push(inst.operand(carrier));
            }
        }
    }
    let operation = *operations.first()?;
    // The low bits of the other integer operations depend on low bits alone.
    let survives_conversion = !is_converted || operation != Operation::SaturatingAdd;
    if survives_conversion && operations.iter().all(|&other| other == operation) { Some(operation) } else { None }
}

fn bits(ty: Type) -> Option<u32> {
    match ty.kind() {
        TypeKind::Int { bits } | TypeKind::Float { bits } => Some(bits),
        _ => None,
    }
}

/// The operation, and the operands at which the old value may enter it.
fn operation_of(inst: Inst) -> Option<(Operation, &'static [usize])> {
    const EITHER: &[usize] = &[0, 1];
    Some(match inst.op() {
        Opcode::Add => (Operation::Add, EITHER),
        // Negation multiplies by -1.
        Opcode::Sub if inst.as_binary()?.left().is_zero() => (Operation::Multiply, &[1]),
        Opcode::Sub => (Operation::Add, &[0]),
        Opcode::Mul => (Operation::Multiply, EITHER),
        Opcode::Shl => (Operation::Multiply, &[0]),
        Opcode::And => (Operation::And, EITHER),
        Opcode::Or => (Operation::Or, EITHER),
        Opcode::Xor => (Operation::Xor, EITHER),
        Opcode::FAdd => (Operation::FloatAdd, EITHER),
        Opcode::FSub => (Operation::FloatAdd, &[0]),
        Opcode::FMul => (Operation::FloatMultiply, EITHER),
        Opcode::FDiv | Opcode::FNeg => (Operation::FloatMultiply, &[0]),
        _ => {
            let extreme = |intrinsic, least, skips_nans: bool| {
                (Operation::FloatExtreme { intrinsic, least, skips_nans: skips_nans && !inst.ignores_nans() }, EITHER)
            };
            match inst.as_call()?.callee()?.intrinsic_name()?.as_str() {
                "llvm.fmuladd" | "llvm.fma" => (Operation::FloatAdd, &[2]),
                "llvm.uadd.sat" => (Operation::SaturatingAdd, EITHER),
                "llvm.minnum" => extreme("llvm.minnum", true, true),
                "llvm.maxnum" => extreme("llvm.maxnum", false, true),
                "llvm.minimumnum" => extreme("llvm.minimumnum", true, true),
                "llvm.maximumnum" => extreme("llvm.maximumnum", false, true),
                "llvm.minimum" => extreme("llvm.minimum", true, false),
                "llvm.maximum" => extreme("llvm.maximum", false, false),
                _ => return None,
            }
        }
    })
}
