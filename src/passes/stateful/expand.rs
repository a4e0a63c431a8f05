//! Turns `memcpy`, `memmove` and `memset` on buffers into loads and stores, which descriptors can serve.
//!
//! LLVM's own expansion copies byte by byte unless a target says otherwise, and these modes have no target to ask.

use indexmap::IndexSet;

use super::buffers::Buffers;
use crate::analysis::origin::{Extent, Origins};
use crate::kernel::grid::Space;
use crate::kernel::promotion::Mode;
use crate::llvm::{Builder, Function, IntPredicate, Opcode, Type, Value};
use crate::rewrite::transfer::{Piece, Transfer};

/// Up to this many bytes are moved without a loop.
const STRAIGHT_LINE: u64 = 256;

pub fn memory_intrinsics(draft: Function, buffers: &Buffers, mode: Mode) {
    let origins = Origins::of(draft);
    let on_buffers = origins.accesses().iter().filter(|access| buffers.is_behind(&origins, access.address));
    let wanted = on_buffers.filter(|access| match (access.extent, mode) {
        (Extent::Typed(_), _) | (_, Mode::Offset32) => false,
        // The back end makes good code of the global forms, which a loop of ours would not match.
        (Extent::Bytes(length), Mode::Amdgpu) => is_short(length),
        (Extent::Bytes(_), _) => true,
    });
    let calls: IndexSet<_> = wanted.filter_map(|access| access.inst.as_call()).collect();
    // Backwards, so that splitting a block never moves an instruction twice.
    calls.into_iter().rev().for_each(|call| expand(Transfer(call)));
}

fn is_short(length: Value) -> bool {
    length.as_u64().is_some_and(|bytes| bytes <= STRAIGHT_LINE)
}

fn expand(transfer: Transfer) {
    let call = transfer.0;
    match transfer.length().as_u64().filter(|_| is_short(transfer.length())) {
        Some(bytes) => transfer.straight(&Builder::before(call.inst()), 0..bytes, Piece::WIDEST),
        None if transfer.may_overlap() => call.insert_blocks(|builder| overlapping(builder, transfer)),
        None => call.insert_blocks(|builder| forwards(builder, transfer)),
    }
    call.erase();
}

fn forwards(builder: &Builder, transfer: Transfer) {
    let length = builder.zext_or_trunc(transfer.length(), builder.context().i64());
    let whole = builder.and(length, builder.i64(!(Piece::WIDEST - 1)));
    let copy = |bytes| move |at| transfer.copy(builder, Piece::at(at, bytes));
    builder.for_step("wide", builder.i64(0), whole, builder.i64(Piece::WIDEST), copy(Piece::WIDEST));
    match (whole.as_u64(), length.as_u64()) {
        (Some(from), Some(to)) => transfer.straight(builder, from..to, Piece::WIDEST),
        _ => drop(builder.for_range("rest", whole, length, copy(1))),
    }
}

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
