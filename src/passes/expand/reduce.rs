//! The loop of a reduction.
//!
//! One accumulator makes each element wait for the one before. The combiner is what allows several: the elements are
//! dealt out to N partial results, each of which sees its own in order, and those join the caller's accumulator at the end.
//!
//! - A small accumulator gets **lanes**: see [`LanePartials`].
//! - One that is indexed at run time, like a histogram, gets **copies**, so that equal neighbours do not wait for each
//!   other's stores.
//! - Whatever else there is, and any launch too short for those, gets an ordinary loop. So does a reduction of bytes that
//!   LLVM's vectoriser knows, since that has special instructions for them.
//!
//! Where the accumulator itself stays scalar, a [`Feed`] may compute its operands in vectors. A derived combiner may ask
//! for more, to give what the plain loop gives: see [`crate::kernel::element::Parts`].
//!
//! N depends on the accumulator alone, never on the processor or on alignment, so the order of rounding is fixed.

use super::cost;
use super::feed::Feed;
use super::partials::{self, LaneCount, LanePartials, MAX_BYTES_FOR_LANES};
use super::row::{KernelRow, Row};
use super::setting::Setting;
use super::tuning::{self, Obstacle, Template};
use super::vector_loop::VectorLoop;
use crate::analysis::body::{self, ElementBody, Purpose};
use crate::analysis::effects::Effects;
use crate::analysis::reachability::with_callees;
use crate::kernel::element::{Kernel, Memory, Model, Reduction, Split, Work};
use crate::llvm::{Attr, Builder, Facts, Function, Inst, IntPredicate, Loop, Opcode, Scratch, Value};

const COPIES: u64 = 4;

/// Beyond this, the copies would push each other out of the first-level cache.
const MAX_BYTES_FOR_COPIES: u64 = 8 << 10;

/// Elements up to this size fill too little of a vector in the lanes that their accumulator allows.
const MAX_NARROW_BYTES: u64 = 2;

/// On fewer elements than this, LLVM's own reduction is as fast as lanes, which gain by reading two streams from memory.
const MIN_UNCACHED_ELEMENTS: u64 = 1 << 20;

enum Partials<'a> {
    Lanes(LanePartials<'a>),
    Copies(Function),
    /// LLVM's vectoriser makes its own.
    Native,
    None(Obstacle),
}

struct TunedReduction<'a> {
    // Declared first, so that their functions go before the body that they may call.
    partials: Partials<'a>,
    feed: Option<Feed>,
    body: ElementBody,
    _template: Template,
    kernel: &'a Kernel,
    reduction: &'a Reduction,
}

/// `kernels` are the reductions that share the accumulator.
pub fn define(function: Function, kernels: &[&Kernel], setting: &Setting) {
    let (kernel, row) = (kernels[0], setting.enter(function, "accum"));
    match tune(kernels, setting) {
        Ok(tuned) => {
            tuned.emit(&row, setting);
            setting.record_work(|| Work {
                is_exact: is_exact(kernel),
                ..cost::work(kernel, tuned.body.function, tuned.speedup())
            });
            tuned.report(function);
        }
        Err(obstacle) => {
            plain_rows(&KernelRow::new(&row, kernel), |_| {});
            row.builder.ret_void();
            setting.record_work(|| Work { is_exact: is_exact(kernel), ..cost::work(kernel, kernel.function, 1) });
            obstacle.report(&kernel.name, function, kernel.location());
        }
    }
}

fn accumulator_of(walk: &KernelRow) -> Memory {
    Memory::at(walk.row.function.param(3).value(), walk.kernel.reduction().map_or(0, |it| it.part_shape().size), 1)
}

fn plain_rows(walk: &KernelRow, adjust: impl FnOnce(Loop)) {
    walk.for_each_row(|walk| adjust(walk.plain_loop(walk.row.index(0), walk.row.count, Some(accumulator_of(walk)))));
}

/// Whether no way of cutting it into parts can change a bit of the result.
fn is_exact(kernel: &Kernel) -> bool {
    let Some(reduction) = kernel.reduction().filter(|it| it.parts().is_some()) else { return false };
    let rounds = |inst: Inst| inst.ty().scalar().is_float() && (inst.as_binary().is_some() || inst.is(Opcode::Call));
    !with_callees(reduction.combiner()).into_iter().flat_map(Function::instructions).any(rounds)
}

