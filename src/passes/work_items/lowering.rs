//! Decides everything that can fail, and then rewrites.

use std::collections::BTreeSet;

use super::formulas::Formulas;
use super::sites::{self, Replaceable};
use super::specializations::Specializations;
use crate::kernel::grid::GridKernel;
use crate::llvm::graph::reach;
use crate::llvm::{Builder, Function, Module, Result};
use crate::target::primitives::{Features, Primitives};
use crate::target::queries::{Dimension, Query, Read, WorkItemFunction};

pub struct Lowering<'a> {
    module: Module,
    /// For code whose work-group size is unknown.
    formulas: Formulas<'a>,
    replaced: Replaceable,
    specializations: Specializations,
    /// Exactly the primitives that will be read, so that the host is asked for nothing else.
    needed: Vec<Query>,
}

impl<'a> Lowering<'a> {
    pub fn plan(module: Module, target: &'a dyn Primitives, features: Features, replace_linked: bool) -> Result<Self> {
        let formulas = Formulas { target, features, required: None };
        let replaced = sites::find(module, target, replace_linked)?;
        let callers = module.functions().filter(|function| !replaced.contains_key(function));
        let calls: Vec<_> = callers.flat_map(|function| sites::calls_in(function, &replaced)).collect();
        let readers = calls.iter().filter(|(_, read)| formulas.depends_on_group_size(*read));
        let specializations = Specializations::plan(module, readers.map(|(call, _)| call.function()), &replaced);

        let mut needed = BTreeSet::new();
        for (call, read) in calls {
            for required in specializations.sizes_of(call.function()) {
                needed.extend(Formulas { required, ..formulas }.needs(read));
            }
        }
        for (&function, builtin) in replaced.iter().filter(|&(&function, _)| sites::outlives_its_calls(function)) {
            needed.extend(formulas.needs(read_by_body(function, builtin)));
        }
        let needed = Vec::from_iter(needed);
        log::debug!("the work-item functions read {needed:?} from the target");
        target.check(module, &needed)?;
        Ok(Lowering { module, formulas, replaced, specializations, needed })
    }

    pub fn has_builtins(&self) -> bool {
        !self.replaced.is_empty()
    }

    /// Returns whether the module changed.
    pub fn apply(self) -> bool {
        let mut changed = self.has_builtins();
        let Lowering { module, formulas, replaced, specializations, needed } = self;
        let target = formulas.target;
        changed |= target.declare(module, &needed);
        // A library's bodies go first, so that what they call is neither copied nor lowered for their sake.
        for function in replaced.keys() {
            function.delete_body();
        }
        let sizes = specializations.apply(module);
        for function in reach(replaced.keys().copied(), Function::callers) {
            target.admit_reads(function);
        }

        for function in module.functions() {
            let formulas = Formulas { required: sizes.get(&function).copied(), ..formulas };
            for (call, read) in sites::calls_in(function, &replaced) {
                call.replace_with(formulas.emit(&Builder::before(call.inst()), read, call.ty()));
            }
        }
        // A builtin whose address is still taken gets a body, which works for any group size.
        for (function, builtin) in replaced {
            if function.is_referenced() { define(function, builtin, formulas) } else { function.erase() }
        }
        let required =
            GridKernel::all(module).filter_map(|kernel| Some((kernel.function, kernel.required_group_size?)));
        changed |= target.require_group_sizes(module, &Vec::from_iter(required));
        target.finish(module) || changed
    }
}

/// What a builtin that needs a body asks for: its query, in the dimension that its parameter gives.
fn read_by_body(function: Function, builtin: &WorkItemFunction) -> Read {
    let dimension = function.params().next().map_or(Dimension::None, |param| Dimension::Variable(param.value()));
    Read { query: builtin.query, dimension }
}

fn define(function: Function, builtin: &WorkItemFunction, formulas: Formulas) {
    let builder = Builder::define(function);
    builder.ret(formulas.emit(&builder, read_by_body(function, builtin), function.return_type()));
    function.internalize();
}
