//! Atomic and volatile accesses, and fences.

use super::builder::built;
use super::sys::LLVMAtomicOrdering;
use super::sys::core::*;
use super::sys::prelude::LLVMBuilderRef;
use super::text::Text;
use super::{AtomicOrdering, AtomicRMWBinOp, Builder, Inst, Value};

unsafe extern "C" {
    fn kerf_fence_in_scope(builder: LLVMBuilderRef, order: LLVMAtomicOrdering, scope: Text);
}

impl Inst {
    /// Of a load, store or atomic.
    pub fn set_volatile(self, volatile: bool) {
        self.inkwell().set_volatile(volatile).expect("an access to memory");
    }

    pub fn atomic_operation(self) -> Option<AtomicRMWBinOp> {
        self.inkwell().get_atomic_rmw_bin_op()
    }

    /// Whether this atomic instruction orders other accesses.
    pub fn is_ordering(self) -> bool {
        self.orders().iter().any(|order| !matches!(order, AtomicOrdering::Unordered | AtomicOrdering::Monotonic))
    }

    pub fn is_sequentially_consistent(self) -> bool {
        self.is_atomic() && self.orders().contains(&AtomicOrdering::SequentiallyConsistent)
    }

    /// Of an atomic instruction: on success, and on failure.
    fn orders(self) -> [AtomicOrdering; 2] {
        match self.ordering() {
            Some(order) => [order; 2],
            None => unsafe { [LLVMGetCmpXchgSuccessOrdering(self.raw()), LLVMGetCmpXchgFailureOrdering(self.raw())] }
                .map(AtomicOrdering::from),
        }
    }

    /// Makes a load or store atomic.
    pub fn set_ordering(self, order: AtomicOrdering) {
        self.inkwell().set_atomic_ordering(order).expect("an ordering that suits the access");
    }
}

impl Builder {
    /// Gives the old value, and whether it was the expected one.
    pub fn compare_exchange(&self, address: Value, expected: Value, new: Value, order: AtomicOrdering) -> Value {
        // A failure writes nothing, and so cannot release.
        let failure = if order == AtomicOrdering::AcquireRelease { AtomicOrdering::Acquire } else { order };
        built(self.inkwell().build_cmpxchg(address.inkwell_pointer(), expected, new, order, failure))
    }

    pub fn fence_in_scope(&self, order: AtomicOrdering, scope: &str) {
        unsafe { kerf_fence_in_scope(self.raw(), order.into(), scope.into()) }
    }

    /// At system scope.
    pub fn atomic_rmw(&self, operation: AtomicRMWBinOp, address: Value, value: Value, order: AtomicOrdering) -> Inst {
        Inst::from_raw(unsafe { LLVMBuildAtomicRMW(self.raw(), operation.into(), address.0, value.0, order.into(), 0) })
    }
}
