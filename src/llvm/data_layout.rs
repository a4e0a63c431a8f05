//! Sizes, alignments and offsets.

use std::ops::Deref;

use inkwell::targets::{ByteOrdering, TargetData};

use super::interop::inkwell_space;
use super::sys::prelude::LLVMTypeRef;
use super::sys::target::LLVMTargetDataRef;
use super::{Context, Type};

unsafe extern "C" {
    fn kerf_optimize_layout(sizes: *const u64, aligns: *const u64, count: usize, offsets: *mut u64);
    fn kerf_index_bits(layout: LLVMTargetDataRef, pointer: LLVMTypeRef) -> u32;
}

/// A module's data layout. Every type asked about must be sized.
#[derive(Clone, Copy)]
pub struct DataLayout(pub(super) LLVMTargetDataRef);

impl DataLayout {
    /// The distance between array elements, padding included.
    pub fn alloc_size(self, ty: Type) -> u64 {
        assert!(ty.is_sized(), "{ty} has no size");
        self.inkwell().get_abi_size(&ty)
    }

    /// The bytes that a store overwrites.
    pub fn store_size(self, ty: Type) -> u64 {
        assert!(ty.is_sized(), "{ty} has no size");
        self.inkwell().get_store_size(&ty)
    }

    pub fn align(self, ty: Type) -> u64 {
        assert!(ty.is_sized(), "{ty} has no alignment");
        self.inkwell().get_abi_alignment(&ty).into()
    }

    pub fn field_offset(self, ty: Type, field: usize) -> u64 {
        assert!(ty.is_sized(), "{ty} has no size");
        self.inkwell().offset_of_element(&ty.inkwell_struct(), field as u32).expect("a field of the struct")
    }

    pub fn is_big_endian(self) -> bool {
        self.inkwell().get_byte_ordering() == ByteOrdering::BigEndian
    }

    /// The integer as wide as a pointer in that address space.
    pub fn int_ptr(self, context: Context, address_space: u32) -> Type {
        Type::of(context.inkwell().ptr_sized_int_type(&self.inkwell(), Some(inkwell_space(address_space))))
    }

    /// The width at which offsets from this type of pointer wrap.
    pub fn index_bits(self, pointer: Type) -> u32 {
        assert!(pointer.is_pointer());
        unsafe { kerf_index_bits(self.0, pointer.0) }
    }
}

/// A data layout that is no module's.
pub struct OwnedDataLayout {
    handle: DataLayout,
    _owner: TargetData,
}

impl OwnedDataLayout {
    /// LLVM aborts on a malformed text, so it must be kerf's own.
    pub fn parse(text: &'static str) -> OwnedDataLayout {
        let owner = TargetData::create(text);
        OwnedDataLayout { handle: DataLayout(owner.as_mut_ptr()), _owner: owner }
    }
}

impl Deref for OwnedDataLayout {
    type Target = DataLayout;

    fn deref(&self) -> &DataLayout {
        &self.handle
    }
}

/// The offsets that LLVM's struct-packing heuristic gives to fields of these sizes and alignments.
pub fn optimized_offsets(fields: impl Iterator<Item = (u64, u64)>) -> Vec<u64> {
    let (sizes, aligns): (Vec<_>, Vec<_>) = fields.unzip();
    assert!(aligns.iter().all(|align| align.is_power_of_two()));
    let mut offsets = vec![0; sizes.len()];
    unsafe { kerf_optimize_layout(sizes.as_ptr(), aligns.as_ptr(), sizes.len(), offsets.as_mut_ptr()) };
    offsets
}