fn tune<'a>(kernels: &[&'a Kernel], setting: &Setting) -> Result<TunedReduction<'a>, Obstacle> {
    let (kernel, reduction) = (kernels[0], agreed_reduction(kernels)?);
    let combiner = usable_combiner(reduction, setting.model);
    let (body, template) = match (tuning::body_of(kernel, setting.model), combiner.clone()) {
        (Err(_), Err(obstacle)) | (Err(obstacle), _) => return Err(obstacle),
        (Ok(body), _) => body,
    };
    let is_reorderable = tuning::check_reorderable(&body.effects(), 1);
    let partials = combiner
        .and_then(|combiner| is_reorderable.clone().and_then(|()| plan_partials(kernel, body, combiner, setting)));
    let partials = match partials {
        Err(obstacle) if kernel.mark().is_none() || tuning::has_large_element(kernel) => return Err(obstacle),
        partials => partials.unwrap_or_else(Partials::None),
    };
    let wants_feed = match partials {
        Partials::Copies(_) => true,
        // The processor overlaps plain arithmetic with the accumulator's by itself.
        Partials::None(_) => {
            is_reorderable.is_ok() && (tuning::uses_math(kernel) || body.function.loop_branch().is_some())
        }
        Partials::Lanes(_) | Partials::Native => false,
    };
    let feed = if wants_feed && tuning::check_vector_registers(kernel).is_ok() {
        Feed::plan(kernel, body, setting)
    } else {
        None
    };
    Ok(TunedReduction { partials, feed, body, _template: template, kernel, reduction })
}

fn usable_combiner(reduction: &Reduction, model: &Model) -> Result<Function, Obstacle> {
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
    let initializer = reduction.parts().map(|parts| parts.clear).or(reduction.initializer);
    for (role, helper) in [("initializer", initializer), ("combiner", Some(combiner))] {
        if let Some(helper) = helper {
            check_helper(helper, model).map_err(|obstacle| obstacle.of_helper(role))?;
        }
    }
    Ok(combiner)
}

fn plan_partials<'a>(
    kernel: &'a Kernel,
    body: ElementBody,
    combiner: Function,
    setting: &Setting,
) -> Result<Partials<'a>, Obstacle> {
    let reduction = kernel.reduction().expect("a reduction");
    match partials::fields_of(kernel, body, setting) {
        Some(fields) => {
            let is_native = is_native(kernel, body, setting);
            if is_native && !kernel.inputs.is_empty() && tuning::largest_element(kernel) <= MAX_NARROW_BYTES {
                return Ok(Partials::Native);
            }
            let least_total = if is_native { MIN_UNCACHED_ELEMENTS } else { 0 };
            LanePartials::plan(
                kernel,
                body,
                fields,
                combiner,
                LaneCount::for_long_rows(reduction, least_total),
                setting,
            )
            .map(Partials::Lanes)
        }
        None if reduction.parts().is_some_and(|parts| parts.is_ranked()) => {
            Err(Obstacle::new("it must take its elements in order, and is too large for vector lanes"))
        }
        None => Ok(Partials::Copies(combiner)),
    }
}

/// For a reduction whose usual loop would take a short row one element at a time.
pub fn lanes_for_short_rows<'a>(
    kernel: &'a Kernel,
    body: ElementBody,
    most: u64,
    setting: &Setting,
) -> Option<LanePartials<'a>> {
    let reduction = kernel.reduction().filter(|it| it.parts().is_none_or(|parts| !parts.is_ranked()))?;
    let combiner = usable_combiner(reduction, setting.model).ok()?;
    tuning::check_reorderable(&body.effects(), 1).ok().filter(|()| !is_native(kernel, body, setting))?;
    let fields = partials::fields_of(kernel, body, setting)?;
    LanePartials::plan(kernel, body, fields, combiner, LaneCount::for_short_rows(reduction, most), setting).ok()
}

