//! The *element body*: a kernel's work on one element, as one simplified function with the same shape for every kernel:
//!
//! ```text
//! void body(ptr target, ptr input..., ptr context, i32 x, i32 y, i32 z)
//! ```
//!
//! `target` is the output element or the accumulator. With the ABI's copies and coercions gone and the helpers inlined,
//! a body is what the analyses look at and what the tuned loops, on every target, are built from.
//!
//! Making a body adds a function to the module, so do it under a [`crate::llvm::Scratch`] or erase it afterwards.

mod counters;
mod fields;
mod short_loops;
pub mod windows;
mod words;

pub use counters::{Counters, counters};
pub use fields::{Field, fields};
pub use short_loops::remove_loops;
pub use words::merge_byte_loads;

use super::effects::{Effects, Storage};
use super::origin::{AccessKind, Escape, Origins, Root};
use crate::builtins::math::VectorForm;
use crate::kernel::element::{Element, Kernel, Memory, Reduction, SpecialValues, Specials};
use crate::llvm::{Attr, Attributed, Block, Builder, Call, Function, Linkage, Optimizer, Param, Scratch, Type, Value};

/// Instructions copied into one function before kerf stops inlining.
const INLINE_BUDGET: usize = 100_000;

/// Stands in for the size of an element that only the run time knows; such a body is only ever analysed.
const NOMINAL_SIZE: u64 = 64;

/// Reduces ABI traffic and short loops, such as one over a pixel's channels, to straight-line code on values.
const SIMPLIFY: &str = "sroa,early-cse,simplifycfg,linear-instcombine,loop(loop-rotate),\
    loop-unroll<O2;no-partial;no-peeling;no-runtime>,sroa,early-cse<memssa>,linear-instcombine,\
    simplifycfg,adce";

/// Why a function is being flattened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To be looked at and thrown away: everything is inlined.
    Analysis,
    /// To be run: `noinline`, `optnone` and `target` attributes are respected.
    Code,
    /// To be proved and then run: only `target` attributes are respected.
    Whole,
}

/// Inlines a function's callees and simplifies it.
pub fn flatten(function: Function, purpose: Purpose, optimizer: &Optimizer) {
    inline(function, purpose);
    optimizer.run_on(function, SIMPLIFY);
}

/// Starts a throw-away function, to be compiled like `model`.
pub fn start_probe(model: Function, signature: Type) -> Builder {
    let probe = model.module().add_function("kerf.probe", signature, Linkage::Internal);
    probe.compile_like(model);
    Builder::define(probe)
}

/// What a throw-away function returns, once it is flattened and each loop whose count is known is unrolled.
pub fn evaluate(probe: Function, optimizer: &Optimizer) -> Option<Value> {
    flatten(probe, Purpose::Analysis, optimizer);
    if probe.loop_branch().is_some() {
        let context = probe.context();
        for branch in probe.blocks().filter_map(Block::terminator) {
            branch.set_metadata("llvm.loop", context.md_identity(&[context.md_strings(&["llvm.loop.unroll.full"])]));
        }
        optimizer.run_on(probe, SIMPLIFY);
    }
    returned_value(probe)
}

/// Of a function that returns in one place.
pub fn returned_value(function: Function) -> Option<Value> {
    let [only] = function.instructions().filter_map(|inst| inst.as_return()).collect::<Vec<_>>()[..] else {
        return None;
    };
    only.returned_value()
}

pub fn inline(function: Function, purpose: Purpose) {
    let features = function.setting(Attr::TargetFeatures);
    function.inline_calls(INLINE_BUDGET, |call, callee| {
        let fits = callee.setting(Attr::TargetFeatures).is_none_or(|own| Some(own) == features);
        match purpose {
            _ if VectorForm::of(call).is_some() => false,
            Purpose::Analysis => true,
            Purpose::Code => fits && !callee.has(Attr::NoInline) && !call.has(Attr::NoInline),
            Purpose::Whole => fits,
        }
    });
}

/// Splits vector operations into scalar ones, the only kind that the loop vectoriser widens.
pub fn scalarize(function: Function, optimizer: &Optimizer) {
    // InstCombine would rebuild some of the vectors.
    optimizer.run_on(function, "scalarizer<load-store>,early-cse,adce");
    words::replace_vector_casts(function);
    optimizer.run_on(function, "early-cse,adce");
}

/// An internal `void` function, with no body yet, to be compiled and debugged like `model`.
pub fn helper_function(model: Function, suffix: &str, params: &[Type]) -> Function {
    let name = format!("{}.{suffix}", model.name());
    let function = model.module().add_function(&name, model.context().void().function(params), Linkage::Internal);
    function.compile_like(model);
    function.describe_like(model);
    function
}

/// A throw-away copy of a reduction's initializer or combiner, flattened for analysis.
pub fn probe_of(helper: Function, optimizer: &Optimizer) -> Function {
    let probe = helper_function(helper, "probe", &helper.param_types());
    let builder = Builder::define(probe);
    builder.call(helper, &probe.param_values());
    builder.ret_void();
    flatten(probe, Purpose::Analysis, optimizer);
    probe
}

/// Whether an accumulator may hold its own address, and so cannot be moved to registers or to another thread. `body` is
/// the reduction's, with all inlined that can be.
pub fn is_pinned(reduction: &Reduction, body: ElementBody, optimizer: &Optimizer) -> bool {
    let _scratch = Scratch::new(body.function.module());
    let helpers = reduction.initializer.into_iter().chain(reduction.combiner()).map(|it| probe_of(it, optimizer));
    helpers.chain([body.function]).any(keeps_address)
}

