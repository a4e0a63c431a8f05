//! The function that does a run of neighbouring elements for one group of steps.
//!
//! ```text
//! void run(ptr table, i64 count, i1 may_repeat, ptr context, i32 x, i32 y, i32 z)
//! ```
//!
//! The *table* holds the address of the run's first element: in each row of each source, and then in each sink. Last come
//! the rows that the next run will need from main memory, which this one prefetches.

use super::super::cost;
use super::super::row::CACHE_LINE;
use super::super::setting::Setting;
use super::super::tuning::{self, Obstacle, Template};
use super::super::vector_loop::{self, LaneRequest, VectorLoop};
use super::memory::{GROUP, Scratch};
use crate::analysis::body;
use crate::analysis::effects::{Effects, Storage as Place};
use crate::analysis::schedule::{Group, Source};
use crate::kernel::element::{Graph, Memory, Node, SpecialValues, Specials};
use crate::llvm::{Attr, Builder, Function, IntPredicate, Value};
use crate::rewrite::lanes::Shape;
use crate::rewrite::stages::{Planes, Stages, Storage};
use crate::target::cpu;

/// In one turn of the vector loop, for each array.
const MAX_PREFETCHES: usize = 8;

pub struct Run {
    pub function: Function,
    pub picoseconds: u64,
    pub scalar_part: Option<Obstacle>,
}

/// The place in the table of a source's first row. One past the last source, the sinks begin.
pub fn first_entry(group: &Group, source: usize) -> u64 {
    group.sources[..source].iter().map(|it| it.rows()).sum()
}

/// The entries that are rows of arrays which no run has touched yet: each with its value, and the entry of the row below.
pub fn fresh_entries(group: &Group) -> impl Iterator<Item = (u64, Node, u64)> {
    let sources = (0..group.sources.len()).map(|at| (first_entry(group, at + 1) - 1, group.sources[at].node));
    let sinks = (first_entry(group, group.sources.len())..).zip(group.sinks.iter().copied());
    let fresh =
        sources.filter(|(_, node)| matches!(node, Node::Input(_))).chain(sinks.filter(|_| group.halo == [0, 0]));
    fresh.zip(first_upcoming(group)..).map(|((entry, node), upcoming)| (entry, node, upcoming))
}

fn first_upcoming(group: &Group) -> u64 {
    first_entry(group, group.sources.len()) + group.sinks.len() as u64
}

pub fn table_length(group: &Group) -> u64 {
    first_upcoming(group) + fresh_entries(group).count() as u64
}

struct Table<'a> {
    graph: &'a Graph,
    group: &'a Group,
    scratch: &'a Scratch,
    address: Value,
    /// Of the element in the run.
    index: Value,
}

impl Table<'_> {
    /// Each plane's part of an element in a row of the table, with the same part of `whole`.
    fn parts(
        &self,
        builder: &Builder,
        entry: Value,
        index: Value,
        node: Option<Node>,
        whole: Memory,
    ) -> Vec<(Memory, Memory)> {
        let (context, area) = (builder.context(), node.map(|node| &self.scratch.areas[&node]));
        let planes =
            area.map_or(Planes { count: 1, unit: whole.size.as_u64().expect("a constant") }, |area| area.planes);
        let row = builder.load(context.ptr(), builder.gep_inbounds(context.ptr(), self.address, &[entry]), 1);
        let part = |plane: u64| {
            let start = builder.offset(row, plane * area.map_or(0, |area| area.plane_bytes));
            (
                Memory::at(builder.gep_inbounds(context.bytes(planes.unit), start, &[index]), planes.unit, 1),
                planes.part(builder, whole, plane),
            )
        };
        (0..planes.count).map(part).collect()
    }
}

impl Storage for Table<'_> {
    fn fetch(&self, builder: &Builder, read: Source, dy: Value, dx: Value, to: Memory) {
        let source = self.group.find(read).expect("a source of the group");
        let middle = first_entry(self.group, source) + self.group.sources[source].radius[1];
        let index = builder.add_nsw(self.index, builder.sext_or_trunc(dx, self.index.ty()));
        for (stored, part) in
            self.parts(builder, builder.add_nsw(builder.i32(middle as u32), dy), index, Some(read.node), to)
        {
            part.copy_from(builder, stored);
        }
    }

    fn store(&self, builder: &Builder, sink: usize, from: Memory) {
        let entry = builder.i32((first_entry(self.group, self.group.sources.len()) + sink as u64) as u32);
        let buffered = (self.group.halo != [0, 0]).then(|| self.group.sinks[sink]);
        for (stored, part) in self.parts(builder, entry, self.index, buffered, from) {
            stored.copy_from(builder, part);
        }
    }
}

