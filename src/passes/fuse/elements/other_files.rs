//! `KERF_FUSE` plans whose stages are in other files, or call functions that are.
//!
//! The proof that stages are independent needs their bodies. Under full LTO the plan waits for the link, which has all
//! of them. A ThinLTO back end gets only those that happen to be small, so kerf does not count on it.

use super::independence::Independence;
use super::requests;
use crate::kernel::element::{self, Model};
use crate::llvm::{Lto, Module, Remark};

/// Whether the module's plans should be left to the linker. If so, a remark says why.
pub fn wait_for_link(module: Module) -> bool {
    if module.lto() != Some(Lto::Full) || !element::has_marks(module) || module.is_sanitized() {
        return false;
    }
    // Whatever else is wrong, kerf-fuse reports it.
    let Ok(model) = Model::read(module) else { return false };
    let mut proof = Independence::new(&model, false);
    requests::in_source(&model).into_iter().flatten().any(|request| {
        let unseen = |stage| proof.lasting_write(stage)?.1.callee.filter(|callee| !callee.starts_with("llvm."));
        let in_staged = request.stages.iter().filter(|_| request.graph.is_staged()).find_map(unseen);
        let Some(callee) = in_staged.or_else(|| proof.missing_body(&request.stages)) else { return false };
        let message = format!("'{}' waits for the link, since '{callee}' is not in this file", request.name);
        let location = request.graph.location;
        Remark::Applied("LeftToLinker").emit_at(request.stages[0].function, location.as_ref(), &message);
        true
    })
}
