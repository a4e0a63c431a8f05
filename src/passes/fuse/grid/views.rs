//! Textures, surfaces and images. The host may bind such a *handle* to a buffer, and the code does not show to which.
//!
//! A plan's `view tex = x` makes each read through `tex` a read of any part of `x`, which the proof then judges like any
//! other. That the handle views no other buffer which matters becomes a part of the contract, with a warning unless the
//! plan has a `view` for it. Writes through handles are refused as calls with unknown effects.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::binding::NONE;
use super::stages::{Site, Stages};
use crate::analysis::footprint::Object;
use crate::kernel::fusion::ViewCondition;
use crate::llvm::Error;

/// What the proof assumes of the handles, and the warnings for the user.
pub fn conditions(stages: &Stages) -> (Vec<ViewCondition>, Vec<Error>) {
    let binding = stages.binding;
    let (readers, mut conditions, mut warnings) = (stages.handle_readers, Vec::new(), Vec::new());
    for (holder, readers) in readers {
        let stated = holder.and_then(|holder| binding.views.get(&holder));
        let unsafe_to_view = unsafe_to_view(stages, readers);
        let excluded = unsafe_to_view.into_iter().filter(|object| stated.is_none_or(|viewed| !viewed.contains(object)));
        let condition = ViewCondition {
            handle: holder.map(|holder| name_in_plan(stages, holder)),
            must_not_view: excluded.map(|object| stages.object_name(object)).collect(),
        };
        if condition.must_not_view.is_empty() {
            continue;
        }
        if stated.is_none() {
            warnings.push(assumption(&condition, &binding.stage_name(*readers.first().expect("a reader"))));
        }
        conditions.push(condition);
    }
    for &holder in binding.views.keys().filter(|&&holder| !readers.contains_key(&Some(holder))) {
        let name = name_in_plan(stages, holder);
        let problem = format!("'view {name}' has no effect: no stage reads a texture, surface or image through it");
        warnings.push(Error::new(problem));
    }
    (conditions, warnings)
}

/// A plan cannot spell `f(int)::handle` or `(anonymous namespace)::handle`, so such a variable goes by its symbol.
fn name_in_plan(stages: &Stages, holder: Object) -> String {
    match holder {
        Object::Variable(variable) if variable.source_name().contains('(') => variable.name(),
        _ => stages.object_name(holder),
    }
}

/// What a stage writes while another reads through the handle, and the temporaries, which are never stored at all.
fn unsafe_to_view(stages: &Stages, readers: &BTreeSet<usize>) -> IndexSet<Object> {
    let is_unsafe = |site: &Site| {
        let (touch, is_read_elsewhere) = (stages.touch(*site), readers.iter().any(|&reader| reader != site.stage));
        touch.writes() && !touch.is_local && (stages.binding.is_temp(touch.object) || is_read_elsewhere)
    };
    stages.sites().filter(is_unsafe).map(|site| stages.touch(site).object).collect()
}

fn assumption(condition: &ViewCondition, reader: &str) -> Error {
    let way_out = match &condition.handle {
        Some(handle) => format!("add 'view {handle} = {NONE}' or 'view {handle} = BUFFER' to the plan"),
        None => "give the handle a name in the plan, and say with 'view' what it views".into(),
    };
    let problem = format!("{reader} reads a texture, surface or image, so the result is right only if {condition}");
    Error::new(format!("{problem}; {way_out}"))
}
