//! Writes the loads and stores of the widened function.

use super::shapes::Shape;
use super::values::Lanes;
use crate::llvm::{IntPredicate, Load, Opcode, Store, Type, Value};

impl Lanes<'_> {
    pub fn emit_load(&self, load: Load, mask: Value) -> Value {
        let (builder, address, ty) = (self.builder, load.address(), load.ty().vector(self.count));
        if self.plan.checked_loads.contains(&load) {
            self.check_apart_from_output(load, mask);
        }
        let (first, shape, is_full) = (self.first(address), self.shape(address), mask == mask.ty().all_ones());
        match (self.is_consecutive(address, load.ty()), is_full) {
            _ if shape == Shape::Uniform => self.scalar_copy(*load).value(),
            (true, true) => builder.load(ty, first, load.align()),
            // The first lane may be off, and its address then need not be aligned.
            (true, false) => builder.masked_load(ty, first, 1, mask),
            // On most processors, this beats the gather instruction.
            (false, true) => {
                builder.vector(ty, |lane| builder.load(load.ty(), self.in_lane(first, shape, lane), load.align()))
            }
            (false, false) => builder.masked_load(ty, self.vector(address), load.align(), mask),
        }
    }

    pub fn emit_store(&self, store: Store, mask: Value) {
        let (builder, address, vector) = (self.builder, store.address(), self.vector(store.stored_value()));
        let (first, shape, is_full) = (self.first(address), self.shape(address), mask == mask.ty().all_ones());
        match (self.is_consecutive(address, store.stored_value().ty()), is_full) {
            (true, true) => {
                builder.store(vector, first, store.align());
            }
            (true, false) => builder.masked_store(vector, first, 1, mask),
            (false, true) => {
                for lane in (0..self.count).map(|lane| builder.i32(lane)) {
                    builder.store(
                        builder.extract_element(vector, lane),
                        self.in_lane(first, shape, lane),
                        store.align(),
                    );
                }
            }
            (false, false) => builder.masked_store(vector, self.vector(address), store.align(), mask),
        }
    }

    fn is_consecutive(&self, address: Value, ty: Type) -> bool {
        self.shape(address) == Shape::Linear(self.builder.module().data_layout().store_size(ty) as i64)
    }

    /// One by one, a later lane would see what an earlier one has written.
    fn check_apart_from_output(&self, load: Load, mask: Value) {
        let (builder, layout) = (self.builder, self.builder.module().data_layout());
        let (int, output) = (layout.int_ptr(builder.context(), 0), self.plan.function.param(0).value());
        let written = self.shape(output).stride().expect("a parameter has a stride") * i64::from(self.count);
        // A read of [a + low, a + high) meets the output [o, o + written) if o - high < a < o + written - low.
        let span = self.shape(load.address()).stride().unwrap_or(0) * i64::from(self.count - 1);
        let (low, high) = (span.min(0), span.max(0) + layout.store_size(load.ty()) as i64);
        let least =
            builder.sub(builder.cast(Opcode::PtrToInt, self.first(output), int), int.const_int((high - 1) as u64));
        let range = (written - low + high - 1) as u64;
        let meets = |address: Value, least: Value| {
            let distance = builder.sub(builder.cast(Opcode::PtrToInt, address, least.ty()), least);
            builder.icmp(IntPredicate::ULT, distance, least.ty().const_int(range))
        };
        let address = self.first(load.address());
        if self.shape(load.address()) == Shape::Varying {
            let lanes = builder.freeze(meets(address, builder.splat(least, self.count)));
            self.give_up_if(builder.any_lane(builder.and(mask, lanes)));
        } else {
            self.give_up_if(meets(address, least));
        }
    }
}
