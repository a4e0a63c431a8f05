//! SPIR and SPIR-V, as clang emits them for OpenCL.

use super::{AddressSpaces, Target};
use crate::llvm::CallingConvention;

pub const TARGET: Target = Target {
    name: "spir",
    triples: &["spir"],
    pipeline: "kerf-fuse",
    kernel_convention: CallingConvention::SPIR_KERNEL,
    spaces: AddressSpaces { private: 0, global: 1, constant: 2, local: 3, generic: 4 },
};