impl Run {
    pub fn define(
        owner: Function,
        graph: &Graph,
        group: &Group,
        stages: &Stages,
        scratch: &Scratch,
        setting: &Setting,
    ) -> Run {
        let (context, optimizer) = (owner.context(), &setting.model.optimizer);
        let specials = Specials::ALL.types(context);
        let element = Template(body::helper_function(
            owner,
            "element",
            &[vec![context.ptr(), context.i64()], specials.clone()].concat(),
        ));
        let table =
            Table { graph, group, scratch, address: element.0.param(0).value(), index: element.0.param(1).value() };
        stages.emit(&Builder::define(element.0), group, SpecialValues::of(element.0, Specials::ALL), &table);
        let stored: Vec<_> = group
            .sources
            .iter()
            .map(|it| it.node)
            .chain(group.sinks.iter().copied())
            .map(|it| table.graph.shape(it))
            .collect();
        // Kernels on elements such as `float4` are better left as the vector code that they are.
        if stored.iter().all(|shape| shape.align < 16) {
            body::scalarize(element.0, optimizer);
        }
        let form = vector_form(element.0, graph, group, setting);

        let function =
            body::helper_function(owner, "run", &[vec![context.ptr(), context.i64(), context.i1()], specials].concat());
        function.add_flag(Attr::NoInline);
        promise_constant(function, 0, table_length(group) * owner.module().data_layout().alloc_size(context.ptr()));
        if let Some(parameters) = graph.parameters() {
            promise_constant(function, 3, parameters.size);
        }
        cpu::allow_widest_vectors(function);
        let widest =
            stored.iter().map(|shape| shape.size.min(shape.align.max(4))).max().unwrap_or(4).next_power_of_two().max(2);
        let lanes = (u64::from(function.vector_bits()) / 8 / widest).clamp(2, GROUP);
        let upcoming: Vec<_> = fresh_entries(group).map(|(_, node, entry)| (entry, graph.shape(node).size)).collect();
        emit_loops(function, element.0, form.as_ref().ok(), lanes, &upcoming);
        tuning::inline_templates(function, &[form.as_ref().map_or(element.0, VectorLoop::template)]);

        let bytes = stored.iter().map(|shape| shape.size).sum();
        let picoseconds = cost::picoseconds_of(element.0, form.as_ref().map_or(1, VectorLoop::speedup), bytes);
        Run {
            function,
            picoseconds,
            scalar_part: form.as_ref().map_or_else(|obstacle| Some(obstacle.clone()), VectorLoop::scalar_part),
        }
    }
}

/// That nothing writes what a parameter points to while the function runs.
fn promise_constant(function: Function, index: usize, bytes: u64) {
    function.param(index).add_flag(Attr::NoAlias);
    if bytes > 0 {
        function.param(index).add_attribute(function.context().int_attribute(Attr::Dereferenceable, bytes));
    }
}

fn vector_form(element: Function, graph: &Graph, group: &Group, setting: &Setting) -> Result<VectorLoop, Obstacle> {
    tuning::check_inlined(element)?;
    // The stores through the table are the graph's own. `kerf-fuse` has refused any others.
    let mut effects = Effects::of(element);
    effects.writes.retain(|place, witness| {
        *place != Place::Unknown || witness.callee.as_ref().is_some_and(|it| !it.starts_with("llvm."))
    });
    tuning::check_reorderable(&effects, 0)?;
    let kernels = || group.steps.iter().map(|&step| &graph.steps[step].kernel);
    kernels().try_for_each(tuning::check_vector_registers)?;
    let shapes = &[Shape::Uniform, Shape::Linear(1), Shape::Uniform, Shape::Linear(1), Shape::Uniform, Shape::Uniform];
    let request = LaneRequest { function: element, shapes, fixed_count: None, open_loads: &vector_loop::no_open_loads };
    VectorLoop::plan(&request, kernels().any(tuning::uses_math), setting)
}

/// `upcoming` has the table entry and the element size of each row to prefetch.
fn emit_loops(function: Function, element: Function, form: Option<&VectorLoop>, lanes: u64, upcoming: &[(u64, u64)]) {
    let builder = Builder::define(function);
    let [table, count, may_repeat] = [0, 1, 2].map(|at| function.param(at).value());
    let (first, zero) = (SpecialValues::of(function, Specials::ALL), builder.i64(0));
    let arguments = |index: Value| {
        let x = builder.add(first.coordinates[0], builder.zext_or_trunc(index, builder.context().i32()));
        [vec![table, index], first.with_x(x).select(Specials::ALL)].concat()
    };
    let one_by_one = |start| {
        builder.for_range("rest", start, count, |index| {
            builder.call(element, &arguments(index));
        })
    };
    match form {
        Some(form @ VectorLoop::Lockstep(_)) => {
            // The last group overlaps the one before it, unless an output is an input.
            let (group, whole) = (builder.i64(lanes), builder.and(count, builder.i64(!(lanes - 1))));
            let end =
                builder.select(builder.and(may_repeat, builder.icmp(IntPredicate::UGE, count, group)), count, whole);
            let groups = builder.for_step("group", zero, end, group, |next| {
                let start = builder.umin(next, builder.sub(count, group));
                for &(entry, size) in upcoming {
                    let ptr = builder.context().ptr();
                    let row = builder.load(ptr, builder.gep_inbounds(ptr, table, &[builder.i64(entry)]), 1);
                    for line in (0..lanes * size).step_by(CACHE_LINE as usize).take(MAX_PREFETCHES) {
                        let offset = builder.add(builder.mul(next, builder.i64(size)), builder.i64(line));
                        builder.prefetch(builder.gep(builder.context().i8(), row, &[offset]));
                    }
                }
                let fill = form.emit(&builder, "lane", zero, group, |lane| arguments(builder.add_nuw(start, lane)));
                fill.hint("unroll.disable", &[]).hint_count("interleave.count", 1);
            });
            groups.keep_scalar();
            one_by_one(end).keep_scalar();
        }
        Some(form) => drop(form.emit(&builder, "lanes", zero, count, arguments)),
        None => drop(one_by_one(zero)),
    }
    builder.ret_void();
}
