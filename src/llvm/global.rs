//! Symbols, and the global variables among them.

use super::sys::comdat::{LLVMGetComdat, LLVMSetComdat};
use super::sys::core::*;
use super::sys::prelude::LLVMValueRef;
use super::text::non_null;
use super::value::subclass;
use super::{GlobalVisibility, Linkage, Module, Type, Value};

unsafe extern "C" {
    fn kerf_is_interposable(symbol: LLVMValueRef) -> bool;
    fn kerf_remove_dead_constant_users(symbol: LLVMValueRef);
    fn kerf_take_name(to: LLVMValueRef, from: LLVMValueRef);
    fn kerf_adopt_debug_info(whole: LLVMValueRef, part: LLVMValueRef, offset: i64);
}

subclass!(
    /// A function, global variable or alias.
    Symbol: Value, as_symbol if LLVMIsAGlobalValue
);

impl Symbol {
    pub fn module(self) -> Module {
        Module(unsafe { LLVMGetGlobalParent(self.raw()) })
    }

    /// A variable's contents, or a function's signature.
    pub fn value_type(self) -> Type {
        Type(unsafe { LLVMGlobalGetValueType(self.raw()) })
    }

    pub fn address_space(self) -> u32 {
        self.ty().address_space().expect("a symbol is a pointer")
    }

    pub fn is_defined(self) -> bool {
        !self.inkwell().is_declaration()
    }

    /// Whether the definition in this module is the one that will run: the linker cannot swap it.
    pub fn is_final(self) -> bool {
        self.is_defined() && !unsafe { kerf_is_interposable(self.raw()) }
    }

    pub fn linkage(self) -> Linkage {
        self.inkwell().get_linkage()
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::Internal | Linkage::Private)
    }

    /// Whether any other file that needs it has a definition of its own.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self.linkage(), Linkage::LinkOnceODR | Linkage::AvailableExternally)
    }

    pub fn set_linkage(self, linkage: Linkage) {
        self.inkwell().set_linkage(linkage);
    }

    /// Makes a definition internal, and takes it out of its comdat.
    pub fn internalize(self) {
        self.set_linkage(Linkage::Internal);
        if self.as_function().is_some() || self.as_global().is_some() {
            unsafe { LLVMSetComdat(self.raw(), std::ptr::null_mut()) }
        }
    }

    /// Gives a function or variable the linkage, visibility and comdat of another.
    pub fn link_like(self, model: Symbol) {
        self.set_linkage(model.linkage());
        self.copy_visibility_from(model);
        unsafe { LLVMSetComdat(self.raw(), LLVMGetComdat(model.raw())) }
    }

    pub fn copy_visibility_from(self, other: Symbol) {
        self.set_visibility(other.inkwell().get_visibility());
    }

    pub fn set_visibility(self, visibility: GlobalVisibility) {
        self.inkwell().set_visibility(visibility);
    }

    pub fn section(self) -> String {
        self.inkwell().get_section().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Whether anything uses it, not counting constant expressions that are themselves unused.
    pub fn is_referenced(self) -> bool {
        unsafe { kerf_remove_dead_constant_users(self.raw()) };
        self.is_used()
    }
}

subclass!(
    /// A global variable.
    Global: Symbol, as_global if LLVMIsAGlobalVariable
);

impl Global {
    pub fn initializer(self) -> Option<Value> {
        non_null(unsafe { LLVMGetInitializer(self.raw()) }).map(Value)
    }

    pub fn set_initializer(self, value: Value) {
        assert_eq!(value.ty(), self.value_type());
        self.inkwell().set_initializer(&value);
    }

    /// Declared `constant`.
    pub fn is_read_only(self) -> bool {
        self.inkwell().is_constant()
    }

    pub fn set_read_only(self, read_only: bool) {
        self.inkwell().set_constant(read_only);
    }

    pub fn is_thread_local(self) -> bool {
        self.inkwell().is_thread_local()
    }

    pub fn is_externally_initialized(self) -> bool {
        self.inkwell().is_externally_initialized()
    }

    pub fn set_externally_initialized(self) {
        self.inkwell().set_externally_initialized(true);
    }

    /// The declared alignment, if any.
    pub fn align(self) -> Option<u64> {
        Some(self.inkwell().get_alignment().into()).filter(|&align| align != 0)
    }

    pub fn set_align(self, align: u64) {
        self.inkwell().set_alignment(align as u32);
    }

    pub fn erase(self) {
        assert!(!self.is_referenced(), "erasing {}, which is in use", self.value());
        unsafe { LLVMDeleteGlobal(self.raw()) }
    }

    /// What LLVM gives a definition that states no alignment, and so what its optimiser relies on.
    pub fn preferred_align(self) -> u64 {
        assert!(self.is_defined());
        self.module().data_layout().inkwell().get_preferred_alignment_of_global(&self.inkwell()).into()
    }

    /// Whether the linker may keep another module's copy of it instead.
    pub fn is_in_comdat(self) -> bool {
        self.inkwell().get_comdat().is_some()
    }

    /// The constant address of the byte at `offset`.
    pub fn byte_address(self, offset: u64) -> Value {
        let context = self.context();
        let mut index = self.module().data_layout().int_ptr(context, self.address_space()).const_int(offset).0;
        Value(unsafe { LLVMConstInBoundsGEP2(context.i8().0, self.raw(), &mut index, 1) })
    }

    /// Takes over the debug info of a variable that now lives at `offset` in this one.
    pub fn adopt_debug_info(self, part: Global, offset: u64) {
        unsafe { kerf_adopt_debug_info(self.raw(), part.raw(), offset as i64) }
    }

    /// An alias of `address` that takes this variable's name, linkage and visibility.
    pub fn yield_name_to_alias(self, address: Value) -> Symbol {
        let (module, ty) = (self.module().0, self.value_type().0);
        let alias =
            Symbol::from_raw(unsafe { LLVMAddAlias2(module, ty, self.address_space(), address.0, c"".as_ptr()) });
        alias.set_linkage(self.linkage());
        alias.copy_visibility_from(*self);
        unsafe { kerf_take_name(alias.raw(), self.raw()) };
        alias
    }
}

impl Value {
    /// What an alias stands for.
    pub fn aliasee(self) -> Option<Value> {
        self.is_a(LLVMIsAGlobalAlias).then(|| self.operand(0))
    }
}
