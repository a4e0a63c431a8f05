//! The work-group collectives, which Vulkan lacks. They pass values through a scratch array in local memory.
//!
//! The array has a fixed length, so a larger group takes several rounds. Nothing here depends on which work-items share
//! a sub-group, since Vulkan does not say.

use rspirv::spirv::{GroupOperation, Op};

use super::body::{Body, ask};
use super::combiner::Combiner;
use crate::builtins::{Builtin, Element};
use crate::llvm::{Builder, Function, IntPredicate, Linkage, Type, Value};
use crate::passes::vulkan::bits::{self, Bits};
use crate::target::queries::Query;
use crate::target::spir;
use crate::target::vulkan::{Grouping, Operation};

/// A scan cuts the array into this many segments of this many elements.
const SEGMENT: u32 = 16;
const SCRATCH_LENGTH: u32 = SEGMENT * SEGMENT;

pub enum WorkGroup {
    Combine(GroupOperation, Combiner),
    Broadcast,
}

impl WorkGroup {
    pub fn named(builtin: &Builtin) -> Option<WorkGroup> {
        let (name, element) = match builtin.name.strip_prefix("work_group_")? {
            "broadcast" => return Some(WorkGroup::Broadcast),
            "all" => ("reduce_logical_and", Element::Signed(32)),
            "any" => ("reduce_logical_or", Element::Signed(32)),
            name => (name, builtin.parameters.first()?.element),
        };
        let (kind, combiner) = Combiner::parse(name, element)?;
        Some(WorkGroup::Combine(kind, combiner))
    }
}

impl Body for WorkGroup {
    fn signature(&self, declared: Function) -> Option<Type> {
        let (context, params) = (declared.context(), declared.param_types());
        if let WorkGroup::Combine(_, combiner) = self {
            return Some(combiner.ty(context).function(&[combiner.ty(context)]));
        }
        let (&data, ids) = params.split_first()?;
        let is_number = (data.is_int() || data.is_float()) && bits::width(data) <= 64;
        let fits = is_number && (1..=3).contains(&ids.len()) && ids.iter().all(|id| id.is_int());
        fits.then(|| data.function(&params))
    }

    fn build(&self, builder: &Builder, args: &[Value]) -> Value {
        let WorkGroup::Combine(kind, combiner) = *self else { return broadcast(builder, args[0], &args[1..]) };
        let value = combiner.widen(builder, args[0]);
        let result = match kind {
            GroupOperation::Reduce => reduce(builder, combiner, value),
            GroupOperation::ExclusiveScan => scan_exclusive(builder, combiner, value),
            _ => combiner.apply(builder, scan_exclusive(builder, combiner, value), value),
        };
        combiner.narrow(builder, result)
    }
}

fn broadcast(builder: &Builder, value: Value, ids: &[Value]) -> Value {
    let (context, width) = (builder.context(), bits::width(value.ty()).max(32));
    let scratch = Array::scratch(builder, context.int(width as u32));
    let has_id = |dimension| {
        let wanted = ids.get(dimension).map_or(builder.i32(0), |&id| builder.zext_or_trunc(id, context.i32()));
        builder.icmp(IntPredicate::EQ, ask(builder, Query::LocalId, dimension), wanted)
    };
    builder.if_then("source", builder.all((0..3).map(has_id)), || {
        scratch.set(builder.i32(0), Bits::of(builder, value).cut(builder, 0, width, scratch.element));
    });
    barrier(builder);
    let received = scratch.get(builder.i32(0));
    barrier(builder);
    Bits::of(builder, received).read(builder, 0, value.ty())
}

/// One lane of each sub-group writes that sub-group's result, and then every work-item combines those in one order.
fn reduce(builder: &Builder, combiner: Combiner, value: Value) -> Value {
    let partial = combiner.across_lanes(builder, Grouping::Whole(GroupOperation::Reduce), value);
    let is_elected = Operation::SubGroup(Op::GroupNonUniformElect, None).emit(builder, builder.context().i1(), &[]);
    let (own, count) = (ask(builder, Query::SubGroupId, 0), ask(builder, Query::NumSubGroups, 0));
    let (scratch, total) = (Array::scratch(builder, value.ty()), Accumulator::new(builder, combiner));
    for_each_round(builder, count, |start, length| {
        let place = builder.sub(own, start);
        let writes = builder.and(is_elected, builder.icmp(IntPredicate::ULT, place, length));
        builder.if_then("partial", writes, || scratch.set(place, partial));
        barrier(builder);
        builder.for_range("total", builder.i32(0), length, |index| total.add(scratch.get(index)));
        barrier(builder);
    });
    total.get()
}