/// Whether all that a loop over its elements carries are integer reductions that LLVM's vectoriser knows.
fn is_native(kernel: &Kernel, body: ElementBody, setting: &Setting) -> bool {
    if kernel.mark().is_none() || VectorLoop::in_lockstep(body.function).is_err() {
        return false;
    }
    let _scratch = Scratch::new(setting.model.module);
    let (context, optimizer) = (body.function.context(), &setting.model.optimizer);
    let (ptr, int) = (context.ptr(), context.i32());
    let probe = body::helper_function(body.function, "probe", &[ptr, int, int, ptr]);
    let row = Row::enter(probe, "accum");
    let walk = KernelRow::new(&row, kernel);
    with_local_copy(&walk, true, |data| {
        row.builder
            .for_range("probe", row.index(0), row.count, |index| call(&walk, body.function, data.address, index));
    });
    row.builder.ret_void();
    body::flatten(probe, Purpose::Analysis, optimizer);
    optimizer.run_on(probe, "linear-instcombine,loop-simplify,lcssa");
    let (flow, facts) = (probe.flow(), Facts::of(probe));
    let headers = flow.iter().filter(|(block, nesting)| nesting.header == Some(**block));
    // The one phi that is no reduction counts the elements.
    headers.flat_map(|(block, _)| block.phis()).filter(|&phi| !facts.is_integer_reduction(phi)).count() == 1
}

pub fn call(walk: &KernelRow, body: Function, target: Value, index: Value) {
    walk.row.builder.call(body, &[vec![target], walk.element_arguments(index)].concat());
}

