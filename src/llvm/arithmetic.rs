//! What an instruction promises about its result: overflow flags, fast-math flags and bounds.

use std::ops::RangeInclusive;

use super::sys::core::*;
use super::sys::{LLVMFastMathAllowContract, LLVMFastMathAllowReassoc};
use super::{Inst, Opcode, Value};

/// The readings of an operation's bits under which it gives the mathematical result, or else poison.
#[derive(Clone, Copy, Default)]
pub struct Exactness {
    pub signed: bool,
    pub unsigned: bool,
}

impl Inst {
    /// `nsw` and `nuw`, and their kin: `or disjoint` as an addition, `zext nneg`, and `getelementptr inbounds`.
    pub fn exactness(self) -> Exactness {
        let raw = self.raw();
        let (signed, unsigned) = unsafe {
            match self.op() {
                Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl | Opcode::Trunc => {
                    (LLVMGetNSW(raw), LLVMGetNUW(raw))
                }
                Opcode::Or => (LLVMGetIsDisjoint(raw), LLVMGetIsDisjoint(raw)),
                Opcode::ZExt => (LLVMGetNNeg(raw), 1),
                Opcode::GetElementPtr => (LLVMIsInBounds(raw), 0),
                _ => (0, 0),
            }
        };
        Exactness { signed: signed != 0, unsigned: unsigned != 0 }
    }

    /// Whether it is an `or` whose operands have no bit in common.
    pub fn is_disjoint(self) -> bool {
        self.is(Opcode::Or) && unsafe { LLVMGetIsDisjoint(self.raw()) != 0 }
    }

    /// Whether it is a sum, difference or product with no fast-math flag, which has just one right result.
    pub fn is_exactly_rounded(self) -> bool {
        matches!(self.op(), Opcode::FAdd | Opcode::FSub | Opcode::FMul)
            && unsafe { LLVMGetFastMathFlags(self.raw()) == 0 }
    }

    /// Whether it is a division that no fast-math flag and no `!fpmath` lets the compiler approximate.
    pub fn is_precise_division(self) -> bool {
        self.is(Opcode::FDiv)
            && self.metadata("fpmath").is_none()
            && unsafe { LLVMGetFastMathFlags(self.raw()) & !LLVMFastMathAllowContract == 0 }
    }

    /// Whether its fast-math flags let it become part of an `fma`.
    pub fn may_be_contracted(self) -> bool {
        let raw = self.raw();
        unsafe { LLVMCanValueUseFastMathFlags(raw) != 0 && LLVMGetFastMathFlags(raw) & LLVMFastMathAllowContract != 0 }
    }

    /// Whether its fast-math flags allow both contraction and reassociation.
    pub fn may_be_rearranged(self) -> bool {
        let wanted = LLVMFastMathAllowReassoc | LLVMFastMathAllowContract;
        unsafe { LLVMCanValueUseFastMathFlags(self.raw()) != 0 && LLVMGetFastMathFlags(self.raw()) & wanted == wanted }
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
