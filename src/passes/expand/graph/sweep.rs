//! Moves the groups of a graph down each strip together, and tells each run where its rows are.
//!
//! All coordinates are signed `i64`. Those of a buffer are virtual, and those of an input or an output are real.

use super::super::row::{CACHE_LINE, Info, Row};
use super::memory::{self, GROUP, Patch, Scratch};
use super::run::{self, Run};
use crate::analysis::schedule::{Group, Schedule, Source};
use crate::kernel::element::{Border, Graph, Memory, Node};
use crate::llvm::{Builder, IntPredicate, Value};

/// An input or an output.
#[derive(Clone, Copy)]
struct Array {
    /// Of the rectangle's first element.
    start: Value,
    pitch: Value,
    element: u64,
}

struct Sweep<'a> {
    builder: &'a Builder,
    schedule: &'a Schedule,
    scratch: &'a Scratch,
    memory: Value,
    /// Two tables, as long as any group needs: one for the start of the rows, and one for the current run.
    row_table: Value,
    table: Value,
    inputs: Vec<Array>,
    outputs: Vec<Array>,
    /// Of the whole array.
    size: [Value; 2],
    corner: [Value; 2],
    context: Value,
    z: Value,
    is_in_place: Value,
}

/// A place along one axis.
#[derive(Clone, Copy)]
struct Coordinate {
    virtual_: Value,
    real: Value,
}

pub fn emit(row: &Row, graph: &Graph, schedule: &Schedule, scratch: &Scratch, runs: &[Run]) {
    let (builder, context) = (&row.builder, row.builder.context());
    let wide = |value| builder.zext_or_trunc(value, context.i64());
    let array = |(pointer, pitch): (Info, Info), index: usize, node: Node| Array {
        start: row.info(pointer, index),
        pitch: builder.sext_or_trunc(row.info(pitch, index), context.i64()),
        element: graph.shape(node).size,
    };
    let inputs: Vec<_> =
        (0..graph.inputs.len()).map(|at| array((Info::InputPointer, Info::InputPitch), at, Node::Input(at))).collect();
    let outputs: Vec<_> = graph
        .written()
        .into_iter()
        .enumerate()
        .map(|(at, node)| array((Info::OutputPointer, Info::OutputPitch), at, node))
        .collect();
    let pairs = inputs
        .iter()
        .flat_map(|input| outputs.iter().map(|output| builder.icmp(IntPredicate::NE, input.start, output.start)));
    let is_in_place = builder.not(builder.all(pairs));
    let table =
        || builder.alloca(context.ptr().array(schedule.groups.iter().map(run::table_length).max().unwrap_or(0)), 8);
    let specials = row.specials(graph.steps[0].kernel.mark().is_some());
    let sweep = Sweep {
        builder,
        schedule,
        scratch,
        memory: builder.stack_slot(scratch.bytes, CACHE_LINE).named("scratch"),
        row_table: table(),
        table: table(),
        inputs,
        outputs,
        size: [0, 1].map(|axis| wide(row.info(Info::LaunchSize, axis))),
        corner: [0, 1].map(|axis| wide(specials.coordinates[axis])),
        context: specials.context,
        z: specials.coordinates[2],
        is_in_place,
    };
    sweep.clear_zeros();
    sweep.strips(wide(row.count), wide(row.rows.expect("a graph's loop has rows")), runs);
}

