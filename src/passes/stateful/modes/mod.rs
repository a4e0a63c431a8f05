//! The addressing modes. `bindful` and `bindless` share [`descriptors`]; `offset32` and `amdgpu` share [`stock`].

mod amdgpu;
mod bindful;
mod bindless;
mod descriptors;
mod offset32;
mod stock;

pub use amdgpu::Amdgpu;
pub use bindful::Bindful;
pub use bindless::Bindless;
pub use offset32::Offset32;
