//! What resource layout asks of LLVM: kernel annotations, struct packing, and moving variables into one another.

use std::collections::HashMap;

use super::sys::core::*;
use super::{Function, Module, Type, TypeKind};

impl Module {
    /// The entries of `!nvvm.annotations`, by function and key. Since LLVM 21 those that describe kernels are calling
    /// conventions and attributes, and older files are upgraded as they are read.
    pub fn nvvm_annotations(self) -> HashMap<(Function, String), u64> {
        let mut entries = HashMap::new();
        if cfg!(any(feature = "llvm19", feature = "llvm20")) {
            for fields in self.named_metadata("nvvm.annotations").into_iter().filter_map(|node| node.as_tuple()) {
                let Some(function) = fields.first().and_then(|first| first.as_value()?.as_function()) else { continue };
                let pairs = fields[1..].chunks_exact(2);
                entries.extend(pairs.filter_map(|pair| Some(((function, pair[0].as_string()?), pair[1].as_u64()?))));
            }
        }
        entries
    }
}

impl Type {
    /// The integer parameters of a `target(...)` type; nothing for other types.
    pub fn target_integers(self) -> Vec<u32> {
        let count =
            if self.kind() == TypeKind::Target { unsafe { LLVMGetTargetExtTypeNumIntParams(self.0) } } else { 0 };
        (0..count).map(|index| unsafe { LLVMGetTargetExtTypeIntParam(self.0, index) }).collect()
    }
}
