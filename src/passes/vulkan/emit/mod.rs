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
mod interface;
mod merges;
mod objects;
mod variables;

use std::path::Path;

use rspirv::binary::Assemble;
use rspirv::dr;

use super::report::Kept;
use super::{LOWERED, allow_list, in_kernel};
use crate::kernel::grid::GridKernel;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Attributed, Error, OwnedModule, Result};
use crate::passes::options::options;
use crate::passes::{Definition, Phase, WithOptions};
use back_end::Markers;
use interface::Interface;
use objects::Objects;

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

struct Shader {
    interface: Interface,
    bytes: Vec<u8>,
}

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let subnormals = subnormal_widths(options)?;
    let kernels: Vec<_> = GridKernel::all(session.module).collect();
    kernels.iter().try_for_each(|kernel| check(kernel).map_err(|error| in_kernel(error, kernel.function)))?;
    if let Some(folder) = &options.out {
        let report = Kept::read(session.module)?;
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

fn check(kernel: &GridKernel) -> Result<()> {
    if !kernel.function.has(LOWERED) {
        return Err(Error::new("it has not been lowered; run kerf-vulkan"));
    }
    allow_list::check(kernel.function)
}

fn compile(kernels: &[GridKernel], subnormals: &[u32]) -> Result<Vec<Shader>> {
    let plan = |kernel: &GridKernel| Draft::plan(kernel).map_err(|error| in_kernel(error, kernel.function));
    let (drafts, inputs): (Vec<_>, Vec<_>) = kernels.iter().map(plan).collect::<Result<_>>()?;
    let outputs = kernels.iter().zip(drafts).zip(back_end::compile(&inputs));
    let shaders = outputs.map(|((kernel, draft), output)| {
        output.and_then(|module| draft.finish(module, subnormals)).map_err(|error| in_kernel(error, kernel.function))
    });
    shaders.collect()
}

/// What is known of a shader before the back end has run.
struct Draft {
    objects: Objects,
    interface: Interface,
    markers: Markers,
}

impl Draft {
    fn plan(kernel: &GridKernel) -> Result<(Draft, OwnedModule)> {
        let objects = Objects::of(kernel.function)?;
        let interface = Interface::plan(kernel, &objects)?;
        let (input, markers) = back_end::input(kernel.function, &objects)?;
        Ok((Draft { objects, interface, markers }, input))
    }

    fn finish(self, output: dr::Module, subnormals: &[u32]) -> Result<Shader> {
        let Draft { objects, mut interface, markers } = self;
        let mut module = finish::finish(output, &markers, &objects, &interface)?;
        (interface.features, interface.denorm_independence) = features::declare(&mut module, subnormals);
        Ok(Shader { interface, bytes: module.assemble().into_iter().flat_map(u32::to_le_bytes).collect() })
    }
}
