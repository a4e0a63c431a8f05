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
    /// The work-group size that `block` gives.
    pub block: Option<[u32; 3]>,
    pub assumptions: Vec<Assumption>,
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
    /// An integer such as `w * h`, or a part of a buffer such as `x + n`.
    Formula(Formula),
    /// A part of a buffer such as `(char *)x + 4 * n`.
    Bytes(Formula),
    /// A struct, an array or a lambda's captures, in braces.
    Members(Vec<Operand>),
}

/// A sum of products, with its parentheses multiplied out.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    /// Each is a coefficient and the factors that it multiplies.
    pub terms: Vec<(i128, Vec<Factor>)>,
    /// As it was written, with canonical spaces.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Factor {
    Name(String),
    /// In one dimension.
    LocalSize(usize),
    NumGroups(usize),
    GlobalSize(usize),
}

/// One comparison of an `assume`.
#[derive(Clone, Debug)]
pub struct Assumption {
    pub lesser: Formula,
    pub relation: Relation,
    pub greater: Formula,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Below,
    AtMost,
    Equal,
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match self.relation {
            Relation::Below => "<",
            Relation::AtMost => "<=",
            Relation::Equal => "==",
        };
        // With a parenthesis first, `assume` would be a stage.
        let zero = if self.lesser.text.starts_with('(') { "0 + " } else { "" };
        write!(f, "assume {zero}{} {sign} {}", self.lesser.text, self.greater.text)
    }
}

fn list(operands: &[Operand]) -> String {
    operands.iter().map(Operand::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Operand::Name(text) | Operand::Real(text) => f.write_str(text),
            Operand::Integer { value, .. } => write!(f, "{value}"),
            Operand::NegatedUnsigned { magnitude, bits: 32 } => write!(f, "-{magnitude}u"),
            Operand::NegatedUnsigned { magnitude, .. } => write!(f, "-{magnitude}ul"),
            Operand::Null => f.write_str("null"),
            Operand::Formula(formula) => f.write_str(&formula.text),
            Operand::Bytes(formula) => write!(f, "(char *){}", formula.text),
            Operand::Members(members) => write!(f, "{{{}}}", list(members)),
        }
    }
}

/// The canonical spelling, which is the same for texts that differ only in layout and comments.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let call = |stage: &StageCall| format!("{}({})", stage.kernel, list(&stage.arguments));
        let mut items: Vec<_> = self.stages.iter().map(call).collect();
        if !self.temps.is_empty() {
            items.push(format!("temp {}", Vec::from_iter(self.temps.clone()).join(", ")));
        }
        for (handle, buffers) in &self.views {
            items.push(format!("view {handle} = {}", Vec::from_iter(buffers.clone()).join(", ")));
        }
        items.extend(self.block.map(|[x, y, z]| format!("block {x}, {y}, {z}")));
        items.extend(self.assumptions.iter().map(Assumption::to_string));
        if self.coarsening > 1 {
            items.push(format!("coarsen {}", self.coarsening));
        }
        write!(f, "{} = {}", self.name, items.join("; "))
    }
}
