//! What a plan says, and its canonical spelling.

use std::fmt;

use indexmap::{IndexMap, IndexSet};

use crate::llvm::Location;

#[derive(Clone, Debug)]
pub struct Plan {
    pub name: String,
    pub stages: Vec<StageCall>,
    pub temps: IndexSet<String>,
    /// For each name that holds textures, surfaces or images: the buffers that they view, or `none`.
    pub views: IndexMap<String, IndexSet<String>>,
    /// How many of the stages' work-items each of the fused kernel's stands for.
    pub coarsening: u32,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct StageCall {
    pub kernel: String,
    pub arguments: Vec<Operand>,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Name(String),
    /// `is_unsigned` is C's suffix `u`.
    Integer {
        value: i128,
        is_unsigned: bool,
    },
    /// Such as `-1u`, which in C is `2^bits - magnitude`.
    NegatedUnsigned {
        magnitude: u64,
        bits: u32,
    },
    /// Kept as digits, to be rounded to the parameter's type. It ends in `f` if C's suffix changes the value.
    Real(String),
    Null,
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Operand::Name(text) | Operand::Real(text) => f.write_str(text),
            Operand::Integer { value, .. } => write!(f, "{value}"),
            Operand::NegatedUnsigned { magnitude, bits: 32 } => write!(f, "-{magnitude}u"),
            Operand::NegatedUnsigned { magnitude, .. } => write!(f, "-{magnitude}ul"),
            Operand::Null => f.write_str("null"),
        }
    }
}

/// The canonical spelling, which is the same for texts that differ only in layout and comments.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let call = |stage: &StageCall| {
            let arguments: Vec<_> = stage.arguments.iter().map(Operand::to_string).collect();
            format!("{}({})", stage.kernel, arguments.join(", "))
        };
        let mut items: Vec<_> = self.stages.iter().map(call).collect();
        if !self.temps.is_empty() {
            items.push(format!("temp {}", Vec::from_iter(self.temps.clone()).join(", ")));
        }
        for (handle, buffers) in &self.views {
            items.push(format!("view {handle} = {}", Vec::from_iter(buffers.clone()).join(", ")));
        }
        if self.coarsening > 1 {
            items.push(format!("coarsen {}", self.coarsening));
        }
        write!(f, "{} = {}", self.name, items.join("; "))
    }
}
