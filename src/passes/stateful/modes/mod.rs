//! The addressing modes. `bindful` and `bindless` share [`descriptors`]; `offset32` and `amdgpu` share [`stock`].

pub mod amdgpu;
pub mod bindful;
pub mod bindless;
mod descriptors;
pub mod offset32;
mod stock;
