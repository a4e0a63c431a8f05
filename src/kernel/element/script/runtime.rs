//! What kerf knows of the functions that RenderScript's runtime gives a script.

use super::Script;
use crate::llvm::{Call, CallEffects, Function, ModRef, Module};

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

/// The name in the source, if the runtime could be what defines the function. All of its functions are overloadable.
fn name_in_runtime(function: Function) -> Option<String> {
    (!function.is_defined() && function.name().starts_with("_Z")).then(|| function.source_name())
}

pub fn launchers(module: Module) -> impl Iterator<Item = Function> {
    module.functions().filter(|&function| name_in_runtime(function).is_some_and(|name| name == LAUNCHER))
}

/// Whether the script calls something that only the context's own thread may: graphics, or the frame clock.
pub fn needs_main_thread(module: Module) -> bool {
    let mut called = module.functions().filter(|function| function.is_used()).filter_map(name_in_runtime);
    called.any(|name| name.starts_with("rsg") || name == "rsGetDt" || name == "color")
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
