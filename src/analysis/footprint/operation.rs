//! Names for the operations that polynomials cannot express.
//!
//! Nothing is known of `mask[i]` or of `a ^ b`, except that the same operation on the same operands gives the same value.
//! That is enough to see that two stages test the same guard.

use super::effects::Object;
use crate::llvm::{FloatPredicate, IntPredicate, Opcode};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    /// An instruction that its opcode describes in full.
    Plain(Opcode),
    /// The bits of an `or` or `xor` with a constant, up to the constant's highest.
    LowBits(Opcode),
    CompareIntegers(IntPredicate),
    CompareFloats(FloatPredicate),
    /// A comparison of the argument with this number with the null pointer.
    CompareWithNull(IntPredicate, usize),
    /// From an object that no stage writes.
    Load(Object),
}
