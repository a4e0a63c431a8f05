//! What the pass has decided for one kernel. Buffers are named by the index of their argument.

use std::collections::BTreeMap;

use crate::analysis::footprint::algebra::Interval;
use crate::analysis::origin::Access;
use crate::kernel::promotion::{Addressing, PromotedBuffer};
use crate::llvm::Inst;

/// Why an access stays stateless, in the words of its remark.
pub type Refusal = String;

#[derive(Default)]
pub struct PromotionPlan {
    /// The accesses to promote: in layout order, but for calls, which come last.
    pub sites: Vec<AccessSite>,
    /// The accesses that stay stateless.
    pub refusals: Vec<(Inst, Refusal)>,
    /// The buffers that have a promoted access or a hidden argument, as the host will be told of them.
    pub buffers: BTreeMap<usize, PromotedBuffer>,
    /// The size of the binding table, if the mode has one.
    pub slot_count: u32,
}

impl PromotionPlan {
    /// The buffer of this argument, if it has a promoted access.
    pub fn promoted(&self, index: usize) -> Option<&PromotedBuffer> {
        self.buffers.get(&index).filter(|buffer| buffer.addressing != Addressing::Stateless)
    }
}

pub struct AccessSite {
    pub access: Access,
    /// The buffers that it may go through, ascending.
    pub buffers: Vec<usize>,
    /// In bytes, from the pointer argument.
    pub offset: Interval,
    pub anchor: Option<Anchor>,
    /// Whether all of its buffers are `constant`.
    pub is_invariant: bool,
}

/// An earlier promoted access in the same block, a constant number of bytes away.
///
/// A constant may move out of the 32-bit sum and into the instruction only if the rest of the sum is itself a valid
/// offset: `x[i + 1]` is fine for `i = -1`, but `x[i]` is not. The offset of an access that has just happened is valid.
#[derive(Clone, Copy)]
pub struct Anchor {
    /// An index into the plan's sites.
    pub site: usize,
    pub distance: i64,
}
