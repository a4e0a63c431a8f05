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
//! The steps are [`binding`], [`copies`], [`facts`], [`stages`], [`legality`], [`assemble`] and, if the plan asks for
//! it, [`coarsen`]. For `KERF_FUSED` there are two more: [`prototype`] before the proof, and [`checks`] at the end.
//!
//! Proves:  each byte that one stage writes and another touches belongs to one work-item, or else to one work-group, in
//!          which case a barrier goes between them; each byte read from a temporary was written by the same work-item.
//! Assumes: the launch contract in docs/grid-fusion.md, which the layout JSON repeats; different names do not overlap;
//!          a texture, surface or image views only what the plan says.
//! Refuses: everything else, showing the two accesses.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-fuse -kerf-plan='F = a(x, t); b(t, y); temp t' -S k.ll

mod advice;
mod arguments;
mod assemble;
mod binding;
mod checks;
mod coarsen;
mod constants;
mod copies;
mod early_exit;
mod evaluate;
mod facts;
mod handles;
mod hazards;
mod hints;
mod interleave;
mod legality;
mod lookup;
mod loops;
mod normal_form;
mod prototype;
mod report;
mod rounding;
mod signature;
mod slot;
mod spelling;
mod stack;
mod stages;
mod temps;
mod views;

use std::collections::HashSet;

use crate::analysis::layout::first_over_limit;
use crate::kernel::fusion::Fusion;
use crate::kernel::grid::{Section, Subject};
use crate::kernel::grid_plan::{self, Plan, Stub};
use crate::kernel::journal::{self, Journal};
use crate::kernel::work_items::HostContract;
use crate::llvm::{Error, Function, Module, Optimizer, Remark, Result, Scratch};
use crate::target;
use binding::Binding;
use checks::BufferUse;
use copies::Copies;
use facts::Facts;
use legality::Legality;
use lookup::Kernels;
use stages::Stages;

/// A module's plans, fused into new functions. Until [`Plans::apply`], dropping this takes them all away again.
pub struct Plans {
    module: Module,
    fused: Vec<(Plan, Option<Stub>, Fused)>,
    scratch: Scratch,
}

impl Plans {
    /// The last checks need the fused kernel itself, and building that edits no function that the module had.
    pub fn build(module: Module, checks_limits: bool) -> Result<Plans> {
        let (requests, scratch, mut fused) = (requests(module)?, Scratch::new(module), Vec::new());
        if requests.is_empty() {
            return Ok(Plans { module, fused, scratch });
        }
        let (kernels, optimizer) = (Kernels::of(module), Optimizer::new(module));
        let explain = |plan: &Plan, error: Error| {
            error.context(format!("cannot fuse '{}'", plan.name)).located(Some(plan.location.clone()))
        };
        for (plan, stub) in requests {
            let result = fuse(&kernels, &plan, stub.as_ref(), &optimizer).map_err(|error| explain(&plan, error))?;
            fused.push((plan, stub, result));
        }
        let kernels: Vec<_> = fused.iter().map(|(_, _, each)| each.kernel).collect();
        if checks_limits && let Some((place, error)) = first_over_limit(module, &kernels, "kerf-fuse<ignore-limits>")? {
            return Err(explain(&fused[place].0, error));
        }
        Ok(Plans { module, fused, scratch })
    }

    pub fn is_empty(&self) -> bool {
        self.fused.is_empty() && !grid_plan::is_marked(self.module)
    }

