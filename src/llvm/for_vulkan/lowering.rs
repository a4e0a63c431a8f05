//! Atomics, constants as bytes, the shape of control flow, and moving a body to a module of its own.

use std::collections::HashSet;

use crate::llvm::sys::core::*;
use crate::llvm::sys::prelude::{LLVMModuleRef, LLVMTypeRef, LLVMValueRef};
use crate::llvm::sys::{LLVMFastMathAllowContract, LLVMFastMathAllowReassoc};
use crate::llvm::text::{Text, non_null};
use crate::llvm::{
    AtomicOrdering, AtomicRMWBinOp, Block, Builder, Function, Global, Inst, Module, Opcode, OwnedModule,
};
use crate::llvm::{Type, Value};

unsafe extern "C" {
    fn kerf_set_effects(function: LLVMValueRef, effects: Effects);
    fn kerf_read_constant(variable: LLVMValueRef, ty: LLVMTypeRef, offset: u64) -> LLVMValueRef;
    fn kerf_constant_as_instruction(value: LLVMValueRef) -> LLVMValueRef;
    fn kerf_intrinsic_name(function: LLVMValueRef, name: &mut Text) -> bool;
    fn kerf_is_irreducible(function: LLVMValueRef) -> bool;
    fn kerf_isolate_body(function: LLVMValueRef, name: Text) -> LLVMModuleRef;
}

/// What a function that always returns does to memory.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Effects {
    None,
    ReadsArguments,
    WritesArguments,
    Any,
}

impl Function {
    pub fn set_effects(self, effects: Effects) {
        unsafe { kerf_set_effects(self.raw(), effects) }
    }

    /// Of an intrinsic: its name without the types that it is overloaded on.
    pub fn intrinsic_name(self) -> Option<String> {
        let mut name = Text::from("");
        unsafe { kerf_intrinsic_name(self.raw(), &mut name) }.then(|| name.to_owned())
    }

    /// Whether some cycle has more than one entry.
    pub fn is_irreducible(self) -> bool {
        unsafe { kerf_is_irreducible(self.raw()) }
    }

    /// The reachable blocks, each after its successors unless they close a cycle.
    pub fn post_order(self) -> Vec<Block> {
        let (mut order, mut seen) = (Vec::new(), HashSet::from([self.entry()]));
        let mut path = vec![(self.entry(), self.entry().successors())];
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|&next| seen.insert(next)) {
                Some(next) => path.push((next, next.successors())),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order
    }

    /// Moves the body to a function `void name()` in a module of its own, without metadata, flags or attributes.
    /// The body may use no parameter, and no symbol but the functions that it calls.
    pub fn isolate_body(self, name: &str) -> OwnedModule {
        OwnedModule(Module(unsafe { kerf_isolate_body(self.raw(), name.into()) }))
    }
}

impl Global {
    /// What a load from the initializer would give; `None` if that depends on an address.
    pub fn read_initializer(self, ty: Type, offset: u64) -> Option<u64> {
        self.initializer()?;
        let constant = Value(non_null(unsafe { kerf_read_constant(self.raw(), ty.0, offset) })?);
        if constant.is_undefined() { Some(0) } else { constant.as_u64() }
    }
}

impl Inst {
    pub fn atomic_operation(self) -> Option<AtomicRMWBinOp> {
        self.is(Opcode::AtomicRMW).then(|| unsafe { LLVMGetAtomicRMWBinOp(self.raw()) }.into())
    }

    /// Whether this atomic instruction orders other accesses.
    pub fn is_ordering(self) -> bool {
        let orders = match self.ordering() {
            Some(order) => [order; 2],
            None => unsafe { [LLVMGetCmpXchgSuccessOrdering(self.raw()), LLVMGetCmpXchgFailureOrdering(self.raw())] }
                .map(AtomicOrdering::from),
        };
        orders.iter().any(|order| !matches!(order, AtomicOrdering::Unordered | AtomicOrdering::Monotonic))
    }

    /// Whether it is an `or` whose operands have no bit in common.
    pub fn is_disjoint(self) -> bool {
        self.is(Opcode::Or) && unsafe { LLVMGetIsDisjoint(self.raw()) != 0 }
    }

    /// Makes a load or store atomic.
    pub fn set_ordering(self, order: AtomicOrdering) {
        assert!(self.is(Opcode::Load) || self.is(Opcode::Store));
        unsafe { LLVMSetOrdering(self.raw(), order.into()) }
    }

    /// Whether its fast-math flags allow both contraction and reassociation.
    pub fn may_be_rearranged(self) -> bool {
        let wanted = LLVMFastMathAllowReassoc | LLVMFastMathAllowContract;
        unsafe { LLVMCanValueUseFastMathFlags(self.raw()) != 0 && LLVMGetFastMathFlags(self.raw()) & wanted == wanted }
    }
}

impl Builder {
    /// Gives the old value, and whether it was the expected one.
    pub fn compare_exchange(&self, address: Value, expected: Value, new: Value, order: AtomicOrdering) -> Value {
        Value(unsafe {
            LLVMBuildAtomicCmpXchg(self.raw(), address.0, expected.0, new.0, order.into(), order.into(), 0)
        })
    }

    /// The instruction that a constant expression stands for.
    pub fn unfold(&self, constant: Value) -> Option<Inst> {
        let inst = non_null(unsafe { kerf_constant_as_instruction(constant.0) })?;
        unsafe { LLVMInsertIntoBuilder(self.raw(), inst) };
        Some(Inst::from_raw(inst))
    }
}
