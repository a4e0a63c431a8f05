//! Replaces the calls of C's math functions, and the instructions that become such calls.

use indexmap::IndexSet;

use crate::builtins;
use crate::builtins::math::{MathFunction, MathKind, VectorForm};
use crate::llvm::{Attr, Attributed, Builder, Error, Function, Inst, Opcode, Optimizer, Result, Value};
use crate::target::{self, cpu};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    Libmvec,
    Libclc,
}

/// What an instruction computes, and from what.
fn math_of(inst: Inst) -> Option<(MathFunction, Vec<Value>)> {
    if inst.is(Opcode::FRem) {
        return Some((MathFunction::named("fmod", inst.ty().scalar())?, inst.operands().collect()));
    }
    let call = inst.as_call().filter(|call| call.is(Opcode::Call))?;
    let math = MathFunction::declared_by(call.callee()?)?;
    let is_as_wanted = match math.kind {
        MathKind::Intrinsic(_) => true,
        MathKind::Rounding => !cpu::lacks_rounding(inst.function()),
        _ => false,
    };
    if is_as_wanted && call.callee()?.is_intrinsic() { None } else { Some((math, call.args())) }
}

pub fn has_math(function: Function) -> bool {
    !function.has(Attr::StrictFp) && function.instructions().any(|inst| math_of(inst).is_some())
}

pub fn is_available(math: MathFunction, library: Library) -> bool {
    library == Library::Libmvec || !builtins::is_left_out(math.name)
}

pub fn check_available(functions: &IndexSet<Function>, library: Library) -> Result<()> {
    for inst in functions.iter().flat_map(|function| function.instructions()) {
        if let Some((math, _)) = math_of(inst)
            && !is_available(math, library)
            && !is_native(math, inst.function())
            && !has_gpu_form(math, inst.function())
        {
            let (caller, name) = (inst.function().source_name(), math.c_name());
            let message =
                format!("'{caller}' calls '{name}', and this kerf was built without libclc; rebuild it with libclc");
            return Err(Error::new(message).at(inst.value()));
        }
    }
    Ok(())
}

/// Whether a GPU's back end computes it well enough.
fn is_native(math: MathFunction, caller: Function) -> bool {
    let gpu = target::of(caller.module()).and_then(|target| target.gpu.as_ref());
    gpu.is_some_and(|gpu| math.real == caller.context().f32() && gpu.float_math.contains(&math.name))
}

/// Whether the library has a form of it for this GPU.
fn has_gpu_form(math: MathFunction, caller: Function) -> bool {
    ["exp", "log", "erf"].contains(&math.name) && is_native(math.sibling("exp2"), caller)
}

pub fn replace(callers: &[Function], library: Library, optimizer: &Optimizer) -> Result<()> {
    let mut embedded = builtins::Wanted::default();
    for &caller in callers {
        if !caller.has(Attr::OptNone) {
            // Shows the constants among the arguments.
            optimizer.run_on(caller, "sroa,instsimplify");
        }
        for inst in caller.instructions().collect::<Vec<_>>() {
            let Some((math, arguments)) = math_of(inst) else { continue };
            let builder = Builder::before(inst);
            let mut forms = Forms { builder: &builder, library, embedded: &mut embedded };
            let result = forms.of_each_lane(math, &arguments, inst);
            if inst.ty().is_void() { inst.erase() } else { inst.replace_with(result) }
        }
    }
    embedded.link(optimizer)
}

struct Forms<'a> {
    builder: &'a Builder,
    library: Library,
    embedded: &'a mut builtins::Wanted,
}

impl Forms<'_> {
    fn of_each_lane(&mut self, math: MathFunction, arguments: &[Value], original: Inst) -> Value {
        let Some(lanes) = original.ty().lanes() else { return self.compute(math, arguments, original) };
        (0..lanes).fold(original.ty().poison(), |vector, lane| {
            let lane = self.builder.i32(lane);
            let scalars: Vec<_> = arguments.iter().map(|&it| self.builder.extract_element(it, lane)).collect();
            self.builder.insert_element(vector, self.compute(math, &scalars, original), lane)
        })
    }

    fn compute(&mut self, math: MathFunction, arguments: &[Value], original: Inst) -> Value {
        let (builder, caller) = (self.builder, self.builder.function());
        let intrinsic = |name: &str| builder.intrinsic(&format!("llvm.{name}"), &[math.real], arguments);
        match math.kind {
            MathKind::Intrinsic(name) => intrinsic(name),
            MathKind::Rounding if cpu::lacks_rounding(caller) => {
                self.embedded(&format!("__{}", math.name), math, arguments)
            }
            MathKind::Rounding => intrinsic(math.name),
            MathKind::ToInteger(rounding) => {
                let whole = self.compute(math.sibling(rounding), arguments, original);
                builder.freeze(builder.cast(Opcode::FPToSI, whole, original.ty().scalar()))
            }
            MathKind::SinCos => {
                for (name, &address) in ["sin", "cos"].into_iter().zip(&arguments[1..]) {
                    builder.store(self.compute(math.sibling(name), &arguments[..1], original), address, 1);
                }
                arguments[0]
            }
            MathKind::Exact => self.embedded(math.name, math, arguments),
            MathKind::Approximate if let Some(power) = self.simple_power(math, arguments) => power,
            MathKind::Approximate if is_native(math, caller) => intrinsic(math.name),
            MathKind::Approximate if has_gpu_form(math, caller) => {
                self.embedded(&format!("__gpu_{}", math.name), math, arguments)
            }
            MathKind::Approximate if self.library == Library::Libclc => self.embedded(math.name, math, arguments),
            MathKind::Approximate => builder.call(VectorForm::scalar_function(math, caller), arguments).value(),
        }
    }

    fn embedded(&mut self, name: &str, math: MathFunction, arguments: &[Value]) -> Value {
        let callee = self.embedded.declare(self.builder.module(), name, &math.mangled_params(), math.signature());
        self.builder.call(callee, arguments).value()
    }

    /// A small whole power is a product, with half an ulp for each factor.
    fn simple_power(&self, math: MathFunction, arguments: &[Value]) -> Option<Value> {
        let &[base, exponent] = arguments else { return None };
        let exponent = exponent.as_f64().filter(|_| math.name == "pow")?;
        match exponent {
            1.0 | 2.0 | 3.0 | 4.0 => Some((1..exponent as u32).fold(base, |power, _| self.builder.fmul(power, base))),
            -1.0 => Some(self.builder.binary(Opcode::FDiv, math.real.const_float(1.0), base)),
            _ => None,
        }
    }
}
