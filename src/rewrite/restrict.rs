//! Takes `noalias` from the pointers that other work-items may write through while a function synchronises.
//!
//! `kerf-restrict` explains why.

use std::collections::HashSet;

use crate::analysis::footprint::may_synchronise;
use crate::analysis::origin::{AccessKind, Origins, Root};
use crate::kernel::grid::HIDDEN_RESTRICT;
use crate::llvm::graph::reach;
use crate::llvm::host::Changed;
use crate::llvm::{Attr, AttrIndex, Attributed, Function, Inst, Metadata, Module, Opcode, Optimizer, Param};

pub fn hide_from_optimizer(module: Module) -> Changed {
    let direct: Vec<_> = module.functions().flat_map(Function::instructions).filter(|&it| synchronises(it)).collect();
    let functions = reach(direct.iter().map(|point| point.function()), Function::callers);
    let calls = functions.iter().flat_map(|function| function.call_sites()).map(|call| call.inst());
    // What inlining made of the attribute.
    let scoped: Vec<_> = direct.into_iter().chain(calls).filter(|point| point.metadata("noalias").is_some()).collect();
    for point in &scoped {
        point.set_metadata("noalias", Metadata::NULL);
    }

    let exposed: Vec<_> = functions.into_iter().filter(|&function| !exposed_parameters(function).is_empty()).collect();
    let optimizer = Optimizer::new(module);
    for &function in &exposed {
        // Straight from clang, every parameter is stored to a stack slot.
        if !function.has(Attr::OptNone) {
            optimizer.run_on(function, "sroa");
        }
        hide_unless_only_read(function);
    }
    Changed::from(!scoped.is_empty() || !exposed.is_empty())
}

/// Leaves out the calls of functions with a body, which synchronise only if something in them does.
fn synchronises(inst: Inst) -> bool {
    match inst.as_call() {
        Some(call) => !call.callee().is_some_and(|callee| callee.is_defined()) && may_synchronise(call),
        None => inst.is(Opcode::Fence) || inst.is_atomic() && inst.is_ordering(),
    }
}

/// The `noalias` parameters behind which another work-item may write.
fn exposed_parameters(function: Function) -> Vec<Param> {
    let qualifiers = function.metadata("kernel_arg_type_qual").and_then(Metadata::as_tuple).unwrap_or_default();
    let is_const = |param: &Param| {
        qualifiers.get(param.index()).and_then(|words| words.as_string()).is_some_and(|words| words.contains("const"))
    };
    // No other work-item can name the slot of a result or of a copied argument.
    let is_own = |param: &Param| param.has(Attr::StructRet) || param.has(Attr::ByVal);
    function.params().filter(|param| param.has(Attr::NoAlias) && !is_const(param) && !is_own(param)).collect()
}

fn hide_unless_only_read(function: Function) {
    let origins = Origins::of(function);
    let written = origins.accesses().iter().filter(|access| access.kind != AccessKind::Read).map(|it| it.address);
    let escaped = origins.escapes().iter().map(|(edge, _)| edge.value());
    let roots = origins.roots(written.chain(escaped).filter(|value| value.ty().is_pointer()));
    let roots: HashSet<_> = roots.into_iter().collect();
    for param in exposed_parameters(function).into_iter().filter(|&param| roots.contains(&Root::Argument(param))) {
        function.remove_attribute(AttrIndex::Param(param.index()), Attr::NoAlias);
        log::debug!("'{}' may synchronise, so argument {} loses noalias", function.name(), param.index());
        param.add_attribute(function.context().string_attribute(HIDDEN_RESTRICT, ""));
    }
}
