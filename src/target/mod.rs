//! How each kind of device spells ids, barriers, address spaces and buffers. A CPU is not one of these.

pub mod amdgpu;
pub mod amdgpu_buffers;
pub mod builtins;
pub mod clspv;
pub mod cpu;
pub mod gpu;
pub mod limits;
pub mod nvptx;
pub mod primitives;
pub mod spir;
pub mod vulkan;

use crate::llvm::{Attributed, Builder, Call, CallingConvention, Module, Place, Value};
use builtins::Query;

pub struct Target {
    pub name: &'static str,
    /// Prefixes of the triples that it serves.
    pub triples: &'static [&'static str],
    /// What clang and lld run on a module that has kerf's markers.
    pub pipeline: &'static str,
    pub kernel_convention: CallingConvention,
    pub spaces: AddressSpaces,
    /// `None` if kerf cannot write entry points for it.
    pub gpu: Option<&'static gpu::Gpu>,
    read: fn(&Builder, Query, usize) -> Value,
    barrier: fn(&Builder),
}

/// Ids and sizes in a uniform range, each an `i32`, for a dimension below 3.
impl Target {
    pub fn local_id(&self, builder: &Builder, dimension: usize) -> Value {
        self.read_i32(builder, Query::LocalId, dimension)
    }

    pub fn group_id(&self, builder: &Builder, dimension: usize) -> Value {
        self.read_i32(builder, Query::GroupId, dimension)
    }

    pub fn local_size(&self, builder: &Builder, dimension: usize) -> Value {
        self.read_i32(builder, Query::LocalSize, dimension)
    }

    pub fn group_count(&self, builder: &Builder, dimension: usize) -> Value {
        self.read_i32(builder, Query::NumGroups, dimension)
    }

    fn read_i32(&self, builder: &Builder, query: Query, dimension: usize) -> Value {
        builder.zext_or_trunc((self.read)(builder, query, dimension), builder.context().i32())
    }

    /// Waits for the whole work-group, and orders its accesses to local and global memory.
    pub fn barrier(&self, builder: &Builder) {
        builder.function().add_flag("convergent");
        builder.function().remove_attribute(Place::Function, "nosync");
        (self.barrier)(builder);
    }
}

/// Whether a call waits for the whole work-group, in any target's spelling. It need not order any memory.
pub fn is_barrier(call: Call) -> bool {
    spir::is_barrier(call) || nvptx::is_barrier(call) || amdgpu::is_barrier(call)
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
