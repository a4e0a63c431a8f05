//! What kerf knows of the functions that RenderScript's runtime gives a script.

use std::collections::HashSet;

use super::{INFO_SYMBOL, ROOT, Script};
use crate::builtins::{Builtin, BuiltinKind};
use crate::llvm::{Call, CallEffects, Function, ModRef, Module};

/// The runtime calls these by name, when it has loaded a script and before it unloads it.
pub const HOOKS: [&str; 2] = ["init", ".rs.dtor"];

/// The tables `.rs.global_NAME`, in which a script may describe its variables.
const GLOBAL_TABLES: [&str; 5] = ["entries", "names", "addresses", "sizes", "properties"];

/// Whether the runtime could have a function of this name. Nearly all of its functions are overloadable, and so mangled.
pub fn may_define(function: Function) -> bool {
    function.name().starts_with("_Z")
}

fn kind_of(function: Function) -> Option<BuiltinKind> {
    // The runtime has OpenCL's math too.
    let is_pure = |it: &Builtin| it.kind == BuiltinKind::Math && it.parameters.iter().all(|each| !each.is_pointer);
    let math =
        || Builtin::spelled_like(function).filter(|it| may_define(function) && !function.is_defined() && is_pure(it));
    Builtin::in_script(function).or_else(math).map(|builtin| builtin.kind)
}

/// Whether it is a function of the runtime's that only computes.
pub fn is_math(function: Function) -> bool {
    Script::is_in(function.module()) && kind_of(function) == Some(BuiltinKind::Math)
}

/// What `rsForEach` becomes. The first argument of each is the slot of one of the script's own kernels.
pub fn launchers(module: Module) -> impl Iterator<Item = Function> {
    module.functions().filter(|&function| kind_of(function) == Some(BuiltinKind::ScriptLaunch))
}

/// Whether only the context's own thread may call it: graphics, or the frame clock.
pub fn needs_main_thread(function: Function) -> bool {
    kind_of(function) == Some(BuiltinKind::ScriptMainThread)
}

/// The symbols that the runtime looks up by name. A kernel is not among them, since it is run through its loop.
pub fn entry_points(script: &Script) -> HashSet<String> {
    let mut names: HashSet<_> = [ROOT, INFO_SYMBOL].into_iter().chain(HOOKS).map(str::to_owned).collect();
    names.extend(GLOBAL_TABLES.map(|table| format!(".rs.global_{table}")));
    names.extend(script.variables.iter().map(|(name, _)| name).chain(&script.invokables).cloned());
    let kernels = script.kernels.iter().map(|kernel| &kernel.name).chain(&script.simple_reductions);
    names.extend(kernels.map(|name| format!("{name}.expand")));
    for reduction in &script.reductions {
        names.extend([format!("{}.expand", reduction.accumulator), reduction.combiner_name()]);
        names.extend(reduction.initializer.iter().chain(&reduction.outconverter).cloned());
    }
    names
}

/// The effects of a call that is known only to read. The declarations in a script do not say so.
pub fn effects_of(call: Call) -> Option<CallEffects> {
    let callee = call.callee()?;
    // The overloads without a result put it behind a pointer.
    if callee.return_type().is_void() || !Script::is_in(callee.module()) {
        return None;
    }
    let reads_elsewhere = match kind_of(callee)? {
        BuiltinKind::ScriptRead => true,
        BuiltinKind::Math => false,
        _ => return None,
    };
    let reads = |reads| ModRef { reads, writes: false };
    Some(CallEffects { arguments: reads(true), elsewhere: reads(reads_elsewhere), hidden: reads(false) })
}
