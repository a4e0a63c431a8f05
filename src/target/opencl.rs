//! What OpenCL C looks like in IR, on every target.

use crate::llvm::Module;

/// A kernel's metadata.
pub const REQUIRED_SIZE: &str = "reqd_work_group_size";
/// The same, where kerf keeps it from a back end that would take every group to have that size.
pub const HIDDEN_REQUIRED_SIZE: &str = "kerf.reqd_work_group_size";

/// clang makes a kernel a stub that calls its body, whose name has this prefix.
pub const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// Only in such a module does a mangled name such as `select`'s belong to the library.
pub fn is_language_of(module: Module) -> bool {
    module.has_named_metadata("opencl.ocl.version") || super::spir::TARGET.serves(module)
}
