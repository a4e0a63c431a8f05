//! Views that name the operands of each kind of instruction, like LLVM's `StoreInst` and `GEPOperator`.
//!
//! `value.as_store()` gives a [`Store`] if the value is one. A view derefs to the [`Inst`] behind it, or to the
//! [`Value`] where it also stands for a constant expression.

use super::sys::core::LLVMIsAMemIntrinsic;
use super::sys::prelude::LLVMValueRef;
use super::value::subclass;
use super::{Call, Inst, Opcode, Type, Value};

/// Defines a view of the values with these opcodes, and a getter for each operand, by its number.
macro_rules! view {
    ($(#[$doc:meta])* $name:ident: $base:ident, $cast:ident if $($opcode:ident)|+ {
        $($(#[$operand_doc:meta])* $operand:ident: $index:literal),*
    }) => {
        subclass!($(#[$doc])* $name: $base, $cast where |value: Value| {
            matches!(value.opcode(), Some($(Opcode::$opcode)|+))
        });

        impl $name {
            $($(#[$operand_doc])* pub fn $operand(self) -> Value {
                self.operand($index)
            })*
        }
    };
}

view!(Alloca: Inst, as_alloca if Alloca {
    /// How many values of the allocated type it holds.
    count: 0
});
view!(Load: Inst, as_load if Load { address: 0 });
view!(Store: Inst, as_store if Store { stored_value: 0, address: 1 });
view!(AtomicRmw: Inst, as_atomic_rmw if AtomicRMW { address: 0, argument: 1 });
view!(CmpXchg: Inst, as_cmpxchg if AtomicCmpXchg { address: 0, expected: 1, replacement: 2 });
view!(Select: Inst, as_select if Select { condition: 0, if_true: 1, if_false: 2 });
view!(Freeze: Inst, as_freeze if Freeze { source: 0 });
view!(Return: Inst, as_return if Return {});
view!(
    /// An `icmp` or `fcmp`.
    Cmp: Inst, as_cmp if ICmp | FCmp { left: 0, right: 1 }
);

// These may be constant expressions too.
view!(Gep: Value, as_gep if GetElementPtr { base: 0 });
view!(ExtractElement: Value, as_extract_element if ExtractElement { vector: 0, index: 1 });
view!(InsertElement: Value, as_insert_element if InsertElement { vector: 0, element: 1, index: 2 });
view!(BinaryOp: Value, as_binary if Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor
    | FAdd | FSub | FMul | FDiv | FRem { left: 0, right: 1 });
view!(Cast: Value, as_cast if Trunc | ZExt | SExt | FPTrunc | FPExt | FPToUI | FPToSI | UIToFP | SIToFP | PtrToInt
    | IntToPtr | BitCast | AddrSpaceCast { source: 0 });

impl Value {
    /// What it converts, if it is this kind of cast.
    pub fn source_of(self, cast: Opcode) -> Option<Value> {
        self.as_cast().filter(|it| it.is(cast)).map(Cast::source)
    }

    /// Its left and right operands, if it is this binary operation.
    pub fn operands_of(self, operation: Opcode) -> Option<(Value, Value)> {
        self.as_binary().filter(|it| it.is(operation)).map(|it| (it.left(), it.right()))
    }
}

impl Inst {
    /// Of a load, store or atomic.
    pub fn set_address(self, address: Value) {
        self.set_operand(self.address_operand().expect("an access to memory"), address);
    }

    /// Of a select or a conditional branch.
    pub fn set_condition(self, condition: Value) {
        assert!(self.is(Opcode::Select) || self.condition().is_some());
        self.set_operand(0, condition);
    }
}

impl Store {
    pub fn set_stored_value(self, value: Value) {
        self.set_operand(0, value);
    }
}

impl BinaryOp {
    pub fn set_right(self, value: Value) {
        self.as_inst().expect("no constant").set_operand(1, value);
    }
}

impl Return {
    /// `None` for `ret void`.
    pub fn returned_value(self) -> Option<Value> {
        self.operands().next()
    }
}

impl Gep {
    pub fn indices(self) -> impl Iterator<Item = Value> {
        self.operands().skip(1)
    }

    /// The type that it indexes.
    pub fn source_type(self) -> Type {
        self.gep_source_type().expect("a getelementptr")
    }
}

subclass!(
    /// A call of `llvm.memcpy`, `llvm.memmove` or `llvm.memset`.
    MemIntrinsic: Call, as_mem_intrinsic if LLVMIsAMemIntrinsic
);

impl MemIntrinsic {
    pub fn destination(self) -> Value {
        self.arg(0)
    }

    /// The address that it copies from; `None` for `memset`.
    pub fn source(self) -> Option<Value> {
        Some(self.arg(1)).filter(|source| source.ty().is_pointer())
    }

    /// The byte that `memset` writes; `None` for a copy.
    pub fn fill_byte(self) -> Option<Value> {
        Some(self.arg(1)).filter(|byte| byte.ty().is_int())
    }

    /// In bytes.
    pub fn length(self) -> Value {
        self.arg(2)
    }
}
