//! Makes a stage contract the same products in the fused kernel as it does alone.
//!
//! In `a * b + c * d` only one product becomes part of an `fma`, and the other is rounded. Other things being equal,
//! LLVM's back ends take the left one. But the optimiser has sorted the operands
//! by then, according to how early in the function their inputs appear, and fusion changes that. So a scratch copy of
//! the stage alone shows the choice, which is then written into the stage.
//!
//! Either choice is a right translation of the stage. This only predicts the compiler's, and proves nothing.

use std::collections::HashSet;

use crate::llvm::{Builder, Function, Inst, NVPTX_CONTRACTS_IN_IR, Opcode, Optimizer, Scratch, Value};
use crate::target::{Target, nvptx};

/// The passes of LLVM's pipelines for GPUs that decide what a sum's operands are, their order and their blocks.
const ARRANGE_OPERANDS: &str = "\
    early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg,reassociate,loop-mssa(loop-rotate,licm),\
    simplifycfg,vector-combine,early-cse,instcombine<no-verify-fixpoint>,adce,simplifycfg,speculative-execution";
/// InstCombine's time is quadratic for some functions, so larger stages are left to the compiler.
const MAX_INSTRUCTIONS: usize = 10_000;
/// The metadata that tells which instruction of the stage one of the scratch copy is.
const POSITION: &str = "kerf.position";

/// `stage` has its own parameters, its calls inlined and its variables in registers.
///
/// In a coarsened kernel, a sum of just one product is settled too: a product of arguments is shared by all lanes or
/// leaves their loop, and neighbouring lanes' sums may become one vector's, each of which parts a product from its sum.
pub fn settle(stage: Function, is_coarsened: bool, target: &Target, tag: usize, optimizer: &Optimizer) {
    if stage.instructions().count() > MAX_INSTRUCTIONS || !stage.instructions().any(is_sum) {
        return;
    }
    for Choice { sum, winner, has_rival } in predict(stage, target, optimizer) {
        let sides: Vec<_> = sum.operands().collect();
        let other = sides[1 - winner];
        let has_rival = has_rival || as_product(other).is_some();
        // Some back ends contract only a product that has no other user.
        if let Some(product) = as_product(sides[winner]).filter(|product| product.uses().count() == 1)
            && (has_rival || is_coarsened)
        {
            contract(sum, product, other, winner == 1);
        } else if has_rival {
            sum.set_operand(1 - winner, target.opaque_copy(&Builder::before(sum), other, tag));
        }
    }
}

/// A sum that the back end would contract with one of its operands.
struct Choice {
    sum: Inst,
    /// The index of that operand.
    winner: usize,
    /// Whether the other one would have become a product too.
    has_rival: bool,
}

fn predict(stage: Function, target: &Target, optimizer: &Optimizer) -> Vec<Choice> {
    let (_scratch, context) = (Scratch::new(stage.module()), stage.context());
    let (copy, originals) = (stage.clone_as(""), Vec::from_iter(stage.instructions()));
    for (position, inst) in copy.instructions().enumerate() {
        inst.set_metadata(POSITION, context.md_tuple(&[context.md_i32(position as u32)]));
    }
    optimizer.run_on(copy, ARRANGE_OPERANDS);
    let original = |value: Value| {
        let position = value.as_inst()?.metadata(POSITION)?.as_tuple()?.first()?.as_u64()?;
        Some(originals[position as usize])
    };
    let choice = |sum: Inst| {
        let winner = contracted_product(sum, target)?.value();
        let other = sum.operands().find(|&operand| operand != winner)?;
        let sum = original(sum.value()).filter(|&sum| is_sum(sum))?;
        // The optimiser may have replaced one of the two.
        let side_of = |value| original(value).and_then(|it| sum.operands().position(|each| each == it.value()));
        let winner = side_of(winner).or_else(|| Some(1 - side_of(other)?))?;
        Some(Choice { sum, winner, has_rival: as_product(other).is_some() })
    };
    let mut choices: Vec<_> = copy.instructions().filter(|&inst| is_sum(inst)).filter_map(choice).collect();
    // The optimiser may also have duplicated a sum.
    let mut seen = HashSet::new();
    choices.retain(|choice| seen.insert(choice.sum));
    choices
}

fn contracted_product(sum: Inst, target: &Target) -> Option<Inst> {
    let (context, products) = (sum.context(), || sum.operands().filter_map(as_product));
    let crosses_blocks =
        target == &nvptx::TARGET && NVPTX_CONTRACTS_IN_IR && [context.f32(), context.f64()].contains(&sum.ty());
    let in_ir = products().find(|product| crosses_blocks && product.uses().count() == 1);
    in_ir.or_else(|| products().filter(|it| it.block() == sum.block()).min_by_key(|it| it.uses().count()))
}

/// `llvm.fmuladd` is an `fma` on just the devices whose back end contracts.
fn contract(sum: Inst, product: Inst, mut addend: Value, is_product_on_right: bool) {
    let builder = Builder::before(sum);
    let (mut factor, multiplier) = product.operands_of(Opcode::FMul).expect("a product");
    if sum.is(Opcode::FSub) {
        let subtracted = if is_product_on_right { &mut factor } else { &mut addend };
        *subtracted = builder.fneg(*subtracted);
    }
    sum.replace_with(builder.intrinsic("llvm.fmuladd", &[sum.ty()], &[factor, multiplier, addend]));
    product.erase();
}

fn is_sum(inst: Inst) -> bool {
    matches!(inst.op(), Opcode::FAdd | Opcode::FSub) && may_only_be_contracted(inst)
}

/// Doubling does not count, as it becomes an addition. Nor does a product of two splats, which becomes a scalar one.
fn as_product(value: Value) -> Option<Inst> {
    let doubles = |factor: Value| factor.member(0).unwrap_or(factor).as_f64().is_some_and(|it| it.abs() == 2.0);
    let product = value.as_inst().filter(|&inst| inst.is(Opcode::FMul) && may_only_be_contracted(inst))?;
    let is_splat = |factor: Value| factor.is_constant() || factor.is(Opcode::ShuffleVector);
    if product.operands().any(doubles) || product.operands().all(is_splat) { None } else { Some(product) }
}

/// Arithmetic that may also be reassociated has no one result to keep.
fn may_only_be_contracted(inst: Inst) -> bool {
    inst.may_be_contracted() && !inst.may_be_rearranged()
}
