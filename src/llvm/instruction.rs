//! Instructions, with calls and phis as subclasses.

use inkwell::values::PhiValue;

use super::sys::core::*;
use super::sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};
use super::text::{Text, copy_text};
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
        self.inkwell().get_opcode()
    }

    pub fn block(self) -> Block {
        Block::of(self.inkwell().get_parent().expect("an instruction in a block"))
    }

    pub fn function(self) -> Function {
        self.block().function()
    }

    pub fn next(self) -> Option<Inst> {
        self.inkwell().get_next_instruction().map(Inst::of)
    }

    pub fn set_operand(self, index: usize, value: Value) {
        let exists = self.inkwell().set_operand(index as u32, value);
        assert!(exists, "no operand {index} in {}", self.value());
    }

    /// Wherever it has `old` as an operand.
    pub fn replace_operand(self, old: Value, new: Value) {
        for index in (0..self.operand_count()).filter(|&index| self.operand(index) == old) {
            self.set_operand(index, new);
        }
    }

    pub fn erase(self) {
        assert!(!self.is_used(), "erasing {}, which is in use", self.value());
        self.inkwell().erase_from_basic_block();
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
        match self.op() {
            Opcode::Load => self.as_load().map(|load| (load.address(), load.ty())),
            Opcode::Store => self.as_store().map(|store| (store.address(), store.stored_value().ty())),
            Opcode::AtomicRMW => self.as_atomic_rmw().map(|update| (update.address(), update.argument().ty())),
            Opcode::AtomicCmpXchg => self.as_cmpxchg().map(|swap| (swap.address(), swap.expected().ty())),
            _ => None,
        }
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
        self.inkwell().get_atomic_ordering().ok()
    }

    pub fn allocated_type(self) -> Option<Type> {
        self.is(Opcode::Alloca).then(|| Type(unsafe { LLVMGetAllocatedType(self.raw()) }))
    }

    pub fn int_predicate(self) -> Option<IntPredicate> {
        self.inkwell().get_icmp_predicate()
    }

    pub fn float_predicate(self) -> Option<FloatPredicate> {
        self.inkwell().get_fcmp_predicate()
    }

    /// Of a conditional branch.
    pub fn condition(self) -> Option<Value> {
        self.inkwell().is_conditional().unwrap_or(false).then(|| self.operand(0))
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
        self.operand(self.operand_count() - 1)
    }

    /// The function that it calls directly, and with the right signature.
    pub fn callee(self) -> Option<Function> {
        self.inkwell().get_called_fn_value().map(Function::of)
    }

    pub fn is_inline_assembly(self) -> bool {
        self.called_value().is_a(LLVMIsAInlineAsm)
    }

    /// The text of inline assembly.
    pub fn assembly(self) -> Option<String> {
        if !self.is_inline_assembly() {
            return None;
        }
        let mut size = 0;
        Some(unsafe { copy_text(LLVMGetInlineAsmAsmString(self.called_value().0, &mut size), size) })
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
        self.operands().take(self.inkwell().count_arguments() as usize).collect()
    }

    /// The new callee must have the old one's type.
    pub fn set_callee(self, callee: Function) {
        self.set_operand(self.operand_count() - 1, callee.value());
    }

    pub fn set_calling_convention(self, convention: CallingConvention) {
        self.inkwell().set_call_convention(convention.0);
    }

    pub fn effects(self) -> CallEffects {
        let mut bits = [0; 3];
        unsafe { kerf_call_effects(self.raw(), &mut bits) };
        let [arguments, elsewhere, hidden] = bits.map(|bits| ModRef { reads: bits & 1 != 0, writes: bits & 2 != 0 });
        CallEffects { arguments, elsewhere, hidden }
    }

    /// `memcpy`, `memmove` or `memset`, with a length in bytes.
    pub fn is_memory_intrinsic(self) -> bool {
        self.is_a(LLVMIsAMemIntrinsic)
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

    pub fn add_incoming(self, value: Value, from: Block) {
        assert_eq!(value.ty(), self.ty());
        PhiValue::try_from(self.inkwell()).expect("a phi").add_incoming(&[(&value, from.inkwell())]);
    }
}
