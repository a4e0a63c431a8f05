//! Fusion plans for grid kernels, and the three places that they come from.
//!
//! ```text
//! F = scale(x, t, 2.0, n); bias(t, y, n); temp t; coarsen 4
//! ```

mod lexer;
mod parser;
mod syntax;

use std::fs::File;
use std::io::Read;

pub use parser::MAX_STAGES;
pub use syntax::{Operand, Plan, StageCall};

use crate::llvm::{Error, Flag, Global, Module, Result};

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
    // Enough for the parser to see that it is too long, in either encoding.
    let (mut bytes, enough) = (Vec::new(), 2 * parser::MAX_BYTES as u64 + 4);
    let read = File::open(path).and_then(|file| file.take(enough).read_to_end(&mut bytes));
    read.map_err(|cause| Error::new(format!("cannot read plan file '{path}': {cause}")))?;
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.into_owned())
}
