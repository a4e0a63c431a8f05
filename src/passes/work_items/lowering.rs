//! Decides everything that can fail, and then rewrites.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::formulas::Formulas;
use super::specializations::Specializations;
use crate::kernel::grid::GridKernel;
use crate::llvm::graph::reach;
use crate::llvm::{Builder, Call, Error, Function, Module, Opcode, Remark, Result};
use crate::target;
use crate::target::primitives::{Features, Primitives};
use crate::target::queries::{self, Dimension, Query, Read, WORK_ITEM_FUNCTIONS, WorkItemFunction};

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
        let replaced = find_builtins(module, target, replace_linked)?;
        let callers = module.functions().filter(|function| !replaced.contains_key(function));
        let calls: Vec<_> = callers.flat_map(|function| calls_in(function, &replaced)).collect();
        let readers = calls.iter().filter(|(_, read)| formulas.depends_on_group_size(*read));
        let readers = readers.map(|(call, _)| call.function());
        let specializations = Specializations::plan(module, readers, |function| replaced.contains_key(function));

        let mut needed = BTreeSet::new();
        for (call, read) in calls {
            for required in specializations.sizes_of(call.function()) {
                needed.extend(Formulas { required, ..formulas }.needs(read));
            }
        }
        for (&function, builtin) in replaced.iter().filter(|&(&function, _)| outlives_its_calls(function)) {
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
            for (call, read) in calls_in(function, &replaced) {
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

/// The functions that stand for builtins, each with the right signature.
type Replaceable = IndexMap<Function, &'static WorkItemFunction>;

/// Finds the builtins that the pass must replace.
fn find_builtins(module: Module, target: &dyn Primitives, replace_linked: bool) -> Result<Replaceable> {
    let mut found = IndexMap::new();
    for builtin in WORK_ITEM_FUNCTIONS {
        let Some(symbol) = module.symbol(&builtin.symbol()) else { continue };
        match symbol.as_function() {
            Some(function) if !function.is_defined() || (replace_linked && queries::is_standard(function)) => {
                check_signature(function, builtin)?;
                if !target.keeps_calls(builtin.query) {
                    found.insert(function, builtin);
                }
            }
            Some(function) if replace_linked => remark_on_kept(function, builtin),
            None if symbol.as_global().is_some() => {
                let message = format!("the variable '{}' clashes with {}; rename it", symbol.name(), builtin.name);
                return Err(Error::new(message).at(symbol.value()));
            }
            _ => {}
        }
    }
    Ok(found)
}

/// The calls in a function that can be expanded in place.
fn calls_in(function: Function, replaced: &Replaceable) -> impl Iterator<Item = (Call, Read)> {
    let is_replaced = |call: &Call| call.callee().is_some_and(|callee| replaced.contains_key(&callee));
    let calls = function.calls().filter(|call| call.is(Opcode::Call)).filter(is_replaced);
    calls.filter_map(|call| Some((call, Read::of(call.value())?)))
}

/// Whether a builtin needs a body, because its address is taken or it is the target of an `invoke`.
fn outlives_its_calls(builtin: Function) -> bool {
    builtin.is_referenced()
        && builtin.call_sites().filter(|call| call.is(Opcode::Call)).count() < builtin.uses().count()
}

fn check_signature(function: Function, builtin: &WorkItemFunction) -> Result<()> {
    let context = function.context();
    let size_types = target::of(function.module())
        .and_then(|target| target.size_type(function.module()))
        .map_or(vec![context.i32(), context.i64()], |ty| vec![ty]);
    let mut expected: Vec<_> = size_types.into_iter().map(|ty| builtin.signature(ty)).collect();
    expected.dedup();
    let name = format!("{} ('{}')", builtin.name, function.name());
    if !expected.contains(&function.value_type()) {
        let expected = expected.iter().map(|ty| format!("'{ty}'")).collect::<Vec<_>>().join(" or ");
        let message = format!("{name} is declared as '{}'; declare it as {expected}", function.value_type());
        return Err(Error::new(message).at(function.call_sites().last().map_or(function.value(), |call| call.value())));
    }
    let Some(call) = function.call_sites().find(|call| call.callee().is_none()) else { return Ok(()) };
    let (caller, ty) = (call.function().name(), function.value_type());
    Err(Error::new(format!("'{caller}' calls {name} with the wrong signature; call it as '{ty}'")).at(call.value()))
}

fn remark_on_kept(function: Function, builtin: &WorkItemFunction) {
    let message = format!(
        "{} keeps the module's own definition; to have a library's replaced, link it with -mlink-builtin-bitcode \
         or llvm-link --internalize",
        builtin.name
    );
    Remark::Missed("OwnDefinition").emit(function.value(), &message);
}
