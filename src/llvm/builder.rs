//! Emitting instructions. Constant operands fold, so most methods return a plain [`Value`].

use std::ffi::c_char;

use inkwell::InlineAsmDialect;
use inkwell::builder::BuilderError;
use inkwell::values::{AsValueRef, InstructionValue};

use super::sys::core::*;
use super::sys::debuginfo::LLVMDIBuilderCreateDebugLocation;
use super::sys::prelude::LLVMBuilderRef;
use super::value::raw;
use super::{
    Attr, AttrIndex, Attributed, Block, Call, Context, FloatPredicate, Function, Global, Inst, IntPredicate, Module,
    Opcode, Phi, Type, Value,
};

const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder(inkwell::builder::Builder<'static>);

/// inkwell fails if the builder has no position, or on operands that would make invalid IR.
pub(super) fn built(result: Result<impl AsValueRef, BuilderError>) -> Value {
    Value::of(result.expect("a valid instruction"))
}

fn built_inst(result: Result<InstructionValue, BuilderError>) -> Inst {
    Inst::from_raw(built(result).raw())
}

macro_rules! binary_operators {
    ($($method:ident $build:ident),*) => {$(
        pub fn $method(&self, left: Value, right: Value) -> Value {
            assert_eq!(left.ty(), right.ty());
            built(self.0.$build(left, right, ""))
        }
    )*};
}

impl Builder {
    fn new(context: Context) -> Builder {
        Builder(context.inkwell().create_builder())
    }

    pub(super) fn inkwell(&self) -> &inkwell::builder::Builder<'static> {
        &self.0
    }

    pub(super) fn raw(&self) -> LLVMBuilderRef {
        self.0.as_mut_ptr()
    }

    /// Starts the body of a function that has none.
    pub fn define(function: Function) -> Builder {
        Builder::at_end(function.append_block("entry"))
    }

    pub fn at_end(block: Block) -> Builder {
        let builder = Builder::new(block.value().context());
        builder.move_to_end(block);
        builder.locate(None);
        builder
    }

    /// New instructions get the debug location of `inst`.
    pub fn before(inst: Inst) -> Builder {
        let builder = Builder::new(inst.context());
        builder.move_before(inst);
        builder
    }

    /// Ahead of everything that the function does, and so where all of it can use what is built.
    pub fn at_start(function: Function) -> Builder {
        let entry = function.entry();
        match entry.instructions().next() {
            Some(first) => Builder::before(first),
            None => Builder::at_end(entry),
        }
    }

    /// Gives new instructions the location of `model`, or else line 0: with debug info, the verifier wants every
    /// inlinable call to have one.
    pub fn locate(&self, model: Option<Inst>) {
        if let Some(location) = model.and_then(|inst| inst.inkwell().get_debug_location()) {
            self.0.set_current_debug_location(location);
        } else if let Some(scope) = self.function().inkwell().get_subprogram() {
            let (context, scope, inlined_at) = (self.context().0, scope.as_mut_ptr(), std::ptr::null_mut());
            let line_zero = unsafe { LLVMDIBuilderCreateDebugLocation(context, 0, 0, scope, inlined_at) };
            unsafe { LLVMSetCurrentDebugLocation2(self.raw(), line_zero) }
        } else {
            self.0.unset_current_debug_location();
        }
    }

    pub fn move_before(&self, inst: Inst) {
        self.0.position_before(&inst.inkwell());
        self.locate(Some(inst));
    }

    pub fn move_to_end(&self, block: Block) {
        self.0.position_at_end(block.inkwell());
    }

    pub fn block(&self) -> Block {
        Block::of(self.0.get_insert_block().expect("a builder with a position"))
    }

    pub fn function(&self) -> Function {
        self.block().function()
    }

    pub fn module(&self) -> Module {
        self.function().module()
    }

    pub fn context(&self) -> Context {
        self.block().value().context()
    }

    pub fn i32(&self, value: u32) -> Value {
        self.context().i32().const_int(value.into())
    }

    pub fn i64(&self, value: u64) -> Value {
        self.context().i64().const_int(value)
    }

    binary_operators!(
        add build_int_add, add_nuw build_int_nuw_add, add_nsw build_int_nsw_add, sub build_int_sub,
        sub_nuw build_int_nuw_sub, sub_nsw build_int_nsw_sub, mul build_int_mul, mul_nuw build_int_nuw_mul, udiv build_int_unsigned_div,
        urem build_int_unsigned_rem, and build_and, or build_or, xor build_xor, shl build_left_shift,
        fadd build_float_add, fsub build_float_sub, fmul build_float_mul
    );

    pub fn lshr(&self, value: Value, count: Value) -> Value {
        self.binary(Opcode::LShr, value, count)
    }

    pub fn ashr(&self, value: Value, count: Value) -> Value {
        self.binary(Opcode::AShr, value, count)
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        assert_eq!(left.ty(), right.ty());
        built(self.0.build_binop(opcode, left, right, ""))
    }

    pub fn not(&self, value: Value) -> Value {
        built(self.0.build_not(value, ""))
    }

    pub fn fneg(&self, value: Value) -> Value {
        built(self.0.build_float_neg(value, ""))
    }

    /// Whether all these conditions hold.
    pub fn all(&self, conditions: impl IntoIterator<Item = Value>) -> Value {
        let always = self.context().i1().all_ones();
        let open = conditions.into_iter().filter(|&condition| condition != always);
        open.reduce(|all, next| self.and(all, next)).unwrap_or(always)
    }

    /// A variable's address; the current thread's copy, if it has one per thread.
    pub fn address_of(&self, global: Global) -> Value {
        let address = global.value();
        if global.is_thread_local() {
            self.intrinsic("llvm.threadlocal.address", &[address.ty()], &[address])
        } else {
            address
        }
    }

    pub fn icmp(&self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        assert_eq!(left.ty(), right.ty());
        built(self.0.build_int_compare(predicate, left, right, ""))
    }

    pub fn fcmp(&self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        assert_eq!(left.ty(), right.ty());
        built(self.0.build_float_compare(predicate, left, right, ""))
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        assert_eq!(if_true.ty(), if_false.ty());
        Value(unsafe { LLVMBuildSelect(self.raw(), condition.0, if_true.0, if_false.0, UNNAMED) })
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildFreeze(self.raw(), value.0, UNNAMED) })
    }

    /// Does nothing if the value has that type already.
    pub fn cast(&self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if value.ty() == ty { value } else { built(self.0.build_cast(opcode, value, ty, "")) }
    }

    pub fn bitcast(&self, value: Value, ty: Type) -> Value {
        self.cast(Opcode::BitCast, value, ty)
    }

    pub fn zext_or_trunc(&self, value: Value, ty: Type) -> Value {
        self.extend_or_trunc(Opcode::ZExt, value, ty)
    }

    pub fn sext_or_trunc(&self, value: Value, ty: Type) -> Value {
        self.extend_or_trunc(Opcode::SExt, value, ty)
    }

    fn extend_or_trunc(&self, extension: Opcode, value: Value, ty: Type) -> Value {
        let narrows = ty.scalar().int_bits() < value.ty().scalar().int_bits();
        self.cast(if narrows { Opcode::Trunc } else { extension }, value, ty)
    }

    pub fn extract_element(&self, vector: Value, lane: Value) -> Value {
        built(self.0.build_extract_element(vector, lane.inkwell_int(), ""))
    }

    pub fn insert_element(&self, vector: Value, element: Value, lane: Value) -> Value {
        built(self.0.build_insert_element(vector, element, lane.inkwell_int(), ""))
    }

    /// A vector whose lanes `lane` builds from their indices.
    pub fn vector(&self, ty: Type, lane: impl Fn(Value) -> Value) -> Value {
        let indices = (0..ty.lanes().expect("a vector type")).map(|index| self.i32(index));
        indices.fold(ty.poison(), |vector, index| self.insert_element(vector, lane(index), index))
    }

    pub fn extract_value(&self, aggregate: Value, index: usize) -> Value {
        Value(unsafe { LLVMBuildExtractValue(self.raw(), aggregate.0, index as u32, UNNAMED) })
    }

    pub fn insert_value(&self, aggregate: Value, member: Value, index: usize) -> Value {
        built(self.0.build_insert_value(aggregate, member, index as u32, ""))
    }

    /// A stack slot in the function's entry block, in the target's address space for those.
    pub fn alloca(&self, ty: Type, align: u64) -> Value {
        Builder::at_start(self.function()).alloca_here(ty, self.i32(1), align)
    }

    /// An [`Builder::alloca`] of plain bytes, as a generic pointer.
    pub fn stack_slot(&self, size: u64, align: u64) -> Value {
        self.to_generic(self.alloca(self.context().bytes(size), align))
    }

    /// Allocates here, each time that control passes.
    pub fn dynamic_stack_slot(&self, size: Value, align: u64) -> Value {
        self.to_generic(self.alloca_here(self.context().i8(), size, align))
    }

    /// Room for `count` values, allocated at the builder's position.
    pub fn alloca_here(&self, ty: Type, count: Value, align: u64) -> Value {
        let slot = Inst::from_raw(built(self.0.build_array_alloca(ty, count.inkwell_int(), "")).raw());
        slot.set_align(align);
        slot.value()
    }

    pub fn to_generic(&self, pointer: Value) -> Value {
        self.cast(Opcode::AddrSpaceCast, pointer, self.context().ptr())
    }

    pub fn load(&self, ty: Type, address: Value, align: u64) -> Value {
        let load = Inst::from_raw(unsafe { LLVMBuildLoad2(self.raw(), ty.0, address.0, UNNAMED) });
        load.set_align(align);
        load.value()
    }

    pub fn store(&self, value: Value, address: Value, align: u64) -> Inst {
        let store = built_inst(self.0.build_store(address.inkwell_pointer(), value));
        store.set_align(align);
        store
    }

    pub fn gep(&self, ty: Type, base: Value, indices: &[Value]) -> Value {
        Value(unsafe { LLVMBuildGEP2(self.raw(), ty.0, base.0, raw(indices), indices.len() as u32, UNNAMED) })
    }

    pub fn gep_inbounds(&self, ty: Type, base: Value, indices: &[Value]) -> Value {
        Value(unsafe { LLVMBuildInBoundsGEP2(self.raw(), ty.0, base.0, raw(indices), indices.len() as u32, UNNAMED) })
    }

    /// An address a constant number of bytes further into the same object.
    pub fn offset(&self, base: Value, bytes: u64) -> Value {
        if bytes == 0 { base } else { self.gep_inbounds(self.context().i8(), base, &[self.i64(bytes)]) }
    }

    pub fn memcpy(&self, to: Value, from: Value, size: Value, align: u64) {
        let (to, from) = (to.inkwell_pointer(), from.inkwell_pointer());
        built(self.0.build_memcpy(to, align as u32, from, align as u32, size.inkwell_int()));
    }

    pub fn memset_zero(&self, to: Value, size: Value, align: u64) {
        let zero = self.context().i8().zero().inkwell_int();
        built(self.0.build_memset(to.inkwell_pointer(), align as u32, zero, size.inkwell_int()));
    }

    /// Calls with the callee's convention and parameter attributes. A mismatch in either is undefined behaviour.
    pub fn call(&self, callee: Function, args: &[Value]) -> Call {
        let types: Vec<_> = args.iter().take(callee.param_count()).map(|arg| arg.ty()).collect();
        assert_eq!(types, callee.param_types(), "calling {}", callee.value());
        let call = self.call_value(callee.value_type(), callee.value(), args);
        call.set_calling_convention(callee.calling_convention());
        if !callee.is_intrinsic() {
            for at in (0..callee.param_count()).map(AttrIndex::Param).chain([AttrIndex::Return]) {
                call.copy_attributes(at, callee, at);
            }
        }
        call
    }

    fn call_value(&self, signature: Type, callee: Value, args: &[Value]) -> Call {
        Call::from_raw(unsafe {
            LLVMBuildCall2(self.raw(), signature.0, callee.0, raw(args), args.len() as u32, UNNAMED)
        })
    }

    /// See [`Module::intrinsic`].
    pub fn intrinsic(&self, name: &str, overloads: &[Type], args: &[Value]) -> Value {
        self.call(self.module().intrinsic(name, overloads), args).value()
    }

    /// Into all levels of the cache. Any address will do.
    pub fn prefetch(&self, address: Value) {
        let (read, locality, data) = (self.i32(0), self.i32(3), self.i32(1));
        self.intrinsic("llvm.prefetch", &[address.ty()], &[address, read, locality, data]);
    }

    pub fn umin(&self, left: Value, right: Value) -> Value {
        self.intrinsic("llvm.umin", &[left.ty()], &[left, right])
    }

    pub fn umax(&self, left: Value, right: Value) -> Value {
        self.intrinsic("llvm.umax", &[left.ty()], &[left, right])
    }

    pub fn smin(&self, left: Value, right: Value) -> Value {
        self.intrinsic("llvm.smin", &[left.ty()], &[left, right])
    }

    pub fn smax(&self, left: Value, right: Value) -> Value {
        self.intrinsic("llvm.smax", &[left.ty()], &[left, right])
    }

    /// A copy of `inst`, with its operands, flags and metadata.
    pub fn copy_of(&self, inst: Inst) -> Inst {
        let copy = inst.inkwell().explicit_clone();
        self.0.insert_instruction(&copy, None);
        Inst::of(copy)
    }

    /// Gives an instruction from another function the debug location that new ones get.
    pub fn adopt(&self, inst: Inst) {
        inst.inkwell().set_debug_location(self.0.get_current_debug_location());
    }

    pub fn phi(&self, ty: Type) -> Phi {
        Phi::from_raw(built(self.0.build_phi(ty, "")).raw())
    }

    pub fn br(&self, to: Block) -> Inst {
        built_inst(self.0.build_unconditional_branch(to.inkwell()))
    }

    pub fn cond_br(&self, condition: Value, if_true: Block, if_false: Block) -> Inst {
        built_inst(self.0.build_conditional_branch(condition.inkwell_int(), if_true.inkwell(), if_false.inkwell()))
    }

    /// A value of type `void`, such as a call's, gives `ret void`.
    pub fn ret(&self, value: Value) {
        if value.ty().is_void() {
            return self.ret_void();
        }
        built(self.0.build_return(Some(&value)));
    }

    pub fn ret_void(&self) {
        built(self.0.build_return(None));
    }

    pub fn unreachable(&self) {
        built(self.0.build_unreachable());
    }

    /// Inline assembly that has no effect but to turn `value` into another of its type.
    pub fn pure_assembly(&self, text: &str, constraints: &str, value: Value) -> Value {
        let signature = value.ty().function(&[value.ty()]);
        let (has_effects, aligns_stack, dialect, can_throw) = (false, false, Some(InlineAsmDialect::ATT), false);
        let code = self.context().inkwell().create_inline_asm(
            signature.inkwell_function(),
            text.into(),
            constraints.into(),
            has_effects,
            aligns_stack,
            dialect,
            can_throw,
        );
        let call = self.call_value(signature, Value::of(code), &[value]);
        // `memory` with no bits set is `memory(none)`.
        for flag in [Attr::Memory, Attr::NoUnwind, Attr::WillReturn] {
            call.add_attribute(AttrIndex::Function, self.context().flag_attribute(flag));
        }
        call.value()
    }

    /// A load of memory that never changes.
    pub fn load_invariant(&self, ty: Type, address: Value, align: u64) -> Value {
        let load = self.load(ty, address, align);
        load.set_metadata("invariant.load", self.context().md_tuple(&[]));
        load
    }
}