/// Whether a flattened function stores its first parameter, or makes an integer of it.
pub fn keeps_address(function: Function) -> bool {
    let origins = Origins::of(function);
    let kept = origins.escapes().iter().filter(|(_, escape)| matches!(escape, Escape::Stored | Escape::Other));
    origins.roots(kept.map(|(edge, _)| edge.value())).contains(&Root::Argument(function.param(0)))
}

/// Those of a kernel's body.
pub fn param_types(kernel: &Kernel) -> Vec<Type> {
    let context = kernel.function.context();
    [vec![context.ptr(); 1 + kernel.inputs.len()], Specials::ALL.types(context)].concat()
}

/// The parameter `x`, `y` or `z` of a body.
pub fn coordinate(body: Function, axis: usize) -> Value {
    body.param(body.param_count() - 3 + axis).value()
}

/// The element that a body's parameter points to.
pub fn element_at(param: Param, element: &Element, align: u64) -> Memory {
    Memory::at(param.value(), element.size.most().unwrap_or(NOMINAL_SIZE), align)
}

#[derive(Clone, Copy)]
pub struct ElementBody {
    pub function: Function,
}

impl ElementBody {
    /// `align_of` gives the alignment that the buffers promise for an element.
    pub fn new(
        kernel: &Kernel,
        purpose: Purpose,
        optimizer: &Optimizer,
        align_of: impl Fn(&Element) -> u64,
    ) -> ElementBody {
        let body = ElementBody::calling(kernel, align_of);
        flatten(body.function, purpose, optimizer);
        body
    }

    /// With all inlined and the variables in registers, but otherwise as the user wrote it. It is only to be looked at.
    pub fn as_written(kernel: &Kernel, optimizer: &Optimizer) -> ElementBody {
        let body = ElementBody::calling(kernel, |_| 1);
        inline(body.function, Purpose::Analysis);
        optimizer.run_on(body.function, "sroa,sccp,adce,simplifycfg<no-sink-common-insts>");
        body
    }

    fn calling(kernel: &Kernel, align_of: impl Fn(&Element) -> u64) -> ElementBody {
        let function = helper_function(kernel.function, "cell", &param_types(kernel));
        let builder = Builder::define(function);
        let memory = |index: usize, element: &Element| element_at(function.param(index), element, align_of(element));
        let stage = |(index, input): (usize, &Element)| match input.reach.window() {
            Some(_) => memory(index + 1, input),
            None => Staged::new(&builder, memory(index + 1, input), input.align).fetch(&builder),
        };
        let inputs: Vec<_> = kernel.inputs.iter().enumerate().map(stage).collect();
        let output = kernel.output().map(|output| Staged::new(&builder, memory(0, output), output.align));
        let data = kernel.reduction().map(|it| Memory::at(function.param(0).value(), it.size, 1));
        let target = output.map(|output| output.stack).or(data);
        kernel.call(&builder, target, &inputs, SpecialValues::of(function, Specials::ALL));
        if let Some(output) = output {
            output.put_back(&builder);
        }
        builder.ret_void();
        ElementBody { function }
    }

    pub fn for_analysis(kernel: &Kernel, optimizer: &Optimizer) -> ElementBody {
        ElementBody::new(kernel, Purpose::Analysis, optimizer, |_| 1)
    }

    pub fn effects(self) -> Effects {
        Effects::of(self.function)
    }

    pub fn context(self) -> Storage {
        Storage::Param(self.function.param_count() - Specials::ALL.count())
    }

    pub fn uses_context(self) -> bool {
        self.function.param(self.function.param_count() - Specials::ALL.count()).is_used()
    }

    pub fn only_reads_context(self) -> bool {
        let origins = Origins::of(self.function);
        let writes = origins.accesses().iter().filter(|it| it.kind != AccessKind::Read).map(|it| it.address);
        let roots = origins.roots(writes.chain(origins.escapes().iter().map(|(edge, _)| edge.value())));
        !roots.into_iter().filter_map(Root::as_argument).any(|it| Storage::Param(it.index()) == self.context())
    }

    /// Whether its target's address goes anywhere but into its own loads and stores.
    pub fn shares_target(self) -> bool {
        let origins = Origins::of(self.function);
        let shared = origins.roots(origins.escapes().iter().map(|(edge, _)| edge.value()));
        shared.contains(&Root::Argument(self.function.param(0)))
    }

    pub fn uses_coordinate(self, axis: usize) -> bool {
        coordinate(self.function, axis).is_used()
    }

    pub fn call(self, builder: &Builder, target: Value, inputs: &[Value], specials: SpecialValues) -> Call {
        builder.call(self.function, &[&[target], inputs, &specials.select(Specials::ALL)].concat())
    }
}

/// An element's stand-in on the stack. The body then reads each input byte before, and writes each output byte once
/// after, whatever the kernel does. A lock-step loop needs that: the vectoriser, told that nothing depends on anything,
/// would reorder two stores to one byte.
#[derive(Clone, Copy)]
struct Staged {
    buffer: Memory,
    stack: Memory,
}

impl Staged {
    fn new(builder: &Builder, buffer: Memory, align: u64) -> Staged {
        let size = buffer.size.as_u64().expect("a body's elements have a fixed size");
        Staged { buffer, stack: Memory::on_stack(builder, size, align) }
    }

    fn fetch(self, builder: &Builder) -> Memory {
        self.stack.copy_from(builder, self.buffer);
        self.stack
    }

    fn put_back(self, builder: &Builder) {
        self.buffer.copy_from(builder, self.stack);
    }
}
