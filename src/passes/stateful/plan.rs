//! What the pass has decided for one kernel, and the draft that it is carried out on.
//!
//! Buffers are named by the index of their argument.

use std::collections::BTreeMap;

use super::buffers::BufferArguments;
use crate::analysis::footprint::algebra::Interval;
use crate::analysis::origin::{Access, Origins};
use crate::kernel::grid::HIDDEN_ARGUMENT;
use crate::kernel::promotion::{Addressing, PromotedBuffer};
use crate::llvm::{Builder, Call, CallingConvention, Function, Inst};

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

/// A draft while a mode rewrites it, until it is put in the kernel's place.
pub struct PlannedDraft<'a> {
    pub function: Function,
    pub origins: &'a Origins,
    pub plan: &'a PromotionPlan,
    /// An instruction stands in for each hidden argument, by its index, until the function gets its new signature.
    pub stand_ins: BTreeMap<usize, Inst>,
}

impl<'a> PlannedDraft<'a> {
    pub fn new(function: Function, origins: &'a Origins, plan: &'a PromotionPlan) -> Self {
        let builder = Builder::at_start(function);
        let stand_in = |index| (index, builder.freeze(builder.context().i32().poison()).as_inst().expect("not folded"));
        let hidden = plan.buffers.values().flat_map(|buffer| [buffer.offset_arg, buffer.handle_arg]).flatten();
        PlannedDraft { function, origins, plan, stand_ins: hidden.map(stand_in).collect() }
    }

    /// Gives the draft its hidden arguments, and the kernel's name and place.
    pub fn install(self, buffers: &BufferArguments) -> Function {
        let context = self.function.context();
        let kernel = self.function.into_extended(buffers.kernel, &vec![context.i32(); self.stand_ins.len()]);
        for buffer in self.plan.buffers.values() {
            for (kind, index) in [("offset", buffer.offset_arg), ("handle", buffer.handle_arg)] {
                let Some(param) = index.map(|index| kernel.param(index)) else { continue };
                self.stand_ins[&param.index()].replace_with(param.value());
                param.add_attribute(context.string_attribute(HIDDEN_ARGUMENT, &format!("buffer-{kind}")));
                if let Some(name) = buffers.name(buffer.arg) {
                    param.set_name(&format!("{name}.{kind}"));
                }
            }
        }
        keep_for_callers(buffers.kernel);
        kernel.supplant(buffers.kernel);
        kernel
    }
}

/// A call of a kernel passes pointers that no descriptor is bound to, so it gets the old body as a plain function.
fn keep_for_callers(kernel: Function) {
    let calls: Vec<Call> = kernel.call_sites().collect();
    if calls.is_empty() {
        return;
    }
    let plain = kernel.clone_as(&format!("{}.stateless", kernel.name()));
    plain.set_calling_convention(CallingConvention::C);
    for call in calls.into_iter().chain(plain.calls().filter(|call| call.called_value() == kernel.value())) {
        call.set_callee(plain);
        call.set_calling_convention(CallingConvention::C);
    }
}
