//! A product that one stage stored was rounded. Contracted with the next stage's sum into an `fma`, it would not be, and
//! the fused kernel's results would differ from the separate launches' in the last bit.

use super::hazards::Hazards;
use super::stage::Stages;
use crate::llvm::graph::reach;
use crate::llvm::{Builder, Inst, Opcode, TypeKind, Value};
use crate::target::nvptx;

pub fn keep(stages: &Stages, hazards: &Hazards) {
    use Opcode::*;
    let stores = hazards.dependences.iter().map(|each| stages.touch(each.earlier).inst).filter(|inst| inst.is(Store));
    let passes_on = |inst: &Inst| {
        matches!(
            inst.op(),
            Phi | Select | FNeg | FPExt | BitCast | Freeze | InsertElement | ExtractElement | ShuffleVector
        )
    };
    let sources =
        |inst| Some(inst).filter(passes_on).into_iter().flat_map(|it| it.operands()).filter_map(Value::as_inst);
    let stored = reach(stores.filter_map(|store| store.operand(0).as_inst()), sources);
    for product in stored.into_iter().filter(|inst| inst.is(FMul)) {
        if product.forbid_contraction() && stages.binding.target == &nvptx::TARGET {
            round_explicitly(product);
        }
    }
}

/// clang's CUDA back end, and then the driver, contract every `mul` that does not name its rounding mode.
fn round_explicitly(product: Inst) {
    let flushes =
        product.function().setting("denormal-fp-math-f32").is_some_and(|mode| mode.starts_with("preserve-sign"));
    let intrinsic = match product.ty().kind() {
        TypeKind::Float { bits: 32 } if flushes => "llvm.nvvm.mul.rn.ftz.f",
        TypeKind::Float { bits: 32 } => "llvm.nvvm.mul.rn.f",
        TypeKind::Float { bits: 64 } => "llvm.nvvm.mul.rn.d",
        _ => return,
    };
    product.replace_with(Builder::before(product).intrinsic(intrinsic, &[], &[product.operand(0), product.operand(1)]));
}
