//! The hidden arguments, and putting the rewritten draft in the kernel's place.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::buffers::Buffers;
use super::plan::Plan;
use super::settings::{BufferOffset, Settings};
use crate::kernel::grid::{Section, Subject};
use crate::kernel::promotion::{Addressing, Base, Buffer, HIDDEN, MAX_BUFFER_BYTES, Mode, Promises, Promotion};
use crate::llvm::{AttrIndex, Attributed, Builder, Call, CallingConvention, Function, Inst, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Offset,
    Handle,
}

/// The arguments to add, in order, by kind and by their buffer's index. Until then an instruction stands in for each.
pub struct Hidden {
    stand_ins: IndexMap<(Kind, usize), Inst>,
    first_index: usize,
    zero: Value,
}

impl Hidden {
    pub fn new(draft: Function, plan: &Plan, buffers: &Buffers, settings: &Settings) -> Hidden {
        let needs_offset = |index: &usize| {
            settings.buffer_offset == BufferOffset::Required
                || plan.bindings.get(index).is_some_and(|binding| binding.base == Base::Allocation)
        };
        let offsets = buffers.eligible().filter(needs_offset).map(|index| (Kind::Offset, index));
        let handles = plan.bindings.keys().filter(|_| settings.mode == Mode::Bindless).map(|&i| (Kind::Handle, i));
        let builder = Builder::at_start(draft);
        let stand_in = |key| (key, builder.freeze(builder.context().i32().poison()).as_inst().expect("not folded"));
        let stand_ins = offsets.chain(handles).map(stand_in).collect();
        Hidden { stand_ins, first_index: draft.param_count(), zero: builder.i32(0) }
    }

    /// The offset of a bound argument itself.
    pub fn start(&self, index: usize, plan: &Plan) -> Value {
        match plan.bindings[&index].base {
            Base::Pointer => self.zero,
            Base::Allocation => self.stand_ins[&(Kind::Offset, index)].value(),
        }
    }

    pub fn handle(&self, index: usize) -> Value {
        self.stand_ins[&(Kind::Handle, index)].value()
    }

    fn index_of(&self, kind: Kind, buffer: usize) -> Option<usize> {
        Some(self.first_index + self.stand_ins.get_index_of(&(kind, buffer))?)
    }

    /// Gives the draft its hidden arguments, and the kernel's name and place.
    pub fn install(&self, draft: Function, buffers: &Buffers) -> Function {
        let context = draft.context();
        let kernel = draft.into_extended(buffers.kernel, &vec![context.i32(); self.stand_ins.len()]);
        for ((&(kind, buffer), stand_in), param) in self.stand_ins.iter().zip(kernel.params().skip(self.first_index)) {
            let word = if kind == Kind::Offset { "offset" } else { "handle" };
            stand_in.replace_with(param.value());
            param.add_attribute(context.string_attribute(HIDDEN, &format!("buffer-{word}")));
            buffers.name(buffer).inspect(|name| param.set_name(&format!("{name}.{word}")));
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

/// Drops the attributes that no longer hold, and records what the host must know.
pub fn publish(kernel: Function, plan: &Plan, hidden: &Hidden, settings: &Settings) {
    let with_hidden = hidden.stand_ins.keys().map(|&(_, buffer)| buffer);
    let indices: BTreeSet<_> = plan.bindings.keys().copied().chain(with_hidden).collect();
    let buffers: Vec<_> = indices.into_iter().map(|index| describe(kernel, index, plan, hidden, settings)).collect();
    if !settings.mode.is_stock() && !plan.sites.is_empty() {
        // An access through a descriptor is not "based on" the argument, though it touches the same memory.
        kernel.remove_attribute(AttrIndex::Function, "memory");
        for buffer in buffers.iter().filter(|buffer| buffer.addressing != Addressing::Stateless) {
            kernel.remove_attribute(AttrIndex::Param(buffer.arg), "initializes");
            if buffer.addressing == Addressing::Both {
                kernel.remove_attribute(AttrIndex::Param(buffer.arg), "noalias");
            }
        }
    }
    let promotion = Promotion {
        mode: settings.mode,
        promises: Promises { max_buffer_bytes: MAX_BUFFER_BYTES, positive_offsets: settings.positive_offsets },
        slot_count: if settings.mode == Mode::Bindful { plan.first_slot + plan.bindings.len() as u32 } else { 0 },
        buffers,
    };
    promotion.record(Subject::Kernel(kernel));
}

fn describe(kernel: Function, index: usize, plan: &Plan, hidden: &Hidden, settings: &Settings) -> Buffer {
    let binding = plan.bindings.get(&index);
    let usage = binding.map(|binding| binding.usage).unwrap_or_default();
    Buffer {
        arg: index,
        addressing: match binding {
            None => Addressing::Stateless,
            Some(_) if kernel.param(index).is_used() => Addressing::Both,
            Some(_) => Addressing::Stateful,
        },
        slot: binding.filter(|_| settings.mode == Mode::Bindful).map(|binding| binding.slot),
        handle_arg: hidden.index_of(Kind::Handle, index),
        offset_arg: hidden.index_of(Kind::Offset, index),
        base: binding.map_or(Base::Pointer, |binding| binding.base),
        needs_size_promise: binding.is_some_and(|binding| binding.needs_size_promise),
        read: usage.read,
        written: usage.written,
        atomic: usage.atomic,
    }
}
