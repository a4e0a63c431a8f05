//! AMD GPUs.

use super::{AddressSpaces, Target};
use crate::llvm::CallingConvention;

pub const TARGET: Target = Target {
    name: "amdgpu",
    triples: &["amdgcn"],
    pipeline: "kerf-amdgpu",
    kernel_convention: CallingConvention::AMDGPU_KERNEL,
    spaces: AddressSpaces { private: 5, global: 1, constant: 4, local: 3, generic: 0 },
};
