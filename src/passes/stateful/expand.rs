//! Turns `memcpy`, `memmove` and `memset` on buffers into loads and stores, which descriptors can serve.
//!
//! LLVM's own expansion copies byte by byte unless a target says otherwise, and these modes have no target to ask.

use super::buffers::BufferArguments;
use super::mode::AddressingMode;
use crate::analysis::origin::Origins;
use crate::kernel::grid::Space;
use crate::llvm::{Builder, Function, IntPredicate, Opcode, Type, Value};
use crate::rewrite::transfer::{Piece, Transfer};

/// Up to this many bytes are moved without a loop.
const STRAIGHT_LINE: u64 = 256;

pub fn memory_intrinsics(draft: Function, buffers: &BufferArguments, mode: &dyn AddressingMode) {
    let origins = Origins::of(draft);
    let on_buffers = origins.accesses().iter().filter(|access| buffers.is_behind(&origins, access.address));
    let mut calls: Vec<_> = on_buffers.filter_map(|access| access.inst.as_mem_intrinsic()).collect();
    // A copy between two buffers is two accesses.
    calls.dedup();
    // Backwards, so that splitting a block never moves an instruction twice.
    for call in calls.into_iter().rev().filter(|call| mode.expands_transfer(call.length())) {
        expand(Transfer(*call));
    }
}

/// The length, if it is a constant that needs no loop.
pub fn short_length(length: Value) -> Option<u64> {
    length.as_u64().filter(|&bytes| bytes <= STRAIGHT_LINE)
}

fn expand(transfer: Transfer) {
    let call = transfer.0;
    match short_length(transfer.length()) {
        Some(bytes) => transfer.straight(&Builder::before(call.inst()), 0..bytes, Piece::WIDEST),
        None if transfer.may_overlap() => call.insert_blocks(|builder| overlapping(builder, transfer)),
        None => call.insert_blocks(|builder| forwards(builder, transfer)),
    }
    call.erase();
}

/// A loop over the widest pieces, and then the bytes that are left.
fn forwards(builder: &Builder, transfer: Transfer) {
    let length = builder.zext_or_trunc(transfer.length(), builder.context().i64());
    let whole = builder.and(length, builder.i64(!(Piece::WIDEST - 1)));
    let copy = |bytes| move |at| transfer.copy(builder, Piece::at(at, bytes));
    builder.for_step("wide", builder.i64(0), whole, builder.i64(Piece::WIDEST), copy(Piece::WIDEST));
    if let (Some(from), Some(to)) = (whole.as_u64(), length.as_u64()) {
        transfer.straight(builder, from..to, Piece::WIDEST);
    } else {
        builder.for_range("rest", whole, length, copy(1));
    }
}

/// Copies away from the overlap: forwards if the destination is the lower address, and otherwise backwards.
fn overlapping(builder: &Builder, transfer: Transfer) {
    let Some([to, from]) = transfer.from().and_then(|from| comparable(builder, transfer.to(), from)) else {
        return forwards(builder, transfer);
    };
    let backwards = || {
        let length = builder.zext_or_trunc(transfer.length(), builder.context().i64());
        let last = builder.sub(length, builder.i64(1));
        let copy = |done| transfer.copy(builder, Piece::at(builder.sub(last, done), 1));
        builder.for_range("back", builder.i64(0), length, copy);
    };
    builder.if_else("move", builder.icmp(IntPredicate::ULE, to, from), || forwards(builder, transfer), backwards);
}

/// Both pointers in one address space; `None` if their spaces are disjoint.
fn comparable(builder: &Builder, first: Value, second: Value) -> Option<[Value; 2]> {
    let is_generic = |ty: &Type| ty.address_space().is_some_and(|n| Space::of(builder.module(), n) == Space::Generic);
    if first.ty() == second.ty() {
        return Some([first, second]);
    }
    let generic = [first.ty(), second.ty()].into_iter().find(is_generic)?;
    Some([first, second].map(|pointer| builder.cast(Opcode::AddrSpaceCast, pointer, generic)))
}
