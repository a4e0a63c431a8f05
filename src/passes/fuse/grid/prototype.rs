//! Checks the prototype in `KERF_FUSED` against the parameters that its plan gives the kernel.
//!
//! The host passes what the prototype says, and the stages read what they declare. So names, order and types must agree.
//! The types are those of the C++ symbols, which tell `int *` from `float *`, and of the IR, which `extern "C"` has too.

use super::arguments::{Actual, Name};
use super::binding::Binding;
use super::slot::{Slot, source_type};
use super::spelling::canonical_type;
use crate::kernel::grid::{Argument, ArgumentKind};
use crate::kernel::grid_plan::Stub;
use crate::llvm::{Error, Result};

pub fn check(binding: &Binding, stub: &Stub) -> Result<()> {
    let (declared, wanted) = (stub.kernel.arguments(), Vec::from_iter(binding.parameters()));
    let mismatch = |problem: String| {
        let prototype: Vec<_> = wanted.iter().map(|&(index, name)| declaration(binding, index, name)).collect();
        Err(Error::new(format!("{problem}; the plan's parameters are ({})", prototype.join(", "))))
    };
    if declared.len() != wanted.len() || stub.parameters.len() != wanted.len() {
        return mismatch(format!("the prototype has {} parameters, not {}", declared.len(), wanted.len()));
    }
    for (position, (text, (_, name))) in stub.parameters.iter().zip(&wanted).enumerate() {
        let mut words = text.split(|character: char| !character.is_alphanumeric() && !"_$".contains(character));
        if !words.any(|word| word == name.text) {
            return mismatch(format!("parameter {} of the prototype is '{text}', not '{}'", position + 1, name.text));
        }
    }
    for ((argument, text), &(index, name)) in declared.iter().zip(&stub.parameters).zip(&wanted) {
        let uses = uses(binding, index);
        // A buffer may be read as several types, such as `float` and `float4`. The prototype has one of them.
        let is_passed_alike = argument.kind == name.slot.kind && argument.param.ty() == name.slot.ty;
        let has_type = uses.is_empty() || uses.iter().any(|(_, formal)| has_same_type(argument, formal));
        let misfit = match uses.iter().find(|(_, formal)| loses_const(argument, formal)) {
            None if is_passed_alike && has_type => continue,
            misfit => misfit.or(uses.iter().find(|(_, formal)| formal.param.ty() == name.slot.ty)),
        };
        let (user, slot) = misfit.map_or(("the plan".into(), name.slot.clone()), |(stage, formal)| {
            (binding.stage_name(*stage), Slot::of(formal.clone()))
        });
        return mismatch(format!(
            "the prototype has '{text}', but {user} takes {}",
            slot.source_type().unwrap_or(slot.to_string())
        ));
    }
    Ok(())
}

/// Each parameter that a name is passed to, with the number of its stage.
fn uses(binding: &Binding, name: usize) -> Vec<(usize, Argument)> {
    let mut uses = Vec::new();
    for (number, stage) in binding.stages.iter().enumerate() {
        for position in (0..stage.arguments.len()).filter(|&position| stage.arguments[position] == Actual::Name(name)) {
            uses.push((number, stage.kernel.arguments().swap_remove(position)));
        }
    }
    uses
}

/// `None` if it is not known. A template's symbol spells a type such as `typename T::value_type` without resolving it.
fn known_type(argument: &Argument) -> Option<String> {
    let is_template = argument.param.function().source_name().ends_with('>');
    source_type(argument).filter(|ty| !(ty.contains("decltype") || is_template && ty.contains("::")))
}

fn points_to_const(ty: &str) -> bool {
    ty.ends_with(" const*")
}

fn has_same_type(declared: &Argument, formal: &Argument) -> bool {
    let unqualified = |ty: String| canonical_type(&ty.replace(" const", "").replace(" volatile", ""));
    let [Some(declared), Some(formal)] = [declared, formal].map(|each| known_type(each).map(unqualified)) else {
        return true;
    };
    declared == formal || formal == "void*"
}

fn loses_const(declared: &Argument, formal: &Argument) -> bool {
    known_type(declared).is_some_and(|ty| points_to_const(&ty))
        && known_type(formal).is_some_and(|ty| !points_to_const(&ty))
}

/// As a prototype would declare it.
fn declaration(binding: &Binding, index: usize, name: &Name) -> String {
    let widest = uses(binding, index).into_iter().filter(|(_, formal)| formal.param.ty() == name.slot.ty);
    let types: Vec<_> = widest.filter_map(|(_, formal)| source_type(&formal)).collect();
    let text = &name.text;
    let Some(ty) = types.iter().find(|ty| !points_to_const(ty)).or(types.first()) else {
        return if matches!(name.slot.kind, ArgumentKind::Buffer(_)) { format!("*{text}") } else { text.clone() };
    };
    match (ty.strip_suffix(" const*"), ty.strip_suffix('*')) {
        (Some(element), _) if !element.contains('*') => format!("const {element} *{text}"),
        (_, Some(element)) => format!("{element} *{text}"),
        _ => format!("{ty} {text}"),
    }
}
