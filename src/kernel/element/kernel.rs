//! One element kernel or reduction, whichever way the module describes it.

use super::passing::{Element, Passing};
use super::split::{Split, SplitRecord};
use super::symbolic::Symbolic;
use crate::llvm::{Context, Error, Function, Global, Location, Shape, Type};

/// RenderScript's driver info has room for this many inputs.
pub const MAX_INPUTS: usize = 8;

/// Elements are copied to the stack.
pub(super) const MAX_ELEMENT_BYTES: u64 = 1 << 20;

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
    Mark(Mark),
}

#[derive(Clone)]
pub struct Mark {
    pub(super) global: Global,
    pub location: Location,
    /// The header's placeholder for the loop, which also identifies the kernel in a plan.
    pub expansion: Option<Function>,
    pub parameters: Option<Shape>,
    /// What a launch gives back for each element, or for the whole reduction.
    pub result: Shape,
    pub(super) split: Option<SplitRecord>,
    /// Whether an accumulator takes one input of its data's type, and nothing else.
    pub takes_own_data: bool,
}

impl Kernel {
    pub fn mark(&self) -> Option<&Mark> {
        if let Origin::Mark(mark) = &self.origin { Some(mark) } else { None }
    }

    pub fn output(&self) -> Option<&Element> {
        if let Yield::Element(element) = &self.yields { Some(element) } else { None }
    }

    pub fn reduction(&self) -> Option<&Reduction> {
        if let Yield::Accumulator(reduction) = &self.yields { Some(reduction) } else { None }
    }

    pub fn has_window(&self) -> bool {
        self.inputs.iter().any(|input| input.reach.window().is_some())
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

    pub(super) fn check_sizes(&self) -> std::result::Result<(), String> {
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
