//! Which link-time optimisation a module is compiled for.

use super::attribute::SANITIZERS;
use super::{Attributed, Module};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lto {
    Full,
    Thin,
}

impl Module {
    /// clang sets these flags before it runs its pipeline, and they last into the link.
    pub fn lto(self) -> Option<Lto> {
        let is_full = self.flag("ThinLTO").and_then(|flag| flag.as_u64()) == Some(0);
        self.flag("EnableSplitLTOUnit").map(|_| if is_full { Lto::Full } else { Lto::Thin })
    }

    /// Whether a sanitizer will instrument its accesses. That happens before any link, and so misses code made there.
    pub fn is_sanitized(self) -> bool {
        self.functions().any(|function| SANITIZERS.iter().any(|&sanitizer| function.has(sanitizer)))
    }
}
