//! Gives each kernel and accumulator a function that runs it over `[x1, x2)` of one row, with RenderScript's ABI.
//!
//! ```text
//! void scale.expand(ptr %p, i32 %x1, i32 %x2, i32 %arg_outstep)
//! void add.expand(ptr %p, i32 %x1, i32 %x2, ptr %accum)
//! ```
//!
//! The plain form of each is a loop that loads the inputs, calls and stores. [`map`] and [`reduce`] add tuned forms,
//! which are shaped for LLVM's vectoriser or widened by kerf itself; a remark says why a kernel gets none.
//!
//! Proves:  a tuned map gives what the plain loop gives. Overlap of its buffers is checked at run time.
//! Assumes: the accumulator overlaps nothing else. A reduction that names its combiner is associative and commutative,
//!          and its initial value is an identity. RenderScript's runtime assumes the same.
//! Refuses: a name that is taken.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes='kerf-expand,default<O3>' -pass-remarks-missed=kerf -S script.ll

mod cost;
mod feed;
mod graph;
mod legacy;
mod lines;
mod map;
mod outside;
mod partials;
mod reduce;
mod row;
mod setting;
mod stack;
mod stream;
mod tuning;
mod vector_loop;

use indexmap::IndexMap;

use super::options::options;
use super::{Definition, Phase, WithOptions};
use crate::kernel::element::{Kernel, Launcher, Model, Symbolic};
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Context, Error, Function, Linkage, Result, Type};
use crate::rewrite::arm_layout;
use crate::target::cpu::Cpu;
use setting::Setting;

options! {
    struct Options {
        /// The output size from which stores bypass the cache (default 16 MiB)
        stream_bytes: Option<u64> = "stream-bytes=N",
        /// Run every kernel that can in masked lanes, even where another form should be faster
        force_lanes: bool = "force-lanes",
    }
}

/// With its input beside it, such an output no longer fits a typical last-level cache.
const DEFAULT_STREAM_BYTES: u64 = 16 << 20;

pub const PASS: Definition = Definition {
    name: "kerf-expand",
    summary: "Generate the .expand loop of each kernel and accumulator",
    phase: Phase::Early,
    run: &WithOptions(run),
};

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let model = Model::read(session.module)?;
    let graphs = model.staged_graphs(|name| Symbolic::Named(format!("{name}.expand")).is_generated(session.module))?;
    arm_layout::require(session.module)?;
    let graphs = graphs.into_iter().map(graph::plan).collect::<Result<Vec<_>>>()?;
    let all_lines = model.lines();
    all_lines.iter().copied().try_for_each(lines::check)?;
    let jobs = plan(&model)?;
    let stream_bytes = options.stream_bytes.unwrap_or(DEFAULT_STREAM_BYTES);
    if options.stream_bytes.is_some() && !Cpu::of(session.module).gains_from_streaming_stores() {
        Error::new("stream-bytes has no effect, except on x86-64").context(PASS.name).warn(session.module);
    }
    let setting_for = |placeholder: Option<Function>| {
        let launcher = placeholder.map(Launcher::of).unwrap_or_default();
        Setting { model: &model, launcher, stream_bytes, forces_lanes: options.force_lanes }
    };
    for planned in &graphs {
        let (graph, setting) = (&planned.graph, setting_for(planned.graph.placeholder));
        let (name, first) = (format!("{}.expand", graph.name), &graph.steps[0].kernel);
        let symbol = graph.placeholder.map_or(Symbolic::Named(name.clone()), |stub| Symbolic::Placeholder(stub, name));
        graph::define(symbol.define(Job::Map(first).signature(), first.function), planned, &setting);
    }
    for (symbol, job) in &jobs {
        let setting = setting_for(job.kernel().and_then(|kernel| kernel.mark()?.expansion));
        let function = symbol.define(job.signature(), job.subject());
        match job {
            Job::Map(kernel) => map::define(function, kernel, &setting),
            Job::Reduce(kernels) => reduce::define(function, kernels, &setting),
            Job::OldStyle(index, _) => legacy::define_old_style(function, &model.old_style[*index]),
            Job::Fold(fold) => legacy::define_fold(function, *fold),
        }
        for &request in all_lines.iter().filter(|it| job.kernel().is_some_and(|kernel| std::ptr::eq(kernel, it.kernel)))
        {
            let symbol =
                Symbolic::Placeholder(request.placeholder, format!("{}.{}", request.kernel.name, request.noun()));
            lines::define(symbol.define(job.signature(), job.subject()), request, function, &setting);
        }
    }
    for kernel in &model.kernels {
        stack::move_copies_to_heap(kernel);
    }
    let changed = !jobs.is_empty() || !graphs.is_empty();
    for job in jobs.into_values() {
        job.set_linkage();
    }
    model.erase_marks();
    Ok(changed.into())
}

