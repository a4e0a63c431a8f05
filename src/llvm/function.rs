//! Functions and their parameters.

use super::sys::core::*;
use super::sys::prelude::LLVMValueRef;
use super::text::{Text, non_null};
use super::value::subclass;
use super::{Attr, AttrIndex, Attribute, Attributed, Block, Call, Inst, Symbol, Type, Value};

unsafe extern "C" {
    fn kerf_argument_number(param: LLVMValueRef) -> u32;
    fn kerf_loop_branch(function: LLVMValueRef) -> LLVMValueRef;
    fn kerf_delete_body(function: LLVMValueRef);
    fn kerf_set_effects(function: LLVMValueRef, effects: MemoryEffects);
    fn kerf_intrinsic_name(function: LLVMValueRef, name: &mut Text) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallingConvention(pub(super) u32);

impl CallingConvention {
    pub const C: Self = Self(0);
    pub const PTX_KERNEL: Self = Self(71);
    pub const SPIR_FUNC: Self = Self(75);
    pub const SPIR_KERNEL: Self = Self(76);
    pub const AMDGPU_KERNEL: Self = Self(91);
}

subclass!(Function: Symbol, as_function if LLVMIsAFunction);

impl Function {
    pub fn return_type(self) -> Type {
        Type(unsafe { LLVMGetReturnType(self.value_type().0) })
    }

    pub fn param_count(self) -> usize {
        self.inkwell().count_params() as usize
    }

    pub fn param(self, index: usize) -> Param {
        assert!(index < self.param_count(), "{} has no parameter {index}", self.value());
        Param::from_raw(unsafe { LLVMGetParam(self.raw(), index as u32) })
    }

    pub fn params(self) -> impl DoubleEndedIterator<Item = Param> + ExactSizeIterator {
        (0..self.param_count()).map(move |index| self.param(index))
    }

    /// The parameters, as arguments for another call.
    pub fn param_values(self) -> Vec<Value> {
        self.params().map(|param| param.value()).collect()
    }

    pub fn param_types(self) -> Vec<Type> {
        self.params().map(|param| param.ty()).collect()
    }

    pub fn calling_convention(self) -> CallingConvention {
        CallingConvention(self.inkwell().get_call_conventions())
    }

    pub fn set_calling_convention(self, convention: CallingConvention) {
        self.inkwell().set_call_conventions(convention.0);
    }

    pub fn is_intrinsic(self) -> bool {
        self.inkwell().get_intrinsic_id() != 0
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        self.inkwell().get_basic_block_iter().map(Block::of)
    }

    pub fn entry(self) -> Block {
        self.blocks().next().expect("a function with a body")
    }

    pub fn append_block(self, name: &str) -> Block {
        Block::of(self.context().inkwell().append_basic_block(self.inkwell(), name))
    }

    /// In layout order. The current instruction may be erased.
    pub fn instructions(self) -> impl Iterator<Item = Inst> {
        self.blocks().flat_map(Block::instructions)
    }

    /// The branch that closes some cycle in its control flow, if it has one.
    pub fn loop_branch(self) -> Option<Inst> {
        non_null(unsafe { kerf_loop_branch(self.raw()) }).map(Inst::from_raw)
    }

    /// The calls in its body.
    pub fn calls(self) -> impl Iterator<Item = Call> {
        self.instructions().filter_map(|inst| inst.as_call())
    }

    /// What it calls directly, once for each call.
    pub fn callees(self) -> impl Iterator<Item = Function> {
        self.calls().filter_map(Call::callee)
    }

    /// What calls it directly, once for each call.
    pub fn callers(self) -> impl Iterator<Item = Function> {
        self.call_sites().map(|call| call.function())
    }

    /// The direct calls to it.
    pub fn call_sites(self) -> impl Iterator<Item = Call> {
        self.uses().filter(|edge| edge.is_callee()).filter_map(|edge| edge.user.as_call())
    }

    /// Turns it into an external declaration.
    pub fn delete_body(self) {
        unsafe { kerf_delete_body(self.raw()) }
    }

    pub fn erase(self) {
        self.delete_body();
        assert!(!self.is_referenced(), "erasing {}, which is in use", self.value());
        unsafe { LLVMDeleteFunction(self.raw()) }
    }

    pub fn clear_metadata(self) {
        unsafe { LLVMGlobalClearMetadata(self.raw()) }
    }

    pub fn set_effects(self, effects: MemoryEffects) {
        unsafe { kerf_set_effects(self.raw(), effects) }
    }

    /// Of an intrinsic: its name without the types that it is overloaded on.
    pub fn intrinsic_name(self) -> Option<String> {
        let mut name = Text::from("");
        unsafe { kerf_intrinsic_name(self.raw(), &mut name) }.then(|| name.to_owned())
    }
}

subclass!(
    /// A formal parameter: `llvm::Argument`.
    Param: Value, as_param if LLVMIsAArgument
);

impl Param {
    pub fn function(self) -> Function {
        Function::from_raw(unsafe { LLVMGetParamParent(self.raw()) })
    }

    pub fn index(self) -> usize {
        unsafe { kerf_argument_number(self.raw()) as usize }
    }

    pub fn attribute(self, attr: Attr) -> Option<Attribute> {
        self.function().attribute(AttrIndex::Param(self.index()), attr)
    }

    pub fn has(self, attr: Attr) -> bool {
        self.attribute(attr).is_some()
    }

    /// Adds a built-in attribute that has no value.
    pub fn add_flag(self, attr: Attr) {
        self.add_attribute(self.context().flag_attribute(attr));
    }

    pub fn add_attribute(self, attribute: Attribute) {
        self.function().add_attribute(AttrIndex::Param(self.index()), attribute);
    }
}

/// What a function that always returns does to memory.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum MemoryEffects {
    None,
    ReadsArguments,
    WritesArguments,
    Reads,
    Writes,
    Any,
}
