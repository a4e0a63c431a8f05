//! The loops that reduce each row, or each column, to a result of its own.
//!
//! A column takes its elements in order, so that needs no combiner: the vector lanes are neighbouring columns. A short row
//! gets a few lanes of its own, and any other row is a call of the reduction's usual loop.

use super::partials::{self, LanePartials, Step};
use super::reduce;
use super::row::{Info, KernelRow, Row};
use super::setting::Setting;
use super::tuning::{self, Obstacle};
use super::vector_loop::VectorLoop;
use crate::analysis::body::{ElementBody, Field};
use crate::kernel::element::{Kernel, Lines, Memory, Reduction};
use crate::llvm::{Function, IntPredicate, Remark, Result, Value};

/// The accumulators of the lines in hand are on the stack.
const MAX_ACCUMULATOR_BYTES: u64 = 256 << 10;

/// Of the columns in hand, which should stay in the first-level cache.
const COLUMN_BYTES: u64 = 16 << 10;

/// So many rows are added to the columns between loading their accumulators and storing them.
const ROWS_AT_ONCE: u64 = 4;

/// For the shortest rows, whose time goes into joining the lanes.
const FEW_LANES: u64 = 16;

/// From this length, a row pays for the reduction's usual loop.
const LONG_ROW: u64 = 8192;

pub fn check(lines: Lines) -> Result<()> {
    let size = reduction_of(lines.kernel).part_shape().size;
    if size <= MAX_ACCUMULATOR_BYTES {
        return Ok(());
    }
    let (name, noun) = (&lines.kernel.name, lines.noun());
    Err(lines.kernel.error(format!(
        "cannot reduce {noun} with '{name}': its accumulator has {size} bytes, and the limit is {MAX_ACCUMULATOR_BYTES}; launch it for each line"
    )))
}

fn reduction_of(kernel: &Kernel) -> &Reduction {
    kernel.reduction().expect("a reduction")
}

/// `whole` is the reduction's usual loop.
pub fn define(function: Function, lines: Lines, whole: Function, setting: &Setting) {
    let row = Row::enter(function, "unused").with_rows();
    let mut walk = KernelRow::new(&row, lines.kernel);
    let body = tuning::body_of(lines.kernel, setting.model);
    if let Ok((body, _)) = body {
        walk.copy_parameters(body);
    }
    let body = body.as_ref().map(|(body, _)| *body).map_err(Obstacle::clone);
    if lines.by_columns { emit_columns(&walk, body, setting) } else { emit_rows(&walk, body, whole, setting) }
}

fn finish(walk: &KernelRow, data: Memory, result: Value) {
    let (builder, reduction) = (&walk.row.builder, reduction_of(walk.kernel));
    let shape = walk.kernel.mark().expect("a mark").result;
    let converted = Memory::on_stack(builder, shape.size, shape.align);
    if let Some(convert) = reduction.outconverter {
        // It may leave some of the result as it was.
        builder.memcpy(converted.address, result, converted.size, 1);
        builder.call(convert, &[converted.address, data.address]);
    }
    builder.memcpy(
        result,
        if reduction.outconverter.is_some() { converted.address } else { data.address },
        converted.size,
        1,
    );
}

fn emit_rows(walk: &KernelRow, body: Result<ElementBody, Obstacle>, whole: Function, setting: &Setting) {
    let (row, builder, reduction) = (walk.row, &walk.row.builder, reduction_of(walk.kernel));
    let lanes = body.as_ref().ok().and_then(|&body| {
        let plan = |most| reduce::lanes_for_short_rows(walk.kernel, body, most, setting);
        Some([plan(FEW_LANES)?, plan(2 * FEW_LANES)?])
    });
    let (results, pitch) = (row.info(Info::OutputPointer, 0), row.info(Info::OutputPitch, 0));
    let each_row = |accumulate: &dyn Fn(&KernelRow, Memory)| {
        let data = Memory::on_stack(builder, reduction.part_shape().size, reduction.part_shape().align);
        walk.for_each_numbered_row(|walk, number| {
            reduction.initialize(builder, data);
            accumulate(walk, data);
            finish(walk, data, builder.gep(builder.context().i8(), results, &[builder.mul(number, pitch)]));
        });
    };
    let by_calls = || each_row(&|walk, data| walk.call_on_this_row(whole, data.address));
    let Ok(body) = body else {
        by_calls();
        return builder.ret_void();
    };
    let one_by_one = |walk: &KernelRow, data: Memory, start| {
        builder
            .for_range("rest", start, row.count, |index| reduce::call(walk, body.function, data.address, index))
            .keep_scalar();
    };
    let in_lanes = |lanes: &LanePartials| {
        each_row(&|walk, data| lanes.emit_one_row(walk, data, |start| one_by_one(walk, data, start)))
    };
    let is_below = |length| builder.icmp(IntPredicate::ULT, row.count, row.index(length));
    let longer = || match &lanes {
        Some([few, many]) => {
            let longer = || builder.if_else("middling", is_below(LONG_ROW), || in_lanes(many), by_calls);
            builder.if_else("short", is_below(4 * FEW_LANES), || in_lanes(few), longer);
        }
        None => by_calls(),
    };
    let shortest = if lanes.is_some() { FEW_LANES / 2 } else { 2 * FEW_LANES };
    builder.if_else(
        "tiny",
        is_below(shortest),
        || each_row(&|walk, data| one_by_one(walk, data, row.index(0))),
        longer,
    );
    builder.ret_void();
    let of_lanes = lanes.iter().flatten().map(LanePartials::template);
    let templates: Vec<_> = [body.function].into_iter().chain(of_lanes).chain(walk.kernel.combiner_thunk()).collect();
    tuning::inline_templates(row.function, &templates);
}

