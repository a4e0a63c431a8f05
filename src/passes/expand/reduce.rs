//! The loop of a reduction.
//!
//! One accumulator makes each element wait for the one before. The combiner is what allows several: the elements are
//! dealt out to N partial results, each of which sees its own in order, and those join the caller's accumulator at the end.
//!
//! - A small accumulator gets **lanes**: each field becomes an array, and a lock-step loop over the lanes gathers one
//!   lane's fields, runs the accumulator and scatters them back. The vectoriser turns its branches into selects.
//! - One that is indexed at run time, like a histogram, gets **copies**, so that equal neighbours do not wait for each
//!   other's stores.
//!
//! A derived combiner may ask for more, to give what the plain loop gives: see [`Parts`].
//!
//! N depends on the accumulator alone, never on the processor or on alignment, so the order of rounding is fixed.

use super::row::{KernelRow, Row, STREAMS};
use super::tuning::{self, Obstacle, Template};
use crate::analysis::body::{self, ElementBody, Field, Purpose};
use crate::analysis::effects::Effects;
use crate::kernel::element::{Kernel, Memory, Model, Parts, Reduction, Specials, Split};
use crate::llvm::{Builder, Function, IntPredicate, Scratch, Value};

/// The lanes together should fill about half of the vector registers.
const LANE_BYTES: u64 = 256;
const LANES: std::ops::RangeInclusive<u64> = 8..=32;
const MAX_BYTES_FOR_LANES: u64 = 128;

const COPIES: u64 = 4;

/// Beyond this, the copies would push each other out of the first-level cache.
const MAX_BYTES_FOR_COPIES: u64 = 8 << 10;

enum Partials {
    /// `step` is the body on one lane: `void(index lane, ptr array..., ptr input..., ptr context, x, y, z)`.
    Lanes {
        fields: Vec<Field>,
        step: Template,
    },
    Copies,
}

struct TunedReduction<'a> {
    // Declared first, so that the step goes before the body that it may call.
    form: Partials,
    body: ElementBody,
    _template: Template,
    reduction: &'a Reduction,
    combiner: Function,
}

/// `kernels` are the reductions that share the accumulator.
pub fn define(function: Function, kernels: &[&Kernel], model: &Model) {
    let (kernel, row) = (kernels[0], Row::enter(function, "accum"));
    let (builder, walk) = (&row.builder, KernelRow::new(&row, kernel));
    let accumulator = Memory::at(function.param(3).value(), kernel.reduction().map_or(0, |it| it.size), 1);
    let plain_loop = |start| walk.plain_loop(start, row.count, |_| Some(accumulator));
    match tune(kernels, model) {
        Ok(tuned) => {
            plain_loop(tuned.emit(&walk, accumulator)).keep_scalar();
            builder.ret_void();
            let (template, form) = match &tuned.form {
                Partials::Lanes { step, .. } => (step.0, "lanes"),
                Partials::Copies => (tuned.body.function, "copies"),
            };

            tuning::inline_templates(function, &Vec::from_iter(kernel.combiner_thunk().into_iter().chain([template])));
            tuning::report_tuned(kernel, function, &format!("accumulates in {} {form}", tuned.width()));
        }
        Err(obstacle) => {
            plain_loop(row.index(0));
            builder.ret_void();
            obstacle.report(&kernel.name, function, kernel.location());
        }
    }
}

fn tune<'a>(kernels: &[&'a Kernel], model: &Model) -> Result<TunedReduction<'a>, Obstacle> {
    let reduction = agreed_reduction(kernels)?;
    let combiner = reduction.combiner().ok_or_else(|| Obstacle::new("it has no combiner; run kerf-combiner first"))?;
    if model.script.as_ref().is_some_and(|script| !script.is_threadable()) {
        return Err(Obstacle::new("the script is not threadable"));
    }
    if reduction.split == Split::InOrder || reduction.parts().is_some_and(|parts| parts.is_contiguous) {
        return Err(Obstacle::new("it must take its elements in order"));
    }
    if reduction.size > MAX_BYTES_FOR_COPIES {
        return Err(Obstacle::new(format!("its accumulator has more than {MAX_BYTES_FOR_COPIES} bytes")));
    }
    // These will run more often than the runtime alone would run them.
    for (role, helper) in [
        ("initializer", reduction.parts().map(|parts| parts.clear).or(reduction.initializer)),
        ("combiner", Some(combiner)),
    ] {
        if let Some(helper) = helper {
            check_helper(helper, model).map_err(|obstacle| obstacle.of_helper(role))?;
        }
    }
    let (body, template) = tuning::body_of(kernels[0], model)?;
    tuning::check_inlined(body.function)?;
    tuning::check_reorderable(&body.effects(), 1)?;
    let fits_lanes = reduction.size <= MAX_BYTES_FOR_LANES && !body::is_pinned(reduction, body, &model.optimizer);
    let form = match fits_lanes.then(|| body::fields(body.function, reduction.part_shape().size)).flatten() {
        Some(fields) => Partials::Lanes { step: build_step(body, &fields, reduction, model)?, fields },
        None if reduction.parts().is_some_and(|parts| parts.merge.or(parts.is_exact).is_some()) => {
            return Err(Obstacle::new("it must take its elements in order, and is too large for vector lanes"));
        }
        None => Partials::Copies,
    };
    Ok(TunedReduction { form, body, _template: template, reduction, combiner })
}

