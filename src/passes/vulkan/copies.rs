//! Turns `memcpy`, `memmove` and `memset` into loads and stores, as wide as their alignment and length allow.

use crate::llvm::{Builder, Call, Facts, Function, IntPredicate, Opcode};
use crate::rewrite::transfer::{Piece, Transfer};
use crate::target::spir;

/// Up to this many units go without a loop.
const UNROLLED: u64 = 16;

pub fn expand(function: Function) {
    let calls: Vec<_> = function.calls().filter(|call| call.is_memory_intrinsic()).collect();
    if calls.is_empty() {
        return;
    }
    // Facts describe the function as it is now, so all units are chosen before the first edit.
    let facts = Facts::of(function);
    let unit_of = |&call: &Call| Transfer(call).unit(facts.trailing_zeros(Transfer(call).length(), call.inst()));
    let units: Vec<_> = calls.iter().map(unit_of).collect();
    drop(facts);
    for (call, unit) in calls.into_iter().zip(units).rev() {
        let transfer = Transfer(call);
        match transfer.length().as_u64().filter(|bytes| bytes / unit <= UNROLLED) {
            Some(bytes) => transfer.straight(&Builder::before(call.inst()), 0..bytes, unit),
            None => call.insert_blocks(|builder| build_loop(builder, transfer, unit)),
        }
        call.erase();
    }
}

fn build_loop(builder: &Builder, transfer: Transfer, unit: u64) {
    let length = builder.zext_or_trunc(transfer.length(), builder.context().i32());
    let count = builder.lshr(length, builder.i32(unit.trailing_zeros()));
    let is_backwards = transfer.from().filter(|_| transfer.may_overlap()).map(|from| {
        let generic = builder.context().ptr_in(spir::TARGET.spaces.generic);
        let [to, from] = [transfer.to(), from].map(|pointer| builder.cast(Opcode::AddrSpaceCast, pointer, generic));
        builder.icmp(IntPredicate::UGT, to, from)
    });
    builder.for_range("copy", builder.i32(0), count, |step| {
        let mirrored = || builder.add(count, builder.not(step));
        let index = is_backwards.map_or(step, |is_backwards| builder.select(is_backwards, mirrored(), step));
        transfer.copy(builder, Piece { index, stride: unit, bytes: unit });
    });
}
