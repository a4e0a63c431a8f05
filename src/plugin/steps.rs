//! Chooses the steps that kerf runs on a module inside a default pipeline.

use super::pipelines;
use super::table::{self, TableRow};
use crate::kernel::{self, element::Script, grid_plan};
use crate::llvm::{Error, Flag, Module, Result};
use crate::passes::options::{GivenOptions, PassOptions};
use crate::passes::{Phase, fuse, narrow_stores, restrict};
use crate::target;

/// The endings of the files that llvm-rs-cc compiles.
const SCRIPT_ENDINGS: [&str; 3] = [".rs", ".rscript", ".fs"];

/// The passes to run on this module, with kerf's pipelines spelled out.
pub fn choose(module: Module) -> Result<Vec<String>> {
    warn_if_script_source(module);
    if !Flag::Passes.is_given() {
        let is_wanted = flags_ask_for_fuse() || kernel::asks_for_kerf(module);
        let pipeline = target::of(module).map_or(pipelines::CPU.name, |target| target.pipeline);
        let steps = if is_wanted { spell_out(pipeline) } else { Vec::new() };
        return Ok(if target::opencl::is_language_of(module) { steps } else { spare_other_kernels(steps) });
    }
    let mut steps: Vec<_> = requested(module).iter().flat_map(|step| spell_out(step)).collect();
    if steps.iter().any(|step| may_carry_out_plans(step)) {
        return Ok(steps);
    }
    if flags_ask_for_fuse() {
        steps.insert(0, fuse::PASS.name.to_owned());
        return Ok(steps);
    }
    // A plan in the source stays in the IR, and may be meant for a later command that has more of its stages.
    for plan in grid_plan::requested(module)? {
        let message = format!("the plan '{}' is not fused, since {} has no kerf-fuse; add it", plan.name, Flag::Passes);
        Error::new(message).located(Some(plan.location)).warn(module);
    }
    Ok(steps)
}

/// In CUDA and HIP, the kernels that no plan or mark names are compiled as they would be without kerf.
fn spare_other_kernels(mut steps: Vec<String>) -> Vec<String> {
    steps.retain(|step| step != restrict::PASS.name);
    steps
        .into_iter()
        .map(|step| if step == narrow_stores::PASS.name { format!("{step}<generated>") } else { step })
        .collect()
}

pub fn flags_ask_for_fuse() -> bool {
    Flag::Source.is_given() || Flag::PLANS.iter().any(|flag| flag.is_given())
}

pub fn is_late(step: &str) -> bool {
    matches!(table::find(step), Some((TableRow::Pass(pass), _)) if pass.phase == Phase::Late)
}

/// The steps of every `-kerf-passes`, in order.
///
/// A pipeline leaves no work for its own second run, whose options would be lost. So a later flag's use of one takes
/// the place of an earlier flag's.
fn requested(module: Module) -> Vec<String> {
    Flag::Passes.claim_all();
    let mut steps: Vec<String> = Vec::new();
    for text in Flag::Passes.values() {
        let from_earlier_flags = steps.len();
        for step in split_top_level(&text) {
            let Some(earlier) = steps[..from_earlier_flags].iter_mut().find(|it| is_same_pipeline(it, step)) else {
                steps.push(step.to_owned());
                continue;
            };
            if earlier != step {
                let message = format!("'{step}' replaces '{earlier}'; give all of its options in one place");
                Error::new(message).context(Flag::Passes).warn(module);
                step.clone_into(earlier);
            }
        }
    }
    steps
}

fn is_same_pipeline(first: &str, second: &str) -> bool {
    match (table::find(first), table::find(second)) {
        (Some((TableRow::Pipeline(first), _)), Some((TableRow::Pipeline(second), _))) => first.name == second.name,
        _ => false,
    }
}

/// Whether the step may fuse the plans in the source and the flags, as `kerf-fuse` does unless it is given a chain.
fn may_carry_out_plans(step: &str) -> bool {
    // A step that the table lacks may still hold kerf's passes, as `module(kerf-cpu)` does.
    let Some((row, text)) = table::find(step) else { return step.contains("kerf-") };
    let names_a_chain = |given| fuse::names_a_chain(&fuse::Options::read(&given));
    row.name() == fuse::PASS.name && !GivenOptions::parse(&row.specs(), text).is_ok_and(names_a_chain)
}

/// A pipeline with bad options stays as it is, and is reported when it is parsed.
fn spell_out(step: &str) -> Vec<String> {
    if let Some((row @ TableRow::Pipeline(pipeline), text)) = table::find(step)
        && let Ok(given) = GivenOptions::parse(&row.specs(), text)
    {
        return (pipeline.steps)(&given);
    }
    vec![step.to_owned()]
}

/// Splits `a,function(b,c)` into `a` and `function(b,c)`.
fn split_top_level(pipeline: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    pipeline.split(is_separator).map(str::trim).filter(|step| !step.is_empty())
}

/// As C, a script may well compile. Its pragmas and kernel attributes are then lost before kerf sees the module.
fn warn_if_script_source(module: Module) {
    let file = module.source_file();
    let is_from_clang = module.flag("wchar_size").is_some();
    if is_from_clang && SCRIPT_ENDINGS.iter().any(|ending| file.ends_with(ending)) && !Script::is_in(module) {
        let message = format!(
            "'{file}' was compiled as C, so kerf sees none of its RenderScript kernels or reductions; compile it with \
             llvm-rs-cc, and give kerf the bitcode"
        );
        Error::new(message).warn(module);
    }
}
