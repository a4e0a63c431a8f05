//! Holds all that one thread reads of the inputs for its rows of a tile.
//!
//! It is for elements with a branch. Loads that come before any arithmetic are in flight together. Between the rows they would wait for each other, because
//! the assembler moves none across a branch. With constant indices the copy becomes registers.

use crate::analysis::schedule::{Group, Source};
use crate::kernel::element::{Graph, Memory, Node};
use crate::llvm::{Builder, Shape, Value};

/// A larger copy would cost more in threads that fit on a processor than it gains.
const MAX_BYTES: u64 = 192;

const ALIGN: u64 = 16;

pub struct Preload {
    /// Each input that the group reads, with the offset of its first column in a row.
    sources: Vec<(Source, Shape, u64)>,
    row_bytes: u64,
    rows: u64,
    above: u64,
}

impl Preload {
    pub fn plan(graph: &Graph, group: &Group, rows: u64) -> Option<Preload> {
        let mut preload = Preload { sources: Vec::new(), row_bytes: 0, rows, above: group.radius()[1] };
        let mut used = 0;
        for &source in group.sources.iter().filter(|source| matches!(source.node, Node::Input(_))) {
            let (shape, columns) = (graph.shape(source.node), 2 * source.radius[0] + 1);
            preload.sources.push((source, shape, preload.row_bytes));
            preload.row_bytes += (columns * shape.size).next_multiple_of(ALIGN);
            used += columns * (rows + 2 * source.radius[1]) * shape.size.max(4);
        }
        (1..=MAX_BYTES).contains(&used).then_some(preload)
    }

    /// `load` copies the element so many rows and columns from the thread's first. Returns an address for each row.
    pub fn fill(&self, builder: &Builder, load: impl Fn(Source, Value, Value, Memory)) -> Vec<Value> {
        let copy = Memory::on_stack(builder, (self.rows + 2 * self.above) * self.row_bytes, ALIGN).address;
        let rows: Vec<_> =
            (0..self.rows).map(|row| builder.offset(copy, (self.above + row) * self.row_bytes)).collect();
        for (index, &(source, ..)) in self.sources.iter().enumerate() {
            let [across, down] = source.radius.map(|radius| radius as i32);
            for dy in (-down..self.rows as i32 + down).map(|dy| builder.i32(dy as u32)) {
                for dx in (-across..=across).map(|dx| builder.i32(dx as u32)) {
                    load(source, dy, dx, self.slot(builder, rows[0], index, dy, dx));
                }
            }
        }
        rows
    }

    /// Where the copy has an element, if it holds this source. `row` is the current one's address.
    pub fn find(&self, builder: &Builder, row: Value, source: Source, dy: Value, dx: Value) -> Option<Memory> {
        let index = self.sources.iter().position(|(own, ..)| own.serves(source))?;
        Some(self.slot(builder, row, index, dy, dx))
    }

    fn slot(&self, builder: &Builder, row: Value, index: usize, dy: Value, dx: Value) -> Memory {
        let ((source, shape, offset), context) = (self.sources[index], builder.context());
        let middle = builder
            .offset(builder.gep(context.bytes(self.row_bytes), row, &[dy]), offset + source.radius[0] * shape.size);
        Memory::at(builder.gep(context.bytes(shape.size), middle, &[dx]), shape.size, shape.align.min(ALIGN))
    }
}
