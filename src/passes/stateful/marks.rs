//! The mark that keeps an argument stateless: a parameter attribute in IR, or an `annotate` attribute in the source.
//!
//! clang stores an annotated parameter in a stack variable, and annotates that. The optimiser keeps the annotation but
//! may delete the store, which is the only link to the parameter. So annotations become attributes before it runs.

use std::collections::{HashMap, HashSet};
use std::iter;

use indexmap::IndexSet;

use crate::llvm::{Attr, Call, Error, Function, Module, Param, Result, Value};

const MARK: Attr = Attr::Named("kerf.stateless");
const ANNOTATION: &str = "llvm.var.annotation";

/// Turns annotations into attributes, and returns whether there were any.
pub fn protect_from_optimizer(module: Module) -> bool {
    let intrinsics = module.functions().filter(|function| function.name().starts_with(ANNOTATION));
    let calls = intrinsics.flat_map(Function::call_sites).filter(is_mark);
    let functions: IndexSet<_> = calls.map(|call| call.function()).collect();
    for (call, param) in functions.iter().flat_map(|&function| annotated(function)) {
        if let Some(param) = param {
            param.add_attribute(module.context().string_attribute(MARK, ""));
            call.erase();
        }
    }
    !functions.is_empty()
}

pub fn marked_params(kernel: Function) -> Result<HashSet<Param>> {
    let lost = || {
        let cause = "whose argument cannot be found, since the code was optimised without kerf";
        let cure = "compile with -fpass-plugin, or replace the annotation with the option stateless=ARG";
        Error::new(format!("kernel '{}' has a '{MARK}' annotation {cause}; {cure}", kernel.name())).at(kernel.value())
    };
    let with_attribute = kernel.params().filter(|param| param.has(MARK));
    annotated(kernel).into_iter().map(|(_, param)| param.ok_or_else(lost)).chain(with_attribute.map(Ok)).collect()
}

pub fn is_mark(call: &Call) -> bool {
    call.is_intrinsic(ANNOTATION) && call.arg(1).pointee_string().as_deref() == Some(MARK.name())
}

/// Each annotation, with the parameter that its variable starts as.
fn annotated(function: Function) -> Vec<(Call, Option<Param>)> {
    let mut first_values = HashMap::new();
    for store in function.instructions().filter_map(|inst| inst.as_store()) {
        first_values.entry(store.address().strip_casts()).or_insert(store.stored_value().strip_casts());
    }
    let held_by = |variable: Value| first_values.get(&variable.strip_casts()).copied();
    let loaded = |value: &Value| held_by(value.as_load()?.address());
    // In HIP, a parameter passes through a second variable, which changes its address space.
    let param = |call: Call| iter::successors(held_by(call.arg(0)), loaded).take(2).find_map(Value::as_param);
    function.calls().filter(is_mark).map(|call| (call, param(call))).collect()
}
