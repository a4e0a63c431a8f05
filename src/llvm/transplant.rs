//! Moving a function's body: to another signature, or into another function.

use super::sys::prelude::{LLVMTypeRef, LLVMValueRef};
use super::{Function, Type, Value};

unsafe extern "C" {
    fn kerf_move_body(function: LLVMValueRef, beside: LLVMValueRef, signature: LLVMTypeRef) -> LLVMValueRef;
}

impl Function {
    /// Makes code built here fit to be moved into `owner`, as far as debug info goes. Until one of the two is erased,
    /// the module does not verify.
    pub fn borrow_scope_of(self, owner: Function) {
        if let Some(scope) = owner.inkwell().get_subprogram() {
            self.inkwell().set_subprogram(scope);
        }
    }

    /// Moves the body of `source` to the end of this function, with `arguments` for its parameters, and erases it. Its
    /// stack slots go to this function's entry block.
    pub fn absorb(self, source: Function, arguments: &[Value]) {
        for (param, &argument) in source.params().zip(arguments) {
            param.replace_uses_with(argument);
        }
        let slots: Vec<_> = source.entry().instructions().filter_map(|inst| inst.as_alloca()).collect();
        for block in source.inkwell().get_basic_blocks() {
            block.remove_from_function().expect("a block in a function");
            self.inkwell().append_existing_basic_block(block);
        }
        for slot in slots {
            if slot.count().is_constant() {
                slot.move_to_start();
            }
        }
        source.erase();
    }

    /// Moves this unused function's body, whose instructions stay valid, into a new unnamed one with further parameters.
    /// The new one stands just before `beside`, and in its comdat.
    pub fn into_extended(self, beside: Function, extra: &[Type]) -> Function {
        assert!(!self.is_referenced() && self != beside);
        let extended = self.move_body(beside, &[&self.param_types(), extra].concat());
        self.erase();
        extended
    }

    /// A function with these parameter types that takes over the body, attributes and metadata.
    ///
    /// The body still uses each old parameter whose type changed. Replace those, then call [`Function::supplant`].
    pub fn move_body_to_signature(self, params: &[Type]) -> Function {
        assert_eq!(params.len(), self.param_count());
        self.move_body(self, params)
    }

    fn move_body(self, beside: Function, params: &[Type]) -> Function {
        let signature = self.return_type().signature(params, self.value_type().is_variadic());
        Function::from_raw(unsafe { kerf_move_body(self.raw(), beside.raw(), signature.0) })
    }
}
