//! Chooses the form of each entry point, or refuses.

use std::collections::HashSet;

use super::counters::CounterTable;
use super::entry_point::EntryPoint;
use super::needs::Needs;
use super::tiling::{BLOCK, Tiling};
use super::tree::Tree;
use crate::analysis::body::{self, ElementBody, Purpose};
use crate::analysis::reachability::with_callees;
use crate::kernel::element::{Element, Kernel, Model, Size};
use crate::kernel::launch::{Argument, Launch};
use crate::llvm::{Error, Result, Scratch, Shape, Symbol};
use crate::target::gpu::Gpu;
use crate::target::{self, Target};

/// Both vendors allow 4 KiB of arguments, and the others need up to 248 bytes.
const MAX_PARAMETER_BYTES: u64 = 3840;

/// AMD's dispatch packet counts threads in 32 bits.
const MAX_BLOCKS: u32 = u32::MAX / BLOCK;

pub struct Planned<'a> {
    pub entry: EntryPoint<'a>,
    pub form: Form<'a>,
}

pub enum Form<'a> {
    Map,
    Tree(Tree<'a>),
    Counters(CounterTable<'a>),
}

/// The entries of the `wanted` kernels, or of all. Each has added its body to the module.
pub fn entries<'a>(model: &'a Model, wanted: Option<Vec<&str>>) -> Result<Vec<Planned<'a>>> {
    model.require_fused()?;
    let kernels = select(model, wanted)?;
    let Some(first) = kernels.first() else { return Ok(Vec::new()) };
    let Some((target, gpu)) = target::of(model.module).and_then(|target| Some((target, target.gpu?))) else {
        let triple = model.module.triple();
        return Err(first.error(format!("'{triple}' is not an NVIDIA or AMD GPU; compile for nvptx64 or amdgcn")));
    };
    let (needs, mut names) = (Needs::new(model, gpu), HashSet::new());
    let mut plan = |kernel: &'a Kernel| {
        check_name(kernel, model, names.insert(&kernel.name))?;
        needs.check(kernel)?;
        Planned::new(kernel, model, target, gpu)
    };
    let explain = |kernel: &Kernel, error: Error| error.context(format!("'{}' cannot run on a GPU", kernel.name));
    let scratch = Scratch::new(model.module);
    let entries = kernels.into_iter().map(|kernel| plan(kernel).map_err(|error| explain(kernel, error)));
    let entries = entries.collect::<Result<_>>()?;
    scratch.keep();
    Ok(entries)
}

fn select<'a>(model: &'a Model, wanted: Option<Vec<&str>>) -> Result<Vec<&'a Kernel>> {
    let listed: Option<HashSet<_>> = wanted.as_ref().map(|names| names.iter().copied().collect());
    let is_wanted = |name: &str| listed.as_ref().is_none_or(|listed| listed.contains(name));
    let mut untyped = model.legacy_functions();
    if let Some(function) = untyped.find(|function| is_wanted(&function.name())) {
        let message = "is in an early RenderScript form, which only CPUs run; list the other kernels in entries=";
        return Err(Error::new(format!("'{}' {message}", function.name())).at(function.value()));
    }
    let is_done = |name| model.has_retired(name) && model.module.function(name).is_some_and(|it| !it.is_local());
    let is_known = |name| model.kernels_named(name).next().is_some() || is_done(name);
    if let Some(name) = wanted.iter().flatten().find(|name| !is_known(**name)) {
        return Err(Error::new(format!("entries= lists '{name}', which is not an element kernel or a reduction")));
    }
    Ok(model.kernels.iter().filter(|kernel| is_wanted(&kernel.name)).collect())
}

fn check_name(kernel: &Kernel, model: &Model, is_first: bool) -> Result<()> {
    let name = &kernel.name;
    let is_identifier = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        && name.starts_with(|it: char| !it.is_ascii_digit());
    if !is_identifier || name == "_" {
        return Err(kernel.error("an entry point's name takes only ASCII letters, digits and '_'; rename it"));
    }
    let own = || with_callees(kernel.functions());
    let can_move =
        |symbol: Symbol| symbol.is_local() || symbol.as_function().is_some_and(|function| own().contains(&function));
    if !is_first || !model.module.symbol(name).is_none_or(can_move) {
        return Err(kernel.error("its entry point's name is taken; rename one of the two"));
    }
    Ok(())
}

