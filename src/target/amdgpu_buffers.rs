//! AMDGPU's buffer descriptors.
