//! Chooses the kernels, and gives the library builtins their bodies.
//!
//! All else becomes internal. In clang this runs ahead of the optimiser, which would otherwise throw away the body of
//! an `inline` function that it chose not to inline, and misread `restrict` (see [`restrict`]).

use std::collections::HashSet;

use super::{aliases, pending};
use crate::builtins;
use crate::kernel::grid::{GridKernel, GridKernels};
use crate::llvm::host::{Changed, Session};
use crate::llvm::{self, CallingConvention, Error, Module, Optimizer, Result};
use crate::passes::options::options;
use crate::passes::{Definition, Phase, WithOptions, restrict};

options! {
    struct Options {
        /// Compile only these kernels
        kernels: Option<Vec<String>> = "kernels=a+b",
        /// The host may pass a global offset
        global_offset: bool = "global-offset",
        /// Work-groups need not divide the global size
        non_uniform: bool = "non-uniform",
    }
}

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-prepare",
    summary: "Choose the kernels, and define the OpenCL library builtins",
    phase: Phase::Early,
    run: &WithOptions(run),
};

/// What `-cl-fast-relaxed-math` says of a function.
const FAST_MATH: [&str; 3] = ["no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math"];

/// The attribute of a kernel that promises to meet no NaN or infinity, and not to care for the sign of zero.
pub const IGNORES_SPECIALS: &str = "kerf.vulkan.ignores-specials";

/// The attributes of a kernel that was prepared with these options. A later command may be the one that emits it.
pub const GLOBAL_OFFSET: &str = "kerf.vulkan.global-offset";
pub const NON_UNIFORM: &str = "kerf.vulkan.non-uniform";

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let module = session.module;
    llvm::require_version(22, "kerf-vulkan")?;
    check_triple(module)?;
    let unwanted = match &options.kernels {
        Some(names) => kernels_other_than(module, names)?,
        None => Vec::new(),
    };
    if unwanted.is_empty() && pending(module).is_empty() {
        return Ok(Changed::No);
    }
    let (optimizer, left_out) = (Optimizer::new(module), unwanted.iter().map(|it| it.function).collect::<HashSet<_>>());
    for GridKernel { function, .. } in pending(module).into_iter().filter(|it| !left_out.contains(&it.function)) {
        aliases::warn_of_guesses(function, &optimizer);
        // Inlining a builtin would take these attributes away.
        if FAST_MATH.iter().all(|name| function.setting(name).as_deref() == Some("true")) {
            function.set_setting(IGNORES_SPECIALS, "");
        }
    }
    builtins::define(module)?;
    restrict::hide_from_optimizer(module);
    for GridKernel { function, .. } in unwanted {
        function.set_calling_convention(CallingConvention::SPIR_FUNC);
        function.call_sites().for_each(|call| call.set_calling_convention(CallingConvention::SPIR_FUNC));
    }
    let kernels = GridKernels::of(module);
    for function in module.functions().filter(|&function| function.is_defined() && !kernels.contains(function)) {
        function.internalize();
    }
    for kernel in pending(module) {
        for (is_given, attribute) in [(options.global_offset, GLOBAL_OFFSET), (options.non_uniform, NON_UNIFORM)] {
            if is_given {
                kernel.function.set_setting(attribute, "");
            }
        }
    }
    Ok(Changed::Yes)
}

fn check_triple(module: Module) -> Result<()> {
    let triple = module.triple();
    if matches!(triple.split('-').next(), Some("spir" | "spir64" | "spirv32" | "spirv64")) {
        return Ok(());
    }
    Err(Error::new(format!("the module is for '{triple}'; compile it with -target spir, spir64, spirv32 or spirv64")))
}

fn kernels_other_than(module: Module, names: &[String]) -> Result<Vec<GridKernel>> {
    let kernels = GridKernels::of(module);
    if let Some(unknown) = names.iter().find(|name| !module.function(name).is_some_and(|it| kernels.contains(it))) {
        let known: Vec<_> = GridKernel::all(module).map(|kernel| kernel.function.name()).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        return Err(Error::new(format!("there is no kernel '{unknown}'; the module has {known}")));
    }
    let names: HashSet<_> = names.iter().map(String::as_str).collect();
    Ok(GridKernel::all(module).filter(|kernel| !names.contains(kernel.function.name().as_str())).collect())
}
