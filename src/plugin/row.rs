//! One row of the table: a pass, or a pipeline of passes.

use crate::llvm::Result;
use crate::passes::Definition;
use crate::passes::options::{GivenOptions, OptionSpec};

#[derive(Clone, Copy)]
pub enum Row {
    Pass(&'static Definition),
    Pipeline(&'static Pipeline),
}

impl Row {
    pub fn name(self) -> &'static str {
        match self {
            Row::Pass(pass) => pass.name,
            Row::Pipeline(pipeline) => pipeline.name,
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Row::Pass(pass) => pass.summary,
            Row::Pipeline(pipeline) => pipeline.summary,
        }
    }

    pub fn specs(self) -> Vec<OptionSpec> {
        match self {
            Row::Pass(pass) => pass.run.specs(),
            Row::Pipeline(pipeline) => (pipeline.options)(),
        }
    }

    pub fn parse_options(self, text: &str) -> Result<GivenOptions> {
        GivenOptions::parse(&self.specs(), text)
    }
}

pub struct Pipeline {
    pub name: &'static str,
    pub summary: &'static str,
    pub options: fn() -> Vec<OptionSpec>,
    /// Each is written as for `opt -passes`.
    pub steps: fn(&GivenOptions) -> Vec<String>,
}

/// The options of `pass` that have these names, for a pipeline that leaves only those to its user.
pub fn some_options(pass: &Definition, names: &[&str]) -> Vec<OptionSpec> {
    let specs: Vec<_> = pass.run.specs().into_iter().filter(|spec| names.contains(&spec.name())).collect();
    assert_eq!(specs.len(), names.len(), "{} lacks one of {names:?}", pass.name);
    specs
}

/// A step of a pipeline: `pass`, with the `fixed` options and with those of the pipeline's that it understands.
pub fn step(pass: &Definition, fixed: &[&str], given: &GivenOptions) -> String {
    let specs = pass.run.specs();
    let understood = given.0.iter().filter(|option| specs.iter().any(|spec| spec.name() == option.name));
    let all: Vec<_> = fixed.iter().map(ToString::to_string).chain(understood.map(ToString::to_string)).collect();
    if all.is_empty() { pass.name.to_owned() } else { format!("{}<{}>", pass.name, all.join(";")) }
}