/// In the order of the linear local ids. The first work-item of each segment scans it in place. The last element of a
/// segment is then its total, so a result takes those of the earlier segments, and one element of its own.
fn scan_exclusive(builder: &Builder, combiner: Combiner, value: Value) -> Value {
    let own = ask(builder, Query::LocalLinearId, 0);
    let [x, y, z] = [0, 1, 2].map(|dimension| ask(builder, Query::LocalSize, dimension));
    let (scratch, result) = (Array::scratch(builder, value.ty()), Accumulator::new(builder, combiner));
    let (segment, last) = (builder.i32(SEGMENT), builder.i32(SEGMENT - 1));
    for_each_round(builder, builder.mul(builder.mul(x, y), z), |start, length| {
        let place = builder.sub(own, start);
        let is_in_round = builder.icmp(IntPredicate::ULT, place, length);
        builder.if_then("offer", is_in_round, || scratch.set(place, value));
        barrier(builder);

        let opens_segment = builder.icmp(IntPredicate::EQ, builder.and(place, last), builder.i32(0));
        builder.if_then("segment", builder.and(is_in_round, opens_segment), || {
            let (sum, end) = (Accumulator::new(builder, combiner), builder.umin(builder.add(place, segment), length));
            builder.for_range("element", place, end, |index| {
                sum.add(scratch.get(index));
                scratch.set(index, sum.get());
            });
        });
        barrier(builder);

        // How many of this round's values come before this work-item's.
        let earlier = builder.umin(builder.sub(builder.umax(own, start), start), length);
        builder.for_step("totals", last, earlier, segment, |index| result.add(scratch.get(index)));
        let has_rest = builder.icmp(IntPredicate::NE, builder.and(earlier, last), builder.i32(0));
        builder.if_then("rest", has_rest, || result.add(scratch.get(builder.sub(earlier, builder.i32(1)))));
        barrier(builder);
    });
    result.get()
}

/// Calls `round` with the first of the `count` values that the scratch array holds this time, and their number.
fn for_each_round(builder: &Builder, count: Value, round: impl FnOnce(Value, Value)) {
    let most = builder.i32(SCRATCH_LENGTH);
    builder.for_step("round", builder.i32(0), count, most, |start| {
        round(start, builder.umin(builder.sub(count, start), most));
    });
}

fn barrier(builder: &Builder) {
    spir::barrier_on(builder, spir::LOCAL_MEMORY);
}

struct Array<'a> {
    builder: &'a Builder,
    start: Value,
    element: Type,
}

impl<'a> Array<'a> {
    /// All collectives of one width share it. Each ends with a barrier, so none overwrites what another still reads.
    fn scratch(builder: &'a Builder, element: Type) -> Array<'a> {
        let (module, width) = (builder.module(), bits::width(element));
        let name = format!("kerf.work_group.{width}");
        let array = module.global(&name).unwrap_or_else(|| {
            let ty = builder.context().int(width as u32).array(SCRATCH_LENGTH.into());
            let array = module.add_global(&name, ty, spir::TARGET.spaces.local, Linkage::Internal);
            array.set_initializer(ty.undef());
            array.set_align(width / 8);
            array
        });
        Array { builder, start: array.value(), element }
    }

    fn get(&self, index: Value) -> Value {
        self.builder.load(self.element, self.address(index), bits::width(self.element) / 8)
    }

    fn set(&self, index: Value, value: Value) {
        self.builder.store(value, self.address(index), bits::width(self.element) / 8);
    }

    fn address(&self, index: Value) -> Value {
        self.builder.gep_inbounds(self.element, self.start, &[index])
    }
}

/// A variable that starts as the identity.
struct Accumulator<'a> {
    slot: Array<'a>,
    combiner: Combiner,
}

impl<'a> Accumulator<'a> {
    fn new(builder: &'a Builder, combiner: Combiner) -> Accumulator<'a> {
        let identity = combiner.identity(builder);
        let slot = Array { builder, start: builder.alloca(identity.ty(), 8), element: identity.ty() };
        slot.set(builder.i32(0), identity);
        Accumulator { slot, combiner }
    }

    fn get(&self) -> Value {
        self.slot.get(self.slot.builder.i32(0))
    }

    fn add(&self, value: Value) {
        let builder = self.slot.builder;
        self.slot.set(builder.i32(0), self.combiner.apply(builder, self.get(), value));
    }
}
