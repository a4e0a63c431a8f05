//! Fusion plans for grid kernels, and the three places that they come from.
//!
//! ```text
//! F = scale(x, t, 2.0, n); bias(t, y, n); temp t; coarsen 4
//! ```

mod lexer;
mod parser;

use std::fmt;

use crate::llvm::{Error, Flag, Global, Location, Module, Result};

#[derive(Clone, Debug)]
pub struct Plan {
    pub name: String,
    pub stages: Vec<StageCall>,
    pub temps: Vec<String>,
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
    Integer(i128),
    /// Kept as digits, to be rounded once, to the parameter's type.
    Real(String),
    Null,
}

/// Every plan for this module: its markers first, then `-kerf-plan-file`, then `-kerf-plan`.
pub fn requested(module: Module) -> Result<Vec<Plan>> {
    let mut plans = Vec::new();
    for marker in markers(module) {
        plans.extend(read_marker(marker)?);
    }
    for path in Flag::PlanFile.values() {
        plans.extend(parser::parse(&read_file(&path)?, &path)?);
    }
    for text in Flag::Plan.values() {
        plans.extend(parser::parse(&text, "-kerf-plan")?);
    }
    Ok(plans)
}

pub fn is_marked(module: Module) -> bool {
    markers(module).next().is_some()
}

/// The variables that `KERF_PLAN` defines. C++ mangles their names, and linking may add a suffix.
pub fn markers(module: Module) -> impl Iterator<Item = Global> {
    module.globals().filter(|global| global.is_defined() && global.name().contains("kerf_grid_plan_"))
}

/// A marker holds a file name, a line number and the plan, with a newline after each of the first two.
fn read_marker(marker: Global) -> Result<Vec<Plan>> {
    let members = marker.initializer().into_iter().flat_map(|text| text.members());
    let bytes: Vec<_> = members.map_while(|byte| byte.as_u64().filter(|&byte| byte != 0)).map(|b| b as u8).collect();
    let text = String::from_utf8_lossy(&bytes);
    let mut parts = text.splitn(3, '\n');
    match (parts.next(), parts.next().and_then(|line| line.parse().ok()), parts.next()) {
        (Some(file), Some(line), Some(plan)) => parser::parse_marker(plan, file, line),
        _ => Err(Error::new(format!("'{}' is named like a plan marker but is none; rename it", marker.name()))),
    }
}

/// UTF-8, or UTF-16 with a byte-order mark, which is what PowerShell and Notepad's "Unicode" write.
fn read_file(path: &str) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|cause| Error::new(format!("cannot read plan file '{path}': {cause}")))?;
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect::<Vec<_>>())
    };
    Ok(match bytes[..] {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8_lossy(&bytes).into_owned(),
    })
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Operand::Name(text) | Operand::Real(text) => f.write_str(text),
            Operand::Integer(value) => write!(f, "{value}"),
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
        items.extend((!self.temps.is_empty()).then(|| format!("temp {}", self.temps.join(", "))));
        items.extend((self.coarsening > 1).then(|| format!("coarsen {}", self.coarsening)));
        write!(f, "{} = {}", self.name, items.join("; "))
    }
}
