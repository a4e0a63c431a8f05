//! The pipelines: passes put in order, for one kind of target each.

mod cpu;
mod gpu;
mod vulkan;

pub use cpu::CPU;
pub use gpu::{AMDGPU, NVPTX};
pub use vulkan::VULKAN;
