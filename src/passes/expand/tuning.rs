//! What the tuned forms have in common: the reasons against them, and the lock-step loop.

use super::row::buffer_align;
use crate::analysis::body::{ElementBody, Purpose};
use crate::analysis::effects::{self, Effects, Storage, Witness};
use crate::kernel::element::{Kernel, Model, Size};
use crate::llvm::{Attr, Attributed, Builder, Call, Function, Inst, Location, Loop, Opcode, Remark, Value};
use crate::target::cpu::{self, Cpu};

/// Why a kernel keeps the plain loop.
pub struct Obstacle {
    reason: String,
    location: Option<Location>,
}

impl Obstacle {
    pub fn new(reason: impl Into<String>) -> Obstacle {
        Obstacle { reason: reason.into(), location: None }
    }

    pub fn at(witness: &Witness, reason: impl Into<String>) -> Obstacle {
        Obstacle { reason: reason.into(), location: witness.location.clone() }
    }

    pub fn of_helper(self, role: &str) -> Obstacle {
        Obstacle { reason: format!("in its {role}, {}", self.reason), ..self }
    }

    pub fn report(self, name: &str, expansion: Function, fallback: Option<Location>) {
        let message = format!("'{name}' gets a plain loop: {}", self.reason);
        Remark::Missed("PlainLoop").emit_at(expansion, self.location.or(fallback).as_ref(), &message);
    }
}

pub fn report_tuned(kernel: &Kernel, expansion: Function, form: &str) {
    Remark::Applied("TunedLoop").emit_at(expansion, kernel.location().as_ref(), &format!("'{}' {form}", kernel.name));
}

/// A function that exists only to be inlined into the loops, and is erased with this value.
pub struct Template(pub Function);

impl Drop for Template {
    fn drop(&mut self) {
        if !self.0.is_referenced() {
            self.0.erase();
        }
    }
}

pub fn body_of(kernel: &Kernel, model: &Model) -> Result<(ElementBody, Template), Obstacle> {
    if kernel.inputs.iter().chain(kernel.output()).any(|element| element.size == Size::Unknown) {
        return Err(Obstacle::new("the size of its elements is only known at run time"));
    }
    let cpu = Cpu::of(model.module);
    let body = ElementBody::new(kernel, Purpose::Code, &model.optimizer, |element| buffer_align(cpu, element));
    Ok((body, Template(body.function)))
}

/// Elements may be taken in any order only if nothing but the first `own` parameters can tell.
pub fn check_reorderable(effects: &Effects, own: usize) -> Result<(), Obstacle> {
    if let Some((place, witness)) = effects.write_beyond_params(own) {
        let hint = if place == Storage::Hidden { "; try -fno-math-errno" } else { "" };
        return Err(Obstacle::at(witness, format!("it writes {}{hint}", place.describe(witness))));
    }
    match &effects.ordered {
        Some(witness) => Err(Obstacle::at(witness, "it has a volatile or atomic access, or may throw or abort")),
        None => Ok(()),
    }
}

pub fn check_vector_registers(kernel: &Kernel) -> Result<(), Obstacle> {
    if cpu::has_vector_registers(kernel.function) {
        Ok(())
    } else {
        Err(Obstacle::new("vector registers are turned off"))
    }
}

/// Fails on a call that stayed. This comes first among the checks, since it hides what the callee does.
pub fn check_inlined(function: Function) -> Result<(), Obstacle> {
    let Some(call) = function.calls().find(|call| call.callee().is_some_and(|callee| callee.is_defined())) else {
        return Ok(());
    };
    if call.callee().is_some_and(|callee| callee.has(Attr::OptNone)) {
        return Err(Obstacle::new("optimisation is off"));
    }
    let reason =
        format!("it calls '{}', which is noinline, recursive or for another processor", call.called_value().name());
    Err(Obstacle::at(&Witness::of(call.inst()), reason))
}

/// Whether `function` can be the body of a [`lockstep`] loop.
///
/// The check for stack slots is the one that correctness needs: all lanes would share the slot.
pub fn check_lockstep(function: Function) -> Result<(), Obstacle> {
    let problem = |inst: Inst| match inst.as_call() {
        Some(call) if effects::is_hint(call) || call.callee().is_some_and(|it| it.is_intrinsic()) => None,
        Some(call) => Some(format!("it calls '{}', which has no vector form", call.called_value().name())),
        None => inst.is(Opcode::Alloca).then(|| "it indexes a local array, or takes a local's address".to_owned()),
    };
    if let Some((inst, reason)) = function.instructions().find_map(|inst| Some((inst, problem(inst)?))) {
        return Err(Obstacle::at(&Witness::of(inst), reason));
    }
    match function.loop_branch() {
        Some(branch) => Err(Obstacle::at(&Witness::of(branch), "it has a loop of its own")),
        None => Ok(()),
    }
}

/// A loop whose iterations are declared independent, so that the vectoriser needs no proof of its own.
/// `body` makes one call, to a function that passed [`check_lockstep`]; it is inlined, and its accesses take the mark.
pub fn lockstep(builder: &Builder, name: &str, start: Value, end: Value, body: impl FnOnce(Value) -> Call) -> Loop {
    let group = builder.context().md_access_group();
    let counted = builder.for_range(name, start, end, |index| body(index).set_metadata("llvm.access.group", group));
    counted.hint("parallel_accesses", &[group])
}

/// Inlines the calls to these templates, once `function` is complete.
pub fn inline_templates(function: Function, templates: &[Function]) {
    function.inline_calls(usize::MAX, |_, callee| templates.contains(&callee));
}
