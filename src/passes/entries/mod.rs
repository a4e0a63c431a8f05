//! Gives each element kernel and reduction a GPU entry point of its own name.
//!
//! ```text
//! before:  float scale(float v)
//! after:   kernel void scale(ptr out, ptr in, i64 x, i64 y, i64 z, i64 pitch...)
//! ```
//!
//! Each thread takes several neighbouring elements in wide accesses ([`walk`]). A reduction then joins the threads'
//! accumulators in a fixed tree ([`tree`]) or, if it is a table of integer counters, with atomics ([`counters`]). The
//! layout report's `launch` key tells a host the rest.
//!
//! Proves:  everything that a kernel calls exists on the GPU; counters give the same bits in any order.
//! Assumes: an output is an input, or overlaps none; a reduction that names its combiner is associative and
//!          commutative, and its initial value is an identity.
//! Refuses: see [`plan`] and [`needs`].
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-nvptx kernels.ll | llc -mcpu=sm_80

mod counters;
mod entry_point;
mod frame;
mod needs;
mod plan;
mod tiling;
mod tree;
mod walk;

use super::options::options;
use super::{Definition, Phase, WithOptions};
use crate::analysis::body::{self, Purpose};
use crate::kernel::element::Model;
use crate::kernel::grid::section::{Section, Subject};
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Remark, Result};
use frame::Frame;
use plan::{Form, Planned};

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
    let entries =
        plan::entries(&model, options.entries.as_ref().map(|names| names.iter().map(String::as_str).collect()))?;
    if entries.is_empty() {
        return Ok(Changed::No);
    }
    for planned in entries {
        define(&planned, &model);
    }
    model.retire_kernels();
    Ok(Changed::Yes)
}

fn define(planned: &Planned, model: &Model) {
    let (entry, kernel, launch) = (&planned.entry, planned.entry.kernel, planned.launch());
    // Whatever has the name now is local, or is one of the kernel's own functions.
    if let Some(namesake) = model.module.symbol(&kernel.name) {
        namesake.internalize();
        namesake.set_name(&format!("{}_element", kernel.name));
    }
    let frame = Frame::enter(entry, &launch);
    let how = match &planned.form {
        Form::Map => {
            walk::emit(&frame, entry, |walk::Visit { elements, specials, .. }| {
                let (inputs, output) = elements.split_at(kernel.inputs.len());
                let target = output.first().copied().unwrap_or(model.module.context().ptr().zero());
                entry.body.call(&frame.builder, target, inputs, specials);
            });
            "maps"
        }
        Form::Tree(tree) => {
            tree.emit(&frame, entry);
            "reduces by shuffles"
        }
        Form::Counters(table) => {
            table.emit(&frame, entry);
            "counts with atomics"
        }
    };
    frame.builder.ret_void();
    let thunk = kernel.combiner_thunk();
    frame.function.inline_calls(usize::MAX, |_, callee| callee == entry.body.function || Some(callee) == thunk);
    body::flatten(frame.function, Purpose::Code, &model.optimizer);
    if !entry.body.function.is_referenced() {
        entry.body.function.erase();
    }
    launch.record(Subject::Kernel(frame.function));

    let message = format!("'{}' {how}, {} elements at a time in each thread", kernel.name, entry.tiling.elements());
    Remark::Applied("Entry").emit_at(frame.function, kernel.location().as_ref(), &message);
}
