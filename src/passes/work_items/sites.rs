//! Finds the builtins that the pass must replace, and their calls.

use indexmap::IndexMap;

use crate::llvm::{Call, Error, Function, Module, Opcode, Remark, Result};
use crate::target;
use crate::target::primitives::Primitives;
use crate::target::queries::{self, Read, WORK_ITEM_FUNCTIONS, WorkItemFunction};

/// The functions that stand for builtins, each with the right signature.
pub type Replaceable = IndexMap<Function, &'static WorkItemFunction>;

pub fn find(module: Module, target: &dyn Primitives, replace_linked: bool) -> Result<Replaceable> {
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
pub fn calls_in(function: Function, replaced: &Replaceable) -> impl Iterator<Item = (Call, Read)> {
    let is_replaced = |call: &Call| call.callee().is_some_and(|callee| replaced.contains_key(&callee));
    let calls = function.calls().filter(|call| call.is(Opcode::Call)).filter(is_replaced);
    calls.filter_map(|call| Some((call, Read::of(call.value())?)))
}

/// Whether a builtin needs a body, because its address is taken or it is the target of an `invoke`.
pub fn outlives_its_calls(builtin: Function) -> bool {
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
