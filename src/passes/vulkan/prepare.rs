//! Chooses the kernels, and gives the library builtins their bodies.
//!
//! All else becomes internal. In clang this runs ahead of the optimiser, which would otherwise throw away the body of
//! an `inline` function that it chose not to inline, and misread `restrict` (see [`restrict`]).

use std::collections::HashSet;

use super::{aliases, pending};
use crate::builtins;
use crate::kernel::grid::{GridKernel, GridKernels};
use crate::llvm::host::{Changed, Session};
use crate::llvm::{self, Attributed, CallingConvention, Error, Function, Module, Optimizer, Result};
use crate::passes::work_items::{GLOBAL_OFFSET, NON_UNIFORM};
use crate::passes::{Action, Definition, OptionSpec, Options, Phase, Takes, restrict};

pub const KERNELS: OptionSpec =
    OptionSpec { name: "kernels", takes: Takes::Text("a+b"), help: "Compile only these kernels" };

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-prepare",
    summary: "Choose the kernels, and define the OpenCL library builtins",
    options: &[KERNELS, GLOBAL_OFFSET, NON_UNIFORM],
    action: Action::Pass(Phase::Early, run),
};

/// What `-cl-fast-relaxed-math` says of a function.
const FAST_MATH: [&str; 3] = ["no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math"];

/// The attribute of a kernel that promises to meet no NaN or infinity, and not to care for the sign of zero.
pub const IGNORES_SPECIALS: &str = "kerf.vulkan.ignores-specials";

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let module = session.module;
    llvm::require_version(22, "kerf-vulkan")?;
    check_triple(module)?;
    let unwanted = options.list(KERNELS.name).map_or(Ok(Vec::new()), |names| kernels_other_than(module, &names))?;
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
        let given = [GLOBAL_OFFSET, NON_UNIFORM].into_iter().filter(|option| options.has(option.name));
        given.for_each(|option| kernel.function.set_setting(&attribute(&option), ""));
    }
    Ok(Changed::Yes)
}

/// Whether a kernel was prepared with this option. It is kept in the IR, which may be emitted by a later command.
pub fn was_given(kernel: Function, option: &OptionSpec) -> bool {
    kernel.has(&attribute(option))
}

fn attribute(option: &OptionSpec) -> String {
    format!("kerf.vulkan.{}", option.name)
}

fn check_triple(module: Module) -> Result<()> {
    let triple = module.triple();
    if matches!(triple.split('-').next(), Some("spir" | "spir64" | "spirv32" | "spirv64")) {
        return Ok(());
    }
    Err(Error::new(format!("the module is for '{triple}'; compile it with -target spir, spir64, spirv32 or spirv64")))
}

fn kernels_other_than(module: Module, names: &[&str]) -> Result<Vec<GridKernel>> {
    let kernels = GridKernels::of(module);
    if let Some(unknown) = names.iter().find(|name| !module.function(name).is_some_and(|it| kernels.contains(it))) {
        let known: Vec<_> = GridKernel::all(module).map(|kernel| kernel.function.name()).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        return Err(Error::new(format!("there is no kernel '{unknown}'; the module has {known}")));
    }
    let names: HashSet<_> = names.iter().copied().collect();
    Ok(GridKernel::all(module).filter(|kernel| !names.contains(kernel.function.name().as_str())).collect())
}
