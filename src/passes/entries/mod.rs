//! Gives each element kernel and reduction a GPU entry point of its own name.
//!
//! ```text
//! before:  float scale(float v)
//! after:   kernel void scale(ptr out, ptr in, i64 x, i64 y, i64 z, i64 pitch...)
//! ```
//!
//! Each thread takes several neighbouring elements in wide accesses ([`walk`]). A reduction then joins the threads'
//! accumulators in a fixed tree ([`tree`]) or, if it is a table of integer counters, with atomics ([`counters`]). The
//! layout report's `launch` key tells a host the rest. In CUDA and HIP, kerf.h is that host: see [`StreamRequest`].
//!
//! Proves:  everything that a kernel calls exists on the GPU; counters give the same bits in any order.
//! Assumes: an output is an input, or overlaps none; a reduction that names its combiner is associative and
//!          commutative, and its initial value is an identity.
//! Refuses: see [`plan`] and [`needs`].
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-nvptx kernels.ll | llc -mcpu=sm_80

mod counters;
mod entry_point;
mod frame;
mod graph;
mod lines;
mod needs;
mod plan;
mod selection;
mod tiling;
mod tree;
mod walk;

use super::options::options;
use super::{Definition, Phase, WithOptions};
use crate::analysis::body::{self, Purpose};
use crate::kernel::element::{Kernel, LAUNCH_PARAMETERS, Model, StreamRequest};
use crate::kernel::grid::section::{Section, Subject};
use crate::kernel::launch::Launch;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Call, Function, Location, Remark, Result, Scratch};
use crate::target::Target;
use crate::target::gpu::Gpu;
use frame::Frame;
use graph::GraphEntry;
use plan::{Form, Planned};
use selection::Selection;
use tree::Tree;

options! {
    struct Options {
        /// The element kernels and reductions that get an entry point (default: all)
        entries: Option<Vec<String>> = "entries=A+B",
    }
}

pub const PASS: Definition = Definition {
    name: "kerf-entries",
    summary: "Generate a GPU entry point for each element kernel and reduction",
    phase: Phase::Early,
    run: &WithOptions(run),
};

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let model = Model::read(session.module)?;
    let all_graphs = model.staged_graphs(|name| model.has_retired(name))?;
    let Some(Selection { target, gpu, kernels, graphs, lines, requests }) =
        Selection::of(&model, &all_graphs, options.entries.as_deref())?
    else {
        return Ok(Changed::No);
    };

    let scratch = Scratch::new(model.module);
    let plan = |kernel| Planned::new(kernel, &model, target, gpu);
    let kernels =
        kernels.into_iter().map(|it| plan(it).map_err(selection::refusal(&it.name))).collect::<Result<Vec<_>>>()?;
    let lines = lines.into_iter().map(|(name, it)| {
        let tree = Tree::plan(it.kernel.reduction().expect("a reduction"), it.kernel.function, gpu)
            .map_err(|why| it.kernel.error(why))
            .map_err(selection::refusal(&name))?;
        Ok((plan(it.kernel).map_err(selection::refusal(&name))?, tree, name, it))
    });
    let lines = lines.collect::<Result<Vec<_>>>()?;
    let reductions: Vec<_> = graphs.iter().map(|it| graph::reductions_of(it, &model, target)).collect();
    let graphs = graphs
        .into_iter()
        .zip(&reductions)
        .map(|(it, own)| GraphEntry::plan(it, own, &model, target, gpu).map_err(selection::refusal(&it.name)));
    let graphs = graphs.collect::<Result<Vec<_>>>()?;
    scratch.keep();

    let writer = Writer { model: &model, target, gpu };
    let stream = |placeholder: Option<Function>| requests.get(&placeholder?).copied();
    for planned in &kernels {
        let kernel = planned.entry.kernel;
        writer.define(
            kernel,
            stream(selection::placeholder_of(kernel)),
            planned.launch(),
            kernel.location(),
            &[planned],
            |frame| emit(frame, planned),
        );
    }
    for (planned, tree, name, request) in &lines {
        writer.define(
            request.kernel,
            stream(Some(request.placeholder)),
            lines::launch(*request, name.clone(), planned.launch()),
            request.kernel.location(),
            &[planned],
            |frame| {
                lines::emit(frame, &planned.entry, tree, request.by_columns);
                format!(
                    "reduces {}, with a {} for each",
                    request.noun(),
                    if request.by_columns { "thread" } else { "warp" }
                )
            },
        );
    }
    for entry in &graphs {
        let parts: Vec<_> = entry.reductions().iter().collect();
        writer.define(
            &entry.graph.steps[0].kernel,
            stream(entry.graph.placeholder),
            entry.launch(),
            entry.graph.location.clone(),
            &parts,
            |frame| entry.emit(frame, &model),
        );
    }
    model.retire_kernels(&all_graphs);
    Ok(Changed::Yes)
}

