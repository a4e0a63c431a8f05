//! The entry points that reduce each row, or each column, to a result of its own.
//!
//! A column has one thread, which takes its elements in order. A row has a warp, whose threads take interleaved elements
//! if the combiner allows that, and otherwise one stretch each.

use super::entry_point::EntryPoint;
use super::frame::Frame;
use super::tiling::BLOCK;
use super::tree::{Thread, Tree};
use super::walk::Visit;
use crate::kernel::element::{Lines, Reach, SpecialValues};
use crate::kernel::launch::{Argument, Launch};
use crate::llvm::{IntPredicate, Value};
use crate::target::gpu::WARP;

pub fn launch(lines: Lines, name: String, whole: Launch) -> Launch {
    let result = lines.kernel.mark().expect("a mark");
    let inputs = whole.arguments.iter().copied().filter(|role| matches!(role, Argument::Input { .. }));
    let arrays = [Argument::Output { element_bytes: result.result.size }].into_iter().chain(inputs).collect();
    // These suit lines of 256 elements. Blocks that find no line left end at once.
    let elements_per_block = u64::from(if lines.by_columns { BLOCK } else { BLOCK / WARP }) * 256;
    Launch {
        entry: name,
        arguments: Argument::complete(arrays, result.parameters),
        elements_per_block,
        max_blocks: 1 << 16,
        scratch_bytes: 0,
        ..whole
    }
}

pub fn emit(frame: &Frame, entry: &EntryPoint, tree: &Tree, by_columns: bool) {
    let (builder, [width, height, depth]) = (&*frame.builder, frame.size());
    let thread = tree.thread(frame, entry);
    let sharers = builder.i64(if by_columns { 1 } else { WARP.into() });
    let per_block = builder.udiv(builder.i64(BLOCK.into()), sharers);
    let first = builder.add(builder.mul(frame.block, per_block), builder.udiv(frame.thread, sharers));
    let in_plane = if by_columns { width } else { height };
    let results = frame.line_results(by_columns);

    let lines =
        builder.for_step("line", first, builder.mul(in_plane, depth), builder.mul(frame.blocks, per_block), |line| {
            let (number, z) = (builder.urem(line, in_plane), builder.udiv(line, in_plane));
            // The results step along one axis only, and ignore the other coordinate.
            let result = results.element(builder, [number, number, z]);
            if by_columns {
                thread.start_with_initial_value();
                builder.for_range("down", builder.i64(0), height, |y| {
                    accumulate(frame, entry, &thread, [number, y, z], y)
                });
                thread.finish(result);
            } else {
                reduce_row(frame, entry, &thread, [number, z], result);
            }
        });
    lines.keep_scalar();
}

fn reduce_row(frame: &Frame, entry: &EntryPoint, thread: &Thread, [y, z]: [Value; 2], result: Value) {
    let (builder, reduction, width) =
        (&*frame.builder, entry.kernel.reduction().expect("a reduction"), frame.size()[0]);
    let (warp, zero) = (builder.i64(WARP.into()), builder.i64(0));
    let lane = builder.urem(frame.thread, warp);
    let visit = |x| accumulate(frame, entry, thread, [x, y, z], x);
    thread.clear();
    if reduction.parts().is_some_and(|parts| parts.is_contiguous || parts.is_exact.is_some()) {
        let length = builder.udiv(builder.add(width, builder.i64(u64::from(WARP) - 1)), warp);
        let start = builder.mul(lane, length);
        builder.for_range("stretch", start, builder.umin(builder.add(start, length), width), visit);
    } else {
        builder.for_step("along", lane, width, warp, visit);
    }
    thread.join_warp();
    builder.if_then("leader", builder.icmp(IntPredicate::EQ, lane, zero), || {
        if reduction.parts().is_some() {
            thread.append_to_initial_value(builder.udiv(frame.thread, warp));
        }
        thread.finish(result);
    });
}

fn accumulate(frame: &Frame, entry: &EntryPoint, thread: &Thread, place: [Value; 3], position: Value) {
    let builder = &*frame.builder;
    let reaches: Vec<Reach> = entry.kernel.inputs.iter().map(|input| input.reach).collect();
    let inputs = frame.inputs(&reaches);
    let elements: Vec<_> = inputs.iter().map(|input| builder.to_generic(input.element(builder, place))).collect();
    let coordinates = place.map(|it| builder.zext_or_trunc(it, builder.context().i32()));
    thread.accumulate(Visit {
        elements: &elements,
        specials: SpecialValues { context: frame.context(), coordinates },
        position,
    });
}
