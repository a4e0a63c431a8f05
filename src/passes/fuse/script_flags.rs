//! `-kerf-merge` and `-kerf-invoke`, which name a script's kernels and invokables by their slots, as bcc's flags do.

use super::elements::requests::{self, Request};
use super::slots::parse_slots;
use crate::kernel::element::Model;
use crate::llvm::{Error, Flag, Module, Result};
use crate::rewrite::link_scripts::Sources;
use crate::rewrite::rename_invokable::Rename;

/// Takes on the plans in the flags, and warns once of any part that has no effect.
pub fn claim(module: Module) {
    for text in Flag::Invoke.values() {
        if Flag::Invoke.claim(&text) && parse_slots(&text).is_ok_and(|(_, pairs)| pairs.len() > 1) {
            let message = "only the first pair counts, as in bcc; give each invokable its own flag and name";
            Error::new(message).context(format!("{}={text}", Flag::Invoke)).warn(module);
        }
    }
    for flag in Flag::PLANS {
        flag.claim_all();
    }
}

pub fn merges(model: &Model, sources: &Sources) -> Result<Vec<Request>> {
    let slots = sources.slots(&model.journal, |script| script.kernels.iter().map(|kernel| &kernel.name).collect());
    let merge = |text: &str| {
        if model.has_retired(parse_slots(text)?.0) {
            return Ok(None);
        }
        let (name, stages) = resolve_slots(text, "kernel", &slots)?;
        requests::by_name(model, name, &stages)
    };
    each_flag(Flag::Merge, merge)
}

pub fn invokes(model: &Model, sources: &Sources) -> Result<Vec<Rename>> {
    let slots = sources.slots(&model.journal, |script| script.invokables.iter().collect());
    let invoke = |text: &str| {
        let (name, targets) = resolve_slots(text, "invokable", &slots)?;
        Rename::plan(model, name, targets[0])
    };
    each_flag(Flag::Invoke, invoke)
}

fn each_flag<T>(flag: Flag, plan: impl Fn(&str) -> Result<Option<T>>) -> Result<Vec<T>> {
    let plan = |text: String| plan(&text).map_err(|error| error.context(format!("{flag}={text}"))).transpose();
    flag.values().into_iter().filter_map(plan).collect()
}

/// The new name, and the name in each slot.
fn resolve_slots<'a>(text: &'a str, kind: &str, slots: &'a [Vec<String>]) -> Result<(&'a str, Vec<&'a str>)> {
    let (name, pairs) = parse_slots(text)?;
    let resolve = |(source, slot): (usize, usize)| {
        let last = slots.len() - 1;
        let no_source =
            || Error::new(format!("there is no source {source}; the last is {last}, and -kerf-source adds more"));
        let names = slots.get(source).ok_or_else(no_source)?;
        let no_slot =
            || Error::new(format!("source {source} has no {kind} in slot {slot}; it has [{}]", names.join(", ")));
        names.get(slot).map(String::as_str).ok_or_else(no_slot)
    };
    Ok((name, pairs.into_iter().map(resolve).collect::<Result<_>>()?))
}
