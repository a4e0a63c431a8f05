//! Instructions, with calls and phis as subclasses.

use super::sys::core::*;
use super::sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};
use super::text::{Text, copy_text, non_null};
use super::value::subclass;
use super::{AtomicOrdering, Block, CallingConvention, FloatPredicate, Function, IntPredicate, Opcode, Type, Value};

unsafe extern "C" {
    fn kerf_may_read_memory(inst: LLVMValueRef) -> bool;
    fn kerf_may_write_memory(inst: LLVMValueRef) -> bool;
    fn kerf_may_throw(inst: LLVMValueRef) -> bool;
    fn kerf_is_volatile(inst: LLVMValueRef) -> bool;
    fn kerf_is_atomic(inst: LLVMValueRef) -> bool;
    fn kerf_split_block(before: LLVMValueRef, name: Text) -> LLVMBasicBlockRef;
    fn kerf_call_effects(call: LLVMValueRef, effects: &mut [u8; 3]);
    fn kerf_may_capture(call: LLVMValueRef, argument: u32) -> bool;
    fn kerf_argument_align(call: LLVMValueRef, argument: u32) -> u64;
}

subclass!(Inst: Value, as_inst if LLVMIsAInstruction);

impl Inst {
    /// Upcasts a call, a phi or a view.
    pub fn inst(self) -> Inst {
        self
    }

    pub fn op(self) -> Opcode {
        unsafe { LLVMGetInstructionOpcode(self.raw()) }.into()
    }

    pub fn block(self) -> Block {
        Block(unsafe { LLVMGetInstructionParent(self.raw()) })
    }

    pub fn function(self) -> Function {
        self.block().function()
    }

    pub fn next(self) -> Option<Inst> {
        non_null(unsafe { LLVMGetNextInstruction(self.raw()) }).map(Inst::from_raw)
    }

    pub fn set_operand(self, index: usize, value: Value) {
        assert!(index < self.operand_count());
        unsafe { LLVMSetOperand(self.raw(), index as u32, value.0) }
    }

    pub fn erase(self) {
        assert!(!self.is_used(), "erasing {}, which is in use", self.value());
        unsafe { LLVMInstructionEraseFromParent(self.raw()) }
    }

    pub fn replace_with(self, new: Value) {
        self.replace_uses_with(new);
        self.erase();
    }

    /// Moves this instruction and those after it to a new block, which the old one then branches to.
    pub fn split_block(self, name: &str) -> Block {
        Block(unsafe { kerf_split_block(self.raw(), name.into()) })
    }

    pub fn may_read_memory(self) -> bool {
        unsafe { kerf_may_read_memory(self.raw()) }
    }

    pub fn may_write_memory(self) -> bool {
        unsafe { kerf_may_write_memory(self.raw()) }
    }

    pub fn may_throw(self) -> bool {
        unsafe { kerf_may_throw(self.raw()) }
    }

    pub fn is_volatile(self) -> bool {
        unsafe { kerf_is_volatile(self.raw()) }
    }

    pub fn is_atomic(self) -> bool {
        unsafe { kerf_is_atomic(self.raw()) }
    }

    /// Of a load, store or atomic: which operand is the address.
    pub fn address_operand(self) -> Option<usize> {
        match self.op() {
            Opcode::Load | Opcode::AtomicRMW | Opcode::AtomicCmpXchg => Some(0),
            Opcode::Store => Some(1),
            _ => None,
        }
    }

    /// Of a load, store or atomic: the address, and the type in memory.
    pub fn access(self) -> Option<(Value, Type)> {
        let address = self.address_operand()?;
        let ty = if self.is(Opcode::Load) { self.ty() } else { self.operand(1 - address).ty() };
        Some((self.operand(address), ty))
    }

    fn has_align(self) -> bool {
        self.address_operand().is_some() || self.is(Opcode::Alloca)
    }

    /// Of a load, store, atomic or alloca.
    pub fn align(self) -> u64 {
        assert!(self.has_align());
        unsafe { LLVMGetAlignment(self.raw()) }.into()
    }

    pub fn set_align(self, align: u64) {
        assert!(self.has_align() && align.is_power_of_two());
        unsafe { LLVMSetAlignment(self.raw(), align as u32) }
    }

    /// Of a load, store, fence or `atomicrmw`.
    pub fn ordering(self) -> Option<AtomicOrdering> {
        let has_one = matches!(self.op(), Opcode::Load | Opcode::Store | Opcode::Fence | Opcode::AtomicRMW);
        has_one.then(|| unsafe { LLVMGetOrdering(self.raw()) }.into())
    }

    pub fn allocated_type(self) -> Option<Type> {
        self.is(Opcode::Alloca).then(|| Type(unsafe { LLVMGetAllocatedType(self.raw()) }))
    }

