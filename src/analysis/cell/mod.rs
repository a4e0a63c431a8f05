//! A kernel's work on one element, as one simplified function with the same shape for every kernel:
//!
//! ```text
//! void cell(ptr target, ptr input..., ptr context, i32 x, i32 y, i32 z)
//! ```
//!
//! `target` is the output element or the accumulator. With the ABI's copies and coercions gone and the helpers inlined,
//! a cell is what the analyses look at and what the tuned loops, on every target, are built from.
//!
//! Making a cell adds a function to the module, so do it under a [`crate::llvm::Scratch`] or erase it afterwards.

mod fields;

pub use fields::Field;

use super::effects::{Effects, Place};
use crate::kernel::element::{Element, Kernel, Memory, SpecialValues, Specials};
use crate::llvm::{Attributed, Builder, Call, Function, Linkage, Optimizer, Type, Value};

/// Instructions copied into one function before kerf stops inlining.
const INLINE_BUDGET: usize = 100_000;

/// Stands in for the size of an element that only the run time knows; such a cell is only ever analysed.
const NOMINAL_SIZE: u64 = 64;

/// Reduces ABI traffic and short loops, such as one over a pixel's channels, to straight-line code on values.
const SIMPLIFY: &str = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop(loop-rotate),\
    loop-unroll<O2;no-partial;no-peeling;no-runtime>,sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,\
    simplifycfg,adce";

/// Why a function is being flattened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To be looked at and thrown away: everything is inlined.
    Analysis,
    /// To be run: `noinline`, `optnone` and `target` attributes are respected.
    Code,
}

/// Inlines a function's callees and simplifies it.
pub fn flatten(function: Function, purpose: Purpose, optimizer: &Optimizer) {
    let features = function.setting("target-features");
    function.inline_calls(INLINE_BUDGET, |call, callee| {
        let fits = callee.setting("target-features").is_none_or(|own| Some(own) == features);
        purpose == Purpose::Analysis || (fits && !callee.has("noinline") && !call.has("noinline"))
    });
    optimizer.run_on(function, SIMPLIFY);
}

/// Splits vector operations into scalar ones, the only kind that the loop vectoriser widens.
pub fn scalarize(function: Function, optimizer: &Optimizer) {
    // InstCombine would rebuild some of the vectors.
    optimizer.run_on(function, "scalarizer<load-store>,early-cse,adce");
}

/// An internal `void` function, with no body yet, to be compiled and debugged like `model`.
pub fn helper_function(model: Function, suffix: &str, params: &[Type]) -> Function {
    let name = format!("{}.{suffix}", model.name());
    let function = model.module().add_function(&name, model.context().void().function(params), Linkage::Internal);
    function.compile_like(model);
    function.describe_like(model);
    function
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub function: Function,
}

impl Cell {
    pub const TARGET: Place = Place::Param(0);

    /// `align_of` gives the alignment that the buffers promise for an element.
    pub fn new(kernel: &Kernel, purpose: Purpose, optimizer: &Optimizer, align_of: impl Fn(&Element) -> u64) -> Cell {
        let context = kernel.function.context();
        let params = [vec![context.ptr(); 1 + kernel.inputs.len()], Specials::ALL.types(context)].concat();
        let function = helper_function(kernel.function, "cell", &params);
        let builder = Builder::define(function);
        let memory = |index: usize, element: &Element| {
            Memory::at(function.param(index).value(), element.size.most().unwrap_or(NOMINAL_SIZE), align_of(element))
        };
        let inputs: Vec<_> = (kernel.inputs.iter().enumerate())
            .map(|(index, input)| memory(index + 1, input))
            .map(|memory| Word::beside(&builder, memory).map_or(memory, |word| word.fetch(&builder)))
            .collect();
        let output = kernel.output().map(|output| memory(0, output));
        let word = output.and_then(|output| Word::beside(&builder, output));
        let data = kernel.reduction().map(|it| Memory::at(function.param(0).value(), it.size, 1));
        let target = word.map(|word| word.stack).or(output).or(data);
        kernel.call(&builder, target, &inputs, SpecialValues::of(function, Specials::ALL));
        word.inspect(|word| word.put_back(&builder));
        builder.ret_void();
        flatten(function, purpose, optimizer);
        Cell { function }
    }

    pub fn for_analysis(kernel: &Kernel, optimizer: &Optimizer) -> Cell {
        Cell::new(kernel, Purpose::Analysis, optimizer, |_| 1)
    }

    pub fn effects(self) -> Effects {
        Effects::of(self.function)
    }

    pub fn context(self) -> Place {
        Place::Param(self.function.param_count() - Specials::ALL.count())
    }

    pub fn uses_coordinate(self, axis: usize) -> bool {
        self.function.param(self.function.param_count() - 3 + axis).is_used()
    }

    pub fn call(self, builder: &Builder, target: Value, inputs: &[Value], specials: SpecialValues) -> Call {
        builder.call(self.function, &[&[target], inputs, &specials.select(Specials::ALL)].concat())
    }
}

/// An element that moves between its buffer and the stack as one integer. A pixel then vectorises with shifts and
/// masks, which is much cheaper than shuffling its bytes apart.
#[derive(Clone, Copy)]
struct Word {
    ty: Type,
    buffer: Memory,
    stack: Memory,
}

impl Word {
    fn beside(builder: &Builder, buffer: Memory) -> Option<Word> {
        let size = buffer.size.as_u64().filter(|size| [2, 4].contains(size))?;
        Some(Word { ty: builder.context().int(8 * size as u32), buffer, stack: Memory::on_stack(builder, size, size) })
    }

    fn fetch(self, builder: &Builder) -> Memory {
        self.stack.store(builder, self.buffer.load(builder, self.ty, 0), 0);
        self.stack
    }

    fn put_back(self, builder: &Builder) {
        self.buffer.store(builder, self.stack.load(builder, self.ty, 0), 0);
    }
}
