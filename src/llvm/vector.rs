//! Building vector code, and what the target's cost model says about it.

use super::sys::prelude::{LLVMBuilderRef, LLVMTypeRef, LLVMValueRef};
use super::value::raw;
use super::{Builder, Call, Function, Inst, IntPredicate, Type, Value};

type Raw = LLVMValueRef;

unsafe extern "C" {
    fn kerf_vector_bits(function: Raw) -> u32;
    fn kerf_throughput_cost(inst: Raw) -> u64;
    fn kerf_works_on_lanes(call: Raw) -> bool;
    fn kerf_stays_scalar(call: Raw, argument: u32) -> bool;
    fn kerf_widened_copy(builder: LLVMBuilderRef, inst: Raw, operands: *mut Raw, count: usize, lanes: u32) -> Raw;
    fn kerf_splat(builder: LLVMBuilderRef, scalar: Raw, lanes: u32) -> Raw;
    fn kerf_slice_lanes(builder: LLVMBuilderRef, vector: Raw, first: u32, count: u32) -> Raw;
    fn kerf_concatenate(builder: LLVMBuilderRef, vectors: *mut Raw, count: usize) -> Raw;
    fn kerf_masked_load(builder: LLVMBuilderRef, ty: LLVMTypeRef, address: Raw, align: u64, mask: Raw) -> Raw;
    fn kerf_masked_store(builder: LLVMBuilderRef, vector: Raw, address: Raw, align: u64, mask: Raw);
}

impl Function {
    /// The width of the vector registers that its processor prefers.
    pub fn vector_bits(self) -> u32 {
        unsafe { kerf_vector_bits(self.raw()) }
    }
}

impl Inst {
    /// The target's estimate of its reciprocal throughput. A simple instruction costs 1.
    pub fn cost(self) -> u64 {
        unsafe { kerf_throughput_cost(self.raw()) }
    }
}

impl Call {
    /// Whether it calls an intrinsic that has an overload for vectors, which works lane by lane.
    pub fn works_on_lanes(self) -> bool {
        unsafe { kerf_works_on_lanes(self.raw()) }
    }

    /// Whether that overload takes this argument as a scalar.
    pub fn stays_scalar(self, argument: usize) -> bool {
        unsafe { kerf_stays_scalar(self.raw(), argument as u32) }
    }
}

fn lanes_of(vector: Value) -> u32 {
    vector.ty().lanes().expect("a vector")
}

impl Builder {
    /// The same operation on vectors. It is a call that [`Call::works_on_lanes`], or does not touch memory.
    pub fn widened_copy(&self, inst: Inst, operands: &[Value], lanes: u32) -> Value {
        Value(unsafe { kerf_widened_copy(self.raw(), inst.raw(), raw(operands), operands.len(), lanes) })
    }

    pub fn splat(&self, scalar: Value, lanes: u32) -> Value {
        Value(unsafe { kerf_splat(self.raw(), scalar.0, lanes) })
    }

    pub fn slice_lanes(&self, vector: Value, first: u32, count: u32) -> Value {
        assert!(first + count <= lanes_of(vector));
        Value(unsafe { kerf_slice_lanes(self.raw(), vector.0, first, count) })
    }

    pub fn concatenate(&self, vectors: &[Value]) -> Value {
        if let &[only] = vectors {
            only
        } else {
            Value(unsafe { kerf_concatenate(self.raw(), raw(vectors), vectors.len()) })
        }
    }

    /// Whether any lane of a vector of `i1` is set.
    pub fn any_lane(&self, mask: Value) -> Value {
        let bits = self.bitcast(mask, self.context().int(lanes_of(mask)));
        self.icmp(IntPredicate::NE, bits, bits.ty().zero())
    }

    /// From consecutive addresses, or from a vector of them. The lanes that are off become zero.
    pub fn masked_load(&self, ty: Type, address: Value, align: u64, mask: Value) -> Value {
        Value(unsafe { kerf_masked_load(self.raw(), ty.0, address.0, align, mask.0) })
    }

    /// To consecutive addresses, or to a vector of them.
    pub fn masked_store(&self, vector: Value, address: Value, align: u64, mask: Value) {
        unsafe { kerf_masked_store(self.raw(), vector.0, address.0, align, mask.0) }
    }
}
