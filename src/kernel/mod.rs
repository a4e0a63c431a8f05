//! The kernel model: what passes know of kernels, whichever way a module describes them.
//!
//! An *element kernel* maps one element to one, and a *reduction* folds elements into an accumulator. A *grid kernel* is
//! an OpenCL, CUDA or HIP kernel.

pub mod element;
pub mod fusion;
pub mod grid;
pub mod grid_plan;
pub mod journal;
pub mod launch;
pub mod launch_condition;
pub mod promotion;
pub mod work_items;

use crate::llvm::Module;

/// Whether the module has kerf's markers or RenderScript's metadata.
pub fn asks_for_kerf(module: Module) -> bool {
    element::Script::is_in(module) || element::has_marks(module) || grid_plan::is_marked(module)
}
