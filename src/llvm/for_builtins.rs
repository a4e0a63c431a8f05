//! Wrappers that only the builtins code needs.

use super::sys::bit_reader::LLVMGetBitcodeModuleInContext2;
use super::sys::core::{LLVMCreateMemoryBufferWithMemoryRange, LLVMGlobalClearMetadata};
use super::{Context, Function, Module, OwnedModule};

/// Reads only the declarations. Linking the module reads the bodies that it takes.
pub fn read_lazily(context: Context, bitcode: &'static [u8]) -> Option<OwnedModule> {
    let mut module = std::ptr::null_mut();
    let failed = unsafe {
        let buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode.as_ptr().cast(), bitcode.len(), c"".as_ptr(), 0);
        LLVMGetBitcodeModuleInContext2(context.0, buffer, &mut module)
    };
    (failed == 0).then(|| OwnedModule(Module(module)))
}

pub fn clear_metadata(function: Function) {
    unsafe { LLVMGlobalClearMetadata(function.raw()) }
}
