//! The marks that `kerf.h` leaves in a module: one `struct kerf_mark` for each kernel, reduction and plan.
//!
//! The header wraps each user function in a thunk that takes pointers to the result and the inputs, then the
//! parameters, `x`, `y` and `z`. So the C compiler deals with the ABI, on every target.

use super::kernel::{Combiner, Kernel, MAX_ELEMENT_BYTES, MAX_INPUTS, Mark, Origin, Reduction, Specials, Yield};
use super::passing::Element;
use super::split::{Split, SplitRecord, function_of};
use super::symbolic::Symbolic;
use crate::llvm::{Error, Function, Global, Linkage, Location, Module, Result, Shape, Symbol, Type, Value};

/// Each format, with its number of fields. The first lacks [`Field::Parts`].
const FORMATS: [(&str, usize); 2] =
    [("kerf.element.1", Field::Parts as usize), ("kerf.element.2", Field::Parts as usize + 1)];

/// What the header's placeholders call.
pub(super) const MISSING_PLUGIN: &str = "kerf_needs_the_plugin";
pub(super) const DESCRIBES_MEMBER: &str = "kerf_describes_member";

const FUSED: &str = ".fused";

/// Ends the name of a kernel's own copy of a function that calls C's math.
pub const MATH_COPY: &str = ".math";

/// The fields of `struct kerf_mark`, in order.
#[derive(Clone, Copy)]
enum Field {
    Format,
    Name,
    File,
    Line,
    Expansion,
    Stages,
    Body,
    Inputs,
    Parameters,
    Result,
    Data,
    Initializer,
    Combiner,
    Outconverter,
    Parts,
}

/// A `KERF_FUSE` that is not carried out yet.
#[derive(Clone)]
pub struct MarkedPlan {
    global: Global,
    pub name: String,
    pub location: Location,
    pub expansion: Function,
    /// Each stage's [`Mark::expansion`], or another plan's.
    pub stages: Vec<Function>,
}

#[derive(Clone, Copy)]
struct Record(Value);

impl Record {
    fn of(global: Global) -> Option<Record> {
        let record = Record(global.initializer()?);
        let (format, _) = FORMATS.into_iter().find(|&(_, count)| count == record.0.ty().fields().len())?;
        if record.text(Field::Format)? == format { Some(record) } else { None }
    }

    fn get(self, field: Field) -> Option<Value> {
        self.0.member(field as usize)
    }

    fn text(self, field: Field) -> Option<String> {
        self.get(field)?.pointee_string()
    }

    /// `Some(None)` for a null pointer.
    fn optional_function(self, field: Field, signature: Type) -> Option<Option<Function>> {
        let pointer = self.get(field)?;
        if pointer.is_zero() { Some(None) } else { function_of(pointer, signature).map(Some) }
    }

    fn shape(self, field: Field) -> Option<Shape> {
        shape_of(self.get(field)?)
    }

    /// The array that a field points to, without the zero that ends it.
    fn list(self, field: Field) -> Option<Vec<Value>> {
        let pointer = self.get(field)?;
        if pointer.is_zero() {
            return Some(Vec::new());
        }
        Some(pointer.strip_casts().as_global()?.initializer()?.members().take_while(|item| !item.is_zero()).collect())
    }

    fn location(self) -> Option<Location> {
        let line = self.get(Field::Line)?.as_u64()?.try_into().ok()?;
        Some(Location { file: self.text(Field::File)?, directory: String::new(), line, column: 1 })
    }
}

/// Reads a `struct kerf_shape`.
fn shape_of(value: Value) -> Option<Shape> {
    let shape = Shape { size: value.member(0)?.as_u64()?, align: value.member(1)?.as_u64()?.max(1) };
    if shape.align.is_power_of_two() && shape.align <= MAX_ELEMENT_BYTES { Some(shape) } else { None }
}

/// The internal function that does the work of a marked plan.
pub fn fused_body(plan: &str) -> Symbolic {
    Symbolic::Internal(format!("{plan}{FUSED}"))
}

