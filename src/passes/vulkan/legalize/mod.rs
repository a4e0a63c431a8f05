//! Reduces arithmetic to what Vulkan computes rightly: scalars of 32 and 64 bits, `half`, and no intrinsics.
//!
//! Vectors go too. Those of 8 and 16 lanes do not exist in Vulkan, and every GPU of the last decade would split the
//! others itself. Only the wide elements of memory stay whole.
//!
//! What has no rewrite here is left for the allow-list to refuse.

mod composites;
mod floats;
mod integers;
mod intrinsic;
mod operators;
mod widths;

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::step::{each_kernel, is_huge};
use super::{bits, prepare};
use crate::kernel::grid::GridKernel;
use crate::llvm::{Attributed, Builder, Function, Inst, Optimizer, Result, Value};
use crate::passes::{Definition, NoOptions, Phase};
use crate::target::vulkan::{INTRINSICS, Operation};
use intrinsic::Intrinsic;

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-legalize",
    summary: "Expand the types, operators and intrinsics that Vulkan lacks or gets wrong",
    phase: Phase::Late,
    run: &NoOptions(|session| each_kernel(session.module, |_| Ok(()), legalize)),
};

/// Passes that only remove: InstCombine would bring back what was expanded.
const TIDY: &str = "instsimplify,early-cse,adce";

fn legalize(kernel: &GridKernel, _: (), optimizer: &Optimizer) -> Result<()> {
    let function = kernel.function;
    let is_huge = is_huge(function);
    if !is_huge {
        // Now that offsets have 32 bits, most 64-bit index arithmetic can be narrowed.
        optimizer.run_on(function, "early-cse,linear-instcombine,adce");
    }
    rewrite(function, composites::expand);
    optimizer.run_on(function, "scalarizer,lower-switch,unreachableblockelim");
    composites::split_joins(function);
    let tidy = if is_huge { "instsimplify,adce" } else { TIDY };
    optimizer.run_on(function, tidy);
    let mut has_expanded = rewrite(function, |builder, inst| {
        let intrinsic = Intrinsic::of(inst)?;
        integers::expand(builder, &intrinsic).or_else(|| floats::expand(builder, &intrinsic))
    });
    if !function.has(prepare::IGNORES_SPECIALS) {
        has_expanded |= rewrite(function, |builder, inst| floats::guard_specials(builder, &Intrinsic::of(inst)?));
    }
    if has_expanded && function.instructions().any(widths::has_illegal_type) {
        optimizer.run_on(function, "instsimplify");
    }
    let has_pairs = || function.instructions().any(|inst| inst.ty().is_aggregate());
    if widths::widen(function)? || has_expanded && (!is_huge || has_pairs()) {
        optimizer.run_on(function, tidy);
    }
    if function.has(prepare::FOR_CLVK) && !function.has(prepare::IGNORES_SPECIALS) {
        rewrite(function, floats::test_specials_on_bits);
        floats::hide_zeros(function);
    }
    rewrite(function, operators::expand_boolean);
    rewrite(function, operators::expand);
    rewrite(function, |builder, inst| as_instruction(builder, &Intrinsic::of(inst)?));
    Ok(())
}

/// Replaces each instruction for which `expand` builds something, and returns whether there was one. What it builds is
/// not looked at again.
fn rewrite(function: Function, expand: impl Fn(&Builder, Inst) -> Option<Value>) -> bool {
    let (builder, mut changed) = (Builder::at_start(function), false);
    for inst in function.instructions().collect::<Vec<_>>() {
        builder.move_before(inst);
        if let Some(value) = expand(&builder, inst) {
            inst.replace_with(value);
            changed = true;
        }
    }
    changed
}

/// Spells the intrinsics that Vulkan has an instruction for.
fn as_instruction(builder: &Builder, intrinsic: &Intrinsic) -> Option<Value> {
    let (ty, args) = (intrinsic.call.ty(), &intrinsic.args[..]);
    if !ty.is_int() && !ty.is_float() {
        return None;
    }
    let bits = bits::width(ty);
    let operation = match intrinsic.name.as_str() {
        "fma" => Operation::ExactFma,
        "ctpop" if bits == 32 => Operation::Core(Op::BitCount),
        "bitreverse" if bits == 32 => Operation::Core(Op::BitReverse),
        "abs" => return Some(Operation::Glsl(Glsl::SAbs).emit(builder, ty, &args[..1])),
        name => Operation::Glsl(INTRINSICS.iter().find(|row| row.0 == name && bits <= row.2)?.1),
    };
    Some(operation.emit(builder, ty, args))
}
