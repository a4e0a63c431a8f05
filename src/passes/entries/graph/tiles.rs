//! Computes a graph's arrays in tiles, with the buffered values in shared memory.
//!
//! A block takes one tile of the outputs at a time. Each group of steps computes that tile and its halo, and a barrier
//! separates it from the next. Neighbouring threads have neighbouring columns, and each goes down several rows. In a
//! tile that is far from the edges those rows are unrolled, so that LLVM keeps what their windows share in registers.

use std::collections::HashMap;

use super::super::frame::{Frame, Pitched};
use super::super::tiling::BLOCK;
use super::division;
use super::preload::Preload;
use crate::analysis::body;
use crate::analysis::schedule::{Group, Schedule, Source};
use crate::kernel::element::{Border, Graph, Memory, Node, SpecialValues, Specials};
use crate::kernel::launch::Argument;
use crate::llvm::{Builder, Function, IntPredicate, Value};
use crate::rewrite::stages::{Planes, Stages, Storage};

/// Leaves room for five blocks on a processor.
const PREFERRED_BYTES: u64 = 40 << 10;

/// In all the copies of one group's element.
const MAX_UNROLLED_INSTRUCTIONS: usize = 6000;

/// In one tile or several. A block with fewer would spend too much on starting.
const ROWS_PER_BLOCK: u64 = 32;

pub struct Tiles {
    schedule: Schedule,
    /// The threads side by side. The rest of the block is below them.
    across: u64,
    /// Of the outputs.
    size: [u64; 2],
}

impl Tiles {
    /// The largest that fit into `room` bytes of shared memory.
    pub fn plan(graph: &Graph, schedule: Schedule, room: u64) -> Option<Tiles> {
        let mut tiles = Tiles { schedule, across: 0, size: [0, 0] };
        for (limit, least_height) in [(room.min(PREFERRED_BYTES), 8), (room, 1)] {
            for across in [128, 64, 32] {
                // A narrow halo comes out of the tile, so that the threads cover both at once, and rows still start on a sector.
                let margin = 2 * tiles.schedule.halo()[0].next_multiple_of(4);
                let width = if 4 * margin <= across { across - margin } else { across };
                let most = if tiles.schedule.buffers.is_empty() { 16 } else { 32 };
                for height in [32, 16, 8, 4, 2, 1].into_iter().filter(|height| (least_height..=most).contains(height)) {
                    (tiles.across, tiles.size) = (across, [width, height]);
                    if tiles
                        .schedule
                        .buffers
                        .keys()
                        .map(|&node| tiles.elements_of(node) * graph.shape(node).size)
                        .sum::<u64>()
                        <= limit
                    {
                        return Some(tiles);
                    }
                }
            }
        }
        None
    }

    pub fn elements(&self) -> u64 {
        self.size[0] * ROWS_PER_BLOCK
    }

    fn extent(&self, halo: [u64; 2]) -> [u64; 2] {
        [0, 1].map(|axis| self.size[axis] + 2 * halo[axis])
    }

    fn elements_of(&self, node: Node) -> u64 {
        self.extent(self.schedule.halos[&node]).iter().product()
    }

    pub fn describe(&self, graph: &Graph) -> String {
        let ([width, height], shared) = (self.size, self.schedule.buffers.len());
        format!("runs {} on tiles of {width} x {height}, with {shared} in shared memory", self.schedule.describe(graph))
    }

    pub fn emit(&self, frame: &Frame, graph: &Graph, stages: &Stages) {
        let (builder, size) = (&*frame.builder, frame.size());
        let buffer = |&node: &Node| {
            (node, frame.shared("tile", builder.context().bytes(self.elements_of(node) * graph.shape(node).size)))
        };
        let shared: HashMap<_, _> = self.schedule.buffers.keys().map(buffer).collect();
        let arrays = [
            frame.arrays(|role| matches!(role, Argument::Input { .. })),
            frame.arrays(|role| matches!(role, Argument::Output { .. })),
        ]
        .concat();
        let reach = [0, 1].map(|axis| self.schedule.halos.values().map(|halo| halo[axis]).max().unwrap_or(0));
        let [across, down] = [0, 1].map(|axis| {
            builder.udiv(builder.add(size[axis], builder.i64(self.size[axis] - 1)), builder.i64(self.size[axis]))
        });
        let is_clear = |axis: usize, corner: Value| {
            let end = builder.add(corner, builder.i64(self.size[axis] + reach[axis]));
            builder.and(
                builder.icmp(IntPredicate::UGE, corner, builder.i64(reach[axis])),
                builder.icmp(IntPredicate::ULE, end, size[axis]),
            )
        };

        let count = builder.mul(builder.mul(across, down), size[2]);
        let all = builder.for_step("tile", frame.block, count, frame.blocks, |number| {
            let band = builder.udiv(number, across);
            let z = builder.udiv(band, down);
            let place = [builder.sub(number, builder.mul(band, across)), builder.sub(band, builder.mul(z, down))];
            let [left, top] = [0, 1].map(|axis| builder.mul(place[axis], builder.i64(self.size[axis])));
            let in_plane = |array: &Pitched| {
                [builder.gep(builder.context().i8(), array.start, &[builder.mul(z, array.plane)]), array.row]
            };
            let arrays = arrays.iter().flat_map(in_plane).collect();
            let tile = Tile { tiles: self, frame, graph, stages, shared: &shared, arrays, corner: [left, top], z };
            let is_interior = builder.and(is_clear(0, left), is_clear(1, top));
            for group in &self.schedule.groups {
                builder.if_else(
                    "interior",
                    is_interior,
                    || tile.emit_group(group, true),
                    || tile.emit_group(group, false),
                );
                if !shared.is_empty() {
                    frame.barrier();
                }
            }
        });
        all.keep_scalar();
    }
}

