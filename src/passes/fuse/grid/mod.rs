//! Fuses grid kernels that a host launches back to back over one range.
//!
//! ```text
//! plan:    F = scale(x, t, 2.0, n); bias(t, y, n); temp t
//! before:  scale: if (i < n) t[i] = a * x[i];         bias: if (i < n) y[i] = t[i] + 1;
//! after:   F(x, n, y): if (i < n) y[i] = 2 * x[i] + 1;
//! ```
//!
//! Between two launches every work-item waits for all others, and in the fused kernel none does. So each stage is copied
//! with its arguments bound and its calls inlined, and the copies' footprints are compared before they are joined.
//!
//! The steps are [`binding`], [`stages`], [`legality`], [`assemble`] and, if the plan asks for it, [`coarsen`].
//!
//! Proves:  each byte that one stage writes and another touches belongs to one work-item, or else to one work-group, in
//!          which case a barrier goes between them; each byte read from a temporary was written by the same work-item.
//! Assumes: the launch contract in docs/grid-fusion.md, which the layout JSON repeats; different names do not overlap;
//!          a texture, surface or image views only what the plan says.
//! Refuses: everything else, showing the two accesses.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-fuse -kerf-plan='F = a(x, t); b(t, y); temp t' -S k.ll

mod assemble;
mod binding;
mod coarsen;
mod constants;
mod early_exit;
mod handles;
mod hazards;
mod legality;
mod loops;
mod normal_form;
mod report;
mod rounding;
mod signature;
mod stack;
mod stages;
mod temps;
mod views;

use std::collections::{BTreeSet, HashSet};

use crate::analysis::footprint::Footprint;
use crate::analysis::footprint::algebra::Atoms;
use crate::analysis::layout::first_over_limit;
use crate::kernel::fusion::Fusion;
use crate::kernel::grid::{Section, Subject};
use crate::kernel::grid_plan::{self, Plan};
use crate::kernel::journal::{self, Journal};
use crate::kernel::work_items::HostContract;
use crate::llvm::{Error, Function, Module, Optimizer, Remark, Result};
use crate::target;
use binding::{Binding, Kernels};
use legality::Legality;
use stages::Stages;

/// The plans for one module, each of which is known to work.
pub struct Plans {
    module: Module,
    plans: Vec<Plan>,
}

impl Plans {
    /// The last checks need the fused kernel itself, so the plans are rehearsed on a duplicate of the module.
    pub fn build(module: Module) -> Result<Plans> {
        let mut plans = if target::is_host_side(module) { Vec::new() } else { grid_plan::requested(module)? };
        let (journal, mut seen) = (Journal::of(module), HashSet::new());
        plans.retain(|plan| !journal.has(&plan.to_string()) && seen.insert(plan.to_string()));
        if !plans.is_empty() {
            log::debug!("rehearsing the plans on a copy of the module");
            fuse_all(*module.duplicate(), &plans)?;
        }
        Ok(Plans { module, plans })
    }

    pub fn is_empty(&self) -> bool {
        self.plans.is_empty() && !grid_plan::is_marked(self.module)
    }

    pub fn apply(self) {
        let fused = fuse_all(self.module, &self.plans).expect("rehearsed plans");
        for (plan, Fused { kernel, fusion, warnings }) in self.plans.iter().zip(fused) {
            journal::record(self.module, &plan.to_string());
            Remark::Applied("GridKernelsFused").emit(kernel.value(), &report::summary(&fusion, &plan.name));
            for warning in warnings {
                let warning = warning.context(format!("kerf-fuse: in '{}'", plan.name));
                warning.located(Some(plan.location.clone())).warn(self.module);
            }
        }
        let markers: Vec<_> = grid_plan::markers(self.module).collect();
        self.module.stop_keeping_alive(&markers.iter().map(|marker| **marker).collect::<Vec<_>>());
        for marker in markers.into_iter().filter(|marker| !marker.is_referenced()) {
            marker.erase();
        }
    }
}

/// What came of one plan.
struct Fused {
    kernel: Function,
    fusion: Fusion,
    warnings: Vec<Error>,
}

fn fuse_all(module: Module, plans: &[Plan]) -> Result<Vec<Fused>> {
    if plans.is_empty() {
        return Ok(Vec::new());
    }
    let (kernels, optimizer) = (Kernels::of(module), Optimizer::new(module));
    let explain = |plan: &Plan, error: Error| {
        error.context(format!("cannot fuse '{}'", plan.name)).located(Some(plan.location.clone()))
    };
    let fused = plans.iter().map(|plan| fuse(&kernels, plan, &optimizer).map_err(|error| explain(plan, error)));
    let fused: Vec<_> = fused.collect::<Result<_>>()?;
    match first_over_limit(module, &Vec::from_iter(fused.iter().map(|each| each.kernel)))? {
        Some((place, error)) => Err(explain(&plans[place], error)),
        None => Ok(fused),
    }
}

fn fuse(kernels: &Kernels, plan: &Plan, optimizer: &Optimizer) -> Result<Fused> {
    log::debug!("fusing {plan}");
    let binding = Binding::new(kernels, plan)?;
    let kernel = signature::declare(&binding)?;
    let mut fused = prove_and_join(&binding, kernel, &[], optimizer)?;
    if plan.coarsening > 1 {
        coarsen::coarsen(kernel, &binding, &mut fused.fusion.contract, optimizer)?;
    }
    fused.fusion.record(Subject::Kernel(kernel));
    // `kerf-work-items` may have lowered some stage for a global offset, or for partial work-groups.
    let (mut global_offset, mut non_uniform) = (false, false);
    for stage in &binding.stages {
        global_offset |= HostContract::was_lowered(stage.kernel.function, "global_offset", true)?;
        non_uniform |= HostContract::was_lowered(stage.kernel.function, "non_uniform", true)?;
    }
    Fusion::check_host(kernel, global_offset, non_uniform)?;
    Ok(fused)
}

/// `counts` are the names that the contract keeps from being negative.
///
/// `int i < n` and `size_t i < n` are the same guard only for such an `n`. So if the proof fails, it is tried once more
/// with the bounds and offsets that some stage reads as unsigned.
fn prove_and_join(binding: &Binding, kernel: Function, counts: &[usize], optimizer: &Optimizer) -> Result<Fused> {
    let names = binding.names.iter().map(|name| name.text.clone()).collect();
    let atoms = Atoms::new(binding.groups(), names, counts.to_vec());
    let stages = Stages::prepare(binding, kernel, &atoms, optimizer)?;
    let legality = match Legality::prove(&stages) {
        Ok(legality) => legality,
        Err(refusal) => {
            let bounds: BTreeSet<_> = stages.footprints.iter().flat_map(Footprint::unsigned_arguments).collect();
            if bounds.is_empty() || !counts.is_empty() {
                return Err(refusal);
            }
            log::debug!("refused; trying again with the names numbered {bounds:?} taken not to be negative");
            for footprint in &stages.footprints {
                footprint.function.erase();
            }
            return prove_and_join(binding, kernel, &Vec::from_iter(bounds), optimizer);
        }
    };
    let (view_conditions, view_warnings) = views::conditions(&stages);
    let fusion = report::describe(&stages, &legality.hazards, counts, view_conditions);
    signature::describe_buffers(kernel, &stages, &legality.hazards);
    rounding::hide_shared_reads(&stages.footprints, binding.target);
    assemble::join(kernel, &stages, &legality, optimizer);
    Ok(Fused { kernel, fusion, warnings: [binding.warnings.clone(), view_warnings].concat() })
}