enum Job<'a> {
    Map(&'a Kernel),
    /// All the reductions that share one accumulator.
    Reduce(Vec<&'a Kernel>),
    OldStyle(usize, Function),
    Fold(Function),
}

/// The functions to define, less those that an earlier run did.
fn plan(model: &Model) -> Result<IndexMap<Symbolic, Job<'_>>> {
    let mut jobs = IndexMap::new();
    for kernel in model.kernels.iter().filter(|kernel| !kernel.has_window()) {
        let fresh = if kernel.reduction().is_some() { Job::Reduce(Vec::new()) } else { Job::Map(kernel) };
        if let (Job::Reduce(sharers), Some(_)) = (jobs.entry(kernel.expansion()).or_insert(fresh), kernel.reduction()) {
            sharers.push(kernel);
        }
    }
    let old_style = model.old_style.iter().enumerate().map(|(index, kernel)| Job::OldStyle(index, kernel.function));
    for job in old_style.chain(model.folds.iter().copied().map(Job::Fold)) {
        jobs.entry(Symbolic::expansion_of(job.subject())).or_insert(job);
    }
    let mut missing = IndexMap::new();
    for (symbol, job) in jobs {
        let explain = |error: Error| error.context(format!("cannot expand '{}'", job.subject().name()));
        if symbol.find(model.module, job.signature()).map_err(explain)?.is_none() {
            missing.insert(symbol, job);
        }
    }
    Ok(missing)
}

impl Job<'_> {
    fn kernel(&self) -> Option<&Kernel> {
        match self {
            Job::Map(kernel) => Some(kernel),
            Job::Reduce(kernels) => Some(kernels[0]),
            Job::OldStyle(..) | Job::Fold(_) => None,
        }
    }

    fn subject(&self) -> Function {
        match self {
            Job::Map(kernel) => kernel.function,
            Job::Reduce(kernels) => kernels[0].function,
            Job::OldStyle(_, function) | Job::Fold(function) => *function,
        }
    }

    fn signature(&self) -> Type {
        let context: Context = self.subject().context();
        let (ptr, int) = (context.ptr(), context.i32());
        match self {
            Job::Fold(_) => context.void().function(&[ptr, ptr, int]),
            // kerf.h has one pointer type for both kinds of loop.
            Job::Reduce(_) => context.void().function(&[ptr, int, int, ptr]),
            Job::Map(kernel) if kernel.mark().is_some() => context.void().function(&[ptr, int, int, ptr]),
            Job::Map(_) | Job::OldStyle(..) => context.void().function(&[ptr, int, int, int]),
        }
    }

    /// RenderScript's runtime reaches a kernel only through its loop, but looks a reduction's helpers up by name.
    fn set_linkage(&self) {
        let Job::Reduce(kernels) = self else {
            if self.subject().is_defined() {
                self.subject().internalize();
            }
            return;
        };
        for reduction in kernels.iter().filter(|kernel| kernel.mark().is_none()).filter_map(|kernel| kernel.reduction())
        {
            let helpers = [reduction.initializer, reduction.combiner(), reduction.outconverter].into_iter().flatten();
            for helper in helpers.filter(|helper| helper.is_local()) {
                helper.set_linkage(Linkage::External);
            }
        }
    }
}
