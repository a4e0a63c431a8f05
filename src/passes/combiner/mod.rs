//! Derives the combiner of each reduction that names none, from its accumulator.
//!
//! ```text
//! before:  define void @count(ptr %n, float %v)          ; *n += v > 200
//! after:   define void @count.combiner(ptr %accum, ptr %other) {
//!            %sum = add i32 %n_of_accum, %n_of_other
//! ```
//!
//! [`crate::analysis::fold`] has the proof. What is built on it depends on who launches the reduction:
//!
//! |                   | Proved      | Not proved                                                    |
//! |-------------------|-------------|---------------------------------------------------------------|
//! | `kerf.h` on a CPU | [`parts`]   | One part, in order, with a remark                             |
//! | `kerf.h` on a GPU | [`parts`]   | The accumulator is taken for its own combiner, with a warning |
//! | A script          | [`runtime`] | The same                                                      |
//!
//! Proves:  a derived combiner gives what the plain loop gives, but for the rounding of float sums and products.
//! Assumes: nothing, unless it warns.
//! Refuses: an unproved accumulator that cannot be its own combiner, or that an example shows not to be; a name that is
//!          taken.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-combiner -pass-remarks=kerf -S script.ll

mod counterexample;
mod join;
mod layout;
mod own;
mod parts;
mod ranks;
mod runtime;

use indexmap::IndexMap;

use super::{Definition, NoOptions, Phase};
use crate::analysis::fold::{Component, Fold, Operation, Start};
use crate::kernel::element::{Combiner, DERIVED_ATTRIBUTE, Kernel, Memory, Model, Reduction, Split, Symbolic};
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Builder, Error, Function, Optimizer, Remark, Result, Scratch};
use crate::target;
use crate::target::gpu::MAX_ACCUMULATOR_BYTES;
use layout::PartLayout;
use own::{why_not_own_combiner, why_not_own_data};

pub const PASS: Definition = Definition {
    name: "kerf-combiner",
    summary: "Derive the combiners that reductions leave out",
    phase: Phase::Early,
    run: &NoOptions(run),
};

enum Strategy {
    Parts(Fold, PartLayout),
    Runtime(runtime::Join),
    /// RenderScript's: the other part's result is one more element.
    Accumulator,
    /// There is only ever one part, for this reason.
    InOrder(Error),
}

struct Decision<'a> {
    kernel: &'a Kernel,
    reduction: &'a Reduction,
    strategy: Strategy,
    warnings: Vec<Error>,
}

fn run(session: &Session) -> Result<Changed> {
    let model = Model::read(session.module)?;
    // A script's reductions share one combiner if they share an accumulator.
    let mut wanted: IndexMap<_, Vec<_>> = IndexMap::new();
    for kernel in &model.kernels {
        if let Some(reduction @ Reduction { combiner: Combiner::Wanted(symbol), .. }) = kernel.reduction() {
            wanted.entry(symbol).or_default().push((kernel, reduction));
        }
    }
    let scratch = Scratch::new(model.module);
    let plans: Vec<_> = wanted.iter().map(|(symbol, sharers)| plan(symbol, sharers, &model)).collect::<Result<_>>()?;
    scratch.keep();
    for (symbol, decision) in wanted.keys().zip(plans) {
        apply(symbol, decision);
    }
    Ok(Changed::from(!wanted.is_empty()))
}

fn plan<'a>(symbol: &Symbolic, sharers: &[(&'a Kernel, &'a Reduction)], model: &Model) -> Result<Decision<'a>> {
    let ((kernel, reduction), optimizer) = (sharers[0], &model.optimizer);
    let explain = |kernel: &Kernel, error: Error| {
        error.context(format!("cannot derive a combiner for reduction '{}'", kernel.name))
    };
    symbol.find(model.module, Reduction::combiner_type(model.module.context())).map_err(|it| explain(kernel, it))?;
    let on_gpu = target::of(model.module).is_some_and(|target| target.gpu.is_some());
    let mut warnings = Vec::new();
    let proved = if kernel.can_record_split() {
        plan_parts(kernel, &Start { reduction, optimizer }, on_gpu, &mut warnings)
    } else {
        plan_for_runtime(sharers, optimizer, &mut warnings)
    };
    let strategy = match proved {
        Ok(strategy) => strategy,
        Err(reason) if kernel.can_record_split() && !on_gpu => Strategy::InOrder(reason),
        Err(reason) => {
            warnings.clear();
            for &(kernel, reduction) in sharers {
                let say = |verdict: String| {
                    let message = format!("{}{verdict}; give the reduction a combiner", reason.message);
                    explain(kernel, about(kernel, Error::new(message).located(reason.location.clone())))
                };
                if let Some(problem) = why_not_own_combiner(kernel, reduction, optimizer) {
                    return Err(say(format!(", and {problem}")));
                }
                warnings.push(say(
                    ". The accumulator will join the parts, as if each were an element, which may be wrong".into(),
                ));
            }
            Strategy::Accumulator
        }
    };
    Ok(Decision { kernel, reduction, strategy, warnings })
}

/// Points an error at the reduction, unless it has a line already.
fn about(kernel: &Kernel, error: Error) -> Error {
    error.located(kernel.location()).at(kernel.function.value())
}

