//! How a pass or pipeline describes itself to the plugin, and the options that it gets back.

use crate::llvm::Result;
use crate::llvm::host::{Changed, Session};

/// One row of the table of passes.
pub struct Definition {
    pub name: &'static str,
    pub summary: &'static str,
    pub options: &'static [OptionSpec],
    pub action: Action,
}

pub enum Action {
    Pass(Phase, fn(&Session, &Options) -> Result<Changed>),
    /// Stands for these steps, each written as for `opt -passes`.
    Pipeline(fn(&Options) -> Vec<String>),
}

/// Where in the host's own pipeline a pass belongs, when clang or lld runs it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Before the optimiser, which then works on what the pass made.
    Early,
    /// After the optimiser, whose output the pass needs. Every step that follows such a pass runs late too.
    Late,
}

#[derive(Clone, Copy)]
pub struct OptionSpec {
    pub name: &'static str,
    pub takes: Takes,
    pub help: &'static str,
}

/// What may follow an option's name.
#[derive(Clone, Copy)]
pub enum Takes {
    Nothing,
    /// `=TEXT`; the string is the placeholder that help shows. Lists are text, with `+` between the items.
    Text(&'static str),
    Number,
    OneOf(&'static [&'static str]),
    /// One of the names in some table.
    RowOf(fn() -> Vec<&'static str>),
    NothingOrOneOf(&'static [&'static str]),
}

/// The options given to one use of a pass, already checked against its [`OptionSpec`]s.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options(pub Vec<(&'static str, Option<String>)>);

impl Options {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(given, _)| *given == name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| *given == name)?.1.as_deref()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.text(name)?.parse().ok()
    }

    pub fn list(&self, name: &str) -> Option<Vec<&str>> {
        Some(self.text(name)?.split('+').collect())
    }

    /// A step of a pipeline: `pass`, with the `fixed` options and with those given here that it understands.
    pub fn step(&self, pass: &Definition, fixed: &[&str]) -> String {
        let understood = self.0.iter().filter(|(name, _)| pass.options.iter().any(|spec| spec.name == *name));
        let given = understood.map(|(name, value)| value.as_ref().map_or(name.to_string(), |v| format!("{name}={v}")));
        let all: Vec<_> = fixed.iter().map(|option| option.to_string()).chain(given).collect();
        if all.is_empty() { pass.name.to_owned() } else { format!("{}<{}>", pass.name, all.join(";")) }
    }
}
