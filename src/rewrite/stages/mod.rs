//! Builds the function that does one element of one loop of a staged graph, for any target.
//!
//! ```text
//! kernel:  return w[0][0] + w[2][0];
//! stage:   load(kerf.tap(input 0, dy -1, dx 0)) + load(kerf.tap(input 0, dy 1, dx 0))
//! group:   the stages of the loop in order, with the target's own code in place of each tap
//! ```
//!
//! A window is never built, unless the kernel lets its address out of sight, as it does at -O0.

mod taps;

use std::collections::HashMap;

use crate::analysis::body::{self, Purpose};
use crate::analysis::schedule::{Group, Source};
use crate::kernel::element::{Graph, Memory, Node, SpecialValues, Specials};
use crate::llvm::{Builder, Function, Optimizer, Value};

/// How a target reaches the memory of a loop.
pub trait Storage {
    /// Copies the element `dy` rows and `dx` columns from the current one, both signed `i32`.
    fn fetch(&self, builder: &Builder, source: Source, dy: Value, dx: Value, to: Memory);

    /// Stores the current element of the group's sink with this index.
    fn store(&self, builder: &Builder, sink: usize, from: Memory);
}

/// The stage of each kernel of a graph. They are erased with this value.
pub struct Stages<'a> {
    graph: &'a Graph,
    optimizer: &'a Optimizer,
    by_step: Vec<Function>,
    distinct: Vec<Function>,
}

impl<'a> Stages<'a> {
    pub fn new(graph: &'a Graph, optimizer: &'a Optimizer) -> Stages<'a> {
        let mut stages = Stages { graph, optimizer, by_step: Vec::new(), distinct: Vec::new() };
        let mut known = HashMap::<Function, Vec<usize>>::new();
        for (index, kernel) in graph.kernels().enumerate() {
            let earlier = known.entry(kernel.function).or_default();
            let stage = match earlier.iter().find(|&&step| graph.steps[step].kernel.inputs == kernel.inputs) {
                Some(&step) => stages.by_step[step],
                None => {
                    earlier.push(index);
                    stages.distinct.push(taps::stage_of(kernel, optimizer));
                    stages.distinct[stages.distinct.len() - 1]
                }
            };
            stages.by_step.push(stage);
        }
        stages
    }

    /// Completes the function that `builder` is in.
    pub fn emit(&self, builder: &Builder, group: &Group, specials: SpecialValues, storage: &impl Storage) {
        let (graph, zero) = (self.graph, builder.i32(0));
        let slot =
            |builder: &Builder, node: Node| Memory::on_stack(builder, graph.shape(node).size, graph.shape(node).align);
        let mut values = HashMap::new();
        let value_of = |node: Node, values: &mut HashMap<Node, Memory>| {
            *values.entry(node).or_insert_with(|| {
                let copy = slot(builder, node);
                storage.fetch(builder, Source::own(node), zero, zero, copy);
                copy
            })
        };
        let mut calls = Vec::new();
        for &index in &group.steps {
            let (step, result) = (&graph.steps[index], slot(builder, Node::Step(index)));
            let mut arguments = vec![result.address];
            for (&node, input) in step.operands.iter().zip(&step.kernel.inputs) {
                let is_tapped = Source::of(node, input).radius != [0, 0];
                arguments.push(if is_tapped {
                    builder.context().ptr().zero()
                } else {
                    value_of(node, &mut values).address
                });
            }
            calls
                .push((step, builder.call(self.by_step[index], &[arguments, specials.select(Specials::ALL)].concat())));
            values.insert(Node::Step(index), result);
        }
        // An output may be an input, so all loads come before the first store.
        let results: Vec<_> = group.sinks.iter().map(|&node| value_of(node, &mut values)).collect();
        for (sink, result) in results.into_iter().enumerate() {
            storage.store(builder, sink, result);
        }
        builder.ret_void();

        for (step, call) in calls {
            for tap in call.inline().expect("a stage can be inlined").into_iter().filter(|&call| taps::is_tap(call)) {
                let input = tap.arg(0).as_u64().expect("a constant") as usize;
                let source = Source::of(step.operands[input], &step.kernel.inputs[input]);
                let element = tap.insert_blocks(|builder| {
                    let copy = slot(builder, source.node);
                    storage.fetch(builder, source, tap.arg(1), tap.arg(2), copy);
                    copy.address
                });
                tap.replace_with(element);
            }
        }
        body::flatten(builder.function(), Purpose::Code, self.optimizer);
    }
}

impl Drop for Stages<'_> {
    fn drop(&mut self) {
        let Some(module) = self.distinct.first().map(|stage| stage.module()) else { return };
        for stage in &self.distinct {
            stage.erase();
        }
        taps::erase_declaration(module);
    }
}

/// How a buffer holds elements. A struct is cut into *planes* of single members, which vectorise with no shuffles.
#[derive(Clone, Copy)]
pub struct Planes {
    pub count: u64,
    /// The bytes of an element in each.
    pub unit: u64,
}

impl Planes {
    const MOST: u64 = 16;

    pub fn of(graph: &Graph, node: Node) -> Planes {
        let shape = graph.shape(node);
        let is_word = [1, 2, 4].contains(&shape.size);
        let count = shape.size / shape.align;
        if matches!(node, Node::Step(_))
            && !is_word
            && shape.align <= 8
            && count * shape.align == shape.size
            && count <= Planes::MOST
        {
            Planes { count, unit: shape.align }
        } else {
            Planes { count: 1, unit: shape.size }
        }
    }

    /// The part of a whole element that goes into this plane.
    pub fn part(self, builder: &Builder, element: Memory, plane: u64) -> Memory {
        Memory::at(builder.offset(element.address, plane * self.unit), self.unit, element.align_at(plane * self.unit))
    }
}
