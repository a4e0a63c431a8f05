//! The requests that kerf has carried out on a module, kept in `!kerf.applied`.
//!
//! The host's extension points fire again inside `default<O3>` and under LTO, with the same flags. A request found here
//! is skipped rather than refused for reusing its own name.

use crate::llvm::Module;

const LIST: &str = "kerf.applied";

pub fn contains(module: Module, request: &str) -> bool {
    module.named_metadata(LIST).contains(&module.context().md_strings(&[request]))
}

pub fn record(module: Module, request: &str) {
    module.append_named_metadata(LIST, module.context().md_strings(&[request]));
}
