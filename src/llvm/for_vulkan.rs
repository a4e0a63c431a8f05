//! Wrappers that only the vulkan code needs.
