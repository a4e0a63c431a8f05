//! Running an instruction where its author did not: earlier, always, or on other values.

use super::sys::core::{LLVMCanValueUseFastMathFlags, LLVMGetFastMathFlags, LLVMSetFastMathFlags};
use super::sys::prelude::LLVMValueRef;
use super::sys::{LLVMFastMathFlags, LLVMFastMathNoNaNs, LLVMFastMathNoSignedZeros};
use super::{Function, Inst};

unsafe extern "C" {
    fn kerf_is_speculatable(inst: LLVMValueRef) -> bool;
    fn kerf_drop_undefined_behaviour(inst: LLVMValueRef);
    fn kerf_drop_poison(inst: LLVMValueRef);
}

impl Inst {
    /// Whether it has no effect and cannot trap, wherever it runs.
    pub fn is_speculatable(self) -> bool {
        unsafe { kerf_is_speculatable(self.raw()) }
    }

    /// Drops `noundef` and its kin, and all metadata that LLVM does not know.
    pub fn drop_undefined_behaviour(self) {
        unsafe { kerf_drop_undefined_behaviour(self.raw()) }
    }

    /// Drops `nsw`, `ninf`, `!range` and whatever else turns some results into poison.
    pub fn drop_poison(self) {
        unsafe { kerf_drop_poison(self.raw()) }
    }

    /// Whether the user promised that no operand is a NaN.
    pub fn ignores_nans(self) -> bool {
        self.has_fast_math(LLVMFastMathNoNaNs) || is_set(self.function(), "no-nans-fp-math")
    }

    /// Whether the user promised that the sign of a zero does not matter.
    pub fn ignores_signed_zeros(self) -> bool {
        self.has_fast_math(LLVMFastMathNoSignedZeros) || is_set(self.function(), "no-signed-zeros-fp-math")
    }

    pub fn add_fast_math_of(self, other: Inst) {
        assert!([self, other].iter().all(|inst| unsafe { LLVMCanValueUseFastMathFlags(inst.raw()) != 0 }));
        unsafe { LLVMSetFastMathFlags(self.raw(), LLVMGetFastMathFlags(other.raw())) }
    }

    fn has_fast_math(self, flag: LLVMFastMathFlags) -> bool {
        unsafe { LLVMCanValueUseFastMathFlags(self.raw()) != 0 && LLVMGetFastMathFlags(self.raw()) & flag != 0 }
    }
}

fn is_set(function: Function, key: &str) -> bool {
    function.setting(key).is_some_and(|value| value == "true")
}
