//! Fusion plans for grid kernels, and the four places that they come from.
//!
//! ```text
//! F = scale(x, t, 2.0, n); bias(t, y, n); temp t; coarsen 4
//! ```

mod lexer;
mod parser;
mod stub;
mod syntax;

use std::fs::File;
use std::io::Read;

pub use parser::MAX_STAGES;
pub use stub::Stub;
pub use syntax::{Assumption, Factor, Formula, Operand, Plan, Relation, StageCall};

use crate::llvm::{Error, Flag, Global, Module, Result};

/// Every plan for this module that has no [`Stub`]: its markers first, then `-kerf-plan-file`, then `-kerf-plan`.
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

impl Plan {
    /// With one more item, such as `block 256`.
    pub fn extended(&self, item: &str) -> Option<Plan> {
        parser::parse(&format!("{self}; {item}"), "").ok()?.pop()
    }
}

pub fn is_marked(module: Module) -> bool {
    markers(module).next().is_some() || Stub::any_in(module)
}

/// The variables that `KERF_PLAN` defines. C++ mangles their names, and linking may add a suffix.
pub fn markers(module: Module) -> impl Iterator<Item = Global> {
    module.globals().filter(|global| global.is_defined() && global.name().contains("kerf_grid_plan_"))
}

fn read_marker(marker: Global) -> Result<Vec<Plan>> {
    let members = marker.initializer().into_iter().flat_map(|text| text.members());
    let bytes: Vec<_> = members.map_while(|byte| byte.as_u64().filter(|&byte| byte != 0)).map(|b| b as u8).collect();
    let is_no_marker = || Error::new(format!("'{}' is named like a plan marker but is none; rename it", marker.name()));
    parser::parse_marker(&String::from_utf8_lossy(&bytes)).ok_or_else(is_no_marker)?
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
