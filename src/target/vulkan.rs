//! Vulkan, through LLVM's SPIR-V back end.
