//! Keeps `restrict` from carrying values across barriers.
//!
//! To LLVM, a `noalias` argument is out of the reach of every call that is not handed it, `barrier` included. It would
//! reuse what a work-item loaded or stored before the barrier, and miss what the others wrote. So whatever may
//! synchronise loses the attribute. The driver, which does know barriers, is still told.

use indexmap::IndexSet;

use super::sync;
use crate::llvm::{Attributed, Function, Metadata, Module, Param, Place};

const KEPT: &str = "kerf.vulkan.restrict";

pub fn hide_from_optimizer(module: Module) {
    let mut synchronising: IndexSet<_> = module.functions().filter(|&function| sync::is_builtin(function)).collect();
    let mut next = 0;
    while let Some(&function) = synchronising.get_index(next) {
        next += 1;
        hide_on_parameters(function);
        for call in function.call_sites() {
            // What inlining made of the attribute.
            call.set_metadata("noalias", Metadata::NULL);
            synchronising.insert(call.function());
        }
    }
}

fn hide_on_parameters(function: Function) {
    for param in function.params().filter(|param| param.attribute("noalias").is_some()) {
        function.remove_attribute(Place::Param(param.index()), "noalias");
        param.add_attribute(function.context().string_attribute(KEPT, ""));
    }
}

/// Whether the source declared it `restrict`.
pub fn is_declared(param: Param) -> bool {
    ["noalias", KEPT].iter().any(|name| param.attribute(name).is_some())
}
