//! Running a back end in a process of its own.
//!
//! The SPIR-V back end keeps the labels of blocks in a static table, by the address of their function, and never clears
//! it. A second module in one process can thus get ids that clash. A child process starts clean, and if the back end
//! crashes the host does not.

use super::Module;
use super::sys::core::{LLVMDisposeMemoryBuffer, LLVMGetBufferSize, LLVMGetBufferStart};
use super::sys::prelude::{LLVMMemoryBufferRef, LLVMModuleRef};
use super::text::{TextSink, fallible};

unsafe extern "C" {
    fn kerf_emit_object(module: LLVMModuleRef, object: &mut LLVMMemoryBufferRef, failure: TextSink) -> bool;
}

impl Module {
    /// What the back end for its triple makes of it, without optimisation.
    pub fn emit_object(self) -> Result<Vec<u8>, String> {
        let mut object = std::ptr::null_mut();
        fallible(|failure| unsafe { kerf_emit_object(self.0, &mut object, failure) })?;
        unsafe {
            let bytes =
                std::slice::from_raw_parts(LLVMGetBufferStart(object).cast(), LLVMGetBufferSize(object)).to_vec();
            LLVMDisposeMemoryBuffer(object);
            Ok(bytes)
        }
    }
}
