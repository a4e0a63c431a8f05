//! What a grid kernel takes from its host.

use std::fmt;

use serde::Serialize;

use crate::llvm::{Attr, Module, Param, Type};
use crate::target;

/// The attribute of an integer parameter that stands for a `local` pointer, as an offset into dynamic local memory.
pub const LOCAL_OFFSET: Attr = Attr::Named("kerf.local-offset");

/// The attribute of a parameter that a pass added. Its value says which kind.
pub const HIDDEN_ARGUMENT: Attr = Attr::Named("kerf.hidden");

/// The attribute of a parameter whose `noalias` the optimiser must not see.
pub const HIDDEN_RESTRICT: Attr = Attr::Named("kerf.restrict");

/// Whether the source declared it `restrict`.
pub fn is_restrict(param: Param) -> bool {
    param.has(Attr::NoAlias) || param.has(HIDDEN_RESTRICT)
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub param: Param,
    pub kind: ArgumentKind,
    /// clang keeps names with `-cl-kernel-arg-info` or `-fno-discard-value-names`.
    pub name: Option<String>,
    /// As the OpenCL C source spells it.
    pub type_name: Option<String>,
}

impl Argument {
    /// How reports spell its kind. A parameter that a pass added says in `"kerf.hidden"` what the host is to pass.
    pub fn kind_name(&self) -> String {
        let hidden = self.param.attribute(HIDDEN_ARGUMENT).and_then(|attribute| attribute.string_value());
        let name = hidden.as_deref().unwrap_or(match self.kind {
            ArgumentKind::Buffer(_) => "buffer",
            ArgumentKind::Local => "local",
            ArgumentKind::Value(_) => "value",
            ArgumentKind::Image(_) => "image",
            ArgumentKind::Sampler => "sampler",
            ArgumentKind::Pipe => "pipe",
            ArgumentKind::Queue => "queue",
        });
        name.replace('-', "_")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// A pointer to memory that the host allocates.
    Buffer(Space),
    /// A pointer to local memory, whose size the host chooses, or the [`LOCAL_OFFSET`] that took its place.
    Local,
    /// Bytes that the host copies. For a `byval` or `byref` parameter the type is what it points to.
    Value(Type),
    Image(ImageAccess),
    Sampler,
    Pipe,
    Queue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// An address space, whichever number the target gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    Private,
    Global,
    Constant,
    Local,
    /// AMD's global data share, which all groups of a launch see.
    Region,
    Generic,
}

impl Space {
    /// A module for no known device numbers its spaces as AMDIL does. A number with no meaning is `Generic`.
    pub fn of(module: Module, number: u32) -> Space {
        use Space::*;
        let Some(target) = target::of(module) else {
            return [Private, Global, Constant, Local, Region].get(number as usize).copied().unwrap_or(Generic);
        };
        match target.spaces {
            // Before `private`, which has the same number on NVPTX.
            spaces if number == spaces.generic => Generic,
            spaces if number == spaces.private => Private,
            spaces if number == spaces.global => Global,
            spaces if number == spaces.constant => Constant,
            spaces if number == spaces.local => Local,
            spaces if Some(number) == spaces.region => Region,
            _ => Generic,
        }
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
