//! What each kind of device tells the passes. `nvptx.rs`, `amdgpu.rs` and `spir.rs` each fill in one [`Target`].

use super::gpu;
use super::limits::Profile;
use super::primitives::{Features, Primitives};
use super::queries::{Query, Read};
use crate::llvm::{Attr, AttrIndex, Attributed, Builder, CallingConvention, Module, Type, Value};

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
    pub(super) size_bits: &'static [(&'static str, u32)],
    /// What `kerf-layout` checks against.
    pub profile: Profile,
    /// What `kerf-work-items` computes from. `None` for SPIR, which has a form for each consumer.
    pub primitives: Option<MakePrimitives>,
    /// `None` if kerf cannot write entry points for it.
    pub gpu: Option<&'static gpu::Gpu>,
    pub(super) read: fn(&Builder, Query, usize) -> Value,
    pub(super) recognize: fn(Value) -> Option<Read>,
    pub(super) barrier: fn(&Builder),
    /// Copies one register, or gives `None` for a type that is not one. It takes at least `i32`.
    pub(super) copy_register: fn(&Builder, Value, usize) -> Option<Value>,
}

impl PartialEq for Target {
    fn eq(&self, other: &Target) -> bool {
        self.name == other.name
    }
}

impl Target {
    /// OpenCL's `size_t`, if the triple decides it.
    pub fn size_type(&self, module: Module) -> Option<Type> {
        let triple = module.triple();
        let architecture = triple.split('-').next()?.split("v1.").next()?;
        let &(_, bits) = self.size_bits.iter().find(|(name, _)| *name == architecture)?;
        Some(module.context().int(bits))
    }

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
