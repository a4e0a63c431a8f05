//! Checks each lowered kernel against the allow-list, and writes SPIR-V in one of two forms. kerf's own is
//! `DIR/KERNEL.spv` for each kernel, and `DIR/layout.json`. clspv's is one module that describes itself.
//!
//! The module is left as it was, and nothing is written unless every kernel compiles.

mod clspv;
mod editor;
mod features;
mod folder;
mod images;
mod interface;
mod merges;
mod objects;
mod operations;
mod placement;
mod sub_groups;
mod translate;
mod variables;

use std::path::Path;

use super::allow_list;
use super::report::LayoutFile;
use super::step::{LOWERED, in_kernel};
use crate::kernel::grid::GridKernel;
use crate::llvm::host::{Changed, Session};
use crate::llvm::output::write_atomically;
use crate::llvm::{Attributed, Error, Result};
use crate::passes::options::options;
use crate::passes::{Definition, Phase, WithOptions};
use editor::Editor;
use features::{FloatWidths, Needs};
use folder::Shader;

options! {
    struct Options {
        /// Write DIR/KERNEL.spv and DIR/layout.json
        out: Option<String> = "out=DIR",
        /// Require the device to keep subnormal numbers of these widths
        subnormals: FloatWidths = "subnormals=16+32+64",
        ..clspv: clspv::Options,
    }
}

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-emit",
    summary: "Check lowered kernels against the allow-list and, with out= or clspv=, write them as SPIR-V",
    phase: Phase::Late,
    run: &WithOptions(run),
};

fn run(session: &Session, options: &Options) -> Result<Changed> {
    options.clspv.check()?;
    let kernels: Vec<_> = GridKernel::all(session.module).collect();
    for &GridKernel { function, .. } in &kernels {
        if !function.has(LOWERED) {
            return Err(in_kernel(Error::new("it has not been lowered; run kerf-vulkan"), function));
        }
        allow_list::check(function).map_err(|error| in_kernel(error, function))?;
    }
    match (&options.out, &options.clspv.file) {
        (Some(_), Some(_)) => return Err(Error::new("out= and clspv= are two forms of the output; give one")),
        (Some(folder), None) => {
            let report = LayoutFile::read(session.module)?;
            let compile =
                |it: &GridKernel| compile(it, &options.subnormals).map_err(|error| in_kernel(error, it.function));
            let shaders = kernels.iter().map(compile).collect::<Result<Vec<_>>>()?;
            folder::write(Path::new(folder), session.module, &shaders, report)?;
        }
        (None, Some(file)) => {
            write_atomically(file, &clspv::compile(session.module, &kernels, &options.clspv, &options.subnormals)?)?
        }
        (None, None) => {}
    }
    Ok(Changed::No)
}

/// In kerf's own form.
fn compile(kernel: &GridKernel, subnormals: &FloatWidths) -> Result<Shader> {
    let objects = objects::of(kernel.function)?;
    let mut interface = placement::plan(kernel, &objects, None)?;
    // The first version that has most of this without extensions.
    let mut editor = Editor::new(5);
    if interface.fixed_group_size.is_none() {
        translate::leave_group_size_to_host(&mut editor);
    }
    translate::add_kernel(&mut editor, kernel.function, &objects, &interface)?;
    let mut needs = Needs::of(&editor.module);
    needs.add_guarantees();
    interface.denorm_independence = needs.add_subnormals(&subnormals.0);
    needs.declare(&mut editor.module);
    log::debug!("kernel '{}' needs the features {:?}", kernel.function.name(), needs.features);
    interface.features = needs.features;
    Ok(Shader { interface, bytes: editor.to_bytes() })
}
