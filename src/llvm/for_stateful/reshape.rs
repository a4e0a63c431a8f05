//! Editing control flow, signatures and accesses in place.

use crate::llvm::builder::UNNAMED;
use crate::llvm::sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
use crate::llvm::sys::core::*;
use crate::llvm::sys::prelude::{LLVMBasicBlockRef, LLVMTypeRef, LLVMValueRef};
use crate::llvm::{Attributed, Block, Builder, Call, Function, Inst, Opcode, Place, Type, Value, types};

unsafe extern "C" {
    fn kerf_move_body(from: LLVMValueRef, beside: LLVMValueRef, extra: *mut LLVMTypeRef, count: usize) -> LLVMValueRef;
    fn kerf_restrict_effects(function: LLVMValueRef, reads: bool);
    fn kerf_split_edges(from: LLVMBasicBlockRef, to: LLVMBasicBlockRef) -> LLVMBasicBlockRef;
    fn kerf_always_continues(inst: LLVMValueRef) -> bool;
    fn kerf_argument_align(call: LLVMValueRef, argument: u32) -> u64;
}

impl Function {
    /// Moves this unused function's body, whose instructions stay valid, into a new unnamed one with further parameters.
    /// The new one stands just before `beside`, and in its comdat.
    pub fn into_extended(self, beside: Function, extra: &[Type]) -> Function {
        assert!(!self.is_referenced() && self != beside);
        Function::from_raw(unsafe { kerf_move_body(self.raw(), beside.raw(), types::raw(extra), extra.len()) })
    }

    /// Promises that it touches memory only by reading, or else only by writing.
    pub fn only_reads_or_writes(self, reads: bool) {
        unsafe { kerf_restrict_effects(self.raw(), reads) }
    }
}

impl Block {
    /// A new block that every edge from this one to `to` goes through.
    pub fn split_edges(self, to: Block) -> Block {
        assert!(self.terminator().is_some_and(|last| matches!(last.op(), Opcode::Br | Opcode::Switch)));
        Block(unsafe { kerf_split_edges(self.0, to.0) })
    }
}

impl Inst {
    /// Whether the next instruction always runs after this one.
    pub fn always_continues(self) -> bool {
        unsafe { kerf_always_continues(self.raw()) }
    }

    /// Of a load, store or atomic.
    pub fn set_volatile(self, volatile: bool) {
        assert!(self.address_operand().is_some());
        unsafe { LLVMSetVolatile(self.raw(), volatile.into()) }
    }

    /// Lets `build` put control flow before this instruction, and returns its result. `build` appends to an unfinished
    /// block, and must leave the builder in one.
    pub fn insert_blocks<T>(self, build: impl FnOnce(&Builder) -> T) -> T {
        let head = self.block();
        let tail = self.split_block("");
        head.terminator().expect("a branch to the rest").erase();
        let builder = Builder::at_end(head);
        builder.locate(Some(self));
        let result = build(&builder);
        builder.br(tail);
        result
    }
}

impl Call {
    /// The `align` of a pointer argument, or 1.
    pub fn argument_align(self, argument: usize) -> u64 {
        assert!(argument < self.args().len());
        unsafe { kerf_argument_align(self.raw(), argument as u32) }
    }
}

impl Builder {
    /// AMDGPU's buffer fat pointer to the start of a raw buffer of `bytes` bytes.
    pub fn amdgpu_fat_pointer(&self, base: Value, bytes: u32, flags: u32) -> Value {
        const MAKE: &str = "llvm.amdgcn.make.buffer.rsrc";
        let (context, stride) = (self.context(), self.context().int(16).zero());
        let size = if cfg!(feature = "llvm22") { self.i64(bytes.into()) } else { self.i32(bytes) };
        let (fat, args) = (context.ptr_in(7), [base, stride, size, self.i32(flags)]);
        if cfg!(any(feature = "llvm19", feature = "llvm20")) {
            return self.cast(Opcode::AddrSpaceCast, self.intrinsic(MAKE, &[base.ty()], &args), fat);
        }
        self.intrinsic(MAKE, &[fat, base.ty()], &args)
    }

    /// `value` in an AMDGPU vector register, behind an empty piece of assembly that no optimiser sees through.
    pub fn amdgpu_opaque(&self, value: Value) -> Value {
        self.pure_assembly("", "=v,0", value)
    }

    /// Inline assembly that has no effect but to turn `value` into another of its type.
    pub fn pure_assembly(&self, text: &str, constraints: &str, mut value: Value) -> Value {
        let signature = value.ty().function(&[value.ty()]).0;
        let call = Call::from_raw(unsafe {
            let [(text, length), (constraints, count)] = [text, constraints].map(|it| (it.as_ptr().cast(), it.len()));
            let code = LLVMGetInlineAsm(signature, text, length, constraints, count, 0, 0, LLVMInlineAsmDialectATT, 0);
            LLVMBuildCall2(self.raw(), signature, code, &mut value.0, 1, UNNAMED)
        });
        // `memory` with no bits set is `memory(none)`.
        for name in ["memory", "nounwind", "willreturn"] {
            call.add_attribute(Place::Function, self.context().flag_attribute(name));
        }
        call.value()
    }
}
