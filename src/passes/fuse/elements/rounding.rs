//! Keeps a GPU's compiler from merging the arithmetic of two element stages, as in `fma(a, b, c)` for a stage that
//! returns `a * b` and one that adds `c`. Unfused, the product is stored, and so rounded.
//!
//! C allows that only under `-ffp-contract=fast` or `-ffast-math`. On a CPU it is left so, since the vectoriser gives up
//! on a loop with an opaque copy in it.

use crate::analysis::reachability::with_callees;
use crate::kernel::element::Memory;
use crate::llvm::{Builder, Function};
use crate::target::{self, Target};

/// A larger element is unlikely to reach registers, and is passed on as it is.
const MAX_BYTES: u64 = 1024;

/// The target whose opaque copy must hide this stage's result from the next stage. `None` if there is nothing to hide.
pub fn hiding_target(stage: Function) -> Option<&'static Target> {
    let target = target::of(stage.module()).filter(|target| target.gpu.is_some())?;
    let mut instructions = with_callees([stage]).into_iter().flat_map(|each| each.instructions());
    if instructions.any(|inst| inst.may_be_contracted()) { Some(target) } else { None }
}

/// Word by word, whatever the members are.
pub fn hide_in(builder: &Builder, target: &Target, stage: usize, element: Memory, size: u64) {
    let word: u64 = 1 << (element.align | size | 4).trailing_zeros();
    for offset in (0..size).step_by(word as usize).filter(|_| size <= MAX_BYTES) {
        let bits = element.load(builder, builder.context().int(8 * word as u32), offset);
        element.store(builder, target.opaque_copy(builder, bits, stage), offset);
    }
}
