//! Modules: the host's, which kerf borrows, and those that it reads or clones.

use std::ops::Deref;

use inkwell::targets::{TargetData, TargetTriple};
use inkwell::values::{AsValueRef, MetadataValue};

use super::interop::inkwell_space;
use super::sys::bit_reader::LLVMGetBitcodeModuleInContext2;
use super::sys::core::*;
use super::sys::prelude::{LLVMContextRef, LLVMMetadataRef, LLVMModuleRef, LLVMValueRef};
use super::sys::target::LLVMGetModuleDataLayout;
use super::text::{Text, TextSink, fallible, non_null};
use super::{Context, DataLayout, Function, Global, Linkage, Metadata, Symbol, Type, Value, types};

unsafe extern "C" {
    fn kerf_read_module(context: LLVMContextRef, path: Text, failure: TextSink) -> LLVMModuleRef;
    fn kerf_link_module(into: LLVMModuleRef, from: LLVMModuleRef, only_needed: bool, failure: TextSink) -> bool;
    fn kerf_named_metadata(module: LLVMModuleRef, name: Text, index: u32) -> LLVMMetadataRef;
    fn kerf_clear_named_metadata(module: LLVMModuleRef, name: Text);
    fn kerf_erase_named_metadata(module: LLVMModuleRef, name: Text);
    fn kerf_named_global(module: LLVMModuleRef, name: Text) -> LLVMValueRef;
    fn kerf_keep_alive(module: LLVMModuleRef, symbol: LLVMValueRef);
    fn kerf_stop_keeping_alive(module: LLVMModuleRef, symbols: *const Symbol, count: usize);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Module(pub(super) LLVMModuleRef);

impl Module {
    pub fn context(self) -> Context {
        Context(self.inkwell().get_context().raw())
    }

    /// As the front end was given it.
    pub fn source_file(self) -> String {
        self.inkwell().get_source_file_name().to_string_lossy().into_owned()
    }

    pub fn triple(self) -> String {
        self.inkwell().get_triple().as_str().to_string_lossy().into_owned()
    }

    pub fn set_triple(self, triple: &str) {
        self.inkwell().set_triple(&TargetTriple::create(triple));
    }

    pub fn data_layout(self) -> DataLayout {
        DataLayout(unsafe { LLVMGetModuleDataLayout(self.0) })
    }

    pub fn data_layout_text(self) -> String {
        self.inkwell().get_data_layout().as_str().to_string_lossy().into_owned()
    }

    pub fn set_data_layout_text(self, text: &str) {
        self.inkwell().set_data_layout(&TargetData::create(text).get_data_layout());
    }

    /// In module order. The current one may be erased.
    pub fn functions(self) -> impl Iterator<Item = Function> {
        self.inkwell().get_functions().map(Function::of)
    }

    /// In module order. The current one may be erased.
    pub fn globals(self) -> impl Iterator<Item = Global> {
        self.inkwell().get_globals().map(|global| Global::from_raw(global.as_value_ref()))
    }

    /// Functions, then variables, then aliases.
    pub fn symbols(self) -> impl Iterator<Item = Symbol> {
        let first_alias = non_null(unsafe { LLVMGetFirstGlobalAlias(self.0) });
        let aliases = std::iter::successors(first_alias, |&alias| non_null(unsafe { LLVMGetNextGlobalAlias(alias) }));
        self.functions()
            .map(|function| *function)
            .chain(self.globals().map(|global| *global))
            .chain(aliases.map(Symbol::from_raw))
    }

    pub fn symbol(self, name: &str) -> Option<Symbol> {
        non_null(unsafe { kerf_named_global(self.0, name.into()) }).map(Symbol::from_raw)
    }

    pub fn function(self, name: &str) -> Option<Function> {
        self.symbol(name)?.as_function()
    }

    pub fn global(self, name: &str) -> Option<Global> {
        self.symbol(name)?.as_global()
    }

    /// LLVM adds a suffix to a name that is taken.
    pub fn add_function(self, name: &str, signature: Type, linkage: Linkage) -> Function {
        let function = Function::of(self.inkwell().add_function(name, signature.inkwell_function(), Some(linkage)));
        // inkwell ends a name at a NUL.
        function.set_name(name);
        function
    }

    /// The function of this name and type. If there is none yet, `describe` gets a new declaration.
    pub fn declare(self, name: &str, signature: Type, describe: impl FnOnce(Function)) -> Function {
        if let Some(known) = self.function(name)
            && known.value_type() == signature
        {
            return known;
        }
        let function = self.add_function(name, signature, Linkage::External);
        describe(function);
        function
    }

    /// LLVM adds a suffix to a name that is taken.
    pub fn add_global(self, name: &str, ty: Type, address_space: u32, linkage: Linkage) -> Global {
        let added = self.inkwell().add_global(ty, Some(inkwell_space(address_space)), "");
        let global = Global::from_raw(added.as_value_ref());
        global.set_name(name);
        global.set_linkage(linkage);
        global
    }

    pub fn add_constant(self, name: &str, value: Value, linkage: Linkage) -> Global {
        let global = self.add_global(name, value.ty(), 0, linkage);
        global.set_initializer(value);
        global.set_read_only(true);
        global
    }

    /// Declares an intrinsic, given its name without suffixes and the types that it is overloaded on.
    pub fn intrinsic(self, name: &str, overloads: &[Type]) -> Function {
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        assert_ne!(id, 0, "LLVM {} has no intrinsic {name}", super::VERSION);
        Function::from_raw(unsafe { LLVMGetIntrinsicDeclaration(self.0, id, types::raw(overloads), overloads.len()) })
    }

    pub fn has_named_metadata(self, name: &str) -> bool {
        !unsafe { LLVMGetNamedMetadata(self.0, name.as_ptr().cast(), name.len()) }.is_null()
    }

    /// Empty if there is no such list.
    pub fn named_metadata(self, name: &str) -> Vec<Metadata> {
        let node = |index| non_null(unsafe { kerf_named_metadata(self.0, name.into(), index) }).map(Metadata);
        (0..).map_while(node).collect()
    }

    pub fn append_named_metadata(self, name: &str, node: Metadata) {
        let node = unsafe { MetadataValue::new(LLVMMetadataAsValue(self.context().0, node.0)) };
        self.inkwell().add_global_metadata(name, &node).expect("a node");
    }

    /// Replaces a list's operands. No list is created just to be empty.
    pub fn set_named_metadata(self, name: &str, nodes: &[Metadata]) {
        if self.named_metadata(name) != nodes {
            unsafe { kerf_clear_named_metadata(self.0, name.into()) };
            for &node in nodes {
                self.append_named_metadata(name, node);
            }
        }
    }

    pub fn erase_named_metadata(self, name: &str) {
        unsafe { kerf_erase_named_metadata(self.0, name.into()) }
    }

    pub fn flag(self, key: &str) -> Option<Metadata> {
        self.inkwell().get_flag(key).map(|flag| Value::of(flag).to_metadata())
    }

    /// Adds to `llvm.compiler.used`.
    pub fn keep_alive(self, symbol: Symbol) {
        unsafe { kerf_keep_alive(self.0, symbol.raw()) }
    }

    /// Removes from `llvm.used` and `llvm.compiler.used`.
    pub fn stop_keeping_alive(self, symbols: &[Symbol]) {
        unsafe { kerf_stop_keeping_alive(self.0, symbols.as_ptr(), symbols.len()) }
    }

    /// The verifier's complaints, if it has any.
    pub fn verify(self) -> Result<(), String> {
        self.inkwell().verify().map_err(|complaints| complaints.to_string())
    }

    /// A copy in the same context.
    pub fn duplicate(self) -> OwnedModule {
        OwnedModule(Module(unsafe { LLVMCloneModule(self.0) }))
    }

    /// Links all of `other` in. A failure may leave this module half linked, so try it on a duplicate first.
    pub fn link(self, other: OwnedModule) -> Result<(), String> {
        self.link_in(other, false)
    }

    /// Like [`Module::link`], but takes only what this module declares.
    pub fn link_needed(self, other: OwnedModule) -> Result<(), String> {
        self.link_in(other, true)
    }

    fn link_in(self, other: OwnedModule, only_needed: bool) -> Result<(), String> {
        fallible(|failure| unsafe { kerf_link_module(self.0, other.release(), only_needed, failure) })
    }
}

/// A module that goes away with this value.
pub struct OwnedModule(pub(super) Module);

impl OwnedModule {
    /// Reads and verifies a file of bitcode or textual IR.
    pub fn read(context: Context, path: &str) -> Result<OwnedModule, String> {
        let mut raw = std::ptr::null_mut();
        fallible(|failure| {
            raw = unsafe { kerf_read_module(context.0, path.into(), failure) };
            !raw.is_null()
        })?;
        let module = OwnedModule(Module(raw));
        module.verify()?;
        Ok(module)
    }

    fn release(self) -> LLVMModuleRef {
        std::mem::ManuallyDrop::new(self).0.0
    }

    /// Reads only the declarations. Linking the module reads the bodies that it takes.
    pub fn read_lazily(context: Context, bitcode: &'static [u8]) -> Option<OwnedModule> {
        let mut module = std::ptr::null_mut();
        let failed = unsafe {
            let buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode.as_ptr().cast(), bitcode.len(), c"".as_ptr(), 0);
            LLVMGetBitcodeModuleInContext2(context.0, buffer, &mut module)
        };
        (failed == 0).then(|| OwnedModule(Module(module)))
    }
}

impl Deref for OwnedModule {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.0
    }
}

impl Drop for OwnedModule {
    fn drop(&mut self) {
        unsafe { LLVMDisposeModule(self.0.0) }
    }
}
