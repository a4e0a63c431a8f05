//! How each kind of device spells ids, barriers, address spaces and buffers. A CPU is not one of these.

pub mod amdgpu;
pub mod amdgpu_buffers;
pub mod limits;
pub mod nvptx;
pub mod spir;
pub mod vulkan;
pub mod waves;

use crate::llvm::{CallingConvention, Module};

pub struct Target {
    pub name: &'static str,
    /// Prefixes of the triples that it serves.
    pub triples: &'static [&'static str],
    /// What clang and lld run on a module that has kerf's markers.
    pub pipeline: &'static str,
    pub kernel_convention: CallingConvention,
    pub spaces: AddressSpaces,
}

/// The numbers that a target gives to OpenCL's address spaces.
#[derive(Clone, Copy)]
pub struct AddressSpaces {
    pub private: u32,
    pub global: u32,
    pub constant: u32,
    pub local: u32,
    pub generic: u32,
}

const TARGETS: &[&Target] = &[&spir::TARGET, &nvptx::TARGET, &amdgpu::TARGET];

/// The device that a module's triple names; `None` for a CPU.
pub fn of(module: Module) -> Option<&'static Target> {
    let triple = module.triple();
    TARGETS.iter().copied().find(|target| target.triples.iter().any(|prefix| triple.starts_with(prefix)))
}
