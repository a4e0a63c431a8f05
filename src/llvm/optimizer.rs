//! Running LLVM's own passes from inside one of kerf's.

use std::cell::OnceCell;
use std::ffi::c_void;

use super::sys::prelude::{LLVMModuleRef, LLVMValueRef};
use super::text::{Text, TextSink, fallible};
use super::{Function, Module};

unsafe extern "C" {
    fn kerf_optimizer_new(module: LLVMModuleRef) -> *mut c_void;
    fn kerf_optimizer_delete(optimizer: *mut c_void);
    fn kerf_optimize_function(optimizer: *mut c_void, function: LLVMValueRef, passes: Text, failure: TextSink) -> bool;
    fn kerf_optimize_module(optimizer: *mut c_void, module: LLVMModuleRef, passes: Text, failure: TextSink) -> bool;
}

/// Runs pipelines, written as for `opt -passes`, for one module's target. It does not skip `optnone` functions.
/// `linear-instcombine` is InstCombine without its quadratic case.
/// The first run takes a while to set up, so keep one for the whole pass.
pub struct Optimizer {
    raw: OnceCell<*mut c_void>,
    module: Module,
}

impl Optimizer {
    pub fn new(module: Module) -> Optimizer {
        Optimizer { raw: OnceCell::new(), module }
    }

    fn raw(&self) -> *mut c_void {
        *self.raw.get_or_init(|| unsafe { kerf_optimizer_new(self.module.0) })
    }

    pub fn run_on(&self, function: Function, passes: &str) {
        assert!(function.is_defined());
        fallible(|failure| unsafe { kerf_optimize_function(self.raw(), function.raw(), passes.into(), failure) })
            .expect("kerf's own pipelines parse");
    }

    pub fn run_on_module(&self, passes: &str) {
        fallible(|failure| unsafe { kerf_optimize_module(self.raw(), self.module.0, passes.into(), failure) })
            .expect("kerf's own pipelines parse");
    }
}

impl Drop for Optimizer {
    fn drop(&mut self) {
        if let Some(&raw) = self.raw.get() {
            unsafe { kerf_optimizer_delete(raw) }
        }
    }
}
