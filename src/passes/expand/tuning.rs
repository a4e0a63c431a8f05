//! What the tuned forms have in common: the body that they are built from, and the reasons against them.

use super::row::buffer_align;
use crate::analysis::body::{self, ElementBody, Purpose};
use crate::analysis::effects::{Effects, Storage, Witness};
use crate::analysis::reachability::with_callees;
use crate::builtins::math::{self, MathFunction, MathKind, VectorForm};
use crate::kernel::element::script::runtime;
use crate::kernel::element::{Kernel, Model, Size};
use crate::llvm::{Attr, Attributed, Call, Function, Inst, Location, Opcode, Remark, TypeKind};
use crate::target::cpu::{self, Cpu};

const USE_MATH: &str = "include <kerf/math.h>, or use kerf-cpu<math>";

/// Why a kernel keeps the plain loop.
#[derive(Clone)]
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

/// `form` completes a sentence about the kernel. `scalar_part` is what keeps that from being the whole truth.
pub fn report_tuned(kernel: &Kernel, expansion: Function, form: &str, scalar_part: Option<Obstacle>) {
    match scalar_part {
        None => Remark::Applied("TunedLoop").emit_at(
            expansion,
            kernel.location().as_ref(),
            &format!("'{}' {form}", kernel.name),
        ),
        Some(obstacle) => report_scalar(&format!("'{}'", kernel.name), expansion, obstacle, kernel.location()),
    }
}

pub fn report_scalar(
    subject: &str,
    expansion: Function,
    Obstacle { reason, location }: Obstacle,
    fallback: Option<Location>,
) {
    let message = format!("{subject} works one element at a time where {reason}");
    Remark::Missed("ScalarWork").emit_at(expansion, location.or(fallback).as_ref(), &message);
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
    let template = Template(body.function);
    check_inlined(body.function)?;
    body::remove_loops(body.function, &model.optimizer);
    if cpu.has_free_unaligned_access() {
        body::merge_byte_loads(body.function);
        model.optimizer.run_on(body.function, "dce");
    }
    Ok((body, template))
}

pub fn largest_element(kernel: &Kernel) -> u64 {
    kernel.inputs.iter().chain(kernel.output()).filter_map(|element| element.size.most()).max().unwrap_or(0)
}

/// A body copies its elements, which costs a large one more than inlining it in an ordinary loop gains.
pub fn has_large_element(kernel: &Kernel) -> bool {
    largest_element(kernel) > 256
}

/// Whether `kerf-math` has given it a function that is large enough to want lanes.
pub fn uses_math(kernel: &Kernel) -> bool {
    with_callees([kernel.function]).into_iter().any(math::is_approximation)
}

/// Elements may be taken in any order only if nothing but the first `own` parameters can tell.
pub fn check_reorderable(effects: &Effects, own: usize) -> Result<(), Obstacle> {
    if let Some((place, witness)) = effects.write_beyond_params(own) {
        let is_math = witness.callee.as_deref().is_some_and(math::is_c_name);
        let hint = match place {
            Storage::Hidden if is_math => format!("; {USE_MATH}"),
            Storage::Hidden => "; try -fno-math-errno".to_owned(),
            _ => String::new(),
        };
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
    let has_stayed = |call: &Call| call.callee().is_some_and(|it| it.is_defined()) && VectorForm::of(*call).is_none();
    let Some(call) = function.calls().find(has_stayed) else { return Ok(()) };
    if call.callee().is_some_and(|callee| callee.has(Attr::OptNone)) {
        return Err(Obstacle::new("optimisation is off"));
    }
    let reason =
        format!("it calls '{}', which is noinline, recursive or for another processor", call.called_value().name());
    Err(Obstacle::at(&Witness::of(call.inst()), reason))
}

pub fn no_vector_form(call: Call) -> String {
    let name = call.called_value().source_name();
    format!("it calls '{name}', which has no vector form{}", math_hint(call.callee()))
}

fn math_hint(callee: Option<Function>) -> String {
    let is_math = |callee: Function| MathFunction::declared_by(callee).is_some() || runtime::is_math(callee);
    if callee.is_some_and(is_math) { format!("; {USE_MATH}") } else { String::new() }
}

/// The first operation that the processor has no vector instruction for.
pub fn scalar_work_in(function: Function) -> Option<Obstacle> {
    function.instructions().find_map(|inst| Some(Obstacle::at(&Witness::of(inst), scalar_work(inst)?)))
}

fn scalar_work(inst: Inst) -> Option<String> {
    let function = inst.function();
    if let Some(call) = inst.as_call().filter(|call| call.callee().is_some_and(Function::is_intrinsic)) {
        let math = call.callee().and_then(MathFunction::declared_by);
        let calls = |math: MathFunction, way_out: &str| Some(format!("it calls '{}'; {way_out}", math.c_name()));
        return match math.map(|math| (math, math.kind)) {
            Some((math, MathKind::Rounding)) if cpu::lacks_rounding(function) => calls(math, USE_MATH),
            Some((math, MathKind::Intrinsic("fma"))) if cpu::lacks_fma(function) => {
                calls(math, "compile with -mfma or -march")
            }
            Some((_, MathKind::Rounding | MathKind::Intrinsic(_))) => None,
            Some((math, _)) => calls(math, USE_MATH),
            None if call.is_memory_intrinsic() => Some("it copies a large struct".to_owned()),
            None if call.is_intrinsic("llvm.sincos") => Some(format!("it calls 'sincos'; {USE_MATH}")),
            None => None,
        };
    }
    match (inst.op(), inst.ty().kind()) {
        (Opcode::FRem, _) => Some(format!("it calls 'fmod'; {USE_MATH}")),
        (Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem, _) if !inst.operand(1).is_constant() => {
            Some("it divides integers by a variable".to_owned())
        }
        (
            Opcode::Mul | Opcode::FAdd | Opcode::FMul | Opcode::FDiv,
            TypeKind::Int { bits: 65.. } | TypeKind::Float { bits: 65.. },
        ) => Some("it computes with more than 64 bits".to_owned()),
        _ => None,
    }
}

/// Inlines the calls to these templates, once `function` is complete.
pub fn inline_templates(function: Function, templates: &[Function]) {
    function.inline_calls(usize::MAX, |_, callee| templates.contains(&callee));
}