impl<'a> Planned<'a> {
    fn new(kernel: &'a Kernel, model: &Model, target: &'static Target, gpu: &'static Gpu) -> Result<Planned<'a>> {
        if kernel.mark().is_none() && model.script.as_ref().is_some_and(|script| !script.is_threadable()) {
            return Err(kernel.error("its script is not threadable"));
        }
        if let Some(Shape { size, .. }) = parameters_of(kernel).filter(|it| it.size > MAX_PARAMETER_BYTES) {
            let limit = format!("its parameters have {size} bytes, and the limit is {MAX_PARAMETER_BYTES}");
            return Err(kernel.error(format!("{limit}; put a pointer to device memory in them")));
        }
        let shape = |element: &Element| match element.size {
            Size::Exact(size) => Ok(Shape { size, align: element.align }),
            _ => Err(kernel.error("the size of its elements is not known; mark the parameter byval, or use kerf.h")),
        };
        let elements: Vec<_> = kernel.inputs.iter().chain(kernel.output()).map(shape).collect::<Result<_>>()?;

        let body_for = |purpose| ElementBody::new(kernel, purpose, &model.optimizer, |element| element.align);
        let whole = body_for(Purpose::Analysis);
        check_context(kernel, whole)?;
        let form = match kernel.reduction() {
            None => Form::Map,
            Some(reduction) if let Some(table) = CounterTable::plan(reduction, whole) => Form::Counters(table),
            Some(reduction) if body::is_pinned(reduction, whole, &model.optimizer) => {
                return Err(kernel.error("its accumulator's address is kept, so it cannot move between threads"));
            }
            Some(reduction) => Form::Tree(Tree::plan(reduction, kernel.function, gpu).map_err(|it| kernel.error(it))?),
        };
        // Every update of a counter must be in sight, at -O0 too.
        let body = if matches!(form, Form::Counters(_)) {
            whole
        } else {
            whole.function.erase();
            body_for(Purpose::Code)
        };
        let tiling = Tiling::choose(&elements, body, kernel.reduction().is_some());
        Ok(Planned { entry: EntryPoint { kernel, target, gpu, elements, tiling, body }, form })
    }

    pub fn launch(&self) -> Launch {
        let kernel = self.entry.kernel;
        let (inputs, output) = self.entry.elements.split_at(kernel.inputs.len());
        let result = kernel.reduction().map(|reduction| {
            let data = if reduction.outconverter.is_none() { Some(reduction.size) } else { None };
            Argument::Result { bytes: kernel.mark().map(|mark| mark.result.size).or(data) }
        });
        let mut arguments: Vec<_> = output.iter().map(|it| Argument::Output { element_bytes: it.size }).collect();
        arguments.extend(result);
        arguments.extend(inputs.iter().map(|it| Argument::Input { element_bytes: it.size }));
        let arrays = usize::from(result.is_some())..arguments.len();
        arguments.extend(result.map(|_| Argument::Scratch));
        arguments.extend(parameters_of(kernel).map(|it| Argument::Parameters { bytes: it.size, align: it.align }));
        arguments.extend((0..3).map(|axis| Argument::Size { axis }));
        arguments.extend(arrays.flat_map(|array| [Argument::RowPitch { array }, Argument::PlanePitch { array }]));

        let (max_blocks, scratch_bytes) = match &self.form {
            Form::Map => (MAX_BLOCKS, 0),
            Form::Tree(tree) => (tree.max_blocks(), tree.scratch_bytes()),
            Form::Counters(table) => (CounterTable::MAX_BLOCKS, table.scratch_bytes()),
        };
        let elements_per_block = self.entry.tiling.in_chunk();
        Launch {
            entry: kernel.name.clone(),
            arguments,
            block_size: BLOCK,
            elements_per_block,
            max_blocks,
            scratch_bytes,
        }
    }
}

fn parameters_of(kernel: &Kernel) -> Option<Shape> {
    kernel.mark()?.parameters
}

fn check_context(kernel: &Kernel, body: ElementBody) -> Result<()> {
    if kernel.mark().is_none() && body.uses_context() {
        return Err(kernel.error("it uses RenderScript's context, which only a CPU's runtime has; take x, y and z"));
    }
    if let Some(write) = body.effects().writes.get(&body.context()) {
        let error =
            Error::new("it writes to its parameters, which are read-only there; write through a pointer in them");
        return Err(error.located(write.location.clone()).located(kernel.location()));
    }
    Ok(())
}
