//! Runs a scalar function for many neighbouring elements at once, one in each lane of a vector, as ISPC does.
//!
//! ```text
//! before:  n = 0;  while (z < limit) { z = z * z + c;  ++n; }
//! after:   n = 0;  mask = z < limit;
//!          while (any(mask)) { z = z * z + c;  n = select(mask, n + 1, n);  mask &= z < limit; }
//! ```
//!
//! LLVM's vectoriser takes only innermost loops, and calls only what it finds in its own tables. This takes any
//! reducible control flow, and kerf's math. A *mask* holds the lanes that have come to a block. The blocks run in one
//! fixed order, each under its mask, and a loop repeats until no lane is left in it.
//!
//! - [`regions`] orders the blocks, and finds where lanes that went different ways meet again.
//! - [`shapes`] finds the values that need no vector, and the blocks that need no mask of their own.
//! - [`flow`] writes the control flow, [`values`] the arithmetic, and [`memory`] the loads and stores.
//!
//! Proves:  each lane computes what the scalar function does. A lane that is off loads nothing and divides by one.
//! Assumes: no lane reads what another writes, except through the loads that the caller lists. Those are checked at
//!          run time.
//!
//! The function stores only in its last block. Until then, a check that fails can leave all lanes to the scalar code.

mod flow;
mod memory;
mod plan;
mod regions;
mod shapes;
mod values;

pub use flow::Fill;
pub use plan::{Refusal, Widening};
pub use shapes::Shape;

use crate::analysis::body;
use crate::llvm::{Function, Optimizer};

/// Loops get one entry and one way back, and a value leaves a loop only through a phi.
const NORMAL_FORM: &str = "lower-switch,mergereturn,loop-simplify,lcssa";

/// Turns the slots that [`flow`] keeps its state in into values, and its flags into branches.
const CLEAN_UP: &str = "sroa,early-cse,linear-instcombine,simplifycfg,jump-threading,loop-mssa(loop-rotate,licm),\
    linear-instcombine,simplifycfg,adce";

/// Call this before [`Widening::plan`], and before looking for the loads to check.
pub fn normalize(function: Function, optimizer: &Optimizer) {
    body::scalarize(function, optimizer);
    optimizer.run_on(function, NORMAL_FORM);
}

impl Widening {
    /// A function of the same parameters, which are those of the first lane.
    pub fn build(&self, lanes: u32, fill: Fill, optimizer: &Optimizer) -> Function {
        let wide = flow::emit(self, lanes, fill);
        optimizer.run_on(wide, CLEAN_UP);
        wide
    }
}
