//! Keeps a GPU's compiler from merging the arithmetic of two element stages, as in `fma(a, b, c)` for a stage that
//! returns `a * b` and one that adds `c`. Unfused, the product is stored, and so rounded.
//!
//! C allows that only under `-ffp-contract=fast` or `-ffast-math`. On a CPU it is left so, since the vectoriser gives up
//! on a loop with an opaque copy in it.

use crate::analysis::reachability::with_callees;
use crate::kernel::element::{Kernel, Memory};
use crate::llvm::{Builder, Value};
use crate::target::{self, Target};

/// A larger element is unlikely to reach registers, and is passed on as it is.
const MAX_BYTES: u64 = 1024;

/// Hides a stage's result from the next stage.
pub struct Boundary {
    target: &'static Target,
    stage: usize,
}

impl Boundary {
    /// `None` if there is nothing to hide after the stage with this index.
    pub fn after(stages: &[Kernel], stage: usize) -> Option<Boundary> {
        let function = stages[stage].function;
        let target = target::of(function.module()).filter(|target| target.gpu.is_some())?;
        let mut instructions = with_callees([function]).into_iter().flat_map(|each| each.instructions());
        if instructions.any(|inst| inst.may_be_contracted()) { Some(Boundary { target, stage }) } else { None }
    }

    pub fn hide(&self, builder: &Builder, value: Value) -> Value {
        self.target.opaque_copy(builder, value, self.stage)
    }

    /// Word by word, whatever the members are.
    pub fn hide_in(&self, builder: &Builder, element: Memory, size: u64) {
        let word: u64 = 1 << (element.align | size | 4).trailing_zeros();
        for offset in (0..size).step_by(word as usize).filter(|_| size <= MAX_BYTES) {
            let bits = element.load(builder, builder.context().int(8 * word as u32), offset);
            element.store(builder, self.hide(builder, bits), offset);
        }
    }
}
