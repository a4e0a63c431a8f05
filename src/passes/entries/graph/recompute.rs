//! Gives a graph's reductions their operands, by computing each from the graph's inputs when it is wanted.
//!
//! Each step becomes a function of the coordinates, and a window calls that for each neighbour. This keeps the order in
//! which a reduction takes its elements, at the price of repeated work wherever windows follow windows.
//!
//! The functions find the inputs through a *record* that takes the place of the launch's parameters:
//!
//! ```text
//! ptr parameters, i64 width, i64 height, { ptr start, i64 row pitch, i64 plane pitch } for each input
//! ```

use std::collections::HashMap;

use super::super::frame::Frame;
use crate::analysis::body;
use crate::analysis::schedule::{Group, Schedule, Source};
use crate::kernel::element::{Border, Graph, Kernel, Memory, Node, SpecialValues, Specials, Step};
use crate::kernel::launch::Argument;
use crate::llvm::{Attr, Builder, Function, Optimizer, Shape, Value};
use crate::rewrite::stages::{Stages, Storage};
use crate::target::Target;

const WORD: u64 = 8;

/// A larger function stays a call, or each level of windows would multiply the code.
const MAX_INLINED_INSTRUCTIONS: usize = 200;

fn record_shape(graph: &Graph) -> Shape {
    Shape { size: 3 * WORD * (1 + graph.inputs.len() as u64), align: WORD }
}

pub fn store_arrays(frame: &Frame, graph: &Graph) -> Value {
    let (builder, [width, height, _]) = (&frame.builder, frame.size());
    let record = Memory::on_stack(builder, record_shape(graph).size, WORD);
    let inputs = frame
        .arrays(|role| matches!(role, Argument::Input { .. }))
        .into_iter()
        .flat_map(|it| [it.start, it.row, it.plane]);
    for (word, value) in (0..).zip([frame.context(), width, height].into_iter().chain(inputs)) {
        record.store(builder, value, word * WORD);
    }
    record.address
}

/// Inside a function `void(ptr target, ptr record, i32 x, i32 y, i32 z)`.
struct Recomputed<'a> {
    graph: &'a Graph,
    steps: &'a HashMap<usize, Function>,
    function: Function,
    global_space: u32,
}

impl Recomputed<'_> {
    fn record(&self) -> Memory {
        Memory::at(self.function.param(1).value(), record_shape(self.graph).size, WORD)
    }

    fn specials(&self, builder: &Builder) -> SpecialValues {
        SpecialValues {
            context: self.record().load(builder, builder.context().ptr(), 0),
            ..SpecialValues::of(self.function, Specials::ALL)
        }
    }
}

impl Storage for Recomputed<'_> {
    fn fetch(&self, builder: &Builder, source: Source, dy: Value, dx: Value, to: Memory) {
        let (context, record) = (builder.context(), self.record());
        let word = |index: u64| record.load(builder, context.i64(), index * WORD);
        let own = [2, 3, 4].map(|at| builder.zext_or_trunc(self.function.param(at).value(), context.i64()));
        let wanted = [0, 1].map(|axis| builder.add(own[axis], builder.sext_or_trunc([dx, dy][axis], context.i64())));
        let size = [1, 2].map(word);
        let [x, y] = [0, 1].map(|axis| {
            if source.radius[axis] == 0 { own[axis] } else { source.border.map(builder, wanted[axis], size[axis]) }
        });
        let compute = || match source.node {
            Node::Input(input) => {
                let (first, shape) = (3 * (1 + input as u64), self.graph.shape(source.node));
                let row = builder.add(builder.mul(y, word(first + 1)), builder.mul(own[2], word(first + 2)));
                let start = record.load(builder, context.ptr_in(self.global_space), first * WORD);
                let address =
                    builder.gep(context.i8(), start, &[builder.add(row, builder.mul(x, builder.i64(shape.size)))]);
                to.copy_from(builder, Memory::at(address, shape.size, shape.align));
            }
            Node::Step(step) => {
                let place = [x, y, own[2]].map(|it| builder.zext_or_trunc(it, context.i32()));
                builder.call(self.steps[&step], &[&[to.address, record.address][..], &place].concat());
            }
        };
        if source.border == Border::Zero {
            let is_inside = builder.all([0, 1].map(|axis| Border::is_inside(builder, wanted[axis], size[axis])));
            builder.if_else("inside", is_inside, compute, || builder.memset_zero(to.address, to.size, to.align));
        } else {
            compute();
        }
    }

    fn store(&self, builder: &Builder, _sink: usize, from: Memory) {
        Memory { address: self.function.param(0).value(), ..from }.copy_from(builder, from);
    }
}

pub fn reductions(graph: &Graph, optimizer: &Optimizer, target: &Target) -> Vec<Kernel> {
    if graph.reductions().next().is_none() {
        return Vec::new();
    }
    let (stages, context, global_space) =
        (Stages::new(graph, optimizer), graph.steps[0].kernel.function.context(), target.spaces.global);
    let params = [vec![context.ptr()], Specials::ALL.types(context)].concat();
    let operands: Vec<_> = graph.reductions().flat_map(|step| step.operands.iter().copied()).collect();
    let needed = Schedule::of(graph, &operands).halos;
    let mut steps = HashMap::new();
    for index in (0..graph.steps.len()).filter(|&index| needed.contains_key(&Node::Step(index))) {
        let function = body::helper_function(graph.steps[index].kernel.function, "at", &params);
        let (builder, storage) =
            (Builder::define(function), Recomputed { graph, steps: &steps, function, global_space });
        let alone = Group {
            halo: [0, 0],
            wraps: false,
            steps: vec![index],
            sources: Vec::new(),
            sinks: vec![Node::Step(index)],
        };
        stages.emit(&builder, &alone, storage.specials(&builder), &storage);
        if function.instructions().count() > MAX_INLINED_INSTRUCTIONS {
            function.add_flag(Attr::NoInline);
        }
        steps.insert(index, function);
    }

    let reduction = |step: &Step| {
        let function = body::helper_function(step.kernel.function, "recomputing", &params);
        let (builder, storage) =
            (Builder::define(function), Recomputed { graph, steps: &steps, function, global_space });
        let operand = |&node: &Node| {
            let value = Memory::on_stack(&builder, graph.shape(node).size, graph.shape(node).align);
            storage.fetch(&builder, Source::own(node), builder.i32(0), builder.i32(0), value);
            value
        };
        let operands: Vec<_> = step.operands.iter().map(operand).collect();
        step.kernel.call(
            &builder,
            Some(Memory::at(function.param(0).value(), 0, 1)),
            &operands,
            storage.specials(&builder),
        );
        builder.ret_void();
        Kernel { function, inputs: Vec::new(), ..step.kernel.clone() }
    };
    graph.reductions().map(reduction).collect()
}