/// The loop cannot know which reduction called it, so all must start and combine alike.
fn agreed_reduction<'a>(kernels: &[&'a Kernel]) -> Result<&'a Reduction, Obstacle> {
    let mut reductions = kernels.iter().filter_map(|kernel| kernel.reduction());
    let first = reductions.next().expect("a reduction");
    let essence = |reduction: &Reduction| (reduction.size, reduction.initializer, reduction.combiner());
    if reductions.any(|other| essence(other) != essence(first)) {
        return Err(Obstacle::new("its accumulator serves reductions with different initializers or combiners"));
    }
    Ok(first)
}

fn check_helper(helper: Function, model: &Model) -> Result<(), Obstacle> {
    let _scratch = Scratch::new(model.module);
    let probe = body::probe_of(helper, &model.optimizer);
    tuning::check_reorderable(&Effects::of(probe), probe.param_count())
}

/// Where one lane's copy of a field is.
fn slot(builder: &Builder, field: Field, array: Value, lane: Value) -> Memory {
    let size = builder.module().data_layout().store_size(field.ty);
    Memory::at(builder.gep_inbounds(field.ty, array, &[lane]), size, size)
}

fn gather(builder: &Builder, fields: &[Field], arrays: &[Value], lane: Value, data: Memory) {
    for (&field, &array) in fields.iter().zip(arrays) {
        data.store(builder, slot(builder, field, array, lane).load(builder, field.ty, 0), field.offset);
    }
}

fn scatter(builder: &Builder, fields: &[Field], arrays: &[Value], lane: Value, data: Memory) {
    for (&field, &array) in fields.iter().zip(arrays) {
        slot(builder, field, array, lane).store(builder, data.load(builder, field.ty, field.offset), 0);
    }
}

fn build_step(body: ElementBody, fields: &[Field], reduction: &Reduction, model: &Model) -> Result<Template, Obstacle> {
    let context = model.module.context();
    let own = [vec![model.module.data_layout().int_ptr(context, 0)], vec![context.ptr(); fields.len()]].concat();
    let step =
        Template(body::helper_function(body.function, "step", &[&own, &body.function.param_types()[1..]].concat()));
    let params = step.0.param_values();
    let (lane, arrays, rest) = (params[0], &params[1..own.len()], &params[own.len()..]);

    let builder = Builder::define(step.0);
    let data = Memory::on_stack(&builder, reduction.part_shape().size, reduction.part_shape().align);
    gather(&builder, fields, arrays, lane, data);
    builder.call(body.function, &[&[data.address], rest].concat());
    scatter(&builder, fields, arrays, lane, data);
    builder.ret_void();
    body::flatten(step.0, Purpose::Code, &model.optimizer);
    body::scalarize(step.0, &model.optimizer);
    tuning::check_lockstep(step.0)?;
    Ok(step)
}

