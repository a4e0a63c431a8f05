//! A draft while a mode rewrites it, and putting it in the kernel's place afterwards.

use std::collections::BTreeMap;

use super::buffers::BufferArguments;
use super::plan::PromotionPlan;
use crate::analysis::origin::Origins;
use crate::kernel::grid::HIDDEN_ARGUMENT;
use crate::llvm::{Builder, Call, CallingConvention, Function, Inst};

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
