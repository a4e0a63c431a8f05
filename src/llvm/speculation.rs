//! Running an instruction where its author did not: earlier, always, or on other values.

use super::Inst;
use super::sys::prelude::LLVMValueRef;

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
}
