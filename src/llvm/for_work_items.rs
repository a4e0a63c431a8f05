//! Facts about values, scoped fences, retyped parameters, and NVPTX spellings that differ between versions of LLVM.

use std::ops::RangeInclusive;

use super::sys::LLVMAtomicOrdering;
use super::sys::prelude::{LLVMBuilderRef, LLVMTypeRef, LLVMValueRef};
use super::text::Text;
use super::{AtomicOrdering, Builder, Function, Inst, Type, Value};

unsafe extern "C" {
    fn kerf_fence_in_scope(builder: LLVMBuilderRef, order: LLVMAtomicOrdering, scope: Text);
    fn kerf_retype_parameters(function: LLVMValueRef, signature: LLVMTypeRef) -> LLVMValueRef;
}

const BEFORE_LLVM_21: bool = cfg!(any(feature = "llvm19", feature = "llvm20"));

impl Builder {
    /// A load of memory that never changes.
    pub fn load_invariant(&self, ty: Type, address: Value, align: u64) -> Value {
        let load = self.load(ty, address, align);
        load.set_metadata("invariant.load", self.context().md_tuple(&[]));
        load
    }

    pub fn fence_in_scope(&self, order: AtomicOrdering, scope: &str) {
        unsafe { kerf_fence_in_scope(self.raw(), order.into(), scope.into()) }
    }

    /// `bar.sync 0`
    pub fn nvptx_barrier(&self) {
        if BEFORE_LLVM_21 {
            self.intrinsic("llvm.nvvm.barrier0", &[], &[]);
        } else {
            self.intrinsic("llvm.nvvm.barrier.cta.sync.aligned.all", &[], &[self.i32(0)]);
        }
    }
}

impl Inst {
    /// Of a load or call that gives integers: a lane outside these unsigned bounds is poison.
    pub fn set_bounds(self, bounds: RangeInclusive<u64>) {
        let ty = self.ty().scalar();
        let largest = ty.all_ones().as_u64().expect("an integer of at most 64 bits");
        let [first, after] = [*bounds.start(), largest.min(*bounds.end()).wrapping_add(1)].map(|end| ty.const_int(end));
        if first != after {
            self.set_metadata("range", self.context().md_tuple(&[first.to_metadata(), after.to_metadata()]));
        }
    }
}

/// What an NVPTX kernel says about the blocks that it is launched with.
#[derive(Clone, Copy)]
pub enum BlockSize {
    /// `.reqntid`
    Exactly,
    /// `.maxntid`
    AtMost,
}

impl Function {
    /// A function with these parameter types that takes over the body, attributes and metadata.
    ///
    /// The body still uses each old parameter whose type changed. Replace those, then call [`Function::supplant`].
    pub fn move_body_to_signature(self, params: &[Type]) -> Function {
        assert_eq!(params.len(), self.param_count());
        Function::from_raw(unsafe { kerf_retype_parameters(self.raw(), self.return_type().function(params).0) })
    }

    /// Leaves a kernel that has either directive alone, since PTX allows only one. Returns whether it added one.
    pub fn set_block_size(self, kind: BlockSize, size: [u32; 3]) -> bool {
        const DIRECTIVES: [&str; 2] = ["reqntid", "maxntid"];
        if DIRECTIVES.iter().any(|directive| self.has_nvvm_directive(directive)) {
            return false;
        }
        let (directive, context) = (DIRECTIVES[kind as usize], self.context());
        if BEFORE_LLVM_21 {
            for (axis, size) in ["x", "y", "z"].into_iter().zip(size) {
                let entry =
                    [self.to_metadata(), context.md_string(&format!("{directive}{axis}")), context.md_i32(size)];
                self.module().append_named_metadata("nvvm.annotations", context.md_tuple(&entry));
            }
        } else {
            self.set_setting(&format!("nvvm.{directive}"), &size.map(|size| size.to_string()).join(","));
        }
        true
    }

    fn has_nvvm_directive(self, directive: &str) -> bool {
        if !BEFORE_LLVM_21 {
            return self.setting(&format!("nvvm.{directive}")).is_some();
        }
        let (own, key) = (self.to_metadata(), self.context().md_string(&format!("{directive}x")));
        let mut entries = self.module().named_metadata("nvvm.annotations").into_iter().filter_map(|e| e.as_tuple());
        entries.any(|entry| entry.first() == Some(&own) && entry.contains(&key))
    }
}
