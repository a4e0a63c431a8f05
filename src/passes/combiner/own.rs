//! RenderScript's combiner, which passes the other part's result to the accumulator as one more element.

use super::counterexample;
use crate::analysis::body::ElementBody;
use crate::kernel::element::{Kernel, Reduction, Size, Specials};
use crate::llvm::{Optimizer, Scratch};

fn accumulator_name(kernel: &Kernel) -> String {
    if kernel.mark().is_some() { "its accumulator".into() } else { format!("'{}'", kernel.function.name()) }
}

/// Why another part's result cannot be passed to the accumulator, if it cannot.
pub fn why_not_own_data(kernel: &Kernel, reduction: &Reduction) -> Option<String> {
    let accumulator = accumulator_name(kernel);
    let [input] = &kernel.inputs[..] else {
        return Some(format!("{accumulator} takes {} inputs, not one", kernel.inputs.len()));
    };
    if input.size != Size::Exact(reduction.size) {
        return Some(format!("{accumulator} takes {input}, but the data has {} bytes", reduction.size));
    }
    match kernel.mark() {
        // The thunks of kerf.h declare every special, and only the header sees the types.
        Some(mark) => (!mark.takes_own_data).then(|| format!("{accumulator} does not take just its own data")),
        None => {
            (kernel.specials != Specials::default()).then(|| format!("{accumulator} takes a context or a coordinate"))
        }
    }
}

/// Why the accumulator cannot be its own combiner, if that is known.
pub fn why_not_own_combiner(kernel: &Kernel, reduction: &Reduction, optimizer: &Optimizer) -> Option<String> {
    why_not_own_data(kernel, reduction).or_else(|| {
        let _scratch = Scratch::new(kernel.function.module());
        let example = counterexample::find(kernel, reduction, ElementBody::for_analysis(kernel, optimizer), optimizer)?;
        Some(format!("{} is not its own combiner: {example}", accumulator_name(kernel)))
    })
}