    pub fn apply(self) {
        self.scratch.keep();
        let stubs = self.fused.iter().filter_map(|(_, stub, fused)| Some((stub.as_ref()?, fused.kernel)));
        Stub::replace_all(&Vec::from_iter(stubs));
        for (plan, stub, Fused { kernel, fusion, warnings, .. }) in self.fused {
            if stub.is_none() {
                journal::record(self.module, &plan.to_string());
            }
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

/// The plans that no earlier run has carried out.
fn requests(module: Module) -> Result<Vec<(Plan, Option<Stub>)>> {
    if target::is_host_side(module) {
        return Ok(Vec::new());
    }
    let (journal, mut seen, mut plans) = (Journal::of(module), HashSet::new(), grid_plan::requested(module)?);
    plans.retain(|plan| !journal.has(&plan.to_string()) && seen.insert(plan.to_string()));
    let stubs = Stub::all(module)?.into_iter().map(|(plan, stub)| (plan, Some(stub)));
    Ok(plans.into_iter().map(|plan| (plan, None)).chain(stubs).collect())
}

/// What came of one plan.
struct Fused {
    kernel: Function,
    fusion: Fusion,
    warnings: Vec<Error>,
}

fn fuse(kernels: &Kernels, plan: &Plan, stub: Option<&Stub>, optimizer: &Optimizer) -> Result<Fused> {
    log::debug!("fusing {plan}");
    let binding = Binding::new(kernels, plan, stub)?;
    if let Some(stub) = stub {
        prototype::check(&binding, stub)?;
    }
    let kernel = signature::declare(&binding)?;
    let copies = Copies::prepare(&binding, kernel, optimizer)?;
    let finish = |stages: &Stages, legality: Legality| join(kernel, stages, &legality, optimizer);
    let fused = match prove(&copies, &Facts::stated(&copies, plan)?, true, &finish) {
        Ok(joined) => joined?,
        Err(refusal) => return Err(advise(*refusal, &copies)),
    };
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

/// A refusal, and the clauses that might have prevented it.
struct Refusal {
    error: Error,
    candidates: Vec<String>,
}

/// If the proof fails, it is tried once more [with the counts](Facts::with_counts).
fn prove<T>(
    copies: &Copies,
    facts: &Facts,
    may_retry: bool,
    then: &dyn Fn(&Stages, Legality) -> T,
) -> Result<T, Box<Refusal>> {
    let atoms = facts.atoms(copies.binding.names.values());
    let stages = Stages::trace(copies, facts, &atoms);
    let refusal = match Legality::prove(&stages) {
        Ok(legality) => return Ok(then(&stages, legality)),
        Err(refusal) => refusal,
    };
    if may_retry && let Some(more) = facts.with_counts(&stages.footprints) {
        log::debug!("refused; trying again with counts that are not negative");
        return prove(copies, &more, false, then);
    }
    Err(Box::new(Refusal { error: refusal, candidates: advice::candidates(&stages) }))
}

fn advise(Refusal { mut error, candidates }: Refusal, copies: &Copies) -> Error {
    let completes = |clause: &&String| {
        log::debug!("refused; trying whether '{clause}' would help");
        let facts = copies.binding.plan.extended(clause).and_then(|plan| Facts::stated(copies, &plan).ok());
        facts.is_some_and(|facts| prove(copies, &facts, true, &|_, _| ()).is_ok())
    };
    if let Some(clause) = candidates.iter().find(completes) {
        error.message += &format!("\n  or, if it holds for every launch, add to the plan: {clause}");
    }
    error
}

fn join(kernel: Function, stages: &Stages, legality: &Legality, optimizer: &Optimizer) -> Result<Fused> {
    let binding = stages.binding;
    let (view_conditions, view_warnings) = views::conditions(stages);
    let mut fusion = report::describe(stages, &legality.hazards, view_conditions);
    signature::describe_buffers(kernel, stages, &legality.hazards);
    rounding::hide_shared_reads(&stages.footprints, binding.target);
    let buffers = BufferUse::all(stages);
    assemble::join(kernel, stages, legality, optimizer);
    if binding.plan.coarsening > 1 {
        coarsen::coarsen(kernel, binding, stages.facts, &mut fusion.contract, optimizer)?;
    }
    if let Some(stop) = binding.stub.and_then(|stub| stub.stop) {
        checks::add(kernel, binding, &fusion.contract, &buffers, stop);
    }
    Ok(Fused { kernel, fusion, warnings: [binding.warnings.clone(), view_warnings].concat() })
}
