//! What a host must know of a fused kernel. docs/schema/fusion.json describes each field.

use serde::{Deserialize, Serialize};

use super::hazards::Hazards;
use super::stage::Stages;
use crate::analysis::footprint::algebra::{Ceiling, MAX_ITEMS};
use crate::kernel::grid::{Section, Subject};
use crate::llvm::{Error, Function, Result};
use crate::target::builtins::Query;

#[derive(Serialize, Deserialize)]
pub struct Fusion {
    plan: String,
    stages: Vec<String>,
    parameters: Vec<String>,
    temporaries: Vec<String>,
    /// The indices of the stages that a barrier precedes.
    barriers: Vec<usize>,
    coarsening: u32,
    pub contract: Contract,
}

#[derive(Serialize, Deserialize)]
pub struct Contract {
    dimensions: Vec<usize>,
    max_items: u64,
    global_offset: bool,
    non_uniform: bool,
    pub conditions: Vec<String>,
}

impl Section for Fusion {
    const KEY: &str = "fusion";
    const VERSION: u32 = 1;
}

impl Fusion {
    pub fn new(stages: &Stages, hazards: &Hazards, counts: &[usize]) -> Fusion {
        let binding = stages.binding;
        let range = |&index: &usize| {
            let name = &binding.names[index];
            format!("0 <= {} < 2^{}", name.text, name.first.param.ty().int_bits().expect("an integer") - 1)
        };
        let ignores_groups = ignores_groups(stages, hazards);
        Fusion {
            plan: binding.plan.to_string(),
            stages: binding.stages.iter().map(|stage| stage.kernel.function.name()).collect(),
            parameters: binding.parameters().map(|(_, name)| name.text.clone()).collect(),
            temporaries: binding.plan.temps.iter().cloned().collect(),
            barriers: hazards.barriers.clone(),
            coarsening: binding.plan.coarsening,
            contract: Contract {
                dimensions: (0..3).filter(|&dimension| stages.dimensions[dimension]).collect(),
                max_items: MAX_ITEMS as u64,
                global_offset: ignores_groups,
                non_uniform: ignores_groups,
                conditions: counts.iter().map(range).chain(Ceiling::spell_lowest(&hazards.conditions)).collect(),
            },
        }
    }

    /// Fails if a fused kernel's host may use a feature of launches that the proof does not cover.
    pub fn check_host(kernel: Function, global_offset: bool, non_uniform: bool) -> Result<()> {
        let Some(Fusion { contract, .. }) = Fusion::read(Subject::Kernel(kernel))? else { return Ok(()) };
        let (option, feature) = match () {
            () if global_offset && !contract.global_offset => ("global-offset", "a global offset"),
            () if non_uniform && !contract.non_uniform => ("non-uniform", "a partial work-group"),
            () => return Ok(()),
        };
        let message = format!(
            "the fusion of '{}' is not proved for {feature}, which the option {option} allows; drop the option, or \
             fuse only stages that call no work-item function but get_global_id, before kerf-work-items and without \
             'coarsen'",
            kernel.name()
        );
        Err(Error::new(message).at(kernel.value()))
    }

    pub fn summary(&self, name: &str) -> String {
        let mut text = format!("fused {} stages into '{name}({})'", self.stages.len(), self.parameters.join(", "));
        if !self.barriers.is_empty() {
            text += &format!(", with barriers between them: {}", self.barriers.len());
        }
        if self.coarsening > 1 {
            text += &format!("; launch it with 1/{} of the work-groups in dimension 0", self.coarsening);
        }
        if !self.contract.conditions.is_empty() {
            text += &format!("; the launch must keep {}", self.contract.conditions.join(" and "));
        }
        text
    }
}

/// Work-items that know only their global ids cannot tell a range with an offset, or with a partial work-group, from a
/// part of a larger range that has neither. The proof covers that one.
fn ignores_groups(stages: &Stages, hazards: &Hazards) -> bool {
    let mut all_effects = stages.footprints.iter().map(|footprint| &footprint.effects);
    stages.binding.plan.coarsening == 1
        && hazards.barriers.is_empty()
        && all_effects.all(|effects| {
            effects.collectives.is_empty()
                && effects.opaque_calls.is_empty()
                && effects.reads.iter().all(|(_, read)| read.query == Query::GlobalId)
        })
}
