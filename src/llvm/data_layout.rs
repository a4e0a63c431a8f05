//! Sizes, alignments and offsets.

use super::sys::target::*;
use super::{Context, Type};

/// A module's data layout. Every type asked about must be sized.
#[derive(Clone, Copy)]
pub struct DataLayout(pub(super) LLVMTargetDataRef);

impl DataLayout {
    /// The distance between array elements, padding included.
    pub fn alloc_size(self, ty: Type) -> u64 {
        assert!(ty.is_sized(), "{ty} has no size");
        unsafe { LLVMABISizeOfType(self.0, ty.0) }
    }

    /// The bytes that a store overwrites.
    pub fn store_size(self, ty: Type) -> u64 {
        assert!(ty.is_sized(), "{ty} has no size");
        unsafe { LLVMStoreSizeOfType(self.0, ty.0) }
    }

    pub fn align(self, ty: Type) -> u64 {
        assert!(ty.is_sized(), "{ty} has no alignment");
        unsafe { LLVMABIAlignmentOfType(self.0, ty.0) }.into()
    }

    pub fn field_offset(self, ty: Type, field: usize) -> u64 {
        assert!(ty.is_sized() && ty.kind() == super::TypeKind::Struct);
        unsafe { LLVMOffsetOfElement(self.0, ty.0, field as u32) }
    }

    /// The integer as wide as a pointer in that address space.
    pub fn int_ptr(self, context: Context, address_space: u32) -> Type {
        Type(unsafe { LLVMIntPtrTypeForASInContext(context.0, self.0, address_space) })
    }

    pub fn is_little_endian(self) -> bool {
        matches!(unsafe { LLVMByteOrder(self.0) }, LLVMByteOrdering::LLVMLittleEndian)
    }
}
