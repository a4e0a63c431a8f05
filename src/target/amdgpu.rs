//! AMD GPUs under HSA. Sizes and offsets are in the dispatch packet and the hidden arguments of code object 5 and later.

use serde::Serialize;

use super::device::{AddressSpaces, Target};
use super::gpu::Gpu;
use super::limits::Resource::*;
use super::limits::{KIB, Profile, UNLIMITED};
use super::opaque;
use super::opencl::{HIDDEN_REQUIRED_SIZE, REQUIRED_SIZE};
use super::primitives::{Features, Primitives};
use super::queries::{self, AXES, Query, Read};
use crate::llvm::{
    AtomicOrdering, Attr, AttrIndex, Attributed, Builder, CallingConvention, Error, Function, Metadata, Module, Result,
    Value,
};

pub const TARGET: Target = Target {
    name: "amdgpu",
    triples: &["amdgcn"],
    pipeline: "kerf-amdgpu",
    kernel_convention: CallingConvention::AMDGPU_KERNEL,
    spaces: AddressSpaces { private: 5, global: 1, constant: 4, local: 3, generic: 0, region: Some(2) },
    size_bits: &[("amdgcn", 64)],
    profile: PROFILE,
    primitives: Some(|features| Box::new(Amdgpu(features))),
    gpu: Some(&GPU),
    read: read_in_uniform_range,
    recognize,
    barrier,
    copy_register,
};

/// Constants are ordinary device memory here.
const PROFILE: Profile = Profile {
    name: "amdgpu",
    limits: &[
        (LocalBytes, 64 * KIB),
        (RegionBytes, 64 * KIB),
        (ArgumentBytes, 4 * KIB),
        (ReadImages, 128),
        (WriteImages, 8),
        (Samplers, 16),
        (GroupSize, 1024),
    ],
    local_bytes_by_processor: &[("gfx6", 32 * KIB), ("gfx950", 160 * KIB), ("gfx125", 320 * KIB)],
    ..UNLIMITED
};

const GPU: Gpu = Gpu {
    exchange: |builder, word, partner| {
        // The instruction takes a byte address, modulo the size of the wave.
        let address = builder.shl(builder.xor(TARGET.local_id(builder, 0), partner), builder.i32(2));
        builder.intrinsic("llvm.amdgcn.ds.bpermute", &[], &[address, word])
    },
    cannot_exchange: |function| {
        let chip =
            function.setting(Attr::TargetCpu).filter(|chip| chip.starts_with("gfx6") || chip.starts_with("gfx7"))?;
        Some(format!("{chip} has no wave shuffles; compile for gfx8 or later"))
    },
    fence: |builder| builder.fence_in_scope(AtomicOrdering::AcquireRelease, "agent"),
    fix_block_size: |kernel, size| kernel.set_setting(Attr::AmdgpuFlatWorkGroupSize, &format!("{size},{size}")),
    struct_argument: (Attr::ByRef, 4),
    intrinsics: "amdgcn",
    library: &[],
    float_math: &["exp", "exp10", "exp2", "llrint", "llround", "log", "log10", "log2", "lrint", "lround"],
};

const INTRINSIC: &str = "llvm.amdgcn.";
const IDS: &[(Query, &str)] = &[(Query::LocalId, "workitem.id"), (Query::GroupId, "workgroup.id")];
const WAVEFRONT_SIZE: &str = "llvm.amdgcn.wavefrontsize";
const HIDDEN_ARGUMENTS: &str = "llvm.amdgcn.implicitarg.ptr";
const DISPATCH_PACKET: &str = "llvm.amdgcn.dispatch.ptr";

/// Integers in memory, one after another for x, y and z.
struct Field {
    query: Query,
    /// The intrinsic that gives the structure's address.
    base: &'static str,
    offset: u64,
    bytes: u64,
}

/// From "Code Object V5 Metadata" in LLVM's AMDGPU guide, and `hsa_kernel_dispatch_packet_t`. The first match is read.
const FIELDS: &[Field] = &[
    Field { query: Query::FullGroups, base: HIDDEN_ARGUMENTS, offset: 0, bytes: 4 },
    Field { query: Query::EnqueuedLocalSize, base: HIDDEN_ARGUMENTS, offset: 12, bytes: 2 },
    Field { query: Query::PartialGroupSize, base: HIDDEN_ARGUMENTS, offset: 18, bytes: 2 },
    Field { query: Query::GlobalOffset, base: HIDDEN_ARGUMENTS, offset: 40, bytes: 8 },
    Field { query: Query::WorkDim, base: HIDDEN_ARGUMENTS, offset: 64, bytes: 2 },
    Field { query: Query::EnqueuedLocalSize, base: DISPATCH_PACKET, offset: 4, bytes: 2 },
    Field { query: Query::GlobalSize, base: DISPATCH_PACKET, offset: 12, bytes: 4 },
];

