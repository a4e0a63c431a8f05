//! Chooses the form of each entry point, or refuses.

use super::counters::CounterTable;
use super::entry_point::EntryPoint;
use super::tiling::{BLOCK, Tiling};
use super::tree::Tree;
use crate::analysis::body::{self, ElementBody, Purpose};
use crate::kernel::element::{Element, Kernel, Model, Size};
use crate::kernel::launch::{Argument, Launch};
use crate::llvm::{Error, Result, Scratch, Shape};
use crate::target::Target;
use crate::target::gpu::Gpu;

/// Both vendors allow 4 KiB of arguments, and the others need up to 248 bytes.
const MAX_PARAMETER_BYTES: u64 = 3840;

/// AMD's dispatch packet counts threads in 32 bits.
pub const MAX_BLOCKS: u32 = u32::MAX / BLOCK;

pub struct Planned<'a> {
    pub entry: EntryPoint<'a>,
    pub form: Form<'a>,
}

pub enum Form<'a> {
    Map,
    Tree(Tree<'a>),
    Counters(CounterTable<'a>),
}

/// Checks what any kernel needs on a GPU, in whichever entry point.
pub fn check_kernel(kernel: &Kernel, model: &Model) -> Result<()> {
    if kernel.mark().is_none() && model.script.as_ref().is_some_and(|script| !script.is_threadable()) {
        return Err(kernel.error("its script is not threadable"));
    }
    if let Some(Shape { size, .. }) = parameters_of(kernel).filter(|it| it.size > MAX_PARAMETER_BYTES) {
        let limit = format!("its parameters have {size} bytes, and the limit is {MAX_PARAMETER_BYTES}");
        return Err(kernel.error(format!("{limit}; put a pointer to device memory in them")));
    }
    let _scratch = Scratch::new(model.module);
    check_context(kernel, ElementBody::for_analysis(kernel, &model.optimizer))
}

impl<'a> Planned<'a> {
    /// This adds the body to the module.
    pub fn new(kernel: &'a Kernel, model: &Model, target: &'static Target, gpu: &'static Gpu) -> Result<Planned<'a>> {
        let shape = |element: &Element| match element.size {
            Size::Exact(size) => Ok(Shape { size, align: element.align }),
            _ => Err(kernel.error("the size of its elements is not known; mark the parameter byval, or use kerf.h")),
        };
        let elements: Vec<_> = kernel.inputs.iter().chain(kernel.output()).map(shape).collect::<Result<_>>()?;

        let body_for = |purpose| ElementBody::new(kernel, purpose, &model.optimizer, |element| element.align);
        let whole = body_for(Purpose::Analysis);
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

    pub fn shared_bytes(&self) -> u64 {
        match &self.form {
            Form::Map => 0,
            Form::Tree(tree) => tree.shared_bytes(),
            Form::Counters(table) => table.shared_bytes(),
        }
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
        let arguments = Argument::complete(arguments, parameters_of(kernel));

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
