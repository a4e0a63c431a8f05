//! Making and reading constants.

use inkwell::types::{BasicType, VectorType};
use inkwell::values::BasicValue;

use super::sys::core::*;
use super::sys::prelude::{LLVMTypeRef, LLVMValueRef};
use super::sys::target::LLVMTargetDataRef;
use super::text::{Text, non_null};
use super::value::raw;
use super::{Builder, Context, DataLayout, Function, Global, Inst, Type, TypeKind, Value};

unsafe extern "C" {
    fn kerf_constant_bits(value: LLVMValueRef, word: u32, bits: &mut u64) -> bool;
    fn kerf_constant_string(value: LLVMValueRef, text: &mut Text) -> bool;
    fn kerf_fold_constant(constant: LLVMValueRef, layout: LLVMTargetDataRef) -> LLVMValueRef;
    fn kerf_substitute_constants(
        functions: *const Function,
        function_count: usize,
        old: *const Value,
        new: *const Value,
        count: usize,
    );
    fn kerf_read_constant(variable: LLVMValueRef, ty: LLVMTypeRef, offset: u64) -> LLVMValueRef;
    fn kerf_constant_as_instruction(value: LLVMValueRef) -> LLVMValueRef;
}

impl Type {
    /// Truncated to the type's width; a vector gets it in every lane.
    pub fn const_int(self, value: u64) -> Value {
        self.splat(Value::of(self.scalar().as_basic_type_enum().into_int_type().const_int(value, false)))
    }

    pub fn const_float(self, value: f64) -> Value {
        self.splat(Value::of(self.scalar().as_basic_type_enum().into_float_type().const_float(value)))
    }

    fn splat(self, scalar: Value) -> Value {
        self.lanes().map_or(scalar, |lanes| self.const_aggregate(&vec![scalar; lanes as usize]))
    }

    pub fn zero(self) -> Value {
        Value(unsafe { LLVMConstNull(self.0) })
    }

    pub fn all_ones(self) -> Value {
        Value(unsafe { LLVMConstAllOnes(self.0) })
    }

    pub fn undef(self) -> Value {
        Value(unsafe { LLVMGetUndef(self.0) })
    }

    pub fn poison(self) -> Value {
        Value(unsafe { LLVMGetPoison(self.0) })
    }

    /// A constant of this vector, array or struct type.
    pub fn const_aggregate(self, members: &[Value]) -> Value {
        let count = members.len();
        match self.kind() {
            TypeKind::Vector { .. } => Value::of(VectorType::const_vector(members)),
            TypeKind::Array { element, .. } => Value(unsafe { LLVMConstArray2(element.0, raw(members), count as u64) }),
            TypeKind::Struct => Value(unsafe { LLVMConstNamedStruct(self.0, raw(members), count as u32) }),
            _ => panic!("{self} has no members"),
        }
    }
}

impl Context {
    pub fn const_c_string(self, text: &str) -> Value {
        Value::of(self.inkwell().const_string(text.as_bytes(), true))
    }
}

impl Value {
    pub fn is_constant(self) -> bool {
        self.is_const()
    }

    /// A constant of all zero bits.
    pub fn is_zero(self) -> bool {
        unsafe { LLVMIsNull(self.0) != 0 }
    }

    /// `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        self.is_a(LLVMIsAUndefValue)
    }

    /// A constant integer of at most 64 bits, zero-extended.
    pub fn as_u64(self) -> Option<u64> {
        if self.ty().int_bits()? <= 64 { self.constant_bits(0) } else { None }
    }

    /// A constant integer of at most 64 bits, sign-extended.
    pub fn as_i64(self) -> Option<i64> {
        if self.ty().is_int() { self.inkwell_int().get_sign_extended_constant() } else { None }
    }

    pub fn as_f64(self) -> Option<f64> {
        // inkwell would take any constant for a number, `undef` included.
        if !self.is_a(LLVMIsAConstantFP) || !self.ty().is_float() {
            return None;
        }
        let (number, _is_rounded) = self.as_basic_value_enum().into_float_value().get_constant()?;
        Some(number)
    }

    /// One 64-bit word, counting from the least significant, of a scalar integer's or float's bit pattern.
    pub fn constant_bits(self, word: u32) -> Option<u64> {
        let mut bits = 0;
        unsafe { kerf_constant_bits(self.0, word, &mut bits) }.then_some(bits)
    }

    /// A member of a constant vector, array or struct, however it is stored.
    pub fn member(self, index: usize) -> Option<Value> {
        let has_members = self.is_constant() && (self.ty().is_aggregate() || self.ty().is_vector());
        if !has_members {
            return None;
        }
        non_null(unsafe { LLVMGetAggregateElement(self.0, index as u32) }).map(Value)
    }

    pub fn members(self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |index| self.member(index))
    }

    /// The C string that this pointer to a constant global addresses.
    pub fn pointee_string(self) -> Option<String> {
        let mut text = Text::from("");
        (self.ty().is_pointer() && unsafe { kerf_constant_string(self.0, &mut text) }).then(|| text.to_owned())
    }

    /// This constant pointer, in another address space if need be.
    pub fn const_pointer_cast(self, ty: Type) -> Value {
        assert!(self.is_constant());
        Value(unsafe { LLVMConstPointerCast(self.0, ty.0) })
    }

    /// This constant pointer, so many bytes further on.
    pub fn const_offset(self, mut bytes: Value) -> Value {
        assert!(self.is_constant() && bytes.is_constant());
        Value(unsafe { LLVMConstGEP2(self.context().i8().0, self.0, &mut bytes.0, 1) })
    }

    /// This constant, with every expression in it evaluated that needs no symbol's address.
    pub fn folded(self, layout: DataLayout) -> Value {
        assert!(self.is_constant());
        Value(unsafe { kerf_fold_constant(self.0, layout.0) })
    }

    /// The same bits as a constant of another type.
    pub fn const_bitcast(self, ty: Type) -> Value {
        assert!(self.is_constant());
        Value(unsafe { LLVMConstBitCast(self.0, ty.0) })
    }
}

/// Replaces each first constant with the second in these functions alone, inside constant expressions too.
pub fn substitute_constants(functions: &[Function], pairs: impl Iterator<Item = (Value, Value)>) {
    let (old, new): (Vec<_>, Vec<_>) = pairs.unzip();
    assert!(old.iter().zip(&new).all(|(old, new)| old.ty() == new.ty() && new.is_constant()));
    unsafe { kerf_substitute_constants(functions.as_ptr(), functions.len(), old.as_ptr(), new.as_ptr(), old.len()) }
}

impl Global {
    /// What a load from the initializer would give; `None` if that depends on an address.
    pub fn read_initializer(self, ty: Type, offset: u64) -> Option<u64> {
        self.initializer()?;
        let constant = Value(non_null(unsafe { kerf_read_constant(self.raw(), ty.0, offset) })?);
        if constant.is_undefined() { Some(0) } else { constant.as_u64() }
    }
}

impl Builder {
    /// The instruction that a constant expression stands for.
    pub fn unfold(&self, constant: Value) -> Option<Inst> {
        let inst = Inst::from_raw(non_null(unsafe { kerf_constant_as_instruction(constant.0) })?);
        self.inkwell().insert_instruction(&inst.inkwell(), None);
        Some(inst)
    }
}
