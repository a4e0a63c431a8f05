//! Fusion plans for grid kernels.

pub fn is_marked(_: crate::llvm::Module) -> bool {
    false
}
