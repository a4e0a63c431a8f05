//! Which elements a thread visits, and how it moves them.
//!
//! Each row is cut into *tiles* of neighbouring elements, which a thread moves in wide accesses. The tiles of all rows
//! are numbered in order and grouped into *chunks*, which the blocks take in turn. Within a chunk, neighbouring threads
//! have neighbouring tiles, and each has a *batch* of them.
//!
//! A first loop does the whole chunks of one aligned row, and loads a batch before it uses any of it. A second does
//! whatever remains, and checks each tile. Both deal the tiles out alike, so alignment never changes a reduction's bits.

use super::entry_point::EntryPoint;
use super::frame::{Frame, Pitched};
use super::tiling::{BLOCK, Tiling};
use crate::kernel::element::{Reach, SpecialValues};
use crate::kernel::launch::Argument;
use crate::llvm::{Builder, IntPredicate, Shape, Value};
use crate::rewrite::tile::{self, Copies, Tile};

struct Array {
    start: Value,
    element: Shape,
    is_output: bool,
    /// Bytes from one row to the next, and from one plane to the next.
    pitches: [Value; 2],
}

/// What a launch runs over.
struct Range {
    /// The inputs, then the output.
    arrays: Vec<Array>,
    /// The inputs that have one element for each row, which no tile covers, each with its index.
    per_row: Vec<(usize, Pitched)>,
    size: [Value; 3],
}

impl Range {
    /// Fills in the pitches that are 0. Where nothing can tell the rows apart, they become one.
    fn settle(frame: &Frame, entry: &EntryPoint) -> Range {
        let (builder, given @ [x, y, z]) = (&frame.builder, frame.size());
        let (mut is_natural, mut arrays, mut per_row) = (Vec::new(), Vec::new(), Vec::new());
        let inputs = frame.arguments(|role| matches!(role, Argument::Input { .. }));
        let starts = inputs.chain(frame.arguments(|role| matches!(role, Argument::Output { .. })));
        for (index, ((array, start), &element)) in starts.zip(&entry.elements).enumerate() {
            let input = entry.kernel.inputs.get(index);
            let pitched = frame.pitched(array, input.map_or(Reach::Own, |it| it.reach));
            if pitched.step == 0 {
                per_row.push((index, pitched));
                continue;
            }
            let naturals = [
                (pitched.row, builder.mul(x, builder.i64(element.size))),
                (pitched.plane, builder.mul(pitched.row, y)),
            ];
            is_natural.extend(naturals.map(|(pitch, natural)| builder.icmp(IntPredicate::EQ, pitch, natural)));
            arrays.push(Array { start, element, is_output: input.is_none(), pitches: [pitched.row, pitched.plane] });
        }
        if (0..3).any(|axis| entry.body.uses_coordinate(axis))
            || entry.kernel.inputs.iter().any(|it| it.reach.is_broadcast())
        {
            return Range { arrays, per_row, size: given };
        }
        let (is_packed, line) =
            (builder.all(is_natural), [builder.mul(builder.mul(x, y), z), builder.i64(1), builder.i64(1)]);
        Range { arrays, per_row, size: [0, 1, 2].map(|axis| builder.select(is_packed, line[axis], given[axis])) }
    }
}

struct Walk<'a> {
    frame: &'a Frame,
    builder: &'a Builder,
    tiling: Tiling,
    range: Range,
    visit: &'a dyn Fn(Visit),
}

/// One element of a thread's.
pub struct Visit<'a> {
    /// The addresses of the inputs, and then of the output.
    pub elements: &'a [Value],
    pub specials: SpecialValues,
    /// How many elements of the range come before its tile, as an `i64`. That orders any two threads' elements.
    pub position: Value,
}