/// Returns what it does, for a remark.
fn emit(frame: &Frame, planned: &Planned) -> String {
    let (entry, kernel) = (&planned.entry, planned.entry.kernel);
    let how = match &planned.form {
        Form::Map => {
            walk::emit(frame, entry, |walk::Visit { elements, specials, .. }| {
                let (inputs, output) = elements.split_at(kernel.inputs.len());
                let target = output.first().copied().unwrap_or(frame.builder.context().ptr().zero());
                entry.body.call(&frame.builder, target, inputs, specials);
            });
            "maps"
        }
        Form::Tree(tree) => {
            tree.emit(frame, entry);
            "reduces by shuffles"
        }
        Form::Counters(table) => {
            table.emit(frame, entry);
            "counts with atomics"
        }
    };
    format!("{how}, {} elements at a time in each thread", entry.tiling.elements())
}

struct Writer<'a> {
    model: &'a Model,
    target: &'static Target,
    gpu: &'static Gpu,
}

impl Writer<'_> {
    /// Adds an entry point that is compiled like `like`. `emit` writes its work, with the bodies of `parts`.
    fn define(
        &self,
        like: &Kernel,
        request: Option<StreamRequest>,
        mut launch: Launch,
        location: Option<Location>,
        parts: &[&Planned],
        emit: impl FnOnce(&Frame) -> String,
    ) {
        let name = launch.entry.clone();
        if let Some(request) = request {
            launch.entry = request.stub.name();
        }
        // Whatever has the name now is local, or is one of the kernel's own functions.
        if let Some(namesake) = self.model.module.symbol(&launch.entry).filter(|_| request.is_none()) {
            namesake.internalize();
            namesake.set_name(&format!("{}_element", launch.entry));
        }
        let frame = Frame::enter(like.function, self.target, self.gpu, &launch);
        if let Some(request) = request {
            let Launch { block_size, elements_per_block, max_blocks, scratch_bytes, .. } = launch;
            request.answer(frame.function, [block_size.into(), elements_per_block, max_blocks.into(), scratch_bytes]);
        }
        let message = format!("'{name}' {}", emit(&frame));
        frame.builder.ret_void();
        let bodies: Vec<_> = parts.iter().map(|part| part.entry.body.function).collect();
        let thunks: Vec<_> = parts.iter().filter_map(|part| part.entry.kernel.combiner_thunk()).collect();
        frame.function.inline_calls(usize::MAX, |_, callee| bodies.contains(&callee) || thunks.contains(&callee));
        supply_parameters(&frame, parts);
        body::flatten(frame.function, Purpose::Code, &self.model.optimizer);
        for body in bodies.into_iter().filter(|body| !body.is_referenced()) {
            body.erase();
        }
        launch.record(Subject::Kernel(frame.function));
        Remark::Applied("Entry").emit_at(frame.function, location.as_ref(), &message);
    }
}

/// Lets kerf.hpp's initializers find the initial value.
fn supply_parameters(frame: &Frame, parts: &[&Planned]) {
    let asks = |call: &Call| call.called_value().name() == LAUNCH_PARAMETERS;
    let initializers = parts.iter().filter_map(|part| part.entry.kernel.reduction()?.initializer);
    let asking: Vec<_> = initializers.filter(|initializer| initializer.calls().any(|call| asks(&call))).collect();
    frame.function.inline_calls(usize::MAX, |_, callee| asking.contains(&callee));
    for call in Vec::from_iter(frame.function.calls().filter(asks)) {
        frame.builder.move_before(call.inst());
        call.replace_with(frame.context());
    }
}
