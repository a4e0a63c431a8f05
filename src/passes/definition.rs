//! How a pass describes itself to the plugin.

use super::options::{GivenOptions, OptionSpec, PassOptions};
use crate::llvm::Result;
use crate::llvm::host::{Changed, Session};

pub struct Definition {
    pub name: &'static str,
    pub summary: &'static str,
    pub phase: Phase,
    pub run: &'static dyn Run,
}

/// Where in the host's own pipeline a pass belongs, when clang or lld runs it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Before the optimiser, which then works on what the pass made.
    Early,
    /// After the optimiser, whose output the pass needs. Every step that follows such a pass runs late too.
    Late,
}

/// A pass's function, whatever the type of its options: [`NoOptions`] or [`WithOptions`].
pub trait Run {
    fn specs(&self) -> Vec<OptionSpec>;
    fn call(&self, session: &Session, given: &GivenOptions) -> Result<Changed>;
}

pub struct NoOptions(pub fn(&Session) -> Result<Changed>);

impl Run for NoOptions {
    fn specs(&self) -> Vec<OptionSpec> {
        Vec::new()
    }

    fn call(&self, session: &Session, _: &GivenOptions) -> Result<Changed> {
        self.0(session)
    }
}

pub struct WithOptions<O>(pub fn(&Session, &O) -> Result<Changed>);

impl<O: PassOptions> Run for WithOptions<O> {
    fn specs(&self) -> Vec<OptionSpec> {
        O::specs()
    }

    fn call(&self, session: &Session, given: &GivenOptions) -> Result<Changed> {
        self.0(session, &O::read(given))
    }
}
