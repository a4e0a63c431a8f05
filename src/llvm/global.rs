//! Symbols, and the global variables among them.

use super::sys::LLVMUnnamedAddr;
use super::sys::comdat::LLVMSetComdat;
use super::sys::core::*;
use super::sys::prelude::LLVMValueRef;
use super::text::{copy_c_string, non_null};
use super::value::subclass;
use super::{GlobalVisibility, Linkage, Module, Type, Value};

unsafe extern "C" {
    fn kerf_is_interposable(symbol: LLVMValueRef) -> bool;
    fn kerf_remove_dead_constant_users(symbol: LLVMValueRef);
    fn kerf_set_dso_local(symbol: LLVMValueRef);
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
        unsafe { LLVMGetPointerAddressSpace(self.ty().0) }
    }

    pub fn is_defined(self) -> bool {
        unsafe { LLVMIsDeclaration(self.raw()) == 0 }
    }

    /// Whether the definition in this module is the one that will run: the linker cannot swap it.
    pub fn is_final(self) -> bool {
        self.is_defined() && !unsafe { kerf_is_interposable(self.raw()) }
    }

    pub fn linkage(self) -> Linkage {
        unsafe { LLVMGetLinkage(self.raw()) }.into()
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::Internal | Linkage::Private)
    }

    pub fn set_linkage(self, linkage: Linkage) {
        unsafe { LLVMSetLinkage(self.raw(), linkage.into()) }
    }

    /// Makes a definition internal, and takes it out of its comdat.
    pub fn internalize(self) {
        self.set_linkage(Linkage::Internal);
        if self.as_function().is_some() || self.as_global().is_some() {
            unsafe { LLVMSetComdat(self.raw(), std::ptr::null_mut()) }
        }
    }

    pub fn copy_visibility_from(self, other: Symbol) {
        unsafe { LLVMSetVisibility(self.raw(), LLVMGetVisibility(other.raw())) }
    }

    pub fn set_visibility(self, visibility: GlobalVisibility) {
        unsafe { LLVMSetVisibility(self.raw(), visibility.into()) }
    }

    pub fn set_dso_local(self) {
        unsafe { kerf_set_dso_local(self.raw()) }
    }

    pub fn section(self) -> String {
        unsafe { copy_c_string(LLVMGetSection(self.raw())) }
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
        unsafe { LLVMSetInitializer(self.raw(), value.0) }
    }

    /// Declared `constant`.
    pub fn is_read_only(self) -> bool {
        unsafe { LLVMIsGlobalConstant(self.raw()) != 0 }
    }

    pub fn set_read_only(self, read_only: bool) {
        unsafe { LLVMSetGlobalConstant(self.raw(), read_only.into()) }
    }

    pub fn is_thread_local(self) -> bool {
        unsafe { LLVMIsThreadLocal(self.raw()) != 0 }
    }

    pub fn is_externally_initialized(self) -> bool {
        unsafe { LLVMIsExternallyInitialized(self.raw()) != 0 }
    }

    pub fn set_externally_initialized(self) {
        unsafe { LLVMSetExternallyInitialized(self.raw(), 1) }
    }

    pub fn set_unnamed_address(self) {
        unsafe { LLVMSetUnnamedAddress(self.raw(), LLVMUnnamedAddr::LLVMGlobalUnnamedAddr) }
    }

    /// The declared alignment, if any.
    pub fn align(self) -> Option<u64> {
        Some(unsafe { LLVMGetAlignment(self.raw()) }.into()).filter(|&align| align != 0)
    }

    pub fn set_align(self, align: u64) {
        unsafe { LLVMSetAlignment(self.raw(), align as u32) }
    }

    pub fn erase(self) {
        assert!(!self.is_referenced(), "erasing {}, which is in use", self.value());
        unsafe { LLVMDeleteGlobal(self.raw()) }
    }
}