/// What the user calls a symbol; `None` for the header's thunks.
pub fn name_in_source(symbol: Symbol) -> Option<String> {
    Some(symbol.source_name())
        .filter(|name| !name.contains("_kerf_"))
        .map(|name| name.replace(FUSED, "").replace(MATH_COPY, ""))
}

pub fn has_marks(module: Module) -> bool {
    module.globals().any(|global| Record::of(global).is_some())
}

/// Adds what the module's marks describe to these lists.
pub(super) fn read(module: Module, kernels: &mut Vec<Kernel>, plans: &mut Vec<MarkedPlan>) -> Result<()> {
    for global in module.globals() {
        let Some(record) = Record::of(global) else { continue };
        let unreadable = || damaged(&format!("the mark '{}' is damaged", global.name())).located(record.location());
        if record.get(Field::Body).is_some_and(Value::is_zero) {
            plans.push(read_plan(global, record).ok_or_else(unreadable)?);
        } else {
            let kernel = read_kernel(global, record).ok_or_else(unreadable)?;
            kernel.check_sizes().map_err(|problem| kernel.error(format!("'{}': {problem}", kernel.name)))?;
            kernels.push(kernel);
        }
    }
    Ok(())
}

pub(super) fn damaged(cause: &str) -> Error {
    Error::new(format!("{cause}; recompile it with this release's kerf.h"))
}

fn expansion_type(global: Global) -> Type {
    let context = global.context();
    context.void().function(&[context.ptr(), context.i32(), context.i32(), context.ptr()])
}

fn read_plan(global: Global, record: Record) -> Option<MarkedPlan> {
    let placeholder = |pointer| function_of(pointer, expansion_type(global));
    Some(MarkedPlan {
        global,
        name: record.text(Field::Name)?,
        location: record.location()?,
        expansion: placeholder(record.get(Field::Expansion)?)?,
        stages: record.list(Field::Stages)?.into_iter().map(placeholder).collect::<Option<_>>()?,
    })
}

fn read_kernel(global: Global, record: Record) -> Option<Kernel> {
    let context = global.context();
    let name = record.text(Field::Name)?;
    let element = |shape: Shape| Element::in_memory(shape.size, shape.align);
    let inputs: Vec<_> =
        record.list(Field::Inputs)?.into_iter().map(|it| shape_of(it).map(element)).collect::<Option<_>>()?;
    if inputs.len() > MAX_INPUTS {
        return None;
    }
    let params = [vec![context.ptr(); 1 + inputs.len()], Specials::ALL.types(context)].concat();
    let function = record.optional_function(Field::Body, context.void().function(&params))??;
    let split = match record.get(Field::Parts).filter(|pointer| !pointer.is_zero()) {
        Some(pointer) => Some(SplitRecord::at(pointer)?),
        None => None,
    };
    let mark = Mark {
        global,
        split,
        // The first header let no other accumulator go without a combiner.
        takes_own_data: split.map_or(Some(true), SplitRecord::takes_own_data)?,
        location: record.location()?,
        expansion: record.optional_function(Field::Expansion, expansion_type(global))?,
        parameters: Some(record.shape(Field::Parameters)?).filter(|shape| shape.size != 0),
        result: record.shape(Field::Result)?,
    };
    let yields = match record.shape(Field::Data)? {
        Shape { size: 0, .. } => Yield::Element(element(mark.result)),
        data => Yield::Accumulator(read_reduction(record, &name, data, split)?),
    };
    Some(Kernel { name, function, inputs, specials: Specials::ALL, yields, origin: Origin::Mark(mark) })
}

