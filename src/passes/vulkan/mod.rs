//! The steps that take OpenCL C kernels to Vulkan compute shaders. `kerf-vulkan` puts them in order.
//!
//! LLVM's SPIR-V back end is sound only on a narrow subset of IR, and answers anything else with a crash or with wrong
//! code. So each kernel becomes one function of scalar arithmetic and structured branches. All else, memory included,
//! is an opaque call (see [`crate::target::vulkan`]) which the last step replaces in the binary.
//!
//! Assumes: buffers are under 4080 MiB.
//! Refuses: images, samplers, `printf`, recursion, and pointers that pass through memory, in kernels that reach them.
//! Try it:  opt -load-pass-plugin=./libkerf.so '-passes=kerf-vulkan<out=shaders>' -disable-output kernels.ll

pub mod addresses;
mod aliases;
mod allow_list;
pub mod arguments;
mod barriers;
mod bits;
mod comparisons;
mod constructs;
mod copies;
pub mod emit;
pub mod inline;
pub mod legalize;
pub mod memory;
mod packed;
pub mod prepare;
pub mod report;
mod round_trips;
pub mod structure;
mod supported;

use super::Definition;
use crate::kernel::grid::GridKernel;
use crate::llvm::host::Changed;
use crate::llvm::{Attributed, Error, Function, Module, Optimizer, Result, Value, require_version};

/// The passes that `kerf-vulkan` is made of.
pub const STEPS: &[&Definition] = &[
    &prepare::PASS,
    &inline::PASS,
    &report::PASS,
    &arguments::PASS,
    &addresses::PASS,
    &memory::PASS,
    &legalize::PASS,
    &structure::PASS,
    &emit::PASS,
];

/// The attribute of a kernel that is ready for the back end. The steps before that leave it alone.
const LOWERED: &str = "kerf.vulkan.lowered";

/// The kernels that are still to be lowered.
fn pending(module: Module) -> Vec<GridKernel> {
    GridKernel::all(module).filter(|kernel| !kernel.function.has(LOWERED)).collect()
}

/// Runs one step on each kernel that is still to be lowered.
fn each_kernel(module: Module, step: impl Fn(&GridKernel, &Optimizer) -> Result<()>) -> Result<Changed> {
    require_version(22, "kerf-vulkan")?;
    let (kernels, optimizer) = (pending(module), Optimizer::new(module));
    for kernel in &kernels {
        let done = bits::check_sizes(kernel.function).and_then(|()| step(kernel, &optimizer));
        done.map_err(|error| in_kernel(error, kernel.function))?;
    }
    Ok(Changed::from(!kernels.is_empty()))
}

fn in_kernel(error: Error, kernel: Function) -> Error {
    error.at(kernel.value()).context(format_args!("kernel '{}'", kernel.name()))
}

fn refuse<T>(culprit: Value, reason: impl Into<String>) -> Result<T> {
    Err(Error::new(reason).at(culprit))
}