struct Tile<'a> {
    tiles: &'a Tiles,
    frame: &'a Frame,
    graph: &'a Graph,
    stages: &'a Stages<'a>,
    shared: &'a HashMap<Node, Value>,
    /// The plane's start and the row pitch, for each input and then each output.
    arrays: Vec<Value>,
    corner: [Value; 2],
    z: Value,
}

impl Tile<'_> {
    fn emit_group(&self, group: &Group, is_interior: bool) {
        let (builder, int) = (&*self.frame.builder, self.frame.builder.context().i32());
        let ([width, height], across) = (self.tiles.extent(group.halo), self.tiles.across);
        let each = height.div_ceil(u64::from(BLOCK) / across);
        let mut element = self.element_function(group, is_interior, None);
        // The last threads may do some rows again, which is harmless unless an output is an input.
        let may_repeat = group.halo != [0, 0] || height == each * (u64::from(BLOCK) / across);
        let is_unrolled =
            is_interior && may_repeat && element.instructions().count() * each as usize <= MAX_UNROLLED_INSTRUCTIONS;
        let preload = Preload::plan(self.graph, group, each).filter(|_| is_unrolled && division::has_branch(element));
        if preload.is_some() {
            element.erase();
            element = self.element_function(group, is_interior, preload.as_ref());
        }

        let number = |value: u64| builder.i32(value as u32);
        let (thread, none) = (builder.zext_or_trunc(self.frame.thread, int), builder.context().ptr().zero());
        let top = builder.mul_nuw(builder.udiv(thread, number(across)), number(each));
        let columns =
            builder.for_step("column", builder.urem(thread, number(across)), number(width), number(across), |column| {
                let visit = |row: Value, preloaded: Value| {
                    let params = self.arguments(group, [column, row], preloaded, is_interior);
                    let exists = [0, 1].map(|axis| Border::is_inside(builder, params[2 + axis], params[axis]));
                    builder.if_then("exists", builder.all(exists.into_iter().filter(|_| !is_interior)), || {
                        builder.call(element, &params);
                    });
                };
                if !is_unrolled {
                    let end = builder.umin(builder.add_nuw(top, number(each)), number(height));
                    builder.for_range("row", top, end, |row| visit(row, none)).keep_scalar();
                    return;
                }
                let top = builder.umin(top, number(height - each));
                let first = InTile {
                    tile: self,
                    group,
                    params: self.arguments(group, [column, top], none, is_interior),
                    is_interior,
                    preload: None,
                };
                let load = |source, dy, dx, to| first.fetch(builder, source, dy, dx, to);
                let preloaded =
                    preload.as_ref().map_or(vec![none; each as usize], |preload| preload.fill(builder, load));
                for (row, preloaded) in (0..).zip(preloaded) {
                    visit(builder.add_nuw(top, number(row)), preloaded);
                }
            });
        columns.keep_scalar();
    }

    /// Of the element function. `place` counts from the corner of the group's halo.
    fn arguments(&self, group: &Group, place: [Value; 2], preloaded: Value, is_interior: bool) -> Vec<Value> {
        let (builder, size) = (&*self.frame.builder, self.frame.size());
        let long = builder.context().i64();
        let corner = [0, 1].map(|axis| builder.sub(self.corner[axis], builder.i64(group.halo[axis])));
        let mut at = [0, 1].map(|axis| builder.add(corner[axis], builder.zext_or_trunc(place[axis], long)));
        if group.wraps && !is_interior {
            at = [0, 1].map(|axis| Border::Wrap.map(builder, at[axis], size[axis]));
        }
        let specials = [at[0], at[1], self.z].map(|it| builder.zext_or_trunc(it, builder.context().i32()));
        [&size[..2], &at, &place, &[preloaded], &self.arrays, &[self.frame.context()], &specials].concat()
    }

    /// ```text
    /// void(i64 width, i64 height, i64 x, i64 y, i32 column, i32 row, ptr preloaded, (ptr, i64) arrays...,
    ///      ptr context, i32 x, i32 y, i32 z)
    /// ```
    fn element_function(&self, group: &Group, is_interior: bool, preload: Option<&Preload>) -> Function {
        let context = self.frame.builder.context();
        let arrays = self.arrays.iter().map(|it| it.ty()).collect();
        let own = [vec![context.i64(); 4], vec![context.i32(); 2], vec![context.ptr()]].concat();
        let params = [own, arrays, Specials::ALL.types(context)].concat();
        let function = body::helper_function(self.graph.steps[0].kernel.function, "element", &params);
        let storage = InTile { tile: self, group, params: function.param_values(), is_interior, preload };
        self.stages.emit(&Builder::define(function), group, SpecialValues::of(function, Specials::ALL), &storage);
        division::shorten(function);
        function
    }
}

