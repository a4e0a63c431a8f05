//! A reduction's partial results in vector lanes.
//!
//! Each field of the data becomes an array with an entry for each lane. The *step* gathers one lane's fields, runs the
//! accumulator and scatters them back, and a vector loop runs it over the lanes.

use std::ops::Range;

use super::row::{KernelRow, STREAMS};
use super::setting::Setting;
use super::tuning::{self, Obstacle, Template};
use super::vector_loop::{self, LaneRequest, VectorLoop};
use crate::analysis::body::{self, ElementBody, Field, Purpose};
use crate::kernel::element::{Kernel, Memory, Parts, Reduction};
use crate::llvm::{Builder, Function, IntPredicate, Value};
use crate::rewrite::lanes::Shape;

pub const MAX_BYTES_FOR_LANES: u64 = 128;

/// The lanes together should fill about half of the vector registers.
const LANE_BYTES: u64 = 256;
const LANES: std::ops::RangeInclusive<u64> = 8..=32;

/// Lanes that must be merged by rank do so after every row, which has to be so many times longer than they are many.
const MIN_RANKED_ROUNDS: u64 = 16;

const MIN_LANES_FOR_REST: u64 = 4;

pub struct LanePartials<'a> {
    /// `Err` if the lanes take their turns one by one.
    pub form: Result<VectorLoop, Obstacle>,
    step: Step,
    fields: Vec<Field>,
    reduction: &'a Reduction,
    combiner: Function,
    lanes: LaneCount,
}

#[derive(Clone, Copy)]
pub struct LaneCount {
    width: u64,
    streams: u64,
    /// The fewest elements in all rows that the lanes are used for.
    least_total: u64,
}

impl LaneCount {
    pub fn for_long_rows(reduction: &Reduction, least_total: u64) -> LaneCount {
        let width = (LANE_BYTES / reduction.part_shape().size.next_power_of_two()).clamp(*LANES.start(), *LANES.end());
        LaneCount { width, streams: STREAMS, least_total: least_total.max(2 * width) }
    }

    pub fn for_short_rows(reduction: &Reduction, most: u64) -> LaneCount {
        let width = (LANE_BYTES / reduction.part_shape().size.next_power_of_two()).clamp(*LANES.start(), most);
        LaneCount { width, streams: 1, least_total: 0 }
    }
}

/// `void(index lane, ptr array..., (ptr input..., ptr context, x, y, z)...)` adds some elements to one lane, in order.
pub struct Step {
    function: Template,
    shapes: Vec<Shape>,
    uses_math: bool,
    pub elements: u64,
}

impl Step {
    pub fn build(kernel: &Kernel, body: ElementBody, fields: &[Field], elements: u64, setting: &Setting) -> Step {
        let (model, shape) = (setting.model, kernel.reduction().expect("a reduction").part_shape());
        let context = model.module.context();
        let own = [vec![model.module.data_layout().int_ptr(context, 0)], vec![context.ptr(); fields.len()]].concat();
        let each = &body.function.param_types()[1..];
        let step = Template(body::helper_function(
            body.function,
            "step",
            &[own.clone(), each.repeat(elements as usize)].concat(),
        ));
        let params = step.0.param_values();
        let (lane, arrays) = (params[0], &params[1..own.len()]);

        let builder = Builder::define(step.0);
        let data = Memory::on_stack(&builder, shape.size, shape.align);
        gather(&builder, fields, arrays, lane, data);
        for element in params[own.len()..].chunks(each.len()) {
            builder.call(body.function, &[&[data.address], element].concat());
        }
        scatter(&builder, fields, arrays, lane, data);
        builder.ret_void();
        body::flatten(step.0, Purpose::Code, &model.optimizer);
        body::scalarize(step.0, &model.optimizer);
        let of_elements = vector_loop::element_shapes(kernel).repeat(elements as usize);
        let shapes = [vec![Shape::Linear(1)], vec![Shape::Uniform; fields.len()], of_elements].concat();
        Step { function: step, shapes, uses_math: tuning::uses_math(kernel), elements }
    }

    pub fn vector_form(&self, fixed_count: Option<u32>, setting: &Setting) -> Result<VectorLoop, Obstacle> {
        let request = LaneRequest {
            function: self.function.0,
            shapes: &self.shapes,
            fixed_count,
            open_loads: &vector_loop::no_open_loads,
        };
        VectorLoop::plan(&request, self.uses_math, setting)
    }
}

/// Those of an accumulator that can be cut into arrays.
pub fn fields_of(kernel: &Kernel, body: ElementBody, setting: &Setting) -> Option<Vec<Field>> {
    let reduction = kernel.reduction()?;
    let fits = reduction.size <= MAX_BYTES_FOR_LANES && !body::is_pinned(reduction, body, &setting.model.optimizer);
    fits.then(|| body::fields(body.function, reduction.part_shape().size)).flatten()
}