impl TunedReduction<'_> {
    /// The number of partial results.
    fn width(&self) -> u64 {
        match self.form {
            Partials::Lanes { .. } => {
                (LANE_BYTES / self.reduction.part_shape().size.next_power_of_two()).clamp(*LANES.start(), *LANES.end())
            }
            Partials::Copies => COPIES,
        }
    }

    /// Accumulates whole groups of elements, if there are enough to pay for the set-up, and returns how many elements
    /// that was.
    fn emit(&self, walk: &KernelRow, accumulator: Memory) -> Value {
        let (row, builder) = (walk.row, &walk.row.builder);
        let enough =
            if matches!(self.form, Partials::Copies) { self.reduction.size.max(COPIES) } else { 2 * self.width() };
        let pays =
            builder.and(builder.icmp(IntPredicate::UGE, row.count, row.index(enough)), walk.has_full_elements(None));
        let end = builder.and(row.count, row.index(!(self.width() - 1)));
        let (before, mut tuned) = (builder.block(), (end, builder.block()));
        builder.if_then("tuned", pays, || {
            let done = match &self.form {
                Partials::Lanes { fields, step } => self.emit_lanes(walk, end, accumulator, fields, step.0),
                Partials::Copies => self.emit_copies(walk, end, accumulator),
            };
            tuned = (done, builder.block());
        });
        let done = builder.phi(row.index_type);
        done.add_incoming(row.index(0), before);
        done.add_incoming(tuned.0, tuned.1);
        done.value()
    }

    fn emit_lanes(&self, walk: &KernelRow, end: Value, accumulator: Memory, fields: &[Field], step: Function) -> Value {
        let (row, builder) = (walk.row, &walk.row.builder);
        let (zero, width) = (row.index(0), row.index(self.width()));
        let lanes_of = |field: &Field| builder.alloca(field.ty.array(self.width()), 64).named("lanes");
        let arrays: Vec<_> = fields.iter().map(|field| builder.to_generic(lanes_of(field))).collect();
        let data = self.reduction.empty_part(builder);
        builder.for_range("start", zero, width, |lane| scatter(builder, fields, &arrays, lane, data));
        let (share, length) = (self.width() / STREAMS, builder.udiv(end, row.index(STREAMS)));
        builder.for_step("group", zero, length, row.index(share), |position| {
            for stream in 0..STREAMS {
                let first = builder.add_nuw(position, builder.mul_nuw(length, row.index(stream)));
                let specials = walk.specials(first);
                let lanes = tuning::lockstep(builder, "lane", zero, row.index(share), |offset| {
                    let (lane, index) =
                        (builder.add_nuw(offset, row.index(stream * share)), builder.add_nuw(first, offset));
                    let specials = row.advance(specials, offset).select(Specials::ALL);
                    builder.call(step, &[&[lane], &arrays[..], &walk.input_addresses(index), &specials].concat())
                });
                // One vector iteration covers these lanes. That loop then disappears, and the arrays become registers.
                lanes
                    .hint_count("vectorize.width", share as u32)
                    .hint_count("interleave.count", 1)
                    .hint("unroll.disable", &[]);
            }
        });
        let Some(Parts { merge, is_exact, .. }) =
            self.reduction.parts().filter(|it| it.merge.or(it.is_exact).is_some())
        else {
            let join = builder.for_range("join", zero, width, |lane| {
                gather(builder, fields, &arrays, lane, data);
                builder.call(self.combiner, &[accumulator.address, data.address]);
            });
            join.keep_scalar();
            return end;
        };

        // The lanes become one part, which comes after all that the accumulator holds. They are merged as a binary
        // tree, from its leaves, so that one merge need not wait for the last.
        let merged = self.reduction.empty_part(builder);
        let tree = builder.for_range("merge", row.index(1), width, |step| {
            let child = builder.sub_nuw(width, step);
            let parent = builder.lshr(child, row.index(1));
            gather(builder, fields, &arrays, parent, merged);
            gather(builder, fields, &arrays, child, data);
            builder.call(merge.unwrap_or(self.combiner), &[merged.address, data.address]);
            scatter(builder, fields, &arrays, parent, merged);
        });
        tree.keep_scalar();
        let first_rank =
            builder.add(builder.zext_or_trunc(row.function.param(1).value(), builder.context().i64()), builder.i64(1));
        let is_exact = is_exact.map_or(builder.i32(1), |it| builder.call(it, &[merged.address, first_rank]).value());
        let is_exact = builder.icmp(IntPredicate::NE, is_exact, builder.i32(0));
        builder.if_then("exact", is_exact, || {
            builder.call(self.combiner, &[accumulator.address, merged.address]);
        });
        builder.select(is_exact, end, zero)
    }

    fn emit_copies(&self, walk: &KernelRow, end: Value, accumulator: Memory) -> Value {
        let (row, builder) = (walk.row, &walk.row.builder);
        let copies: Vec<_> = (1..COPIES).map(|_| self.reduction.empty_part(builder).address).collect();
        builder.for_step("group", row.index(0), end, row.index(COPIES), |first| {
            for (offset, &copy) in (0..).zip([accumulator.address].iter().chain(&copies)) {
                let index = builder.add_nuw(first, row.index(offset));
                self.body.call(builder, copy, &walk.input_addresses(index), walk.specials(index));
            }
        });
        for copy in copies {
            builder.call(self.combiner, &[accumulator.address, copy]);
        }
        end
    }
}
