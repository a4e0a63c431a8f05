//! The steps that take OpenCL C kernels to Vulkan compute shaders. `kerf-vulkan` puts them in order.
//!
//! A shader has no pointers, no calls that take any, and only nested control flow. So each kernel becomes one function
//! of scalar arithmetic and structured branches. All else, memory included, is an opaque call (see
//! [`crate::target::vulkan`]). The last step then writes SPIR-V instruction by instruction.
//!
//! An *object* is what an access reaches: a buffer or `local` argument, a variable or a stack slot. A kernel is *lowered*
//! once it is ready for that step. [`STEPS`] lists the steps in order; the other modules serve them.
//!
//! Assumes: buffers are under 4080 MiB.
//! Refuses: pipes, recursion, and without `physical-addresses` pointers that pass through memory.
//! Try it:  opt -load-pass-plugin=./libkerf.so '-passes=kerf-vulkan<out=shaders>' -disable-output kernels.ll

pub mod addresses;
mod aliases;
mod allow_list;
pub mod arguments;
mod bits;
mod comparisons;
mod constructs;
mod convergence;
mod copies;
pub mod emit;
mod extensions;
mod images;
pub mod inline;
pub mod legalize;
pub mod memory;
mod packed;
mod physical;
pub mod prepare;
mod print;
pub mod report;
mod round_trips;
mod spaces;
mod step;
pub mod structure;
mod supported;

use super::Definition;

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
