//! Replaces accesses through AMDGPU's fat pointers with the raw buffer intrinsics, in kernels that have debug info.
//!
//! The back end would do the same, but it also clones the function's compile unit, and its verifier then aborts.

use crate::llvm::{Builder, Inst, Metadata, Opcode, Type, Value};

/// The bit of the last operand that stands for `volatile`.
const VOLATILE: u32 = 1 << 31;
/// The most bytes that one instruction moves. Larger types are multiples of it.
const WIDEST: u32 = 16;

/// `access` is a plain load or store, at byte offsets from a new descriptor.
pub fn lower(access: Inst) {
    let (builder, context) = (Builder::before(access), access.context());
    let (mut pointer, ty) = access.access().expect("a load or store");
    let mut offset = builder.i32(0);
    while pointer.is(Opcode::GetElementPtr) {
        (pointer, offset) = (pointer.operand(0), builder.add(pointer.operand(1), offset));
    }
    let descriptor = builder.amdgpu_descriptor(pointer);
    let flags = builder.i32(if access.is_volatile() { VOLATILE } else { 0 });
    let transfer = |name: &str, piece: Type, stored: Option<Value>, index: u32| {
        let place = [descriptor, builder.add(offset, builder.i32(index * WIDEST)), builder.i32(0), flags];
        let call = builder.intrinsic(name, &[piece], &stored.into_iter().chain(place).collect::<Vec<_>>());
        call.set_metadata("nontemporal", access.metadata("nontemporal").unwrap_or(Metadata::NULL));
        call
    };
    let bytes = builder.module().data_layout().store_size(ty) as u32;
    let (count, size) = (bytes.div_ceil(WIDEST), bytes.min(WIDEST));
    let piece = context.chunk(size.into());
    let pieces = context.int(size * 8).vector(count);
    if access.is(Opcode::Load) {
        let whole = (0..count).fold(pieces.poison(), |whole, index| {
            let loaded = transfer("llvm.amdgcn.raw.ptr.buffer.load", piece, None, index);
            builder.insert_element(whole, builder.bitcast(loaded, pieces.scalar()), builder.i32(index))
        });
        access.replace_uses_with(builder.bitcast(whole, ty));
    } else {
        let whole = builder.bitcast(access.operand(0), pieces);
        for index in 0..count {
            let stored = builder.bitcast(builder.extract_element(whole, builder.i32(index)), piece);
            transfer("llvm.amdgcn.raw.ptr.buffer.store", piece, Some(stored), index);
        }
    }
    access.erase();
}
