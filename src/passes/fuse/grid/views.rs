//! Textures, surfaces and images. The host may bind such a *handle* to a buffer, and the code does not show to which.
//!
//! A plan's `view tex = x` makes each read through `tex` a read of any part of `x`, which the proof then judges like any
//! other. That the handle views no other buffer which matters becomes a part of the contract, with a warning unless the
//! plan has a `view` for it. Writes through handles are refused as calls with unknown effects.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::binding::Binding;
use super::stack::{StackContents, is_own_variable};
use super::stage::Stages;
use crate::analysis::footprint::{Effects, Object, Touch};
use crate::analysis::origin::AccessKind;
use crate::kernel::fusion::ViewCondition;
use crate::kernel::grid::ArgumentKind;
use crate::llvm::graph::reach;
use crate::llvm::{Error, Function, Opcode, Result, Value};

/// For each argument or variable that holds handles, the buffers and variables that the plan says they view.
pub type Views = IndexMap<Object, IndexSet<Object>>;

/// In `view tex = none`. It is no reserved word: a buffer of that name takes precedence.
const NONE: &str = "none";

pub fn bind(binding: &Binding) -> Result<Views> {
    let mut views = Views::new();
    for (handle, buffers) in &binding.plan.views {
        let Some(holder) = object_named(binding, handle) else {
            return Err(Error::new(format!("'view' names '{handle}', which is no stage's argument and no variable")));
        };
        let viewed = views.entry(holder).or_default();
        for buffer in buffers {
            match object_named(binding, buffer) {
                Some(object) if is_memory(binding, object) => _ = viewed.insert(object),
                _ if buffer == NONE => {}
                _ => {
                    let way_out = format!("if it views none of them, write 'view {handle} = {NONE}'");
                    let problem =
                        format!("'{handle}' views '{buffer}', which is no buffer of the plan and no variable");
                    return Err(Error::new(format!("{problem}; {way_out}")));
                }
            }
        }
    }
    Ok(views)
}

fn object_named(binding: &Binding, text: &str) -> Option<Object> {
    let variable = || binding.module.globals().find(|each| each.name() == text || each.source_name() == text);
    binding.index_of(text).map(Object::Argument).or_else(|| variable().map(Object::Variable))
}

fn is_memory(binding: &Binding, object: Object) -> bool {
    match object {
        Object::Argument(index) => matches!(binding.names[index].first.kind, ArgumentKind::Buffer(_)),
        Object::Variable(_) | Object::DynamicLocal => true,
    }
}

/// Adds to a stage's effects the reads that the plan says it makes through handles.
pub fn add_reads(views: &Views, function: Function, effects: &mut Effects) {
    let stack = StackContents::of(function);
    for (inst, handles) in effects.handle_reads.clone() {
        let holders = holders(&handles, &stack, effects);
        for &object in holders.iter().filter_map(|holder| views.get(holder)).flatten() {
            let (kind, address) = (AccessKind::Read, handles[0]);
            effects.touches.push(Touch { inst, object, kind, is_local: false, address, size: None, operand: None });
        }
    }
}

/// The arguments and variables that these handles come from: as their values, or from a struct or an array of them.
fn holders(handles: &[Value], stack: &StackContents, effects: &Effects) -> Vec<Object> {
    let sources = |value: Value| -> Vec<Value> {
        match value.opcode() {
            _ if is_own_variable(value) => stack.behind(value),
            Some(Opcode::GetElementPtr | Opcode::ExtractElement) => vec![value.operand(0)],
            Some(Opcode::Select) => value.operands().skip(1).collect(),
            Some(_) => value.operands().collect(),
            None => Vec::new(),
        }
    };
    let holder = |value: Value| {
        let argument = value.as_param().map(|param| Object::Argument(effects.numbers[param.index()]));
        argument.or(value.as_global().filter(|_| !is_own_variable(value)).map(Object::Variable))
    };
    reach(handles.iter().copied(), sources).into_iter().filter_map(holder).collect()
}

/// What the proof assumes of the handles, and the warnings for the user.
pub fn conditions(stages: &Stages) -> (Vec<ViewCondition>, Vec<Error>) {
    let binding = stages.binding;
    let (readers, mut conditions, mut warnings) = (readers(stages), Vec::new(), Vec::new());
    for (holder, readers) in &readers {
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
        warnings.push(Error::new(format!(
            "'view {name}' has no effect: no stage reads a texture, surface or image through it"
        )));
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

/// The stages that read through each holder. A handle that is a constant has none.
fn readers(stages: &Stages) -> IndexMap<Option<Object>, BTreeSet<usize>> {
    let mut readers: IndexMap<_, BTreeSet<_>> = IndexMap::new();
    for (stage, footprint) in stages.footprints.iter().enumerate() {
        let stack = StackContents::of(footprint.function);
        for (_, handles) in &footprint.effects.handle_reads {
            let holders = holders(handles, &stack, &footprint.effects);
            if holders.is_empty() {
                readers.entry(None).or_default().insert(stage);
            }
            for holder in holders {
                readers.entry(Some(holder)).or_default().insert(stage);
            }
        }
    }
    readers
}

/// What a stage writes while another reads through the handle, and the temporaries, which are never stored at all.
fn unsafe_to_view(stages: &Stages, readers: &BTreeSet<usize>) -> IndexSet<Object> {
    let mut objects = IndexSet::new();
    for site in stages.sites() {
        let touch = stages.touch(site);
        let is_temp = matches!(touch.object, Object::Argument(index) if stages.binding.names[index].is_temp);
        if touch.writes() && !touch.is_local && (is_temp || readers.iter().any(|&reader| reader != site.stage)) {
            objects.insert(touch.object);
        }
    }
    objects
}

fn assumption(condition: &ViewCondition, reader: &str) -> Error {
    let way_out = match &condition.handle {
        Some(handle) => format!("add 'view {handle} = {NONE}' or 'view {handle} = BUFFER' to the plan"),
        None => "give the handle a name in the plan, and say with 'view' what it views".into(),
    };
    Error::new(format!(
        "{reader} reads a texture, surface or image, so the result is right only if {condition}; {way_out}"
    ))
}
