//! SPIR and SPIR-V, as clang emits them for OpenCL: ids and barriers are calls of OpenCL's own functions.

use super::device::{AddressSpaces, Target};
use super::limits::Resource::*;
use super::limits::{KIB, Profile, UNLIMITED};
use super::queries::{self, Query};
use super::{clspv, opaque};
use crate::llvm::{Attr, Builder, CallingConvention, Function, Module, Type, Value};

pub const TARGET: Target = Target {
    name: "spir",
    triples: &["spir"],
    pipeline: "kerf-fuse",
    kernel_convention: CallingConvention::SPIR_KERNEL,
    spaces: AddressSpaces { private: 0, global: 1, constant: 2, local: 3, generic: 4, region: None },
    size_bits: &[("spir", 32), ("spir64", 64), ("spirv32", 32), ("spirv64", 64)],
    profile: PROFILE,
    primitives: None,
    gpu: None,
    read,
    recognize: |value| queries::recognize_call(value).or_else(|| clspv::recognize(value)),
    barrier,
    copy_register,
};

/// The least that OpenCL 1.2's full profile lets a device offer.
const PROFILE: Profile = Profile {
    name: "spir",
    limits: &[
        (LocalBytes, 32 * KIB),
        (ConstantBytes, 64 * KIB),
        (ArgumentBytes, KIB),
        (ReadImages, 128),
        (WriteImages, 8),
        (Samplers, 16),
    ],
    ..UNLIMITED
};

pub const BARRIER: &str = "_Z7barrierj";

/// `CLK_LOCAL_MEM_FENCE`
pub const LOCAL_MEMORY: u32 = 1;
/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`
const LOCAL_AND_GLOBAL: u32 = 3;

pub fn read(builder: &Builder, query: Query, dimension: usize) -> Value {
    let (module, builtin) = (builder.module(), query.builtin().expect("a query that OpenCL has a function for"));
    let signature = builtin.signature(TARGET.size_type(module).unwrap_or(module.context().i64()));
    let function = declare(module, &builtin.symbol(), signature, &[Attr::NoUnwind, Attr::WillReturn, Attr::Memory]);
    builder.call(function, &[builder.i32(dimension as u32)][..function.param_count()]).value()
}

pub fn barrier(builder: &Builder) {
    barrier_on(builder, LOCAL_AND_GLOBAL);
}

pub fn barrier_on(builder: &Builder, flags: u32) {
    let signature = builder.context().void().function(&[builder.context().i32()]);
    let function = declare(builder.module(), BARRIER, signature, &[Attr::Convergent, Attr::NoUnwind]);
    builder.call(function, &[builder.i32(flags)]);
}

/// SPIR has no assembly. `kerf-vulkan` lowers LLVM's fence, and other consumers get it as `OpArithmeticFenceEXT` if
/// they have that extension. clspv does not know it.
fn copy_register(builder: &Builder, value: Value, _: usize) -> Option<Value> {
    if clspv::is_form_of(builder.module()) {
        return Some(value);
    }
    let (ty, context) = (value.ty(), value.context());
    let float = if ty == context.i32() { builder.bitcast(value, context.f32()) } else { value };
    if !float.ty().is_float() {
        return None;
    }
    Some(builder.bitcast(opaque::marked(builder.intrinsic("llvm.arithmetic.fence", &[float.ty()], &[float])), ty))
}

/// Declares one of OpenCL's functions. As a flag, `memory` is `memory(none)`.
pub fn declare(module: Module, symbol: &str, signature: Type, flags: &[Attr]) -> Function {
    module.declare(symbol, signature, |function| {
        function.set_calling_convention(CallingConvention::SPIR_FUNC);
        for &flag in flags {
            function.add_flag(flag);
        }
    })
}
