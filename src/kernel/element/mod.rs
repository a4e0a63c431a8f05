//! Element kernels and reductions, from RenderScript's metadata or from `kerf.h`'s marks.

mod call;
mod marks;
mod passing;
mod roles;
pub mod script;
mod script_kernels;
mod split;
mod symbolic;

pub use call::{Memory, SpecialValues};
pub use marks::{MarkedPlan, fused_body, has_marks, name_in_source};
pub use passing::{Element, Passing, SECOND_HALF, SECOND_HALF_ATTRIBUTE, Size};
pub use script::{Script, Signature};
pub use script_kernels::DERIVED_ATTRIBUTE;
pub use split::{Parts, Split};
pub use symbolic::Symbolic;

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::journal::{self, Journal};
use crate::llvm::{Builder, Context, Error, Function, Global, Linkage, Location, Module, Optimizer, Result, Type};

/// RenderScript's driver info has room for this many inputs.
pub const MAX_INPUTS: usize = 8;

/// Elements are copied to the stack.
const MAX_ELEMENT_BYTES: u64 = 1 << 20;

/// From this size, kerf makes no copy of an element that it can do without.
pub const LARGE_ELEMENT_BYTES: u64 = 64 << 10;

/// A launch keeps several. A histogram of all 24-bit colours takes 64 MiB.
const MAX_ACCUMULATOR_BYTES: u64 = 1 << 30;

/// A function of one element from each input. Its parameters are, each only if it applies: a result pointer or the
/// accumulator, the inputs, the context, `x`, `y` and `z`.
#[derive(Clone)]
pub struct Kernel {
    pub name: String,
    pub function: Function,
    pub inputs: Vec<Element>,
    pub specials: Specials,
    pub yields: Yield,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Yield {
    Nothing,
    Element(Element),
    Accumulator(Reduction),
}

#[derive(Clone, PartialEq)]
pub struct Reduction {
    pub size: u64,
    pub align: u64,
    /// Without one, the accumulator starts as zero bytes.
    pub initializer: Option<Function>,
    pub combiner: Combiner,
    pub outconverter: Option<Function>,
    pub split: Split,
}

#[derive(Clone, PartialEq)]
pub enum Combiner {
    Defined(Function),
    /// `kerf-combiner` is yet to define this.
    Wanted(Symbolic),
    /// A fused reduction uses that of its last stage, which is still wanted.
    Borrowed,
}

/// Which of the special parameters a kernel declares.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Specials {
    pub context: bool,
    pub coordinates: [bool; 3],
}

#[derive(Clone)]
pub enum Origin {
    /// RenderScript's metadata. The context is the driver info.
    Script,
    /// `kerf.h`. The context is the launch's own copy of the user's parameters.
    Mark(marks::Mark),
}

/// A RenderScript kernel from before by-value kernels: it gets pointers into the buffers.
pub struct OldStyleKernel {
    pub function: Function,
    pub signature: Signature,
}

/// Everything that a module says about element kernels.
pub struct Model {
    pub module: Module,
    pub script: Option<Script>,
    pub kernels: Vec<Kernel>,
    pub old_style: Vec<OldStyleKernel>,
    /// RenderScript's unreleased "simple reduce": functions of type `T(T, T)`.
    pub folds: Vec<Function>,
    pub plans: Vec<MarkedPlan>,
    /// For simplifying copies of the kernels.
    pub optimizer: Optimizer,
    pub journal: Journal,
    /// The indices of the kernels with each name.
    by_name: HashMap<String, Vec<usize>>,
    /// The names in the script's slots, which need not be kernels'.
    slot_names: HashSet<String>,
}

impl Model {
    pub fn read(module: Module) -> Result<Model> {
        let script = Script::read(module)?;
        let mut model = Model {
            module,
            slot_names: script.iter().flat_map(|script| &script.kernels).map(|entry| entry.name.clone()).collect(),
            script,
            kernels: Vec::new(),
            old_style: Vec::new(),
            folds: Vec::new(),
            plans: Vec::new(),
            optimizer: Optimizer::new(module),
            journal: Journal::of(module),
            by_name: HashMap::new(),
        };
        if let Some(script) = &model.script {
            (model.kernels, model.old_style) = script_kernels::kernels(script, module)?;
            model.folds = script_kernels::folds(script, module)?;
        }
        marks::read(&mut model)?;
        roles::check(&model)?;
        for (index, kernel) in model.kernels.iter().enumerate() {
            model.by_name.entry(kernel.name.clone()).or_default().push(index);
        }
        Ok(model)
    }

