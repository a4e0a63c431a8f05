//! Chooses the kernels, and gives the library builtins their bodies.
//!
//! All else becomes internal. In clang this runs ahead of the optimiser, which would otherwise throw away the body of
//! an `inline` function that it chose not to inline, and misread `restrict` (see [`restrict`]).

use indexmap::IndexSet;

use super::step::pending;
use super::{aliases, convergence, extensions};
use crate::builtins;
use crate::kernel::grid::{GridKernel, GridKernels};
use crate::llvm::host::{Changed, Session};
use crate::llvm::{self, Attr, CallingConvention, Error, Function, Module, Optimizer, Result};
use crate::passes::options::options;
use crate::passes::{Definition, Phase, WithOptions};
use crate::rewrite::restrict;

options! {
    struct Options {
        /// Compile only these kernels
        kernels: Option<Vec<String>> = "kernels=a+b",
        /// The host may pass a global offset
        global_offset: bool = "global-offset",
        /// Work-groups need not divide the global size
        non_uniform: bool = "non-uniform",
        /// Pass buffers as device addresses, which lets pointers be kept in memory
        physical_addresses: bool = "physical-addresses",
        /// The driver does not reorder the channels of BGRA buffer images
        reorder_bgra_buffers: bool = "reorder-bgra-buffers",
        /// Keep to what the clvk runtime allows
        clvk: bool = "clvk",
    }
}

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-prepare",
    summary: "Choose the kernels, and define the OpenCL library builtins",
    phase: Phase::Early,
    run: &WithOptions(run),
};

/// What `-cl-fast-relaxed-math` says of a function.
const FAST_MATH: [Attr; 3] = [Attr::NoNansFpMath, Attr::NoInfsFpMath, Attr::NoSignedZerosFpMath];

/// The attribute of a kernel that promises to meet no NaN or infinity, and not to care for the sign of zero.
pub const IGNORES_SPECIALS: Attr = Attr::Named("kerf.vulkan.ignores-specials");

/// The attributes of a kernel that was prepared with these options. A later command may be the one that emits it.
pub const GLOBAL_OFFSET: Attr = Attr::Named("kerf.vulkan.global-offset");
pub const NON_UNIFORM: Attr = Attr::Named("kerf.vulkan.non-uniform");
pub const PHYSICAL_ADDRESSES: Attr = Attr::Named("kerf.vulkan.physical-addresses");
pub const REORDER_BGRA_BUFFERS: Attr = Attr::Named("kerf.vulkan.reorder-bgra-buffers");
pub const FOR_CLVK: Attr = Attr::Named("kerf.vulkan.clvk");

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let module = session.module;
    llvm::require_version(22, "kerf-vulkan")?;
    check_triple(module)?;
    if options.physical_addresses && module.data_layout().index_bits(module.context().ptr()) != 64 {
        return Err(Error::new("physical-addresses needs 64-bit pointers; compile with -target spir64"));
    }
    let unwanted = unwanted_kernels(module, options)?;
    if unwanted.is_empty() && pending(module).is_empty() {
        return Ok(Changed::No);
    }
    for function in unwanted {
        function.set_calling_convention(CallingConvention::SPIR_FUNC);
        for call in function.call_sites() {
            call.set_calling_convention(CallingConvention::SPIR_FUNC);
        }
    }
    // Programs include whole libraries of helpers, of which each kernel calls a few.
    let optimizer = Optimizer::new(module);
    keep_only_kernels_visible(module);
    optimizer.run_on_module("globaldce");
    for GridKernel { function, .. } in pending(module) {
        if !options.physical_addresses {
            aliases::warn_of_guesses(function, &optimizer);
        }
        // Inlining a builtin would take these attributes away.
        if FAST_MATH.iter().all(|&attr| function.is_set(attr)) {
            function.set_setting(IGNORES_SPECIALS, "");
        }
    }
    convergence::anchor_loops(module);
    builtins::define(module)?;
    extensions::define(module);
    restrict::hide_from_optimizer(module);
    keep_only_kernels_visible(module);
    let choices = [
        (options.global_offset, GLOBAL_OFFSET),
        (options.non_uniform, NON_UNIFORM),
        (options.physical_addresses, PHYSICAL_ADDRESSES),
        (options.reorder_bgra_buffers, REORDER_BGRA_BUFFERS),
        (options.clvk, FOR_CLVK),
    ];
    for kernel in pending(module) {
        for (_, attribute) in choices.into_iter().filter(|&(is_given, _)| is_given) {
            kernel.function.set_setting(attribute, "");
        }
    }
    Ok(Changed::Yes)
}

fn keep_only_kernels_visible(module: Module) {
    let kernels = GridKernels::of(module);
    for function in module.functions().filter(|&function| function.is_defined() && !kernels.contains(function)) {
        function.internalize();
    }
}

fn check_triple(module: Module) -> Result<()> {
    let triple = module.triple();
    if matches!(triple.split('-').next(), Some("spir" | "spir64" | "spirv32" | "spirv64")) {
        return Ok(());
    }
    Err(Error::new(format!("the module is for '{triple}'; compile it with -target spir, spir64, spirv32 or spirv64")))
}

/// Those that `kernels=` does not name.
fn unwanted_kernels(module: Module, options: &Options) -> Result<IndexSet<Function>> {
    let Some(wanted) = &options.kernels else { return Ok(IndexSet::new()) };
    let known: IndexSet<_> = GridKernel::all(module).map(|kernel| kernel.function.name()).collect();
    if let Some(unknown) = wanted.iter().find(|&name| !known.contains(name)) {
        let known = if known.is_empty() { "none".to_owned() } else { Vec::from_iter(known).join(", ") };
        return Err(Error::new(format!("there is no kernel '{unknown}'; the module has {known}")));
    }
    let wanted: IndexSet<_> = wanted.iter().filter_map(|name| module.function(name)).collect();
    Ok(GridKernel::all(module).map(|kernel| kernel.function).filter(|kernel| !wanted.contains(kernel)).collect())
}
