//! How each kind of device spells ids, barriers, address spaces and buffers. A CPU is not one of these.

pub mod amdgpu;
pub mod amdgpu_buffers;
pub mod clspv;
pub mod cpu;
pub mod gpu;
pub mod limits;
pub mod nvptx;
pub mod opaque;
pub mod opencl;
pub mod primitives;
pub mod queries;
pub mod spir;
pub mod vulkan;

use crate::llvm::{Attr, AttrIndex, Attributed, Builder, Call, CallingConvention, Module, Value};
use limits::Profile;
use primitives::{Features, Primitives};
use queries::{Query, Read};

pub const TARGETS: &[&Target] = &[&spir::TARGET, &nvptx::TARGET, &amdgpu::TARGET];

pub type MakePrimitives = fn(Features) -> Box<dyn Primitives>;

/// All that the passes know of one kind of device.
pub struct Target {
    pub name: &'static str,
    /// Prefixes of the triples that it serves.
    pub triples: &'static [&'static str],
    /// What clang and lld run on a module that has kerf's markers.
    pub pipeline: &'static str,
    pub kernel_convention: CallingConvention,
    pub spaces: AddressSpaces,
    /// The width of OpenCL's `size_t`, by the first part of the triple. The data layout would not do: opt infers none
    /// for SPIR.
    size_bits: &'static [(&'static str, u32)],
    /// What `kerf-layout` checks against.
    pub profile: Profile,
    /// What `kerf-work-items` computes from. `None` for SPIR, which has a form for each consumer.
    pub primitives: Option<MakePrimitives>,
    /// `None` if kerf cannot write entry points for it.
    pub gpu: Option<&'static gpu::Gpu>,
    read: fn(&Builder, Query, usize) -> Value,
    recognize: fn(Value) -> Option<Read>,
    barrier: fn(&Builder),
    is_barrier: fn(Call) -> bool,
    copy_register: opaque::CopyRegister,
}

impl PartialEq for Target {
    fn eq(&self, other: &Target) -> bool {
        self.name == other.name
    }
}

impl Target {
    pub fn serves(&self, module: Module) -> bool {
        let triple = module.triple();
        self.triples.iter().any(|prefix| triple.starts_with(prefix))
    }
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
        builder.function().add_flag(Attr::Convergent);
        builder.function().remove_attribute(AttrIndex::Function, Attr::NoSync);
        (self.barrier)(builder);
    }
}

/// Whether a call waits for the whole work-group, in any target's spelling. It need not order any memory.
pub fn is_barrier(call: Call) -> bool {
    TARGETS.iter().any(|target| (target.is_barrier)(call))
}

/// The numbers that a target gives to OpenCL's address spaces.
#[derive(Clone, Copy)]
pub struct AddressSpaces {
    pub private: u32,
    pub global: u32,
    pub constant: u32,
    pub local: u32,
    pub generic: u32,
    /// AMD's global data share.
    pub region: Option<u32>,
}

/// The device that a module's triple names; `None` for a CPU.
pub fn of(module: Module) -> Option<&'static Target> {
    TARGETS.iter().copied().find(|target| target.serves(module))
}

/// Whether this is the host's half of a CUDA or HIP program. clang gives it the flags that are meant for the device's.
pub fn is_host_side(module: Module) -> bool {
    of(module).is_none() && module.functions().any(|function| function.name().contains("__device_stub__"))
}