    pub fn kernels_named(&self, name: &str) -> impl Iterator<Item = &Kernel> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.kernels[index])
    }

    /// The old-style kernels, then the folds.
    pub fn legacy_functions(&self) -> impl Iterator<Item = Function> {
        self.old_style.iter().map(|kernel| kernel.function).chain(self.folds.iter().copied())
    }

    /// Records a fused kernel in the way that its stages, which have one origin, are recorded.
    pub fn add_fused(&mut self, fused: &Kernel, stages: &[Kernel], plan: Option<&MarkedPlan>) {
        let marks: Vec<_> = stages.iter().filter_map(Kernel::mark).collect();
        match (&mut self.script, stages.last()) {
            (Some(script), Some(last)) if marks.is_empty() => script_kernels::add_fused(script, fused, last),
            _ => marks::add_fused(fused, &marks, plan),
        }
    }

    /// Writes back what [`Model::add_fused`] and the like changed in the script.
    pub fn write_script(&self) {
        if let Some(script) = &self.script {
            script.write(self.module);
        }
    }

    /// Fails unless a new kernel or invokable may have this name.
    pub fn check_name_is_free(&self, name: &str) -> Result<()> {
        if name.is_empty() || name.starts_with("llvm.") || name.contains(char::is_whitespace) {
            return Err(Error::new(format!("'{name}' cannot be a function's name; choose another")));
        }
        let symbol = self.module.symbol(name);
        if symbol.is_none() && !self.slot_names.contains(name) && !self.by_name.contains_key(name) {
            return Ok(());
        }
        let error = Error::new(format!("the name '{name}' is taken; choose another"));
        Err(symbol.into_iter().fold(error, |error, symbol| error.at(symbol.value())))
    }

    /// Fails if `kerf-fuse` has yet to carry out some plan in the source.
    pub fn require_fused(&self) -> Result<()> {
        let Some(plan) = self.plans.first() else { return Ok(()) };
        let message = format!("the plan '{}' is not fused yet; run kerf-fuse first", plan.name);
        Err(Error::new(message).located(Some(plan.location.clone())))
    }

    /// Forgets the kernels once GPU entry points have replaced them. The host then calls none of their functions.
    pub fn retire_kernels(mut self) {
        let functions: IndexSet<_> =
            self.kernels.iter().flat_map(Kernel::functions).filter(|it| it.is_defined()).collect();
        for function in &functions {
            function.internalize();
        }
        for kernel in &self.kernels {
            journal::record(self.module, &retirement(&kernel.name));
        }
        if let Some(script) = &mut self.script {
            (script.kernels, script.reductions, script.simple_reductions) = Default::default();
        }
        self.write_script();
        let marks = self.kernels.iter().filter_map(|kernel| Some(*kernel.mark()?.global));
        marks::erase(self.module, functions.iter().map(|function| **function).chain(marks).collect());
    }

    /// Whether an earlier run had a kernel of this name, and replaced the kernels with entry points.
    pub fn has_retired(&self, name: &str) -> bool {
        self.journal.has(&retirement(name))
    }

    /// Removes `kerf.h`'s marks once their kernels are compiled, so that unused ones can be dropped.
    pub fn erase_marks(self) {
        marks::erase(self.module, self.kernels.iter().filter_map(|kernel| Some(*kernel.mark()?.global)).collect());
    }
}

fn retirement(name: &str) -> String {
    format!("retire {name}")
}

impl Kernel {
    pub fn mark(&self) -> Option<&marks::Mark> {
        if let Origin::Mark(mark) = &self.origin { Some(mark) } else { None }
    }

    pub fn output(&self) -> Option<&Element> {
        if let Yield::Element(element) = &self.yields { Some(element) } else { None }
    }

    pub fn reduction(&self) -> Option<&Reduction> {
        if let Yield::Accumulator(reduction) = &self.yields { Some(reduction) } else { None }
    }