/// The steps for one row and for several, and their vector forms.
struct ColumnLanes {
    forms: Vec<VectorLoop>,
    steps: Vec<Step>,
    fields: Vec<Field>,
}

fn plan_columns(kernel: &Kernel, body: ElementBody, setting: &Setting) -> Result<ColumnLanes, Obstacle> {
    tuning::check_vector_registers(kernel)?;
    tuning::check_reorderable(&body.effects(), 1)?;
    let fields = partials::fields_of(kernel, body, setting)
        .ok_or_else(|| Obstacle::new("its accumulator is large, or is indexed at run time"))?;
    let is_light = body.function.instructions().count() < 32;
    let counts = [1].into_iter().chain(is_light.then_some(ROWS_AT_ONCE));
    let steps: Vec<_> = counts.map(|count| Step::build(kernel, body, &fields, count, setting)).collect();
    let forms = steps.iter().map(|step| step.vector_form(None, setting)).collect::<Result<_, _>>()?;
    Ok(ColumnLanes { forms, steps, fields })
}

fn emit_columns(walk: &KernelRow, body: Result<ElementBody, Obstacle>, setting: &Setting) {
    let (row, builder, kernel, reduction) = (walk.row, &walk.row.builder, walk.kernel, reduction_of(walk.kernel));
    let (shape, result_bytes) = (reduction.part_shape(), kernel.mark().expect("a mark").result.size);
    let stride = shape.size.next_multiple_of(shape.align);
    let in_hand = (COLUMN_BYTES / stride)
        .next_multiple_of(16)
        .clamp(1, MAX_ACCUMULATOR_BYTES.div_ceil(stride))
        .max(16.min(MAX_ACCUMULATOR_BYTES / stride));
    let lanes = body.and_then(|body| plan_columns(kernel, body, setting));
    let (results, rows, zero) = (row.info(Info::OutputPointer, 0), row.rows.expect("rows"), row.index(0));
    let data = Memory::on_stack(builder, shape.size, shape.align);

    builder.for_step("columns", zero, row.count, row.index(in_hand), |first| {
        let count = builder.umin(builder.sub(row.count, first), row.index(in_hand));
        let result =
            |lane| builder.gep(builder.context().bytes(result_bytes), results, &[builder.add_nuw(first, lane)]);
        let Ok(ColumnLanes { forms, steps, fields }) = &lanes else {
            let all = builder.stack_slot(in_hand * stride, shape.align);
            let own =
                |lane| Memory { address: builder.gep_inbounds(builder.context().bytes(stride), all, &[lane]), ..data };
            builder.for_range("start", zero, count, |lane| reduction.initialize(builder, own(lane)));
            walk.for_each_row(|walk| {
                builder.for_range("plain", zero, count, |lane| {
                    walk.plain_element(builder.add_nuw(first, lane), Some(own(lane)))
                });
            });
            builder.for_range("finish", zero, count, |lane| finish(walk, own(lane), result(lane)));
            return;
        };
        let arrays: Vec<_> = fields.iter().map(|field| builder.alloca(field.ty.array(in_hand), 64)).collect();
        reduction.initialize(builder, data);
        builder.for_range("start", zero, count, |lane| partials::scatter(builder, fields, &arrays, lane, data));
        let mut done = zero;
        for (form, step) in forms.iter().zip(steps).rev() {
            let end = builder.sub(rows, builder.urem(builder.sub(rows, done), row.index(step.elements)));
            builder.for_step("rows", done, end, row.index(step.elements), |number| {
                let walks: Vec<_> =
                    (0..step.elements).map(|next| walk.in_row(builder.add_nuw(number, row.index(next)))).collect();
                form.emit(builder, "lane", zero, count, |lane| {
                    let elements = walks.iter().flat_map(|walk| walk.element_arguments(builder.add_nuw(first, lane)));
                    [lane].into_iter().chain(arrays.iter().copied()).chain(elements).collect()
                });
            });
            done = end;
        }
        builder.for_range("finish", zero, count, |lane| {
            partials::gather(builder, fields, &arrays, lane, data);
            finish(walk, data, result(lane));
        });
    });
    builder.ret_void();
    match &lanes {
        Ok(lanes) => {
            tuning::inline_templates(row.function, &lanes.forms.iter().map(VectorLoop::template).collect::<Vec<_>>());
            Remark::Applied("TunedLoop").emit_at(
                row.function,
                kernel.location().as_ref(),
                &format!("'{}' takes columns in a vector loop", kernel.name),
            );
        }
        Err(obstacle) => tuning::report_scalar(
            &format!("'{}' on columns", kernel.name),
            row.function,
            obstacle.clone(),
            kernel.location(),
        ),
    }
}
