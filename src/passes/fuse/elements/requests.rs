//! A request names the stages of a fused element kernel. It comes from `KERF_FUSE`, or from a list of kernels' names.

use std::collections::HashMap;

use crate::kernel::element::{Kernel, MarkedPlan, Model};
use crate::kernel::grid_plan::MAX_STAGES;
use crate::llvm::{Error, Result};

pub struct Request {
    pub name: String,
    pub stages: Vec<Kernel>,
    pub marked: Option<MarkedPlan>,
}

pub fn journal_entry(name: &str, stages: &[&str]) -> String {
    format!("fuse {name} = {}", stages.join(" + "))
}

pub fn refusal(name: &str, error: Error) -> Error {
    error.context(format!("cannot fuse '{name}'"))
}

fn too_long() -> Error {
    Error::new(format!("it has more than {MAX_STAGES} stages; split the plan"))
}

/// `None` if an earlier run did it, after which the stages may well have been inlined and removed.
pub fn by_name(model: &Model, name: &str, stages: &[&str]) -> Result<Option<Request>> {
    if model.journal.has(&journal_entry(name, stages)) {
        return Ok(None);
    }
    if stages.len() > MAX_STAGES {
        return Err(refusal(name, too_long()));
    }
    let stages = stages.iter().map(|stage| find_stage(model, stage)).collect::<Result<_>>();
    Ok(Some(Request { name: name.to_owned(), stages: stages.map_err(|error| refusal(name, error))?, marked: None }))
}

fn find_stage(model: &Model, name: &str) -> Result<Kernel> {
    let mut matches = model.kernels_named(name);
    match (matches.next(), matches.next()) {
        (Some(kernel), None) => return Ok(kernel.clone()),
        (Some(_), Some(_)) => return Err(Error::new(format!("two kernels are named '{name}'; rename one"))),
        (None, _) => {}
    }
    let listed = model.script.iter().flat_map(|script| &script.kernels).find(|entry| entry.name == name);
    let problem = match (listed, model.module.function(name)) {
        (Some(entry), None) if entry.is_dummy_root() => {
            "'root' is only the dummy that holds slot 0; real kernels start at slot 1".to_owned()
        }
        (Some(_), None) => format!("kernel '{name}' is listed, but the module has no such function"),
        (Some(_), Some(function)) => {
            let message = format!("'{name}' is an old-style kernel; make it take and return elements by value");
            return Err(Error::new(message).at(function.value()));
        }
        (None, _) => {
            let known: Vec<_> = model.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
            format!("unknown kernel '{name}'; the module has [{}]", known.join(", "))
        }
    };
    Err(Error::new(problem))
}

/// A plan that names another plan gets that one's stages.
pub fn in_source(model: &Model) -> Result<Vec<Request>> {
    let kernels: HashMap<_, _> = model.kernels.iter().filter_map(|it| Some((it.mark()?.expansion?, it))).collect();
    let plans: HashMap<_, _> = model.plans.iter().map(|plan| (plan.expansion, plan)).collect();
    let resolve = |plan: &MarkedPlan| {
        let (mut stages, mut pending) = (Vec::new(), vec![plan.expansion]);
        // The bound also ends the search through plans that contain each other.
        for _ in 0..2 * MAX_STAGES {
            match pending.pop().map(|id| (kernels.get(&id), plans.get(&id))) {
                None => return Ok(stages),
                Some((Some(&kernel), _)) if stages.len() < MAX_STAGES => stages.push(kernel.clone()),
                Some((Some(_), _)) => break,
                Some((_, Some(inner))) if !inner.stages.is_empty() => pending.extend(inner.stages.iter().rev()),
                Some(_) => return Err(Error::new("one of its stages has no mark; run kerf-fuse before kerf-expand")),
            }
        }
        Err(too_long())
    };
    let request = |plan: &MarkedPlan| match resolve(plan) {
        Ok(stages) => Ok(Request { name: plan.name.clone(), stages, marked: Some(plan.clone()) }),
        Err(error) => Err(refusal(&plan.name, error.located(Some(plan.location.clone())))),
    };
    model.plans.iter().map(request).collect()
}
