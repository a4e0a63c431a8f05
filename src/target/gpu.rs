//! What kerf needs of a GPU to write whole kernels for it.

use crate::llvm::{Attr, Builder, Function, Inst, Opcode, Type, Value};

/// Threads that can exchange registers. On a wider wave, each 32 lanes act alone.
pub const WARP: u32 = 32;

/// Of an accumulator that each thread has a copy of. One for each warp of a block must fit in 32 KiB of shared memory.
pub const MAX_ACCUMULATOR_BYTES: u64 = 4096;

pub struct Gpu {
    /// Gives the `i32` of the thread whose id differs from this one's by these bits. The whole warp must take part.
    pub exchange: fn(&Builder, Value, Value) -> Value,
    /// Why code that is compiled like this function cannot exchange, if it cannot.
    pub cannot_exchange: fn(Function) -> Option<String>,
    /// Orders this thread's accesses, as the whole device sees them.
    pub fence: fn(&Builder),
    /// Tells the back end the one block size that a kernel is launched with.
    pub fix_block_size: fn(Function, u32),
    /// How a kernel takes a struct by value: the attribute on a pointer, and that pointer's address space.
    pub struct_argument: (Attr<'static>, u32),
    /// The prefix of its own intrinsics.
    pub intrinsics: &'static str,
    /// The functions that the driver or the back end supplies.
    pub library: &'static [&'static str],
    /// Those of [`LIBRARY_MATH`] that it computes accurately for `float`.
    pub float_math: &'static [&'static str],
}

/// Intrinsics that a back end turns into calls to the C library, unless it has an instruction.
const LIBRARY_MATH: &[&str] = &[
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2", "llrint", "llround", "log", "log10",
    "log2", "lrint", "lround", "modf", "pow", "powi", "sin", "sincos", "sinh", "tan", "tanh",
];

/// The namespaces of processors' own intrinsics.
const PROCESSORS: &[&str] = &["aarch64", "amdgcn", "arm", "nvvm", "ppc", "riscv", "spv", "wasm", "x86"];

impl Gpu {
    /// Whether it has a function that the module only declares.
    pub fn has(&self, function: Function) -> bool {
        let name = function.name();
        let Some(stem) = name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next()) else {
            return self.library.contains(&name.as_str());
        };
        let is_float = |ty: &Type| [ty.context().f16(), ty.context().f32()].contains(&ty.scalar());
        match stem {
            _ if PROCESSORS.contains(&stem) => stem == self.intrinsics,
            _ if LIBRARY_MATH.contains(&stem) => {
                self.float_math.contains(&stem) && function.param_types().iter().all(is_float)
            }
            _ => true,
        }
    }

    /// The operation, if a back end would need a library for it, or would only approximate it.
    pub fn lacks(inst: Inst) -> Option<&'static str> {
        let is_long = |ty: Type| ty.scalar().int_bits().is_some_and(|bits| bits > 64);
        let converts = matches!(inst.op(), Opcode::SIToFP | Opcode::UIToFP | Opcode::FPToSI | Opcode::FPToUI);
        if converts && (is_long(inst.ty()) || is_long(inst.as_cast()?.source().ty())) {
            return Some("a conversion between a float and a 128-bit integer");
        }
        inst.is(Opcode::FRem).then_some("an exact fmod")
    }
}