/// Cuts the range into `count` runs of consecutive elements, and calls `visit` on each element of one. This keeps the
/// order, at the price of narrow accesses that are far apart.
pub fn emit_run(frame: &Frame, entry: &EntryPoint, run: Value, count: Value, visit: impl Fn(Visit)) {
    let builder = &frame.builder;
    let walk = Walk { frame, builder, tiling: entry.tiling, range: Range::settle(frame, entry), visit: &visit };
    let [x, y, z] = walk.range.size;
    let total = builder.mul(builder.mul(x, y), z);
    let length = builder.udiv(builder.add(total, builder.sub(count, builder.i64(1))), count);
    let first = builder.mul(run, length);
    let elements = builder.for_range("run", first, builder.umin(builder.add(first, length), total), |index| {
        let row = builder.udiv(index, x);
        let position = [builder.urem(index, x), builder.urem(row, y), builder.udiv(row, y)];
        let addresses: Vec<_> = walk.tiles(position).iter().map(|tile| tile.address).collect();
        walk.visit_lane(position, builder.i64(0), &addresses);
    });
    elements.keep_scalar();
}

/// Calls `visit` on each of the thread's elements, in order.
pub fn emit(frame: &Frame, entry: &EntryPoint, visit: impl Fn(Visit)) {
    let (builder, tiling) = (&frame.builder, entry.tiling);
    // Each use settles the range anew, so that a thread with one tile of a plain array never pays for it.
    let walk = || Walk { frame, builder, tiling, range: Range::settle(frame, entry), visit: &visit };
    if !tiling.fits_registers {
        return walk().other_chunks(frame.block);
    }
    let length = row_length(frame, entry);
    let next = walk().whole_chunks(length);
    let has_rows = builder.icmp(IntPredicate::EQ, length, builder.i64(0));
    let has_tail = builder.icmp(IntPredicate::ULT, builder.mul(next, builder.i64(tiling.in_chunk())), length);
    builder.if_then("remainder", builder.or(has_rows, has_tail), || walk().other_chunks(next));
}

/// The number of elements if the range is one row, or else 0.
fn row_length(frame: &Frame, entry: &EntryPoint) -> Value {
    let (builder, given) = (&frame.builder, frame.size());
    let is_row =
        |[_, y, z]: [Value; 3]| builder.all([y, z].map(|it| builder.icmp(IntPredicate::EQ, it, builder.i64(1))));
    let length = builder.alloca(given[0].ty(), 8);
    builder.store(given[0], length, 8);
    builder.if_then("rows", builder.not(is_row(given)), || {
        let size = Range::settle(frame, entry).size;
        builder.store(builder.select(is_row(size), size[0], builder.i64(0)), length, 8);
    });
    builder.load(given[0].ty(), length, 8)
}

