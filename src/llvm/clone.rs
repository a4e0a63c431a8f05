//! Cloning functions, changing their signatures, and inlining.

use std::collections::HashSet;
use std::ffi::c_void;

use super::sys::prelude::{LLVMTypeRef, LLVMValueRef};
use super::text::{Found, collect_values};
use super::{Call, Function, Module, Opcode, Type, types};

unsafe extern "C" {
    fn kerf_clone_function(original: LLVMValueRef, extra: *mut LLVMTypeRef, count: usize) -> LLVMValueRef;
    fn kerf_copy_type_ids(to: LLVMValueRef, from: LLVMValueRef);
    fn kerf_can_inline(function: LLVMValueRef) -> bool;
    fn kerf_inline_call(call: LLVMValueRef, target: *mut c_void, found: Found) -> bool;
    fn kerf_describe_like(generated: LLVMValueRef, model: LLVMValueRef);
}

impl Function {
    /// A copy with further parameters at the end, which keeps linkage, attributes, metadata and debug info.
    pub fn clone_with_params(self, name: &str, extra: &[Type]) -> Function {
        assert!(self.is_defined());
        let copy = Function::from_raw(unsafe { kerf_clone_function(self.raw(), types::raw(extra), extra.len()) });
        copy.set_name(name);
        copy
    }

    /// Whether a copy would jump to the original's blocks, whose addresses may be stored anywhere.
    pub fn has_computed_jump(self) -> bool {
        self.instructions().any(|inst| inst.is(Opcode::IndirectBr))
    }

    /// An internal copy.
    pub fn clone_as(self, name: &str) -> Function {
        let copy = self.clone_with_params(name, &[]);
        copy.internalize();
        copy
    }

    /// Takes over the name and the uses of `old`, which is erased. Calls must fit the new signature.
    pub fn supplant(self, old: Function) {
        let name = old.name();
        old.replace_uses_with(self.value());
        old.erase();
        self.set_name(&name);
    }

    /// Copies what control-flow integrity checks before an indirect call.
    pub fn copy_type_ids_from(self, other: Function) {
        unsafe { kerf_copy_type_ids(self.raw(), other.raw()) }
    }

    pub fn has_debug_info(self) -> bool {
        self.inkwell().get_subprogram().is_some()
    }

    /// Gives a generated function artificial debug info beside `model`'s, so that code inlined into it keeps its
    /// lines. Call this before building the body.
    pub fn describe_like(self, model: Function) {
        unsafe { kerf_describe_like(self.raw(), model.raw()) }
    }

    /// Inlines every call that `wanted` accepts, and then the calls which that brings in. Calls stay if they are
    /// recursive, if the callee's body is not final, or once `budget` instructions have been copied.
    pub fn inline_calls(self, mut budget: usize, wanted: impl Fn(Call, Function) -> bool) {
        enum Step {
            Enter(Call),
            Leave(Function),
        }
        // The functions whose copies enclose the current call. Inlining one of them again would never end.
        let mut open = HashSet::from([self]);
        let mut steps: Vec<_> = self.calls().map(Step::Enter).collect();
        while let Some(step) = steps.pop() {
            let call = match step {
                Step::Enter(call) => call,
                Step::Leave(callee) => {
                    open.remove(&callee);
                    continue;
                }
            };
            let Some(callee) = call.callee().filter(|&callee| callee.is_final() && !open.contains(&callee)) else {
                continue;
            };
            if !wanted(call, callee) {
                continue;
            }
            let Some(left) = budget.checked_sub(callee.instructions().count()) else { continue };
            if let Some(revealed) = call.inline() {
                budget = left;
                open.insert(callee);
                steps.push(Step::Leave(callee));
                steps.extend(revealed.into_iter().map(Step::Enter));
            }
        }
    }
}

impl Call {
    /// Replaces the call with the callee's body, if LLVM can, and returns the calls in that copy.
    pub fn inline(self) -> Option<Vec<Call>> {
        let callee = self.callee()?;
        if !callee.is_defined() || !unsafe { kerf_can_inline(callee.raw()) } {
            return None;
        }
        let mut inlined = false;
        let revealed = collect_values(|target, found| inlined = unsafe { kerf_inline_call(self.raw(), target, found) });
        inlined.then(|| revealed.into_iter().map(Call::from_raw).collect())
    }
}

/// Room for an analysis to experiment: every function added to the module from now on goes away with this value.
pub struct Scratch {
    module: Module,
    last: Option<Function>,
}

impl Scratch {
    /// The module's last function must outlive the scratch.
    pub fn new(module: Module) -> Scratch {
        Scratch { module, last: module.inkwell().get_last_function().map(Function::of) }
    }

    /// Leaves the functions in the module after all.
    pub fn keep(self) {
        std::mem::forget(self);
    }

    fn added(&self) -> Vec<Function> {
        let Some(last) = self.last else { return self.module.functions().collect() };
        let from_last = std::iter::successors(Some(last.inkwell()), |function| function.get_next_function());
        from_last.skip(1).map(Function::of).collect()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // They may call each other, so all bodies go first.
        let added = self.added();
        for function in &added {
            function.delete_body();
        }
        for function in added {
            if !function.is_referenced() {
                function.erase();
            }
        }
    }
}
