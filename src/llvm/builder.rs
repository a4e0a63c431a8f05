//! Emitting instructions. Constant operands fold, so most methods return a plain [`Value`].

use std::ffi::c_char;

use super::sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
use super::sys::core::*;
use super::sys::debuginfo::{LLVMDIBuilderCreateDebugLocation, LLVMGetSubprogram, LLVMInstructionGetDebugLoc};
use super::sys::prelude::LLVMBuilderRef;
use super::text::non_null;
use super::value::raw;
use super::{
    AttrIndex, Attributed, Block, Call, Context, FloatPredicate, Function, Global, Inst, IntPredicate, Module, Opcode,
    Phi, Type, Value,
};

pub(super) const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder(inkwell::builder::Builder<'static>);

macro_rules! binary_operators {
    ($($method:ident $build:ident),*) => {$(
        pub fn $method(&self, left: Value, right: Value) -> Value {
            assert_eq!(left.ty(), right.ty());
            Value(unsafe { $build(self.raw(), left.0, right.0, UNNAMED) })
        }
    )*};
}

impl Builder {
    fn new(context: Context) -> Builder {
        Builder(unsafe { inkwell::builder::Builder::new(LLVMCreateBuilderInContext(context.0)) })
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
        entry.instructions().next().map_or_else(|| Builder::at_end(entry), Builder::before)
    }

    /// Gives new instructions the location of `model`, or else line 0: with debug info, the verifier wants every
    /// inlinable call to have one.
    pub fn locate(&self, model: Option<Inst>) {
        let own = model.and_then(|inst| non_null(unsafe { LLVMInstructionGetDebugLoc(inst.raw()) }));
        let artificial = || {
            let scope = non_null(unsafe { LLVMGetSubprogram(self.function().raw()) })?;
            Some(unsafe { LLVMDIBuilderCreateDebugLocation(self.context().0, 0, 0, scope, std::ptr::null_mut()) })
        };
        unsafe { LLVMSetCurrentDebugLocation2(self.raw(), own.or_else(artificial).unwrap_or(std::ptr::null_mut())) }
    }

    pub fn move_before(&self, inst: Inst) {
        unsafe { LLVMPositionBuilderBefore(self.raw(), inst.raw()) };
        self.locate(Some(inst));
    }

    pub fn move_to_end(&self, block: Block) {
        unsafe { LLVMPositionBuilderAtEnd(self.raw(), block.0) }
    }

    pub fn block(&self) -> Block {
        Block(unsafe { LLVMGetInsertBlock(self.raw()) })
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
        add LLVMBuildAdd, add_nuw LLVMBuildNUWAdd, add_nsw LLVMBuildNSWAdd, sub LLVMBuildSub, sub_nuw LLVMBuildNUWSub,
        mul LLVMBuildMul, mul_nuw LLVMBuildNUWMul, udiv LLVMBuildUDiv, urem LLVMBuildURem,
        and LLVMBuildAnd, or LLVMBuildOr, xor LLVMBuildXor, shl LLVMBuildShl, lshr LLVMBuildLShr, ashr LLVMBuildAShr,
        fadd LLVMBuildFAdd, fsub LLVMBuildFSub, fmul LLVMBuildFMul
    );

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        assert_eq!(left.ty(), right.ty());
        Value(unsafe { LLVMBuildBinOp(self.raw(), opcode.into(), left.0, right.0, UNNAMED) })
    }

    pub fn not(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildNot(self.raw(), value.0, UNNAMED) })
    }

    pub fn fneg(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildFNeg(self.raw(), value.0, UNNAMED) })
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
        Value(unsafe { LLVMBuildICmp(self.raw(), predicate.into(), left.0, right.0, UNNAMED) })
    }

    pub fn fcmp(&self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        assert_eq!(left.ty(), right.ty());
        Value(unsafe { LLVMBuildFCmp(self.raw(), predicate.into(), left.0, right.0, UNNAMED) })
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
        Value(unsafe { LLVMBuildCast(self.raw(), opcode.into(), value.0, ty.0, UNNAMED) })
    }

    pub fn bitcast(&self, value: Value, ty: Type) -> Value {
        self.cast(Opcode::BitCast, value, ty)
    }

    pub fn zext_or_trunc(&self, value: Value, ty: Type) -> Value {
        Value(unsafe { LLVMBuildIntCast2(self.raw(), value.0, ty.0, 0, UNNAMED) })
    }

    pub fn sext_or_trunc(&self, value: Value, ty: Type) -> Value {
        Value(unsafe { LLVMBuildIntCast2(self.raw(), value.0, ty.0, 1, UNNAMED) })
    }

    pub fn extract_element(&self, vector: Value, lane: Value) -> Value {
        Value(unsafe { LLVMBuildExtractElement(self.raw(), vector.0, lane.0, UNNAMED) })
    }

    pub fn insert_element(&self, vector: Value, element: Value, lane: Value) -> Value {
        Value(unsafe { LLVMBuildInsertElement(self.raw(), vector.0, element.0, lane.0, UNNAMED) })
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
        Value(unsafe { LLVMBuildInsertValue(self.raw(), aggregate.0, member.0, index as u32, UNNAMED) })
    }

    /// A stack slot in the function's entry block, in the target's address space for those.
    pub fn alloca(&self, ty: Type, align: u64) -> Value {
        let top = Builder::at_start(self.function());
        let slot = Inst::from_raw(unsafe { LLVMBuildAlloca(top.raw(), ty.0, UNNAMED) });
        slot.set_align(align);
        slot.value()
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
        let slot = Inst::from_raw(unsafe { LLVMBuildArrayAlloca(self.raw(), ty.0, count.0, UNNAMED) });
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
        let store = Inst::from_raw(unsafe { LLVMBuildStore(self.raw(), value.0, address.0) });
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
        unsafe { LLVMBuildMemCpy(self.raw(), to.0, align as u32, from.0, align as u32, size.0) };
    }

    pub fn memset_zero(&self, to: Value, size: Value, align: u64) {
        unsafe { LLVMBuildMemSet(self.raw(), to.0, self.context().i8().zero().0, size.0, align as u32) };
    }

    /// Calls with the callee's convention and parameter attributes. A mismatch in either is undefined behaviour.
    pub fn call(&self, callee: Function, args: &[Value]) -> Call {
        let types: Vec<_> = args.iter().take(callee.param_count()).map(|arg| arg.ty()).collect();
        assert_eq!(types, callee.param_types(), "calling {}", callee.value());
        let (signature, count) = (callee.value_type().0, args.len() as u32);
        let call =
            Call::from_raw(unsafe { LLVMBuildCall2(self.raw(), signature, callee.raw(), raw(args), count, UNNAMED) });
        call.set_calling_convention(callee.calling_convention());
        if !callee.is_intrinsic() {
            for place in (0..callee.param_count()).map(AttrIndex::Param).chain([AttrIndex::Return]) {
                call.copy_attributes(place, callee, place);
            }
        }
        call
    }

    /// See [`Module::intrinsic`].
    pub fn intrinsic(&self, name: &str, overloads: &[Type], args: &[Value]) -> Value {
        self.call(self.module().intrinsic(name, overloads), args).value()
    }

    pub fn umin(&self, left: Value, right: Value) -> Value {
        self.intrinsic("llvm.umin", &[left.ty()], &[left, right])
    }

    pub fn umax(&self, left: Value, right: Value) -> Value {
        self.intrinsic("llvm.umax", &[left.ty()], &[left, right])
    }

    /// A copy of `inst`, with its operands, flags and metadata.
    pub fn copy_of(&self, inst: Inst) -> Inst {
        let copy = Inst::from_raw(unsafe { LLVMInstructionClone(inst.raw()) });
        unsafe { LLVMInsertIntoBuilder(self.raw(), copy.raw()) };
        copy
    }

    pub fn phi(&self, ty: Type) -> Phi {
        Phi::from_raw(unsafe { LLVMBuildPhi(self.raw(), ty.0, UNNAMED) })
    }

    pub fn br(&self, to: Block) -> Inst {
        Inst::from_raw(unsafe { LLVMBuildBr(self.raw(), to.0) })
    }

    pub fn cond_br(&self, condition: Value, if_true: Block, if_false: Block) -> Inst {
        Inst::from_raw(unsafe { LLVMBuildCondBr(self.raw(), condition.0, if_true.0, if_false.0) })
    }

    /// A value of type `void`, such as a call's, gives `ret void`.
    pub fn ret(&self, value: Value) {
        if value.ty().is_void() {
            return self.ret_void();
        }
        unsafe { LLVMBuildRet(self.raw(), value.0) };
    }

    pub fn ret_void(&self) {
        unsafe { LLVMBuildRetVoid(self.raw()) };
    }

    pub fn unreachable(&self) {
        unsafe { LLVMBuildUnreachable(self.raw()) };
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
            call.add_attribute(AttrIndex::Function, self.context().flag_attribute(name));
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
