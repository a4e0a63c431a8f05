//! What a host must know of a kernel whose work-item functions are lowered: docs/schema/work_items.json.

use serde::Serialize;

use super::grid::Section;
use super::grid::section::RawSection;
use crate::llvm::{Function, Result};

#[derive(Serialize)]
pub struct HostContract {
    pub target: &'static str,
    pub global_offset: bool,
    pub non_uniform: bool,
    pub launch_variables: Vec<&'static str>,
}

impl Section for HostContract {
    const KEY: &str = "work_items";
    const VERSION: u32 = 1;
}

impl HostContract {
    /// Whether an earlier run lowered the kernel with this feature, `global_offset` or `non_uniform`, set as given.
    pub fn was_lowered(kernel: Function, feature: &str, is_on: bool) -> Result<bool> {
        Ok(RawSection::all(kernel)?.iter().any(|entry| entry.key == Self::KEY && entry.value[feature] == is_on))
    }
}

/// About an argument that was a `local` pointer.
#[derive(Serialize)]
pub struct LocalOffset {
    pub local_offset: bool,
}

impl Section for LocalOffset {
    const KEY: &str = HostContract::KEY;
    const VERSION: u32 = HostContract::VERSION;
}
