//! What lowering to Vulkan needs of LLVM.

mod back_end;
mod lowering;

pub use lowering::Effects;
