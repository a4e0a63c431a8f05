//! What an instruction promises about its result: overflow flags, fast-math flags and bounds. Also the two readings of
//! a comparison.

use std::ops::RangeInclusive;

use inkwell::values::FastMathFlags;

use super::sys::core::LLVMIsInBounds;
use super::{Attr, Inst, IntPredicate, Opcode, Value};

/// The readings of an operation's bits under which it gives the mathematical result, or else poison.
#[derive(Clone, Copy, Default)]
pub struct Exactness {
    pub signed: bool,
    pub unsigned: bool,
}

impl Inst {
    /// `nsw` and `nuw`, and their kin: `or disjoint` as an addition, `zext nneg`, and `getelementptr inbounds`.
    pub fn exactness(self) -> Exactness {
        let inst = self.inkwell();
        let (signed, unsigned) = match self.op() {
            Opcode::Or => (inst.get_disjoint_flag(), inst.get_disjoint_flag()),
            Opcode::ZExt => (inst.get_non_negative_flag(), Ok(true)),
            Opcode::GetElementPtr => (inst.get_in_bounds_flag(), Ok(false)),
            _ => (inst.get_no_signed_wrap_flag(), inst.get_no_unsigned_wrap_flag()),
        };
        // inkwell gives an error for a flag that the instruction cannot have.
        Exactness { signed: signed.unwrap_or(false), unsigned: unsigned.unwrap_or(false) }
    }

    /// Whether it is an `or` whose operands have no bit in common.
    pub fn is_disjoint(self) -> bool {
        self.inkwell().get_disjoint_flag().unwrap_or(false)
    }

    /// Whether it is a sum, difference or product with no fast-math flag, which has just one right result.
    pub fn is_exactly_rounded(self) -> bool {
        matches!(self.op(), Opcode::FAdd | Opcode::FSub | Opcode::FMul) && self.fast_math().is_empty()
    }

    /// Whether it is a division that no fast-math flag and no `!fpmath` lets the compiler approximate.
    pub fn is_precise_division(self) -> bool {
        self.is(Opcode::FDiv)
            && self.metadata("fpmath").is_none()
            && self.fast_math().difference(FastMathFlags::AllowContract).is_empty()
    }

    /// Whether its fast-math flags let it become part of an `fma`.
    pub fn may_be_contracted(self) -> bool {
        self.fast_math().contains(FastMathFlags::AllowContract)
    }

    /// Whether its fast-math flags allow both contraction and reassociation.
    pub fn may_be_rearranged(self) -> bool {
        self.fast_math().contains(FastMathFlags::AllowReassoc | FastMathFlags::AllowContract)
    }

    /// Whether the user promised that no operand is a NaN.
    pub fn ignores_nans(self) -> bool {
        self.fast_math().contains(FastMathFlags::NoNaNs) || self.function().is_set(Attr::NoNansFpMath)
    }

    /// Whether the user promised that the sign of a zero does not matter.
    pub fn ignores_signed_zeros(self) -> bool {
        self.fast_math().contains(FastMathFlags::NoSignedZeros) || self.function().is_set(Attr::NoSignedZerosFpMath)
    }

    pub fn add_fast_math_of(self, other: Inst) {
        self.inkwell().set_fast_math_flags(other.fast_math()).expect("a floating-point operation");
    }

    fn fast_math(self) -> FastMathFlags {
        self.inkwell().get_fast_math_flags().unwrap_or(FastMathFlags::empty())
    }

    /// Of a load or call that gives integers: a lane outside these unsigned bounds is poison.
    pub fn set_bounds(self, bounds: RangeInclusive<u64>) {
        let ty = self.ty().scalar();
        let largest = ty.all_ones().as_u64().expect("an integer of at most 64 bits");
        let [first, after] = [*bounds.start(), largest.min(*bounds.end()).wrapping_add(1)].map(|end| ty.const_int(end));
        if first != after {
            self.set_metadata("range", self.context().md_tuple(&[first.to_metadata(), after.to_metadata()]));
        }
    }
}

impl Value {
    /// Whether it is a `getelementptr inbounds`.
    pub fn stays_in_bounds(self) -> bool {
        self.gep_source_type().is_some() && unsafe { LLVMIsInBounds(self.raw()) != 0 }
    }
}

/// The same comparison of signed numbers.
pub fn signed(predicate: IntPredicate) -> IntPredicate {
    match predicate {
        IntPredicate::ULT => IntPredicate::SLT,
        IntPredicate::ULE => IntPredicate::SLE,
        IntPredicate::UGT => IntPredicate::SGT,
        IntPredicate::UGE => IntPredicate::SGE,
        other => other,
    }
}

/// The same comparison of unsigned numbers.
pub fn unsigned(predicate: IntPredicate) -> IntPredicate {
    match predicate {
        IntPredicate::SLT => IntPredicate::ULT,
        IntPredicate::SLE => IntPredicate::ULE,
        IntPredicate::SGT => IntPredicate::UGT,
        IntPredicate::SGE => IntPredicate::UGE,
        other => other,
    }
}
