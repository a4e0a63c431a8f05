//! What a host must know of a fused grid kernel. docs/schema/fusion.json describes each field.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::grid::{Section, Subject};
use super::launch_condition::LaunchCondition;
use crate::llvm::{Error, Function, Result};

#[derive(Serialize, Deserialize)]
pub struct Fusion {
    pub plan: String,
    pub stages: Vec<String>,
    pub parameters: Vec<String>,
    pub temporaries: Vec<String>,
    /// The indices of the stages that a barrier precedes.
    pub barriers: Vec<usize>,
    pub coarsening: u32,
    pub contract: Contract,
}

#[derive(Serialize, Deserialize)]
pub struct Contract {
    pub dimensions: Vec<usize>,
    pub max_items: u64,
    pub global_offset: bool,
    pub non_uniform: bool,
    /// Recorded as text, which is not read back: [`Section::read`] leaves this empty.
    #[serde(skip_deserializing)]
    pub conditions: Vec<LaunchCondition>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<ViewCondition>,
}

/// The buffers and variables that the host must not bind a texture, surface or image to.
#[derive(Serialize, Deserialize)]
pub struct ViewCondition {
    /// The argument or variable that holds the handle. `None` stands for those that are constants.
    pub handle: Option<String>,
    pub must_not_view: Vec<String>,
}

impl fmt::Display for ViewCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let handle = self.handle.as_ref().map_or("a constant handle".into(), |name| format!("'{name}'"));
        write!(f, "{handle} does not view '{}'", self.must_not_view.join("' or '"))
    }
}

impl Section for Fusion {
    const KEY: &str = "fusion";
    const VERSION: u32 = 1;
}

impl Fusion {
    /// Fails if a fused kernel's host may use a feature of launches that the proof does not cover.
    pub fn check_host(kernel: Function, global_offset: bool, non_uniform: bool) -> Result<()> {
        let Some(Fusion { contract, .. }) = Fusion::read(Subject::Kernel(kernel))? else { return Ok(()) };
        let (option, feature) = if global_offset && !contract.global_offset {
            ("global-offset", "a global offset")
        } else if non_uniform && !contract.non_uniform {
            ("non-uniform", "a partial work-group")
        } else {
            return Ok(());
        };
        let message = format!(
            "the fusion of '{}' is not proved for {feature}, which the option {option} allows; drop the option, or \
             fuse only stages that call no work-item function but get_global_id, before kerf-work-items and without \
             'coarsen'",
            kernel.name()
        );
        Err(Error::new(message).at(kernel.value()))
    }
}
