//! Layout profiles: how much of each resource a kind of device has, and by which scheme it hands them out.

use crate::llvm::{Attr, Function, Module};

/// Something that a kernel can use too much of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    LocalBytes,
    RegionBytes,
    ConstantBytes,
    ArgumentBytes,
    ReadImages,
    WriteImages,
    Samplers,
    GroupSize,
}

impl Resource {
    pub const ALL: [Resource; 8] = {
        use Resource::*;
        [LocalBytes, RegionBytes, ConstantBytes, ArgumentBytes, ReadImages, WriteImages, Samplers, GroupSize]
    };

    /// The option that sets its limit.
    pub const fn option(self) -> &'static str {
        self.words().0
    }

    /// What follows a number.
    pub const fn unit(self) -> &'static str {
        self.words().1
    }

    const fn words(self) -> (&'static str, &'static str) {
        match self {
            Resource::LocalBytes => ("local-bytes", "bytes of local memory"),
            Resource::RegionBytes => ("region-bytes", "bytes of region memory"),
            Resource::ConstantBytes => ("constant-bytes", "bytes of constants"),
            Resource::ArgumentBytes => ("argument-bytes", "bytes of arguments"),
            Resource::ReadImages => ("read-images", "readable images"),
            Resource::WriteImages => ("write-images", "writable images"),
            Resource::Samplers => ("samplers", "samplers"),
            Resource::GroupSize => ("group-size", "work-items per group"),
        }
    }
}

/// A resource that is not listed has no limit. Of two entries for one resource, the later holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Limits(pub Vec<(Resource, u64)>);

impl Limits {
    pub fn get(&self, resource: Resource) -> Option<u64> {
        self.0.iter().rev().find(|(limited, _)| *limited == resource).map(|&(_, limit)| limit)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// Objects are packed by alignment, and nothing stands in for memory that the device lacks.
    Packed,
    /// AMDIL's: objects go in the order given, in whole granules, and software emulates what does not fit.
    Banked(Banks),
}

/// Hardware constant buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Banks {
    pub first: u32,
    pub count: u32,
    pub bytes: u64,
    /// What sizes and offsets are rounded up to, in local memory too.
    pub granule: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub name: &'static str,
    pub scheme: Scheme,
    /// Whether the limit on constants is for all of a module's together.
    pub shares_constant_bank: bool,
    pub(super) limits: &'static [(Resource, u64)],
    /// Processors, by prefix, whose local memory differs from that in `limits`.
    pub(super) local_bytes_by_processor: &'static [(&'static str, u64)],
    /// A limit that the way in which a kernel is compiled raises.
    pub(super) raised_for: fn(Function) -> Option<(Resource, u64)>,
}

pub(super) const KIB: u64 = 1024;

pub(super) const UNLIMITED: Profile = Profile {
    name: "unlimited",
    scheme: Scheme::Packed,
    shares_constant_bank: false,
    limits: &[],
    local_bytes_by_processor: &[],
    raised_for: |_| None,
};

/// cb1 carries the arguments.
pub(super) const AMDIL: Profile = Profile {
    name: "amdil",
    scheme: Scheme::Banked(Banks { first: 2, count: 8, bytes: 64 * KIB, granule: 16 }),
    limits: &[
        (Resource::LocalBytes, 32 * KIB),
        (Resource::RegionBytes, 32 * KIB),
        (Resource::ArgumentBytes, 64 * KIB),
        (Resource::ReadImages, 128),
        (Resource::WriteImages, 8),
        (Resource::Samplers, 16),
    ],
    ..UNLIMITED
};

impl Profile {
    pub fn banks(&self) -> Option<Banks> {
        if let Scheme::Banked(banks) = self.scheme { Some(banks) } else { None }
    }

    /// Those of the whole kind of device.
    pub fn limits(&self) -> Limits {
        Limits(self.limits.to_vec())
    }

    /// Those of the processor that `kernel` is compiled for.
    pub fn limits_for(&self, kernel: Function) -> Limits {
        let processor = kernel.setting(Attr::TargetCpu).unwrap_or_default();
        let special = self.local_bytes_by_processor.iter().filter(|(prefix, _)| processor.starts_with(prefix));
        let special = special.map(|&(_, bytes)| (Resource::LocalBytes, bytes));
        Limits(self.limits.iter().copied().chain(special).chain((self.raised_for)(kernel)).collect())
    }
}

/// Whether the back end emits assembler symbols, which can name a part of a variable and be used ahead of their
/// definition. NVPTX's and SPIR-V's have no such alias, and no variable that holds its own address.
pub fn has_assembler_symbols(module: Module) -> bool {
    let triple = module.triple();
    !triple.starts_with("nvptx") && !triple.starts_with("spirv")
}
