//! A reduction whose accumulator is a table of integer counters, such as a histogram.
//!
//! A copy for each thread would not fit in registers, so a block counts in shared memory with atomics. It keeps up to
//! one copy for each lane, interleaved: lane k then stays in bank k, and the lanes never collide, whatever the data.
//! Each block adds its counts to totals in scratch memory, and the last one applies those to the initial value.

use super::entry_point::EntryPoint;
use super::frame::{Frame, SCRATCH_HEADER};
use super::walk;
use crate::analysis::body::{self, Counters, ElementBody};
use crate::kernel::element::Reduction;
use crate::llvm::{AtomicOrdering, AtomicRMWBinOp, Builder, IntPredicate, Opcode, Value};
use crate::target::gpu::WARP;

/// A table that is larger is counted straight into the totals.
const SHARED_BYTES: u64 = 32 << 10;

pub struct CounterTable<'a> {
    reduction: &'a Reduction,
    counters: Counters,
    counter_bytes: u64,
    /// In shared memory.
    copies: u64,
}

impl<'a> CounterTable<'a> {
    /// Each block must clear and add up its copies, so there are only enough to fill a large GPU.
    pub const MAX_BLOCKS: u32 = 1024;

    /// A small accumulator with fixed fields is faster in registers.
    pub fn plan(reduction: &'a Reduction, body: ElementBody) -> Option<CounterTable<'a>> {
        let fits_registers = reduction.size <= 128 && body::fields(body.function, reduction.size).is_some();
        if fits_registers || reduction.align > SCRATCH_HEADER {
            return None;
        }
        let counters = body::counters(body.function, reduction.size, reduction.align)?;
        let counter_bytes = body.function.module().data_layout().store_size(counters.ty);
        let copies = (SHARED_BYTES / reduction.size).checked_ilog2().map_or(0, |log| (1 << log).min(WARP.into()));
        Some(CounterTable { reduction, counters, counter_bytes, copies })
    }

    /// The totals, then the accumulator that the user's functions see.
    pub fn scratch_bytes(&self) -> u64 {
        SCRATCH_HEADER + self.data_offset() + self.reduction.size
    }

    pub fn shared_bytes(&self) -> u64 {
        self.copies * self.reduction.size
    }

    fn data_offset(&self) -> u64 {
        self.reduction.size.next_multiple_of(SCRATCH_HEADER)
    }

    fn count(&self) -> u64 {
        self.reduction.size / self.counter_bytes
    }

    pub fn emit(&self, frame: &Frame, entry: &EntryPoint) {
        let (builder, ty) = (&frame.builder, self.counters.ty);
        let copies = (self.copies > 0).then(|| frame.shared("counters", ty.array(self.count() * self.copies)));
        self.make_atomic(entry, copies);
        if let Some(copies) = copies {
            let all = builder.i64(self.count() * self.copies);
            frame.share_out("clear", all, |index| self.store(builder, ty.zero(), copies, index));
            frame.barrier();
        }
        let totals = builder.to_generic(frame.scratch());
        walk::emit(frame, entry, |visit| {
            entry.body.call(builder, totals, visit.elements, visit.specials);
        });
        if let Some(copies) = copies {
            frame.barrier();
            frame.share_out("gather", builder.i64(self.count()), |index| self.add_to_total(frame, copies, index));
        }
        // The copies may fill all the shared memory there is, and are no longer needed.
        frame.in_last_block(copies, || self.finish(frame));
    }

    /// Has the body update this lane's copy, or else its target, with atomics.
    fn make_atomic(&self, entry: &EntryPoint, copies: Option<Value>) {
        for update in &self.counters.updates {
            let builder = Builder::before(*update.store);
            let (context, int) = (builder.context(), builder.context().i32());
            let in_copy = copies.map(|copies| {
                let integer = |pointer| builder.cast(Opcode::PtrToInt, pointer, context.i64());
                let offset = builder.sub(integer(update.load.address()), integer(entry.body.function.param(0).value()));
                let copy = builder.urem(entry.target.local_id(&builder, 0), int.const_int(self.copies));
                let row = builder.mul(builder.zext_or_trunc(offset, int), int.const_int(self.copies));
                builder.gep_inbounds(context.i8(), builder.gep_inbounds(self.counters.ty, copies, &[copy]), &[row])
            });
            self.apply_atomically(&builder, in_copy.unwrap_or(update.load.address()), update.amount());
            for inst in [*update.store, update.result, *update.load] {
                inst.erase();
            }
        }
    }

    fn add_to_total(&self, frame: &Frame, copies: Value, index: Value) {
        let (builder, width) = (&frame.builder, frame.builder.i64(self.copies));
        // Neighbouring threads start at different copies, and so in different banks.
        let part = |step| {
            let copy = builder.urem(builder.add_nuw(index, builder.i64(step)), width);
            self.load(builder, copies, builder.add_nuw(builder.mul_nuw(index, width), copy))
        };
        let sum = (1..self.copies).map(part).fold(part(0), |sum, part| self.apply(builder, sum, part));
        builder.if_then("counted", builder.icmp(IntPredicate::NE, sum, sum.ty().zero()), || {
            self.apply_atomically(builder, self.at(builder, frame.scratch(), index), sum);
        });
    }

    fn finish(&self, frame: &Frame) {
        let (builder, zero) = (&frame.builder, self.counters.ty.zero());
        let (count, data) = (builder.i64(self.count()), builder.offset(frame.scratch(), self.data_offset()));
        if let Some(initializer) = self.reduction.initializer {
            frame.share_out("start", count, |index| self.store(builder, zero, data, index));
            frame.barrier();
            frame.in_first_thread(|| {
                builder.call(initializer, &[builder.to_generic(data)]);
            });
            frame.barrier();
        }
        let destination = if self.reduction.outconverter.is_some() { data } else { frame.result() };
        frame.share_out("total", count, |index| {
            // This also clears the total for the next launch.
            let total = self.at(builder, frame.scratch(), index);
            let total = builder.atomic_rmw(AtomicRMWBinOp::Xchg, total, zero, AtomicOrdering::Monotonic).value();
            let initial = self.reduction.initializer.map_or(zero, |_| self.load(builder, data, index));
            self.store(builder, self.apply(builder, initial, total), destination, index);
        });
        if let Some(outconverter) = self.reduction.outconverter {
            frame.barrier();
            frame.in_first_thread(|| {
                _ = builder.call(outconverter, &[frame.result(), data].map(|it| builder.to_generic(it)))
            });
        }
    }

    fn at(&self, builder: &Builder, table: Value, index: Value) -> Value {
        builder.gep_inbounds(self.counters.ty, table, &[index])
    }

    fn load(&self, builder: &Builder, table: Value, index: Value) -> Value {
        builder.load(self.counters.ty, self.at(builder, table, index), self.counter_bytes)
    }

    fn store(&self, builder: &Builder, value: Value, table: Value, index: Value) {
        builder.store(value, self.at(builder, table, index), self.counter_bytes);
    }

    fn apply(&self, builder: &Builder, counter: Value, amount: Value) -> Value {
        match self.counters.operation {
            AtomicRMWBinOp::Add => builder.add(counter, amount),
            AtomicRMWBinOp::Or => builder.or(counter, amount),
            AtomicRMWBinOp::Xor => builder.xor(counter, amount),
            _ => builder.umax(counter, amount),
        }
    }

    fn apply_atomically(&self, builder: &Builder, counter: Value, amount: Value) {
        builder.atomic_rmw(self.counters.operation, counter, amount, AtomicOrdering::Monotonic);
    }
}