    /// Its own function, then a reduction's helpers.
    pub fn functions(&self) -> impl Iterator<Item = Function> {
        let helpers = self.reduction().into_iter().flat_map(|it| [it.initializer, it.combiner(), it.outconverter]);
        let parts = self.reduction().and_then(Reduction::parts);
        let of_parts = parts.into_iter().flat_map(|it| [Some(it.clear), it.merge, it.is_exact]);
        [self.function].into_iter().chain(helpers.chain(of_parts).flatten())
    }

    /// Whether its launches ask the plugin how to split it. RenderScript's runtime and the first `kerf.h` do not.
    pub fn can_record_split(&self) -> bool {
        self.mark().is_some_and(|mark| mark.split.is_some())
    }

    pub fn record_split(&self, split: &Split) {
        self.mark().and_then(|mark| mark.split).expect("a mark that has room for it").write(split);
    }

    /// With only what the parameters say about the inputs. A script's reduction that names no combiner is otherwise
    /// read as taking its own data.
    pub fn as_declared(&self) -> Kernel {
        let inputs = if self.mark().is_some() { self.inputs.clone() } else { Element::of_params(&self.input_params()) };
        Kernel { inputs, ..self.clone() }
    }

    /// `kerf.h`'s thunk for the combiner. It is `noinline` only because it may be a placeholder, so loops inline it.
    pub fn combiner_thunk(&self) -> Option<Function> {
        self.mark().and(self.reduction())?.combiner()
    }

    /// Whether parameter 0 is a result pointer or the accumulator.
    pub fn yields_through_pointer(&self) -> bool {
        self.reduction().is_some() || self.output().is_some_and(|output| output.passing == Passing::Indirect)
    }

    fn check_sizes(&self) -> std::result::Result<(), String> {
        if let Some(Reduction { size, .. }) = self.reduction().filter(|it| it.size > MAX_ACCUMULATOR_BYTES) {
            return Err(format!("its accumulator has {size} bytes, and the limit is {MAX_ACCUMULATOR_BYTES}"));
        }
        let mut sizes = self.inputs.iter().chain(self.output()).filter_map(|element| element.size.most());
        let Some(size) = sizes.find(|size| !(1..=MAX_ELEMENT_BYTES).contains(size)) else { return Ok(()) };
        Err(format!("it has an element of {size} bytes, and the limits are 1 and {MAX_ELEMENT_BYTES}"))
    }

    pub fn location(&self) -> Option<Location> {
        self.mark().map(|mark| mark.location.clone()).or_else(|| self.function.location())
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).located(self.location()).at(self.function.value())
    }

    /// The loop that runs it on a CPU. A RenderScript reduction's is named after its accumulator.
    pub fn expansion(&self) -> Symbolic {
        match &self.origin {
            Origin::Script => Symbolic::expansion_of(self.function),
            Origin::Mark(mark) => {
                let name = format!("{}.expand", self.name);
                mark.expansion.map_or(Symbolic::Named(name.clone()), |stub| Symbolic::Placeholder(stub, name))
            }
        }
    }
}

impl Reduction {
    /// `void(ptr accumulator, ptr other)`. An outconverter has this type too.
    pub fn combiner_type(context: Context) -> Type {
        context.void().function(&[context.ptr(), context.ptr()])
    }

    pub fn combiner(&self) -> Option<Function> {
        if let Combiner::Defined(function) = self.combiner { Some(function) } else { None }
    }

    /// A new accumulator on the stack, holding the initial value.
    pub fn fresh(&self, builder: &Builder) -> Memory {
        let data = Memory::on_stack(builder, self.size, self.align);
        self.initialize(builder, data);
        data
    }

    pub fn initialize(&self, builder: &Builder, data: Memory) {
        builder.memset_zero(data.address, data.size, data.align);
        if let Some(initializer) = self.initializer {
            builder.call(initializer, &[data.address]);
        }
    }
}

impl Specials {
    pub const ALL: Specials = Specials { context: true, coordinates: [true; 3] };

    pub fn count(self) -> usize {
        self.coordinates.iter().chain([&self.context]).filter(|&&declared| declared).count()
    }

    pub fn union(self, other: Specials) -> Specials {
        let coordinates = [0, 1, 2].map(|axis| self.coordinates[axis] || other.coordinates[axis]);
        Specials { context: self.context || other.context, coordinates }
    }
}
