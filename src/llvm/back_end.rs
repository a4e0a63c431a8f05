//! Running a back end in a process of its own, so that the host survives its crashes.
//!
//! The SPIR-V back end also keeps the labels of blocks in a static table, by the address of their machine function, and
//! never clears it. A second module in one process can thus get ids that clash. So the child frees no machine function.

use inkwell::memory_buffer::MemoryBuffer;

use super::OwnedModule;
use super::sys::prelude::{LLVMMemoryBufferRef, LLVMModuleRef};
use super::text::{TextSink, collect_text};

unsafe extern "C" {
    fn kerf_emit_objects(
        modules: *const LLVMModuleRef,
        count: usize,
        objects: *mut LLVMMemoryBufferRef,
        failure: TextSink,
    ) -> usize;
}

/// A fork takes time in proportion to the host's memory, so one for each kernel would be quadratic. A single child would
/// hold the machine code of all kernels at once.
const MOST_CHILDREN: usize = 8;

/// What the back end for its triple makes of each module, without optimisation. The modules have one context. Nothing
/// follows the first failure.
pub fn emit_objects(modules: &[OwnedModule]) -> Vec<Result<Vec<u8>, String>> {
    let mut results = Vec::new();
    for batch in modules.chunks(modules.len().div_ceil(MOST_CHILDREN).max(1)) {
        let raw: Vec<_> = batch.iter().map(|module| module.0.0).collect();
        let (mut objects, mut made) = (vec![std::ptr::null_mut(); raw.len()], 0);
        let failure = collect_text(|sink| {
            made = unsafe { kerf_emit_objects(raw.as_ptr(), raw.len(), objects.as_mut_ptr(), sink) }
        });
        results
            .extend(objects[..made].iter().map(|&object| Ok(unsafe { MemoryBuffer::new(object) }.as_slice().to_vec())));
        if made < raw.len() {
            results.push(Err(failure));
            break;
        }
    }
    results
}
