//! What the steps share: which kernels they work on, and how they refuse one.

use std::collections::HashSet;

use crate::kernel::grid::GridKernel;
use crate::llvm::host::Changed;
use crate::llvm::{
    self, Attr, Attributed, Builder, Error, Function, Inst, Module, Optimizer, Result, Type, TypeKind, Value,
};

/// The attribute of a kernel that is ready to be written as SPIR-V. The steps before that leave it alone.
pub const LOWERED: Attr = Attr::Named("kerf.vulkan.lowered");

/// The kernels that are still to be lowered.
pub fn pending(module: Module) -> Vec<GridKernel> {
    GridKernel::all(module).filter(|kernel| !kernel.function.has(LOWERED)).collect()
}

/// Runs one step on each kernel that is still to be lowered. All are checked before the first is changed.
///
/// `rewrite` gets what `check` found. It may still refuse only in a step that must simplify a kernel to judge it.
pub fn each_kernel<T>(
    module: Module,
    check: impl Fn(&GridKernel) -> Result<T>,
    rewrite: impl Fn(&GridKernel, T, &Optimizer) -> Result<()>,
) -> Result<Changed> {
    llvm::require_version(22, "kerf-vulkan")?;
    let (kernels, optimizer, mut findings) = (pending(module), Optimizer::new(module), Vec::new());
    for kernel in &kernels {
        let found = check_sizes(kernel.function).and_then(|()| check(kernel));
        findings.push(found.map_err(|error| in_kernel(error, kernel.function))?);
    }
    for (kernel, found) in kernels.iter().zip(findings) {
        log::debug!("in kernel '{}':", kernel.function.name());
        rewrite(kernel, found, &optimizer).map_err(|error| in_kernel(error, kernel.function))?;
    }
    Ok(Changed::from(!kernels.is_empty()))
}

/// Whether the kernel has so many instructions that polishing it is better left to the driver, which does so anyway. The
/// ciphers in a password cracker inline to 200,000, and each of LLVM's passes then takes a second.
pub fn is_huge(function: Function) -> bool {
    function.instructions().nth(8000).is_some()
}

/// Erases each instruction, and gives its users the value beside it. None goes until all are replaced, since one may be
/// an operand of what replaces another. The value beside an instruction without a result is ignored.
pub fn replace_together(replacements: &[(Inst, Value)]) {
    for &(inst, value) in replacements.iter().filter(|(inst, _)| !inst.ty().is_void()) {
        inst.replace_uses_with(value);
    }
    for (inst, _) in replacements {
        inst.erase();
    }
}

/// Makes instructions of the integer constants that depend on an address.
pub fn unfold_constants(function: Function) {
    let mut pending: Vec<_> = function.instructions().collect();
    while let Some(inst) = pending.pop() {
        for (index, operand) in inst.operands().enumerate() {
            if operand.is_constant() && operand.opcode().is_some() && !operand.ty().is_pointer() {
                // The entry block dominates every edge of a phi.
                let unfolded = Builder::at_start(function).unfold(operand).expect("a constant expression");
                inst.set_operand(index, unfolded.value());
                pending.push(unfolded);
            }
        }
    }
}

pub fn in_kernel(error: Error, kernel: Function) -> Error {
    error.at(kernel.value()).context(format_args!("kernel '{}'", kernel.name()))
}

pub fn refuse<T>(culprit: Value, reason: impl Into<String>) -> Result<T> {
    Err(Error::new(reason).at(culprit))
}

const MOST_MEMBERS: u64 = 1 << 16;
const DEEPEST_NESTING: u32 = 256;

/// Refuses a function with a value that is too large to take apart. The steps recurse on types, and count on that.
fn check_sizes(function: Function) -> Result<()> {
    let mut known = HashSet::new();
    for inst in function.instructions() {
        let types = inst.operands().map(Value::ty).chain([inst.ty()]);
        if !types.filter(|&ty| (ty.is_aggregate() || ty.is_vector()) && known.insert(ty)).all(is_modest) {
            let limits = format!("a value has over {MOST_MEMBERS} members, or nests over {DEEPEST_NESTING} deep");
            return refuse(inst.value(), format!("{limits}; keep it in memory, and access its parts"));
        }
    }
    Ok(())
}

fn is_modest(ty: Type) -> bool {
    let (mut pending, mut members) = (vec![(ty, 1_u64, 0)], 0_u64);
    while let Some((ty, copies, depth)) = pending.pop() {
        members = members.saturating_add(copies.max(1));
        let mut descend = |member, count: u64| pending.push((member, copies.saturating_mul(count), depth + 1));
        match ty.kind() {
            _ if members > MOST_MEMBERS + 1 || depth > DEEPEST_NESTING => return false,
            TypeKind::Vector { element, lanes } => descend(element, lanes.into()),
            TypeKind::Array { element, length } => descend(element, length),
            _ => pending.extend(ty.fields().into_iter().map(|field| (field, copies, depth + 1))),
        }
    }
    true
}
