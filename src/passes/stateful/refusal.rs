//! Why an access stays stateless.

use super::buffers::Buffers;
use crate::llvm::Call;

/// A number is the index of an argument.
#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    UnknownOrigin,
    Variable,
    NotOnlyBuffers,
    TooManyOrigins,
    Marked(usize),
    InCallee(Call),
    VectorOfPointers,
    InlineAssembly,
    UnsupportedType,
    AtomicsOff,
    WideAtomic,
    AtomicScope,
    LongTransfer,
    MayBeNegative(usize),
    OutOfRange(usize),
    Misaligned(usize),
    OverCap(usize),
    ConstantOffset,
    Uniform,
    LaneChoosesBuffer,
    MixedSpaces,
}

impl Refusal {
    pub fn explain(self, buffers: &Buffers) -> String {
        use Refusal::*;
        let argument = |index| buffers.describe(index);
        match self {
            UnknownOrigin => "its address may come from memory, a call or an integer".into(),
            Variable => "it is to a program-scope variable, which has no descriptor".into(),
            NotOnlyBuffers => "its address is not always in a global or constant argument".into(),
            TooManyOrigins => "its address may be in any of more than 16 objects".into(),
            Marked(index) => format!("{} is marked as stateless", argument(index)),
            InCallee(call) => match call.callee() {
                Some(callee) if callee.is_defined() => {
                    format!("'{}' is recursive, replaceable or too large to inline", callee.name())
                }
                Some(callee) if callee.is_intrinsic() => format!("'{}' has no stateful form", callee.name()),
                Some(callee) => format!("'{}' has no body here; link its library first", callee.name()),
                None => "the code that it runs is not known".into(),
            },
            VectorOfPointers => "it goes through a vector of pointers".into(),
            InlineAssembly => "inline assembly in this kernel touches a pointer".into(),
            UnsupportedType => "this mode has no access of its type".into(),
            AtomicsOff => "atomics are promoted only with the option 'atomics'".into(),
            WideAtomic => "Intel's descriptors have no 64-bit integer atomics; if yours do, use atomics=all".into(),
            AtomicScope => "AMDGPU's back end drops the scope of a buffer atomic".into(),
            LongTransfer => "it is long or of unknown length, and compiles better as it is".into(),
            MayBeNegative(index) => format!(
                "its offset from {} may be negative; prove it is not with __builtin_assume, or promise positive-offsets",
                argument(index)
            ),
            OutOfRange(index) => format!("its offset from {} never fits in 32 unsigned bits", argument(index)),
            Misaligned(index) => format!("{} may not be 4-byte aligned; use buffer-offset", argument(index)),
            OverCap(index) => format!("{} is not among the busiest buffers; raise max-buffers", argument(index)),
            ConstantOffset => "its offset is a constant, so there is nothing to gain".into(),
            Uniform => "its address is the same in all lanes, so the scalar unit serves it better".into(),
            LaneChoosesBuffer => "lanes may choose different buffers, so it has no scalar base".into(),
            MixedSpaces => "its buffers are in different address spaces".into(),
        }
    }
}