impl Sweep<'_> {
    fn number(&self, value: u64) -> Value {
        self.builder.i64(value)
    }

    /// `base + count * bytes`, which may lie outside any object on the way.
    fn advance(&self, base: Value, count: Value, bytes: u64) -> Value {
        self.builder.gep(self.builder.context().bytes(bytes), base, &[count])
    }

    fn entry(&self, table: Value, index: Value) -> Memory {
        let ptr = self.builder.context().ptr();
        Memory::at(self.builder.gep_inbounds(ptr, table, &[index]), 8, 1)
    }

    fn read(&self, table: Value, index: Value) -> Value {
        self.entry(table, index).load(self.builder, self.builder.context().ptr(), 0)
    }

    fn write(&self, table: Value, index: Value, address: Value) {
        self.entry(table, index).store(self.builder, address, 0);
    }

    fn in_area(&self, node: Node, offset: u64) -> Value {
        self.builder.offset(self.memory, self.scratch.areas[&node].start + offset)
    }

    fn clear_zeros(&self) {
        for (&node, area) in &self.scratch.areas {
            let Some((offset, bytes)) = area.zeros else { continue };
            for plane in 0..area.planes.count {
                self.builder.memset_zero(
                    self.in_area(node, plane * area.plane_bytes + offset),
                    self.number(bytes),
                    CACHE_LINE,
                );
            }
        }
    }

    fn strips(&self, width: Value, rows: Value, runs: &[Run]) {
        let builder = self.builder;
        let divide_up = |value, by| builder.udiv(builder.add(value, builder.sub(by, self.number(1))), by);
        let most = self.number(if self.scratch.limits_strip() { self.scratch.strip } else { 1 << 32 });
        let even = divide_up(width, builder.umax(divide_up(width, most), self.number(1)));
        let step = builder.mul(divide_up(even, self.number(GROUP)), self.number(GROUP));
        let (end, above) = (builder.add(self.corner[0], width), 2 * self.schedule.halo()[1]);
        let strips = builder.for_step("strip", self.corner[0], end, step, |left| {
            let right = builder.umin(builder.add(left, step), end);
            let sweep = builder.for_range("sweep", self.number(0), builder.add(rows, self.number(above)), |turn| {
                // The last group is at this row. Each other leads by its halo, and starts as far above the rectangle.
                let last = builder.sub(builder.add(self.corner[1], turn), self.number(above));
                for (group, run) in self.schedule.groups.iter().zip(runs) {
                    let y = builder.add(last, self.number(group.halo[1]));
                    let has_begun = builder.icmp(IntPredicate::UGE, turn, self.number(above - 2 * group.halo[1]));
                    let exists =
                        (!group.wraps && group.halo[1] > 0).then(|| Border::is_inside(builder, y, self.size[1]));
                    builder.if_then("row", builder.all(exists.into_iter().chain([has_begun])), || {
                        self.row(group, run, [left, right], y)
                    });
                }
            });
            sweep.keep_scalar();
        });
        strips.keep_scalar();
    }

    fn locate(&self, group: &Group, axis: usize, virtual_: Value) -> Coordinate {
        Coordinate {
            virtual_,
            real: if group.wraps { Border::Wrap.map(self.builder, virtual_, self.size[axis]) } else { virtual_ },
        }
    }

    /// The address that column 0 of a row would have.
    fn row_of_array(&self, array: Array, y: Value) -> Value {
        let builder = self.builder;
        let row = self.advance(array.start, builder.mul(builder.sub(y, self.corner[1]), array.pitch), 1);
        self.advance(row, builder.sub(self.number(0), self.corner[0]), array.element)
    }

    /// The same for a buffer, in the strip that starts at `left`.
    fn row_of_buffer(&self, node: Node, y: Value, left: Value) -> Value {
        let (builder, area, rows) = (self.builder, &self.scratch.areas[&node], self.schedule.buffers[&node]);
        let slot = builder.urem(builder.add(y, self.number(self.schedule.halo()[1])), self.number(rows));
        self.advance(
            self.advance(self.in_area(node, 0), slot, area.pitch),
            builder.sub(self.number(area.margin), left),
            area.planes.unit,
        )
    }

    /// Calls `visit` with the table index of each row of a source, and with that row's real coordinate before any border.
    fn for_each_row(&self, group: &Group, source: usize, y: Value, visit: impl FnOnce(Value, Value)) {
        let (builder, read) = (self.builder, group.sources[source]);
        builder.for_range("window", self.number(0), self.number(read.rows()), |row| {
            visit(
                builder.add(row, self.number(run::first_entry(group, source))),
                builder.sub(builder.add(y, row), self.number(read.radius[1])),
            );
        });
    }

    fn row(&self, group: &Group, run: &Run, [left, right]: [Value; 2], y: Value) {
        let (builder, y) = (self.builder, self.locate(group, 1, y));
        for (index, source) in group.sources.iter().enumerate() {
            self.for_each_row(group, index, y.real, |entry, wanted| {
                let mapped =
                    || if source.radius[1] == 0 { wanted } else { source.border.map(builder, wanted, self.size[1]) };
                let address = match source.node {
                    Node::Input(input) => self.row_of_array(self.inputs[input], mapped()),
                    node => {
                        let nearby = if source.border == Border::Wrap { wanted } else { mapped() };
                        self.row_of_buffer(node, builder.add(y.virtual_, builder.sub(nearby, y.real)), left)
                    }
                };
                self.write(self.row_table, entry, address);
            });
        }

        let halo = self.number(group.halo[0]);
        let (mut start, mut end) = (builder.sub(left, halo), builder.add(right, halo));
        if !group.wraps && group.halo[0] > 0 {
            (start, end) = (builder.smax(start, self.number(0)), builder.smin(end, self.size[0]));
        }
        builder.repeat_below("run", start, end, |x| self.run(group, run, self.locate(group, 0, x), y, [left, end]));
    }

    /// Does the run that starts at `x`, and returns where the next one starts.
    fn run(&self, group: &Group, run: &Run, x: Coordinate, y: Coordinate, [left, end]: [Value; 2]) -> Value {
        let builder = self.builder;
        let mut count = builder.sub(end, x.virtual_);
        if group.wraps {
            count = builder.smin(count, builder.sub(self.size[0], x.real));
        }
        self.fill_table(group, x, y, left);
        if group.radius()[0] > 0 {
            let (edge, is_less) = (self.number(memory::edge_of(group)), |a, b| builder.icmp(IntPredicate::SLT, a, b));
            let to_right_edge = builder.sub(builder.sub(self.size[0], edge), x.real);
            let is_at_edge =
                builder.or(is_less(x.real, self.number(group.radius()[0])), is_less(to_right_edge, self.number(1)));
            count = builder.smin(count, builder.select(is_at_edge, edge, to_right_edge));
            builder.if_then("edge", is_at_edge, || {
                for (index, &source) in group.sources.iter().enumerate() {
                    if let Some(patch) = self.scratch.patch(group, index) {
                        self.fill_patch(source, patch, run::first_entry(group, index), x.real, count);
                    }
                }
            });
        }
        let may_repeat =
            if group.halo == [0, 0] { builder.not(self.is_in_place) } else { builder.context().i1().all_ones() };
        let [real_x, real_y] = [x.real, y.real].map(|it| builder.zext_or_trunc(it, builder.context().i32()));
        builder.call(run.function, &[self.table, count, may_repeat, self.context, real_x, real_y, self.z]);
        builder.add(x.virtual_, count)
    }

    fn fill_table(&self, group: &Group, x: Coordinate, y: Coordinate, left: Value) {
        let builder = self.builder;
        for (index, source) in group.sources.iter().enumerate() {
            let area = &self.scratch.areas[&source.node];
            let column = if matches!(source.node, Node::Input(_)) { x.real } else { x.virtual_ };
            self.for_each_row(group, index, y.real, |entry, wanted| {
                let mut address = self.advance(self.read(self.row_table, entry), column, area.planes.unit);
                if let Some((offset, _)) = area.zeros.filter(|_| source.border == Border::Zero) {
                    let zeros = self.in_area(source.node, offset + source.radius[0] * area.planes.unit);
                    address = builder.select(Border::is_inside(builder, wanted, self.size[1]), address, zeros);
                }
                self.write(self.table, entry, address);
            });
        }
        for (index, &node) in group.sinks.iter().enumerate() {
            let address = if group.halo == [0, 0] {
                self.advance(self.row_of_array(self.outputs[index], y.real), x.real, self.outputs[index].element)
            } else {
                self.advance(
                    self.row_of_buffer(node, y.virtual_, left),
                    x.virtual_,
                    self.scratch.areas[&node].planes.unit,
                )
            };
            self.write(self.table, self.number(run::first_entry(group, group.sources.len()) + index as u64), address);
        }
        for (entry, node, upcoming) in run::fresh_entries(group) {
            let array = match (entry.checked_sub(run::first_entry(group, group.sources.len())), node) {
                (None, Node::Input(input)) => self.inputs[input],
                (sink, _) => self.outputs[sink.expect("an input or a sink") as usize],
            };
            let below = self.advance(self.read(self.table, self.number(entry)), array.pitch, 1);
            self.write(self.table, self.number(upcoming), below);
        }
    }

    /// Copies what a run of `count` elements from `x` on needs of a source, and points the table at the copy.
    fn fill_patch(&self, source: Source, patch: Patch, first_entry: u64, x: Value, count: Value) {
        let (builder, area, zero) = (self.builder, &self.scratch.areas[&source.node], self.number(0));
        let (radius, unit) = (self.number(source.radius[0]), area.planes.unit);
        // The patch starts at `first`. The array has `inside` of its columns, after `before` that it lacks.
        let (first, length) = (builder.sub(x, radius), builder.add(count, builder.add(radius, radius)));
        let before = builder.smax(builder.sub(zero, first), zero);
        let inside = builder.sub(builder.smin(builder.sub(self.size[0], first), length), before);
        let row_of_patch = |row| self.advance(self.in_area(source.node, patch.offset), row, patch.pitch);
        let each_row = |column: Value, from: Value, copy: &dyn Fn(Value, Value)| {
            let rows = builder.for_range("patch", zero, self.number(source.rows()), |row| {
                let original = self.advance(
                    self.read(self.table, builder.add(row, self.number(first_entry))),
                    builder.sub(from, x),
                    unit,
                );
                for plane in (0..area.planes.count).map(|plane| self.number(plane)) {
                    let [to, from] = [self.advance(row_of_patch(row), column, unit), original]
                        .map(|it| self.advance(it, plane, area.plane_bytes));
                    copy(to, from);
                }
            });
            rows.keep_scalar();
        };
        each_row(before, builder.add(first, before), &|to, from| {
            builder.memcpy(to, from, builder.mul(inside, self.number(unit)), 1)
        });
        let beyond = builder.for_range("border", zero, builder.sub(length, inside), |index| {
            let column =
                builder.select(builder.icmp(IntPredicate::ULT, index, before), index, builder.add(index, inside));
            each_row(column, source.border.map(builder, builder.add(first, column), self.size[0]), &|to, from| {
                match source.border {
                    Border::Zero => builder.memset_zero(to, self.number(unit), 1),
                    _ => builder.memcpy(to, from, self.number(unit), 1),
                }
            });
        });
        beyond.keep_scalar();
        let rows = builder.for_range("patched", zero, self.number(source.rows()), |row| {
            self.write(
                self.table,
                builder.add(row, self.number(first_entry)),
                self.advance(row_of_patch(row), radius, unit),
            );
        });
        rows.hint_count("isvectorized", 1);
    }
}