fn read_reduction(record: Record, name: &str, data: Shape, split: Option<SplitRecord>) -> Option<Reduction> {
    let context = record.0.context();
    let combiner = record.optional_function(Field::Combiner, Reduction::combiner_type(context))??;
    let is_placeholder = combiner.calls().any(|call| call.called_value().name() == MISSING_PLUGIN);
    let is_fused = !record.get(Field::Stages)?.is_zero();
    Some(Reduction {
        size: data.size,
        align: data.align,
        initializer: record.optional_function(Field::Initializer, context.void().function(&[context.ptr()]))?,
        combiner: match (is_placeholder, is_fused) {
            (false, _) => Combiner::Defined(combiner),
            (true, false) => Combiner::Wanted(Symbolic::Placeholder(combiner, format!("{name}.combiner"))),
            (true, true) => Combiner::Borrowed,
        },
        outconverter: record.optional_function(Field::Outconverter, Reduction::combiner_type(context))?,
        split: split.map_or(Some(Split::Freely), |split| split.read(data.size))?,
    })
}

/// Completes a plan's mark, or makes a new one, from those of its stages.
pub(super) fn add_fused(fused: &Kernel, stages: &[&Mark], plan: Option<&MarkedPlan>) {
    let (module, context) = (fused.function.module(), fused.function.context());
    let fields_of = |global: Global| global.initializer().into_iter().flat_map(Value::members).collect::<Vec<_>>();
    let (first, last) = (stages[0], stages[stages.len() - 1]);
    let mut fields = fields_of(last.global);
    let mut take = |from: Global, wanted: &[Field]| {
        let from = fields_of(from);
        for &field in wanted {
            fields[field as usize] = from[field as usize];
        }
    };
    take(first.global, &[Field::Inputs]);
    take(stages.iter().find(|stage| stage.parameters.is_some()).unwrap_or(&first).global, &[Field::Parameters]);
    if let Some(plan) = plan {
        take(plan.global, &[Field::Name, Field::File, Field::Line, Field::Expansion, Field::Stages]);
    }
    let mut point =
        |field: Field, at: Value| fields[field as usize] = at.const_pointer_cast(fields[field as usize].ty());
    point(Field::Body, fused.function.value());
    let ty = last.global.value_type();
    let global = plan.map_or_else(
        || {
            let constant = |value| module.add_constant("kerf.mark.part", value, Linkage::Private).value();
            point(Field::Name, constant(context.const_c_string(&fused.name)));
            point(Field::Stages, constant(context.ptr().array(1).zero()));
            point(Field::Expansion, context.ptr().zero());
            let global = module.add_constant(&format!("{}.mark", fused.name), ty.zero(), Linkage::Internal);
            module.keep_alive(*global);
            global
        },
        |plan| plan.global,
    );
    global.set_initializer(global.value_type().const_aggregate(&fields));
}

/// Erases those of these symbols that are unused, and then whatever only they kept alive: a mark's lists, strings,
/// placeholders, thunks and callees.
pub(super) fn erase(module: Module, mut candidates: Vec<Symbol>) {
    module.stop_keeping_alive(&candidates);
    let marks: Vec<_> = candidates.iter().filter_map(|&symbol| Some((symbol, symbol.as_global()?))).collect();
    let mut erased = std::collections::HashSet::new();
    while let Some(symbol) = candidates.pop() {
        if erased.contains(&symbol) || !symbol.is_local() || symbol.is_referenced() {
            continue;
        }
        erased.insert(symbol);
        if let Some(global) = symbol.as_global() {
            let pointers = global.initializer().into_iter().flat_map(Value::operands).filter(|it| it.ty().is_pointer());
            candidates.extend(pointers.filter_map(|pointer| pointer.strip_casts().as_symbol()));
            global.erase();
        } else if let Some(function) = symbol.as_function() {
            candidates.extend(function.calls().filter_map(|call| call.called_value().as_symbol()));
            function.erase();
        }
    }
    for declaration in [MISSING_PLUGIN, DESCRIBES_MEMBER].into_iter().filter_map(|name| module.function(name)) {
        if !declaration.is_defined() && !declaration.is_referenced() {
            declaration.erase();
        }
    }
    // One that has to stay, because it is exported or referred to, must not be read again.
    for (_, mark) in marks.into_iter().filter(|(symbol, _)| !erased.contains(symbol)) {
        mark.set_initializer(mark.value_type().zero());
    }
}