impl Field {
    fn of(query: Query) -> Option<&'static Field> {
        FIELDS.iter().find(|field| field.query == query)
    }

    fn offset_along(&self, dimension: usize) -> u64 {
        self.offset + self.bytes * dimension as u64
    }

    fn read_at(&self, offset: u64) -> Option<Read> {
        let dimension = (0..3).find(|&dimension| self.offset_along(dimension) == offset)?;
        match self.query {
            Query::WorkDim => (dimension == 0).then(|| Read::scalar(self.query)),
            query => Some(Read::along(query, dimension)),
        }
    }
}

/// Why the hidden arguments are not laid out as in [`FIELDS`], if they are not.
fn foreign_layout(module: Module) -> Option<String> {
    let triple = module.triple();
    if triple.starts_with("amdgcn") && !triple.contains("amdhsa") {
        return Some(format!("'{triple}' has other hidden arguments than HSA; compile for amdgcn-amd-amdhsa"));
    }
    let version = code_object_version(module)?;
    (version < 5).then(|| format!("code object {version} has other hidden arguments; use -mcode-object-version=5 or 6"))
}

fn code_object_version(module: Module) -> Option<u64> {
    Some(module.flag("amdhsa_code_object_version")?.as_u64()? / 100)
}

/// The block of arguments that an HSA dispatch packet points to.
#[derive(Clone, Copy, Serialize)]
pub struct KernargSegment {
    pub size: u64,
    /// `None` if the kernel has no hidden arguments.
    pub hidden_offset: Option<u64>,
}

impl KernargSegment {
    /// As the back end would lay it out now, for a kernel whose own arguments end at `explicit_bytes`. `None` unless
    /// the module is for HSA. Until the optimiser has found that nothing reads the hidden arguments, they count.
    pub fn of(kernel: Function, explicit_bytes: u64) -> Option<KernargSegment> {
        let module = kernel.module();
        if !TARGET.serves(module) || !module.triple().contains("amdhsa") {
            return None;
        }
        let chosen = kernel.setting(Attr::AmdgpuImplicitArgNumBytes).and_then(|text| text.parse::<u32>().ok());
        let usual = if code_object_version(module).is_some_and(|version| version < 5) { 56 } else { 256 };
        let hidden_bytes = if kernel.has(Attr::AmdgpuNoImplicitArgPtr) { 0 } else { chosen.unwrap_or(usual) };
        let hidden_offset = (hidden_bytes > 0).then(|| explicit_bytes.next_multiple_of(8));
        let end = hidden_offset.map_or(explicit_bytes, |offset| offset + u64::from(hidden_bytes));
        Some(KernargSegment { size: end.next_multiple_of(4), hidden_offset })
    }
}

fn read(builder: &Builder, query: Query, dimension: usize) -> Value {
    if let Some(field) = Field::of(query) {
        let address = builder.offset(builder.intrinsic(field.base, &[], &[]), field.offset_along(dimension));
        return builder.load_invariant(builder.context().int(8 * field.bytes as u32), address, field.bytes);
    }
    let lanes_below = |half, start| builder.intrinsic(half, &[], &[builder.i32(u32::MAX), start]);
    match IDS.iter().find(|(known, _)| *known == query) {
        Some((_, name)) => builder.intrinsic(&format!("{INTRINSIC}{name}.{}", AXES[dimension]), &[], &[]),
        None if query == Query::SubGroupWidth => builder.intrinsic(WAVEFRONT_SIZE, &[], &[]),
        None => lanes_below("llvm.amdgcn.mbcnt.hi", lanes_below("llvm.amdgcn.mbcnt.lo", builder.i32(0))),
    }
}

fn read_in_uniform_range(builder: &Builder, query: Query, dimension: usize) -> Value {
    admit_reads(builder.function());
    let query = match query {
        Query::LocalSize => Query::EnqueuedLocalSize,
        Query::NumGroups => Query::FullGroups,
        other => other,
    };
    read(builder, query, dimension)
}

/// The optimiser notes which inputs a function leaves unread, and the back end then does not set those up.
fn admit_reads(function: Function) {
    let ids = ["workitem-id", "workgroup-id", "cluster-id"].map(|id| AXES.map(|axis| format!("{id}-{axis}")));
    for input in ids.as_flattened().iter().map(String::as_str).chain(["implicitarg-ptr", "dispatch-ptr"]) {
        function.remove_attribute(AttrIndex::Function, Attr::Named(&format!("amdgpu-no-{input}")));
    }
}

