//! The marks that `kerf.h` leaves in a module: one `struct kerf_mark` for each kernel, reduction and plan.
//!
//! The header wraps each user function in a thunk that takes pointers to the result and the inputs, then the
//! parameters, `x`, `y` and `z`. So the C compiler deals with the ABI, on every target.

use super::kernel::{Combiner, Kernel, MAX_ELEMENT_BYTES, MAX_INPUTS, Mark, Origin, Reduction, Specials, Yield};
use super::lines::NEEDS_LINES;
use super::passing::Element;
use super::reach::Reach;
use super::split::{Split, SplitRecord, function_of};
use super::symbolic::Symbolic;
use super::wiring::Wiring;
use crate::llvm::{Error, Function, Global, Linkage, Location, Module, Result, Shape, Symbol, Type, Value};

/// Each format, with its number of fields. The earlier ones end sooner.
const FORMATS: [(&str, usize); 3] = [
    ("kerf.element.1", Field::Parts as usize),
    ("kerf.element.2", Field::Reaches as usize),
    ("kerf.element.3", Field::Wiring as usize + 1),
];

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
    Reaches,
    Wiring,
}

/// A `KERF_FUSE` or a `KERF_GRAPH`.
#[derive(Clone)]
pub struct MarkedPlan {
    pub(super) global: Global,
    pub name: String,
    pub location: Location,
    pub expansion: Function,
    /// Each stage's [`Mark::expansion`], or another plan's.
    pub stages: Vec<Function>,
    /// How a graph's stages are connected. Without it, they form a chain.
    pub wiring: Option<Wiring>,
    /// Of a graph.
    pub inputs: Vec<Element>,
    /// Whether its mark has become a kernel's too.
    pub is_fused: bool,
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

    fn inputs(self) -> Option<Vec<Element>> {
        let reaches = self.get(Field::Reaches).and_then(|pointer| pointer.strip_casts().as_global()?.initializer());
        let input = |(index, shape): (usize, Value)| {
            let (shape, reach) = (shape_of(shape)?, reaches.and_then(|all| all.member(index)));
            let number = |field| reach.map_or(Some(0), |it| it.member(field)?.as_u64());
            Some(Element {
                reach: Reach::numbered(number(0)?, number(1)?, number(2)?)?,
                ..Element::in_memory(shape.size, shape.align)
            })
        };
        self.list(Field::Inputs)?.into_iter().enumerate().map(input).collect()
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
            if record.list(Field::Stages).is_some_and(|stages| !stages.is_empty()) {
                plans.extend(read_plan(global, record));
            }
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
        wiring: match record.get(Field::Wiring).filter(|text| !text.is_zero()) {
            Some(text) => Some(Wiring::parse(&text.pointee_string()?)?),
            None => None,
        },
        inputs: record.inputs()?,
        is_fused: !record.get(Field::Body)?.is_zero(),
    })
}

fn read_kernel(global: Global, record: Record) -> Option<Kernel> {
    let context = global.context();
    let name = record.text(Field::Name)?;
    let element = |shape: Shape| Element::in_memory(shape.size, shape.align);
    let inputs = record.inputs()?;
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

/// Completes a plan's mark, or makes a new one, from those of its stages. `last` is the one that gives the result.
pub(super) fn add_fused(fused: &Kernel, stages: &[&Mark], last: &Mark, plan: Option<&MarkedPlan>) {
    let (module, context) = (fused.function.module(), fused.function.context());
    let fields_of = |global: Global| global.initializer().into_iter().flat_map(Value::members).collect::<Vec<_>>();
    let first = stages[0];
    let mut fields = fields_of(last.global);
    let mut take = |from: Global, wanted: &[Field]| {
        let from = fields_of(from);
        for index in wanted.iter().map(|&field| field as usize) {
            if let Some(own) = fields.get_mut(index) {
                *own = from.get(index).copied().unwrap_or(own.ty().zero());
            }
        }
    };
    take(
        plan.filter(|plan| plan.wiring.is_some()).map_or(first.global, |plan| plan.global),
        &[Field::Inputs, Field::Reaches],
    );
    take(stages.iter().find(|stage| stage.parameters.is_some()).unwrap_or(&first).global, &[Field::Parameters]);
    if let Some(plan) = plan {
        take(plan.global, &[Field::Name, Field::File, Field::Line, Field::Expansion, Field::Stages, Field::Wiring]);
    }
    let mut point =
        |field: Field, at: Value| fields[field as usize] = at.const_pointer_cast(fields[field as usize].ty());
    point(Field::Body, fused.function.value());
    let ty = last.global.value_type();
    if plan.is_none_or(|plan| plan.wiring.is_none())
        && Record::of(first.global).and_then(Record::inputs).as_ref() != Some(&fused.inputs)
    {
        let shape_type = fields_of(last.global)[Field::Result as usize].ty();
        let shape =
            |size, align| shape_type.const_aggregate(&[size, align].map(|it| shape_type.field(0).const_int(it)));
        let shapes: Vec<_> =
            fused.inputs.iter().map(|it| shape(it.size.most().unwrap_or(0), it.align)).chain([shape(0, 0)]).collect();
        let list = shape_type.array(shapes.len() as u64).const_aggregate(&shapes);
        point(Field::Inputs, module.add_constant("kerf.mark.part", list, Linkage::Private).value());
    }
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
    for declaration in
        [MISSING_PLUGIN, DESCRIBES_MEMBER, NEEDS_LINES].into_iter().filter_map(|name| module.function(name))
    {
        if !declaration.is_defined() && !declaration.is_referenced() {
            declaration.erase();
        }
    }
    // One that has to stay, because it is exported or referred to, must not be read again.
    for (_, mark) in marks.into_iter().filter(|(symbol, _)| !erased.contains(symbol)) {
        mark.set_initializer(mark.value_type().zero());
    }
}
