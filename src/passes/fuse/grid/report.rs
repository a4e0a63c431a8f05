//! Tells the host, and the user, what came of a plan.

use super::hazards::Hazards;
use super::stages::Stages;
use crate::analysis::footprint::algebra::MAX_ITEMS;
use crate::kernel::fusion::{Contract, Fusion, ViewCondition};
use crate::kernel::launch_condition::LaunchCondition;
use crate::target::queries::Query;

pub fn describe(stages: &Stages, hazards: &Hazards, views: Vec<ViewCondition>) -> Fusion {
    let (binding, facts) = (stages.binding, stages.facts);
    let ceilings = LaunchCondition::tightest(hazards.conditions.iter().map(|ceiling| &ceiling.condition));
    let ignores_groups = ignores_groups(stages, hazards);
    Fusion {
        plan: binding.plan.to_string(),
        stages: binding.stages.iter().map(|stage| stage.kernel.function.name()).collect(),
        parameters: binding.parameters().map(|(_, name)| name.text.clone()).collect(),
        temporaries: binding.plan.temps.iter().cloned().collect(),
        barriers: hazards.barriers.clone(),
        coarsening: binding.plan.coarsening,
        contract: Contract {
            dimensions: (0..3).filter(|&dimension| facts.dimensions[dimension]).collect(),
            max_items: MAX_ITEMS as u64,
            global_offset: ignores_groups,
            non_uniform: ignores_groups,
            conditions: facts.conditions.iter().cloned().chain(ceilings).collect(),
            views,
        },
    }
}

pub fn summary(fusion: &Fusion, name: &str) -> String {
    let mut text = format!("fused {} stages into '{name}({})'", fusion.stages.len(), fusion.parameters.join(", "));
    if !fusion.barriers.is_empty() {
        text += &format!(", with barriers between them: {}", fusion.barriers.len());
    }
    if fusion.coarsening > 1 {
        text += &format!("; launch it with 1/{} of the work-groups in dimension 0", fusion.coarsening);
    }
    let conditions: Vec<_> = fusion.contract.conditions.iter().map(LaunchCondition::to_string).collect();
    if !conditions.is_empty() {
        text += &format!("; the launch must keep {}", conditions.join(" and "));
    }
    for view in &fusion.contract.views {
        text += &format!("; it assumes that {view}");
    }
    text
}

/// Work-items that know only their global ids cannot tell a range with an offset, or with a partial work-group, from a
/// part of a larger range that has neither. The proof covers that one.
fn ignores_groups(stages: &Stages, hazards: &Hazards) -> bool {
    let mut all_effects = stages.footprints.iter().map(|footprint| &footprint.effects);
    stages.binding.plan.coarsening == 1
        && !stages.facts.concern_sizes()
        && hazards.barriers.is_empty()
        && all_effects.all(|effects| {
            effects.collectives.is_empty()
                && effects.opaque_calls.is_empty()
                && effects.reads.iter().all(|(_, read)| read.query == Query::GlobalId)
        })
}