fn recognize(value: Value) -> Option<Read> {
    if value.as_call().is_some_and(|call| call.is_intrinsic(WAVEFRONT_SIZE)) {
        return Some(Read::scalar(Query::SubGroupWidth));
    }
    queries::axis_intrinsic(value, INTRINSIC, IDS).or_else(|| recognize_load(value))
}

fn recognize_load(value: Value) -> Option<Read> {
    let (base, offset) = queries::loaded_place(value)?;
    let (base, bits) = (base.as_call()?, u64::from(value.ty().int_bits()?));
    let module = base.function().module();
    let mut fields = FIELDS.iter().filter(|field| base.is_intrinsic(field.base) && 8 * field.bytes == bits);
    let is_known = base.is_intrinsic(DISPATCH_PACKET) || foreign_layout(module).is_none();
    fields.find_map(|field| field.read_at(offset)).filter(|_| is_known)
}

/// `s_barrier` only waits; the fences order memory.
fn barrier(builder: &Builder) {
    builder.fence_in_scope(AtomicOrdering::Release, "workgroup");
    builder.intrinsic("llvm.amdgcn.s.barrier", &[], &[]);
    builder.fence_in_scope(AtomicOrdering::Acquire, "workgroup");
}

/// Nothing optimises after LLVM, so a comment is enough. Before GFX8 no register holds a 16-bit type.
fn copy_register(builder: &Builder, value: Value, tag: usize) -> Option<Value> {
    opaque::register_bits(value.ty()).filter(|&bits| bits >= 32 && !value.ty().is_vector())?;
    Some(opaque::marked(builder.pure_assembly(&format!("; opaque {tag}"), "=v,0", value)))
}

/// The hardware runs a non-uniform range in one dispatch.
struct Amdgpu(Features);

impl Primitives for Amdgpu {
    fn supplies(&self, query: Query) -> bool {
        match query {
            Query::GlobalOffset => self.0.global_offset,
            Query::WorkDim => self.0.work_dim,
            Query::PartialGroupSize => self.0.non_uniform,
            Query::LocalId | Query::GroupId | Query::SubGroupWidth | Query::SubGroupLocalId => true,
            _ => Field::of(query).is_some(),
        }
    }

    fn check(&self, module: Module, _: &[Query]) -> Result<()> {
        match foreign_layout(module) {
            Some(why) => Err(Error::new(why)),
            None => Ok(()),
        }
    }

    fn read(&self, builder: &Builder, query: Query, dimension: usize) -> Value {
        read(builder, query, dimension)
    }

    fn max_group_size(&self, _: usize) -> Option<u32> {
        Some(1024)
    }

    /// The dispatch packet counts work-items in 32 bits.
    fn grid_bits(&self) -> u32 {
        32
    }

    /// clang promises uniform groups for OpenCL C 1.2 and HIP. The back end would then take the remainders for 0, and
    /// tell the runtime to refuse other ranges.
    fn finish(&self, module: Module) -> bool {
        if !self.0.non_uniform {
            return false;
        }
        let promising: Vec<_> = module.functions().filter(|it| it.is_set(Attr::UniformWorkGroupSize)).collect();
        for function in &promising {
            function.set_setting(Attr::UniformWorkGroupSize, "false");
        }
        !promising.is_empty()
    }

    /// Where rows of the required size fill whole waves, the back end reads `get_local_id(1)` once for each wave. That
    /// is wrong in a narrower group at the edge of the range, so it must not see such a size.
    fn require_group_sizes(&self, _: Module, sizes: &[(Function, [u32; 3])]) -> bool {
        const NARROWEST_WAVE: u32 = 32;
        let mut changed = false;
        for &(kernel, [x, y, z]) in sizes.iter().filter(|_| self.0.non_uniform) {
            let rows_fill_waves = x % NARROWEST_WAVE == 0 && (y > 1 || z > 1);
            if rows_fill_waves && let Some(size) = kernel.metadata(REQUIRED_SIZE) {
                kernel.set_metadata(HIDDEN_REQUIRED_SIZE, size);
                kernel.set_metadata(REQUIRED_SIZE, Metadata::NULL);
                changed = true;
            }
        }
        changed
    }

    /// Memory attributes stay, since they do not count reads of constant memory.
    fn admit_reads(&self, function: Function) {
        admit_reads(function);
    }
}
