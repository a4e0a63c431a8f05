//! `mode=amdgpu`: a buffer fat pointer, whose descriptor the kernel makes from the argument.
//!
//! ```text
//! %p = getelementptr i8, ptr addrspace(7) %descriptor, i32 %offset
//! ```

use super::stock;
use crate::analysis::origin::{Access, Extent};
use crate::kernel::promotion::Mode;
use crate::llvm::{Builder, Function, Inst, Metadata, Optimizer, Result, Type, TypeKind, Value};
use crate::passes::stateful::expand;
use crate::passes::stateful::mode::AddressingMode;
use crate::passes::stateful::plan::{PlannedDraft, PromotionPlan};
use crate::target::amdgpu_buffers::DescriptorFlags;

/// The bit of a raw buffer intrinsic's last operand that stands for `volatile`.
const VOLATILE: u32 = 1 << 31;
/// The most bytes that one instruction moves. Larger types are multiples of it.
const WIDEST: u32 = 16;

pub struct Amdgpu;

impl AddressingMode for Amdgpu {
    fn name(&self) -> Mode {
        Mode::Amdgpu
    }

    fn check_kernel(&self, kernel: Function) -> Result<()> {
        DescriptorFlags::of(kernel).map(|_| ())
    }

    /// The back end makes good code of a long one in global memory, which a loop of ours would not match.
    fn expands_transfer(&self, length: Value) -> bool {
        expand::short_length(length).is_some()
    }

    fn refuses(&self, access: Access) -> Option<&'static str> {
        match access.extent {
            _ if access.inst.is_atomic() => Some("AMDGPU's back end drops the scope of a buffer atomic"),
            Extent::Bytes(_) => Some("it is long or of unknown length, and compiles better as it is"),
            Extent::Typed(ty) if !fits_buffer_instructions(ty) => Some("this mode has no access of its type"),
            Extent::Typed(_) => None,
        }
    }

    fn rewrite(&self, draft: &PlannedDraft) {
        let flags = DescriptorFlags::of(draft.function).expect("the kernel was checked");
        // The offset is opaque: the back end would move the 64 of `x + 64` into the instruction even if x is negative,
        // and whether the hardware's sum then wraps is not documented.
        stock::rewrite(draft, |builder, base, offset| {
            builder.gep(builder.context().i8(), flags.describe(builder, base), &[builder.amdgpu_opaque(offset)])
        });
        if draft.function.has_debug_info() {
            for site in &draft.plan.sites {
                lower_to_intrinsics(site.access.inst);
            }
        }
    }

    fn clean_up(&self, kernel: Function, _: &PromotionPlan, optimizer: &Optimizer) {
        optimizer.run_on(kernel, stock::CLEAN_UP);
    }
}

/// Older back ends abort on other types, and none is common.
fn fits_buffer_instructions(ty: Type) -> bool {
    let (TypeKind::Int { bits } | TypeKind::Float { bits }) = ty.scalar().kind() else { return false };
    matches!(bits, 8 | 16 | 32 | 64)
        && matches!(bits * ty.lanes().unwrap_or(1), 8 | 16 | 32 | 64 | 96 | 128 | 256 | 512 | 1024)
}

/// Replaces a plain load or store through a fat pointer with the raw buffer intrinsics, in chunks of up to 16 bytes.
///
/// The back end would do the same, but it also clones the function's compile unit, and its verifier then aborts.
fn lower_to_intrinsics(access: Inst) {
    let (builder, context) = (Builder::before(access), access.context());
    let (mut pointer, ty) = access.access().expect("a load or store");
    let mut offset = builder.i32(0);
    while let Some(gep) = pointer.as_gep() {
        offset = builder.add(gep.indices().next().expect("a byte offset"), offset);
        pointer = gep.base();
    }
    let descriptor = builder.amdgpu_descriptor(pointer);
    let flags = builder.i32(if access.is_volatile() { VOLATILE } else { 0 });
    let bytes = builder.module().data_layout().store_size(ty) as u32;
    let (count, size) = (bytes.div_ceil(WIDEST), bytes.min(WIDEST));
    let (chunk, chunks) = (context.chunk(size.into()), context.int(size * 8).vector(count));
    let move_chunk = |name: &str, stored: Option<Value>, index: Value| {
        let place = [descriptor, builder.add(offset, builder.mul(index, builder.i32(WIDEST))), builder.i32(0), flags];
        let call = builder.intrinsic(name, &[chunk], &stored.into_iter().chain(place).collect::<Vec<_>>());
        call.set_metadata("nontemporal", access.metadata("nontemporal").unwrap_or(Metadata::NULL));
        call
    };
    if let Some(store) = access.as_store() {
        let whole = builder.bitcast(store.stored_value(), chunks);
        for index in (0..count).map(|index| builder.i32(index)) {
            let stored = builder.bitcast(builder.extract_element(whole, index), chunk);
            move_chunk("llvm.amdgcn.raw.ptr.buffer.store", Some(stored), index);
        }
    } else {
        let load = |index| move_chunk("llvm.amdgcn.raw.ptr.buffer.load", None, index);
        let whole = builder.vector(chunks, |index| builder.bitcast(load(index), chunks.scalar()));
        access.replace_uses_with(builder.bitcast(whole, ty));
    }
    access.erase();
}