struct InTile<'a> {
    tile: &'a Tile<'a>,
    group: &'a Group,
    params: Vec<Value>,
    is_interior: bool,
    preload: Option<&'a Preload>,
}

impl InTile<'_> {
    fn in_array(&self, builder: &Builder, array: usize, node: Node, [x, y]: [Value; 2]) -> Memory {
        let (shape, start, pitch) =
            (self.tile.graph.shape(node), self.params[7 + 2 * array], self.params[8 + 2 * array]);
        let row = builder.gep(builder.context().i8(), start, &[builder.mul(y, pitch)]);
        Memory::at(builder.gep(builder.context().bytes(shape.size), row, &[x]), shape.size, shape.align)
    }

    /// Each plane's part of a buffered element, with the same part of `whole`. `offset` is from the current element.
    fn in_buffer(&self, builder: &Builder, node: Node, offset: [Value; 2], whole: Memory) -> Vec<(Memory, Memory)> {
        let (tiles, planes) = (self.tile.tiles, Planes::of(self.tile.graph, node));
        let halo = tiles.schedule.halos[&node];
        let [column, row] = [0, 1].map(|axis| {
            let distance = builder.add_nsw(
                builder.sext_or_trunc(offset[axis], builder.context().i32()),
                builder.i32((halo[axis] - self.group.halo[axis]) as u32),
            );
            builder.add_nsw(self.params[4 + axis], distance)
        });
        let (unit, [width, height]) = (builder.context().bytes(planes.unit), tiles.extent(halo));
        let part = |plane: u64| {
            let address = builder.gep_inbounds(
                unit.array(width).array(height),
                self.tile.shared[&node],
                &[builder.i32(plane as u32), row, column],
            );
            (
                Memory::at(address, planes.unit, 1 << planes.unit.trailing_zeros().min(4)),
                planes.part(builder, whole, plane),
            )
        };
        (0..planes.count).map(part).collect()
    }
}

impl Storage for InTile<'_> {
    fn fetch(&self, builder: &Builder, source: Source, dy: Value, dx: Value, to: Memory) {
        if let Some(copy) = self.preload.and_then(|preload| preload.find(builder, self.params[6], source, dy, dx)) {
            to.copy_from(builder, copy);
            return;
        }
        let (size, own) = (&self.params[..2], &self.params[2..4]);
        let offset = [dx, dy].map(|it| builder.sext_or_trunc(it, builder.context().i64()));
        let wanted = [0, 1].map(|axis| builder.add(own[axis], offset[axis]));
        let is_plain = |axis: usize| self.is_interior || source.radius[axis] == 0;
        let mapped = |axis: usize| {
            if is_plain(axis) { wanted[axis] } else { source.border.map(builder, wanted[axis], size[axis]) }
        };
        let copy = || match source.node {
            Node::Input(input) => {
                let from = self.in_array(builder, input, source.node, [0, 1].map(mapped));
                let load = to.copy_from(builder, from).filter(|_| self.tile.tiles.schedule.looks_around(input));
                if let Some(load) = load {
                    // No output may overlap this input.
                    load.set_metadata("invariant.load", builder.context().md_tuple(&[]));
                }
            }
            node => {
                let nearby = |axis: usize| {
                    if is_plain(axis) || source.border == Border::Wrap {
                        [dx, dy][axis]
                    } else {
                        builder.sub(mapped(axis), own[axis])
                    }
                };
                for (stored, part) in self.in_buffer(builder, node, [0, 1].map(nearby), to) {
                    part.copy_from(builder, stored);
                }
            }
        };
        if source.border == Border::Zero && !self.is_interior {
            let is_inside = builder.all([0, 1].map(|axis| Border::is_inside(builder, wanted[axis], size[axis])));
            builder.if_else("inside", is_inside, copy, || builder.memset_zero(to.address, to.size, to.align));
        } else {
            copy();
        }
    }

    fn store(&self, builder: &Builder, sink: usize, from: Memory) {
        let node = self.group.sinks[sink];
        if self.group.halo == [0, 0] {
            self.in_array(builder, self.tile.graph.inputs.len() + sink, node, [self.params[2], self.params[3]])
                .copy_from(builder, from);
            return;
        }
        for (stored, part) in self.in_buffer(builder, node, [builder.i32(0); 2], from) {
            stored.copy_from(builder, part);
        }
    }
}