impl Walk<'_> {
    /// Returns the block's first chunk that it left.
    fn whole_chunks(&self, length: Value) -> Value {
        let (frame, builder, Tiling { lanes, batch, .. }) = (self.frame, self.builder, self.tiling);
        let (zero, in_chunk) = (builder.i64(0), builder.i64(self.tiling.in_chunk()));
        let is_aligned = tile::are_aligned(builder, &self.tiles([zero; 3]), lanes);
        let chunks = builder.select(is_aligned, builder.udiv(length, in_chunk), zero);

        let next = builder.alloca(zero.ty(), 8);
        builder.store(frame.block, next, 8);
        let whole = builder.for_step("chunk", frame.block, chunks, frame.blocks, |chunk| {
            let own = builder.mul_nuw(frame.thread, builder.i64(lanes.into()));
            let first = builder.add_nuw(builder.mul_nuw(chunk, in_chunk), own);
            let load = |index: u32| {
                let position = [builder.add_nuw(first, builder.i64((index * BLOCK * lanes).into())), zero, zero];
                (position, Copies::load(builder, &self.tiles(position), lanes, true))
            };
            for (position, copies) in (0..batch).map(load).collect::<Vec<_>>() {
                copies.run(builder, |lane, elements| self.visit_lane(position, builder.i64(lane.into()), elements));
            }
            builder.store(builder.add_nuw(chunk, frame.blocks), next, 8);
        });
        whole.keep_scalar();
        builder.load(zero.ty(), next, 8)
    }

    fn other_chunks(&self, start: Value) {
        let (frame, builder, [x, y, z]) = (self.frame, self.builder, self.range.size);
        let divide_up = |value, by: u64| builder.udiv(builder.add(value, builder.i64(by - 1)), builder.i64(by));
        let (lanes, in_chunk) = (u64::from(self.tiling.lanes), self.tiling.tiles_in_chunk());
        let in_row = divide_up(x, lanes);
        let tiles = builder.mul(builder.mul(in_row, y), z);
        let rest = builder.for_step("rest", start, divide_up(tiles, in_chunk), frame.blocks, |chunk| {
            let first = builder.mul_nuw(chunk, builder.i64(in_chunk));
            let end = builder.umin(builder.add_nuw(first, builder.i64(in_chunk)), tiles);
            let own = builder.add_nuw(first, frame.thread);
            let batch = builder.for_step("batch", own, end, builder.i64(BLOCK.into()), |tile| {
                let (row, column) = (builder.udiv(tile, in_row), builder.urem(tile, in_row));
                self.any_tile([
                    builder.mul_nuw(column, builder.i64(lanes)),
                    builder.urem(row, y),
                    builder.udiv(row, y),
                ]);
            });
            batch.keep_scalar();
        });
        rest.keep_scalar();
    }

    fn any_tile(&self, position: [Value; 3]) {
        let (builder, lanes) = (self.builder, self.tiling.lanes);
        let tiles = self.tiles(position);
        let in_memory = |lane: Value| {
            let element = |tile: &Tile| builder.gep(builder.context().bytes(tile.element_bytes), tile.address, &[lane]);
            self.visit_lane(position, lane, &tiles.iter().map(element).collect::<Vec<_>>());
        };
        if !self.tiling.fits_registers {
            return in_memory(builder.i64(0));
        }
        let left = builder.sub_nuw(self.range.size[0], position[0]);
        let wide = |lane: u32, elements: &[Value]| self.visit_lane(position, builder.i64(lane.into()), elements);
        let narrow = |lane| {
            let lane = builder.zext_or_trunc(lane, left.ty());
            builder.if_then("inside", builder.icmp(IntPredicate::ULT, lane, left), || in_memory(lane));
        };
        let is_full = builder.icmp(IntPredicate::UGE, left, builder.i64(lanes.into()));
        let is_wide = builder.and(is_full, tile::are_aligned(builder, &tiles, lanes));
        // A misaligned tile still loads all its elements before it uses any.
        builder.if_else(
            "wide",
            is_wide,
            || Copies::load(builder, &tiles, lanes, true).run(builder, wide),
            || {
                tile::run(builder, &tiles, lanes, is_full, false, wide, narrow);
            },
        );
    }

    /// Each array's tile that starts at this element.
    fn tiles(&self, [x, y, z]: [Value; 3]) -> Vec<Tile> {
        let (builder, context) = (self.builder, self.builder.context());
        let tile = |array: &Array| {
            let Shape { size, align } = array.element;
            let row = builder.add(builder.mul(y, array.pitches[0]), builder.mul(z, array.pitches[1]));
            Tile {
                address: builder.gep(context.i8(), array.start, &[builder.add(row, builder.mul(x, builder.i64(size)))]),
                scalar: context.int(8 << size.trailing_zeros().min(2)),
                element_bytes: size,
                align,
                is_read: !array.is_output,
                is_written: array.is_output,
            }
        };
        self.range.arrays.iter().map(tile).collect()
    }

    fn visit_lane(&self, [x, y, z]: [Value; 3], lane: Value, elements: &[Value]) {
        let builder = self.builder;
        let coordinates = [builder.add_nuw(x, lane), y, z].map(|it| builder.zext_or_trunc(it, builder.context().i32()));
        let mut elements: Vec<_> = elements.iter().map(|&address| builder.to_generic(address)).collect();
        for (index, input) in &self.range.per_row {
            elements.insert(*index, builder.to_generic(input.element(builder, [x, y, z])));
        }
        let [width, height, _] = self.range.size;
        let position = builder.add(builder.mul(builder.add(builder.mul(z, height), y), width), x);
        let specials = SpecialValues { context: self.frame.context(), coordinates };
        (self.visit)(Visit { elements: &elements, specials, position });
    }
}
