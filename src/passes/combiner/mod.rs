//! Defines the combiner of each reduction that names none, by treating a partial result as one more element.
//!
//! ```text
//! before:  define void @add(ptr %sum, float %v)
//! after:   define void @add.combiner(ptr %accum, ptr %other) {
//!            %v = load float, ptr %other
//!            call void @add(ptr %accum, float %v)
//! ```
//!
//! Proves:  the accumulator takes one input, of the data's size, and no coordinate.
//! Assumes: it is its own combiner, as leaving the combiner out declares, unless an example shows otherwise.
//! Refuses: any other accumulator, and a name that is taken.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-combiner -S script.ll

mod counterexample;

use indexmap::IndexMap;

use super::{Action, Definition, Options, Phase};
use crate::analysis::cell::Cell;
use crate::kernel::element::{Combiner, Kernel, Memory, Model, Reduction, Size, SpecialValues, Specials, Symbolic};
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Builder, Optimizer, Result, Scratch};

pub const PASS: Definition = Definition {
    name: "kerf-combiner",
    summary: "Synthesise the combiners that reductions leave out",
    options: &[],
    action: Action::Pass(Phase::Early, run),
};

fn run(session: &Session, _: &Options) -> Result<Changed> {
    let model = Model::read(session.module)?;
    let mut wanted = IndexMap::new();
    for kernel in &model.kernels {
        if let Some(reduction @ Reduction { combiner: Combiner::Wanted(symbol), .. }) = kernel.reduction() {
            check(kernel, reduction, symbol, &model.optimizer).map_err(|error| {
                error.context(format!("cannot synthesise a combiner for reduction '{}'", kernel.name))
            })?;
            wanted.entry(symbol).or_insert((kernel, reduction.size));
        }
    }
    wanted.iter().for_each(|(symbol, &(kernel, size))| define(symbol, kernel, size));
    Ok(Changed::from(!wanted.is_empty()))
}

fn check(kernel: &Kernel, reduction: &Reduction, symbol: &Symbolic, optimizer: &Optimizer) -> Result<()> {
    let module = kernel.function.module();
    symbol.find(module, Reduction::combiner_type(module.context()))?;
    let refuse = |problem: String| Err(kernel.error(format!("{problem}; give the reduction a combiner")));
    let accumulator =
        if kernel.mark().is_some() { "its accumulator".into() } else { format!("'{}'", kernel.function.name()) };
    let [input] = &kernel.inputs[..] else {
        return refuse(format!("{accumulator} takes {} inputs, not one", kernel.inputs.len()));
    };
    if input.size != Size::Exact(reduction.size) {
        return refuse(format!("{accumulator} takes {input}, but the data has {} bytes", reduction.size));
    }
    let _scratch = Scratch::new(module);
    let cell = Cell::for_analysis(kernel, optimizer);
    // The thunks of kerf.h declare everything, and the header has checked what the accumulator itself takes.
    if kernel.mark().is_none() && kernel.specials != Specials::default() {
        return refuse(format!("{accumulator} takes a context or a coordinate"));
    }
    match counterexample::find(kernel, reduction, cell, optimizer) {
        Some(example) => refuse(format!("{accumulator} is not its own combiner: {example}")),
        None => Ok(()),
    }
}

fn define(symbol: &Symbolic, kernel: &Kernel, size: u64) {
    let context = kernel.function.context();
    let function = symbol.define(Reduction::combiner_type(context), kernel.function);
    function.params().for_each(|param| param.add_attribute(context.no_capture_attribute()));
    let [accumulator, other] = [(0, "accum"), (1, "other")].map(|(index, name)| {
        // The runtime packs its accumulators at their size, so nothing is known of their alignment.
        Memory::at(function.param(index).named(name), size, 1)
    });
    let builder = Builder::define(function);
    kernel.call(&builder, Some(accumulator), &[other], SpecialValues::zero(context));
    builder.ret_void();
}
