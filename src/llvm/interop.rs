//! Between kerf's handles and inkwell's.
//!
//! `handle.inkwell()` gives inkwell's handle for the same object, and `Handle::of` leads back. [`Value`] and [`Type`]
//! also implement inkwell's traits, so that its generic calls take them as they are.

use std::mem::ManuallyDrop;

use inkwell::AddressSpace;
use inkwell::basic_block::BasicBlock;
use inkwell::context::ContextRef;
use inkwell::targets::TargetData;
use inkwell::types::{AnyType, AsTypeRef, BasicType, FloatType, FunctionType, IntType, StructType};
use inkwell::values::{
    AggregateValue, AnyValue, AsValueRef, BasicValue, CallSiteValue, FloatMathValue, FunctionValue, GlobalValue,
    InstructionValue, IntMathValue, IntValue, PointerValue, VectorBaseValue,
};

use super::sys::prelude::{LLVMTypeRef, LLVMValueRef};
use super::{Block, Call, Context, DataLayout, Function, Inst, Module, Symbol, Type, Value};

// These traits are for src/llvm alone, whose callers must not hand, say, a float to an integer operation.
unsafe impl AsValueRef for Value {
    fn as_value_ref(&self) -> LLVMValueRef {
        self.0
    }
}
unsafe impl AnyValue<'static> for Value {}
unsafe impl BasicValue<'static> for Value {}
unsafe impl AggregateValue<'static> for Value {}
unsafe impl VectorBaseValue<'static> for Value {
    unsafe fn new(raw: LLVMValueRef) -> Value {
        Value(raw)
    }
}
unsafe impl IntMathValue<'static> for Value {
    type BaseType = IntType<'static>;

    unsafe fn new(raw: LLVMValueRef) -> Value {
        Value(raw)
    }
}
unsafe impl FloatMathValue<'static> for Value {
    type BaseType = FloatType<'static>;

    unsafe fn new(raw: LLVMValueRef) -> Value {
        Value(raw)
    }
}

unsafe impl AsTypeRef for Type {
    fn as_type_ref(&self) -> LLVMTypeRef {
        self.0
    }
}
unsafe impl AnyType<'static> for Type {}
unsafe impl BasicType<'static> for Type {}

impl Value {
    pub(super) fn of(value: impl AsValueRef) -> Value {
        Value(value.as_value_ref())
    }

    /// Panics unless it is a scalar integer.
    pub(super) fn inkwell_int(self) -> IntValue<'static> {
        self.as_basic_value_enum().into_int_value()
    }

    /// Panics unless it is a scalar pointer.
    pub(super) fn inkwell_pointer(self) -> PointerValue<'static> {
        self.as_basic_value_enum().into_pointer_value()
    }
}

impl Type {
    pub(super) fn of(ty: impl AsTypeRef) -> Type {
        Type(ty.as_type_ref())
    }

    /// Panics unless it is a function's type.
    pub(super) fn inkwell_function(self) -> FunctionType<'static> {
        self.as_any_type_enum().into_function_type()
    }

    /// Panics unless it is a struct.
    pub(super) fn inkwell_struct(self) -> StructType<'static> {
        self.as_any_type_enum().into_struct_type()
    }
}

impl Block {
    pub(super) fn of(block: BasicBlock) -> Block {
        Block(block.as_mut_ptr())
    }

    pub(super) fn inkwell(self) -> BasicBlock<'static> {
        unsafe { BasicBlock::new(self.0) }.expect("a block")
    }
}

impl Inst {
    pub(super) fn of(inst: InstructionValue) -> Inst {
        Inst::from_raw(inst.as_value_ref())
    }

    pub(super) fn inkwell(self) -> InstructionValue<'static> {
        unsafe { InstructionValue::new(self.raw()) }
    }
}

impl Call {
    pub(super) fn inkwell(self) -> CallSiteValue<'static> {
        unsafe { CallSiteValue::new(self.raw()) }
    }
}

impl Symbol {
    pub(super) fn inkwell(self) -> GlobalValue<'static> {
        unsafe { GlobalValue::new(self.raw()) }
    }
}

impl Function {
    pub(super) fn of(function: FunctionValue) -> Function {
        Function::from_raw(function.as_value_ref())
    }

    pub(super) fn inkwell(self) -> FunctionValue<'static> {
        unsafe { FunctionValue::new(self.raw()) }.expect("a function")
    }
}

impl Context {
    pub(super) fn inkwell(self) -> ContextRef<'static> {
        unsafe { ContextRef::new(self.0) }
    }
}

// inkwell frees these two when it drops them, but kerf only borrows them.

impl Module {
    pub(super) fn inkwell(self) -> ManuallyDrop<inkwell::module::Module<'static>> {
        ManuallyDrop::new(unsafe { inkwell::module::Module::new(self.0) })
    }
}

impl DataLayout {
    pub(super) fn inkwell(self) -> ManuallyDrop<TargetData> {
        ManuallyDrop::new(unsafe { TargetData::new(self.0) })
    }
}

pub(super) fn inkwell_space(address_space: u32) -> AddressSpace {
    address_space.try_into().expect("an address space of at most 24 bits")
}
