//! NVIDIA GPUs.

use super::{AddressSpaces, Target};
use crate::llvm::CallingConvention;

pub const TARGET: Target = Target {
    name: "nvptx",
    triples: &["nvptx"],
    pipeline: "kerf-nvptx",
    kernel_convention: CallingConvention::PTX_KERNEL,
    spaces: AddressSpaces { private: 0, global: 1, constant: 4, local: 3, generic: 0 },
};
