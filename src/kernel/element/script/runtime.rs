//! What kerf knows of the functions that RenderScript's runtime gives a script.

use std::collections::HashSet;

use super::Script;
use crate::llvm::{Call, CallEffects, Function, ModRef, Module};

/// What the runtime looks for in every script.
const FIXED_SYMBOLS: [&str; 9] = [
    "root",
    "init",
    ".rs.dtor",
    ".rs.info",
    ".rs.global_entries",
    ".rs.global_names",
    ".rs.global_addresses",
    ".rs.global_sizes",
    ".rs.global_properties",
];

/// What `rsForEach` becomes. Its first argument is the slot of one of the script's own kernels.
const LAUNCHER: &str = "rsForEachInternal";

/// The starts of the names of functions that look into an allocation, a sampler or the launch, and change nothing.
const READERS: &[&str] = &[
    "rsGetElementAt",
    "rsAllocationGetDim",
    "rsAllocationVLoadX",
    "rsSample",
    "rsIsObject",
    "rsGetDim",
    "rsGetArray",
    "rsGetFace",
    "rsGetLod",
];

/// The same, for those whose result depends on their arguments alone.
const CALCULATORS: &[&str] =
    &["rsPackColorTo8888", "rsUnpackColor8888", "rsYuvToRGBA", "rsMatrixGet", "rsMatrixMultiply", "rsQuaternionDot"];

/// Whether the runtime could have a function of this name. All of its functions are overloadable, and so mangled.
pub fn may_define(function: Function) -> bool {
    function.name().starts_with("_Z")
}

/// The name in the source, if the runtime could be what defines the function.
fn name_in_runtime(function: Function) -> Option<String> {
    (!function.is_defined() && may_define(function)).then(|| function.source_name())
}

pub fn launchers(module: Module) -> impl Iterator<Item = Function> {
    module.functions().filter(|&function| name_in_runtime(function).is_some_and(|name| name == LAUNCHER))
}

/// Whether only the context's own thread may call it: graphics, or the frame clock.
pub fn needs_main_thread(function: Function) -> bool {
    name_in_runtime(function).is_some_and(|name| name.starts_with("rsg") || name == "rsGetDt" || name == "color")
}

/// The symbols that the runtime looks up by name. A kernel is not among them, since it is run through its loop.
pub fn entry_points(script: &Script) -> HashSet<String> {
    let mut names = HashSet::from(FIXED_SYMBOLS.map(str::to_owned));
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
    let name = name_in_runtime(callee)?;
    let is_among = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    let reads = |reads| ModRef { reads, writes: false };
    let effects = CallEffects { arguments: reads(true), elsewhere: reads(is_among(READERS)), hidden: reads(false) };
    (is_among(READERS) || is_among(CALCULATORS)).then_some(effects)
}
