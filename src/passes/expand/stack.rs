//! Keeps large elements off the stack when optimisation is off.
//!
//! To call a kernel, the thunk of `kerf.h` makes a copy of each input and of the result, on top of those that the
//! calling convention needs. The optimiser removes most of them. Without it they double the stack that a plain loop takes.

use crate::kernel::element::{Kernel, LARGE_ELEMENT_BYTES};
use crate::llvm::{Attr, Attributed, Builder, Inst, IntPredicate, Opcode, Shape};

pub fn move_copies_to_heap(kernel: &Kernel) {
    let (thunk, module) = (kernel.function, kernel.function.module());
    if kernel.mark().is_none() || !thunk.is_defined() || !thunk.has(Attr::OptNone) {
        return;
    }
    let (context, layout) = (module.context(), module.data_layout());
    let shape = |slot: Inst| {
        let is_plain = slot.as_alloca()?.count().as_u64() == Some(1) && slot.ty() == context.ptr();
        let size = layout.alloc_size(slot.allocated_type()?).next_multiple_of(slot.align());
        if is_plain && size >= LARGE_ELEMENT_BYTES { Some((slot, Shape { size, align: slot.align() })) } else { None }
    };
    let slots: Vec<_> = thunk.entry().instructions().filter_map(shape).collect();
    let Some(work) = thunk.entry().instructions().find(|inst| !inst.is(Opcode::Alloca)).filter(|_| !slots.is_empty())
    else {
        return;
    };

    let size_type = layout.int_ptr(context, 0);
    let allocate = module.declare("aligned_alloc", context.ptr().function(&[size_type; 2]), |_| {});
    let free = module.declare("free", context.void().function(&[context.ptr()]), |_| {});
    let returns: Vec<_> = thunk.instructions().filter(|inst| inst.is(Opcode::Return)).collect();
    for (slot, Shape { size, align }) in slots {
        let memory = work.insert_blocks(|builder| {
            let memory = builder.call(allocate, &[align, size].map(|it| size_type.const_int(it))).value();
            let has_failed = builder.icmp(IntPredicate::EQ, memory, memory.ty().zero());
            builder.if_then("no_memory", has_failed, || {
                builder.intrinsic("llvm.trap", &[], &[]);
            });
            memory
        });
        // A sanitizer's build marks the lifetimes of slots, which only a slot can have.
        let markers = slot.users().filter_map(|user| user.as_call()).filter(|call| call.is_intrinsic("llvm.lifetime"));
        for marker in markers.collect::<Vec<_>>() {
            marker.erase();
        }
        slot.replace_with(memory);
        for &exit in &returns {
            Builder::before(exit).call(free, &[memory]);
        }
    }
}