/// Lets `run` work on a copy of the accumulator if `copies`, which LLVM can keep in registers.
fn with_local_copy(walk: &KernelRow, copies: bool, run: impl FnOnce(Memory)) {
    let (builder, accumulator) = (&walk.row.builder, accumulator_of(walk));
    let Some(shape) = walk.kernel.reduction().map(Reduction::part_shape).filter(|_| copies) else {
        return run(accumulator);
    };
    let copy = Memory::on_stack(builder, shape.size, shape.align);
    builder.memcpy(copy.address, accumulator.address, copy.size, 1);
    run(copy);
    builder.memcpy(accumulator.address, copy.address, copy.size, 1);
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

impl TunedReduction<'_> {
    fn emit(&self, row: &Row, setting: &Setting) {
        let (builder, mut walk) = (&row.builder, KernelRow::new(row, self.kernel));
        let pays = match &self.partials {
            Partials::Lanes(lanes) => Some(lanes.pays(&walk)),
            Partials::Copies(_) => {
                Some(builder.icmp(IntPredicate::UGE, row.total(), row.index(self.reduction.size.max(COPIES))))
            }
            Partials::Native | Partials::None(_) => None,
        };
        if self.kernel.mark().is_none() {
            let is_tuned = builder.all(pays.into_iter().chain([walk.has_full_elements()]));
            builder.if_else(
                "tuned",
                is_tuned,
                || self.emit_partials(&walk, setting),
                || plain_rows(&walk, |it| drop(it.keep_scalar())),
            );
            return self.finish(builder);
        }
        let mut short = || {
            walk.copy_parameters(self.body);
            with_local_copy(&walk, self.can_copy_data(setting), |data| self.emit_in_order(&walk, data));
        };
        match pays {
            // On its own, what is left is small enough to be inlined into a launch.
            Some(pays) => builder.if_else("long", pays, || self.call_long(row, setting), short),
            None => short(),
        }
        self.finish(builder);
    }

    fn call_long(&self, caller: &Row, setting: &Setting) {
        let long = body::helper_function(caller.function, "long", &caller.function.param_types());
        long.add_flag(Attr::NoInline);
        let row = setting.enter(long, "accum");
        let mut walk = KernelRow::new(&row, self.kernel);
        walk.copy_parameters(self.body);
        self.emit_partials(&walk, setting);
        self.finish(&row.builder);
        caller.builder.call(long, &caller.function.param_values());
    }

    fn finish(&self, builder: &Builder) {
        builder.ret_void();
        let mut templates = vec![self.body.function];
        templates.extend(self.kernel.combiner_thunk());
        templates.extend(self.feed.iter().flat_map(|feed| [feed.producer.template(), feed.consumer.0]));
        if let Partials::Lanes(lanes) = &self.partials {
            templates.push(lanes.template());
        }
        tuning::inline_templates(builder.function(), &templates);
    }

    fn can_copy_data(&self, setting: &Setting) -> bool {
        let size = self.reduction.part_shape().size;
        size <= 2 * MAX_BYTES_FOR_LANES
            && !self.body.shares_target()
            && body::fields(self.body.function, size).is_some()
            && !body::is_pinned(self.reduction, self.body, &setting.model.optimizer)
    }

    /// Calls `consume` with the bounds of each stretch of the row, and with a way to add an element to some data.
    fn for_each_stretch(&self, walk: &KernelRow, consume: impl FnOnce(Value, Value, &dyn Fn(Value, Value))) {
        match &self.feed {
            Some(feed) => feed.for_each_tile(walk, consume),
            None => consume(walk.row.index(0), walk.row.count, &|target, index| {
                call(walk, self.body.function, target, index)
            }),
        }
    }

    fn emit_in_order(&self, walk: &KernelRow, data: Memory) {
        walk.for_each_row(|walk| {
            self.for_each_stretch(walk, |start, end, add| {
                walk.row.builder.for_range("inlined", start, end, |index| add(data.address, index));
            });
        });
    }

    fn emit_partials(&self, walk: &KernelRow, setting: &Setting) {
        let (row, builder) = (walk.row, &walk.row.builder);
        match &self.partials {
            Partials::Lanes(lanes) => with_local_copy(walk, self.can_copy_data(setting), |data| {
                lanes.emit(walk, data, |walk, start| {
                    let rest = builder.for_range("rest", start, row.count, |index| {
                        call(walk, self.body.function, data.address, index)
                    });
                    rest.keep_scalar();
                });
            }),
            Partials::Copies(combiner) => self.emit_copies(walk, *combiner),
            Partials::Native | Partials::None(_) => self.emit_in_order(walk, accumulator_of(walk)),
        }
    }

    fn emit_copies(&self, walk: &KernelRow, combiner: Function) {
        let (row, builder, accumulator) = (walk.row, &walk.row.builder, accumulator_of(walk).address);
        let copies: Vec<_> = (1..COPIES).map(|_| self.reduction.empty_part(builder).address).collect();
        walk.for_each_row(|walk| {
            self.for_each_stretch(walk, |start, end, add| {
                let whole = builder.and(end, row.index(!(COPIES - 1)));
                builder.for_step("group", start, whole, row.index(COPIES), |first| {
                    for (offset, &copy) in (0..).zip([accumulator].iter().chain(&copies)) {
                        add(copy, builder.add_nuw(first, row.index(offset)));
                    }
                });
                builder.for_range("rest", whole, end, |index| add(accumulator, index)).keep_scalar();
            });
        });
        for copy in copies {
            builder.call(combiner, &[accumulator, copy]);
        }
    }

    fn speedup(&self) -> u64 {
        match (&self.partials, &self.feed) {
            (Partials::Lanes(lanes), _) => lanes.form.as_ref().map_or(1, VectorLoop::speedup),
            (Partials::Native, _) => VectorLoop::Lockstep(self.body.function).speedup(),
            (_, Some(_)) => 2,
            (_, None) => 1,
        }
    }

    fn report(&self, function: Function) {
        let (kernel, fed) = (self.kernel, if self.feed.is_some() { ", fed by a vector loop" } else { "" });
        let (form, scalar_part) = match &self.partials {
            Partials::Lanes(lanes) => {
                let scalar_part =
                    lanes.form.as_ref().map_or_else(|obstacle| Some(obstacle.clone()), VectorLoop::scalar_part);
                (format!("accumulates in {} lanes", lanes.width()), scalar_part)
            }
            Partials::Copies(_) => (format!("accumulates in {COPIES} copies{fed}"), None),
            Partials::Native => ("gets a vector loop".to_owned(), tuning::scalar_work_in(self.body.function)),
            Partials::None(obstacle) => {
                if self.feed.is_some() {
                    tuning::report_tuned(kernel, function, &format!("accumulates in order{fed}"), None);
                }
                return obstacle.clone().report(&kernel.name, function, kernel.location());
            }
        };
        tuning::report_tuned(kernel, function, &form, scalar_part);
    }
}
