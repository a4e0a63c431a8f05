//! What resource layout asks of LLVM: kernel annotations, struct packing, and moving variables into one another.

use std::collections::HashMap;

use super::sys::comdat::LLVMGetComdat;
use super::sys::core::*;
use super::sys::prelude::LLVMValueRef;
use super::sys::target::{LLVMPreferredAlignmentOfGlobal, LLVMTargetDataRef};
use super::{DataLayout, Function, Global, Module, Symbol, Type, TypeKind, Value};

unsafe extern "C" {
    fn kerf_optimize_layout(sizes: *const u64, aligns: *const u64, count: usize, offsets: *mut u64);
    fn kerf_fold_constant(constant: LLVMValueRef, layout: LLVMTargetDataRef) -> LLVMValueRef;
    fn kerf_take_name(to: LLVMValueRef, from: LLVMValueRef);
    fn kerf_adopt_debug_info(whole: LLVMValueRef, part: LLVMValueRef, offset: i64);
    fn kerf_substitute_constants(
        functions: *const Function,
        function_count: usize,
        old: *const Value,
        new: *const Value,
        count: usize,
    );
}

/// The offsets that LLVM's struct-packing heuristic gives to fields of these sizes and alignments.
pub fn optimized_offsets(fields: impl Iterator<Item = (u64, u64)>) -> Vec<u64> {
    let (sizes, aligns): (Vec<_>, Vec<_>) = fields.unzip();
    assert!(aligns.iter().all(|align| align.is_power_of_two()));
    let mut offsets = vec![0; sizes.len()];
    unsafe { kerf_optimize_layout(sizes.as_ptr(), aligns.as_ptr(), sizes.len(), offsets.as_mut_ptr()) };
    offsets
}

/// Replaces each first constant with the second in these functions alone, inside constant expressions too.
pub fn substitute_constants(functions: &[Function], pairs: impl Iterator<Item = (Value, Value)>) {
    let (old, new): (Vec<_>, Vec<_>) = pairs.unzip();
    assert!(old.iter().zip(&new).all(|(old, new)| old.ty() == new.ty() && new.is_constant()));
    unsafe { kerf_substitute_constants(functions.as_ptr(), functions.len(), old.as_ptr(), new.as_ptr(), old.len()) }
}

impl Module {
    /// The entries of `!nvvm.annotations`, by function and key. Since LLVM 21 those that describe kernels are calling
    /// conventions and attributes, and older files are upgraded as they are read.
    pub fn nvvm_annotations(self) -> HashMap<(Function, String), u64> {
        let mut entries = HashMap::new();
        if cfg!(any(feature = "llvm19", feature = "llvm20")) {
            for fields in self.named_metadata("nvvm.annotations").into_iter().filter_map(|node| node.as_tuple()) {
                let Some(function) = fields.first().and_then(|first| first.as_value()?.as_function()) else { continue };
                let pairs = fields[1..].chunks_exact(2);
                entries.extend(pairs.filter_map(|pair| Some(((function, pair[0].as_string()?), pair[1].as_u64()?))));
            }
        }
        entries
    }
}

impl Type {
    /// The integer parameters of a `target(...)` type; nothing for other types.
    pub fn target_integers(self) -> Vec<u32> {
        let count =
            if self.kind() == TypeKind::Target { unsafe { LLVMGetTargetExtTypeNumIntParams(self.0) } } else { 0 };
        (0..count).map(|index| unsafe { LLVMGetTargetExtTypeIntParam(self.0, index) }).collect()
    }
}

impl Value {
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

    /// What an alias stands for.
    pub fn aliasee(self) -> Option<Value> {
        (!unsafe { LLVMIsAGlobalAlias(self.0) }.is_null()).then(|| self.operand(0))
    }
}

impl Global {
    /// What LLVM gives a definition that states no alignment, and so what its optimiser relies on.
    pub fn preferred_align(self) -> u64 {
        assert!(self.is_defined());
        unsafe { LLVMPreferredAlignmentOfGlobal(self.module().data_layout().0, self.raw()) }.into()
    }

    /// Whether the linker may keep another module's copy of it instead.
    pub fn is_in_comdat(self) -> bool {
        !unsafe { LLVMGetComdat(self.raw()) }.is_null()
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
        alias.set_visibility(unsafe { LLVMGetVisibility(self.raw()) }.into());
        unsafe { kerf_take_name(alias.raw(), self.raw()) };
        alias
    }
}