impl<'a> LanePartials<'a> {
    pub fn plan(
        kernel: &'a Kernel,
        body: ElementBody,
        fields: Vec<Field>,
        combiner: Function,
        lanes: LaneCount,
        setting: &Setting,
    ) -> Result<LanePartials<'a>, Obstacle> {
        let step = Step::build(kernel, body, &fields, 1, setting);
        // Whether lanes pay depends on the processor, and the order of rounding must not.
        let form = match step.vector_form(Some((lanes.width / lanes.streams) as u32), setting) {
            Err(obstacle) if !step.uses_math && step.function.0.loop_branch().is_none() => return Err(obstacle),
            form => form,
        };
        Ok(LanePartials { form, step, fields, reduction: kernel.reduction().expect("a reduction"), combiner, lanes })
    }

    /// The number of partial results.
    pub fn width(&self) -> u64 {
        self.lanes.width
    }

    pub fn template(&self) -> Function {
        self.form.as_ref().map_or(self.step.function.0, VectorLoop::template)
    }

    fn ranked_parts(&self) -> Option<&Parts> {
        self.reduction.parts().filter(|parts| parts.is_ranked())
    }

    /// Whether there are enough elements to pay for starting and joining the lanes.
    pub fn pays(&self, walk: &KernelRow) -> Value {
        let (row, builder) = (walk.row, &walk.row.builder);
        let has = |count, rounds| builder.icmp(IntPredicate::UGE, count, row.index(rounds * self.width()));
        match self.ranked_parts() {
            Some(_) if self.form.as_ref().is_ok_and(|form| matches!(form, VectorLoop::Lockstep(_))) => {
                has(row.count, MIN_RANKED_ROUNDS)
            }
            Some(_) => has(row.count, 2),
            None => builder.and(
                has(row.count, 1),
                builder.icmp(IntPredicate::UGE, row.total(), row.index(self.lanes.least_total)),
            ),
        }
    }

    /// `finish_row` accumulates a row's elements from the given one on.
    pub fn emit(&self, walk: &KernelRow, accumulator: Memory, finish_row: impl Fn(&KernelRow, Value)) {
        let (row, builder) = (walk.row, &walk.row.builder);
        let end = builder.and(row.count, row.index(!(self.width() - 1)));
        if let Some(parts) = self.ranked_parts() {
            return walk.for_each_row(|walk| {
                let arrays = self.start(walk);
                self.accumulate(walk, &arrays, end);
                let is_exact = self.merge(walk, &arrays, parts, accumulator);
                finish_row(walk, builder.select(is_exact, end, row.index(0)));
            });
        }
        let arrays = self.start(walk);
        walk.for_each_row(|walk| {
            self.accumulate(walk, &arrays, end);
            finish_row(walk, end);
        });
        let joined = self.join(walk, &arrays, self.combiner);
        builder.call(self.combiner, &[accumulator.address, joined.address]);
    }

    /// The same for just the walk's own row, and for lanes that need no ranks. As the lanes are joined, each half as
    /// many takes its share of the elements that are left over.
    pub fn emit_one_row(&self, walk: &KernelRow, accumulator: Memory, finish_row: impl Fn(Value)) {
        let (row, builder) = (walk.row, &walk.row.builder);
        let whole = |lanes: u64| builder.and(row.count, row.index(!(lanes - 1)));
        let arrays = self.start(walk);
        self.accumulate(walk, &arrays, whole(self.width()));
        let joined = self.join_with(walk, &arrays, self.combiner, |lanes| {
            if lanes >= MIN_LANES_FOR_REST {
                let has_share = builder.icmp(IntPredicate::NE, whole(lanes), whole(2 * lanes));
                builder.if_then("share", has_share, || self.step_lanes(walk, &arrays, whole(2 * lanes), 0..lanes));
            }
        });
        builder.call(self.combiner, &[accumulator.address, joined.address]);
        finish_row(whole(MIN_LANES_FOR_REST));
    }

    fn start(&self, walk: &KernelRow) -> Vec<Value> {
        let (row, builder) = (walk.row, &walk.row.builder);
        let lanes_of = |field: &Field| builder.alloca(field.ty.array(self.width()), 64).named("lanes");
        let arrays: Vec<_> = self.fields.iter().map(|field| builder.to_generic(lanes_of(field))).collect();
        let data = self.reduction.empty_part(builder);
        builder.for_range("start", row.index(0), row.index(self.width()), |lane| {
            scatter(builder, &self.fields, &arrays, lane, data)
        });
        arrays
    }

    fn accumulate(&self, walk: &KernelRow, arrays: &[Value], end: Value) {
        let (row, builder) = (walk.row, &walk.row.builder);
        let (zero, share, length) =
            (row.index(0), self.width() / self.lanes.streams, builder.udiv(end, row.index(self.lanes.streams)));
        builder.for_step("group", zero, length, row.index(share), |position| {
            for stream in 0..self.lanes.streams {
                let first = builder.add_nuw(position, builder.mul_nuw(length, row.index(stream)));
                self.step_lanes(walk, arrays, first, stream * share..(stream + 1) * share);
            }
        });
    }

    /// Gives each of these lanes one element, from `first` on.
    fn step_lanes(&self, walk: &KernelRow, arrays: &[Value], first: Value, lanes: Range<u64>) {
        let (row, builder, count) = (walk.row, &walk.row.builder, lanes.end - lanes.start);
        let arguments = |offset| {
            let lane = builder.add_nuw(offset, row.index(lanes.start));
            [&[lane], arrays, &walk.element_arguments(builder.add_nuw(first, offset))].concat()
        };
        match &self.form {
            // One vector iteration covers these lanes. That loop then disappears, and the arrays become registers.
            Ok(form @ VectorLoop::Lockstep(_)) => form
                .emit(builder, "lane", row.index(0), row.index(count), arguments)
                .hint_count("vectorize.width", count as u32)
                .hint_count("interleave.count", 1)
                .hint("unroll.disable", &[]),
            Ok(form) if count == self.width() / self.lanes.streams => {
                form.emit(builder, "lane", row.index(0), row.index(count), arguments)
            }
            _ => builder.for_range("lane", row.index(0), row.index(count), |offset| {
                builder.call(self.step.function.0, &arguments(offset));
            }),
        };
    }

    fn join(&self, walk: &KernelRow, arrays: &[Value], join: Function) -> Memory {
        self.join_with(walk, arrays, join, |_| {})
    }

    /// Joins the upper half of the lanes to the lower until one is left, so that no join waits for the last.
    /// `between` is told how many are left each time.
    fn join_with(&self, walk: &KernelRow, arrays: &[Value], join: Function, between: impl Fn(u64)) -> Memory {
        let (row, builder) = (walk.row, &walk.row.builder);
        let [joined, other] = [(); 2].map(|()| self.reduction.empty_part(builder));
        for half in std::iter::successors(Some(self.width() / 2), |half| Some(half / 2)).take_while(|&half| half > 0) {
            let level = builder.for_range("join", row.index(0), row.index(half), |lane| {
                gather(builder, &self.fields, arrays, lane, joined);
                gather(builder, &self.fields, arrays, builder.add_nuw(lane, row.index(half)), other);
                builder.call(join, &[joined.address, other.address]);
                scatter(builder, &self.fields, arrays, lane, joined);
            });
            level.hint("unroll.disable", &[]).hint_count("interleave.count", 1);
            between(half);
        }
        gather(builder, &self.fields, arrays, row.index(0), joined);
        joined
    }

    /// Makes one part of the lanes, which comes after all that the accumulator holds. Returns whether that was exact,
    /// and so has been added.
    fn merge(&self, walk: &KernelRow, arrays: &[Value], parts: &Parts, accumulator: Memory) -> Value {
        let builder = &walk.row.builder;
        let merged = self.join(walk, arrays, parts.merge.unwrap_or(self.combiner));
        let x1 = builder.zext_or_trunc(walk.row.function.param(1).value(), builder.context().i64());
        let check = |is_exact| builder.call(is_exact, &[merged.address, builder.add(x1, builder.i64(1))]).value();
        let is_exact = builder.icmp(IntPredicate::NE, parts.is_exact.map_or(builder.i32(1), check), builder.i32(0));
        builder.if_then("exact", is_exact, || {
            builder.call(self.combiner, &[accumulator.address, merged.address]);
        });
        is_exact
    }
}

/// Where one lane's copy of a field is.
fn slot(builder: &Builder, field: Field, array: Value, lane: Value) -> Memory {
    let size = builder.module().data_layout().store_size(field.ty);
    Memory::at(builder.gep_inbounds(field.ty, array, &[lane]), size, size)
}

pub fn gather(builder: &Builder, fields: &[Field], arrays: &[Value], lane: Value, data: Memory) {
    for (&field, &array) in fields.iter().zip(arrays) {
        data.store(builder, slot(builder, field, array, lane).load(builder, field.ty, 0), field.offset);
    }
}

pub fn scatter(builder: &Builder, fields: &[Field], arrays: &[Value], lane: Value, data: Memory) {
    for (&field, &array) in fields.iter().zip(arrays) {
        slot(builder, field, array, lane).store(builder, data.load(builder, field.ty, field.offset), 0);
    }
}
