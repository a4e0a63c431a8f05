//! Streaming stores, which send a large output to memory without reading it into the cache first.

use super::map::Map;
use super::row::{CACHE_LINE, Info, RowSlice, STREAMS};
use crate::kernel::element::Memory;
use crate::llvm::{IntPredicate, Value};
use crate::target::cpu;

/// Enough elements to fill a vector of the narrowest type, and few enough to stay in registers.
const TILE_ELEMENTS: u64 = 32;

impl Map<'_> {
    /// Does what it can of the row with streaming stores, and returns how many elements that was.
    pub fn stream(&self) -> Value {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let size = self.element_size();
        let tile = TILE_ELEMENTS.max(CACHE_LINE >> size.trailing_zeros());
        let (can_align, head) = self.elements_before_line();
        let has_room = builder.icmp(IntPredicate::UGE, row.count, builder.add(head, row.index(STREAMS * tile)));
        let streams = builder.and(can_align, has_room);
        let tiled = builder.and(builder.sub(row.count, head), row.index(!(STREAMS * tile - 1)));
        let end = builder.add(head, tiled);
        builder.if_then("stream", streams, || {
            self.walk.plain_loop(row.index(0), head, None).keep_scalar();
            let length = builder.udiv(tiled, row.index(STREAMS));
            let tiles = builder.for_step("tile", head, builder.add(head, length), row.index(tile), |first| {
                for stream in 0..STREAMS {
                    let bypasses = stream == 0 || !cpu::prefers_mixed_stores(builder.function());
                    self.stream_tile(
                        builder.add_nuw(first, builder.mul_nuw(length, row.index(stream))),
                        tile,
                        bypasses,
                    );
                }
            });
            tiles.hint("unroll.disable", &[]);
        });
        builder.select(streams, end, row.index(0))
    }

    /// Computes a tile on the stack, where it becomes registers, and sends it out in whole cache lines.
    fn stream_tile(&self, first: Value, elements: u64, bypasses_cache: bool) {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let (context, bytes) = (builder.context(), elements * self.element_size());
        let tile = Memory::on_stack(builder, bytes, CACHE_LINE);
        let buffer = RowSlice::packed(tile.address, row.index(self.element_size()), 1);
        // Unrolling the loop before the vectoriser sees it would leave the work to the weaker SLP vectoriser.
        self.vector_loop("tile.fill", row.index(0), row.index(elements), first, buffer).hint("unroll.disable", &[]);
        let (line, destination) =
            (context.i32().vector(CACHE_LINE as u32 / 4), self.output.element(builder, first).address);
        for offset in (0..bytes).step_by(CACHE_LINE as usize) {
            let store =
                builder.store(tile.load(builder, line, offset), builder.offset(destination, offset), CACHE_LINE);
            if bypasses_cache {
                store.set_metadata("nontemporal", context.md_tuple(&[context.md_i32(1)]));
            }
        }
    }

    /// Whether to stream, in all rows.
    pub fn gains_from_streaming(&self, stream_bytes: u64) -> Value {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        // In place, the line is in the cache already and a streaming store would only evict it.
        let not_in_place = self.walk.inputs.iter().map(|&input| builder.not(self.is_in_place(input)));
        let is_long = builder.icmp(IntPredicate::UGE, row.count, row.index(STREAMS * TILE_ELEMENTS));
        builder.all(not_in_place.chain([self.is_large(stream_bytes), is_long]))
    }

    /// Judges by the whole launch, of which this row may be a small part.
    fn is_large(&self, stream_bytes: u64) -> Value {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let sizes = (0..3).map(|axis| builder.umax(row.widen(row.info(Info::LaunchSize, axis)), row.index(1)));
        let elements = sizes.fold(row.index(1), |product, size| builder.mul(product, size));
        let threshold = row.index(stream_bytes.div_ceil(self.element_size()));
        builder.icmp(IntPredicate::UGE, builder.umax(elements, row.count), threshold)
    }

    /// Solves `start + head * size = 0` modulo a cache line, and says whether that has a solution.
    fn elements_before_line(&self) -> (Value, Value) {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let shift = self.element_size().trailing_zeros();
        let (odd, period) = (self.element_size() >> shift, CACHE_LINE >> shift);
        let inverse = (0..period).find(|candidate| candidate * odd % period == 1).unwrap_or(0);
        let missing = builder.sub(row.index(0), self.address(self.output.start));
        let solvable = builder.icmp(IntPredicate::EQ, builder.and(missing, row.index((1 << shift) - 1)), row.index(0));
        let head = builder.mul(builder.lshr(missing, row.index(shift.into())), row.index(inverse));
        (solvable, builder.and(head, row.index(period - 1)))
    }
}
