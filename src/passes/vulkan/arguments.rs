//! Makes a kernel read its by-value arguments, word by word, from one block that the host fills.
//!
//! ```text
//! before:  define spir_kernel void @k(i32 %n, i16 %s)     ; uses %s
//! after:   %word = call i32 @kerf.vulkan.argument_1.i32()
//!          %s = trunc i32 %word to i16
//! ```
//!
//! A struct is the kernel's own to write, so it is copied to private memory; SROA then keeps only the words in use.
//! With [`physical`] addresses, a buffer is one more value.
//! The last step decides whether the block is in the push constants or in a buffer.

use super::bits::{self, Bits};
use super::step::{each_kernel, refuse};
use super::{packed, physical};
use crate::analysis::origin::Origins;
use crate::kernel::grid::{ArgumentKind, GridKernel};
use crate::llvm::{Builder, Inst, Load, Opcode, Optimizer, Param, Result, Type};
use crate::passes::{Definition, NoOptions, Phase};
use crate::target::vulkan::Operation;

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-arguments",
    summary: "Read by-value arguments from the block that the host fills",
    phase: Phase::Late,
    run: &NoOptions(|session| each_kernel(session.module, used_slots, lower)),
};

/// No Vulkan device promises a larger uniform buffer, and every work-item may have to copy this much.
const MAX_BYTES: u64 = 65536;

/// Where a by-value argument lies in the block. Each starts on a word.
pub struct ArgumentSlot {
    pub param: Param,
    pub offset: u32,
    pub size: u32,
    ty: Type,
    /// Whether the parameter is the address of the value, as it is for a struct.
    is_indirect: bool,
}

impl ArgumentSlot {
    /// Whether it holds a buffer's device address.
    pub fn is_address(&self) -> bool {
        self.ty.is_pointer() && !self.is_indirect
    }
}

pub fn slots(kernel: &GridKernel) -> Result<Vec<ArgumentSlot>> {
    let layout = kernel.function.module().data_layout();
    let (mut slots, mut offset) = (Vec::new(), 0);
    for argument in kernel.arguments() {
        let ty = match argument.kind {
            ArgumentKind::Value(ty) => ty,
            ArgumentKind::Buffer(_) if physical::is_enabled(kernel.function) => argument.param.ty(),
            _ => continue,
        };
        let (param, size) = (argument.param, layout.alloc_size(ty));
        if size > MAX_BYTES - offset {
            return refuse(param.value(), format!("the arguments exceed {MAX_BYTES} bytes; pass them in a buffer"));
        }
        slots.push(ArgumentSlot { param, offset: offset as u32, size: size as u32, ty, is_indirect: param.ty() != ty });
        offset += size.next_multiple_of(4);
    }
    Ok(slots)
}

fn used_slots(kernel: &GridKernel) -> Result<Vec<ArgumentSlot>> {
    let used: Vec<_> = slots(kernel)?.into_iter().filter(|slot| slot.param.is_used()).collect();
    let has_addresses = physical::is_enabled(kernel.function);
    for slot in used.iter().filter(|slot| !bits::is_plain(slot.ty)) {
        if has_addresses && (slot.is_indirect || slot.is_address()) {
            continue;
        }
        if !slot.is_indirect {
            return refuse(slot.param.value(), format!("an argument of type {} is not supported", slot.ty));
        }
        check_pointers_unused(slot.param)?;
    }
    Ok(used)
}

fn lower(kernel: &GridKernel, used: Vec<ArgumentSlot>, optimizer: &Optimizer) -> Result<()> {
    let builder = Builder::at_start(kernel.function);
    let i32 = builder.context().i32();
    for slot in &used {
        let count = u64::from(slot.size.div_ceil(4));
        let word = |index: u64| Operation::Argument(slot.offset / 4 + index as u32).emit(&builder, i32, &[]);
        let value = if slot.is_indirect {
            let copy = builder.alloca(i32.array(count), 16);
            for index in 0..count {
                builder.store(word(index), builder.offset(copy, 4 * index), 4);
            }
            builder.cast(Opcode::AddrSpaceCast, copy, slot.param.ty())
        } else {
            let mut bits = Bits::default();
            for index in 0..count {
                bits.push(&builder, 32 * index, word(index));
            }
            if slot.is_address() {
                physical::pointer(&builder, bits.read(&builder, 0, builder.context().i64()), slot.ty)
            } else {
                bits.read(&builder, 0, slot.ty)
            }
        };
        slot.param.replace_uses_with(value);
    }
    if used.iter().any(|slot| slot.is_indirect) {
        optimizer.run_on(kernel.function, "sroa<modify-cfg>");
    }
    if physical::is_enabled(kernel.function) { physical::lower(kernel.function) } else { Ok(()) }
}

/// A host has no address to put into a struct, since a shader reaches buffers only through bindings.
fn check_pointers_unused(param: Param) -> Result<()> {
    let origins = Origins::of(param.function());
    let reads_param = |load: Load| origins.root(load.address()).is_some_and(|root| root.value() == param.value());
    let makes_pointer = |inst: &Inst| inst.ty().is_pointer() && matches!(inst.op(), Opcode::Load | Opcode::IntToPtr);
    for pointer in param.function().instructions().filter(makes_pointer) {
        if packed::loads_behind(pointer).into_iter().any(reads_param) {
            let problem = format!("the pointer inside argument {} is not supported", param.index());
            return refuse(pointer.value(), format!("{problem}; pass the buffer as an argument of its own"));
        }
    }
    Ok(())
}
