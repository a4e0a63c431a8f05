//! Checks each lowered kernel against the allow-list, runs LLVM's back end on it, finishes the binary, and writes
//! `DIR/KERNEL.spv` and `DIR/layout.json`.
//!
//! The back end contributes the arithmetic and the branches. Variables, accesses, barriers, merge instructions and
//! decorations are added to its output, since it gets many of those wrong and can spell others not at all.
//!
//! The module is left as it was, and nothing is written unless every kernel compiles.

mod back_end;
mod editor;
mod features;
mod finish;
mod folder;
mod images;
mod interface;
mod merges;
mod objects;
mod sub_groups;
mod variables;

use std::path::Path;

use rspirv::binary::Assemble;

use super::allow_list;
use super::report::LayoutFile;
use super::step::{LOWERED, in_kernel};
use crate::kernel::grid::GridKernel;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Attributed, Error, Result};
use crate::passes::options::options;
use crate::passes::{Definition, Phase, WithOptions};
use folder::Shader;
use interface::Interface;

options! {
    struct Options {
        /// Write DIR/KERNEL.spv and DIR/layout.json
        out: Option<String> = "out=DIR",
        /// Require the device to keep subnormal numbers of these widths
        subnormals: Option<Vec<String>> = "subnormals=16+32+64",
    }
}

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-emit",
    summary: "Check lowered kernels against the allow-list and, with out=, write them as SPIR-V",
    phase: Phase::Late,
    run: &WithOptions(run),
};

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let subnormals = subnormal_widths(options)?;
    let kernels: Vec<_> = GridKernel::all(session.module).collect();
    for &GridKernel { function, .. } in &kernels {
        if !function.has(LOWERED) {
            return Err(in_kernel(Error::new("it has not been lowered; run kerf-vulkan"), function));
        }
        allow_list::check(function).map_err(|error| in_kernel(error, function))?;
    }
    if let Some(folder) = &options.out {
        let report = LayoutFile::read(session.module)?;
        folder::write(Path::new(folder), session.module, &compile(&kernels, &subnormals)?, report)?;
    }
    Ok(Changed::No)
}

fn subnormal_widths(options: &Options) -> Result<Vec<u32>> {
    let width = |text: &String| {
        let bits = text.parse().ok().filter(|bits| matches!(bits, 16 | 32 | 64));
        bits.ok_or_else(|| Error::new(format!("subnormals= takes 16, 32 and 64, not '{text}'")))
    };
    options.subnormals.iter().flatten().map(width).collect()
}

/// The back end runs in a process of its own, so it gets all kernels at once.
fn compile(kernels: &[GridKernel], subnormals: &[u32]) -> Result<Vec<Shader>> {
    let (mut inputs, mut descriptions, mut shaders) = (Vec::new(), Vec::new(), Vec::new());
    for kernel in kernels {
        let named = |error| in_kernel(error, kernel.function);
        let objects = objects::of(kernel.function).map_err(named)?;
        let interface = Interface::plan(kernel, &objects).map_err(named)?;
        let (input, markers) = back_end::input(kernel.function, &objects).map_err(named)?;
        inputs.push(input);
        descriptions.push((kernel.function, objects, interface, markers));
    }
    for ((kernel, objects, mut interface, markers), output) in descriptions.into_iter().zip(back_end::compile(&inputs))
    {
        let finished = output.and_then(|module| finish::finish(module, &markers, &objects, &interface));
        let mut module = finished.map_err(|error| in_kernel(error, kernel))?;
        (interface.features, interface.denorm_independence) = features::declare(&mut module, subnormals);
        log::debug!("kernel '{}' needs the features {:?}", kernel.name(), interface.features);
        shaders.push(Shader { interface, bytes: module.assemble().into_iter().flat_map(u32::to_le_bytes).collect() });
    }
    Ok(shaders)
}