    pub fn int_predicate(self) -> Option<IntPredicate> {
        self.is(Opcode::ICmp).then(|| unsafe { LLVMGetICmpPredicate(self.raw()) }.into())
    }

    pub fn float_predicate(self) -> Option<FloatPredicate> {
        self.is(Opcode::FCmp).then(|| unsafe { LLVMGetFCmpPredicate(self.raw()) }.into())
    }

    /// Of a conditional branch.
    pub fn condition(self) -> Option<Value> {
        let is_conditional = self.is(Opcode::Br) && unsafe { LLVMIsConditional(self.raw()) != 0 };
        is_conditional.then(|| Value(unsafe { LLVMGetCondition(self.raw()) }))
    }
}

subclass!(
    /// A `call`, `invoke` or `callbr`.
    Call: Inst, as_call if LLVMIsACallInst | LLVMIsAInvokeInst | LLVMIsACallBrInst
);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ModRef {
    pub reads: bool,
    pub writes: bool,
}

/// What the attributes of a call and its callee allow it to touch.
#[derive(Clone, Copy, Debug)]
pub struct CallEffects {
    /// Memory that its pointer arguments are based on.
    pub arguments: ModRef,
    /// Any other memory that the IR can address.
    pub elsewhere: ModRef,
    /// `errno`, and state that only the callee's library sees.
    pub hidden: ModRef,
}

impl Call {
    pub fn called_value(self) -> Value {
        Value(unsafe { LLVMGetCalledValue(self.raw()) })
    }

    /// The function that it calls directly, and with the right signature.
    pub fn callee(self) -> Option<Function> {
        let signature = Type(unsafe { LLVMGetCalledFunctionType(self.raw()) });
        self.called_value().as_function().filter(|callee| callee.value_type() == signature)
    }

    pub fn is_inline_assembly(self) -> bool {
        !unsafe { LLVMIsAInlineAsm(self.called_value().0) }.is_null()
    }

    /// The text of inline assembly.
    pub fn assembly(self) -> Option<String> {
        let (code, mut size) = (non_null(unsafe { LLVMIsAInlineAsm(self.called_value().0) })?, 0);
        Some(unsafe { copy_text(LLVMGetInlineAsmAsmString(code, &mut size), size) })
    }

    /// Whether it calls `name`, or an overload `name.suffix` of that intrinsic.
    pub fn is_intrinsic(self, name: &str) -> bool {
        self.callee().filter(|callee| callee.is_intrinsic()).is_some_and(|callee| {
            callee.name().strip_prefix(name).is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('.'))
        })
    }

    pub fn arg(self, index: usize) -> Value {
        self.operand(index)
    }

    pub fn set_arg(self, index: usize, value: Value) {
        self.set_operand(index, value);
    }

    pub fn args(self) -> Vec<Value> {
        self.operands().take(unsafe { LLVMGetNumArgOperands(self.raw()) } as usize).collect()
    }

    /// The new callee must have the old one's type.
    pub fn set_callee(self, callee: Function) {
        self.set_operand(self.operand_count() - 1, callee.value());
    }

    pub fn set_calling_convention(self, convention: CallingConvention) {
        unsafe { LLVMSetInstructionCallConv(self.raw(), convention.0) }
    }

    pub fn effects(self) -> CallEffects {
        let mut bits = [0; 3];
        unsafe { kerf_call_effects(self.raw(), &mut bits) };
        let [arguments, elsewhere, hidden] = bits.map(|bits| ModRef { reads: bits & 1 != 0, writes: bits & 2 != 0 });
        CallEffects { arguments, elsewhere, hidden }
    }

    /// `memcpy`, `memmove` or `memset`, with a length in bytes.
    pub fn is_memory_intrinsic(self) -> bool {
        !unsafe { LLVMIsAMemIntrinsic(self.raw()) }.is_null()
    }

    /// Whether the callee may keep or return this pointer argument.
    pub fn may_capture(self, argument: usize) -> bool {
        assert!(argument < self.args().len());
        unsafe { kerf_may_capture(self.raw(), argument as u32) }
    }

    /// The `align` of a pointer argument, or 1.
    pub fn argument_align(self, argument: usize) -> u64 {
        assert!(argument < self.args().len());
        unsafe { kerf_argument_align(self.raw(), argument as u32) }
    }
}

subclass!(Phi: Inst, as_phi if LLVMIsAPHINode);

impl Phi {
    pub fn incoming(self) -> impl Iterator<Item = (Value, Block)> {
        (0..self.operand_count())
            .map(move |index| (self.operand(index), Block(unsafe { LLVMGetIncomingBlock(self.raw(), index as u32) })))
    }

    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        assert_eq!(value.ty(), self.ty());
        unsafe { LLVMAddIncoming(self.raw(), &mut value.0, &mut from.0, 1) }
    }
}
