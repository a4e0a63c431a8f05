//! LLVM's analyses of one function: loops, uniformity, and the ranges of integers and distances.

use std::ffi::c_void;
use std::ops::RangeInclusive;

use super::sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};
use super::{Block, Function, Inst, Phi, Value};

#[repr(C)]
#[derive(Default)]
struct RawRange(i64, i64);

type Raw = *mut c_void;

unsafe extern "C" {
    fn kerf_facts_new(function: LLVMValueRef) -> Raw;
    fn kerf_facts_delete(facts: Raw);
    fn kerf_loop_depth(facts: Raw, block: LLVMBasicBlockRef) -> u32;
    fn kerf_trip_count(facts: Raw, block: LLVMBasicBlockRef) -> u32;
    fn kerf_is_integer_reduction(facts: Raw, phi: LLVMValueRef) -> bool;
    fn kerf_is_divergent(facts: Raw, user: LLVMValueRef, operand: u32) -> bool;
    fn kerf_trailing_zeros(facts: Raw, value: LLVMValueRef, at: LLVMValueRef) -> u32;
    fn kerf_rough_range(integer: LLVMValueRef, at: LLVMValueRef) -> RawRange;
    fn kerf_integer_range(facts: Raw, integer: LLVMValueRef, at: LLVMValueRef) -> RawRange;
    fn kerf_distance_range(
        facts: Raw,
        pointer: LLVMValueRef,
        base: LLVMValueRef,
        at: LLVMValueRef,
        range: &mut RawRange,
    ) -> bool;
    fn kerf_split_constant(facts: Raw, pointer: LLVMValueRef, constant: &mut i64) -> Raw;
}

/// Each analysis runs when it is first needed. Drop this before editing the function.
pub struct Facts(Raw);

/// An expression of ScalarEvolution's. Equal handles from one [`Facts`] stand for equal values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Evolution(Raw);

impl Facts {
    pub fn of(function: Function) -> Facts {
        assert!(function.is_defined());
        Facts(unsafe { kerf_facts_new(function.raw()) })
    }

    /// 0 outside any loop.
    pub fn loop_depth(&self, block: Block) -> u32 {
        unsafe { kerf_loop_depth(self.0, block.0) }
    }

    /// How often the innermost loop around a block goes round, if that is a constant.
    pub fn trip_count(&self, block: Block) -> Option<u64> {
        Some(unsafe { kerf_trip_count(self.0, block.0) }.into()).filter(|&count| count != 0)
    }

    /// Whether LLVM's vectoriser knows this phi of a loop's header as a reduction of integers.
    pub fn is_integer_reduction(&self, phi: Phi) -> bool {
        unsafe { kerf_is_integer_reduction(self.0, phi.raw()) }
    }

    /// Whether the lanes of a wave may see different values in this operand. Only AMDGPU answers yes.
    pub fn is_divergent(&self, user: Inst, operand: usize) -> bool {
        assert!(operand < user.operand_count());
        unsafe { kerf_is_divergent(self.0, user.raw(), operand as u32) }
    }

    /// How many low bits of an integer or pointer are known to be zero at `at`.
    pub fn trailing_zeros(&self, value: Value, at: Inst) -> u32 {
        assert!(value.ty().is_int() || value.ty().is_pointer());
        unsafe { kerf_trailing_zeros(self.0, value.0, at.raw()) }
    }

    /// The signed values that an integer of at most 64 bits can have at `at`, by ScalarEvolution, known bits,
    /// dominating conditions and assumptions.
    pub fn range(&self, integer: Value, at: Inst) -> RangeInclusive<i64> {
        assert!(integer.ty().int_bits().is_some_and(|bits| bits <= 64));
        let RawRange(min, max) = unsafe { kerf_integer_range(self.0, integer.0, at.raw()) };
        min..=max
    }

    /// Like [`Facts::range`], but by known bits and sign bits alone, which takes no analysis.
    pub fn rough_range(&self, integer: Value, at: Inst) -> RangeInclusive<i64> {
        assert!(integer.ty().int_bits().is_some_and(|bits| bits <= 64));
        let RawRange(min, max) = unsafe { kerf_rough_range(integer.0, at.raw()) };
        min..=max
    }

    /// The signed values of `pointer - base` at `at`, if ScalarEvolution can express it.
    pub fn distance(&self, pointer: Value, base: Value, at: Inst) -> Option<RangeInclusive<i64>> {
        assert!(pointer.ty().is_pointer() && base.ty().is_pointer());
        let mut range = RawRange::default();
        unsafe { kerf_distance_range(self.0, pointer.0, base.0, at.raw(), &mut range) }.then_some(range.0..=range.1)
    }

    /// Splits a pointer into an expression and a constant number of bytes, which may have been inside its indices.
    pub fn split_constant(&self, pointer: Value) -> (Evolution, i64) {
        assert!(pointer.ty().is_pointer());
        let mut constant = 0;
        (Evolution(unsafe { kerf_split_constant(self.0, pointer.0, &mut constant) }), constant)
    }
}

impl Drop for Facts {
    fn drop(&mut self) {
        unsafe { kerf_facts_delete(self.0) }
    }
}
