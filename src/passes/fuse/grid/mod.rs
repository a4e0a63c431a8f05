//! Fusion of grid kernels.

use crate::llvm::{Module, Result};
use crate::passes::Options;

pub struct Plans;

impl Plans {
    pub fn build(_: Module, _: &Options) -> Result<Plans> {
        Ok(Plans)
    }

    pub fn is_empty(&self) -> bool {
        true
    }

    pub fn apply(self) {}
}
