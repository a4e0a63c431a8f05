//! Turns `memcpy`, `memmove` and `memset` into loads and stores, as wide as their alignment and length allow.

use crate::llvm::{Builder, Call, Facts, Function, IntPredicate, Opcode, Value};
use crate::target::spir;

/// Up to this many units go without a loop.
const UNROLLED: u64 = 16;

pub fn expand(function: Function) {
    let calls: Vec<_> = function.calls().filter(|call| call.is_memory_intrinsic()).collect();
    if calls.is_empty() {
        return;
    }
    let facts = Facts::of(function);
    let transfers: Vec<_> = calls.into_iter().map(|call| Transfer::of(call, &facts)).collect();
    drop(facts);
    for transfer in transfers.iter().rev() {
        match transfer.length.as_u64().map(|bytes| bytes / transfer.unit).filter(|&count| count <= UNROLLED) {
            Some(count) => transfer.unroll(count),
            None => transfer.call.insert_blocks(|builder| transfer.build_loop(builder)),
        }
        transfer.call.erase();
    }
}

struct Transfer {
    call: Call,
    to: Value,
    /// A pointer, or the byte to fill with.
    from: Value,
    length: Value,
    /// The bytes in one load or store.
    unit: u64,
}

impl Transfer {
    fn of(call: Call, facts: &Facts) -> Transfer {
        let [to, from, length] = [0, 1, 2].map(|index| call.operand(index));
        let align = |index| call.argument_align(index);
        let align = if from.ty().is_pointer() { align(0).min(align(1)) } else { align(0) };
        Transfer { call, to, from, length, unit: align.min(1 << facts.trailing_zeros(length, call.inst()).min(4)) }
    }

    /// All loads come first, so the two ranges may overlap.
    fn unroll(&self, count: u64) {
        let builder = Builder::before(self.call.inst());
        let offsets: Vec<_> = (0..count).map(|index| builder.i32((index * self.unit) as u32)).collect();
        let values: Vec<_> = offsets.iter().map(|&offset| self.read(&builder, offset, 1)).collect();
        offsets.into_iter().zip(values).for_each(|(offset, value)| self.write(&builder, offset, 1, value));
    }

    fn build_loop(&self, builder: &Builder) {
        let length = builder.zext_or_trunc(self.length, builder.context().i32());
        let count = builder.lshr(length, builder.i32(self.unit.trailing_zeros()));
        let is_backwards = self.call.is_intrinsic("llvm.memmove").then(|| {
            let generic = builder.context().ptr_in(spir::TARGET.spaces.generic);
            let [to, from] = [self.to, self.from].map(|pointer| builder.cast(Opcode::AddrSpaceCast, pointer, generic));
            builder.icmp(IntPredicate::UGT, to, from)
        });
        builder.for_range("copy", builder.i32(0), count, |step| {
            let mirrored = || builder.add(count, builder.not(step));
            let index = is_backwards.map_or(step, |is_backwards| builder.select(is_backwards, mirrored(), step));
            self.write(builder, index, self.unit, self.read(builder, index, self.unit));
        });
    }

    fn read(&self, builder: &Builder, index: Value, scale: u64) -> Value {
        let context = builder.context();
        let lane = context.int(8 * self.unit.min(4) as u32);
        let lanes = self.unit as u32 / 4;
        let ty = if lanes > 1 { lane.vector(lanes) } else { lane };
        if self.from.ty().is_pointer() {
            return builder.load(ty, builder.gep(context.bytes(scale), self.from, &[index]), self.unit);
        }
        let filled = builder.mul(builder.zext_or_trunc(self.from, lane), lane.const_int(0x0101_0101));
        let splat = || (0..lanes).fold(ty.poison(), |vector, i| builder.insert_element(vector, filled, builder.i32(i)));
        if lanes > 1 { splat() } else { filled }
    }

    fn write(&self, builder: &Builder, index: Value, scale: u64, value: Value) {
        builder.store(value, builder.gep(builder.context().bytes(scale), self.to, &[index]), self.unit);
    }
}
