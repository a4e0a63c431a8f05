//! The requests that kerf has carried out on a module, kept in `!kerf.applied`.
//!
//! The host's extension points fire again inside `default<O3>` and under LTO, with the same flags. A request found here
//! is skipped rather than refused for reusing its own name.

use std::collections::HashSet;

use crate::llvm::{Metadata, Module};

const LIST: &str = "kerf.applied";

/// What earlier runs have recorded.
pub struct Journal(HashSet<String>);

impl Journal {
    pub fn of(module: Module) -> Journal {
        let request = |entry: Metadata| if let [only] = entry.as_tuple()?[..] { only.as_string() } else { None };
        Journal(module.named_metadata(LIST).into_iter().filter_map(request).collect())
    }

    pub fn has(&self, request: &str) -> bool {
        self.0.contains(request)
    }

    /// What follows `start` in each request that begins with it, sorted.
    pub fn all_after(&self, start: &str) -> Vec<&str> {
        let mut found: Vec<_> = self.0.iter().filter_map(|request| request.strip_prefix(start)).collect();
        found.sort_unstable();
        found
    }

    /// What follows `start` in the request that begins with it.
    pub fn rest_of(&self, start: &str) -> Option<&str> {
        self.0.iter().filter_map(|request| request.strip_prefix(start)).min()
    }
}

pub fn record(module: Module, request: &str) {
    module.append_named_metadata(LIST, module.context().md_strings(&[request]));
}
