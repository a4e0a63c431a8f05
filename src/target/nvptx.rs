//! NVIDIA GPUs. What no special register holds, the host writes to variables in constant memory.

use super::device::{AddressSpaces, Target};
use super::gpu::{Gpu, WARP};
use super::limits::Resource::*;
use super::limits::{KIB, Profile, UNLIMITED};
use super::opaque;
use super::opencl::KERNEL_BODY;
use super::primitives::{Features, LaunchVariable, Primitives};
use super::queries::{self, AXES, Query, Read};
use crate::llvm::{
    Attr, AttrIndex, Attributed, BlockSize, Builder, CallingConvention, Context, Function, Linkage, Module,
    NVPTX_HAS_EXP2, Result, Value,
};

pub const TARGET: Target = Target {
    name: "nvptx",
    triples: &["nvptx"],
    pipeline: "kerf-nvptx",
    kernel_convention: CallingConvention::PTX_KERNEL,
    spaces: AddressSpaces { private: 0, global: 1, constant: 4, local: 3, generic: 0, region: None },
    size_bits: &[("nvptx", 32), ("nvptx64", 64)],
    profile: PROFILE,
    primitives: Some(|features| Box::new(Nvptx(features))),
    gpu: Some(&GPU),
    read: read_register,
    recognize,
    barrier: Builder::nvptx_barrier,
    copy_register,
};

/// A kernel can have more than 48 KiB of shared memory only by sizing it at launch.
const PROFILE: Profile = Profile {
    name: "nvptx",
    shares_constant_bank: true,
    limits: &[
        (LocalBytes, 48 * KIB),
        (ConstantBytes, 64 * KIB),
        (ArgumentBytes, 4 * KIB),
        (ReadImages, 256),
        (WriteImages, 16),
        (Samplers, 32),
        (GroupSize, 1024),
    ],
    raised_for: |kernel| {
        let has_large_parameters = feature_number(kernel, "+ptx")? >= 81 && feature_number(kernel, "+sm_")? >= 70;
        has_large_parameters.then_some((ArgumentBytes, 32764))
    },
    ..UNLIMITED
};

const GPU: Gpu = Gpu {
    exchange: |builder, word, partner| {
        builder.intrinsic(
            "llvm.nvvm.shfl.sync.bfly.i32",
            &[],
            &[builder.i32(u32::MAX), word, partner, builder.i32(WARP - 1)],
        )
    },
    cannot_exchange,
    fence: |builder| _ = builder.intrinsic("llvm.nvvm.membar.gl", &[], &[]),
    fix_block_size: |kernel, size| _ = kernel.set_block_size(BlockSize::Exactly, [size, 1, 1]),
    struct_argument: (Attr::ByVal, 0),
    intrinsics: "nvvm",
    library: &["__assertfail", "__nvvm_reflect", "free", "malloc", "vprintf"],
    float_math: if NVPTX_HAS_EXP2 { &["exp2"] } else { &[] },
};

/// The highest number among target features such as `+ptx81` or `+sm_90a`.
fn feature_number(function: Function, prefix: &str) -> Option<u32> {
    let number = |feature: &str| feature.strip_prefix(prefix)?.trim_end_matches(char::is_alphabetic).parse().ok();
    function.setting(Attr::TargetFeatures)?.split(',').filter_map(number).max()
}

fn cannot_exchange(function: Function) -> Option<String> {
    (feature_number(function, "+ptx")? < 60)
        .then(|| "warp shuffles need PTX 6.0 or later; add --cuda-feature=+ptx78".to_owned())
}

const REGISTER: &str = "llvm.nvvm.read.ptx.sreg.";
const AXIS_REGISTERS: &[(Query, &str)] =
    &[(Query::LocalId, "tid"), (Query::GroupId, "ctaid"), (Query::LocalSize, "ntid"), (Query::NumGroups, "nctaid")];
const SCALAR_REGISTERS: &[(Query, &str)] = &[(Query::SubGroupWidth, "warpsize"), (Query::SubGroupLocalId, "laneid")];