fn plan_parts(kernel: &Kernel, start: &Start, on_gpu: bool, warnings: &mut Vec<Error>) -> Result<Strategy> {
    let (scratch, reduction) = (Scratch::new(kernel.function.module()), start.reduction);
    let fold = Fold::derive(kernel, start)?;
    let layout = PartLayout::plan(&fold, reduction, on_gpu);
    if on_gpu && reduction.size <= MAX_ACCUMULATOR_BYTES && layout.size > MAX_ACCUMULATOR_BYTES {
        let message = format!("keeping its elements in order would take more than {MAX_ACCUMULATOR_BYTES} bytes");
        return Err(Error::new(message));
    }
    warnings.extend(stuck_at_zero(kernel, &fold, start));
    scratch.keep();
    Ok(Strategy::Parts(fold, layout))
}

fn plan_for_runtime(
    sharers: &[(&Kernel, &Reduction)],
    optimizer: &Optimizer,
    warnings: &mut Vec<Error>,
) -> Result<Strategy> {
    let (kernel, reduction) = sharers[0];
    let _scratch = Scratch::new(kernel.function.module());
    let mut joins = Vec::new();
    for &(kernel, reduction) in sharers {
        let start = Start { reduction, optimizer };
        let fold = Fold::derive(&kernel.as_declared(), &start)?;
        warnings.extend(stuck_at_zero(kernel, &fold, &start));
        joins.push(runtime::Join::plan(&fold, &start)?);
    }
    let join = joins.pop().expect("a reduction");
    if joins.iter().any(|other| *other != join) {
        return Err(Error::new("its accumulator serves reductions with different initial values"));
    }
    if let Some(key) = join.unbroken_tie() {
        let message = format!(
            "in reduction '{}', the runtime's order decides between elements that tie for {key}; \
             keep the element's coordinates with it, or give the reduction a combiner",
            kernel.name
        );
        warnings.push(about(kernel, Error::new(message)));
    }
    let is_own = why_not_own_data(kernel, reduction).is_none() && join.equals_accumulator(kernel, reduction, optimizer);
    Ok(if is_own { Strategy::Accumulator } else { Strategy::Runtime(join) })
}

/// Warns of a field that no element can move.
fn stuck_at_zero(kernel: &Kernel, fold: &Fold, start: &Start) -> Option<Error> {
    for component in &fold.components {
        let &Component::Operation(column, operation) = component else { continue };
        let kind = match operation {
            Operation::Multiply | Operation::FloatMultiply => "a product",
            Operation::And | Operation::All => "a conjunction",
            Operation::Extreme { signed: false, least: true } => "an unsigned minimum",
            _ => continue,
        };
        if start.is(column, 0) {
            let problem =
                format!("{column} is {kind} that starts at zero, and so stays zero; set it in an initializer");
            return Some(about(kernel, Error::new(format!("in reduction '{}', {problem}", kernel.name))));
        }
    }
    None
}

fn apply(symbol: &Symbolic, Decision { kernel, reduction, strategy, warnings }: Decision) {
    let (name, module, location) = (&kernel.name, kernel.function.module(), kernel.location());
    if !matches!(strategy, Strategy::InOrder(_)) && warnings.is_empty() {
        let message = format!("'{name}' gets a derived combiner");
        Remark::Applied("Combiner").emit_at(kernel.function, location.as_ref(), &message);
    }
    for warning in warnings {
        warning.context(PASS.name).warn(module);
    }
    match strategy {
        Strategy::Parts(fold, layout) => parts::apply(kernel, reduction, symbol, fold, layout),
        Strategy::Runtime(join) => {
            let combiner = define(symbol, kernel, reduction, |builder, own, other| join.emit(builder, own, other));
            combiner.set_setting(DERIVED_ATTRIBUTE, "");
        }
        Strategy::Accumulator => {
            define(symbol, kernel, reduction, |builder, own, other| kernel.accumulate(builder, own, other));
        }
        Strategy::InOrder(reason) => {
            let message =
                format!("'{name}' runs in order on one thread: {}; to split it, give it a combiner", reason.message);
            Remark::Missed("InOrder").emit_at(kernel.function, reason.location.or(location).as_ref(), &message);
            define(symbol, kernel, reduction, |builder, _, _| {
                builder.intrinsic("llvm.trap", &[], &[]);
            });
            kernel.record_split(&Split::InOrder);
        }
    }
}

fn define(
    symbol: &Symbolic,
    kernel: &Kernel,
    reduction: &Reduction,
    body: impl Fn(&Builder, Memory, Memory),
) -> Function {
    let context = kernel.function.context();
    let function = symbol.define(Reduction::combiner_type(context), kernel.function);
    let [accumulator, other] = [(0, "accum"), (1, "other")].map(|(index, name)| {
        function.param(index).add_attribute(context.no_capture_attribute());
        // The runtime packs its accumulators at their size, so nothing is known of their alignment.
        Memory::at(function.param(index).named(name), reduction.size, 1)
    });
    let builder = Builder::define(function);
    body(&builder, accumulator, other);
    builder.ret_void();
    function
}
