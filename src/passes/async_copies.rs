//! Defines OpenCL's asynchronous copies for a GPU. A copy happens at once, shared among the work-items, and waiting for
//! it is a barrier.
//!
//! ```text
//! before:  declare void @_Z17wait_group_eventsiPU3AS59ocl_event(i32, ptr addrspace(5))
//! after:   define internal void @_Z17wait_group_eventsiPU3AS59ocl_event(i32, ptr addrspace(5)) alwaysinline {
//!            fence syncscope("workgroup") release
//!            call void @llvm.amdgcn.s.barrier()
//!            fence syncscope("workgroup") acquire
//! ```
//!
//! Definitions that were linked in from libclc are replaced. On AMDGPU its copy skips elements in a group that is smaller
//! than the enqueued size, and its wait takes only the generic pointer of OpenCL C 2.0.
//!
//! Leaves: calls of `get_local_id` and `get_local_size`, for `kerf-work-items`, and the module's own definitions.
//! Try it: opt -load-pass-plugin=./libkerf.so -passes=kerf-async-copies -S kernel.ll

use super::{Definition, NoOptions, Phase};
use crate::builtins;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Attr, Function, Result};
use crate::target::queries::is_standard;

pub const PASS: Definition = Definition {
    name: "kerf-async-copies",
    summary: "Define async_work_group_copy, wait_group_events and their kin",
    phase: Phase::Early,
    run: &NoOptions(run),
};

/// Tells kerf's own definitions from a library's, so that a second run changes nothing.
const DEFINED: Attr = Attr::Named("kerf.async-copy");

fn run(session: &Session) -> Result<Changed> {
    let is_pending = |&function: &Function| {
        builtins::is_group_copy(function) && is_standard(function) && function.setting(DEFINED).is_none()
    };
    let pending: Vec<_> = session.module.functions().filter(is_pending).collect();
    if pending.is_empty() {
        return Ok(Changed::No);
    }
    // New functions, since the attributes of a library's definition describe its own body.
    let replacements = builtins::instantiate(session.module, &pending)?;
    for &(old, new) in &replacements {
        let name = old.name();
        old.replace_uses_with(new.value());
        old.erase();
        new.set_name(&name);
        new.add_flag(Attr::NoUnwind);
        new.set_setting(DEFINED, "yes");
    }
    Ok(Changed::from(!replacements.is_empty()))
}