/// The work dimension is an `i32`; each of the others is three `i64`.
const VARIABLES: &[(Query, &str)] = &[
    (Query::WorkDim, "__kerf_work_dim"),
    (Query::GlobalOffset, "__kerf_global_offset"),
    (Query::EnqueuedLocalSize, "__kerf_enqueued_local_size"),
    (Query::GlobalSize, "__kerf_global_size"),
    (Query::RegionOffset, "__kerf_region_offset"),
    (Query::NumGroups, "__kerf_num_groups"),
    (Query::RegionGroupOffset, "__kerf_region_group_offset"),
];

/// clang 21 gives an OpenCL kernel's body the kernels' convention, but calls it with C's. That is undefined behaviour,
/// so the optimiser would empty the kernel. Returns whether there was such a body.
pub fn repair_kernel_bodies(module: Module) -> bool {
    let is_kernel = |function: &Function| function.calling_convention() == TARGET.kernel_convention;
    let bodies: Vec<_> = module.functions().filter(|f| is_kernel(f) && f.name().starts_with(KERNEL_BODY)).collect();
    for body in &bodies {
        body.set_calling_convention(CallingConvention::C);
    }
    !bodies.is_empty()
}

fn name_in(table: &[(Query, &'static str)], query: Query) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == query).map(|&(_, name)| name)
}

fn query_in(table: &[(Query, &str)], name: &str) -> Option<Query> {
    table.iter().find(|(_, known)| *known == name).map(|&(query, _)| query)
}

fn register(query: Query, dimension: usize) -> Option<String> {
    let along_axis = name_in(AXIS_REGISTERS, query).map(|name| format!("{REGISTER}{name}.{}", AXES[dimension]));
    along_axis.or_else(|| name_in(SCALAR_REGISTERS, query).map(|name| format!("{REGISTER}{name}")))
}

fn read_register(builder: &Builder, query: Query, dimension: usize) -> Value {
    builder.intrinsic(&register(query, dimension).expect("a query that has a register"), &[], &[])
}

fn recognize(value: Value) -> Option<Read> {
    let scalar = || query_in(SCALAR_REGISTERS, value.as_call()?.callee()?.name().strip_prefix(REGISTER)?);
    queries::axis_intrinsic(value, REGISTER, AXIS_REGISTERS)
        .or_else(|| scalar().map(Read::scalar))
        .or_else(|| recognize_load(value))
}

fn recognize_load(value: Value) -> Option<Read> {
    let (base, offset) = queries::loaded_place(value)?;
    match (query_in(VARIABLES, &base.as_global()?.name())?, value.ty().int_bits()?, offset) {
        (Query::WorkDim, 32, 0) => Some(Read::scalar(Query::WorkDim)),
        (query, 64, 0 | 8 | 16) if query != Query::WorkDim => Some(Read::along(query, offset as usize / 8)),
        _ => None,
    }
}

/// ptxas contracts across a `mov`, and across an addition or `or` of a literal zero. So the zero is the top bit of the
/// grid's depth, which is below 2^16. That bit is spread over the whole register: ptxas sees through a half whose bits it
/// knows to be zero, and a float may be packed there. With `xor`, two copies in a row would cancel. With `add`, a sum of
/// four stages is a tenth slower on an H200.
fn copy_register(builder: &Builder, value: Value, tag: usize) -> Option<Value> {
    let bits = opaque::register_bits(value.ty())?;
    let class = match (bits, value.ty().is_float()) {
        (16, _) => "h",
        (32, false) => "r",
        (32, true) => "f",
        (_, false) => "l",
        (_, true) => "d",
    };
    // LLVM contracts floats itself, and tells their copies apart by the comment, so one zero serves them all. Integers
    // may be halves, which CUDA's headers leave to ptxas.
    let offset = if value.ty().scalar().is_float() { 0 } else { tag };
    let text = format!(
        "{{ .reg .b32 %top; .reg .b{bits} %zero; mov.u32 %top, %nctaid.z; add.u32 %top, %top, {offset}; \
         shr.s32 %top, %top, 31; cvt.s{bits}.s32 %zero, %top; or.b{bits} $0, $1, %zero; }} // opaque {tag}"
    );
    Some(opaque::marked(builder.pure_assembly(&text, &format!("={class},{class}"), value)))
}

/// The hardware launches only uniform grids, so the host cuts a non-uniform range into regions.
struct Nvptx(Features);

impl Nvptx {
    fn variable_name(&self, query: Query) -> Option<&'static str> {
        name_in(VARIABLES, query).filter(|_| match query {
            Query::WorkDim => self.0.work_dim,
            Query::GlobalOffset => self.0.global_offset,
            _ => self.0.non_uniform,
        })
    }

    /// With its initializer: a host that sets nothing gets three dimensions and no offset.
    fn variable(&self, context: Context, query: Query) -> Option<(LaunchVariable, Value)> {
        let default = match query {
            Query::WorkDim => context.i32().const_int(3),
            _ => context.i64().array(3).const_aggregate(&[context.i64().const_int(query.is_positive().into()); 3]),
        };
        let name = self.variable_name(query)?.to_owned();
        // Weak, so that modules that were lowered apart can be linked.
        let (address_space, linkage) = (TARGET.spaces.constant, Linkage::WeakAny);
        Some((LaunchVariable { name, ty: default.ty(), address_space, linkage }, default))
    }
}

impl Primitives for Nvptx {
    fn supplies(&self, query: Query) -> bool {
        self.variable_name(query).is_some() || register(query, 0).is_some()
    }

    fn check(&self, module: Module, needed: &[Query]) -> Result<()> {
        let mut variables = needed.iter().filter_map(|&query| self.variable(module.context(), query));
        variables.try_for_each(|(variable, _)| variable.check(module))
    }

    fn declare(&self, module: Module, needed: &[Query]) -> bool {
        let variables = needed.iter().filter_map(|&query| self.variable(module.context(), query));
        variables.fold(false, |changed, (variable, default)| variable.declare(module, default) | changed)
    }

    fn read(&self, builder: &Builder, query: Query, dimension: usize) -> Value {
        let Some(name) = self.variable_name(query) else { return read_register(builder, query, dimension) };
        let variable = builder.module().global(name).expect("a declared variable");
        let bytes = if query == Query::WorkDim { 4 } else { 8 };
        let address = builder.offset(variable.value(), bytes * dimension as u64);
        builder.load_invariant(builder.context().int(8 * bytes as u32), address, bytes)
    }

    /// clang makes an OpenCL kernel a stub that calls its body. On every other target the body is `alwaysinline`; here
    /// it inherits `noinline` from the kernel, which hides it from the kernel's `.reqntid` and costs a call.
    fn finish(&self, module: Module) -> bool {
        let is_body = |function: &Function| function.is_defined() && function.name().starts_with(KERNEL_BODY);
        let bodies: Vec<_> =
            module.functions().filter(|f| is_body(f) && f.has(Attr::NoInline) && !f.has(Attr::OptNone)).collect();
        for body in &bodies {
            body.remove_attribute(AttrIndex::Function, Attr::NoInline);
            body.add_flag(Attr::AlwaysInline);
        }
        !bodies.is_empty()
    }

    fn host_variables(&self, module: Module) -> Vec<&'static str> {
        VARIABLES.iter().map(|&(_, name)| name).filter(|name| module.global(name).is_some()).collect()
    }

    fn max_group_size(&self, dimension: usize) -> Option<u32> {
        Some([1024, 1024, 64][dimension])
    }

    fn require_group_sizes(&self, module: Module, sizes: &[(Function, [u32; 3])]) -> bool {
        // The regions at the edge of a non-uniform range are launched with smaller blocks.
        module.set_block_sizes(if self.0.non_uniform { BlockSize::AtMost } else { BlockSize::Exactly }, sizes)
    }
}
