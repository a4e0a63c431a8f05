//! Any value, and the edges between values.

use std::ffi::c_void;
use std::fmt;

use inkwell::values::{AnyValue, BasicValue};

use super::sys::core::*;
use super::sys::prelude::{LLVMUseRef, LLVMValueRef};
use super::sys::target::LLVMTargetDataRef;
use super::text::{Found, collect_values, copy_text};
use super::{Context, DataLayout, Opcode, Type};

unsafe extern "C" {
    fn kerf_strip_casts(value: LLVMValueRef) -> LLVMValueRef;
    fn kerf_strip_constant_offset(value: LLVMValueRef, layout: LLVMTargetDataRef, offset: &mut i64) -> LLVMValueRef;
    fn kerf_underlying_objects(value: LLVMValueRef, target: *mut c_void, found: Found);
    fn kerf_operand_number(edge: LLVMUseRef) -> u32;
}

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(pub(super) LLVMValueRef);

pub(super) fn raw(values: &[Value]) -> *mut LLVMValueRef {
    values.as_ptr().cast_mut().cast()
}

/// Defines a handle that derefs to its base class, and the checked cast to it from [`Value`].
macro_rules! subclass {
    ($(#[$doc:meta])* $name:ident: $base:ident, $cast:ident if $($test:ident)|+) => {
        subclass!($(#[$doc])* $name: $base, $cast where |value: Value| $(value.is_a($test))||+);
    };
    ($(#[$doc:meta])* $name:ident: $base:ident, $cast:ident where $test:expr) => {
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name($base);

        impl $name {
            pub(super) fn from_raw(raw: LLVMValueRef) -> Self {
                Self($base::from_raw(raw))
            }
        }

        impl std::ops::Deref for $name {
            type Target = $base;

            fn deref(&self) -> &$base {
                &self.0
            }
        }

        impl Value {
            pub fn $cast(self) -> Option<$name> {
                ($test)(self).then(|| $name::from_raw(self.raw()))
            }
        }
    };
}
pub(super) use subclass;

impl Value {
    pub(super) fn from_raw(raw: LLVMValueRef) -> Self {
        Value(raw)
    }

    pub(super) fn raw(self) -> LLVMValueRef {
        self.0
    }

    /// `isa<T>`, given the C API's `LLVMIsAT`.
    pub(super) fn is_a(self, cast: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !unsafe { cast(self.0) }.is_null()
    }

    /// Upcasts any handle.
    pub fn value(self) -> Value {
        self
    }

    pub fn ty(self) -> Type {
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    pub fn context(self) -> Context {
        self.ty().context()
    }

    pub fn name(self) -> String {
        let mut size = 0;
        unsafe { copy_text(LLVMGetValueName2(self.0, &mut size), size) }
    }

    pub fn set_name(self, name: &str) {
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    pub fn named(self, name: &str) -> Value {
        self.set_name(name);
        self
    }

    /// Of an instruction or a constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        if let Some(inst) = self.as_instruction_value() {
            return Some(inst.get_opcode());
        }
        self.is_a(LLVMIsAConstantExpr).then(|| unsafe { LLVMGetConstOpcode(self.0) }.into())
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn operand_count(self) -> usize {
        if self.is_a(LLVMIsAUser) { unsafe { LLVMGetNumOperands(self.0) as usize } } else { 0 }
    }

    pub fn operand(self, index: usize) -> Value {
        assert!(index < self.operand_count(), "no operand {index} in {self}");
        Value(unsafe { LLVMGetOperand(self.0, index as u32) })
    }

    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    /// Of a `getelementptr`, instruction or constant: the type that it indexes.
    pub fn gep_source_type(self) -> Option<Type> {
        self.is(Opcode::GetElementPtr).then(|| Type(unsafe { LLVMGetGEPSourceElementType(self.0) }))
    }

    /// Nothing for literal constants, whose uses LLVM does not track.
    pub fn uses(self) -> impl Iterator<Item = Use> {
        let is_literal = self.is_constant() && self.as_symbol().is_none() && self.operand_count() == 0;
        let first = if is_literal { None } else { self.get_first_use() };
        let edges = std::iter::successors(first, |edge| edge.get_next_use()).map(|edge| edge.as_mut_ptr());
        edges.map(|edge| unsafe { Use { user: Value(LLVMGetUser(edge)), operand: kerf_operand_number(edge) as usize } })
    }

    pub fn users(self) -> impl Iterator<Item = Value> {
        self.uses().map(|edge| edge.user)
    }

    /// The constant expressions and aggregates that it is an operand of.
    pub fn constant_users(self) -> impl Iterator<Item = Value> {
        self.users().filter(|user| user.is_constant() && user.as_symbol().is_none())
    }

    pub fn is_used(self) -> bool {
        self.uses().next().is_some()
    }

    pub fn replace_uses_with(self, new: Value) {
        assert_eq!(self.ty(), new.ty(), "replacing {self} with {new}");
        unsafe { LLVMReplaceAllUsesWith(self.0, new.0) }
    }

    /// Looks through pointer casts and all-zero GEPs.
    pub fn strip_casts(self) -> Value {
        Value(unsafe { kerf_strip_casts(self.0) })
    }

    /// Splits a pointer into a base and a constant number of bytes.
    pub fn strip_constant_offset(self, layout: DataLayout) -> (Value, i64) {
        assert!(self.ty().is_pointer(), "{self} is no pointer");
        let mut offset = 0;
        (Value(unsafe { kerf_strip_constant_offset(self.0, layout.0, &mut offset) }), offset)
    }

    /// What a pointer may be based on, through GEPs, casts, phis and selects.
    pub fn underlying_objects(self) -> Vec<Value> {
        let objects = collect_values(|target, found| unsafe { kerf_underlying_objects(self.0, target, found) });
        objects.into_iter().map(Value).collect()
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_symbol() {
            Some(symbol) => write!(f, "@{}", symbol.name()),
            None => f.write_str(self.print_to_string().to_string().trim()),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One operand of one user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub user: Value,
    pub operand: usize,
}

impl Use {
    pub fn value(self) -> Value {
        self.user.operand(self.operand)
    }

    /// Whether the user is a call of this operand.
    pub fn is_callee(self) -> bool {
        self.user.as_call().is_some() && self.operand + 1 == self.user.operand_count()
    }
}
