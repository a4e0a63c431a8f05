//! Queries about pointers and the types and calls that they meet.

use crate::llvm::sys::core::*;
use crate::llvm::sys::prelude::{LLVMTypeRef, LLVMValueRef};
use crate::llvm::sys::target::LLVMTargetDataRef;
use crate::llvm::{Call, DataLayout, Type, TypeKind, Value};

unsafe extern "C" {
    fn kerf_is_scalable(ty: LLVMTypeRef) -> bool;
    fn kerf_index_bits(layout: LLVMTargetDataRef, pointer: LLVMTypeRef) -> u32;
    fn kerf_may_capture(call: LLVMValueRef, argument: u32) -> bool;
}

impl Type {
    /// Whether its size depends on `vscale`.
    pub fn is_scalable(self) -> bool {
        unsafe { kerf_is_scalable(self.0) }
    }

    /// Of a struct.
    pub fn field(self, index: usize) -> Type {
        assert!(self.kind() == TypeKind::Struct && index < unsafe { LLVMCountStructElementTypes(self.0) } as usize);
        Type(unsafe { LLVMStructGetTypeAtIndex(self.0, index as u32) })
    }
}

impl Call {
    /// `memcpy`, `memmove` or `memset`, with a length in bytes.
    pub fn is_memory_intrinsic(self) -> bool {
        !unsafe { LLVMIsAMemIntrinsic(self.raw()) }.is_null()
    }

    /// Whether the callee may keep or return this pointer argument.
    pub fn may_capture(self, argument: usize) -> bool {
        assert!(argument < self.args().len());
        unsafe { kerf_may_capture(self.raw(), argument as u32) }
    }
}

impl Value {
    /// Whether it is a `getelementptr inbounds`.
    pub fn stays_in_bounds(self) -> bool {
        self.gep_source_type().is_some() && unsafe { LLVMIsInBounds(self.raw()) != 0 }
    }
}

impl DataLayout {
    /// The width at which offsets from this type of pointer wrap.
    pub fn index_bits(self, pointer: Type) -> u32 {
        assert!(pointer.is_pointer());
        unsafe { kerf_index_bits(self.0, pointer.0) }
    }
}
